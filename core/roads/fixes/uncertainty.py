"""How far each fix can be believed, worked out from its own trip so that nothing needs tuning."""

import math

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Longs, Ragged
from ...compiled import borrowed, inner_kernel, kernel
from ..search.candidates import (
    CLOSE_M,
    LISTED_M,
    SegmentGrid,
    borrowed_grid,
    fetch_lists,
    squared_distance,
)
from ..search.model import FIX, Record
from .legs import metres_between

USUAL_NOISE_M = 7.0
USUAL_NOISE_FIXES = 4  # what that guess is worth against a trip's own fixes
LEAST_NOISE_M = 5.0  # roads have width, however good the receiver
FARTHEST_NOISE_M = 60.0  # a fix with no road this near is off the network, not noisy
CLIPPED_NOISES = 2.0
CLIPPING_ROUNDS = 4
NOISE_BIAS = 1.3  # clipping, and taking the nearest road for the true one, both understate noise

# The scale of a detour grows with the noise and with the distance driven. A vehicle that reports
# from near its last place may still have driven at a town's slow pace, round a block.
DETOUR_NOISES = 1.5
DETOUR_SHARE = 0.08
SLOW_M_S = 5.0
TOP_SPEED_M_S = 70.0
REACH_NOISES = 10.0
LONG_STEPS = 2.0  # a step past this many usual ones earns no more allowance

# Fixes closer than this, in both space and time, share much of their error.
INDEPENDENT_M = 150.0
INDEPENDENT_S = 15.0
# A shared error can hold dense fixes beside their road for long, so a cut takes more evidence.
SPARSE_BORDER = 11.0
DENSE_BORDER = 22.0

# The longer the wait for a fix, the likelier that the vehicle turned round in it.
U_TURN_WAITS_S = (15.0, 30.0)
U_TURN_COSTS = (6.0, 3.5)

# A fix is trusted less once going by way of it adds this share of the steps around it.
SPIKE_SHARE = 0.6
SPIKE_NOISES = 4.0
LEAST_TRUST = 0.2
LONGEST_BURST = 8  # fixes

OVERHANG_PER_NOISE = 0.15  # a noisy fix is weak evidence for adding a long edge to a path's end

# Past any of these, a trip's own fixes leave much open that the rest of the fleet can settle.
CLEAR_NOISE_M = 16.0
CLEAR_FIT_M = 14.0  # from the matched roads: a town has a near road for any fix, but not a path
WILD_M = 40.0  # a fix farther off its path counts as this far
CLEAR_INTERVAL_S = 35.0
CLEAR_STEP_M = 300.0  # where there are no times

_BLANK = np.zeros(1, FIX)


@inner_kernel
def typical(values: Floats, limit: float) -> float:
    """The geometric mean of the values between 0 and `limit`, or NaN. It takes few logarithms."""
    logs, product, count = 0.0, 1.0, 0.0
    for index in range(len(values)):
        if 0 < values[index] < limit:
            product, count = product * values[index], count + 1
            if not 1e-100 < product < 1e100:
                logs, product = logs + math.log(product), 1.0
    return math.exp((logs + math.log(product)) / count)


def estimate_noise(grid: SegmentGrid, trips: Ragged) -> Floats:
    """Each trip's GPS error in metres, from how far its points lie from the nearest road."""
    noise = np.empty(len(trips))
    _estimate_noise(grid, trips.starts, trips.values, np.empty(len(trips.values)), noise)
    return noise


@kernel
def _estimate_noise(
    grid: SegmentGrid, starts: Longs, points: Floats, squares: Floats, noise: Floats
) -> None:
    grid, points = borrowed_grid(grid), borrowed(points)
    for trip in range(len(noise)):
        count, sample = 0, points[starts[trip] : starts[trip + 1] : 2]  # half says as much
        fetch_lists(grid, sample, CLOSE_M)
        for index in range(len(sample)):
            x, y = np.float32(sample[index, 0]), np.float32(sample[index, 1])
            for radius in (CLOSE_M, LISTED_M, FARTHEST_NOISE_M):  # the quickest search finds most
                squares[count] = squared = squared_distance(grid, x, y, radius)
                if squared <= radius * radius:
                    count += 1
                    break
        variance = USUAL_NOISE_M**2
        for _ in range(CLIPPING_ROUNDS):
            total = USUAL_NOISE_FIXES * USUAL_NOISE_M**2
            for index in range(count):
                total += min(squares[index], CLIPPED_NOISES**2 * variance)
            variance = total / (count + USUAL_NOISE_FIXES)
        noise[trip] = max(NOISE_BIAS * math.sqrt(variance), LEAST_NOISE_M)


def are_uncertain(fixes: Array, trip: Ints, interval: Floats, trips: int) -> Bools:
    """Whether each trip is sparse or noisy, given each `FIX`'s trip and its usual interval."""
    votes = np.zeros(trips, np.int64)
    _vote(fixes, trip, interval, votes)
    return votes > 0


@kernel
def _vote(fixes: Array, trip: Ints, interval: Floats, votes: Longs) -> None:
    for index in range(len(fixes)):
        fix, seconds = fixes[index], interval[index]
        is_sparse = fix.step > CLEAR_STEP_M if math.isnan(seconds) else seconds > CLEAR_INTERVAL_S
        if fix.step > 0:
            votes[trip[index]] += 1 if is_sparse or fix.noise > CLEAR_NOISE_M else -1


def fit_badly(squared: Array, trip: Ints, trips: int) -> Bools:
    """Whether each trip is noisy, given each fix's squared distance from its path, or NaN."""
    excess = np.where(np.isnan(squared), 0, np.minimum(squared, WILD_M**2) - CLEAR_FIT_M**2)
    granted = USUAL_NOISE_FIXES * (CLEAR_FIT_M**2 - USUAL_NOISE_M**2)
    return np.bincount(trip, excess, trips) > granted


def describe_fixes(journeys: Ragged, noise: Floats, waits: Floats) -> Ragged:
    """Rows of points as rows of `FIX`. `waits` are seconds since the point before, or NaN."""
    fixes, steps = np.empty(len(noise), FIX), np.zeros(len(noise) + 2)
    _describe(journeys.starts, journeys.values, noise, waits, steps, fixes)
    return Ragged(journeys.starts, fixes)


@kernel
def _describe(
    starts: Longs, points: Floats, noises: Floats, waits: Floats, steps: Floats, fixes: Array
) -> None:
    """`steps` are the metres to each point from the one before, and 0 outside a journey."""
    points, steps, fixes = borrowed(points), borrowed(steps), borrowed(fixes)
    for journey in range(len(starts) - 1):
        start, stop = starts[journey], starts[journey + 1]
        for index in range(start + 1, stop):
            steps[index] = metres_between(points, index - 1, index)
        usual = np.fmax(typical(steps[start:stop], np.inf), 0.0)
        for index in range(start, stop):
            fixes[index] = _BLANK[0]
            fix = fixes[index]
            fix.x, fix.y, fix.noise = points[index, 0], points[index, 1], noises[index]
            _allow(fix, steps[index], usual, waits[index])
            fix.trust = _trust(points, steps, index, usual, fix.noise)
        # They alone say where the journey starts and ends.
        fixes[start].weight = fixes[stop - 1].weight = 1
        _distrust_wild_bursts(fixes[start:stop], steps[start:stop])


@inner_kernel
def _allow(fix: Record, step: float, usual: float, wait: float) -> None:
    """Fill in what a fix's noise, step and wait allow of the way to it."""
    known_wait = 0.0 if math.isnan(wait) else wait
    fix.overhang, fix.step = OVERHANG_PER_NOISE * fix.noise, min(step, LONG_STEPS * usual)
    fix.detour = DETOUR_NOISES * fix.noise + DETOUR_SHARE * max(fix.step, SLOW_M_S * known_wait)
    reach = max(TOP_SPEED_M_S * known_wait, LONG_STEPS * usual) + REACH_NOISES * fix.noise
    fix.reach = np.inf if math.isnan(wait) else reach
    fix.weight = min(max(max(step, usual) / INDEPENDENT_M, known_wait / INDEPENDENT_S), 1.0)
    fix.border = DENSE_BORDER + (SPARSE_BORDER - DENSE_BORDER) * fix.weight
    (short, long), (dear, cheap) = U_TURN_WAITS_S, U_TURN_COSTS
    fix.u_turn = dear + (cheap - dear) / (long - short) * (
        min(max(known_wait, short), long) - short
    )


@inner_kernel
def _trust(points: Floats, steps: Floats, index: int, usual: float, noise: float) -> float:
    """Rate a fix 1, or less for a spike."""
    step, onward = steps[index], steps[index + 1]
    around = max(steps[index - 1] * (step > 0), steps[index + 2] * (onward > 0))
    direct = metres_between(points, index - 1, index + 1) if step * onward > 0 else around
    allowed = SPIKE_SHARE * (max(usual, around) + SPIKE_NOISES * noise)
    return float(max(allowed / max(step + onward - direct, allowed), LEAST_TRUST))


@inner_kernel
def _distrust_wild_bursts(fixes: Array, steps: Floats) -> None:
    """Those are short runs that impossible jumps set apart from the rest of their journey."""
    first = 0
    for stop in range(1, len(fixes) + 1):
        if stop == len(fixes) or steps[stop] > fixes[stop].reach:
            if stop - first <= LONGEST_BURST and 2 * (stop - first) < len(fixes):
                for index in range(first, stop):
                    fixes[index].trust = LEAST_TRUST
            first = stop
