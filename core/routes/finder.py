"""Finding routes for a set of trips, by whichever method the settings name."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property

import numpy as np

from .. import limits
from ..arrays import Ragged
from ..errors import InputError
from ..parallel.parts import spread
from ..roads.network import RoadNetwork
from .capacity import CapacityPlanner
from .methods import RouteMethod, method_for
from .sampling.partitions import Trips, loaders_of
from .sampling.results import routes_of, solution_of
from .sampling.sample import evenly_spaced
from .sampling.sampled_trips import SampledTrips, sample_trips
from .settings import RouteSettings
from .solution import Path, Solution

PREVIEW_TRIPS = 2_000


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
        self._method_class = method_for(settings)
        _check_pinned(network, settings.pinned)
        self._network, self._trips, self._settings = network, trips, settings
        self._scheduler, self._connection = scheduler, ExitStack()
        self.close = weakref.finalize(self, self._connection.close)

    def solve(self, k: int) -> Solution:
        """Find k routes, besides the pinned ones."""
        check_k(k)
        if k > (distinct := self._sampled.distinct):
            paths = "one path" if distinct == 1 else f"{distinct:,} distinct paths"
            raise InputError(f"k is {k}, but the trips take only {paths}. Lower k.")
        return self._method.solve(k)

    def sweep(self, max_k: int) -> Iterator[Solution]:
        """Yield `solve(1)`, `solve(2)`, … up to `max_k`, or until no different route is left."""
        check_k(max_k)
        yield from self._method.sweep(min(max_k, self._sampled.distinct))

    def solve_capacity(self, most_trips: int) -> Solution:
        """Find as many routes as it takes for none to have more than `most_trips` trips."""
        if most_trips < 1:
            raise InputError("The capacity must be at least 1 trip.")
        trips, pinned = self._sampled, self._settings.pinned
        subject = f"{trips.count:,} trips at {most_trips:,} a route"
        limits.ROUTES.check(trips.count / most_trips, subject)
        planner = CapacityPlanner(most_trips, trips.sample, self._method.rough_paths)
        routes, totals = planner.plan(trips.evaluator, trips.count, pinned)
        return solution_of(self._network, routes, totals, len(pinned))

    def paths_at_once(self, k: int) -> Sequence[Path]:
        """Find up to k routes without first finding those for each smaller k, as `solve` does.

        They are as good to a fraction of a per cent, and several times sooner for a large k.
        """
        return self._method.paths_at_once(k)

    def preview(self, k: int) -> Solution:
        """Find rough routes on a few trips. Its figures count only those `sample_size` trips."""
        check_k(k)
        paths = self._trips if isinstance(self._trips, Ragged) else self._trips[0]()
        few = paths.take(evenly_spaced(np.arange(len(paths)), PREVIEW_TRIPS))
        method = RouteFinder(self._network, few, self._settings)._method
        return replace(method.preview(k), sample_size=len(few))

    @cached_property
    def _sampled(self) -> SampledTrips:
        loaders = self._connection.enter_context(spread(loaders_of(self._trips), self._scheduler))
        return sample_trips(self._network, loaders, self._settings.seed, self._settings.pinned)

    @cached_property
    def _method(self) -> RouteMethod:
        return self._method_class(self._network, self._sampled, self._settings)


def update_routes(
    network: RoadNetwork,
    old_trips: Trips,
    new_trips: Trips,
    before: Solution,
    settings: RouteSettings,
    scheduler: str | None = None,
) -> Solution:
    """Find as many routes as `before` has, for the old and new trips together."""
    method_class, old = method_for(settings), loaders_of(old_trips)
    with spread([*old, *loaders_of(new_trips)], scheduler) as loaders:
        trips = sample_trips(network, loaders, settings.seed, routes_of(before))
        new = loaders.only(slice(len(old), None))
        return method_class(network, trips, settings).update(before, new)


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
