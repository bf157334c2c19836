"""Adding routes one at a time, so that the elbow never rises and a run at one k lies on it.

Step k is step k − 1 with a route added and improved on the sample. Its objective on all the trips,
F(k), is never above F(k − 1). The result at k is step k refined once more on the histograms of all
the trips, and is kept only if its objective lies between F(k) and F(k + 1).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...progress import report
from ...roads.network import CM_PER_M, RoadNetwork
from ..assignment.ebd_index import IndexAssigner
from ..assignment.histograms import ClusterHistograms
from ..sampling.evaluation import Detail, RouteTotals
from ..sampling.results import scaled_history, solution_of
from ..sampling.sampled_trips import SampledTrips
from ..settings import RouteSettings
from ..solution import Iteration, Path, Solution
from .refinement import RouteChooser
from .search import SampleSearch


@dataclass(frozen=True)
class Step:
    routes: tuple[Path, ...]
    history: tuple[Iteration, ...]  # on the sample


class RouteGrowth:
    """Finds the routes for k = 1, 2, …, each from those before, and remembers every step."""

    def __init__(self, network: RoadNetwork, trips: SampledTrips, settings: RouteSettings) -> None:
        self._network, self._settings = network, settings
        self._sample, self._evaluator = trips.sample, trips.evaluator
        self._search: SampleSearch | None = None
        self._found: list[Step] = []  # by the search
        self._steps: list[Step] = []  # those checked on all the trips
        self._objectives: list[int] = []
        self._members = IndexAssigner(self._sample.uses, self._sample.index)

    def reach(self, k: int) -> int:
        """Search as far as k. Returns k, or less if no different route is left to add."""
        while (found := len(self._found)) < k:
            report("Finding routes", found, k)
            if not self._grow():
                return found
        return k

    def _grow(self) -> bool:
        """Add one step. Returns False if no different route is left."""
        search, self._search = self._search, None  # one that is stopped in mid-step is of no use
        if search is None:
            search = SampleSearch(self._network, self._sample, self._settings)
            for routes in [self._settings.pinned, *(step.routes for step in self._found)][:-1]:
                search.grow(routes)
        routes = self._found[-1].routes if self._found else self._settings.pinned
        if grows := search.can_grow(routes):
            fit = search.grow(routes)
            self._found.append(Step(fit.routes, fit.history))
        self._search = search
        return grows

    def solve(self, ks: range) -> list[Solution]:
        """Give the result at each of `ks`, which `reach` must have reached."""
        totals_at = self._check(self.reach(ks[-1] + 1), ks)
        refined = [self._refined(self._steps[k - 1].routes, totals_at[k]) for k in ks]
        # Each step goes before its refined routes, so that `moved` counts the refinement alone.
        pairs = [(self._steps[k - 1].routes, routes) for k, routes in zip(ks, refined, strict=True)]
        counts = self._evaluator.count(*(routes for pair in pairs for routes in pair))
        return [
            self._result(k, totals_at[k], routes, totals)
            for k, routes, totals in zip(ks, refined, counts[1::2], strict=True)
        ]

    def _check(self, last: int, wanted: range) -> dict[int, RouteTotals]:
        """Score the steps up to `last` on all the trips, with histograms for the `wanted` ones."""
        known = len(self._steps)
        ks = [k for k in range(1, last + 1) if k > known or k in wanted]
        steps = [*self._steps, *self._found[known:last]]
        details = {k: Detail.HISTOGRAMS if k in wanted else Detail.OBJECTIVE for k in ks}
        evaluated = self._evaluator.evaluate([(steps[k - 1].routes, details[k]) for k in ks])
        totals_at = dict(zip(ks, evaluated, strict=True))
        for k in range(known + 1, last + 1):
            step = steps[k - 1]
            if self._steps and totals_at[k].objective_cm > self._objectives[-1]:
                # The sample misled. Adding a route and moving none cannot raise the objective.
                kept = self._steps[-1].routes
                added = next((route for route in step.routes[::-1] if route not in kept), kept[-1])
                step = Step((*kept, added), step.history[:1])
                (totals_at[k],) = self._evaluator.evaluate([(step.routes, details[k])])
            self._steps.append(step)
            self._objectives.append(totals_at[k].objective_cm)
        return totals_at

    @cached_property
    def _chooser(self) -> RouteChooser:
        return RouteChooser(self._network, self._sample, self._settings, self._evaluator.trips_on())

    def _refined(self, routes: Sequence[Path], totals: RouteTotals) -> list[Path]:
        """Refine each route once, on the histograms of all the trips."""
        histograms = totals.histograms(len(self._sample.uses))
        nearest = self._members(routes).nearest
        refined = list(routes)
        for row in range(len(self._settings.pinned), len(routes)):
            cluster = ClusterHistograms.of(histograms, row, self._sample.bins)
            refined[row] = self._chooser.choose(
                routes[row], cluster, np.flatnonzero(nearest == row)
            )
        return refined

    def _result(
        self, k: int, before: RouteTotals, refined: Sequence[Path], after: RouteTotals
    ) -> Solution:
        step, pinned = self._steps[k - 1], len(self._settings.pinned)
        history = scaled_history(step.history, before)
        floor = self._objectives[k] if k < len(self._objectives) else 0
        if not floor <= after.objective_cm < before.objective_cm:
            return solution_of(self._network, step.routes, before, pinned, history)
        history.append(Iteration(after.objective_cm / CM_PER_M, after.moved))
        return solution_of(self._network, refined, after, pinned, history)
