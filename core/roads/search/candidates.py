"""The places on the road where a fix may have been taken, found through a grid."""

import math
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array, Floats, Ints, Longs, Ragged, starts_of
from ...compiled import borrowed, inner_kernel, kernel, prefetch
from .model import NONE, Record
from .segments import Blocks, Single, nearest_rank, place_in, rank_of, squared_of

# The side of a cell at each level of the grid. A long straight road goes in a coarse level, where
# it crosses few cells, so memory follows the number of points in the network, not its length.
CELLS_M = 32.0 ** np.arange(1, 4)
_MOST_CELLS_PER_SEGMENT = 32
# A cell has a list of the blocks within CLOSE_M of it, and one of those within LISTED_M. So a
# search that goes no farther reads a single list, in which each road's blocks lie together.
CLOSE_M, LISTED_M = 14.0, 50.0
_FETCHED = 32  # points at a time
_HALF_DIAGONAL = math.sqrt(0.5)

# One level of the grid. It wraps around every `side` cells, which is a power of two.
LEVEL = np.dtype([("cell_m", "f8"), ("side", "i8"), ("first_cell", "i8")])
# The point of an edge nearest to a fix.
CANDIDATE = np.dtype([(name, "f4") for name in ("x", "y", "offset", "squared")] + [("edge", "i4")])


class _Work(NamedTuple):
    """A hit is one number that sorts by distance: its rank, then the block's index."""

    hits: Longs  # for each road near the point: its nearest block
    slots: Array  # of each edge among the hits, if it has one


class _Cells(NamedTuple):
    """A block of `total` cells, taken `stride` apart."""

    west: int
    south: int
    stride: int
    columns: int
    total: int


class SegmentGrid(NamedTuple):
    """The blocks of segments near each cell. A two-way road is held in one direction only.

    Each level wraps around, so its size follows the amount of road, not the area.
    """

    blocks: Array
    edge_of: Ints  # each block
    levels: Array  # of LEVEL; only those that hold a segment
    lists: Array  # where each cell's two lists start
    listed: Array  # indices of blocks
    longest: int  # every list is shorter than this
    edges: int  # every block's edge is below this

    @classmethod
    def of(cls, segments: Array) -> "SegmentGrid":
        blocks = Blocks.of(segments)
        fitting = np.searchsorted(_MOST_CELLS_PER_SEGMENT * CELLS_M[:-1], blocks.longest_m)
        used, level = np.unique(fitting, return_inverse=True)
        boxes = blocks.boxes()
        across = np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T) / CELLS_M[fitting]
        crossed = np.bincount(level, np.ceil(across)).astype(int)
        levels = np.empty(len(used), LEVEL)
        levels["cell_m"] = CELLS_M[used]
        levels["side"] = [2 ** max(6, (count.bit_length() + 2) // 2) for count in crossed.tolist()]
        firsts = starts_of(levels["side"] ** 2)
        levels["first_cell"] = firsts[:-1]

        sizes = np.zeros(2 * firsts[-1], np.uint32)
        _list(blocks.values, boxes, levels, level, sizes, np.empty(0, np.uint32))
        lists, listed = starts_of(sizes).astype(np.uint32), np.empty(sizes.sum(), np.uint32)
        _list(blocks.values, boxes, levels, level, lists[:-1].copy(), listed)
        longest, edges = sizes.max(initial=0) + 1, blocks.edges.max(initial=0) + 1
        return cls(blocks.values, blocks.edges, levels, lists, listed, int(longest), int(edges))

    def near(self, points: Floats, radius: Floats, most: int) -> Ragged:
        """A row of `CANDIDATE`s per point: the `most` nearest roads within its `radius`.

        No road lies within a negative one.
        """
        starts = np.zeros(len(points) + 1, np.int64)
        found = np.empty(len(points) * most, CANDIDATE)
        work = _Work(np.empty(self.edges + self.longest, np.int64), np.zeros(self.edges, np.uint32))
        _search(self, points, radius, most, work, starts, found)
        return Ragged(starts, found[: starts[-1]])


@inner_kernel
def _list_of(level: Record, row: int, column: int, radius: float) -> np.uint64:
    cell = level.first_cell + (row & (level.side - 1)) * level.side + (column & (level.side - 1))
    return np.uint64(2 * cell + (radius > CLOSE_M))


@kernel
def _list(
    blocks: Array, boxes: Array, levels: Array, level_of: Longs, ends: Array, lists: Array
) -> None:
    """Add each block at the `ends` of its cells' lists. With no `lists`, only count."""
    for index in range(len(blocks)):
        level = levels[level_of[index]]
        size, corner = level.cell_m, _HALF_DIAGONAL * level.cell_m
        west, east = _cells_between(boxes[index, 0], boxes[index, 2], LISTED_M, size)
        south, north = _cells_between(boxes[index, 1], boxes[index, 3], LISTED_M, size)
        for row in range(south, north):
            for column in range(west, east):
                rank = nearest_rank(blocks, index, (column + 0.5) * size, (row + 0.5) * size)
                for metres in (CLOSE_M, LISTED_M):
                    if rank <= rank_of((corner + metres) ** 2):
                        which = _list_of(level, row, column, metres)
                        if len(lists):
                            lists[ends[which]] = index
                        ends[which] += 1


@inner_kernel
def _cells_between(low: Single, high: Single, metres: float, size: float) -> tuple[int, int]:
    """Along one axis, the range of the cells that come within `metres` of an interval."""
    return math.floor((low - metres) / size), math.floor((high + metres) / size) + 1


@inner_kernel
def borrowed_grid(grid: SegmentGrid) -> SegmentGrid:
    blocks, edge_of, levels = borrowed(grid.blocks), borrowed(grid.edge_of), borrowed(grid.levels)
    lists, listed = borrowed(grid.lists), borrowed(grid.listed)
    return SegmentGrid(blocks, edge_of, levels, lists, listed, grid.longest, grid.edges)


@inner_kernel
def fetch_lists(grid: SegmentGrid, points: Floats, radius: float) -> None:
    """Start to load the lists of some points together. Waiting for each in turn is slower."""
    for level in grid.levels[:1]:
        per_m = 1 / level.cell_m
        for point in range(len(points)):
            row, column = math.floor(points[point, 1] * per_m), math.floor(points[point, 0] * per_m)
            prefetch(grid.listed, grid.lists[_list_of(level, row, column, radius)])


@inner_kernel
def squared_distance(grid: SegmentGrid, x: Single, y: Single, radius: float) -> float:
    """From a point to the nearest road. If none lies within `radius`, something farther."""
    least = rank_of(np.inf)
    for index in range(len(grid.levels)):
        level = grid.levels[index]
        cells = _cells_to_read(level.cell_m, x, y, radius)
        for cell in range(cells.total):
            start, stop = _listed_in(grid, level, cells, cell, radius)
            for place in range(start, stop):
                least = min(least, nearest_rank(grid.blocks, grid.listed[place], x, y))
    return squared_of(least)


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
    grid, points = borrowed_grid(grid), borrowed(points)
    hits, slots = borrowed(work.hits), borrowed(work.slots)
    for point in range(len(points)):
        if point % _FETCHED == 0:
            fetch_lists(grid, points[point + _FETCHED : point + 2 * _FETCHED], LISTED_M)
        x, y, radius = np.float32(points[point, 0]), np.float32(points[point, 1]), radii[point]
        roads = 0
        for index in range(len(grid.levels)):
            level = grid.levels[index]
            cells = _cells_to_read(level.cell_m, x, y, radius)
            for cell in range(cells.total):
                places = _listed_in(grid, level, cells, cell, radius)
                before, roads = roads, _scan(grid, places, x, y, radius, hits, roads)
                if 0 < before < roads:
                    roads = _one_for_each_road(grid.edge_of, hits, roads, slots)
        if roads > most:
            _keep_least(hits, roads, most)
        starts[point + 1] = starts[point] + min(roads, most)
        for slot in range(min(roads, most)):
            rank, block = hits[slot] >> 32, np.uint32(hits[slot])
            place = found[np.uint64(starts[point] + slot)]
            place.x, place.y, place.offset = place_in(grid.blocks, block, rank, x, y)
            place.edge, place.squared = grid.edge_of[block], squared_of(rank)


@inner_kernel
def _cells_to_read(size: float, x: Single, y: Single, radius: float) -> _Cells:
    """Cells whose lists together cover a circle."""
    if radius <= LISTED_M:
        return _Cells(math.floor(x * (1 / size)), math.floor(y * (1 / size)), 1, 1, 1)
    beyond = int(LISTED_M * _HALF_DIAGONAL / size)  # whole cells that a list covers on each side
    west, east = _cells_between(x, x, radius, size)
    south, north = _cells_between(y, y, radius, size)
    stride = 2 * beyond + 1
    columns, rows = math.ceil((east - west) / stride), math.ceil((north - south) / stride)
    return _Cells(west + beyond, south + beyond, stride, columns, columns * rows)


@inner_kernel
def _listed_in(
    grid: SegmentGrid, level: Record, cells: _Cells, cell: int, radius: float
) -> tuple[np.uint64, np.uint64]:
    """Where the blocks that may lie within `radius` are listed for one of the cells."""
    row, column = divmod(cell, cells.columns) if cell else (0, 0)
    row, column = cells.south + row * cells.stride, cells.west + column * cells.stride
    which = _list_of(level, row, column, radius)
    return np.uint64(grid.lists[which]), np.uint64(grid.lists[which + np.uint64(1)])


@inner_kernel
def _scan(
    grid: SegmentGrid,
    places: tuple[np.uint64, np.uint64],
    x: Single,
    y: Single,
    radius: float,
    hits: Longs,
    count: int,
) -> int:
    """Add to the `count` hits each listed road's nearest block within `radius`."""
    beyond = (rank_of(radius * abs(radius)) + 1) << 32
    edge, least = NONE, beyond
    for place in range(places[0], places[1]):  # with no branch to mispredict
        block = grid.listed[place]
        hit: Any = np.int64(nearest_rank(grid.blocks, block, x, y)) << 32 | np.int64(block)
        is_new, edge = grid.edge_of[block] != edge, grid.edge_of[block]
        count += is_new & (least < beyond)
        hits[np.uint64(count)] = least = min(hit, beyond if is_new else least)
    return count + (least < beyond)


@inner_kernel
def _one_for_each_road(edge_of: Ints, hits: Longs, count: int, slots: Array) -> int:
    """Keep each road's nearest of the first `count` hits. Returns how many are left."""
    roads = 0
    for index in range(count):
        hit = hits[index]
        edge = edge_of[np.uint32(hit)]
        if slots[edge] < roads and edge_of[np.uint32(hits[slots[edge]])] == edge:
            hits[slots[edge]] = min(hits[slots[edge]], hit)
        else:
            hits[roads], slots[edge], roads = hit, roads, roads + 1
    return roads


@inner_kernel
def _keep_least(values: Array, count: int, most: int) -> None:
    """Bring the `most` least of the first `count` values to the front."""
    for index in range(most, count):
        value = values[index]
        for slot in range(most):
            values[slot], value = min(values[slot], value), max(values[slot], value)
