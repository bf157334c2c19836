"""Where a line stops, and what its stops are called."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import scipy

from ...arrays import Floats, Longs
from ...compiled import kernel
from ...roads.network import RoadNetwork
from .existing import ExistingNetwork
from .riders import STEP_M, Course, Rides
from .ridership import Ridership
from .settings import BusLine, Path

SPACING_M = 400
LEAST_SPACING_M = 200
SAME_STOP_M = 60  # a stop this near to one of today's takes its name

# What a place for a stop is worth. A gap of twice the usual spacing costs 1.
_AT_JUNCTION, _AT_KNOWN_STOP, _AT_BUSIEST_PLACE = 0.05, 0.15, 0.3


@dataclass(frozen=True)
class Stop:
    name: str
    lon: float
    lat: float
    along_m: float
    boardings: int
    alightings: int
    is_named: bool  # after a street or one of today's stops. The others have a number.


def stops_of(
    ridership: Ridership, line: BusLine, number: int, existing: ExistingNetwork
) -> list[tuple[Stop, ...]]:
    """The stops of each direction. Those of the way back face those of the way out if they can."""
    network, numbers = ridership.network, count(1)
    known = network.to_metres(existing.stop_places)
    names = [(name, True) for name in existing.stop_names]
    directions = []
    for path, course, rides in zip(
        line.directions, ridership.courses(line), ridership.rides(line), strict=True
    ):
        junctions_m = np.r_[0, np.cumsum(network.length_m[list(path)])]
        points = _choose_points(course, rides, junctions_m, known)
        along, places = course.along_m[points], course.points[points]
        on, off = (_count_at(along, course.along_m[at]) for at in (rides.boards, rides.alights))
        stops = []
        for n, (lon, lat) in enumerate(network.to_lonlat(places).round(7).tolist()):
            away = np.hypot(*(known - places[n]).T)
            if away.min(initial=np.inf) <= SAME_STOP_M:
                name, is_named = names[np.argmin(away)]
            else:
                street = _street_name(network, path, junctions_m, along[n])
                name, is_named = street or f"Stop {number}.{next(numbers)}", bool(street)
            known = np.r_[known, places[n : n + 1]]
            names.append((name, is_named))
            stops.append(Stop(name, lon, lat, float(along[n]), on[n], off[n], is_named))
        directions.append(tuple(stops))
    return directions


def _choose_points(course: Course, rides: Rides, junctions_m: Floats, known: Floats) -> Longs:
    """Points of the course about `SPACING_M` apart, with both termini.

    They favour the places where riders get on and off, `known` stops, and junctions.
    """
    size = len(course.along_m)
    ends = np.bincount(np.r_[rides.boards, rides.alights], minlength=size)
    busy = np.convolve(ends, [1, 2, 3, 2, 1])[2:-2]
    worth = _AT_BUSIEST_PLACE * np.sqrt(busy / max(busy.max(), 1))
    worth[np.rint(junctions_m / STEP_M).astype(np.int64).clip(0, size - 1)] += _AT_JUNCTION
    if len(known):
        to_known = scipy.spatial.KDTree(known).query(course.points)[0]
        worth += _AT_KNOWN_STOP * np.maximum(1 - to_known / SAME_STOP_M, 0)
    points = np.unique(np.r_[0, np.flatnonzero(course.can_stop), size - 1])
    # A motorway adds nothing to a gap, since no stop can shorten it.
    previous = _stops_before(worth[points] - worth[points].mean(), STEP_M)
    chosen = [len(points) - 1]
    while chosen[-1]:
        chosen.append(int(previous[chosen[-1]]))
    return np.asarray(points[chosen[::-1]])


@kernel
def _stops_before(worth: Floats, step_m: float) -> Longs:
    """For each of evenly spaced points, the best stop to come before a stop there."""
    cost, previous = np.zeros(len(worth)), np.zeros(len(worth), np.int64)
    for n in range(1, len(worth)):
        least = np.inf
        for before in range(n):
            gap = (n - before) * step_m
            option = cost[before] + (gap / SPACING_M - 1) ** 2 + 10 * (gap < LEAST_SPACING_M)
            if option < least:
                least, previous[n] = option, before
        cost[n] = least - worth[n]
    return previous


def _street_name(network: RoadNetwork, path: Path, junctions_m: Floats, along_m: float) -> str:
    """The street, and the nearest one that crosses it."""
    street = network.names[path[int(np.searchsorted(junctions_m[1:-1], along_m))]]
    nodes = np.r_[network.tail[path[0]], network.head[list(path)]]
    away = np.abs(junctions_m - along_m)
    near = nodes[np.argsort(away, kind="stable")[: np.count_nonzero(away < LEAST_SPACING_M)]]
    others = (
        network.names[edge]
        for node in near
        for edges in (network.out_edges, network.in_edges)
        for edge in edges[node].tolist()
    )
    crossing = next((name for name in others if name and name != street), None)
    return " / ".join(name for name in (street, crossing) if name)


def _count_at(stops_m: Floats, places_m: Floats) -> list[int]:
    """How many of the places are nearest to each stop."""
    nearest = np.searchsorted((stops_m[:-1] + stops_m[1:]) / 2, places_m)
    return list(np.bincount(nearest, minlength=len(stops_m)).tolist())
