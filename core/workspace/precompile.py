"""Compiling kernels ahead of time, by running them on toys.

Numba compiles one kernel at a time in a process. So on a first start the server compiles the path
search, while this program leaves the first map's other kernels on disk for it. With the word
`later`, it compiles those that the first map does not need.
"""

import sys

import numpy as np

from ..arrays import Ragged
from ..roads.network import RoadNetwork
from ..routes.assignment.edge_uses import EdgeUses
from ..routes.assignment.histograms import ClusterHistograms
from ..routes.finder import RouteFinder
from ..routes.kpaths.cpep import LengthRange, PathSearch
from ..routes.lines.bus_roads import BusRoads
from ..routes.lines.demand import Demand
from ..routes.lines.existing import ExistingNetwork
from ..routes.lines.planner import LinePlanner
from ..routes.lines.ridership import Ridership
from ..routes.lines.road_use import RoadUse
from ..routes.lines.search.line_search import QUICK
from ..routes.lines.settings import LineSettings
from ..routes.lines.stops import stops_of
from ..routes.settings import RouteSettings
from ..routes.suitability import ebd_suitability
from ..routes.traffic import trips_per_edge


def _street_with_trips() -> tuple[RoadNetwork, Ragged]:
    stops = np.arange(6)
    lines = Ragged.of(([[x / 1000, 0], [(x + 1) / 1000, 0]] for x in stops), np.float64)
    trips = Ragged.of(stops[first : first + 3] for first in range(4))
    return RoadNetwork.build(lines, stops, stops + 1), trips


def compile_path_search() -> None:
    street, trips = _street_with_trips()
    uses = EdgeUses.covering(street.length_cm, trips)
    bins, shorter = np.array([2**31 - 1]), np.array([[0, 0], [1, 1]])
    cluster = ClusterHistograms(np.ones(len(uses), np.int32), bins, shorter, len(uses), 1)
    PathSearch(street, uses, LengthRange.of(RouteSettings())).fit(trips[0], cluster)


def compile_other_route_kernels() -> None:
    street, trips = _street_with_trips()
    RouteFinder(street, trips, RouteSettings(refine="scan")).solve(2)
    trips_per_edge(trips, np.arange(len(trips)), len(street))


def compile_line_kernels() -> None:
    places = np.column_stack([np.arange(4) / 200, np.zeros(4)])
    tail, head = np.array([[0, 1, 2, 1, 2, 3], [1, 2, 3, 0, 1, 2]])
    lines = Ragged.of((places[[a, b]] for a, b in zip(tail, head, strict=True)), np.float64)
    street, settings = RoadNetwork.build(lines, tail, head), LineSettings()
    demand = Demand(street.flat_nodes[:1], street.flat_nodes[3:], np.array([2e3]), np.zeros(1))
    roads = BusRoads.of(street, RoadUse.of(street, Ragged.of([[0]]), np.ones(1)).trips_near_ends)
    ridership = Ridership(street, demand, settings.walk_m)
    line, *_ = LinePlanner(roads, ridership, settings, QUICK).plan(2).lines
    stops_of(ridership, line, 1, ExistingNetwork())


def compile_matcher() -> None:
    from ..io.networks import read_network
    from ..io.trips import read_trip_batches
    from .importing.demo import ROADS, TRIPS
    from .importing.trip_reading import ImportCounts, match_in_batches

    network = read_network(ROADS).network
    for trips in match_in_batches(
        read_trip_batches([TRIPS], network), network, ImportCounts(), None
    ):
        ebd_suitability(network, trips.paths)


if __name__ == "__main__":
    if "later" in sys.argv:
        compile_line_kernels()
        compile_matcher()
    else:
        compile_other_route_kernels()
