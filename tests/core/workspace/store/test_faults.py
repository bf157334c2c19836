"""Crashes and full disks. PATHLENS_KILLS=100 runs the long form."""

import os
import random
import subprocess
import sys
import time

import polars as pl
import pytest

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.route_query import RouteQuery
from support import busy_analyst
from support.files import write_matched, write_network
from support.towns import grid_town, random_trips

KILLS = int(os.environ.get("PATHLENS_KILLS", 6))


@pytest.fixture
def start(tmp_path, scene):
    town = grid_town()
    write_network(tmp_path / "roads.csv", town)
    write_matched(tmp_path / "trips.csv", random_trips(town, 200))
    write_matched(tmp_path / "more.csv", random_trips(town, 50, seed=1))
    command = [sys.executable, busy_analyst.__file__, tmp_path]
    return lambda *words: subprocess.Popen([*command, *words], stdout=subprocess.PIPE, text=True)


def assert_nothing_is_lost(said, folder):
    workspace = Workspace()
    kept = {
        "label": workspace.tracks.labels("scene").all(),
        "dataset": [dataset.id for dataset in workspace.datasets.all()],
        "run": [run.id for run in workspace.runs.all()],
    }
    for kind, name in (line.split()[:2] for line in said if line.endswith("\n")):
        assert kind not in kept or name in kept[kind]
    for dataset in workspace.datasets.all()[:4]:
        if dataset.kind == "trips":
            assert len(*workspace.routes.data(dataset.id).load_parts()) == dataset.size
            assert workspace.routes.solve(RouteQuery(dataset.id, 3)).trips in (200, 250)
    assert pl.read_csv(folder / "groups.csv").height == 48 * 20
    assert pl.read_csv(folder / "served.csv").height > 50
    assert (folder / "served.csv").read_text().endswith("\n")


def test_processes_killed_at_random_moments_lose_nothing(start, tmp_path):
    rng = random.Random(0)
    for turn in range(KILLS // 2):
        # Two at once, as when the dashboard and a command share a workspace.
        pair, said = [start(f"{turn}{side}") for side in "ab"], []
        for process in pair:
            while not (line := process.stdout.readline()).startswith("warm"):
                assert line, "the process ended by itself"
                said.append(line)
        for process in pair:
            time.sleep(rng.uniform(0, 0.4))
            assert process.poll() is None
            process.kill()
            with process:
                said += process.stdout.readlines()
        assert not [line for line in said if line.startswith("refused")]
        assert_nothing_is_lost(said, tmp_path)


@pytest.mark.parametrize("largest_file", [3_000, 20_000, 70_000])
def test_a_full_disk_gets_a_message_and_loses_nothing(start, tmp_path, largest_file):
    with start("full", str(largest_file)) as process:
        said = process.stdout.readlines()
    assert process.returncode == 0
    assert any(line.startswith("refused Cannot") for line in said)
    assert_nothing_is_lost(said, tmp_path)
