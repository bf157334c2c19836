"""How far each fix can be believed, worked out from its own trip so that nothing needs tuning."""

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Ragged, starts_of
from ..search.candidates import SegmentGrid, steps_along
from ..search.viterbi import FIX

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
CLEAR_INTERVAL_S = 35.0
CLEAR_STEP_M = 300.0  # where there are no times


def typical(values: Floats, row: Ints, counted: Bools) -> Floats:
    """For each value, the geometric mean of its row's counted, positive ones; NaN if none is."""
    counted = counted & (values > 0)
    logs = np.bincount(row, np.log(np.where(counted, values, 1)))
    with np.errstate(invalid="ignore"):
        return np.asarray(np.exp(logs / np.bincount(row, counted))[row])


def estimate_noise(grid: SegmentGrid, points: Floats, trip: Ints, trips: int) -> Floats:
    """Each trip's GPS error in metres, from how far its `points` lie from the nearest road."""
    sizes = np.bincount(trip)
    place = np.arange(len(trip)) - np.repeat(starts_of(sizes)[:-1], sizes)
    sample = np.flatnonzero(place & 1 == 0)  # half says as much
    points, trip = points.take(sample, axis=0), trip[sample]
    squared = np.full(len(trip), np.inf)
    for radius in (2 * USUAL_NOISE_M, FARTHEST_NOISE_M):  # the quick, narrow search finds most
        sought = np.flatnonzero(np.isinf(squared))
        nearest = grid.near(points.take(sought, axis=0), np.full(len(sought), radius), 1)
        squared[sought[nearest.sizes > 0]] = nearest.values["squared"]
    trip, squared = trip[np.isfinite(squared)], squared[np.isfinite(squared)]
    count = np.bincount(trip, minlength=trips) + USUAL_NOISE_FIXES
    variance = np.full(trips, USUAL_NOISE_M**2)
    for _ in range(CLIPPING_ROUNDS):
        seen = np.bincount(trip, np.minimum(squared, CLIPPED_NOISES**2 * variance[trip]), trips)
        variance = (seen + USUAL_NOISE_FIXES * USUAL_NOISE_M**2) / count
    return np.asarray(np.maximum(NOISE_BIAS * np.sqrt(variance), LEAST_NOISE_M))


def are_uncertain(fixes: Array, trip: Ints, interval: Floats, trips: int) -> Bools:
    """Whether each trip is sparse or noisy, given each `FIX`'s trip and its usual interval."""
    is_sparse = np.where(
        np.isnan(interval), fixes["step"] > CLEAR_STEP_M, interval > CLEAR_INTERVAL_S
    )
    votes = np.where(is_sparse | (fixes["noise"] > CLEAR_NOISE_M), 1, -1) * (fixes["step"] > 0)
    return np.bincount(trip, votes, trips) > 0


def describe_fixes(journeys: Ragged, noise: Floats, waits: Floats) -> Ragged:
    """Rows of points as rows of `FIX`. `waits` are seconds since the point before, or NaN."""
    step = np.roll(steps_along(journeys), 1)
    usual = np.nan_to_num(typical(step, journeys.owners, step > 0))
    ends = np.r_[journeys.starts[:-1], journeys.starts[1:] - 1]
    fixes = np.zeros(len(step), FIX)
    fixes["overhang"] = OVERHANG_PER_NOISE * noise
    fixes["x"], fixes["y"] = journeys.values.T
    fixes["noise"], fixes["step"] = noise, np.minimum(step, LONG_STEPS * usual)
    fixes["detour"] = DETOUR_NOISES * noise + DETOUR_SHARE * np.fmax(
        fixes["step"], SLOW_M_S * waits
    )
    reach = np.maximum(TOP_SPEED_M_S * waits, LONG_STEPS * usual) + REACH_NOISES * noise
    fixes["reach"] = np.where(np.isnan(waits), np.inf, reach)
    apart = np.fmax(np.maximum(step, usual) / INDEPENDENT_M, waits / INDEPENDENT_S)
    fixes["weight"] = np.minimum(apart, 1)
    fixes["border"] = np.interp(fixes["weight"], (0, 1), (DENSE_BORDER, SPARSE_BORDER))
    fixes["u_turn"] = np.interp(np.nan_to_num(waits), U_TURN_WAITS_S, U_TURN_COSTS)
    fixes["weight"][ends] = 1  # they alone say where the journey starts and ends
    fixes["trust"] = _trust(journeys.values, step, usual, noise)
    fixes["trust"][_in_wild_burst(journeys, step > fixes["reach"])] = LEAST_TRUST
    return Ragged(journeys.starts, fixes)


def _trust(points: Floats, step: Floats, usual: Floats, noise: Floats) -> Floats:
    """Rate each fix 1, or less for a spike. `step` is 0 at the start of a journey."""
    onward = np.roll(step, -1)
    around = np.maximum(np.roll(step, 1) * (step > 0), np.roll(onward, -1) * (onward > 0))
    across = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
    direct = np.where(step * onward > 0, np.sqrt(across[:, 0] ** 2 + across[:, 1] ** 2), around)
    allowed = SPIKE_SHARE * (np.maximum(usual, around) + SPIKE_NOISES * noise)
    return np.maximum(allowed / np.maximum(step + onward - direct, allowed), LEAST_TRUST)


def _in_wild_burst(journeys: Ragged, jumps: Bools) -> Bools:
    """The fixes of short runs that impossible `jumps` set apart from the rest of their journey."""
    opens = jumps.copy()
    opens[journeys.starts[:-1]] = True
    sizes = np.diff(np.flatnonzero(opens), append=len(opens))
    run = np.repeat(sizes, sizes)
    return np.asarray((run <= LONGEST_BURST) & (2 * run < journeys.sizes[journeys.owners]))
