"""The table of baselines, the choices that each accepts, and their `RouteMethod`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ...arrays import Ragged
from ...errors import InputError
from ...parallel.parts import Parts
from ...roads.network import RoadNetwork
from ..assignment.assigners import check_assignment
from ..sampling.partitions import Loader
from ..sampling.results import solution_of
from ..sampling.sample import Sample
from ..sampling.sampled_trips import SampledTrips
from ..settings import CHOICES, RouteSettings
from ..solution import Path, Solution, TooFewRoutesError
from .found import BaselineRoutes
from .frequent_edges import frequent_edges
from .k_medoids import k_center, k_medoids
from .vector_fields import vector_field_k_means


@dataclass(frozen=True)
class Baseline:
    title: str
    find: Callable[[RoadNetwork, Ragged, int, RouteSettings], BaselineRoutes]
    takes: Mapping[str, tuple[str, ...]]  # the choices it honours, besides the defaults


BASELINES = {
    "k-paths": Baseline("k-paths with a measure other than EBD", k_medoids, CHOICES),
    "frequent-edges": Baseline("The frequent-edges method", frequent_edges, {}),
    "k-center": Baseline(
        "k-center",
        k_center,
        {"measure": ("hausdorff",), "assign": CHOICES["assign"], "refine": ("scan",)},
    ),
    "vfkm": Baseline("Vector-field k-means", vector_field_k_means, {"assign": ("plain",)}),
}


def is_baseline(settings: RouteSettings) -> bool:
    """Whether the settings ask for anything but k-paths with EBD."""
    return (settings.method, settings.measure) != ("k-paths", "ebd")


def check_baseline(settings: RouteSettings) -> None:
    """Refuse a choice that the method would have to ignore."""
    method = BASELINES[settings.method]
    if settings.pinned or settings.min_length_m or settings.max_length_m:
        wish = "pinned routes" if settings.pinned else "a range of route lengths"
        raise InputError(f"{method.title} cannot keep to {wish}. Use k-paths with EBD for that.")
    for name, (default, *_) in CHOICES.items():
        value = getattr(settings, name)
        if name != "method" and value not in (default, *method.takes.get(name, ())):
            raise InputError(
                f"{method.title} cannot use the {name} choice {value!r}. "
                f"Leave it at {default!r}, or use k-paths."
            )
    check_assignment(settings)


def run_baseline(
    network: RoadNetwork, trips: Ragged, k: int, settings: RouteSettings
) -> BaselineRoutes:
    """Find k routes. `trips` must be in a random order, as a method may use only the first.

    The methods make routes out of whole paths, so they work on the trips' connected pieces.
    """
    pieces = network.connected_pieces(trips)
    found = BASELINES[settings.method].find(network, pieces, k, settings)
    trips_seen = trips.starts.searchsorted(pieces.starts[found.sample_size])
    return replace(found, sample_size=int(trips_seen))


@dataclass(frozen=True, eq=False)
class BaselineMethod:
    """Finds each k afresh on the sample, then scores the routes by EBD on all the trips."""

    network: RoadNetwork
    trips: SampledTrips
    settings: RouteSettings

    def solve(self, k: int) -> Solution:
        found = run_baseline(self.network, self.trips.sample.paths, k, self.settings)
        (totals,) = self.trips.evaluator.count(found.paths)
        solution = solution_of(self.network, found.paths, totals, 0, found.history)
        routes = solution.routes
        if found.arrows:
            routes = tuple(replace(route, arrows=found.arrows[route.key]) for route in routes)
        sampled = found.sample_size if found.sample_size < solution.trips else None
        return replace(solution, routes=routes, sample_size=sampled)

    def sweep(self, max_k: int) -> Iterator[Solution]:
        with suppress(TooFewRoutesError):
            yield from map(self.solve, range(1, max_k + 1))

    def preview(self, k: int) -> Solution:
        return self.solve(min(k, self.trips.distinct))

    def paths_at_once(self, k: int) -> Sequence[Path]:
        for fewer in range(min(k, self.trips.distinct), 0, -1):
            with suppress(TooFewRoutesError):
                return self.rough_paths(self.trips.sample, fewer)
        return ()

    def rough_paths(self, sample: Sample, k: int) -> Sequence[Path]:
        k = min(k, len(sample.distinct_rows))
        return run_baseline(self.network, sample.paths, k, self.settings).paths

    def update(self, before: Solution, new: Parts[Loader]) -> Solution:
        return self.solve(len(before.routes))
