"""Demand for bus lines in a simulated town, and riders counted the plain way."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from pathlens.core.arrays import Ragged
from pathlens.core.routes.lines.bus_roads import BusRoads
from pathlens.core.routes.lines.demand import Demand
from pathlens.core.routes.lines.planner import LinePlanner
from pathlens.core.routes.lines.ridership import Ridership
from pathlens.core.routes.lines.settings import LineSettings
from support.towns import MIDNIGHT, grid_town

SIDE = 14  # of the town, which is then 2.2 km across
WALK_M = 150


def town():
    return grid_town(SIDE)


def node(column, row):
    return column * SIDE + row


def path_through(network, nodes):
    return tuple(
        int(np.flatnonzero((network.tail == tail) & (network.head == head))[0])
        for tail, head in pairwise(nodes)
    )


def nodes_of(network, path):
    return [int(network.tail[path[0]]), *network.head[list(path)].tolist()]


def street(row, columns=range(SIDE)):
    return [node(column, row) for column in columns]


def with_motorway(network, nodes):
    edges = [*path_through(network, nodes), *path_through(network, nodes[::-1])]
    classes = pl.Series(np.where(np.isin(np.arange(len(network)), edges), "motorway", "tertiary"))
    return replace(network, classes=classes)


def with_banned(network, *runs_of_nodes):
    return replace(network, banned_turns=Ragged.of(path_through(network, r) for r in runs_of_nodes))


def demand_among(network, nodes, count, seed=0, noise_m=25):
    """Trips between random pairs of these nodes, which drove along the grid."""
    rng = np.random.default_rng(seed)
    ends = network.flat_nodes[rng.choice(nodes, (2, count))] + rng.normal(0, noise_m, (2, count, 2))
    driven = np.abs(ends[0] - ends[1]).sum(axis=1)
    return Demand(*ends, driven, MIDNIGHT + rng.uniform(0, 7 * 86_400, count))


def roads_of(network, keep_out=None):
    return BusRoads.of(network, np.ones(len(network), np.int64), keep_out)


def planner_for(network, demand, existing=(), **settings):
    chosen = LineSettings(**{"walk_m": WALK_M, "max_length_m": 3_000} | settings)
    ridership = Ridership(network, demand, chosen.walk_m, existing)
    return LinePlanner(roads_of(network, chosen.keep_out), ridership, chosen)


def plain_riders(course, demand, walk_m):
    """Whether each trip rides, by trying every pair of points."""
    rides = []
    for origin, destination, driven in zip(
        demand.origins, demand.destinations, demand.driven_m, strict=True
    ):
        on, off = (
            course.along_m[(np.hypot(*(course.points - end).T) <= walk_m) & course.can_stop]
            for end in (origin, destination)
        )
        ride = off[:, None] - on
        is_far = np.hypot(*(origin - destination)) >= 2 * walk_m
        rides.append(is_far and ((ride >= 0) & (ride <= 1.5 * driven)).any())
    return np.array(rides)


def contains_run(path, run):
    return any(tuple(path[n : n + len(run)]) == tuple(run) for n in range(len(path)))
