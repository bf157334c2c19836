"""Two ids on one object: tracks that are in the same place at the same time."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Longs
from ...compiled import kernel
from .motion import Motion

# Of the scene: about two pixels in 640. People who walk side by side are further apart.
_SAME_PLACE = 0.003
# The share of a track's points that another must have, for it to be a copy.
_SHARED = 0.8
# Where nearly all tracks begin at once, each counts its own frames, and strangers often meet.
_AT_ONCE, _SAME_PLACE_ON_OWN_CLOCKS = 0.9, 0.0005
# A track is compared with this many of those that begin next, while it is under way.
_COMPARED = 500


@dataclass(frozen=True, eq=False)
class Duplicates:
    copies: Longs
    originals: Longs  # never shorter than the copy, and no copy itself
    shares: Floats  # of each copy's points


def duplicate_tracks(motion: Motion) -> Duplicates:
    began = motion.times[motion.firsts]
    order = np.lexsort((motion.places[motion.firsts, 0], began))
    originals, shares = np.full(len(motion), -1), np.zeros(len(motion))
    near = _SAME_PLACE_ON_OWN_CLOCKS if np.mean(began == 0) > _AT_ONCE else _SAME_PLACE
    _find_copies(order, motion.starts, motion.places / near, motion.times, originals, shares)
    copies = np.flatnonzero(originals >= 0)
    while (is_copy := originals[originals[copies]] >= 0).any():
        originals[copies[is_copy]] = originals[originals[copies[is_copy]]]
    return Duplicates(copies, originals[copies], shares[copies])


@kernel
def _share_on(copy: int, original: int, starts: Longs, places: Floats, times: Floats) -> float:
    """The share of the copy's points that the original is within 1 of, or 0 if too few."""
    size, missed, other = starts[copy + 1] - starts[copy], 0, starts[original]
    for point in range(starts[copy], starts[copy + 1]):
        while other < starts[original + 1] - 1 and times[other] < times[point] - 0.5:
            other += 1
        x, y = places[point, 0] - places[other, 0], places[point, 1] - places[other, 1]
        if abs(times[other] - times[point]) > 0.5 or x * x + y * y > 1:
            missed += 1
            if size - missed < _SHARED * size:
                return 0.0
    return float(1 - missed / size)


@kernel
def _find_copies(
    order: Longs, starts: Longs, places: Floats, times: Floats, originals: Longs, shares: Floats
) -> None:
    """`order` lists the tracks as they begin. Of two as long, the later row is the copy."""
    for place in range(len(order)):
        a = order[place]
        for b in order[place + 1 : place + 1 + _COMPARED]:
            if times[starts[b]] > times[starts[a + 1] - 1]:
                break
            longer = (starts[a + 1] - starts[a]) - (starts[b + 1] - starts[b])
            copy, original = (b, a) if longer > 0 or (longer == 0 and a < b) else (a, b)
            share = _share_on(copy, original, starts, places, times)
            if share > shares[copy]:
                originals[copy], shares[copy] = original, share
