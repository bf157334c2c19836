import numpy as np
import pytest

from pathlens.core.tracks.grouping.grid import mislabelled
from pathlens.core.tracks.grouping.hierarchy import grow
from pathlens.core.tracks.grouping.sample import TrackSample, place_tracks, sample_distances
from pathlens.core.tracks.settings import DISTANCES, PRESETS, TrackSettings
from support.scenes import junction, tracks_of

DEFAULT = TrackSettings()


def test_tracks_outside_the_sample_join_their_paths_in_any_order():
    tracks, labels = junction(each=130)
    tree = grow(TrackSample.of(tracks, DEFAULT, 60), 20)
    assert tree.leaf_count == 60
    assert mislabelled(tree.cut_into(5), labels) == 0
    backwards = tracks.take(np.arange(len(tracks))[::-1])
    np.testing.assert_array_equal(
        grow(TrackSample.of(backwards, DEFAULT, 60), 20).leaves[::-1], tree.leaves
    )


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("preset", PRESETS)
def test_distances_to_a_shortlist_are_those_of_the_square(preset, distance):
    sample = TrackSample.of(junction(each=15)[0], TrackSettings(preset, distance))
    metric = sample.metric(20)
    (chunk,) = sample.shortlisted(sample.paths, sample.profiles)
    listed = metric.to_known(chunk.paths, chunk.shortlists, chunk.shared)
    expected = np.take_along_axis(metric.square(), chunk.shortlists, axis=1)
    np.testing.assert_allclose(listed, expected, atol=1e-3)


def test_the_seed_picks_the_sample():
    tracks, _ = junction()
    picks = [
        set(sample_distances(tracks, 20, TrackSettings(seed=seed), 9)[0]) for seed in (0, 0, 1)
    ]
    assert picks[0] == picks[1] != picks[2]


def test_new_tracks_take_the_groups_of_their_paths():
    (known, groups), (new, expected) = junction(), junction(each=4, seed=1)
    np.testing.assert_array_equal(place_tracks(new, known, groups, 20, DEFAULT), expected)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_known_track_is_placed_in_its_own_group(preset):
    known, labels = junction()
    placed = place_tracks(known.take([7]), known, labels, 20, TrackSettings(preset))
    assert placed.tolist() == [labels[7]]


def test_distances_are_symmetric_and_smaller_within_a_path():
    tracks, labels = junction()
    picked, square = sample_distances(tracks, 20, DEFAULT, most=30)
    same = labels[picked, None] == labels[picked]
    np.testing.assert_array_equal(square, square.T)
    assert not square.diagonal().any()
    assert square[same].mean() < square[~same].min()


def test_published_distances_combine_as_in_equations_9_and_10():
    tracks, _ = junction(each=3)

    def square(distance="com", weights=(6, 2, 2, 2)):
        return sample_distances(tracks, 20, TrackSettings("published", distance, weights=weights))[
            1
        ]

    position, speed, orientation, ends = (square(weights=tuple(only)) for only in np.eye(4))
    models = 6 * position + 2 * speed + 2 * orientation
    assert [term.mean() for term in (position, speed, orientation, ends)] == pytest.approx([1] * 4)
    np.testing.assert_allclose(square("t"), position)
    np.testing.assert_allclose(square("hmm"), models / 10, rtol=1e-5)
    np.testing.assert_allclose(square("com"), (models + 2 * ends) / 12, rtol=1e-5)


def test_a_path_that_three_tracks_in_a_thousand_take_is_sampled():
    tracks, _ = junction(200)
    rare = [np.linspace((0, 500 + n), (600, 0), 20) for n in range(3)]
    for seed in range(3):
        sample = TrackSample.of(tracks_of([*tracks.points, *rare]), TrackSettings(seed=seed), 60)
        assert len(set(sample.picked)) == 60
        assert np.isin(sample.which[-3:], sample.picked).any()
