"""The places on the road where a fix may have been taken, found through a grid."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Floats, Longs, Ragged, starts_of
from ...compiled import borrowed, inner_kernel, kernel
from .model import NONE, Record

# The side of a cell at each level of the grid. A long straight road goes in a coarse level, where
# it crosses few cells, so memory follows the number of points in the network, not its length.
CELLS_M = 32.0 ** np.arange(1, 4)
_MOST_CELLS_PER_SEGMENT = 32
# A cell lists the segments within CLOSE_M of it, then those within LISTED_M. So a search that goes
# no farther reads a single list.
CLOSE_M, LISTED_M = 14.0, 50.0
_HALF_DIAGONAL = math.sqrt(0.5)

# A straight bit of an edge. It starts at (x, y), `offset` metres along the edge, and (dx, dy) is
# its unit direction.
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


def cut_into_segments(lines: Ragged, longest: float = np.inf) -> Array:
    """`lines` as `SEGMENT`s, in order. A line of no length has none."""
    steps = steps_along(lines)
    parts = np.maximum(np.ceil(steps / longest), steps > 0).astype(np.int64)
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
    """A hit is one number that sorts by distance: its square's bits, then the segment's index."""

    hits: Array  # those of one list
    nearest: Array  # for each road near the point: its nearest hit
    numbers: Longs  # of each edge, when last hit. Roads are numbered on from point to point.


class _Cells(NamedTuple):
    """A block of `total` cells, taken `stride` apart."""

    west: int
    south: int
    stride: int
    columns: int
    total: int


class SegmentGrid(NamedTuple):
    """The segments near each cell. A two-way road is held in one direction only.

    Each level wraps around, so its size follows the amount of road, not the area.
    """

    segments: Array
    levels: Array  # of LEVEL; only those that hold a segment
    lists: Array  # where each cell's two lists start
    listed: Array  # indices of segments
    longest: int  # of the cells' lists
    edges: int  # every segment's edge is below this

    @classmethod
    def of(cls, segments: Array) -> "SegmentGrid":
        fitting = np.searchsorted(_MOST_CELLS_PER_SEGMENT * CELLS_M[:-1], segments["length"])
        used, level = np.unique(fitting, return_inverse=True)
        crossed = np.bincount(level, np.ceil(segments["length"] / CELLS_M[fitting])).astype(int)
        levels = np.empty(len(used), LEVEL)
        levels["cell_m"] = CELLS_M[used]
        levels["side"] = [2 ** max(6, (count.bit_length() + 2) // 2) for count in crossed.tolist()]
        firsts = starts_of(levels["side"] ** 2)
        levels["first_cell"] = firsts[:-1]

        sizes = np.zeros(2 * firsts[-1], np.uint32)
        _list(segments, levels, level, sizes, np.empty(0, np.uint32))
        lists, listed = starts_of(sizes).astype(np.uint32), np.empty(sizes.sum(), np.uint32)
        _list(segments, levels, level, lists[:-1].copy(), listed)
        longest, edges = 2 * sizes.max(initial=0), segments["edge"].max(initial=0) + 1
        return cls(segments, levels, lists, listed, int(longest), int(edges))

    def near(self, points: Floats, radius: Floats, most: int) -> Ragged:
        """A row of `CANDIDATE`s per point: the `most` nearest roads within its `radius`."""
        starts = np.zeros(len(points) + 1, np.int64)
        found = np.empty(len(points) * most, CANDIDATE)
        work = _Work(
            np.empty(self.longest + 1, np.int64),
            np.empty(self.edges + 1, np.int64),
            np.zeros(self.edges, np.int64),
        )
        _search(self, points, radius, most, work, starts, found)
        return Ragged(starts, found[: starts[-1]])


@inner_kernel
def _nearest_point(segment: Record, x: np.float32, y: np.float32) -> tuple[float, float]:
    """How far along a segment its nearest point to (x, y) lies, and their squared distance."""
    east, north = x - segment.x, y - segment.y
    along = east * segment.dx + north * segment.dy
    # `along` clamped to the segment, with no branch to mispredict
    along = (abs(along) - abs(along - segment.length) + segment.length) * np.float32(0.5)
    east, north = east - along * segment.dx, north - along * segment.dy
    return along, east * east + north * north


@inner_kernel
def _first_list(level: Record, row: int, column: int) -> np.uint64:
    cell = level.first_cell + (row & (level.side - 1)) * level.side + (column & (level.side - 1))
    return np.uint64(2 * cell)


@kernel
def _list(segments: Array, levels: Array, level_of: Longs, ends: Array, lists: Array) -> None:
    """Add each segment at the `ends` of its cells' lists. With no `lists`, only count."""
    for index in range(len(segments)):
        segment, level = segments[index], levels[level_of[index]]
        size, corner = level.cell_m, _HALF_DIAGONAL * level.cell_m
        east, north = segment.dx * segment.length / 2, segment.dy * segment.length / 2
        columns = _cells_around(segment.x + east, abs(east) + LISTED_M, size)
        for row in range(*_cells_around(segment.y + north, abs(north) + LISTED_M, size)):
            for column in range(*columns):
                x, y = np.float32((column + 0.5) * size), np.float32((row + 0.5) * size)
                squared = _nearest_point(segment, x, y)[1]
                if squared <= (corner + LISTED_M) ** 2:
                    is_far = np.uint64(squared > (corner + CLOSE_M) ** 2)
                    which = _first_list(level, row, column) + is_far
                    if len(lists):
                        lists[ends[which]] = index
                    ends[which] += 1


@inner_kernel
def _cells_around(middle: float, metres: float, size: float) -> tuple[int, int]:
    """Along one axis, the range of the cells that come within `metres` of `middle`."""
    return math.floor((middle - metres) / size), math.floor((middle + metres) / size) + 1


@inner_kernel
def borrowed_grid(grid: SegmentGrid) -> SegmentGrid:
    segments, levels = borrowed(grid.segments), borrowed(grid.levels)
    lists, listed = borrowed(grid.lists), borrowed(grid.listed)
    return SegmentGrid(segments, levels, lists, listed, grid.longest, grid.edges)


@inner_kernel
def squared_distance(grid: SegmentGrid, x: np.float32, y: np.float32, radius: float) -> float:
    """From a point to the nearest road. If none lies within `radius`, something farther."""
    least = _hit(np.inf, 0)
    for index in range(len(grid.levels)):
        level = grid.levels[index]
        cells = _cells_to_read(level.cell_m, x, y, radius)
        for cell in range(cells.total):
            start, stop = _listed_in(grid, level, cells, cell, radius)
            for place in range(start, stop):
                squared = _nearest_point(grid.segments[grid.listed[place]], x, y)[1]
                least = min(least, _hit(squared, 0))
    return np.uint32(least >> 32).view(np.float32)


@kernel
def _search(
    grid: SegmentGrid,
    points: Floats,
    radii: Floats,
    most: int,
    work: _Work,
    starts: Longs,
    found: Array,
) -> None:
    grid, segments = borrowed_grid(grid), borrowed(grid.segments)
    work = _Work(borrowed(work.hits), borrowed(work.nearest), borrowed(work.numbers))
    numbered = 1
    for point in range(len(points)):
        x, y, radius = np.float32(points[point, 0]), np.float32(points[point, 1]), radii[point]
        roads = 0
        for index in range(len(grid.levels)):
            level = grid.levels[index]
            cells = _cells_to_read(level.cell_m, x, y, radius)
            for cell in range(cells.total):
                hits = _scan(grid, _listed_in(grid, level, cells, cell, radius), x, y, radius, work)
                roads = _group_by_road(segments, hits, roads, numbered, work)
        numbered += roads
        if roads > most:
            _keep_least(work.nearest, roads, most)
        starts[point + 1] = starts[point] + min(roads, most)
        for slot in range(min(roads, most)):
            segment = segments[np.uint32(work.nearest[slot])]
            place = found[np.uint64(starts[point] + slot)]
            along, place.squared = _nearest_point(segment, x, y)
            place.x, place.y = segment.x + along * segment.dx, segment.y + along * segment.dy
            place.edge, place.offset = segment.edge, segment.offset + along


@inner_kernel
def _cells_to_read(size: float, x: float, y: float, radius: float) -> _Cells:
    """Cells whose lists together cover a circle."""
    if radius <= LISTED_M:
        return _Cells(math.floor(x / size), math.floor(y / size), 1, 1, 1)
    beyond = int(LISTED_M * _HALF_DIAGONAL / size)  # whole cells that a list covers on each side
    (west, east), (south, north) = _cells_around(x, radius, size), _cells_around(y, radius, size)
    stride = 2 * beyond + 1
    columns, rows = math.ceil((east - west) / stride), math.ceil((north - south) / stride)
    return _Cells(west + beyond, south + beyond, stride, columns, columns * rows)


@inner_kernel
def _listed_in(
    grid: SegmentGrid, level: Record, cells: _Cells, cell: int, radius: float
) -> tuple[np.uint64, np.uint64]:
    """Where the segments that may lie within `radius` are listed for one of the cells."""
    row, column = divmod(cell, cells.columns) if cell else (0, 0)
    first = _first_list(level, cells.south + row * cells.stride, cells.west + column * cells.stride)
    last = first + np.uint64(radius > CLOSE_M)
    return np.uint64(grid.lists[first]), np.uint64(grid.lists[last + np.uint64(1)])


@inner_kernel
def _scan(
    grid: SegmentGrid,
    places: tuple[np.uint64, np.uint64],
    x: np.float32,
    y: np.float32,
    radius: float,
    work: _Work,
) -> int:
    """Fill in the nearest hit of each run of one road's segments, and count those in `radius`.

    No branch can be mispredicted, and no place that is written to waits for a distance.
    """
    segments, listed = grid.segments, grid.listed
    runs, edge, least = 0, NONE, 0
    for index in range(places[0], places[1]):
        segment = segments[listed[index]]
        hit = _hit(_nearest_point(segment, x, y)[1], listed[index])
        is_new = segment.edge != edge
        runs, edge, least = runs + is_new, segment.edge, hit if is_new else min(least, hit)
        work.hits[np.uint64(runs - 1)] = least
    count, limit = 0, _hit(radius * radius, len(segments))
    for run in range(runs):
        hit = work.hits[np.uint64(count)] = work.hits[run]
        count += hit < limit
    return count


@inner_kernel
def _hit(squared: float, segment: int) -> int:
    return np.int64(np.float32(squared).view(np.uint32)) << 32 | np.int64(segment)


@inner_kernel
def _group_by_road(segments: Array, hits: int, roads: int, numbered: int, work: _Work) -> int:
    """Bring the nearest hits of the `roads` up to date. Returns how many roads there now are."""
    for index in range(hits):  # with no branch to mispredict
        hit = work.hits[index]
        edge = np.uint32(segments[np.uint32(hit)].edge)
        is_new = work.numbers[edge] < numbered
        slot = np.uint64(roads if is_new else work.numbers[edge] - numbered)
        work.numbers[edge], work.nearest[np.uint64(roads)] = numbered + np.int64(slot), hit
        work.nearest[slot] = min(work.nearest[slot], hit)
        roads += is_new
    return roads


@inner_kernel
def _keep_least(values: Array, count: int, most: int) -> None:
    """Bring the `most` least of the first `count` values to the front."""
    for index in range(most, count):
        value = values[index]
        for slot in range(most):
            values[slot], value = min(values[slot], value), max(values[slot], value)
