import pytest

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.files import import_files
from support.files import fan_of_tracks
from support.towns import grid_town, random_trips


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def town(workspace):
    return import_trips(workspace, grid_town(), random_trips(grid_town(), 300), "town")


@pytest.fixture
def scene(workspace, tmp_path):
    fan_of_tracks().write_csv(tmp_path / "scene.csv")
    return import_files(workspace, [tmp_path / "scene.csv"])
