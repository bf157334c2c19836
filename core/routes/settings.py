"""The choices that, with the trips and k, decide a result."""

from dataclasses import dataclass
from typing import Annotated

from ..errors import InputError
from ..options import METRES, WHOLE, Option, list_of, one_of, options_of

DEFAULT_MAX_K = 50

# Each value with its title. The first is the default.
_METHODS = {
    "k-paths": "k-paths",
    "frequent-edges": "Frequent edges",
    "k-center": "k-center (Hausdorff)",
    "vfkm": "Vector-field k-means",
}
_MEASURES = {
    "ebd": "EBD (shared road)",
    "lors": "LORS",
    "edr": "EDR",
    "dtw": "DTW",
    "frechet": "Discrete Fréchet",
    "hausdorff": "Hausdorff",
    "erp": "ERP",
}
_ASSIGNERS = {
    "index": "Inverted index",
    "plain": "Every pair",
    "bounds": "Distance bounds",
    "pivots": "Pivot table",
}
_REFINERS = {"cpep": "Graph search (CPEP)", "scan": "Best member"}
_SEEDINGS = {"greedy": "Greedy", "random": "Random", "k-means++": "k-means++"}


@dataclass(frozen=True)
class RouteSettings:
    method: Annotated[
        str, Option("method", one_of(_METHODS), "k-paths, or a baseline.", "Method")
    ] = "k-paths"
    measure: Annotated[
        str, Option("measure", one_of(_MEASURES), "From a trip to a route.", "Distance measure")
    ] = "ebd"
    assign: Annotated[
        str, Option("assign", one_of(_ASSIGNERS), "How trips find their routes.", "Assignment")
    ] = "index"
    refine: Annotated[
        str, Option("refine", one_of(_REFINERS), "How a route is improved.", "Refinement")
    ] = "cpep"
    seeding: Annotated[
        str, Option("seeding", one_of(_SEEDINGS), "How the first routes are chosen.", "Seeding")
    ] = "greedy"
    seed: Annotated[int, Option("seed", WHOLE, "Decides the random choices.", "Seed")] = 0
    min_length_m: Annotated[
        float | None, Option("min-length", METRES, "Of a route, in metres.", "Shortest route")
    ] = None
    max_length_m: Annotated[
        float | None, Option("max-length", METRES, "Of a route, in metres.", "Longest route")
    ] = None
    # Paths that stay as they are; k counts the others. Users give them as lines, with --pin.
    pinned: Annotated[
        tuple[tuple[int, ...], ...], Option("pin-path", list_of(int, "4,8,15"), "", many=True)
    ] = ()

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"Unknown {name} {value!r}. Choose from {', '.join(allowed)}.")
        if self.seed < 0:
            raise InputError("The seed cannot be negative.")
        if self.max_length_m is not None and self.max_length_m <= (self.min_length_m or 0):
            raise InputError("The longest route length must be above the shortest, and above 0.")


# The values that each setting with a list of choices may take, the default first.
CHOICES = {
    name: tuple(option.form.choices)
    for name, option in options_of(RouteSettings).items()
    if option.form.choices
}
