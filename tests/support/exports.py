"""A small, made-up result to export."""

from functools import partial

import numpy as np

from pathlens.core.io.exports.routes import ROUTE_FORMATS, TRIP_FORMATS, RouteExport, write_export
from pathlens.core.routes.filters import TripCounts
from pathlens.core.routes.lines.ridership import CorridorRiders
from pathlens.core.routes.solution import UNSERVED, Membership, Route, Solution
from pathlens.core.routes.traffic import trips_per_edge

write_routes = partial(write_export, formats=ROUTE_FORMATS)
write_trips = partial(write_export, formats=TRIP_FORMATS)


def export_of(network, trips, names=("Harbour", "Airport", "Ring"), selected=(0, 2)):
    """The first trips are the routes. Trips belong to them, and to none, in turn."""
    route = np.arange(len(trips), dtype=np.int32) % (len(names) + 1)
    route[route == len(names)] = UNSERVED
    routes = tuple(
        Route(tuple(path), network.length_m[path].sum(), int((route == n).sum()), 900.0, 600.0, n)
        for n, path in enumerate(trips.paths.slice(0, len(names)))
    )
    solution = Solution(routes, 0.0, len(trips), int((route == UNSERVED).sum()), 2700.0)
    membership = Membership(route, np.arange(len(trips)) * 1.25)
    density = partial(trips_per_edge, trips.paths, np.arange(len(trips)), len(network))
    counts = partial(TripCounts, len(trips), 0, 0)
    riders = partial(CorridorRiders, len(trips), 0, (0,) * len(names), 400.0)
    return RouteExport(
        network,
        lambda: [trips],
        lambda _: membership,
        density,
        solution,
        names,
        selected,
        counts,
        riders,
    )
