import numpy as np

from pathlens.core.routes.lines.demand import Demand
from pathlens.core.routes.lines.search.smoothing import likely_trips

RNG = np.random.default_rng(0)
RANKS = RNG.uniform(0, 20_000, (60, 2))


def pairs_among_likely_trips(origins, destinations):
    """The share of likely trips that join two ranks which no real trip joins."""
    apart = np.hypot(*(RANKS[origins] - RANKS[destinations]).T)
    real = Demand(RANKS[origins], RANKS[destinations], 1.3 * apart, np.zeros(len(apart)))
    likely = likely_trips(
        real.take(np.flatnonzero(apart > 0)), 64_000, 400, np.random.default_rng(0)
    )
    assert len(likely) > 60_000
    assert np.allclose(likely.driven_m, 1.3 * np.hypot(*(likely.origins - likely.destinations).T))
    first, last = (
        np.linalg.norm(ends[:2_000, None] - RANKS, axis=2).argmin(axis=1)
        for ends in (likely.origins, likely.destinations)
    )
    return 1 - np.isin(first * 60 + last, origins * 60 + destinations).mean()


def test_trips_between_fixed_pairs_of_places_keep_their_pairs():
    origins = RNG.integers(30, size=600)
    assert pairs_among_likely_trips(origins, origins + 30) < 0.01


def test_trips_from_anywhere_to_anywhere_stand_for_pairs_not_yet_seen():
    assert pairs_among_likely_trips(*RNG.integers(60, size=(2, 600))) > 0.4
