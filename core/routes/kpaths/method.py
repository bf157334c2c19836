"""k-paths with EBD, as a `RouteMethod`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...parallel.parts import Parts
from ...progress import report
from ...roads.network import RoadNetwork
from ..sampling.partitions import Loader
from ..sampling.results import scaled_history, solution_of
from ..sampling.sample import Sample
from ..sampling.sampled_trips import SampledTrips
from ..settings import RouteSettings
from ..solution import Path, Solution, TooFewRoutesError
from .growth import RouteGrowth
from .search import Fit, SampleSearch
from .updates import resume_search

ROUTES_PER_ROUND = 5  # a round of improvement tries about this many other routes
SWEEP_BATCH = 5  # points of the elbow that share their passes over the trips


@dataclass(frozen=True, eq=False)
class KPathsMethod:
    network: RoadNetwork
    trips: SampledTrips
    settings: RouteSettings

    def solve(self, k: int) -> Solution:
        if (most := self._growth.reach(range(k, k + 1))) < k:
            raise self._too_few(k, most)
        return self._growth.solve(range(k, k + 1))[0]

    def sweep(self, max_k: int) -> Iterator[Solution]:
        for first in range(1, max_k + 1, SWEEP_BATCH):
            last = self._growth.reach(range(first, min(first + SWEEP_BATCH, max_k + 1)))
            if last == 0:
                raise self._too_few(1, 0)
            if last < first:
                return
            yield from self._growth.solve(range(first, last + 1))

    def preview(self, k: int) -> Solution:
        fit = self._seeded(self.trips.sample, k, self.settings)
        (totals,) = self.trips.evaluator.count(fit.routes)
        history = scaled_history(fit.history, totals)
        return solution_of(self.network, fit.routes, totals, len(self.settings.pinned), history)

    def paths_at_once(self, k: int) -> Sequence[Path]:
        search = SampleSearch(self.network, self.trips.sample, self.settings)
        if not search.can_grow(self.settings.pinned):
            return self.settings.pinned
        fit = search.seed(self.settings.pinned, k)
        for done in range(rounds := 2 + k // ROUTES_PER_ROUND):
            report("Finding routes", done, rounds)
            fit = search.improve(fit.routes)
        return fit.routes

    def rough_paths(self, sample: Sample, k: int) -> Sequence[Path]:
        k = min(k, len(sample.distinct_rows))
        return self._seeded(sample, k, replace(self.settings, pinned=())).routes

    def update(self, before: Solution, new: Parts[Loader]) -> Solution:
        return resume_search(self.network, self.trips, new, before, self.settings)

    @cached_property
    def _growth(self) -> RouteGrowth:
        return RouteGrowth(self.network, self.trips, self.settings)

    def _seeded(self, sample: Sample, k: int, settings: RouteSettings) -> Fit:
        search = SampleSearch(self.network, sample, settings)
        if not search.can_grow(()):
            raise self._too_few(1, 0)
        return search.seed(settings.pinned, k)

    def _too_few(self, k: int, most: int) -> TooFewRoutesError:
        if self.settings.min_length_m or self.settings.max_length_m:
            cause = f"{most} routes of that length were found. Widen the range."
        elif self.settings.pinned:
            cause = f"only {most} distinct trips are not pinned already. Lower k."
        else:
            cause = f"the trips give only {most} connected paths. Lower k."
        return TooFewRoutesError(f"k is {k}, but {cause}")
