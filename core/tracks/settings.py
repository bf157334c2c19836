"""What the user chooses about track clustering, apart from w and alpha."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from ..errors import InputError
from ..options import WHOLE, Option, finite, list_of, one_of

Preset = Literal["default", "published"]
Distance = Literal["com", "hmm", "t", "euclid"]
Engine = Literal["compiled", "hmmlearn"]

PRESETS: tuple[Preset, ...] = get_args(Preset)
DISTANCES: tuple[Distance, ...] = get_args(Distance)
ENGINES: tuple[Engine, ...] = get_args(Engine)

_PRESET_TITLES = {"default": "Default", "published": "As published"}
_DISTANCE_TITLES = {
    "com": "HMMs, starts and ends (dist_Com)",
    "hmm": "HMMs of position, speed, heading (dist_HMM)",
    "t": "HMM of position (dist_T)",
    "euclid": "Point by point (dist_euclid)",
}
_ENGINE_TITLES = {"compiled": "Compiled", "hmmlearn": "hmmlearn (very slow)"}

# The terms that each distance adds up (Eq. 2, 9 and 10).
_TERMS = {
    "com": ("position", "speed", "orientation", "ends"),
    "hmm": ("position", "speed", "orientation"),
    "t": ("position",),
    "euclid": ("euclid",),
}


@dataclass(frozen=True)
class TrackSettings:
    """Edits are stored under a digest of a query's text, so the fields must keep their order."""

    preset: Annotated[
        Preset, Option("preset", one_of(_PRESET_TITLES), "'published' follows the paper.", "Preset")
    ] = "default"
    distance: Annotated[
        Distance, Option("distance", one_of(_DISTANCE_TITLES), "Between two tracks.", "Distance")
    ] = "com"
    engine: Annotated[
        Engine, Option("engine", one_of(_ENGINE_TITLES), "What fits the HMMs.", "Engine")
    ] = "compiled"
    weights: Annotated[
        tuple[float, float, float, float],  # a, b, c and d of Eq. 10
        Option("weights", list_of(finite, "6,2,2,2"), "Position, speed, orientation, and ends."),
    ] = (6.0, 2.0, 2.0, 2.0)
    seed: Annotated[int, Option("seed", WHOLE, "Picks the sample of a large set.")] = 0

    def __post_init__(self) -> None:
        for name, choices in (("preset", PRESETS), ("distance", DISTANCES), ("engine", ENGINES)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"There is no {name} {value!r}. Choose from {', '.join(choices)}.")
        if len(self.weights) != 4 or not all(0 <= weight < math.inf for weight in self.weights):
            raise InputError(
                "Give four weights of 0 or more: position, speed, orientation, and starts and ends."
            )
        # Lists and whole numbers, as JSON gives them, make the same settings and cache key.
        object.__setattr__(self, "weights", tuple(map(float, self.weights)))
        if not self.shares:
            terms = ", ".join(_TERMS[self.distance])
            raise InputError(f"The distance {self.distance!r} needs a weight above 0 for: {terms}.")
        if self.seed < 0:
            raise InputError("The seed must be 0 or more.")

    @property
    def shares(self) -> dict[str, float]:
        """The terms of the chosen distance that count, with weights that add up to 1."""
        weights = dict(zip(_TERMS["com"], self.weights, strict=True)) | {"euclid": 1.0}
        used = {term: weights[term] for term in _TERMS[self.distance] if weights[term] > 0}
        return {term: weight / sum(used.values()) for term, weight in used.items()}
