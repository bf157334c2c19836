"""Which tracks of two files are the same, told by their positions and not by their ids.

Trackers number each recording from 1 again, and annotation tools number tracks and frames anew.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Array, Floats, Ragged
from ...tracks.tracks import Tracks
from .boxes import has_boxes

# Of the scene's size: more than 32-bit floats or six printed digits lose, and far below a pixel.
_PRINTING_ERROR = 1e-4
# Of the scene's size. Positions rounded more coarsely no longer tell tracks apart.
_MOST_ROUNDING = 0.02
_MOST_DECIMALS = 4
# A track is looked up by this many of its points, and then compared in full with the nearest few.
_SAMPLED_POINTS, _CANDIDATES = 5, 4
# Of the shorter track's points. The rest may have been corrected by hand.
_AGREEING_SHARE = 0.8
# Fewer points than this agree by chance where vehicles keep to lanes.
_FEWEST_AGREEING = 5
# Formats count frames from 0 or from 1.
_USUAL_SHIFTS = (0, 1, -1)
_SAME_TIME = 1e-3


@dataclass(frozen=True, eq=False)
class _Paths:
    ids: pl.Series
    places: Ragged
    frames: Ragged

    @classmethod
    def of(cls, tracks: Tracks, columns: tuple[str, str]) -> "_Paths":
        starts, places = tracks.points.starts, tracks.rows.select(columns).cast(pl.Float64)
        return cls(tracks.ids, Ragged(starts, places.to_numpy()), Ragged(starts, tracks.frames))


def same_tracks(ours: Tracks, theirs: Tracks) -> Array:
    """Rows of (our index, their index). A track that was cut in two is in two rows."""
    # A file of boxes alone has lost any other point that stood for each.
    columns = ("left", "top") if has_boxes(ours.rows) and has_boxes(theirs.rows) else ("x", "y")
    a, b = _Paths.of(ours, columns), _Paths.of(theirs, columns)
    tolerance = _tolerance(a.places.values, b.places.values)
    whole = _whole_pairs(a, b, tolerance)
    shifts = b.frames.firsts[whole[:, 1]] - a.frames.firsts[whole[:, 0]]
    likely = pl.Series(shifts).mode().sort().head(1).to_list() or _USUAL_SHIFTS
    return np.concatenate([whole, _partial_pairs(a, b, whole, likely, tolerance)])


def _tolerance(ours: Floats, theirs: Floats) -> float:
    """How far apart the two files may put one point: a last digit, if one of them was rounded."""
    fine, coarse = sorted(map(_last_digit, (ours, theirs)))
    scene = float(np.ptp(ours, axis=0).max()) or 1.0
    return _PRINTING_ERROR * scene + (min(coarse, _MOST_ROUNDING * scene) if coarse > fine else 0)


def _last_digit(values: Floats) -> float:
    """1 for whole numbers, 0.01 for two decimals, and 0 for numbers that were not rounded."""
    for decimals in range(_MOST_DECIMALS + 1):
        if np.allclose(values, values.round(decimals), rtol=0, atol=1e-9):
            return 10.0**-decimals
    return 0


def _whole_pairs(a: _Paths, b: _Paths, tolerance: float) -> Array:
    """Tracks that agree point for point, whatever their clocks say."""
    from scipy.spatial import KDTree

    # The start is weighed so lightly that it decides only between tracks on one path.
    start_weight = tolerance / (np.ptp(np.r_[a.frames.firsts, b.frames.firsts]) + 1)
    outlines = [
        np.c_[_sampled(one.places), one.places.sizes * tolerance, one.frames.firsts * start_weight]
        for one in (a, b)
    ]
    ranks = list(range(1, min(_CANDIDATES, len(a.ids)) + 1))
    nearest = np.asarray(KDTree(outlines[0]).query(outlines[1], ranks)[1])
    namesakes = b.ids.replace_strict(a.ids, np.arange(len(a.ids)), default=-1).to_numpy()
    found = np.full(len(b.ids), -1)
    for candidate in (namesakes, *nearest.T):
        is_open = (found < 0) & (candidate >= 0) & (a.places.sizes[candidate] == b.places.sizes)
        rows = np.flatnonzero(is_open)
        one, other = a.places.take(candidate[rows]), b.places.take(rows)
        is_apart = (abs(one.values - other.values) > tolerance).any(axis=1)
        agreeing = np.delete(rows, one.owners[is_apart])
        found[agreeing] = candidate[agreeing]
    pairs: Array = np.c_[found, np.arange(len(found))][found >= 0]
    return pairs


def _sampled(places: Ragged) -> Floats:
    steps = np.outer(places.sizes - 1, np.linspace(0, 1, _SAMPLED_POINTS)).astype(int)
    sampled: Floats = places.values[places.starts[:-1, None] + steps].reshape(len(places), -1)
    return sampled


def _partial_pairs(
    a: _Paths, b: _Paths, whole: Array, shifts: Sequence[float], tolerance: float
) -> Array:
    """Other tracks that are mostly in one place in one frame: those trimmed, joined or corrected.

    Their frames are ours plus one of the `shifts`: the one that pairs the most.
    """
    from scipy.spatial import KDTree

    def moments(paths: _Paths, paired: Array) -> tuple[Array, Floats]:
        """The owner of each point that is still unpaired, and its (x, y, frame) in tolerances."""
        is_left = ~np.isin(paths.places.owners, paired)
        scaled = np.c_[paths.places.values / tolerance, paths.frames.values / _SAME_TIME]
        return paths.places.owners[is_left], scaled[is_left]

    (our_owners, ours), (their_owners, theirs) = moments(a, whole[:, 0]), moments(b, whole[:, 1])
    tree = KDTree(ours)

    def pairs_at(shift: float) -> Array:
        shifted = theirs - (0, 0, shift / _SAME_TIME)
        gaps, nearest = map(np.asarray, tree.query(shifted, p=np.inf, distance_upper_bound=1))
        is_near = np.isfinite(gaps)
        votes = np.c_[our_owners[nearest[is_near]], their_owners[is_near]]
        pairs, counts = np.unique(votes, axis=0, return_counts=True)
        shorter = np.minimum(a.places.sizes[pairs[:, 0]], b.places.sizes[pairs[:, 1]])
        is_namesake = (a.ids[pairs[:, 0]] == b.ids[pairs[:, 1]]).to_numpy()
        is_telling = is_namesake | (counts >= _FEWEST_AGREEING)
        agreeing: Array = pairs[is_telling & (counts >= _AGREEING_SHARE * shorter)]
        return agreeing

    return max(map(pairs_at, shifts), key=len)
