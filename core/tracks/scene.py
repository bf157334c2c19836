"""Tracks in the scene's own units and in one fixed order.

Everything after this step is the same whatever the file's units, origin and order of tracks.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints, Ragged
from ..errors import InputError
from ..parallel.threads import map_chunks
from .tracks import Tracks

# Values are rounded to this, which removes the rounding errors of a change of units.
GRAIN = 2.0**-20
# The share of tracks at each side that may lie outside the scene: a tracker's wild points.
_STRAYS = 0.02
# Points further out than this many scenes are drawn in, which keeps their squares in range.
_REACH = 256
_TRACKS_PER_CHUNK = 512


@dataclass(frozen=True, eq=False)
class Scene:
    centre: Floats
    size: float  # the longer side of the box that the tracks cover
    tick: float  # the usual time between two points

    @staticmethod
    def of(tracks: Tracks) -> "Scene":
        if tracks not in _SCENES:
            _SCENES[tracks] = _measured(tracks)
        return _SCENES[tracks]

    def paths(self, tracks: Tracks) -> Ragged:
        """A row for each track, of (x, y, ticks since its start)."""
        points, frames = tracks.places, tracks.paced_frames
        paths = Ragged(points.starts, np.empty((len(points.values), 3)))

        def convert(start: int, stop: int) -> None:
            starts = points.starts[start : stop + 1]
            rows, values = slice(starts[0], starts[-1]), paths.slice(start, stop).values
            for axis in (0, 1):
                shares = (points.values[rows, axis] - self.centre[axis]) / self.size
                values[:, axis] = np.rint(np.clip(shares, -_REACH, _REACH) / GRAIN) * GRAIN
            began = np.repeat(frames[starts[:-1]], np.diff(starts))
            # Coarser than places: seconds since 1970 have few digits left for parts of a tick.
            values[:, 2] = np.rint((frames[rows] - began) / self.tick * 16) / 16
            values += 0.0  # turns -0 into 0

        map_chunks(convert, len(points), _TRACKS_PER_CHUNK)
        return paths

    def block(self, w: float) -> float:
        """The block size `w` as a share of the scene."""
        if not 0 < w < np.inf:
            raise InputError(f"The block size w must be a number above 0, not {w}.")
        return float(np.clip(np.float32(w / self.size), 100 * GRAIN, 100 * _REACH))


# Most steps begin with the scene, and measuring it takes a pass over every point.
_SCENES = WeakKeyDictionary[Tracks, Scene]()


def _measured(tracks: Tracks) -> Scene:
    if not len(tracks):
        raise InputError("There are no tracks to group.")
    points = tracks.places
    low = np.quantile(np.minimum.reduceat(points.values, points.starts[:-1]), _STRAYS, axis=0)
    high = np.quantile(np.maximum.reduceat(points.values, points.starts[:-1]), 1 - _STRAYS, axis=0)
    size = (high - low).max() or np.ptp(points.values, axis=0).max() or 1
    gaps = np.delete(np.diff(tracks.paced_frames), points.starts[1:-1] - 1)
    gaps = gaps[gaps > 0]
    return Scene((low + high) / 2, float(size), float(np.median(gaps)) if len(gaps) else 1.0)


def distinct(paths: Ragged) -> tuple[Ragged, Ints]:
    """Find the different paths, in an order set by their values, and which one each path is."""
    keys = np.array([path.astype(">f8").tobytes() for path in paths], object)
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return paths.take(firsts), which.astype(np.int32)
