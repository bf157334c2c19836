"""The compiled engine: Baum-Welch for each sequence, and a forward pass across many models."""

import math

import numpy as np

from ...arrays import Array, Floats, Longs, Ragged
from ...compiled import kernel
from ...parallel.threads import map_chunks
from .models import ANCHOR, ROUNDS, STATES, HmmEngine, Models, first_guess

# Models scored side by side, in vector instructions. Their terms fit the first-level cache.
_LANES = 64
_SEQUENCES_PER_CHUNK = 128
# The log of an impossible event; finite, so that differences stay numbers.
_NEVER = -1e30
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
    padded = np.arange(-(-len(models) // _LANES) * _LANES) % len(models)
    terms = _terms(models).astype(f32)[padded].reshape(-1, _LANES, STATES * 8)
    blocks = terms.transpose(0, 2, 1).copy().reshape(len(terms), -1)
    points = sequences.values.astype(f32)
    scores = np.empty((len(sequences), len(padded)), f32)

    def work(start: int, stop: int) -> None:
        _forward(sequences.starts[start : stop + 1], points, blocks, scores[start:stop])

    map_chunks(work, len(sequences), _SEQUENCES_PER_CHUNK)
    return scores[:, : len(models)]


ENGINE = HmmEngine(fit, score_own, score)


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
def _log_add(a: f32, b: f32) -> f32:
    """log(exp(a) + exp(b)) to within 2e-5, in arithmetic that vector instructions have.

    With d = |a - b| it is max(a, b) + 2·atanh(1 / (2·exp(d/8)⁸ + 1)). Both functions are Taylor
    series whose last coefficient is raised a little to stand in for the terms left out.
    """
    high = a if a > b else b
    x = abs(a - b) * f32(1 / 8)
    x = x if x < 4 else f32(4)
    e = f32(1) + x * (f32(1) + x * (f32(1 / 2) + x * (f32(1 / 6) + x * f32(1 / 22))))
    e *= e
    e *= e
    z = f32(1) / (f32(2) * e * e + f32(1))
    q = z * z
    return high + z * (f32(2) + q * (f32(2 / 3) + q * (f32(2 / 5) + q * f32(2 / 6.5))))


@kernel
def _forward(starts: Longs, points: Array, blocks: Array, scores: Array) -> None:
    """The forward algorithm in logs, for each sequence under `_LANES` models at a time:

    f[t, s] = log(exp(f[t-1, s] + stay[s]) + exp(f[t-1, s-1] + enter[s])) + log N(point[t]; s)
    """
    f = np.empty((STATES + 1, _LANES), f32)  # f[0] is a state before the first
    p = np.empty((STATES, 8, _LANES), f32)  # a copy, which the compiler knows that f leaves alone
    for block in range(len(blocks)):
        for index in range(p.size):
            p.flat[index] = blocks[block, index]
        for row in range(len(starts) - 1):
            for index in range(f.size):
                f.flat[index] = 0 if index < _LANES else _NEVER
            for t in range(starts[row], starts[row + 1]):
                x, y = points[t, 0], points[t, 1]
                for back in range(STATES):
                    s = STATES - 1 - back
                    for lane in range(_LANES):
                        dx, dy = x - p[s, _X, lane], y - p[s, _Y, lane]
                        emit = p[s, _PEAK, lane] + p[s, _YY, lane] * dy * dy
                        emit += (p[s, _XX, lane] * dx + p[s, _XY, lane] * dy) * dx
                        stay = f[s + 1, lane] + p[s, _STAY, lane]
                        f[s + 1, lane] = _log_add(stay, f[s, lane] + p[s, _ENTER, lane]) + emit
                for lane in range(_LANES):
                    f[0, lane] = _NEVER
            for lane in range(_LANES):
                total = f[1, lane]
                for s in range(2, STATES + 1):
                    total = _log_add(total, f[s, lane])
                scores[row, block * _LANES + lane] = total / (starts[row + 1] - starts[row])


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
                odds = math.exp(-abs(stay - enter))
                came[t, state] = (1.0 if stay > enter else odds) / (1 + odds)
                emit = p[_PEAK] + p[_XX] * dx * dx + p[_XY] * dx * dy + p[_YY] * dy * dy
                f[state + 1] = (stay if stay > enter else enter) + math.log(1 + odds) + emit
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
