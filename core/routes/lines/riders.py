"""Who could ride a line.

A trip rides one direction of a line if that passes within a walk of the trip's start, later passes
within a walk of its end, and the ride between is at most `DETOUR` times the distance that the trip
drove. Walks are straight, a line can be boarded anywhere but on a motorway, and nobody changes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Ints
from ...compiled import kernel
from ...progress import report
from ...roads.network import RoadNetwork
from .demand import Demand

DETOUR = 1.5
STEP_M = 25.0

# Trip ends are looked up in a grid that wraps around, so that its size does not follow the area.
_GRID_SIDE = 512
_CELLS_PER_WALK = 4


@dataclass(frozen=True, eq=False)
class Course:
    """One direction of a line as points `STEP_M` apart, in the network's flat frame."""

    points: Floats
    along_m: Floats
    can_stop: Bools

    @classmethod
    def through(cls, corners: Floats) -> Self:
        """Along any line, on or off the roads."""
        reached = np.r_[0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T))]
        along = np.r_[np.arange(0, reached[-1], STEP_M), reached[-1]]
        points = np.column_stack([np.interp(along, reached, axis) for axis in corners.T])
        return cls(points, along, np.ones(len(along), bool))

    @classmethod
    def on_roads(cls, network: RoadNetwork, path: Iterable[int]) -> Self:
        edges = np.fromiter(path, np.int64)
        whole = cls.through(network.flat_lines.take(edges).values)
        edge_at = edges[np.searchsorted(np.cumsum(network.length_m[edges[:-1]]), whole.along_m)]
        return cls(whole.points, whole.along_m, ~network.is_motorway[edge_at])

    @property
    def length_m(self) -> float:
        return float(self.along_m[-1])


@dataclass(frozen=True, eq=False)
class Rides:
    """The riders of one direction, and the points of its `Course` where each gets on and off."""

    rows: Ints
    boards: Ints
    alights: Ints


class RiderCounter:
    """Finds the riders of any line among one set of trips."""

    def __init__(self, demand: Demand, walk_m: float) -> None:
        self.demand, self.walk_m = demand, float(walk_m)
        self.can_ride = demand.too_long_to_walk(walk_m)
        self.trips = int(self.can_ride.sum())
        self._cell_m = walk_m / _CELLS_PER_WALK
        self._origin_cells = _cells_of(demand.origins, self._cell_m)
        self._destination_cells = _cells_of(demand.destinations, self._cell_m)

    def rides(self, course: Course, among: Bools | None = None) -> Rides:
        """`among` narrows the trips to try; it must lie within `can_ride`."""
        demand = self.demand
        found = _find_rides(
            demand.origins,
            demand.destinations,
            demand.driven_m,
            self._origin_cells,
            self._destination_cells,
            self.can_ride if among is None else among,
            course.points[course.can_stop],
            course.along_m[course.can_stop],
            self.walk_m,
        )
        rows, boards, alights = found.T
        stopping = np.flatnonzero(course.can_stop).astype(np.int32)
        return Rides(rows.copy(), stopping[boards], stopping[alights])

    def carried(self, courses: Iterable[Course], among: Bools | None = None) -> Bools:
        """Whether each trip rides any of these directions."""
        tried = self.can_ride if among is None else among
        waiting = tried.copy()
        for course in courses:
            report("Counting riders")
            waiting[self.rides(course, waiting).rows] = False
        return tried & ~waiting


@kernel
def _cell(column: int, row: int) -> int:
    return (row & (_GRID_SIDE - 1)) * _GRID_SIDE + (column & (_GRID_SIDE - 1))


@kernel
def _cells_of(places: Floats, cell_m: float) -> Ints:
    cells = np.empty(len(places), np.int32)
    for n in range(len(places)):
        cells[n] = _cell(int(np.floor(places[n, 0] / cell_m)), int(np.floor(places[n, 1] / cell_m)))
    return cells


@kernel
def _points_in_reach(points: Floats, walk_m: float) -> Array:
    """For each cell, a range of the points that holds all those within a walk of it."""
    reach = np.zeros((_GRID_SIDE * _GRID_SIDE, 2), np.int32)
    cells = _CELLS_PER_WALK
    for point in range(len(points)):
        x, y = points[point, 0] * cells / walk_m, points[point, 1] * cells / walk_m
        for row in range(int(np.floor(y)) - cells, int(np.floor(y)) + cells + 1):
            for column in range(int(np.floor(x)) - cells, int(np.floor(x)) + cells + 1):
                east, north = max(column - x, x - column - 1, 0), max(row - y, y - row - 1, 0)
                if east * east + north * north <= cells * cells:
                    cell = _cell(column, row)
                    if reach[cell, 1] == 0:
                        reach[cell, 0] = point
                    reach[cell, 1] = point + 1
    return reach


@kernel
def _find_rides(
    origins: Floats,
    destinations: Floats,
    driven_m: Floats,
    origin_cells: Ints,
    destination_cells: Ints,
    tried: Bools,
    points: Floats,
    along_m: Floats,
    walk_m: float,
) -> Array:
    """A row for each rider: the trip, and the points nearest to its start and to its end."""

    def squared(point: int, x: float, y: float) -> float:
        return float((points[point, 0] - x) ** 2 + (points[point, 1] - y) ** 2)

    def nearest(point: int, step: int, x: float, y: float) -> int:
        while 0 <= point + step < len(points) and squared(point + step, x, y) < squared(
            point, x, y
        ):
            point += step
        return point

    reach = _points_in_reach(points, walk_m)
    found, count = np.empty((len(tried), 3), np.int32), 0
    for trip in range(len(tried)):
        start, end = origin_cells[trip], destination_cells[trip]
        if not (tried[trip] & (reach[start, 1] > 0) & (reach[start, 0] < reach[end, 1])):
            continue
        from_x, from_y = origins[trip, 0], origins[trip, 1]
        to_x, to_y = destinations[trip, 0], destinations[trip, 1]
        board, unseen = -1, reach[start, 0]
        for alight in range(max(reach[end, 0], unseen), reach[end, 1]):
            if squared(alight, to_x, to_y) > walk_m**2:
                continue
            latest = min(alight, reach[start, 1] - 1)
            for point in range(latest, unseen - 1, -1):
                if squared(point, from_x, from_y) <= walk_m**2:
                    board = point
                    break
            unseen = latest + 1
            if board >= 0 and along_m[alight] - along_m[board] <= DETOUR * driven_m[trip]:
                found[count, 0] = trip
                found[count, 1] = nearest(board, -1, from_x, from_y)
                found[count, 2] = nearest(alight, 1, to_x, to_y)
                count += 1
                break
    return found[:count]
