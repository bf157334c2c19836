"""Compiling the kernels of the first map ahead of time, on the core that would be idle.

Numba compiles one kernel at a time in a process. So while a new workspace matches its demo, another
process finds routes for a toy, and leaves the compiled kernels on disk for the first.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress

import numpy as np

from ..arrays import Ragged
from ..drawing.roads import warm_up
from ..roads.network import RoadNetwork
from ..routes.finder import RouteFinder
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
from ..routes.traffic import trips_per_edge


def start_precompiling() -> None:
    """Compile in a second process. If that fails, kernels are compiled when they are needed."""
    command = [sys.executable, "-P", "-m", __name__]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    threading.Thread(target=process.wait, daemon=True).start()


def compile_route_kernels() -> None:
    stops = np.arange(6)
    lines = Ragged.of(([[x / 1000, 0], [(x + 1) / 1000, 0]] for x in stops), np.float64)
    street = RoadNetwork.build(lines, stops, stops + 1)
    trips = Ragged.of(stops[first : first + 3] for first in range(4))
    RouteFinder(street, trips, RouteSettings()).solve(2)
    trips_per_edge(trips, np.arange(len(trips)), len(street))
    warm_up()


def compile_line_kernels() -> None:
    """They take longest, and are done last: nobody needs them before choosing Bus lines."""
    places = np.column_stack([np.arange(4) / 200, np.zeros(4)])
    tail, head = np.array([[0, 1, 2, 1, 2, 3], [1, 2, 3, 0, 1, 2]])
    lines = Ragged.of((places[[a, b]] for a, b in zip(tail, head, strict=True)), np.float64)
    street, settings = RoadNetwork.build(lines, tail, head), LineSettings()
    demand = Demand(street.flat_nodes[:1], street.flat_nodes[3:], np.array([2e3]), np.zeros(1))
    roads = BusRoads.of(street, RoadUse.of(street, Ragged.of([[0]]), np.ones(1)).trips_near_ends)
    ridership = Ridership(street, demand, settings.walk_m)
    line, *_ = LinePlanner(roads, ridership, settings, QUICK).plan(2).lines
    stops_of(ridership, line, 1, ExistingNetwork())


if __name__ == "__main__":
    compile_route_kernels()
    with suppress(AttributeError):  # Windows has no such call
        os.nice(19)  # by now the browser needs this core for the first map
    compile_line_kernels()
