"""A large table is previewed and imported while it is still being uploaded."""

import gzip
import io
import os

import pytest

from pathlens.core.errors import InputError
from pathlens.core.io import arriving
from pathlens.core.progress import Cancelled, reporting_to
from pathlens.core.workspace.importing import preview
from pathlens.core.workspace.importing.upload_import import import_upload
from pathlens.core.workspace.importing.uploads import Upload
from support.files import gps_table, write_network
from support.towns import grid_town, random_trips

TOWN = grid_town()
GPS = gps_table(TOWN, random_trips(TOWN, 400)).write_csv().encode()


def begun(workspace, name="gps.csv", content=GPS):
    """An upload that holds the roads and most of the trips, and what sends the rest."""
    upload, start = Upload.begin(workspace), len(content) - 1000
    write_network(upload.path("roads.csv"), TOWN)
    upload.receive(name, 0, io.BytesIO(content[:start]), len(content))
    upload.sort()
    return upload, lambda: upload.receive(name, start, io.BytesIO(content[start:]))


def when_waiting(action):
    actions = [action]
    return reporting_to(lambda stage, *_: "arrive" in stage and actions and actions.pop()())


@pytest.mark.parametrize("name", ["gps.csv", "gps.csv.gz"])
def test_the_preview_needs_the_start_and_the_import_waits_for_the_end(workspace, monkeypatch, name):
    monkeypatch.setattr(preview, "_POINTS", 100)
    content = gzip.compress(GPS, 0) if name.endswith("gz") else GPS
    upload, send_rest = begun(workspace, name, content)
    assert preview.preview_of(workspace, upload, upload.draft).is_ready
    assert upload.draft.holding("trips")[0].size == len(content)
    with when_waiting(send_rest):
        assert import_upload(workspace, upload).size == 400


def test_a_part_of_a_file_is_never_imported_as_the_whole(workspace):
    upload, _ = begun(workspace)
    os.utime(arriving.mark_of(upload.path("gps.csv")), (0, 0))
    with pytest.raises(InputError, match="stopped before its end"):
        import_upload(workspace, upload)
    upload.take(again := begun(workspace)[0])
    assert not again.folder.exists()
    with when_waiting(lambda: upload.remove(["gps.csv"])), pytest.raises(InputError, match="stop"):
        import_upload(workspace, upload)
    assert workspace.datasets.all() == [] and upload.names() == ["roads.csv"]


def test_the_wait_can_be_cancelled(workspace):
    def cancel():
        raise Cancelled

    upload, _ = begun(workspace)
    with when_waiting(cancel), pytest.raises(Cancelled):
        import_upload(workspace, upload)


def test_a_file_is_not_replaced_while_it_arrives_nor_waited_for_once_replaced(workspace):
    upload, send_rest = begun(workspace)
    shorter = Upload.begin(workspace)
    shorter.receive("gps.csv", 0, io.BytesIO(b"short"))
    with pytest.raises(InputError, match="still being uploaded"):
        upload.take(shorter)
    send_rest()
    upload.take(shorter)
    assert arriving.full_size(upload.path("gps.csv")) == len(b"short")
