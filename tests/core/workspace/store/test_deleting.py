"""pathlens deletes only what it can prove that it made."""

import os
import subprocess
import sys

import pytest

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.uploads import waiting_uploads
from support.towns import grid_town, random_trips

KILLED_AT_WORK = """
import os
from pathlens.core.workspace import Workspace

workspace = Workspace()
with workspace.datasets.staging() as folder:
    for place in (folder, workspace.scratch()):
        (place / "half.parquet").touch()
    os._exit(0)
"""


def tidy_everything(workspace):
    """After every folder has grown old."""
    for path in workspace.path.rglob("*"):
        os.utime(path, (0, 0))
    import_trips(later := Workspace(), grid_town(), random_trips(grid_town(), 5), "new")
    later.scratch()
    waiting_uploads(later)


@pytest.mark.parametrize(
    "folder",
    [
        "datasets/20240301",
        "datasets/.partial-mine",
        "pathlens-scratch/mine",
        "pathlens-uploads/2024030120240301/files",
    ],
)
def test_a_folder_of_the_user_stays_whatever_its_name(workspace, folder):
    (workspace.path / folder).mkdir(parents=True)
    (file := workspace.path / folder / "trips.csv").touch()
    tidy_everything(workspace)
    assert file.exists()


def test_datasets_outlive_an_emptied_database(workspace, town):
    files = list(workspace.datasets.path(town.id).iterdir())
    (workspace.path / "workspace.sqlite").write_bytes(b"")
    tidy_everything(workspace)
    assert files and all(file.exists() for file in files)


def test_the_files_of_a_killed_process_go_and_those_of_a_live_one_stay(workspace):
    subprocess.run([sys.executable, "-c", KILLED_AT_WORK], check=True)
    assert len(list(workspace.path.rglob("half.parquet"))) == 2
    with workspace.datasets.staging() as folder:
        tidy_everything(workspace)
        assert folder.exists()
    assert not list(workspace.path.rglob("half.parquet"))


def test_deleting_a_dataset_leaves_other_files_in_its_folder(workspace, town):
    (notes := workspace.datasets.path(town.id, "notes.txt")).touch()
    workspace.datasets.delete("town")
    assert list(notes.parent.iterdir()) == [notes]


def test_deleting_a_dataset_follows_no_link(workspace, town):
    folder = workspace.datasets.path(town.id)
    folder.symlink_to(moved := folder.rename(folder.with_name("mine")))
    files = set(moved.iterdir())
    workspace.datasets.delete("town")
    assert set(moved.iterdir()) == files
