"""The search on the sample: add a route, run Lloyd's loop, let other routes contest the places.

A contest is the add-then-drop cycle of Fritzke's breathing k-means.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...roads.network import RoadNetwork
from ..assignment.assigners import make_assigner
from ..assignment.ebd_index import IndexAssigner
from ..sampling.sample import Sample
from ..settings import RouteSettings
from ..solution import Iteration
from .lloyd import Assigner, Assignment, Outcome, Path, lloyd
from .pool import RoutePool
from .refinement import Refiner, RouteChooser
from .seeding import SEEDERS, Candidates

Fit = Outcome[Path, Assignment]

CHALLENGERS = 6  # tried together, they share the passes over the sample
SETTLING = 2  # iterations before they are judged: most of a route's gain comes in these
WORTH_REPEATING = 0.001  # a contest that gains this share of the objective earns another
# Among k routes each matters about 1/k, so up to this many get a second contest and the pool.
FEW_ROUTES = 12
POOL_ROUTES = 64  # room for the few, their challengers, and the best of those dropped
MOST_ROUTES_CONTESTED = 100  # past this, contests would take most of the time for little gain


class Search:
    def __init__(self, network: RoadNetwork, sample: Sample, settings: RouteSettings) -> None:
        self._sample, self._pinned = sample, len(settings.pinned)
        chooser = RouteChooser(network, sample, settings, sample.encoded.trips_on)
        self._index = IndexAssigner(sample.slots, sample.index)
        self._assign: Assigner = self._index
        if settings.assign != "index":
            self._assign = make_assigner(network, sample.paths, settings)
        self._refine = Refiner(chooser, sample, self._pinned)
        self._candidates = Candidates(network, sample, chooser.search, settings)
        self._seeder = SEEDERS[settings.seeding](sample, self._candidates, settings.seed)

    def can_grow(self, routes: Sequence[Path]) -> bool:
        return bool(self._candidates.free(routes).any())

    def grow(self, routes: Sequence[Path]) -> Fit:
        """One more route, in the last row. The others keep their rows."""
        return self.improve([*routes, self._seeder.addition(routes)])

    def seed(self, routes: Sequence[Path], count: int) -> Fit:
        """Up to `count` more routes at once: several times quicker than growing, and worse."""
        for _ in range(count):
            if self.can_grow(routes):
                routes = [*routes, self._seeder.addition(routes)]
        return lloyd(routes, self._assign, self._refine)

    def improve(self, routes: Sequence[Path]) -> Fit:
        fit = lloyd(routes, self._assign, self._refine)
        k = len(routes) - self._pinned
        misses = min(k, (k <= FEW_ROUTES) + (k <= MOST_ROUTES_CONTESTED))
        while misses and (challengers := self._seeder.challengers(fit.routes, min(k, CHALLENGERS))):
            trial = self._contest(fit.routes, challengers)
            if trial.groups.objective >= fit.groups.objective * (1 - WORTH_REPEATING):
                misses -= 1
            if trial.groups.objective < fit.groups.objective:
                step = Iteration(trial.groups.objective, trial.groups.moved_since(fit.groups))
                fit = replace(trial, history=(*fit.history, step))
        return fit

    def _contest(self, routes: Sequence[Path], challengers: Sequence[Path]) -> Fit:
        """Let the challengers settle among the routes, then keep as many as there were."""
        crowd = lloyd([*routes, *challengers], self._assign, self._refine, max_iterations=SETTLING)
        kept = self._strongest(crowd.routes, len(routes))
        if len(routes) - self._pinned <= FEW_ROUTES:
            self._pool.admit(crowd.routes)
            kept = self._pool.improve(kept)
        return lloyd(kept, self._assign, self._refine)

    def _strongest(self, routes: Sequence[Path], count: int) -> list[Path]:
        """Drop the route missed least until `count` are left. The last one takes its row."""
        overlaps, rows = self._index.overlaps(routes), np.arange(len(routes))
        while len(rows) > count:
            rows[self._pinned + overlaps.losses(rows)[self._pinned :].argmin()] = rows[-1]
            rows = rows[:-1]
        return [routes[row] for row in rows.tolist()]

    @cached_property
    def _pool(self) -> RoutePool:
        return RoutePool(self._sample, POOL_ROUTES, self._pinned)
