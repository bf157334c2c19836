"""Routes for one set of trips. The API, the commands and the screens all get them here."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ...arrays import Array, Bools, Longs
from ...errors import InputError
from ...io.exports.routes import RouteExport
from ...progress import holding, report
from ...quality.indices import Validity
from ...quality.routes import route_stability, route_validity
from ...records import digest_of, to_json
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ...routes.filtering import none_passed, passing
from ...routes.filters import TripCounts, TripFilter
from ...routes.finder import PREVIEW_TRIPS, RouteFinder, update_routes
from ...routes.lines.ridership import CorridorRiders, corridor_riders
from ...routes.lines.settings import DEFAULT_WALK_M, check_walk
from ...routes.sampling.membership import assign_trips
from ...routes.sampling.partitions import Trips
from ...routes.settings import RouteSettings
from ...routes.solution import Membership, Route, Solution
from ..cache import Cache, Recent
from ..compare.clusterings import road_difference
from .trip_data import TripData
from .trip_demand import TripDemand


class RouteAnalysis:
    """One set of trips under one filter and one choice of settings, for any k.

    Results are kept in `cache`. Several threads may ask at once.
    """

    def __init__(
        self,
        data: TripData,
        trip_filter: TripFilter,
        settings: RouteSettings,
        cache: Cache,
    ) -> None:
        self.data, self.network = data, data.network
        self.filter, self.settings = trip_filter, settings
        self.cache, self.key = cache, digest_of(data.digest, trip_filter, settings)
        self.known_counts: TripCounts | None = None  # once `counts` has been called
        self._busy, self._previewing = threading.Lock(), threading.Lock()
        self._previews = Recent[Solution](4)
        self._memberships = Recent[Membership](4)

    @cached_property
    def rows(self) -> Array:
        """The indices of the trips that pass the filter."""
        if not self.filter:
            return np.arange(len(self.data))
        test = partial(_passed, self.filter, self.network, self.data.time_zone)
        passed, timed = zip(*self.data.ask(test, "Filtering trips"), strict=True)
        if not len(rows := np.flatnonzero(np.concatenate(passed))):
            raise none_passed(self.filter, any(timed))
        return rows

    @cached_property
    def paths(self) -> Trips:
        return self.data.paths(self.rows)

    @cached_property
    def demand(self) -> TripDemand:
        return TripDemand.of(self.data, self.rows, self.filter)

    def density(self) -> Longs:
        """Trips on each edge."""
        key = ("density", self.data.digest, self.filter)
        return self.cache.arrays(key, lambda: {"trips": self.data.density(self.rows)})["trips"]

    def counts(self) -> TripCounts:
        def count() -> TripCounts:
            unmatched = len(self.data.unmatched_passing(self.filter) or ())
            parts = self.data.ask(_off_map_and_untraced, "Counting trips", self.rows)
            return TripCounts(len(self.rows), unmatched, *map(sum, zip(*parts, strict=True)))

        key = ("counts", self.data.digest, self.filter)
        self.known_counts = self.known_counts or self.cache.record(key, TripCounts, count)
        return self.known_counts

    def known(self, k: int, capacity: int | None = None) -> Solution | None:
        return self.cache.known(self._result_key(k, capacity), Solution)

    def known_curve(self, max_k: int) -> list[Solution]:
        """The elbow's points from k = 1, as far as they are computed."""
        curve: list[Solution] = []
        while len(curve) < max_k and (solution := self.known(len(curve) + 1)):
            curve.append(solution)
        return curve

    def solve(self, k: int, capacity: int | None = None) -> Solution:
        """The k best routes; or, with a capacity, as many as keep each route within it."""
        if known := self.known(k, capacity):
            return known
        with self._finding() as finder:  # whoever held it may have found the same meanwhile
            return self.cache.record(
                self._result_key(k, capacity),
                Solution,
                lambda: finder.solve(k) if capacity is None else finder.solve_capacity(capacity),
            )

    def elbow(self, max_k: int) -> list[Solution]:
        """`solve(k)` for k from 1; fewer than `max_k` where there are fewer distinct trips."""
        length_key = (self.key, "curve", max_k)
        curve = self.known_curve(max_k)
        if len(curve) in (max_k, self.cache.known(length_key, int)) and curve:
            return curve
        with self._finding() as finder:
            sweep = finder.sweep(max_k)
        curve = []
        while True:
            with self._finding():  # one step at a time, so that a slider need not wait for all
                solution = next(sweep, None)
            if solution is None:
                break
            curve.append(solution)
            self.cache.write(self._result_key(len(curve)), to_json(solution))
            report("Drawing the elbow", len(curve), max_k)
        self.cache.write(length_key, to_json(len(curve)))
        return curve

    def update(self, before: Solution, added: Trips) -> Solution:
        """Routes for these trips and the added ones, starting from those found `before`."""
        return update_routes(
            self.network, self.paths, added, before, self.settings, self.data.scheduler
        )

    def preview(self, k: int) -> Solution:
        """Quick routes from a sample of the trips, with figures scaled up to all of them."""
        with holding(self._previewing, "Finding routes"):
            return self._previews.get(
                k, lambda: _scaled(self._finder_of_few.preview(k), len(self.rows))
            )

    def validity(self, solutions: Sequence[Solution]) -> list[Validity]:
        """The validity indices of each solution, all on one sample of the trips."""
        return self.cache.record(
            (self.key, "validity", [solution.routes for solution in solutions]),
            list[Validity],
            lambda: route_validity(
                self.network, self.paths, solutions, self.settings, self.data.scheduler
            ),
        )

    def stability(self, solution: Solution) -> tuple[float, ...]:
        """For each route, the share of resampled sets of trips in which it comes back."""
        return self.cache.record(
            (self.key, "stability", solution.routes),
            tuple[float, ...],
            lambda: route_stability(
                self.network, self.paths, solution, self.settings, self.data.scheduler
            ),
        )

    def riders(self, solution: Solution, walk_m: float = DEFAULT_WALK_M) -> CorridorRiders:
        """The trips that could ride the routes from door to door, as for bus lines."""
        check_walk(walk_m)
        paths = [route.edges for route in solution.routes]
        return self.cache.record(
            ("riders", self.data.digest, self.filter, paths, float(walk_m)),
            CorridorRiders,
            lambda: corridor_riders(self.network, self.demand.demand, paths, walk_m),
        )

    def shared_by_halves(self, k: int) -> float | None:
        """The share of road that the k routes of two random halves of the trips have in common.

        Two results that share no less than this may differ only by chance. None for too few trips.
        """
        routes = self._routes_of_halves(k)
        return road_difference(self.network, *routes).shared if routes else None

    def expected_share(self, k: int, walk_m: float = DEFAULT_WALK_M) -> float | None:
        """The share of riders when each half of the trips gets the routes of the other half."""
        check_walk(walk_m)
        if not (routes := self._routes_of_halves(k)):
            return None
        demand, riders, trips = self.demand.demand, 0, 0
        for seen, found in zip(self._halves(len(self.rows)), routes, strict=True):
            unseen = demand.take(np.delete(np.arange(len(demand)), seen))
            score = corridor_riders(self.network, unseen, [one.edges for one in found], walk_m)
            riders, trips = riders + score.riders, trips + score.trips
        return riders / trips if trips else None

    def membership(self, solution: Solution) -> Membership:
        """Each trip's route, and its distance from it."""
        return self._memberships.get(
            solution.routes,
            lambda: assign_trips(self.network, self.paths, solution, self.data.scheduler),
        )

    def export(
        self, solution: Solution, names: Sequence[str], selected: Sequence[int] | None = None
    ) -> RouteExport:
        routes = range(len(solution.routes)) if selected is None else selected
        return RouteExport(
            self.network,
            lambda: self.data.load_parts(self.rows),
            lambda trips: assign_trips(self.network, trips.paths, solution),
            self.density,
            solution,
            names,
            routes,
            self.counts,
            lambda: self.riders(solution),
            self.data.time_zone,
        )

    def _halves(self, count: int) -> list[Array]:
        order = np.random.default_rng(self.settings.seed).permutation(count)
        return [np.sort(half) for half in np.array_split(order, 2)]

    def _routes_of_halves(self, k: int) -> list[tuple[Route, ...]]:
        """The k routes of each of two random halves of the trips; none if they are too few."""

        def solve(half: Array) -> tuple[Route, ...]:
            paths, scheduler = self.data.paths(self.rows[half]), self.data.scheduler
            return (
                RouteFinder(self.network, paths, self.settings, scheduler=scheduler).solve(k).routes
            )

        def compute() -> list[tuple[Route, ...]]:
            try:
                return (
                    list(map(solve, self._halves(len(self.rows))))
                    if len(self.rows) >= 2 * k
                    else []
                )
            except InputError:  # a half has too few distinct paths, or none within the limits
                return []

        return self.cache.record((self.key, "halves", k), list[tuple[Route, ...]], compute)

    def _result_key(self, k: int, capacity: int | None = None) -> object:
        return (self.key, k) if capacity is None else (self.key, "capacity", capacity)

    @cached_property
    def _finder(self) -> RouteFinder:
        return RouteFinder(self.network, self.paths, self.settings, scheduler=self.data.scheduler)

    @cached_property
    def _finder_of_few(self) -> RouteFinder:
        spread = self.rows[:: max(len(self.rows) // PREVIEW_TRIPS, 1)]
        return RouteFinder(self.network, self.data.take(spread).paths, self.settings)

    @contextmanager
    def _finding(self) -> Iterator[RouteFinder]:
        with holding(self._busy, "Finding routes"):
            yield self._finder


def _passed(
    trip_filter: TripFilter, network: RoadNetwork, zone: str, trips: MatchedTrips, _: Array
) -> tuple[Bools, bool]:
    return passing(trip_filter, network, trips, zone), trips.is_timed


def _off_map_and_untraced(trips: MatchedTrips, rows: Array) -> tuple[int, int]:
    return int(trips.leaves_map[rows].sum()), int(trips.recorded["is_untraced"][rows].sum())


def _scaled(found: Solution, trips: int) -> Solution:
    factor = trips / found.trips
    routes = tuple(
        replace(
            route,
            trips=round(route.trips * factor),
            travel_m=route.travel_m * factor,
            covered_m=route.covered_m * factor,
        )
        for route in found.routes
    )
    return replace(
        found,
        routes=routes,
        objective_m=found.objective_m * factor,
        trips=trips,
        unserved=round(found.unserved * factor),
        travel_m=found.travel_m * factor,
        sample_size=found.sample_size or found.trips,
    )
