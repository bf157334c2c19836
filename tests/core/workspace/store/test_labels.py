from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.analysis.tracks.inspection import likely_mistakes, typical_tracks
from pathlens.core.analysis.tracks.regrouping import regrouped
from pathlens.core.errors import InputError
from pathlens.core.io.tracks import read_tracks
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.track_query import TrackQuery
from pathlens.core.workspace.tracks import ImportedLabels

FOUR_GROUPS = TrackQuery("scene", clusters=4)


@pytest.fixture
def labels(workspace, scene):
    return workspace.tracks.labels("scene")


def test_labels_and_their_history_outlive_the_process(labels):
    labels.label(["0-00", "0-01"], "east", "tab")
    labels.label(["0-01"], "odd", "tab")
    reopened = Workspace().tracks.labels("scene")
    assert reopened.all() == {"0-00": "east", "0-01": "odd"}
    assert reopened.undo("tab").description == "label odd"
    assert reopened.all() == {"0-00": "east", "0-01": "east"}
    assert reopened.next_steps("tab") == ("label east", "label odd")
    reopened.undo("tab")
    assert (reopened.all(), reopened.undo("tab")) == ({}, None)
    assert [reopened.redo("tab").description for _ in range(2)] == ["label east", "label odd"]
    assert reopened.redo("tab") is None


def test_a_label_keeps_its_digit_while_any_track_has_it(labels):
    labels.label(["0-00"], "east", "first")
    labels.label(["0-01"], "nrth", "second")
    labels.label(["0-02"], "7", "first")
    assert labels.shortcuts() == {"1": "east", "2": "nrth", "7": "7"}
    labels.label(["0-01"], "north", "second")
    labels.label_each({f"1-{n:02}": f"kind {n}" for n in range(12)}, "first")
    shortcuts = labels.shortcuts()
    assert (shortcuts["1"], shortcuts["2"], shortcuts["7"]) == ("east", "north", "7")
    assert len(set(shortcuts.values())) == 9


def test_undo_leaves_what_another_tab_did_since(labels):
    labels.label(["0-00", "0-01"], "east", "first")
    labels.label(["0-01", "0-02"], "bike", "second")
    labels.undo("first")
    assert labels.all() == {"0-01": "bike", "0-02": "bike"}


def test_tabs_that_label_at_once_lose_nothing(workspace, labels):
    ids = workspace.tracks.tracks("scene").ids.to_list()
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda track: labels.label([track], track, track), ids))
    assert labels.all() == {track: track for track in ids}


def test_groups_can_be_split_merged_and_moved_and_all_undone(workspace, labels):
    service = workspace.tracks
    before = service.cell(FOUR_GROUPS).groups
    members = [np.flatnonzero(before == group).tolist() for group in range(4)]
    service.split(FOUR_GROUPS, [members[1], members[2][:1]], "tab")
    split = service.cell(FOUR_GROUPS)
    assert set(split.groups[before == 1]) == {1, 2}
    assert split.colour_keys[[0, 1, 3, 4]].tolist() == [0, 1, 2, 3]
    service.merge(FOUR_GROUPS, members[0] + members[3], "tab")
    assert sorted(np.bincount(service.cell(FOUR_GROUPS).groups))[-1] == 24
    service.merge(FOUR_GROUPS, [5], "tab", "move")
    moved = service.cell(FOUR_GROUPS).groups
    assert (moved == moved[5]).sum() == 1
    assert service.cell(replace(FOUR_GROUPS, clusters=3)).group_count == 3
    assert [labels.undo("tab").description for _ in range(3)] == ["move", "merge", "split"]
    assert np.array_equal(service.cell(FOUR_GROUPS).groups, before)


def test_labelled_tracks_export_with_their_labels(workspace, labels, tmp_path):
    labels.label(["2-03"], "=west", "tab")
    workspace.tracks.export(tmp_path / "out.csv", FOUR_GROUPS, None)
    again = read_tracks(tmp_path / "out.csv")
    assert (again.tracks.ids.to_list(), again.labels) == (["2-03"], {"2-03": "=west"})


def test_another_tabs_edit_is_undone_and_redone_only_by_agreement(labels):
    labels.label(["0-00"], "east", "closed")
    labels.label_each({"0-00": "odd"}, "closed")
    labels.label(["1-00"], "north", "new")
    assert labels.undo("new").description == "label north"
    step = labels.next_step("new", undo=True)
    assert labels.undo("new") is labels.undo("new", step.id + 1) is None
    assert labels.undo("new", step.id).description == "import labels"
    assert (labels.all(), labels.undo("new", step.id)) == ({"0-00": "east"}, None)
    assert labels.redo("third") is None
    assert labels.redo("third", step.id) and labels.all() == {"0-00": "odd"}


def test_what_another_tab_undid_is_not_offered_after_a_later_edit(labels):
    labels.label(["0-00"], "east", "first")
    labels.undo("first")
    labels.label(["0-01"], "west", "second")
    assert labels.next_steps("second") == ("label west", None)
    assert labels.redo("first")


def test_an_import_replaces_labels_only_when_told_to(workspace, labels):
    labels.label(["0-00", "0-01"], "east", "tab")
    known = {"0-00": "east", "0-01": "odd", "0-02": "odd", "stranger": "car"}
    assert labels.differing_from(known) == {"0-01": "east"}
    assert workspace.tracks.import_labels("scene", known, "tab") == ImportedLabels(2, 1)
    assert labels.all() == {"0-00": "east", "0-01": "east", "0-02": "odd"}
    labels.undo("tab")
    done = workspace.tracks.import_labels("scene", known, "tab", replacing=True)
    assert (done, labels.all()["0-01"]) == (ImportedLabels(3, 1), "odd")
    labels.undo("tab")
    assert labels.all() == {"0-00": "east", "0-01": "east"}


def test_a_wrong_label_is_the_likeliest_mistake_until_it_is_put_right(workspace, labels):
    service, ids = workspace.tracks, workspace.tracks.tracks("scene").ids

    def worst():
        analysis, cell = service.analysis(FOUR_GROUPS), service.cell(FOUR_GROUPS)
        return ids.gather(likely_mistakes(analysis, cell, service.label_of_each("scene"), 1)).item()

    labels.label_each({track: track[0] for track in ids} | {"2-05": "0"}, "tab")
    assert worst() == "2-05"
    labels.label(["2-05"], "2", "tab")
    labels.label(["1-01"], "3", "tab")
    assert worst() == "1-01"


def test_each_group_is_stood_for_by_one_of_its_own_tracks(workspace, scene):
    cell = workspace.tracks.cell(FOUR_GROUPS)
    typical = typical_tracks(workspace.tracks.analysis(FOUR_GROUPS), cell)
    assert cell.groups[typical].tolist() == [0, 1, 2, 3]


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from([None, "0", "a", "b"])), min_size=1))
def test_regrouping_parts_the_tracks_by_their_mark_or_else_their_group(tracks):
    groups = np.unique([group for group, _ in tracks], return_inverse=True)[1].astype(np.int32)
    marks = {str(track): mark for track, (_, mark) in enumerate(tracks) if mark}
    edited, keys = regrouped(groups, pl.Series(map(str, range(len(tracks)))), marks)
    names = [mark or group for group, mark in tracks]
    assert len(set(zip(names, edited, strict=True))) == len(set(names)) == len(keys)
    assert set(edited) == set(range(len(keys)))


def test_labels_of_other_tracks_are_refused(workspace, scene):
    with pytest.raises(InputError, match="None of the labels"):
        workspace.tracks.import_labels("scene", {"stranger": "car"})
