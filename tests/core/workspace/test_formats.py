import shutil

import pytest

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.database import FORMAT_VERSION
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.track_query import TrackQuery
from support.format_sample import SAMPLES


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_workspace_of_every_format_opens_whole(version, tmp_path):
    shutil.unpack_archive(SAMPLES / f"format-{version}.zip", tmp_path / "old")
    workspace = Workspace(tmp_path / "old")
    assert [(d.name, d.size) for d in workspace.datasets.all()] == [("scene", 12), ("town", 69)]
    assert len(*workspace.routes.data("town").in_turn()) == 69

    by_app, four = workspace.runs.all()
    assert (by_app.name, by_app.starred, four.name) == ("by app", True, "four")
    routes = workspace.routes.known(RouteQuery.from_params(by_app.params)).routes
    assert workspace.routes.names("town", routes)[0] == "Harbour"

    assert workspace.tracks.cell(TrackQuery.from_params(four.params)).group_count == 3
    assert workspace.tracks.sketch("scene")
    labels = workspace.tracks.labels("scene")
    assert labels.all() == {"0-00": "east", "0-01": "east"}
    assert labels.undo("tab") and labels.all() == {}
