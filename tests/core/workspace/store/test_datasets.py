import sqlite3
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.errors import InputError, WorkspaceError
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.importing.import_report import set_aside_rows
from support.files import gps_table, write_network
from support.towns import grid_town, random_trips

TOWN = grid_town()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_stored_trips_open_as_they_were_in_under_half_their_raw_size(workspace):
    trips = random_trips(TOWN, 100, longest=60).take(np.arange(5000) % 100)
    dataset = import_trips(workspace, TOWN, trips, "town")
    data = Workspace().routes.data("town")
    (stored,) = data.load_parts()
    assert stored.table.equals(trips.table)
    assert np.array_equal(stored.paths.values, trips.paths.values)
    assert np.array_equal(stored.started, trips.started)
    assert np.array_equal(data.network.lines.values, TOWN.lines.values)
    file = workspace.datasets.path(dataset.id, dataset.batches[0].files[0])
    assert file.stat().st_size < trips.paths.values.nbytes / 2
    assert dataset.time_zone == "Europe/Lisbon"


def test_the_report_accounts_for_every_trip(workspace, tmp_path):
    fixes = gps_table(TOWN, random_trips(TOWN, 20))
    fixes.vstack(fixes.head(1).with_columns(trip_id=pl.lit("lone"))).write_csv(tmp_path / "gps.csv")
    network = write_network(tmp_path / "roads.csv", TOWN)
    (batch,) = import_files(workspace, [tmp_path / "gps.csv"], network=[network]).batches
    assert (batch.read, batch.size, sum(batch.set_aside.values())) == (21, 20, 1)
    assert set_aside_rows(workspace, "gps")["trip_id"].to_list() == ["lone"]


def test_a_taken_name_overwrites_nothing(workspace, town):
    assert import_trips(workspace, TOWN, random_trips(TOWN, 5), "town").name == "town (2)"
    with pytest.raises(InputError, match="already called"):
        workspace.datasets.rename("town (2)", "town")
    assert workspace.datasets.get("town") == town


def test_a_failed_import_leaves_nothing(workspace, tmp_path):
    (tmp_path / "trips.txt").write_text("1\t99999\n")
    with pytest.raises(InputError, match="99999"):
        import_files(
            workspace, [tmp_path / "trips.txt"], network=[write_network(tmp_path / "n.csv", TOWN)]
        )
    assert workspace.datasets.all() == list(workspace.path.glob("datasets/*")) == []


def test_deleting_a_dataset_removes_its_files_and_labels(workspace, scene):
    workspace.tracks.labels("scene").label(["0-00"], "east", "tab")
    workspace.datasets.delete("scene")
    assert not list((workspace.path / "datasets").iterdir())
    with workspace.database.reading() as connection:
        assert connection.execute("SELECT count(*) FROM marks").fetchone() == (0,)


def test_a_workspace_of_a_newer_release_is_refused_untouched(workspace, town):
    with sqlite3.connect(workspace.path / "workspace.sqlite") as connection:
        connection.execute("PRAGMA user_version = 999")
    before = contents(workspace.path)
    with pytest.raises(WorkspaceError, match="newer pathlens"):
        Workspace()
    assert contents(workspace.path) == before


def test_a_record_cannot_name_a_file_outside_the_workspace(workspace, town):
    escaping = replace(town.batches[0], files=("../../../trips.parquet",))
    workspace.datasets.change("town", lambda dataset: replace(dataset, batches=(escaping,)))
    with pytest.raises(WorkspaceError, match="outside the workspace"):
        workspace.routes.data("town")
