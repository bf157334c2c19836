"""Adding routes one at a time, so that a run at one k lies on the elbow curve.

Step k is step k − 1 with a route added and improved on the sample. Each step follows from the last,
so one core searches while the others index all the trips, check the steps on them, and prepare the
search on a larger sample.
"""

from collections.abc import Callable, Sequence
from functools import partial

from ...parallel.spare_cores import Deferred
from ...progress import report
from ...roads.network import RoadNetwork
from ..sampling.results import scaled_history, solution_of
from ..sampling.sampled_trips import SampledTrips
from ..settings import RouteSettings
from ..solution import Path, Solution
from .checks import Step, StepChecks
from .search import FEW_ROUTES, SampleSearch
from .seeding import CANDIDATES

# Half the sample takes two thirds of the time, and is nearly as good while each route has some
# hundreds of its trips. Where checking all the trips takes longer anyway, it serves only a few.
HALF_SAMPLE = 2**14
MANY_ROUTES, MANY_TRIPS = 40, 2**19
STEPS_TO_PREPARE = 8  # they take about as long as building the search on the whole sample
STEPS_PER_CHECK = 32  # they share a pass over the trips, in which only the first costs much


class RouteGrowth:
    """Finds the routes for k = 1, 2, …, each from those before, and remembers every step."""

    def __init__(self, network: RoadNetwork, trips: SampledTrips, settings: RouteSettings) -> None:
        self._network, self._trips, self._settings = network, trips, settings
        self._last_on_half = _steps_on_half_sample(trips)
        self._search: SampleSearch | None = None
        self._prepared: Callable[[], SampleSearch] | None = None  # on the whole sample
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
        search, self._search = self._search, None  # one that is stopped in mid-step is of no use
        if search is None or k == self._last_on_half + 1:
            search = self._search_up_to(k)
        if k == self._last_on_half - STEPS_TO_PREPARE:
            self._prepared = Deferred(self._builder(on_half=False))
        if grows := search.can_grow(routes := self._routes_before(k)):
            fit = search.grow(routes)
            self._steps.append(Step(fit.routes, fit.history))
        self._search = search
        return grows

    def _search_up_to(self, k: int) -> SampleSearch:
        """A new search on the sample of step k, taken through the earlier steps on that sample."""
        if k <= self._last_on_half:
            first, search = 1, self._builder(on_half=True)()
        else:
            build, self._prepared = self._prepared or self._builder(on_half=False), None
            first, search = self._last_on_half + 1, build()
        for earlier in range(first, k):
            search.grow(self._routes_before(earlier))
        return search

    def _builder(self, *, on_half: bool) -> Callable[[], SampleSearch]:
        sample = self._trips.sample.first(HALF_SAMPLE) if on_half else self._trips.sample
        return partial(SampleSearch, self._network, sample, self._settings)

    def _routes_before(self, k: int) -> Sequence[Path]:
        return self._steps[k - 2].routes if k > 1 else self._settings.pinned


def _steps_on_half_sample(trips: SampledTrips) -> int:
    # Where trips keep to a few paths, each of those matters, and half might lack one.
    if len(trips.sample) <= HALF_SAMPLE or trips.distinct <= CANDIDATES:
        return 0
    return FEW_ROUTES if trips.count > MANY_TRIPS else MANY_ROUTES
