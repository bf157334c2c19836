"""The search on the sample: add a route, run Lloyd's loop, then try to replace weak routes.

A trial adds extra routes and drops the least needed, as in Fritzke's breathing k-means.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...roads.network import RoadNetwork
from ..assignment.assigners import make_assigner
from ..assignment.ebd_index import IndexAssigner, Overlaps
from ..lloyd import Assigner, Assignment, Outcome, lloyd
from ..sampling.sample import Sample
from ..settings import RouteSettings
from ..solution import Iteration, Path
from .pool import RoutePool
from .refinement import TURNOVER, Refiner, RouteChooser
from .seeding import SEEDERS, Candidates

Fit = Outcome[Path, Assignment]

EXTRA_ROUTES = 6  # added in one trial, so that they share the passes over the sample
# Two iterations, which bring most of a route's gain, come before some are dropped. Each refines the
# routes with over this turnover. Among many, that is the extra ones, then those they upset too.
TURNOVERS_OF_FEW, TURNOVERS_OF_MANY = (TURNOVER, TURNOVER), (0.9, 0.15)
WORTH_REPEATING = 0.001  # a trial that gains this share of the objective earns another
# Among k routes each matters about 1/k, so up to this many get a second trial and the pool.
FEW_ROUTES = 12
POOL_ROUTES = 64  # room for the routes, the extra ones, and the best of those dropped
MOST_ROUTES_FOR_TRIALS = 100  # past this, trials would take most of the time for little gain


class SampleSearch:
    def __init__(self, network: RoadNetwork, sample: Sample, settings: RouteSettings) -> None:
        self._sample, self._pinned = sample, len(settings.pinned)
        chooser = RouteChooser(network, sample, settings)
        self._index = IndexAssigner(sample.uses, sample.index)
        self._assign: Assigner = self._index
        if settings.assign != "index":
            self._assign = make_assigner(network, sample.paths, settings)
        self._refine = Refiner(chooser, sample, self._pinned)
        self._candidates = Candidates(network, sample, chooser.search, settings)
        self._seeder = SEEDERS[settings.seeding](sample, self._candidates, settings.seed)

    def can_grow(self, routes: Sequence[Path]) -> bool:
        """Whether some candidate is not among the routes yet."""
        return len(self._candidates) > len(routes) or bool(self._candidates.free(routes).any())

    def grow(self, routes: Sequence[Path]) -> Fit:
        """Add one route, in the last row, and improve them all. The others keep their rows."""
        grown = self._with_one_more(routes)
        k = len(grown) - self._pinned
        if k > FEW_ROUTES and k % 2:  # trials at every second k find as much as at every one
            return lloyd(grown, self._assign, self._refine)
        return self.improve(grown)

    def seed(self, routes: Sequence[Path], count: int) -> Fit:
        """Add up to `count` routes at once: several times quicker than `grow`, and worse."""
        for _ in range(count):
            if self.can_grow(routes):
                routes = self._with_one_more(routes)
        return lloyd(routes, self._assign, self._refine)

    def improve(self, routes: Sequence[Path]) -> Fit:
        """Run Lloyd's loop, then add-then-drop trials until they stop gaining."""
        fit = lloyd(routes, self._assign, self._refine)
        k = len(routes) - self._pinned
        misses = min(k, (k <= FEW_ROUTES) + (k <= MOST_ROUTES_FOR_TRIALS))
        while misses and (extra := self._extra_routes(fit, min(k, EXTRA_ROUTES))):
            kept = self._add_then_drop(fit.routes, extra)
            trial = lloyd(kept, self._assign, self._refine) if kept else fit
            if trial.groups.objective >= fit.groups.objective * (1 - WORTH_REPEATING):
                misses -= 1
            if trial.groups.objective < fit.groups.objective:
                step = Iteration(trial.groups.objective, trial.groups.moved_since(fit.groups))
                fit = replace(trial, history=(*fit.history, step))
        return fit

    def _with_one_more(self, routes: Sequence[Path]) -> list[Path]:
        return [*routes, self._seeder.addition(routes, self._index(routes).distance)]

    def _extra_routes(self, fit: Fit, count: int) -> list[Path]:
        return self._seeder.extra_routes(fit.routes, fit.groups.distance, count)

    def _add_then_drop(self, routes: Sequence[Path], extra_routes: Sequence[Path]) -> list[Path]:
        """Refine the routes together with the extra ones, then keep as many as there were.

        Returns none if those are the routes that it began with.
        """
        enlarged, are_few = [*routes, *extra_routes], len(routes) - self._pinned <= FEW_ROUTES
        for turnover in TURNOVERS_OF_FEW if are_few else TURNOVERS_OF_MANY:
            enlarged = self._refine(enlarged, self._assign(enlarged), turnover)
        overlaps = self._index.overlaps(enlarged)
        kept = [enlarged[row] for row in self._most_needed(overlaps, len(routes))]
        if are_few:
            self._pool.add(enlarged, overlaps)
            kept = self._pool.improve(kept)
        return [] if kept == enlarged[: len(routes)] else kept

    def _most_needed(self, overlaps: Overlaps, count: int) -> list[int]:
        """Drop the least needed route until `count` are left. The last route takes its row."""
        rows = np.arange(len(overlaps))
        while len(rows) > count:
            rows[self._pinned + overlaps.losses(rows)[self._pinned :].argmin()] = rows[-1]
            rows = rows[:-1]
        return list(rows.tolist())

    @cached_property
    def _pool(self) -> RoutePool:
        return RoutePool(self._sample, POOL_ROUTES, self._pinned)
