"""The trips that the search scores lines on, by zone, and the zones that each road reaches."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ....arrays import Array, Bools, Floats, Ints, Longs, starts_of
from ....compiled import kernel
from ..bus_roads import BusRoads
from ..demand import Demand
from ..riders import DETOUR

ZONES_PER_WALK = 5
_STEP_M = 40.0


class Waiting(NamedTuple):
    """Trips of the sample that no line carries yet, by the zone where they start."""

    starts: Longs  # of each zone's trips
    destination: Ints  # a zone
    longest_ride_m: Array
    row: Longs  # in the sample


class Reach(NamedTuple):
    """For each edge, the zones that come within a walk along it, and those that go out of reach.

    A rider gets off where a zone comes within reach and on where it goes out, as that is the
    shortest ride. The two lists are far shorter than that of all the zones in reach.
    """

    entered_starts: Longs
    entered: Ints
    entered_at_m: Array
    left_starts: Longs
    left: Ints
    left_at_m: Array


@dataclass(frozen=True, eq=False)
class ZonedTrips:
    """Trips whose ends are merged into small square zones."""

    centres: Floats  # of each zone's trip ends, from west to east
    origin: Ints
    destination: Ints
    longest_ride_m: Array

    @classmethod
    def of(cls, trips: Demand, walk_m: float) -> Self:
        ends = np.r_[trips.origins, trips.destinations]
        squares = np.floor(ends * ZONES_PER_WALK / walk_m) @ (1, 1j)
        _, zone, sizes = np.unique(squares, return_inverse=True, return_counts=True)
        centres = np.column_stack([np.bincount(zone, axis) / sizes for axis in ends.T])
        order = np.argsort(centres[:, 0], kind="stable")
        origin, destination = np.argsort(order).astype(np.int32)[zone].reshape(2, -1)
        by_origin = np.argsort(origin, kind="stable")
        longest = (DETOUR * trips.driven_m).astype(np.float32)
        return cls(centres[order], origin[by_origin], destination[by_origin], longest[by_origin])

    def __len__(self) -> int:
        return len(self.origin)

    def waiting(self, uncarried: Bools) -> Waiting:
        rows = np.flatnonzero(uncarried)
        starts = starts_of(np.bincount(self.origin[rows], minlength=len(self.centres)))
        return Waiting(starts, self.destination[rows], self.longest_ride_m[rows], rows)

    def reach(self, roads: BusRoads, edges: Ints, walk_m: float) -> Reach:
        """Only `edges` get entries."""
        network = roads.network
        wanted = np.bincount(edges, minlength=len(network)) > 0
        stops_at = np.c_[
            roads.has_street[network.tail], ~network.is_motorway, roads.has_street[network.head]
        ]
        lines = network.flat_lines
        found = _passings(lines.starts, lines.values, wanted, stops_at, self.centres, float(walk_m))
        edge, zone, at_m, is_entered = found.T

        def listed(chosen: Bools) -> tuple[Longs, Ints, Array]:
            starts = starts_of(np.bincount(edge[chosen], minlength=len(network)))
            return starts, zone[chosen].astype(np.int32), at_m[chosen].astype(np.float32)

        return Reach(*listed(is_entered == 1), *listed(is_entered == 0))


@kernel
def _points_along(corners: Floats) -> Floats:
    """Rows of x, y and metres along, from the first corner to the last, at most a step apart."""
    along = np.zeros(len(corners))
    for n in range(1, len(corners)):
        east, north = corners[n, 0] - corners[n - 1, 0], corners[n, 1] - corners[n - 1, 1]
        along[n] = along[n - 1] + np.sqrt(east * east + north * north)
    points, corner = np.empty((int(along[-1] / _STEP_M) + 2, 3)), 1
    for n in range(len(points)):
        at = points[n, 2] = along[-1] * n / (len(points) - 1)
        while corner < len(corners) - 1 and along[corner] < at:
            corner += 1
        share = (at - along[corner - 1]) / max(along[corner] - along[corner - 1], 1e-9)
        for axis in range(2):
            points[n, axis] = (
                corners[corner - 1, axis] * (1 - share) + corners[corner, axis] * share
            )
    return points


@kernel
def _passings(
    starts: Longs, corners: Floats, wanted: Bools, stops_at: Bools, centres: Floats, walk_m: float
) -> Longs:
    """Rows of edge, zone, metres along the edge, and 1 for entering reach or 0 for leaving it.

    `stops_at` says whether a bus can stop at each edge's tail, along it, and at its head.
    """
    found = [(0, 0, 0, 0)]  # gives the result its shape if there is no other row
    for edge in range(len(wanted)):
        if not wanted[edge]:
            continue
        points = _points_along(corners[starts[edge] : starts[edge + 1]])
        final, radius = len(points) - 1, points[-1, 2] + walk_m
        west = np.searchsorted(centres[:, 0], points[0, 0] - radius)
        for zone in range(west, np.searchsorted(centres[:, 0], points[0, 0] + radius)):
            x, y = centres[zone, 0], centres[zone, 1]
            if abs(y - points[0, 1]) > radius:
                continue
            first = last = -1
            for n in range(len(points)):
                is_near = (points[n, 0] - x) ** 2 + (points[n, 1] - y) ** 2 <= walk_m**2
                if is_near and stops_at[edge, (n > 0) + (n == final)]:
                    first, last = n if first < 0 else first, n
            if first > 0:
                found.append((edge, zone, int(points[first, 2]), 1))
            if 0 <= last < final:
                found.append((edge, zone, int(points[last, 2]), 0))
    return np.array(found)[1:]
