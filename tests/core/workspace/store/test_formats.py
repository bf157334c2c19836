import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from pathlens.core.errors import WorkspaceError
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.import_report import review_of
from pathlens.core.workspace.importing.uploads import Upload
from pathlens.core.workspace.line_query import LineQuery
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.store.database import FORMAT_VERSION, Database
from pathlens.core.workspace.track_query import TrackQuery
from support.format_sample import SAMPLES

# Stops in the middle of an upgrade, with its changes already in the file, until it gets a line.
SLOW_UPGRADE = """
import sys
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.store import database

def slowly(connection, step=database.STEPS[-1]):
    step(connection)
    connection.execute("PRAGMA cache_size = 1")
    connection.execute("CREATE TABLE filler AS SELECT zeroblob(1000000)")
    print("upgrading", flush=True)
    input()

database.STEPS = (*database.STEPS[:-1], slowly)
Workspace(sys.argv[1])
"""


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(SAMPLES / "format-1.zip", tmp_path / "old")
    return tmp_path / "old"


@pytest.fixture
def format_2(tmp_path):
    shutil.unpack_archive(SAMPLES / "format-2.zip", tmp_path / "format-2")
    return tmp_path / "format-2"


@pytest.fixture
def upgrading(old):
    command, pipe = [sys.executable, "-c", SLOW_UPGRADE, old], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdout.readline() == "upgrading\n"
        yield process


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_workspace_of_every_format_opens_whole(version, tmp_path):
    shutil.unpack_archive(SAMPLES / f"format-{version}.zip", tmp_path / "old")
    assert_whole(Workspace(tmp_path / "old"))


def test_a_format_2_workspace_keeps_its_bus_lines(format_2):
    workspace = Workspace(format_2)
    query = LineQuery.from_params(workspace.runs.get("drawn").params)
    assert workspace.lines.known(query).lines[0].line.via == (3, 15)
    assert len(workspace.lines.existing("town", query.existing)) == 1


def test_a_format_2_workspace_keeps_what_was_said_of_a_camera(format_2):
    workspace = Workspace(format_2)
    labels = workspace.tracks.labels("scene")
    assert (labels.accepted(), labels.dismissed()) == ({"0-02": "east"}, {"unusual 1-00"})
    assert [gate.name for gate in labels.gates()] == ["corner"]
    assert "3-02" not in workspace.tracks.tracks("scene").ids
    assert workspace.labelling.recordings("scene").rows() == [("scene", 11, 25, "08:00:00")]
    assert workspace.datasets.get("scene").batches[1].prefix == "later"


def test_a_format_2_workspace_keeps_what_checking_a_match_needs(format_2):
    workspace = Workspace(format_2)
    trips = review_of(workspace, "fleet").trips
    assert len(trips) == 6
    assert (trips.fixes.sizes > 1).all() and (trips.confidence > 0).all()
    assert workspace.datasets.get("fleet").batches[0].match_error > 0
    assert review_of(workspace, "town") is None


def test_an_upgraded_camera_takes_gates_and_mends_and_keeps_its_run(old):
    workspace = Workspace(old)
    workspace.tracks.labels("scene").set_gates(workspace.labelling.suggested_gates("scene"), "tab")
    workspace.labelling.drop("scene", ["3-02"], "tab")
    workspace.labelling.set_timing("scene", "tab", rate=25)
    assert workspace.labelling.counts("scene", 900).total == 11
    four = TrackQuery.from_params(workspace.runs.get("four").params)
    assert workspace.tracks.cell(four).group_count == 3


def test_an_upgraded_workspace_takes_bus_lines(old):
    service = Workspace(old).lines
    assert service.existing_networks("town") == []
    query = LineQuery.from_params([("dataset", "town"), ("k", "1"), ("walk", "100")])
    assert service.solve(query).riders > 0


def test_an_upgrade_that_is_killed_loses_nothing(old, upgrading):
    upgrading.kill()
    upgrading.wait()
    with closing(sqlite3.connect(old / "workspace.sqlite")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
    assert_whole(Workspace(old))


def test_those_who_open_an_old_workspace_at_once_upgrade_it_once(old, monkeypatch):
    both, upgrade = Barrier(2, timeout=30), Database._upgrade

    def together(*arguments):
        both.wait()  # each has seen the old format
        upgrade(*arguments)

    monkeypatch.setattr(Database, "_upgrade", together)
    with ThreadPoolExecutor(2) as pool:
        workspace, _ = pool.map(Workspace, [old, old])
    assert [name for name, _ in workspace.runs.get("four").params].count("run") == 1
    assert_whole(workspace)


def test_a_process_waits_for_the_upgrade_of_another(old, upgrading):
    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(Workspace, old)
        upgrading.communicate("\n")
    assert upgrading.returncode == 0
    assert_whole(opening.result())


def test_a_read_only_workspace_is_read_and_left_as_it_was(old, monkeypatch):
    before = {path: path.is_file() and path.read_bytes() for path in old.rglob("*")}
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions would not stop root
    workspace = Workspace(old)
    assert [run.name for run in workspace.runs.all()] == ["by app", "four"]
    assert workspace.routes.solve(RouteQuery("town", 2)).trips == 69
    assert workspace.routes.known(RouteQuery("town", 2))
    with pytest.raises(WorkspaceError, match="is read-only"):
        workspace.datasets.delete("town")
    with pytest.raises(WorkspaceError, match="is read-only"):
        Upload.begin(workspace)
    assert {path: path.is_file() and path.read_bytes() for path in old.rglob("*")} == before


def assert_whole(workspace):
    sizes = [(d.name, d.size) for d in workspace.datasets.all() if d.name != "fleet"]
    assert sizes == [("scene", 12), ("town", 69)]
    assert len(*workspace.routes.data("town").load_parts()) == 69

    by_app, four, *_ = workspace.runs.all()
    assert (by_app.name, by_app.starred, four.name) == ("by app", True, "four")
    routes = workspace.routes.known(RouteQuery.from_params(by_app.params)).routes
    assert workspace.routes.names(RouteQuery.from_params(by_app.params), routes)[0] == "Harbour"

    assert workspace.tracks.cell(TrackQuery.from_params(four.params)).group_count == 3
    assert workspace.tracks.sketch("scene")
    labels = workspace.tracks.labels("scene")
    assert labels.all() == {"0-00": "east", "0-01": "east"}
    assert labels.undo("tab") and labels.all() == {}
