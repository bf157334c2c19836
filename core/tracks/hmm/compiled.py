"""The compiled engine: Baum-Welch for each sequence, and a forward pass across many models."""

import math

import numpy as np

from ...arrays import Array, Floats, Longs, Ragged
from ...compiled import bare_kernel, kernel
from ...parallel.threads import map_chunks
from .models import ANCHOR, ROUNDS, STATES, HmmEngine, Models, first_guess

# Pairs of a sequence and a model that are scored side by side, in vector instructions. Their
# terms fit the first-level cache.
_LANES = 64
_SEQUENCES_PER_CHUNK = 128
# The log of an impossible event; finite, so that differences stay numbers.
_NEVER = -1e30
# When two logs are this far apart, the lesser adds nothing to their sum in double precision.
_DECIDED = 37.0
# Where each of a state's terms lies: see `_terms`.
_X, _Y, _XX, _XY, _YY, _PEAK, _STAY, _ENTER = range(8)

f32 = np.float32


def fit(sequences: Ragged, floor: float) -> Models:
    """Baum-Welch, with `floor` added to every variance."""
    models = first_guess(sequences, floor)
    anchors = models.means
    for _ in range(ROUNDS):
        sums, _ = _expectations(sequences, models)
        models = _maximise(sums, anchors, floor)
    return models


def score_own(sequences: Ragged, models: Models) -> Floats:
    _, totals = _expectations(sequences, models)
    return totals / sequences.sizes


def score(sequences: Ragged, models: Models) -> Array:
    """log P(sequence | model) per point (Eq. 3), as (sequences, models)."""
    terms, points = _terms(models).astype(f32), sequences.values.astype(f32)
    scores = np.empty((len(sequences), len(models)), f32)

    def work(start: int, stop: int) -> None:
        _score_all(sequences.starts[start : stop + 1], points, terms, scores[start:stop])

    map_chunks(work, len(sequences), _SEQUENCES_PER_CHUNK)
    return scores


def score_pairs(sequences: Ragged, models: Models, rows: Array, columns: Array) -> Array:
    """`score(sequences, models)[rows, columns]`, without the work for any other pair."""
    terms, points = _terms(models).astype(f32), sequences.values.astype(f32)
    scores = np.empty(len(rows), f32)
    _score_pairs(sequences.starts[rows], sequences.sizes[rows], points, terms, columns, scores)
    return scores


ENGINE = HmmEngine(fit, score_own, score, score_pairs)


def _terms(models: Models) -> Floats:
    """For each state: its mean, its log density as `peak + xx·dx² + xy·dx·dy + yy·dy²`, and the
    log chances of staying in it and of entering it from the state before."""
    xx, xy, _, yy = models.covariances.reshape(-1, STATES, 4).transpose(2, 0, 1)
    determinant = xx * yy - xy * xy
    quadratic = np.array([-yy / 2, xy, -xx / 2]) / determinant
    peak = -np.log(2 * np.pi * np.sqrt(determinant))
    enter = np.pad(np.log1p(-models.stays[:, :-1]), ((0, 0), (1, 0)))
    means = models.means.transpose(2, 0, 1)
    return np.stack([*means, *quadratic, peak, np.log(models.stays), enter], axis=2).copy()


def _expectations(sequences: Ragged, models: Models) -> tuple[Floats, Floats]:
    sums, totals = np.zeros((len(sequences), STATES, 8)), np.empty(len(sequences))
    came = np.empty((sequences.sizes.max(), STATES))
    _expect(sequences.starts, sequences.values, _terms(models), came, sums, totals)
    return sums, totals


def _maximise(sums: Floats, anchors: Floats, floor: float) -> Models:
    """The models that best explain the expected counts of `_expect`."""
    weight = sums[..., 0, None] + ANCHOR
    means = (sums[..., 1:3] + ANCHOR * anchors) / weight
    squares = sums[..., [3, 4, 4, 5]].reshape(-1, STATES, 2, 2) + ANCHOR * _outer(anchors)
    covariances = squares / weight[..., None] - _outer(means) + floor * np.eye(2)
    # One stay and one move are counted in advance, so that neither becomes impossible.
    stays = (sums[..., 6] + 1) / (sums[..., 6] + sums[..., 7] + 2)
    stays[:, -1] = 1
    return Models(means, covariances, stays)


def _outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]


@kernel
def _score_all(starts: Longs, points: Array, terms: Array, scores: Array) -> None:
    """Score each sequence under `_LANES` models at a time."""
    f, p = np.empty((STATES, _LANES), f32), np.empty((STATES, 8, _LANES), f32)
    high, odds, at = np.empty_like(f), np.empty_like(f), np.empty((2, _LANES), f32)
    for first in range(0, len(terms), _LANES):
        count = min(_LANES, len(terms) - first)
        for lane in range(_LANES):
            _load(p, lane, terms, first + lane % count)
        for row in range(len(starts) - 1):
            length = starts[row + 1] - starts[row]
            for t in range(length):
                x, y = points[starts[row] + t, 0], points[starts[row] + t, 1]
                for lane in range(_LANES):
                    at[_X, lane], at[_Y, lane] = x, y
                _advance(f, t, at, p, high, odds)
            _add_states(f)
            for lane in range(count):
                scores[row, first + lane] = f[0, lane] / length


@kernel
def _score_pairs(
    firsts: Longs, lengths: Longs, points: Array, terms: Array, columns: Longs, scores: Array
) -> None:
    """Score `_LANES` pairs at a time. A lane whose sequence has ended waits at its last point."""
    f, p = np.empty((STATES, _LANES), f32), np.empty((STATES, 8, _LANES), f32)
    high, odds, at = np.empty_like(f), np.empty_like(f), np.zeros((2, _LANES), f32)
    ended = np.zeros_like(f)
    for first in range(0, len(scores), _LANES):
        count, longest = min(_LANES, len(scores) - first), 0
        for lane in range(_LANES):
            _load(p, lane, terms, columns[first + lane % count])
            longest = max(longest, lengths[first + lane % count])
        for t in range(longest):
            for lane in range(count):
                point = firsts[first + lane] + min(t, lengths[first + lane] - 1)
                at[_X, lane], at[_Y, lane] = points[point, 0], points[point, 1]
            _advance(f, t, at, p, high, odds)
            for lane in range(count):
                if t == lengths[first + lane] - 1:
                    for s in range(STATES):
                        ended[s, lane] = f[s, lane]
        _add_states(ended)
        for lane in range(count):
            scores[first + lane] = ended[0, lane] / lengths[first + lane]


@bare_kernel
def _load(p: Array, lane: int, terms: Array, model: int) -> None:
    for s in range(STATES):
        for term in range(8):
            p[s, term, lane] = terms[model, s, term]


@bare_kernel
def _advance(f: Array, t: int, at: Array, p: Array, high: Array, odds: Array) -> None:
    """Take step t of the forward algorithm in logs, in each lane, to the points `at`:

    f[t, s] = log(exp(f[t-1, s] + stay[s]) + exp(f[t-1, s-1] + enter[s])) + log N(point[t]; s)

    The sum takes three short loops. In one long loop, each instruction waits for the one before,
    and the step takes 1.6 times as long.
    """
    reached = min(t + 1, STATES)
    for s in range(1, reached):
        for lane in range(_LANES):
            stay, enter = f[s, lane] + p[s, _STAY, lane], f[s - 1, lane] + p[s, _ENTER, lane]
            high[s, lane] = stay if stay > enter else enter
            odds[s, lane] = _eighth_root_of_odds(stay, enter)
    for s in range(1, reached):
        for lane in range(_LANES):
            odds[s, lane] = _lesser_share(odds[s, lane])
    for s in range(1, reached):
        for lane in range(_LANES):
            f[s, lane] = high[s, lane] + _twice_atanh(odds[s, lane]) + _emit(at, p, s, lane)
    for lane in range(_LANES):
        f[0, lane] = (f[0, lane] + p[0, _STAY, lane] if t else f32(0)) + _emit(at, p, 0, lane)
    for s in range(reached, STATES):
        for lane in range(_LANES):
            f[s, lane] = _NEVER


@bare_kernel
def _emit(at: Array, p: Array, s: int, lane: int) -> f32:
    dx, dy = at[_X, lane] - p[s, _X, lane], at[_Y, lane] - p[s, _Y, lane]
    emit = p[s, _PEAK, lane] + p[s, _YY, lane] * dy * dy
    emit += (p[s, _XX, lane] * dx + p[s, _XY, lane] * dy) * dx
    return f32(emit)


@bare_kernel
def _add_states(f: Array) -> None:
    """Leave log Σ exp(f[s]) in f[0]."""
    for s in range(1, STATES):
        for lane in range(_LANES):
            a, b = f[0, lane], f[s, lane]
            gain = _twice_atanh(_lesser_share(_eighth_root_of_odds(a, b)))
            f[0, lane] = (a if a > b else b) + gain


# With d = |a - b|, log(exp(a) + exp(b)) is max(a, b) + 2·atanh(1 / (2·exp(d/8)⁸ + 1)). The next
# three give that to within 2e-5, in arithmetic that vector instructions have. exp and atanh are
# Taylor series whose last coefficient is raised a little to stand in for the terms left out.


@bare_kernel
def _eighth_root_of_odds(a: f32, b: f32) -> f32:
    x = abs(a - b) * f32(1 / 8)
    x = x if x < 4 else f32(4)
    return f32(1) + x * (f32(1) + x * (f32(1 / 2) + x * (f32(1 / 6) + x * f32(1 / 22))))


@bare_kernel
def _lesser_share(e: f32) -> f32:
    e *= e
    e *= e
    return f32(1) / (f32(2) * e * e + f32(1))


@bare_kernel
def _twice_atanh(z: f32) -> f32:
    q = z * z
    return z * (f32(2) + q * (f32(2 / 3) + q * (f32(2 / 5) + q * f32(2 / 6.5))))


@kernel
def _expect(
    starts: Longs, points: Floats, terms: Floats, came: Floats, sums: Floats, totals: Floats
) -> None:
    """Add up, for each state of each sequence's own model, the expected 1, x, y, x², xy and y² of
    its points, and its expected stays and moves. `totals` receives the log-likelihoods.

    The forward pass keeps `came[t, s]`, the chance that state s at time t was reached by staying.
    The backward pass hands each state's posterior back along those chances.
    """
    f = np.empty(STATES + 1)  # f[0] is a state before the first
    for row in range(len(starts) - 1):
        first, length = starts[row], starts[row + 1] - starts[row]
        for state in range(STATES + 1):
            f[state] = _NEVER
        for t in range(length):
            f[0] = _NEVER if t else 0.0
            for state in range(STATES - 1, -1, -1):
                p = terms[row, state]
                dx, dy = points[first + t, 0] - p[_X], points[first + t, 1] - p[_Y]
                stay, enter = f[state + 1] + p[_STAY], f[state] + p[_ENTER]
                odds, either = 0.0, stay if stay > enter else enter
                if abs(stay - enter) < _DECIDED and state <= t:
                    odds = math.exp(-abs(stay - enter))
                    either += math.log(1 + odds)
                came[t, state] = (1.0 if stay > enter else odds) / (1 + odds)
                emit = p[_PEAK] + p[_XX] * dx * dx + p[_XY] * dx * dy + p[_YY] * dy * dy
                f[state + 1] = either + emit
        high, total = _NEVER, 0.0
        for state in range(1, STATES + 1):
            high = f[state] if f[state] > high else high
        for state in range(1, STATES + 1):
            f[state] = math.exp(f[state] - high)
            total += f[state]
        totals[row] = high + math.log(total)
        for t in range(length - 1, -1, -1):
            x, y = points[first + t, 0], points[first + t, 1]
            for state in range(STATES):
                share, out = f[state + 1] / total, sums[row, state]
                out[0] += share
                out[1] += share * x
                out[2] += share * y
                out[3] += share * x * x
                out[4] += share * x * y
                out[5] += share * y * y
                out[6] += share * came[t, state]
                if state:
                    sums[row, state - 1, 7] += share * (1 - came[t, state])
                f[state] += f[state + 1] * (1 - came[t, state])
                f[state + 1] *= came[t, state]
