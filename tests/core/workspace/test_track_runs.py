from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.errors import InputError
from pathlens.core.tracks.settings import TrackSettings
from pathlens.core.workspace.compared import TrackResult, pane_result
from pathlens.core.workspace.track_query import TrackQuery

CELL = TrackQuery("scene", clusters=4)


@pytest.fixture
def service(workspace, scene):
    return workspace.tracks


def opened(run):
    return TrackQuery.from_params(run.params)


def looks(cell):
    return cell.groups.tolist(), cell.colour_keys.tolist()


def test_each_run_of_a_cell_opens_with_the_edits_that_it_was_saved_with(service):
    saved = []
    for name in ("plain", "merged", "split"):
        before = looks(service.cell(CELL))
        saved.append((service.save_run(name, CELL), before))
        assert looks(service.cell(CELL)) == before
        if name == "plain":
            service.merge(CELL, range(24), "tab")
        else:
            service.split(CELL, [range(24, 36), range(36, 48)], "tab")
    while service.labels("scene").undo("tab"):
        assert all(looks(service.cell(opened(run))) == cell for run, cell in saved)
    assert [service.cell(opened(run)).group_count for run, _ in saved] == [4, 3, 5]


def test_compare_exports_and_a_copy_of_a_run_have_its_groups(workspace, service, tmp_path):
    run = service.save_run("four", CELL)
    service.merge(CELL, range(24), "tab")
    assert len(pane_result(workspace, list(run.params)).clustering.clusters) == 4
    _, manifest = service.export(tmp_path / "out.csv", opened(run), range(48))
    assert pl.read_csv(tmp_path / "out.csv")["group"].n_unique() == 4
    assert run.command in manifest.read_text()
    copy = service.save_run("copy", opened(run))
    workspace.runs.delete(run.id)
    assert service.cell(opened(copy)).group_count == 4


def test_keeping_a_cell_saves_it_again_only_once_it_has_changed(workspace, service):
    first = TrackResult(workspace, CELL).keep("first")
    assert TrackResult(workspace, CELL).keep("again") == first
    service.merge(CELL, range(24), "tab")
    assert TrackResult(workspace, opened(first)).keep("again") == first
    assert TrackResult(workspace, CELL).keep("second").summary == "3 groups of 48 tracks"


def test_a_run_is_edited_only_by_giving_its_groups_back_to_its_cell(service):
    service.split(CELL, [range(12)], "tab")
    run = opened(service.save_run("five", CELL))
    with pytest.raises(InputError, match="keeps its groups"):
        service.merge(run, range(24), "tab")
    service.merge(CELL, range(30), "tab")
    edited = service.cell(CELL).groups
    assert looks(service.cell(service.restore(run, "tab"))) == looks(service.cell(run))
    service.labels("scene").undo("tab")
    assert np.array_equal(service.cell(CELL).groups, edited)


def test_a_name_is_enough_unless_it_is_shared_or_contradicted(service):
    cell = replace(CELL, settings=TrackSettings(distance="t"))
    run = service.save_run("mine", cell)
    assert service.spelled_out(TrackQuery("", run="mine")) == opened(run)
    assert service.analysis(TrackQuery("scene", run="mine")).settings == cell.settings
    with pytest.raises(InputError, match="not saved with clusters 3"):
        service.cell(TrackQuery("scene", clusters=3, run="mine"))
    service.save_run("mine", CELL)
    with pytest.raises(InputError, match=f"2 runs are called 'mine'.*{run.id}"):
        service.cell(TrackQuery("scene", run="mine"))
