"""Adding routes one at a time, so that a run at one k lies on the elbow curve.

Step k is step k − 1 with a route added and improved on the sample. Each step follows from the last,
so one core searches while the others index all the trips and check the steps on them.
"""

from collections.abc import Sequence
from functools import cached_property

from ...progress import report
from ...roads.network import RoadNetwork
from ..sampling.results import scaled_history, solution_of
from ..sampling.sample import Sample
from ..sampling.sampled_trips import SampledTrips
from ..settings import RouteSettings
from ..solution import Path, Solution
from .checks import Step, StepChecks
from .search import SampleSearch
from .seeding import CANDIDATES

# Half the sample takes two thirds of the time, for an objective some 0.3% higher at k = 50. It is
# enough unless the routes are many, or the trips so many that checking them takes as long anyway.
HALF_SAMPLE = 2**14
MANY_ROUTES, MANY_TRIPS = 64, 2**19
STEPS_PER_CHECK = 32  # they share a pass over the trips, in which only the first costs much


class RouteGrowth:
    """Finds the routes for k = 1, 2, …, each from those before, and remembers every step."""

    def __init__(self, network: RoadNetwork, trips: SampledTrips, settings: RouteSettings) -> None:
        self._network, self._trips, self._settings = network, trips, settings
        self._search: SampleSearch | None = None
        self._steps: list[Step] = []
        self._checks = StepChecks(trips.evaluator)

    def reach(self, ks: range) -> int:
        """Search as far as the last of `ks`. Returns it, or less if no route is left to add."""
        self._trips.evaluator.begin_indexing()
        while (found := len(self._steps)) < ks[-1]:
            report("Finding routes", found, ks[-1])
            if not self._grow():
                break
            if len(self._steps) % STEPS_PER_CHECK == 0:
                self._checks.begin(self._steps, ks[0])
        self._checks.begin(self._steps, ks[0])
        return min(len(self._steps), ks[-1])

    def solve(self, ks: range) -> list[Solution]:
        """Give the result at each of `ks`, which `reach` must have reached."""
        pinned = len(self._settings.pinned)
        return [
            solution_of(
                self._network, step.routes, totals, pinned, scaled_history(step.history, totals)
            )
            for step, totals in self._checks.results(ks)
        ]

    def _grow(self) -> bool:
        """Add one step. Returns False if no different route is left."""
        k = len(self._steps) + 1
        sample = self._sample_for(k)
        search, self._search = self._search, None  # one that is stopped in mid-step is of no use
        if search is None or search.sample is not sample:
            search = SampleSearch(self._network, sample, self._settings)
            for earlier in range(1, k):
                if self._sample_for(earlier) is sample:
                    search.grow(self._routes_before(earlier))
        if grows := search.can_grow(routes := self._routes_before(k)):
            fit = search.grow(routes)
            self._steps.append(Step(fit.routes, fit.history))
        self._search = search
        return grows

    def _routes_before(self, k: int) -> Sequence[Path]:
        return self._steps[k - 2].routes if k > 1 else self._settings.pinned

    def _sample_for(self, k: int) -> Sample:
        trips = self._trips
        # Where trips keep to a few paths, each of those matters, and half might lack one.
        if k > MANY_ROUTES or trips.count > MANY_TRIPS or trips.distinct <= CANDIDATES:
            return trips.sample
        return self._half_sample

    @cached_property
    def _half_sample(self) -> Sample:
        return self._trips.sample.first(HALF_SAMPLE)
