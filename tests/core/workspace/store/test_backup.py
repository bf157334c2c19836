import pytest

from pathlens.core.errors import InputError, WorkspaceError
from pathlens.core.progress import reporting_to
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.route_query import RouteQuery


def test_a_backup_holds_what_was_committed_when_it_began(workspace, town, scene, tmp_path):
    workspace.tracks.labels("scene").label(["0-00"], "east", "tab")
    run = workspace.routes.save_run("two", RouteQuery("town", 2))
    with workspace.database.writing() as connection:
        connection.execute("DELETE FROM marks")
        workspace.back_up(tmp_path / "copy")
    copy = Workspace(tmp_path / "copy")
    assert (copy.datasets.all(), copy.runs.all()) == ([scene, town], [run])
    assert copy.tracks.labels("scene").all() == {"0-00": "east"}
    assert copy.routes.solve(RouteQuery("town", 3)).trips == 300
    assert copy.path.stat().st_mode & 0o777 == 0o700


def test_a_dataset_that_is_deleted_meanwhile_is_left_out(workspace, town, scene, tmp_path):
    def meanwhile(stage, *_):
        if stage == "Copying town":
            workspace.datasets.delete("town")

    with reporting_to(meanwhile):
        assert workspace.back_up(tmp_path / "copy") == [scene]
    assert [path.name for path in (tmp_path / "copy" / "datasets").iterdir()] == [scene.id]


def test_a_backup_is_whole_or_not_made(workspace, town, tmp_path):
    workspace.datasets.path(town.id, "network.parquet").unlink()
    with pytest.raises(WorkspaceError, match=r"network\.parquet, of town, is missing"):
        workspace.back_up(tmp_path / "backups" / "copy")
    assert not list((tmp_path / "backups").iterdir())


def test_a_backup_overwrites_nothing(workspace, town):
    with pytest.raises(InputError, match="exists already"):
        workspace.back_up(workspace.path)
