"""The sequences that the models are fitted to: position, speed and orientation, for each preset.

Paths are rows of (x, y, ticks) in the scene's units. Every sequence is of points of the plane; a
speed is the point (speed, 0).
"""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Floats, Longs, Ragged, starts_of
from ...compiled import kernel
from ...parallel.threads import map_chunks
from ..scene import GRAIN
from .models import STATES

# Points on a route: about five for each state.
ROUTE_POINTS = 24
# Speed and heading are taken across this many steps of a route, which evens out a tracker's jitter.
_SPAN = 4
# Speeds within about 10% of each other are alike, and so are headings within 0.2 radians.
_SPEED_FLOOR = 0.1**2
_HEADING_FLOOR = 0.2**2
# A step of less than this share of the scene is standing still.
_STILL = 1e-3
_PATHS_PER_CHUNK = 4096
_PROFILE_POINTS = 8
# In a profile, twice the speed weighs as much as a shift sideways by 1/40 of the scene.
_PROFILE_SPEED_WEIGHT = 0.1
# Longer published sequences are thinned evenly, which bounds the time that a pair takes.
_LONGEST = 100
# The variance of a position that is known only to lie in a block of size 1.
_BLOCK_VARIANCE = 1 / 12


@dataclass(frozen=True, eq=False)
class Sequences:
    rows: Ragged
    floor: float  # the variance that is added to every state's


def routes(paths: Ragged, count: int = ROUTE_POINTS) -> Floats:
    """Each path at `count` points that are equally far apart along it: (paths, count, 3).

    Jitter lengthens a path most where it stands still, so it is resampled twice.
    """
    return resample(_as_rows(resample(paths, 2 * count)), count)


def resample(paths: Ragged, count: int) -> Floats:
    """`count` points at equal steps of arc length. Columns after x and y are carried along."""
    points = np.empty((len(paths), count, paths.values.shape[1]))
    shares, longest = np.linspace(0, 1, count), paths.sizes.max(initial=0)

    def work(start: int, stop: int) -> None:
        starts = paths.starts[start : stop + 1]
        _resample(starts, paths.values, shares, GRAIN, np.empty(longest), points[start:stop])

    map_chunks(work, len(paths), _PATHS_PER_CHUNK)
    return points


@kernel
def _resample(
    starts: Longs, values: Floats, shares: Floats, grain: float, arc: Floats, points: Floats
) -> None:
    """Interpolate each path at these shares of its length, as `np.interp` would."""
    for row in range(len(points)):
        first, last = starts[row], starts[row + 1] - starts[row] - 1
        arc[0] = 0
        for i in range(last):
            dx = values[first + i + 1, 0] - values[first + i, 0]
            dy = values[first + i + 1, 1] - values[first + i, 1]
            # Whole grains add up exactly, and one more gives every step a length.
            arc[i + 1] = arc[i] + np.rint(math.sqrt(dx * dx + dy * dy) / grain) + 1
        i = 0
        for place in range(len(shares)):
            stop = np.rint(arc[last] * shares[place])
            while i < last and arc[i + 1] <= stop:
                i += 1
            for column in range(values.shape[1]):
                value = values[first + i, column]
                if i < last:
                    slope = (values[first + i + 1, column] - value) / (arc[i + 1] - arc[i])
                    value += slope * (stop - arc[i])
                points[row, place, column] = value


def profiles(paths: Ragged) -> Array:
    """Describe each path by a few numbers, whose Euclidean distance roughly follows the HMMs'."""
    points = routes(paths, _PROFILE_POINTS)
    pace = log_speeds(points).mean(axis=1, keepdims=True) * _PROFILE_SPEED_WEIGHT
    return np.hstack([points[..., :2].reshape(len(paths), -1), pace]).astype(np.float32)


def ends_of(paths: Ragged) -> Floats:
    """Where each path starts and ends: (paths, 2, 2)."""
    return np.stack([paths.firsts, paths.lasts], axis=1)[..., :2]


def displacements(outlines: Array) -> Array:
    """From each path's start to its end, given their `profiles`."""
    return np.asarray(outlines[:, -3:-1] - outlines[:, :2])


def route_points(paths: Ragged, block: float) -> Floats:
    """Each route's places in blocks, unrounded."""
    return routes(paths)[..., :2] / block


def route_positions(paths: Ragged, block: float) -> Sequences:
    """Give positions a variance of one block, in place of the rounding of Eq. 8."""
    return Sequences(_as_rows(route_points(paths, block)), _BLOCK_VARIANCE)


def route_speeds(paths: Ragged) -> Sequences:
    """Log speeds, so that twice as fast is the same difference at any speed."""
    speeds = log_speeds(routes(paths))
    return Sequences(_as_rows(np.stack([speeds, np.zeros_like(speeds)], axis=2)), _SPEED_FLOOR)


def route_headings(paths: Ragged) -> Sequences:
    """The heading's cosine and sine, which shrink to 0 where the track stands still."""
    strides = _strides(routes(paths))[..., :2]
    lengths = np.linalg.norm(strides, axis=2, keepdims=True)
    return Sequences(_as_rows(strides / (lengths + _STILL)), _HEADING_FLOOR)


def log_speeds(points: Floats) -> Floats:
    strides = _strides(points)
    lengths = np.linalg.norm(strides[..., :2], axis=2)
    ticks = np.maximum(strides[..., 2], 1 / ROUTE_POINTS)  # a track of one point takes no time
    return np.asarray(np.log((lengths + _STILL) / ticks))


def blocks(paths: Ragged, block: float) -> Ragged:
    """Eq. 8: the block of each point, with its time."""
    values = paths.values.copy()
    # A point on a border belongs to the higher block, whichever way it was rounded.
    values[:, :2] = np.floor((values[:, :2] + GRAIN) / block) + 1
    return Ragged(paths.starts, values)


def block_points(paths: Ragged, block: float) -> Floats:
    """Each path's blocks, interpolated to the same number of points, for dist_euclid."""
    stops = (paths.sizes[:, None] - 1) * np.linspace(0, 1, ROUTE_POINTS)
    places = blocks(paths, block).values[:, :2]
    before = places[paths.starts[:-1, None] + np.floor(stops).astype(int)]
    after = places[paths.starts[:-1, None] + np.ceil(stops).astype(int)]
    return np.asarray(before + (after - before) * (stops % 1)[..., None])


def block_positions(paths: Ragged, block: float) -> Sequences:
    picked, starts = _spread(paths.starts[:-1], paths.sizes)
    return Sequences(Ragged(starts, blocks(paths, block).values[picked, :2]), _BLOCK_VARIANCE)


def block_speeds(paths: Ragged, block: float) -> Sequences:
    """Eq. 4, in blocks per tick, so that a gap in a track is no burst of speed."""
    steps = _block_steps(paths, block)
    x, y, ticks = steps.values.T
    speeds = np.hypot(x, y) / np.where(ticks > 0, ticks, 1)
    values = np.column_stack([speeds, np.zeros_like(speeds)])
    return Sequences(Ragged(steps.starts, values), _BLOCK_VARIANCE)


def block_headings(paths: Ragged, block: float) -> Sequences:
    """Eq. 6 as cosine and sine, which have no break at ±π; (0, 0) for a step inside one block."""
    steps = _block_steps(paths, block)
    moves = steps.values[:, :2]
    headings = moves / np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), 1)
    return Sequences(Ragged(steps.starts, headings), _BLOCK_VARIANCE)


def _block_steps(paths: Ragged, block: float) -> Ragged:
    """Take the steps between blocks. On a long path a step spans several points, skipping none."""
    values = blocks(paths, block).values
    picked, starts = _spread(paths.starts[:-1], np.maximum(paths.sizes - 1, 1))
    lasts = paths.starts[1:] - 1
    following = np.roll(picked, -1)
    following[starts[1:] - 1] = lasts
    # A short path's steps are repeated, and a single point steps to itself.
    following = np.clip(following, picked + 1, np.repeat(lasts, np.diff(starts)))
    return Ragged(starts, values[following] - values[picked])


def _spread(firsts: Longs, sizes: Longs) -> tuple[Longs, Longs]:
    """Indices that repeat the points of short rows and thin long ones, and their starts."""
    counts = np.clip(sizes, STATES, _LONGEST)
    starts = starts_of(counts)
    row = np.repeat(np.arange(len(counts)), counts)
    return firsts[row] + (np.arange(starts[-1]) - starts[row]) * sizes[row] // counts[row], starts


def _strides(points: Floats) -> Floats:
    return points[:, _SPAN:] - points[:, :-_SPAN]


def _as_rows(points: Floats) -> Ragged:
    rows, count, width = points.shape
    return Ragged(np.arange(rows + 1) * count, points.reshape(-1, width).copy())
