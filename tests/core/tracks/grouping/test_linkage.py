from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from pathlens.core.tracks.grouping.linkage import conditional_complete, mean_shift


def plain_published_merges(distances, alpha):
    """Section 3.2, step by step: the number of merges before a condition fails."""

    def within(group):
        return np.mean([distances[pair] for pair in combinations(group, 2)] or [0])

    groups, increases = [[leaf] for leaf in range(len(distances))], []
    while len(groups) > 1:
        u, v = min(combinations(groups, 2), key=lambda pair: distances[np.ix_(*pair)].max())
        increase = within(u + v) - (len(u) * within(u) + len(v) * within(v)) / len(u + v)
        f = alpha / (0.01 * len(increases) + 1)
        if increases and (
            within(u + v) > f * np.mean([within(group) for group in groups if len(group) > 1])
            or increase > f * np.mean(increases[-10:])
        ):
            break
        groups = [group for group in groups if group not in (u, v)] + [u + v]
        increases.append(increase)
    return len(increases)


@given(st.integers(0, 10_000), st.sampled_from([1.5, 2, 3, 5, 10]))
def test_published_linkage_stops_where_the_plain_loop_stops(seed, alpha):
    points = np.random.default_rng(seed).standard_t(2, (16, 3))
    distances = cdist(points, points)
    made = np.count_nonzero(conditional_complete(distances).alphas <= alpha)
    assert made == plain_published_merges(distances, alpha)


def test_equal_tracks_do_not_block_published_merges():
    points = np.array([0, 0, 0, 0, 1, 2.1, 3.3, 90])[:, None]
    assert np.count_nonzero(conditional_complete(cdist(points, points)).alphas <= 10) == 6


def test_mean_shift_equals_moving_the_points_themselves():
    points = np.random.default_rng(0).normal(size=(250, 3))
    squares = cdist(points, points) ** 2
    reach = np.sort(squares)[:, 10]
    weights = np.exp(-squares / np.median(reach)) * (squares <= reach[:, None])
    moved = weights @ points / weights.sum(axis=1, keepdims=True)
    expected = np.sqrt(cdist(moved, moved) ** 2 + 0.1 * squares)
    np.testing.assert_allclose(mean_shift(np.sqrt(squares)), expected, atol=1e-4)
