"""The places on the road where a fix may have been taken, found through a grid."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ...arrays import Array, Floats, Longs, Ragged, starts_of
from ...compiled import bare_kernel, borrowed

# The side of a cell at each level of the grid. A long straight road goes in a coarse level, where
# it makes few segments, so memory follows the number of points in the network, not its length.
CELLS_M = 32.0 ** np.arange(1, 4)
_MOST_SEGMENTS_PER_STEP = 32

# A straight bit of an edge, no longer than a cell. It starts at (x, y), `offset` metres along
# the edge, and (dx, dy) is its unit direction.
SEGMENT = np.dtype(
    [(name, "f4") for name in ("x", "y", "dx", "dy", "length", "offset")] + [("edge", "i4")]
)
# One level of the grid. It wraps around every `side` cells, which is a power of two.
LEVEL = np.dtype([("cell_m", "f8"), ("side", "i8"), ("first_cell", "i8")])
# The point of an edge nearest to a fix.
CANDIDATE = np.dtype([(name, "f4") for name in ("x", "y", "offset", "squared")] + [("edge", "i4")])


def steps_along(lines: Ragged) -> Floats:
    """The distance from each point to the next one of its line; 0 at a line's end."""
    steps = np.zeros(len(lines.values))
    moves = np.diff(lines.values, axis=0)
    steps[:-1] = np.sqrt(moves[:, 0] ** 2 + moves[:, 1] ** 2)
    steps[lines.starts[1:][lines.sizes > 0] - 1] = 0
    return steps


def cut_for_grid(lines: Ragged) -> Array:
    """Each step is cut to fit the cells of the finest level in which it makes few segments."""
    return cut_into_segments(
        lines, CELLS_M[_level_for(steps_along(lines) / _MOST_SEGMENTS_PER_STEP)]
    )


def _level_for(lengths: Array) -> Array:
    return np.searchsorted(CELLS_M[:-1], lengths)


def cut_into_segments(lines: Ragged, longest: float | Array) -> Array:
    """`lines` as `SEGMENT`s, in order. A line of no length has none."""
    steps = steps_along(lines)
    parts = np.ceil(steps / longest).astype(np.int64)
    point = np.repeat(np.arange(len(steps)), parts)
    length = steps[point] / parts[point]
    into_step = (np.arange(len(point)) - starts_of(parts)[point]) * length
    before = np.cumsum(steps) - steps
    segments = np.empty(len(point), SEGMENT)
    for axis, values in zip("xy", lines.values.T, strict=True):
        direction = (values[point + 1] - values[point]) / steps[point]
        segments[axis], segments[f"d{axis}"] = values[point] + direction * into_step, direction
    segments["edge"], segments["length"] = lines.owners[point], length
    segments["offset"] = before[point] - before[lines.starts[segments["edge"]]] + into_step
    return segments


class _Work(NamedTuple):
    hits: Array  # a `CANDIDATE` for each segment near the point
    nearest: Array  # for each road near the point: its nearest hit
    numbers: Longs  # of each edge, when last hit. Roads are numbered on from point to point.


@dataclass(frozen=True, eq=False)
class SegmentGrid:
    """Segments, by the cell of their midpoint. A two-way road is held in one direction only.

    Each level wraps around, so its size follows the amount of road, not the area.
    """

    levels: Array  # of LEVEL; only those that hold a segment
    cells: Ragged
    edges: int  # every segment's edge is below this

    @classmethod
    def of(cls, segments: Array) -> Self:
        used, level, counts = np.unique(
            _level_for(segments["length"]), return_inverse=True, return_counts=True
        )
        levels = np.empty(len(used), LEVEL)
        levels["cell_m"] = CELLS_M[used]
        levels["side"] = [2 ** max(6, (count.bit_length() + 2) // 2) for count in counts.tolist()]
        firsts = starts_of(levels["side"] ** 2)
        levels["first_cell"] = firsts[:-1]
        cell_m, side = levels["cell_m"][level], levels["side"][level]
        column, row = (
            np.floor((segments[axis] + segments[f"d{axis}"] * segments["length"] / 2) / cell_m)
            for axis in "xy"
        )
        cell = firsts[level] + row.astype(np.int64) % side * side + column.astype(np.int64) % side
        sizes = np.bincount(cell, minlength=firsts[-1])
        cells = Ragged(starts_of(sizes), segments.take(np.argsort(cell, kind="stable")))
        return cls(levels, cells, int(segments["edge"].max(initial=0)) + 1)

    def near(self, points: Floats, radius: Floats, most: int) -> Ragged:
        """A row of `CANDIDATE`s per point: the `most` nearest roads within its `radius`."""
        starts = np.zeros(len(points) + 1, np.int64)
        found = np.empty(len(points) * most, CANDIDATE)
        cells, segments = self.cells.starts, self.cells.values
        work = _Work(
            np.empty(len(segments) + 1, CANDIDATE),
            np.empty(len(segments) + 1, np.uint32),
            np.full(self.edges, -1, np.int64),
        )
        _search(cells, segments, self.levels, points, radius, most, work, starts, found)
        return Ragged(starts, found[: starts[-1]])


@bare_kernel
def _search(
    cells: Longs,
    segments: Array,
    levels: Array,
    points: Floats,
    radius: Floats,
    most: int,
    work: _Work,
    starts: Longs,
    found: Array,
) -> None:
    cells, segments, found = borrowed(cells), borrowed(segments), borrowed(found)
    hits, nearest, numbers = borrowed(work.hits), borrowed(work.nearest), borrowed(work.numbers)
    numbered = 0
    for point in range(len(points)):
        x, y = np.float32(points[point, 0]), np.float32(points[point, 1])
        count = 0
        for level in range(len(levels)):
            count = _scan(cells, segments, levels[level], x, y, radius[point], hits, count)
        roads = _group_by_road(hits, count, nearest, numbers, numbered)
        numbered += roads
        first = starts[point]
        stop = starts[point + 1] = first + min(roads, most)
        for slot in range(stop - first):
            found[first + slot] = hits[nearest[slot]]
        for slot in range(most, roads):
            hit, farthest = hits[nearest[slot]], _farthest(found, first, stop)
            if hit.squared < found[farthest].squared:
                found[farthest] = hit


@bare_kernel
def _scan(
    cells: Longs,
    segments: Array,
    level: Any,
    x: np.float32,
    y: np.float32,
    radius: float,
    hits: Array,
    count: int,
) -> int:
    """Add to the `count` hits the nearest point of each of a level's segments within `radius`."""
    side, span, per_m = level.side, radius + level.cell_m / 2, 1 / level.cell_m
    west, east = math.floor((x - span) * per_m), math.floor((x + span) * per_m)
    for row in range(math.floor((y - span) * per_m), math.floor((y + span) * per_m) + 1):
        column = west
        while column <= east:  # a row's cells lie end to end, until the grid wraps
            cell = level.first_cell + (row & (side - 1)) * side + (column & (side - 1))
            run = min(east + 1 - column, side - (column & (side - 1)))
            column += run
            # Unsigned indices spare Numba the test for negative ones.
            for index in range(np.uint64(cells[cell]), np.uint64(cells[cell + run])):
                segment, hit = segments[index], hits[np.uint64(count)]
                along = (x - segment.x) * segment.dx + (y - segment.y) * segment.dy
                # `along` clamped to the segment, with no branch to mispredict
                twice = abs(along) - abs(along - segment.length) + segment.length
                along = twice * np.float32(0.5)
                at_x, at_y = segment.x + along * segment.dx, segment.y + along * segment.dy
                squared = (x - at_x) ** 2 + (y - at_y) ** 2
                hit.x, hit.y, hit.squared = at_x, at_y, squared
                hit.edge, hit.offset = segment.edge, segment.offset + along
                count += squared <= radius * radius
    return count


@bare_kernel
def _group_by_road(hits: Array, count: int, nearest: Array, numbers: Longs, numbered: int) -> int:
    """Fill in `nearest` for the first `count` hits, and return how many roads they lie on."""
    roads = 0
    for index in range(np.uint64(count)):  # with no branch to mispredict
        edge = np.uint32(hits[index].edge)
        is_new = numbers[edge] < numbered
        slot = roads if is_new else numbers[edge] - numbered
        numbers[edge], nearest[np.uint64(roads)] = numbered + slot, index
        other = nearest[np.uint64(slot)]
        nearest[np.uint64(slot)] = index if hits[index].squared < hits[other].squared else other
        roads += is_new
    return roads


@bare_kernel
def _farthest(found: Array, first: int, stop: int) -> int:
    farthest = first
    for slot in range(first + 1, stop):
        if found[slot].squared > found[farthest].squared:
            farthest = slot
    return farthest
