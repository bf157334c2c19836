"""Running medians over fixes that scatter by more than the vehicle moves.

The steps of a vehicle that makes headway point the same way. Those of scatter point back at each
other. So a fix is smoothed over the widest stride at which the steps around it show no headway:
over many fixes where the vehicle is parked, over a few where it moves, and not at all if clean.
"""

import math

import numpy as np

from ...arrays import Bools, Floats, Longs
from ...compiled import borrowed, inner_kernel, kernel

WINDOW = 10  # pairs of consecutive steps that are judged together
# Most steps of scatter have such a length. Shorter ones do no harm, and longer ones were driven.
SCATTER_M = (30.0, 300.0)
SCATTER_SHARE = 0.6
# Sparse fixes on winding streets show no headway either. So steps longer than this must undo up
# to half of the one before, as those of pure scatter do.
LONG_STEP_M = 120.0
WIDEST_STRIDE = 16
END_SHRINKING = 4  # at a trip's end the window is one-sided, so it is this many times narrower


def smoothed(points: Floats, opens: Bools) -> Floats:
    """The points, with scatter smoothed out. No window reaches back past a point that `opens`."""
    result = points.copy()
    starts = np.append(np.flatnonzero(opens), len(opens))
    strides, sums = np.zeros(len(result), np.int64), np.empty((len(result) + 1, 2))
    _smooth(starts, points, strides, sums, np.empty(2 * WIDEST_STRIDE + 1), result)
    return result


@kernel
def _smooth(
    starts: Longs, points: Floats, strides: Longs, sums: Floats, values: Floats, result: Floats
) -> None:
    points, strides, values = borrowed(points), borrowed(strides), borrowed(values)
    for row in range(len(starts) - 1):
        start, stop = starts[row], starts[row + 1]
        stride = 1
        while stride <= WIDEST_STRIDE and _widen(points[start:stop], stride, sums, strides[start:]):
            stride *= 2
        for index in range(start, stop):
            room = max(min(index - start, stop - 1 - index), strides[index] // END_SHRINKING)
            reach = min(strides[index], room)
            if reach:
                first = min(max(index - reach, start), stop - 1 - 2 * reach)
                x = _median(points[first : first + 2 * reach + 1, 0], values)
                y = _median(points[first : first + 2 * reach + 1, 1], values)
                if math.hypot(x - points[index, 0], y - points[index, 1]) < SCATTER_M[1]:
                    result[index, 0], result[index, 1] = x, y


@inner_kernel
def _widen(points: Floats, stride: int, sums: Floats, strides: Longs) -> bool:
    """Give `stride` to the points of half that stride that lie in a window with no headway."""
    pairs, window = len(points) - 2 * stride, WINDOW * stride
    sums[0, 0] = sums[0, 1] = 0
    for index in range(pairs):
        middle, end = index + stride, index + 2 * stride
        ax, ay = points[middle, 0] - points[index, 0], points[middle, 1] - points[index, 1]
        bx, by = points[end, 0] - points[middle, 0], points[end, 1] - points[middle, 1]
        a, b = ax * ax + ay * ay, bx * bx + by * by
        is_near = max(a, b) < SCATTER_M[1] ** 2
        headway = ax * bx + ay * by + (stride == 1) * max((a + b) / 2 - LONG_STEP_M**2, 0) / 2
        sums[index + 1, 0] = sums[index, 0] + headway * is_near
        sums[index + 1, 1] = sums[index, 1] + (is_near and a > SCATTER_M[0] ** 2)
    marked, widened = 0, False
    for first in range(pairs - window + 1):
        last = first + window
        if (
            sums[last, 0] < sums[first, 0]
            and sums[last, 1] - sums[first, 1] > SCATTER_SHARE * window
        ):
            stop = len(points) if last == pairs else last + stride
            for index in range(max(marked, first + stride) if first else 0, stop):
                if strides[index] == stride // 2:
                    strides[index], widened = stride, True
            marked = stop
    return widened


@inner_kernel
def _median(column: Floats, values: Floats) -> float:
    """Of an odd number of values, by insertion into the scratch array `values`."""
    for count in range(len(column)):
        place = count
        while place and values[place - 1] > column[count]:
            values[place] = values[place - 1]
            place -= 1
        values[place] = column[count]
    return float(values[len(column) // 2])
