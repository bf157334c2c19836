"""One id on two objects: a track that leaps across the scene and goes on from there."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Longs
from .motion import Motion

# A jump covers this share of the scene, this many times faster than the track moves around it.
_LEAST_LENGTH, _TIMES_FASTER = 0.08, 5.0
# Points on each side that must stay there. One wild point is no second object.
_SIDE = 3


@dataclass(frozen=True, eq=False)
class Jumps:
    tracks: Longs
    points: Longs  # the first after each jump, among the points of all tracks
    lengths: Floats  # as shares of the scene


def jumps(motion: Motion) -> Jumps:
    """The longest jump of each track that has one."""
    east, north = (np.diff(axis, prepend=0) for axis in motion.places.T)
    lengths = np.sqrt(east * east + north * north)
    points = np.flatnonzero(lengths > _LEAST_LENGTH)
    tracks = np.searchsorted(motion.starts, points, side="right") - 1
    has_room = (points - _SIDE >= motion.firsts[tracks]) & (
        points + _SIDE <= motion.starts[tracks + 1]
    )
    points, tracks = points[has_room], tracks[has_room]
    if not len(points):  # as in most files, which spares the passes below
        return Jumps(tracks, points, lengths[points])
    speeds = lengths / np.maximum(np.diff(motion.times, prepend=0), 1)
    before, after = points[:, None] - 1 - np.arange(_SIDE), points[:, None] + np.arange(_SIDE)
    around = speeds[np.hstack([before[:, :-1], after[:, 1:]])].max(axis=1)
    inner = np.delete(speeds, motion.firsts)
    usual = np.median(inner) if len(inner) else 0
    is_jump = speeds[points] > _TIMES_FASTER * np.maximum(around, usual)
    points, tracks = points[is_jump], tracks[is_jump]
    longest_first = np.argsort(-lengths[points], kind="stable")
    kept = longest_first[np.unique(tracks[longest_first], return_index=True)[1]]
    return Jumps(tracks[kept], points[kept], lengths[points[kept]])
