"""Reading trips whose paths are known, and scoring a match against them."""

from pathlib import Path

import numpy as np

from pathlens.core.arrays import Array, Floats, Ints, Ragged, starts_of
from pathlens.core.io.trips import read_trips
from pathlens.core.roads.graph import RoadGraph
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips, MatchedTrips

INSIDE_M = 50.0  # a trip lies inside the network if every fix is this near a road


def read_gps(path: Path, network: RoadNetwork) -> GpsTrips:
    gps = read_trips(path, network).trips
    if not isinstance(gps, GpsTrips):
        raise SystemExit(f"{path} holds no GPS fixes.")
    return gps


def read_truth(path: Path, gps: GpsTrips) -> Ragged:
    lines = dict(line.split("\t") for line in path.read_text().splitlines())
    return Ragged.of(lines[name].split(",") for name in gps.table["trip_id"])


def rows_inside(network: RoadNetwork, gps: GpsTrips) -> Array:
    points = network.to_metres(gps.fixes.values)
    roads = RoadGraph.of(network).grid.near(points, np.full(len(points), INSIDE_M), 1)
    strays = np.bincount(gps.fixes.owners, roads.sizes == 0, len(gps))
    return np.flatnonzero((strays == 0) & (gps.fixes.sizes > 1))


def path_error(network: RoadNetwork, found: Ints, truth: Ints) -> float:
    """Metres missed plus metres added."""
    edges, place = np.unique(np.r_[found, truth], return_inverse=True)
    surplus = np.bincount(place, np.r_[np.ones(len(found)), -np.ones(len(truth))])
    return float(np.abs(surplus) @ network.length_m[edges])


def errors(network: RoadNetwork, found: Ragged, truth: Ragged) -> Floats:
    return np.array([path_error(network, *pair) for pair in zip(found, truth, strict=True)])


def row_of_trip(gps: GpsTrips, matched: MatchedTrips) -> Array:
    return matched.source_ids.replace_strict(gps.table["trip_id"], range(len(gps))).to_numpy()


def whole_trips(gps: GpsTrips, matched: MatchedTrips) -> Ragged:
    """A row per trip, with its pieces end to end."""
    sizes = np.bincount(row_of_trip(gps, matched), matched.paths.sizes, len(gps))
    return Ragged(starts_of(sizes.astype(int)), matched.paths.values)
