"""Roads as straight segments, packed in blocks that are measured against a point in one go."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...arrays import Array, Floats, Ints, Ragged, starts_of
from ...compiled import inner_kernel

# A straight bit of an edge. It starts at (x, y), `offset` metres along the edge, and (dx, dy) is
# its unit direction.
SEGMENT = np.dtype(
    [(name, "f4") for name in ("x", "y", "dx", "dy", "length", "offset")] + [("edge", "i4")]
)
Single = np.float32
_FLOATS = 6  # of a SEGMENT, before its edge
LANES = 4  # segments in a block: the floats that any processor can work on at once
_BLOCK_M = 256.0  # a block's segments start within this, so that it lies in one place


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


@dataclass(frozen=True, eq=False)
class Blocks:
    """Runs of one edge's segments. A short run is filled up with its last."""

    values: Array  # (block, a `SEGMENT`'s six floats, lane)
    edges: Ints

    @classmethod
    def of(cls, segments: Array) -> Self:
        stretch = segments["offset"] // _BLOCK_M
        opens = (np.diff(segments["edge"], prepend=-1) != 0) | (np.diff(stretch, prepend=0) != 0)
        place = np.arange(len(segments))
        firsts = np.flatnonzero((place - np.maximum.accumulate(place * opens)) % LANES == 0)
        lasts = np.append(firsts[1:], len(segments)) - 1
        lanes = np.minimum(firsts[:, None] + np.arange(LANES), lasts[:, None])
        floats = segments.view(np.float32).reshape(len(segments), _FLOATS + 1)[:, :_FLOATS]
        return cls(floats[lanes].transpose(0, 2, 1).copy(), segments["edge"][firsts])

    def boxes(self) -> Array:
        """The west, south, east and north of each block."""
        starts = self.values[:, 0:2].T
        ends = np.concatenate([starts, starts + (self.values[:, 2:4] * self.values[:, 4:5]).T])
        return np.concatenate([ends.min(axis=0), ends.max(axis=0)]).T.copy()

    @property
    def longest_m(self) -> Array:
        """Of each block's segments."""
        return np.asarray(self.values[:, 4].max(axis=1))


@inner_kernel
def rank_of(squared: float) -> int:
    """A squared distance as a whole number that sorts alike. Its last bits are left for a lane."""
    return int(np.float32(squared).view(np.int32)) | LANES - 1


@inner_kernel
def squared_of(rank: int) -> float:
    return float(np.int32(rank & -LANES).view(np.float32))


@inner_kernel
def place_in(
    blocks: Array, block: np.uint32, rank: int, x: Single, y: Single
) -> tuple[Single, ...]:
    """The x, y and offset of the point nearest to (x, y), given the block's `nearest_rank`."""
    segment = blocks[block, :, np.uint64(rank & LANES - 1)]
    along = (x - segment[0]) * segment[2] + (y - segment[1]) * segment[3]
    along = min(max(along, np.float32(0)), segment[4])
    return segment[0] + along * segment[2], segment[1] + along * segment[3], segment[5] + along


@intrinsic  # type: ignore[untyped-decorator]
def nearest_rank(typing_context: Any, blocks: Any, block: Any, x: Any, y: Any) -> Any:
    """The `rank_of` the squared distance from (x, y) to a block, with the nearest segment's lane.

    Numba would measure the lanes one by one, which takes three times as long.
    """
    floats, ints = (ir.VectorType(kind, LANES) for kind in (ir.FloatType(), ir.IntType(32)))

    def generate(context: Any, b: Any, signature: Any, arguments: Any) -> Any:
        array, block, x, y = arguments
        rows = b.bitcast(context.make_array(blocks)(context, b, array).data, floats.as_pointer())
        first = b.mul(block, block.type(_FLOATS))
        start_x, start_y, dx, dy, length = (
            b.load(b.gep(rows, [b.add(first, first.type(row))]), align=4) for row in range(5)
        )

        def in_all_lanes(value: Any) -> Any:
            one = b.insert_element(floats(None), value, ints.element(0))
            return b.shuffle_vector(one, one, ints(None))

        east, north = b.fsub(in_all_lanes(x), start_x), b.fsub(in_all_lanes(y), start_y)
        along = b.fadd(b.fmul(east, dx), b.fmul(north, dy))
        for side, bound in ((">", floats(None)), ("<", length)):
            along = b.select(b.fcmp_ordered(side, along, bound), along, bound)
        east, north = b.fsub(east, b.fmul(along, dx)), b.fsub(north, b.fmul(along, dy))
        squared = b.bitcast(b.fadd(b.fmul(east, east), b.fmul(north, north)), ints)
        ranks = b.or_(b.and_(squared, ints([-LANES] * LANES)), ints(list(range(LANES))))
        name, kind = f"llvm.vector.reduce.smin.v{LANES}i32", ir.FunctionType(ints.element, [ints])
        return b.call(cgutils.get_or_insert_function(b.module, kind, name), [ranks])

    return types.int32(blocks, types.int64, types.float32, types.float32), generate
