"""Tracks that a tracker lost and found again under a new id.

How far an object strays while it is out of sight is learnt from the file itself, by hiding
stretches of its whole tracks. A pair's odds set that against the chance of a new object appearing
where and how the later track does.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Floats, Longs
from ...compiled import kernel
from .motion import Motion

# As shares of the usual track's duration: the longest gap, and the stretch that gives a velocity.
_LONGEST_GAP, _STRETCH = 0.5, 0.1
_GAPS_TRIED, _CUTS_TRIED, _ROUNDS = 10, 2000, 3
# Of the scene. Tracks that a program drew have no noise, but their pieces still miss a little.
_LEAST_ERROR = 1e-3
# Before the file is looked at, it is taken to have this many breaks.
_PRIOR_BREAKS = 2.0
# Scales every pair's odds. A wrong join loses a count, and people do meet by chance at doors.
_CAUTION = 0.1
_SIMILAR_STATES = 8
# The heights of one object's boxes differ by about this share across a gap.
_HEIGHT_CHANGE = 0.15
_LIKELY = 0.7


@dataclass(frozen=True, eq=False)
class Breaks:
    earlier: Longs
    later: Longs
    chances: Floats


def broken_tracks(motion: Motion, heights: Floats | None, seams: Longs) -> Breaks:
    """Pairs of tracks that are likely one, given the height of each point's box if there is one.

    `seams` are the points before which a break has been mended. Those breaks still tell how often
    the tracker loses an object, or each join would make the remaining pairs less likely.
    """
    usual = float(np.median(motion.durations))
    longest, stretch = max(_LONGEST_GAP * usual, 3), max(_STRETCH * usual, 2)
    everyone = np.arange(len(motion))
    sizes = np.zeros(len(motion.times)) if heights is None else np.log(np.fmax(heights, 1e-9))
    ends = _states(motion, everyone, motion.lasts, -stretch)
    ends = np.column_stack([ends, sizes[motion.lasts], _share_going_on(motion, ends, stretch)])
    begins = _states(motion, everyone, motion.firsts, stretch)
    begins = np.column_stack([begins, sizes[motion.firsts], _birth_rates(begins, stretch)])
    gaps = np.geomspace(1, longest, _GAPS_TRIED)
    errors = np.maximum.accumulate([_usual_errors(motion, gap, stretch) for gap in gaps])
    # At first, a gap is as likely in each doubling of its length as in any other. A tracker's own
    # gaps have their usual lengths, which the pairs of one round tell the next.
    counts = np.zeros(len(gaps) - 1)
    joined = np.histogram(np.maximum(motion.times[seams] - motion.times[seams - 1], 1), gaps)[0]
    for _ in range(_ROUNDS):
        others = max(ends[:, -1].sum() - counts.sum(), _PRIOR_BREAKS)
        priors = _CAUTION * (joined + counts + _PRIOR_BREAKS / len(counts)) / others / np.diff(gaps)
        found = _likeliest_pairs(ends, begins, gaps, errors, priors)
        lengths = np.maximum(begins[found.later, 0] - ends[found.earlier, 0], 1)
        counts = np.histogram(lengths, gaps, weights=found.chances)[0]
    likely = found.chances > _LIKELY
    return Breaks(found.earlier[likely], found.later[likely], found.chances[likely])


def _likeliest_pairs(
    ends: Floats, begins: Floats, gaps: Floats, errors: Floats, priors: Floats
) -> Breaks:
    """The ends and beginnings that are each other's likeliest partners."""
    order = np.argsort(begins[:, 0], kind="stable")
    partner, (odds, totals) = np.full((2, len(ends)), -1), np.zeros((2, 2, len(ends)))
    _pair(ends, begins[order], gaps, errors, priors, partner, odds, totals)
    earlier = np.flatnonzero((partner[0] >= 0) & (partner[1, partner[0]] == np.arange(len(ends))))
    places, own = partner[0, earlier], odds[0, earlier]
    return Breaks(earlier, order[places], own / (1 + totals[0, earlier] + totals[1, places] - own))


def _states(motion: Motion, tracks: Array, points: Array, stretch: float) -> Floats:
    """Time, place and velocity at some points, the last over so many ticks after or before."""
    times = motion.times[points]
    others = motion.point_at(tracks, times + stretch)
    if stretch < 0:
        others = np.maximum(np.minimum(others, points - 1), motion.firsts[tracks])
    elapsed = (motion.times[others] - times)[:, None]
    velocities = (motion.places[others] - motion.places[points]) / np.where(elapsed, elapsed, 1)
    return np.column_stack([times, motion.places[points], velocities])


def _spread_points(motion: Motion, margin: float, hidden: float = 0) -> tuple[Array, Array]:
    """Tracks and points spread evenly over those with room for a hidden stretch and margins."""
    room = np.maximum(motion.durations - hidden - 2 * margin, 0)
    if not room.any():
        return np.empty(0, int), np.empty(0, int)
    along = (np.arange(_CUTS_TRIED) + 0.5) / _CUTS_TRIED * (room > 0).sum()
    tracks = np.flatnonzero(room)[along.astype(int)]
    times = motion.times[motion.firsts[tracks]] + margin + along % 1 * room[tracks]
    return tracks, motion.point_at(tracks, times)


def _usual_errors(motion: Motion, gap: float, stretch: float) -> tuple[float, float]:
    """The median errors in place and in velocity across a hidden stretch of `gap` ticks."""
    tracks, points = _spread_points(motion, stretch, gap)
    if not len(tracks):
        return _LEAST_ERROR, _LEAST_ERROR / stretch
    before = _states(motion, tracks, points, -stretch)
    after = _states(motion, tracks, motion.point_at(tracks, before[:, 0] + gap), stretch)
    change = after - before
    missed = change[:, 1:3] - change[:, :1] * (before[:, 3:] + after[:, 3:]) / 2
    place, velocity = (float(np.median(np.hypot(*error.T))) for error in (missed, change[:, 3:]))
    return place + _LEAST_ERROR, velocity + _LEAST_ERROR / stretch


def _as_points(states: Floats, stretch: float) -> Floats:
    """Place and velocity in one unit."""
    return states[:, 1:] * [1, 1, stretch, stretch]


def _birth_rates(begins: Floats, stretch: float) -> Floats:
    """How many tracks begin like each one, per tick and per unit of place and velocity."""
    from scipy.spatial import KDTree

    points, count = _as_points(begins, stretch), min(_SIMILAR_STATES, len(begins))
    radii = np.asarray(KDTree(points).query(points, [count])[0])[:, 0] + 10 * _LEAST_ERROR
    # Objects come in bursts, so the rate is that of the nearest few starts in time.
    times = begins[:, :1]
    spans = 2 * np.asarray(KDTree(times).query(times, [count])[0])[:, 0] + stretch
    return np.asarray(count / len(begins) / (np.pi**2 / 2 * radii**4) * stretch**2 * count / spans)


def _share_going_on(motion: Motion, ends: Floats, stretch: float) -> Floats:
    """Near 1 where a track ends in mid-path, and near 0 at an exit, where most tracks end."""
    from scipy.spatial import KDTree

    tracks, points = _spread_points(motion, stretch)
    step = max(len(ends) // _CUTS_TRIED, 1)
    middles = _states(motion, tracks, points, -stretch)
    states = _as_points(np.vstack([middles, ends[::step]]), stretch)
    ranks = list(range(1, min(2 * _SIMILAR_STATES, len(states)) + 1))
    nearest = np.asarray(KDTree(states).query(_as_points(ends, stretch), ranks)[1])
    return np.asarray(((nearest < len(middles)).sum(axis=1) + 1) / (len(ranks) + 1))


@kernel
def _density(x: float, y: float, median: float) -> float:
    """Of an error in the plane: Student's t with 3 degrees of freedom and this median length."""
    scale = median * median / 1.762
    return float((1 + (x * x + y * y) / (3 * scale)) ** -2.5 / (2 * math.pi * scale))


@kernel
def _pair(
    ends: Floats,
    begins: Floats,
    gaps: Floats,
    errors: Floats,
    priors: Floats,
    partner: Longs,
    odds: Floats,
    totals: Floats,
) -> None:
    """For each end (row 0 of the results) and each beginning (row 1): its likeliest partner, their
    odds, and the sum of its odds with all partners.

    A state is time, x, y, the velocity, log height, and then the share going on or the birth rate.
    Beginnings are in order of time. `priors` are odds per tick, between each two of `gaps`.
    """
    times = begins[:, 0].copy()
    for a in range(len(ends)):
        end = ends[a]
        for b in range(np.searchsorted(times, end[0], side="right"), len(begins)):
            begin = begins[b]
            gap = begin[0] - end[0]
            if gap > gaps[-1]:
                break
            step = 0
            while step < len(priors) - 1 and gap >= gaps[step + 1]:
                step += 1
            part = max(gap - gaps[step], 0) / (gaps[step + 1] - gaps[step])
            place = errors[step, 0] + part * (errors[step + 1, 0] - errors[step, 0])
            velocity = errors[step, 1] + part * (errors[step + 1, 1] - errors[step, 1])
            x = begin[1] - end[1] - gap * (end[3] + begin[3]) / 2
            y = begin[2] - end[2] - gap * (end[4] + begin[4]) / 2
            fit = _density(x, y, place) * _density(begin[3] - end[3], begin[4] - end[4], velocity)
            fit *= math.exp(-(((begin[5] - end[5]) / _HEIGHT_CHANGE) ** 2) / 2)
            both = priors[step] * end[6] * fit / begin[6]
            for side, own, other in ((0, a, b), (1, b, a)):
                totals[side, own] += both
                if both > odds[side, own]:
                    odds[side, own], partner[side, own] = both, other
