"""Assignment under any measure: the plain loop, and the bounds of §5.2 that skip distances."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Bools, Floats, Ints, Longs, Ragged
from ...roads.network import RoadNetwork
from ..lloyd import Assignment
from ..measures import Measure, lengths_cm
from ..solution import Path

# Every bound gives way by this much, so that rounding never rules out a route that ties.
SLACK = 1e-3


class PlainAssigner:
    """Measures every trip against every route that is new since the last call.

    Ties go to the route with the larger max(|T|, |μ|), which under EBD is the one with the larger
    overlap, and then to the earlier route. `computed` counts the distances worked out so far.
    """

    def __init__(self, network: RoadNetwork, trips: Ragged, measure: Measure) -> None:
        self.computed = 0
        self._network, self._trips, self._measure = network, trips, measure
        self._trip_cm = lengths_cm(network, trips)
        self._nearest = np.zeros(len(trips), np.int32)
        self._routes: list[Path] = []
        self._lower: list[Floats] = []  # for each route, no more than each trip's distance to it
        self._exact: list[Bools] = []  # and where that is the distance itself

    def __call__(self, routes: Sequence[Path]) -> Assignment:
        self._move_to(routes)
        route_cm = lengths_cm(self._network, Ragged.of(routes))
        nearest = self._first_guess()
        distance = np.empty(len(nearest))
        for route in range(len(routes)):
            rows = np.flatnonzero(nearest == route)
            distance[rows] = self._distances(route, rows)
        for route in range(len(routes)):
            rows = self._contenders(route, nearest, distance)
            offered = self._distances(route, rows)
            wins = offered < distance[rows]
            tied = np.flatnonzero(offered == distance[rows])
            holder, trip_cm = nearest[rows[tied]], self._trip_cm[rows[tied]]
            lead = np.maximum(trip_cm, route_cm[route]) - np.maximum(trip_cm, route_cm[holder])
            wins[tied] = (lead > 0) | ((lead == 0) & (route < holder))
            nearest[rows[wins]], distance[rows[wins]] = route, offered[wins]
        self._nearest = nearest.copy()
        return Assignment(nearest, distance)

    def _move_to(self, routes: Sequence[Path]) -> None:
        for state in (self._routes, self._lower, self._exact):
            del state[len(routes) :]
        for route, path in enumerate(routes):
            if route == len(self._routes) or path != self._routes[route]:
                self._lower[route : route + 1] = [self._lower_bounds(route, path)]
                self._exact[route : route + 1] = [np.zeros(len(self._trips), bool)]
                self._routes[route : route + 1] = [path]

    def _lower_bounds(self, route: int, path: Path) -> Floats:
        """Bound each trip's distance to `path`, which is about to become route number `route`."""
        return np.zeros(len(self._trips))

    def _first_guess(self) -> Ints:
        return np.minimum(self._nearest, len(self._routes) - 1)

    def _contenders(self, route: int, nearest: Ints, distance: Floats) -> Longs:
        """Select the trips that might be nearer to `route` than to their nearest route so far."""
        return np.flatnonzero(nearest != route)

    def _distances(self, route: int, rows: Longs) -> Floats:
        unknown = rows[~self._exact[route][rows]]
        if len(unknown):
            self._lower[route][unknown] = self._to(self._routes[route], self._trips, unknown)
            self._exact[route][unknown] = True
        return self._lower[route][rows]

    def _to(self, path: Path, paths: Ragged, rows: Longs | None = None) -> Floats:
        distances = self._measure.raw_table(self._network, paths, Ragged.of([path]), rows)[:, 0]
        self.computed += len(distances)
        return distances


class BoundsAssigner(PlainAssigner):
    """The plain loop's result under a metric, skipping routes that are sure to be too far.

    The objective needs each trip's exact distance to its own route, so that distance stands in
    for the paper's upper bound.
    """

    def __init__(self, network: RoadNetwork, trips: Ragged, measure: Measure) -> None:
        super().__init__(network, trips, measure)
        self._apart = np.empty((0, 0))  # the distances between routes

    def _move_to(self, routes: Sequence[Path]) -> None:
        before = self._routes[: len(routes)]
        super()._move_to(routes)
        self._apart = np.pad(
            self._apart[: len(before), : len(before)], (0, len(routes) - len(before))
        )
        paths = Ragged.of(routes)
        for route, path in enumerate(routes):
            if route >= len(before) or path != before[route]:
                self._apart[route] = self._apart[:, route] = self._to(path, paths)

    def _lower_bounds(self, route: int, path: Path) -> Floats:
        """Lower the bounds by centroid drift: lb − cd. The paper's |lb − cd| needs an exact lb."""
        if route == len(self._routes):
            return super()._lower_bounds(route, path)
        drift = self._to(path, Ragged.of([self._routes[route]]))
        return self._lower[route] - (drift + SLACK)

    def _contenders(self, route: int, nearest: Ints, distance: Floats) -> Longs:
        """Rule trips out by Eq. 6, then by the centroid bound of Eq. 8. A tie rules nothing out."""
        rows = np.flatnonzero((self._lower[route] <= distance) & (nearest != route))
        return np.extract(self._apart[route][nearest[rows]] <= 2 * distance[rows] + SLACK, rows)
