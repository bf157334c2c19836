import numpy as np
import pytest
from hypothesis import given

from pathlens.core.arrays import Ragged
from pathlens.core.tracks.hmm import sequences
from pathlens.core.tracks.scene import GRAIN, Scene
from support.scenes import awkward_tracks


def path(*points):
    return Ragged.of([points], float)


def test_blocks_follow_equation_8():
    points = path((0.0, 0.09, 0), (0.3, 0.31, 1), (-0.01, 0.1, 2))
    assert sequences.blocks(points, 0.1).values[:, :2].tolist() == [[1, 1], [4, 4], [0, 2]]


def test_a_gap_in_the_frames_is_no_burst_of_speed():
    steady = path(*((0.03 * tick, 0.04 * tick, tick) for tick in (0, 1, 2, 7, 8, 9)))
    np.testing.assert_allclose(sequences.block_speeds(steady, 0.01).rows.values[:, 0], 5)
    speeds = sequences.route_speeds(steady).rows.values[:, 0]
    np.testing.assert_allclose(np.exp(speeds), 0.05, rtol=0.02)


def test_headings_keep_their_direction():
    west = path((0.9, 0, 0), (0.5, 0, 1), (0.1, 0, 2))
    for headings in sequences.block_headings(west, 0.1), sequences.route_headings(west):
        np.testing.assert_allclose(headings.rows.values - [-1, 0], 0, atol=0.01)


def test_a_pause_does_not_move_the_points_of_a_route():
    pausing = path((0, 0, 0), (0.1, 0, 1), (0.1, 0, 2), (0.1, 0, 50), (1, 0, 51))
    np.testing.assert_allclose(sequences.routes(pausing, 5)[0, :, 0], np.arange(5) / 4, atol=1e-5)


@given(awkward_tracks)
def test_a_route_does_not_depend_on_the_tracks_beside_it(tracks):
    paths = Scene.of(tracks).paths(tracks)
    alone = [sequences.routes(paths.take([row]))[0] for row in range(len(paths))]
    np.testing.assert_array_equal(sequences.routes(paths), alone)


@given(awkward_tracks)
def test_resampling_interpolates_as_numpy_does(tracks):
    paths = Scene.of(tracks).paths(tracks)
    for own, found in zip(paths, sequences.resample(paths, 7), strict=True):
        steps = np.rint(np.hypot(*np.diff(own[:, :2], axis=0).T) / GRAIN) + 1
        arc = np.r_[0, np.cumsum(steps)]
        stops = np.rint(arc[-1] * np.linspace(0, 1, 7))
        expected = [np.interp(stops, arc, column) for column in own.T]
        np.testing.assert_allclose(found.T, expected, atol=1e-12)


@pytest.mark.parametrize("points", [1001, 2501])
def test_a_long_steady_track_keeps_its_speed_and_heading_when_thinned(points):
    steady = path(*((0.001 * tick, 0, tick) for tick in range(points)))
    speeds = sequences.block_speeds(steady, 0.01).rows.values[:, 0]
    np.testing.assert_allclose(speeds, 0.1, atol=0 if points == 1001 else 0.021)
    assert speeds.mean() == pytest.approx(0.1)
    assert sequences.block_headings(steady, 0.01).rows.values.tolist() == [[1, 0]] * 100


def test_short_tracks_repeat_their_own_steps():
    paths = Ragged.of([[(0, 0, 0)], [(0, 0, 0), (1, 0, 1), (4, 0, 2)], [(9, 9, 0)]], float)
    speeds = [row[:, 0].tolist() for row in sequences.block_speeds(paths, 1).rows]
    assert speeds == [[0] * 5, [1, 1, 1, 3, 3], [0] * 5]
