"""Many likely trips from a few real ones.

Lines fitted to a few trips bend to reach each one, and carry fewer of tomorrow's. So the search
sees copies of the trips with their ends scattered. A small sample also shows well where trips start
and end, but poorly which start goes with which end. So some copies exchange destinations: as many
as best predicts trips that were held back.
"""

import numpy as np
import scipy
from numpy.random import Generator

from ....arrays import Floats
from ..demand import Demand

# An end is scattered by a share of the distance to its n-th nearest end: hardly at all at a taxi
# rank, and by up to a walk where ends are sparse.
_NEAREST_END, _SCATTER_SHARE = 12, 0.2
_EXCHANGE_ROUNDS = 16
_LENGTH_TOLERANCE = 2.2  # an exchange changes no trip's length by more than this factor
_MOST_EXCHANGED = 0.9
_MOST_HELD_BACK = 1_000
_FEWEST_HELD_BACK = 20
_ALIKE_WALKS = 1.5  # two trips are alike if their ends are about this near


def likely_trips(trips: Demand, count: int, walk_m: float, rng: Generator) -> Demand:
    """About `count` trips like these, which must be in random order and no more than that."""
    copies = count // len(trips)
    if copies < 2:
        return trips
    ends = np.hstack([trips.origins, trips.destinations])
    share = _share_to_exchange(ends, copies, walk_m, rng)
    likely = _scattered(ends, copies, walk_m, rng)
    chosen = rng.random(len(likely)) < share
    likely[chosen] = _exchanged(likely[chosen], rng)
    driven = np.tile(trips.driven_m / _apart(ends), copies) * _apart(likely)
    return Demand(likely[:, :2].copy(), likely[:, 2:].copy(), driven, np.full(len(driven), np.nan))


def _apart(ends: Floats) -> Floats:
    """Here and below, `ends` has a row per trip: the origin's x and y, then the destination's."""
    return np.sqrt((ends[:, 0] - ends[:, 2]) ** 2 + (ends[:, 1] - ends[:, 3]) ** 2)


def _scattered(ends: Floats, copies: int, walk_m: float, rng: Generator) -> Floats:
    places = ends.reshape(-1, 2)
    to_others = scipy.spatial.KDTree(places).query(places, [min(_NEAREST_END + 1, len(places))])[0]
    spread = np.minimum(_SCATTER_SHARE * to_others, walk_m)
    return np.reshape(places + spread * rng.standard_normal((copies, *places.shape)), (-1, 4))


def _exchanged(ends: Floats, rng: Generator) -> Floats:
    """The same places and similar lengths, in other pairs."""
    lengths = _apart(ends)
    origins, destinations = ends.view(np.complex128).T.copy()
    for _ in range(_EXCHANGE_ROUNDS):
        pairs = rng.permutation(len(ends))[: len(ends) // 2 * 2].reshape(2, -1)
        new, old = np.abs(origins[pairs] - destinations[pairs[::-1]]), lengths[pairs]
        fits = (new < old * _LENGTH_TOLERANCE) & (old < new * _LENGTH_TOLERANCE)
        pairs = pairs[:, fits.all(axis=0)]
        destinations[pairs] = destinations[pairs[::-1]]
    return np.column_stack([origins, destinations]).view(np.float64)


def _share_to_exchange(ends: Floats, copies: int, walk_m: float, rng: Generator) -> float:
    """The mixture of the two kinds of copy under which some held-back trips are likeliest."""
    held_back, others = np.split(ends, [min(len(ends) // 3, _MOST_HELD_BACK)])
    if len(held_back) < _FEWEST_HELD_BACK:
        return 0.0
    scattered = _scattered(others, copies // 2, walk_m, rng)
    as_paired, as_exchanged = (
        scipy.spatial.KDTree(likely).query_ball_point(
            held_back, _ALIKE_WALKS * walk_m, return_length=True
        )
        for likely in (scattered, _exchanged(scattered, rng))
    )
    shares = np.linspace(0, _MOST_EXCHANGED, 10)[:, None]
    likelihoods = np.log((1 - shares) * as_paired + shares * as_exchanged + 0.1).sum(axis=1)
    return float(shares[np.argmax(likelihoods), 0])
