from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.errors import InputError
from pathlens.core.tracks.settings import TrackSettings
from pathlens.core.workspace.compared import TrackSide, side_of
from pathlens.core.workspace.track_query import TrackQuery

CELL = TrackQuery("scene", clusters=4)


@pytest.fixture
def desk(workspace, scene):
    return workspace.tracks


def opened(run):
    return TrackQuery.from_params(run.params)


def looks(cell):
    return cell.groups.tolist(), cell.colour_keys.tolist()


def test_each_run_of_a_cell_opens_with_the_edits_that_it_was_saved_with(desk):
    saved = []
    for name in ("plain", "merged", "split"):
        before = looks(desk.cell(CELL))
        saved.append((desk.save_run(name, CELL), before))
        assert looks(desk.cell(CELL)) == before
        if name == "plain":
            desk.merge(CELL, range(24), "tab")
        else:
            desk.split(CELL, [range(24, 36), range(36, 48)], "tab")
    while desk.labels("scene").undo("tab"):
        assert all(looks(desk.cell(opened(run))) == cell for run, cell in saved)
    assert [desk.cell(opened(run)).group_count for run, _ in saved] == [4, 3, 5]


def test_compare_exports_and_a_copy_of_a_run_have_its_groups(workspace, desk, tmp_path):
    run = desk.save_run("four", CELL)
    desk.merge(CELL, range(24), "tab")
    assert len(side_of(workspace, list(run.params)).clustering.clusters) == 4
    _, manifest = desk.export(tmp_path / "out.csv", opened(run), range(48))
    assert pl.read_csv(tmp_path / "out.csv")["group"].n_unique() == 4
    assert run.command in manifest.read_text()
    copy = desk.save_run("copy", opened(run))
    workspace.runs.delete(run.id)
    assert desk.cell(opened(copy)).group_count == 4


def test_keeping_a_cell_saves_it_again_only_once_it_has_changed(workspace, desk):
    first = TrackSide(workspace, CELL).keep("first")
    assert TrackSide(workspace, CELL).keep("again") == first
    desk.merge(CELL, range(24), "tab")
    assert TrackSide(workspace, opened(first)).keep("again") == first
    assert TrackSide(workspace, CELL).keep("second").summary == "3 groups of 48 tracks"


def test_a_run_is_edited_only_by_giving_its_groups_back_to_its_cell(desk):
    desk.split(CELL, [range(12)], "tab")
    run = opened(desk.save_run("five", CELL))
    with pytest.raises(InputError, match="keeps its groups"):
        desk.merge(run, range(24), "tab")
    desk.merge(CELL, range(30), "tab")
    edited = desk.cell(CELL).groups
    assert looks(desk.cell(desk.restore(run, "tab"))) == looks(desk.cell(run))
    desk.labels("scene").undo("tab")
    assert np.array_equal(desk.cell(CELL).groups, edited)


def test_a_name_is_enough_unless_it_is_shared_or_contradicted(desk):
    cell = replace(CELL, settings=TrackSettings(distance="t"))
    run = desk.save_run("mine", cell)
    assert desk.spelled_out(TrackQuery("", run="mine")) == opened(run)
    assert desk.study(TrackQuery("scene", run="mine")).settings == cell.settings
    with pytest.raises(InputError, match="not saved with clusters 3"):
        desk.cell(TrackQuery("scene", clusters=3, run="mine"))
    desk.save_run("mine", CELL)
    with pytest.raises(InputError, match=f"2 runs are called 'mine'.*{run.id}"):
        desk.cell(TrackQuery("scene", run="mine"))
