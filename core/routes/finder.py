"""The way in to every route method."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from .. import limits
from ..arrays import Ragged
from ..errors import InputError
from ..parallel.parts import spread
from ..progress import report
from ..roads.network import RoadNetwork
from . import baselines
from .baselines.found import TooFewRoutesError
from .capacity import CapacityPlanner
from .kpaths.growth import Chain
from .kpaths.lloyd import Path
from .kpaths.search import Fit, Search
from .results import scaled_history, solution_of
from .sampling.drawing import Census, take_census
from .sampling.evaluation import Detail
from .sampling.partitions import Trips, loaders_of
from .sampling.sample import Sample, evenly_spaced
from .settings import RouteSettings
from .solution import Solution

SAMPLE_TRIPS = 2**15
PREVIEW_TRIPS = 2_000
ROUTES_PER_ROUND = 5  # a round of contests tries about this many other routes
SWEEP_BATCH = 5  # points of the elbow that share their passes over the trips


class RouteFinder:
    """Finds routes for one set of trips, keeping its indexes between calls. Not thread-safe.

    In place of the trips it takes functions that each load a part. With a `scheduler`, Dask
    workers call them and keep the parts; the connection lasts until `close`.
    """

    def __init__(
        self,
        network: RoadNetwork,
        trips: Trips,
        settings: RouteSettings,
        *,
        scheduler: str | None = None,
    ) -> None:
        baselines.check(settings)
        _check_pinned(network, settings.pinned)
        self._network, self._trips, self._settings = network, trips, settings
        self._scheduler, self._connection = scheduler, ExitStack()
        self.close = weakref.finalize(self, self._connection.close)

    def solve(self, k: int) -> Solution:
        check_k(k)
        if k > (most := self._most_routes(k)):
            raise InputError(self._too_many(k, most))
        return self._solve(range(k, k + 1))[0]

    def sweep(self, max_k: int) -> Iterator[Solution]:
        """`solve(1)`, `solve(2)`, … up to `max_k`, or as far as there are different routes."""
        check_k(max_k)
        batch = 1 if baselines.is_rival(self._settings) else SWEEP_BATCH
        for first in range(1, max_k + 1, batch):
            last = self._most_routes(min(first + batch - 1, max_k))
            if last == 0:
                raise InputError(self._too_many(1, 0))
            if last < first:
                return
            try:
                yield from self._solve(range(first, last + 1))
            except TooFewRoutesError:
                return

    def solve_capacity(self, most_trips: int) -> Solution:
        """As many routes as it takes for none to have more than `most_trips` trips."""
        if most_trips < 1:
            raise InputError("The capacity must be at least 1 trip.")
        sample, surveyor, trips = self._census.sample, self._census.surveyor, self._census.trips
        limits.ROUTES.check(trips / most_trips, f"{trips:,} trips at {most_trips:,} a route")
        planner = CapacityPlanner(most_trips, sample, self._quick_routes)
        routes, tally = planner.plan(surveyor, trips, self._settings.pinned)
        return solution_of(self._network, routes, tally, len(self._settings.pinned))

    def paths_at_once(self, k: int) -> Sequence[Path]:
        """k routes, or as many as there are, without the chain of smaller k that `solve` needs.

        They are as good to a fraction of a per cent, and several times sooner for a large k.
        """
        sample, settings = self._census.sample, self._settings
        if baselines.is_rival(settings):
            for fewer in range(min(k, self._census.distinct), 0, -1):
                with suppress(TooFewRoutesError):
                    return baselines.find(self._network, sample.paths, fewer, settings).paths
            return ()
        search = Search(self._network, sample, settings)
        if not search.can_grow(settings.pinned):
            return settings.pinned
        fit = search.seed(settings.pinned, k)
        for done in range(rounds := 2 + k // ROUTES_PER_ROUND):
            report("Finding routes", done, rounds)
            fit = search.improve(fit.routes)
        return fit.routes

    def preview(self, k: int) -> Solution:
        """A first picture. Its figures are those of the `sample_size` trips that it looked at."""
        check_k(k)
        paths = self._trips if isinstance(self._trips, Ragged) else self._trips[0]()
        few = paths.take(evenly_spaced(np.arange(len(paths)), PREVIEW_TRIPS))
        finder = RouteFinder(self._network, few, self._settings)
        return replace(finder._sketch(k), sample_size=len(few))

    @cached_property
    def _census(self) -> Census:
        loaders = self._connection.enter_context(spread(loaders_of(self._trips), self._scheduler))
        settings = self._settings
        return take_census(self._network, loaders, SAMPLE_TRIPS, settings.seed, settings.pinned)

    @cached_property
    def _chain(self) -> Chain:
        return Chain(self._network, self._census, self._settings)

    def _most_routes(self, k: int) -> int:
        k = min(k, self._census.distinct)
        return k if baselines.is_rival(self._settings) else self._chain.reach(k)

    def _too_many(self, k: int, most: int) -> str:
        if k > (distinct := self._census.distinct):
            paths = "one path" if distinct == 1 else f"{distinct:,} distinct paths"
            return f"k is {k}, but the trips take only {paths}. Lower k."
        if self._settings.min_length_m or self._settings.max_length_m:
            return f"k is {k}, but {most} routes of that length were found. Widen the range."
        if self._settings.pinned:
            return f"k is {k}, but only {most} distinct trips are not pinned already. Lower k."
        return f"k is {k}, but the trips give only {most} connected paths. Lower k."

    def _solve(self, ks: range) -> list[Solution]:
        if baselines.is_rival(self._settings):
            return [self._rival(k) for k in ks]
        return self._chain.solve(ks)

    def _rival(self, k: int) -> Solution:
        found = baselines.find(self._network, self._census.sample.paths, k, self._settings)
        (tally,) = self._census.surveyor.survey([(found.paths, Detail.COUNTS)])
        solution = solution_of(self._network, found.paths, tally, 0, found.history)
        routes = solution.routes
        if found.arrows:
            routes = tuple(replace(route, arrows=found.arrows[route.key]) for route in routes)
        sampled = found.sample_size if found.sample_size < solution.trips else None
        return replace(solution, routes=routes, sample_size=sampled)

    def _sketch(self, k: int) -> Solution:
        if baselines.is_rival(self._settings):
            return self._rival(min(k, self._census.distinct))
        pinned = self._settings.pinned
        fit = self._seeded(self._census.sample, k, self._settings)
        (tally,) = self._census.surveyor.survey([(fit.routes, Detail.COUNTS)])
        history = scaled_history(fit.history, tally)
        return solution_of(self._network, fit.routes, tally, len(pinned), history)

    def _quick_routes(self, sample: Sample, k: int) -> Sequence[Path]:
        k = min(k, len(sample.distinct_rows))
        if baselines.is_rival(self._settings):
            return baselines.find(self._network, sample.paths, k, self._settings).paths
        return self._seeded(sample, k, replace(self._settings, pinned=())).routes

    def _seeded(self, sample: Sample, k: int, settings: RouteSettings) -> Fit:
        search = Search(self._network, sample, settings)
        if not search.can_grow(()):
            raise InputError(self._too_many(1, 0))
        return search.seed(settings.pinned, k)


def check_k(k: int) -> None:
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")
    limits.ROUTES.check(k, f"k = {k:,}")


def _check_pinned(network: RoadNetwork, pinned: Sequence[Path]) -> None:
    for path in pinned:
        if not (
            path and 0 <= min(path) <= max(path) < len(network) and network.is_path(np.array(path))
        ):
            raise InputError(
                "A pinned route is not a connected path of this network. Pin it again."
            )
