import numpy as np
import pytest

from pathlens.core.roads.fixes.smoothing import smoothed
from pathlens.core.roads.matching import match_trips
from support.drives import Streets, chessboard, drive, logged, wait

TOWN = Streets(chessboard())
CORNER = (50, 600), (800, 600), (800, 1350)
ROUND_THE_CORNER = TOWN.path(
    *[(x, 600) for x in range(0, 801, 200)], *[(800, y) for y in range(800, 1401, 200)]
)


def alone(points):
    return smoothed(points, np.arange(len(points)) == 0)


@pytest.mark.parametrize("every", [5, 40, 100])
def test_clean_fixes_stay_where_they_are(every):
    block = (0, 0), (200, 0), (200, 200), (0, 200)
    points = drive(*block * 4, every=every, noise=4)
    assert np.array_equal(alone(points), points)


def test_sparse_fixes_on_winding_streets_are_not_scatter():
    turns = np.tile([1.9, -1.4, 1.7, 1.5, -1.8], 6).cumsum()
    points = 220 * np.c_[np.cos(turns), np.sin(turns)].cumsum(axis=0)
    assert np.array_equal(alone(points), points)


def test_one_trip_is_never_smoothed_into_the_next():
    one, other = wait((0, 0), 60, 40), wait((150, 0), 60, 40, seed=1)
    together = smoothed(np.r_[one, other], np.isin(np.arange(120), (0, 60)))
    assert np.array_equal(together, np.r_[alone(one), alone(other)])


@pytest.mark.parametrize("interval", [5, 15, 60])
@pytest.mark.parametrize("noise", [20, 40, 60])
def test_a_parked_vehicle_goes_nowhere(noise, interval):
    for seed in range(5):
        points = np.r_[drive(*CORNER, noise=5), wait(CORNER[-1], 500, noise, seed)]
        matched = match_trips(TOWN.network, logged(points, interval=interval))
        assert TOWN.network.length_m[matched.paths.values].sum() == pytest.approx(1600, abs=201)


def test_a_noisy_fix_every_second_adds_no_loops():
    trips = [drive(*CORNER, every=8, noise=50, seed=seed) for seed in range(20)]
    matched = match_trips(TOWN.network, logged(*trips, interval=1))
    assert sum(path.tolist() == ROUND_THE_CORNER for path in matched.paths) >= 14
    assert matched.paths.sizes.max() <= len(ROUND_THE_CORNER) + 1
