"""Streets and simulated drives, laid out in metres."""

from itertools import pairwise

import numpy as np
import polars as pl
import shapely
from pyproj import Proj

from pathlens.core.arrays import Ragged
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips

from .towns import MIDNIGHT

HOME = (-8.6, 41.15)
BLOCK = 200


def lonlat(points, origin=HOME):
    x, y = np.reshape(points, (-1, 2)).astype(float).T
    projection = Proj(proj="sterea", lon_0=origin[0], lat_0=origin[1], ellps="WGS84")
    return np.column_stack(projection(x, y, inverse=True))


class Streets:
    """A network of these lines, joined where their ends meet."""

    def __init__(self, two_way, one_way=(), origin=HOME):
        self.lines = [*two_way, *(line[::-1] for line in two_way), *one_way]
        ends = [line[0] for line in self.lines] + [line[-1] for line in self.lines]
        nodes = np.unique(ends, axis=0, return_inverse=True)[1]
        shapes = Ragged.of((lonlat(line, origin) for line in self.lines), float)
        self.network = RoadNetwork.build(shapes, *np.split(nodes, 2))

    def path(self, *junctions):
        return [self.lines.index([tail, head]) for tail, head in pairwise(junctions)]


def chessboard(side=8):
    corners = [(x * BLOCK, y * BLOCK) for x in range(side) for y in range(side)]
    streets = [[(x, y), to] for x, y in corners for to in ((x + BLOCK, y), (x, y + BLOCK))]
    return [street for street in streets if street[1] in corners]


def drive(*waypoints, every=100, noise=0, seed=0):
    """Points `every` so many metres along the waypoints, and one at the end."""
    line = shapely.LineString(waypoints)
    along = np.r_[np.arange(0, line.length, every), line.length]
    points = shapely.get_coordinates(shapely.line_interpolate_point(line, along))
    return points + np.random.default_rng(seed).normal(0, noise, points.shape)


def wait(place, fixes, noise=8, seed=0):
    return np.random.default_rng(seed).normal(place, noise, (fixes, 2))


def logged(*trips, interval=10.0, times=None, occupied=None, origin=HOME):
    """Trips of points as `GpsTrips`, named "0", "1", …"""
    fixes = Ragged.of((lonlat(points, origin) for points in trips), float)
    if times is None:
        times = interval * (np.arange(len(fixes.values)) - fixes.starts[fixes.owners])
    table = pl.DataFrame({"trip_id": [str(n) for n in range(len(trips))]})
    return GpsTrips(table, fixes, MIDNIGHT + np.asarray(times, float), occupied)


def wander(count, seed=0, side=8):
    """Noisy drives about a chessboard: some leave it, some have wild fixes, some are empty."""
    rng = np.random.default_rng(seed)
    moves = BLOCK * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    trips = []
    for trip in range(count):
        turns = moves[rng.integers(4, size=rng.integers(1, 20))]
        corners = np.cumsum([BLOCK * rng.integers(side, size=2), *turns], axis=0)
        points = drive(*corners, every=rng.uniform(10, 300), noise=rng.uniform(0, 20), seed=trip)
        wild = rng.random(len(points)) < 0.03
        points[wild] += rng.normal(0, 1500, (wild.sum(), 2))
        trips.append(points[: rng.choice([0, 1, 2, len(points)], p=[0.05, 0.05, 0.05, 0.85])])
    return trips


def listed(matched):
    """Everything about a result, in a form that `==` compares."""
    paths = [path.tolist() for path in matched.paths]
    started = np.nan_to_num(matched.started).tolist()
    records = [record.tobytes() for record in matched.recorded]
    rows = zip(matched.table["trip_id"], paths, started, matched.piece_counts, records, strict=True)
    return list(rows), matched.set_aside.rows()
