import re
import subprocess
from pathlib import Path

import polars as pl
import pytest

from pathlens.core.workspace import Workspace
from support.files import write_matched
from support.towns import grid_town, random_trips


@pytest.fixture
def town(pathlens):
    write_matched("more.csv", random_trips(grid_town(), 30, seed=1))
    pathlens("import trips.csv --network roads.csv --name town")


@pytest.mark.parametrize("k", [0, 999, 1001])
def test_a_bad_k_appends_nothing(pathlens, town, k):
    pathlens(f"append town more.csv -k {k}", fails=True)
    assert Workspace().datasets.get("town").revision == 1


def test_an_append_is_made_once_and_can_be_taken_back(pathlens, town):
    assert "now holds 230" in pathlens("append town more.csv").err
    assert "already holds these trips" in pathlens("append town more.csv").err
    assert "Took back 30 trips of more.csv. 'town' now holds 200" in pathlens("take-back town").err
    assert "no append" in pathlens("take-back town", fails=True).err


def test_a_backup_opens_as_a_workspace(pathlens, town):
    assert "Copied 1 dataset" in pathlens("backup copy").err
    assert pathlens("datasets --workspace copy").out == pathlens("datasets").out


def test_a_listed_command_reaches_a_shell_intact(pathlens, town):
    value = "kind=a\tb\nc 'd' \x1b[31m\r\x9b"
    params = [("dataset", Workspace().datasets.get("town").id), ("where", value)]
    Workspace().runs.save("odd", "routes", params, "", None)
    listed = pathlens("runs").out
    assert "\x1b" not in listed
    script = 'pathlens() { printf %s "$5"; }\n' + listed[listed.index("pathlens") :]
    assert subprocess.run(["sh", "-c", script], capture_output=True).stdout.decode() == value


def test_the_report_of_trips_adds_up_to_the_file(pathlens):
    fixes = pl.read_csv("gps.csv", infer_schema=False)
    lone = fixes.head(1).with_columns(trip_id=pl.lit("lone"))
    blank = fixes.head(2).with_columns(trip_id=pl.lit("blank"), lon=pl.lit(None, pl.String))
    pl.concat([fixes, lone, blank]).write_csv("gps.csv")
    told = pathlens("import gps.csv --network roads.csv").err
    assert "Read 202 trips: 200 kept, 2 set aside." in told
    for noun in ("Trips", "Rows"):
        assert sum(map(int, re.findall(rf"{noun} set aside .*: (\d+)", told))) == 2


def test_the_report_of_tracks_adds_up_to_the_file(pathlens):
    with Path("tracks.csv").open("a") as file:
        file.write("blank,1,,\nblank,2,,\n")
    assert "Read 49 tracks: 48 kept, 1 set aside." in pathlens("import tracks.csv").err
