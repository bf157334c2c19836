from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.errors import InputError
from pathlens.core.tracks.grouping.grid import block_sizes, mislabelled, suggested_alpha
from pathlens.core.tracks.grouping.hierarchy import Hierarchy
from pathlens.core.tracks.settings import DISTANCES, PRESETS, TrackSettings
from pathlens.core.tracks.tracks import Tracks
from support.scenes import awkward_tracks, build_hierarchy, junction, tracks_of

DEFAULT = TrackSettings()
TRACKS, LABELS = junction()
any_settings = st.builds(TrackSettings, st.sampled_from(PRESETS), st.sampled_from(DISTANCES))


@pytest.fixture(scope="module")
def tree():
    return build_hierarchy(TRACKS, 20, DEFAULT)


def assert_same(ours, theirs):
    for name, values in vars(ours).items():
        np.testing.assert_array_equal(values, getattr(theirs, name))


def test_parts_lanes_directions_speeds_and_turns(tree):
    assert mislabelled(tree.cut_into(5), LABELS) == 0


def test_without_its_weight_speed_parts_nothing():
    groups = build_hierarchy(TRACKS, 20, TrackSettings(weights=(6, 0, 2, 2))).cut_into(4)
    assert mislabelled(groups, np.where(LABELS == 3, 0, LABELS)) == 0


def test_the_published_preset_parts_directions_and_turns():
    groups = build_hierarchy(TRACKS, 20, TrackSettings("published")).cut_into(3)
    assert mislabelled(groups, np.array([0, 0, 1, 0, 2])[LABELS]) == 0


def test_blocks_wider_than_a_lane_join_lanes(tree):
    beside = np.isin(LABELS, [0, 1])
    assert len(set(tree.cut(5)[beside])) == 2
    assert len(set(build_hierarchy(TRACKS, 200, DEFAULT).cut(5)[beside])) == 1


def test_a_larger_alpha_only_joins_groups(tree):
    cuts = [tree.cut(alpha) for alpha in (0, 1, 5, 20, np.inf)]
    assert [mislabelled(*pair) for pair in pairwise(cuts)] == [0] * 4
    assert (cuts[0].max(), cuts[-1].max()) == (len(TRACKS) - 1, 0)


@given(awkward_tracks, any_settings, st.sampled_from([1e-9, 0.5, 40, 1e9]))
def test_every_track_lands_in_one_of_exactly_so_many_groups(tracks, settings, w):
    tree = build_hierarchy(tracks, w, settings)
    assert tree.leaf_count == len({points.tobytes() for points in tracks.points})
    assert np.isfinite(tree.alphas).all()
    for count in range(1, tree.leaf_count + 1):
        groups = tree.cut_into(count)
        sizes = np.bincount(groups)
        assert (len(groups), len(sizes)) == (len(tracks), count)
        assert sizes.tolist() == sorted(sizes, reverse=True)
        assert ((tree.misfit(groups) >= 0) & (tree.misfit(groups) <= 1)).all()


@given(awkward_tracks, any_settings, st.randoms())
def test_the_order_of_tracks_changes_nothing(tracks, settings, random):
    order = np.array(random.sample(range(len(tracks)), len(tracks)))
    ours, theirs = (build_hierarchy(one, 20, settings) for one in (tracks, tracks.take(order)))
    np.testing.assert_array_equal(ours.leaves[order], theirs.leaves)
    np.testing.assert_array_equal(ours.merges, theirs.merges)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("unit", "origin"), [(1 / 1920, 0), (0.037, 5e5), (1000, -77)])
def test_units_and_origins_of_space_and_time_change_nothing(preset, unit, origin):
    settings = TrackSettings(preset)
    changed = Tracks(
        TRACKS.rows.with_columns(pl.col("x", "y") * unit + origin, pl.col("frame") / 25 + 1.7e9)
    )
    ours, theirs = (
        build_hierarchy(one, block_sizes(one)[2], settings) for one in (TRACKS, changed)
    )
    assert_same(ours, theirs)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    tracks, _ = junction(each=60)
    trees = []
    for threads in "13":
        monkeypatch.setenv("PATHLENS_THREADS", threads)
        trees.append(build_hierarchy(tracks, 20, DEFAULT))
    assert_same(*trees)


def test_a_wild_point_spoils_only_its_own_track():
    paths = [points.copy() for points in TRACKS.points]
    paths[0][5] = 1e9
    tracks = tracks_of(paths)
    groups = build_hierarchy(tracks, block_sizes(tracks)[2], DEFAULT).cut_into(6)
    assert mislabelled(groups, LABELS) == 0


def test_two_opposite_tracks_are_two_groups():
    tree = build_hierarchy(tracks_of([[(0, 0), (90, 5)], [(90, 5), (0, 0)]]), 3, DEFAULT)
    assert set(tree.cut(suggested_alpha(tree, DEFAULT))) == {0, 1}


def test_survives_being_stored(tree, tmp_path):
    np.savez(tmp_path / "tree.npz", **vars(tree))
    with np.load(tmp_path / "tree.npz") as stored:
        np.testing.assert_array_equal(Hierarchy(**stored).cut(5), tree.cut(5))


def test_splits_any_tracks_where_they_differ_most(tree):
    members = np.concatenate([np.flatnonzero(LABELS == 2)[:3], np.flatnonzero(LABELS == 4)])
    assert tree.split(members).tolist() == [1] * 3 + [0] * 12


def test_splits_tracks_that_share_a_leaf():
    profiles = np.array([[0.0], [0], [9], [1]])
    tree = Hierarchy(np.zeros(4, np.int32), np.empty((0, 2), np.int32), np.empty(0), profiles)
    assert tree.split([0, 1, 2, 3]).tolist() == [0, 0, 1, 0]
    assert sorted(tree.split([0, 1])) == [0, 1]


def test_moved_tracks_fit_worst_even_in_a_merged_group(tree):
    groups = np.where(LABELS == 4, 2, LABELS)
    moved = [np.flatnonzero(label == LABELS)[0] for label in (0, 1, 4)]
    groups[moved] = [1, 2, 3]
    assert set(np.argsort(-tree.misfit(groups))[:3]) == set(moved)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda tree: tree.cut_into(61), "1 to 60 groups"),
        (lambda tree: tree.cut_into(0), "1 to 60 groups"),
        (lambda tree: tree.cut(float("nan")), "Alpha must be"),
        (lambda tree: tree.split([3]), "at least two"),
        (lambda _: build_hierarchy(TRACKS, 0, DEFAULT), "above 0"),
        (lambda _: build_hierarchy(Tracks(TRACKS.rows.clear()), 20, DEFAULT), "no tracks"),
        (lambda _: TrackSettings(preset="paper"), "default, published"),
        (lambda _: TrackSettings(weights=(1, 2, -3, 4)), "four weights"),
        (lambda _: TrackSettings(distance="t", weights=(0, 1, 1, 1)), "position"),
    ],
)
def test_refuses_what_cannot_be_done(tree, ask, message):
    with pytest.raises(InputError, match=message):
        ask(tree)
