import errno
import io
import os
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from pyproj import Transformer

from pathlens.core.errors import InputError, WorkspaceError
from pathlens.core.io.tables import json_records
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.importing.preview import preview_of
from pathlens.core.workspace.importing.upload_import import import_upload, plan_roads
from pathlens.core.workspace.importing.uploads import ABANDONED_AFTER_S, Upload, waiting_uploads
from support import REAL_DATA, needs_real_data
from support.files import fan_of_tracks, gps_table, write_matched, write_network
from support.road_files import frame_of
from support.towns import grid_town, random_trips

TOWN = grid_town()
GPS = gps_table(TOWN, random_trips(TOWN, 20)).write_csv()


def upload_with(workspace, files):
    upload = Upload.begin(workspace)
    for name, content in files.items():
        upload.receive(
            name, 0, io.BytesIO(content.encode() if isinstance(content, str) else content)
        )
    upload.sort()
    return upload


def kinds(upload):
    return {entry.name: (entry.guess, len(entry.files)) for entry in upload.draft.entries}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["..", "/", "\\", ".", "a", "C:", "\0", " ", "~"])).map("".join))
def test_no_name_leads_out_of_the_upload(workspace, name):
    upload = Upload.begin(workspace)
    before = set(workspace.path.parent.rglob("*"))
    try:
        upload.receive(name, 0, io.BytesIO(b"x"))
    except InputError:
        assert upload.names() == []
    made = set(workspace.path.parent.rglob("*")) - before
    assert all(upload.folder / "files" in path.parents for path in made)
    upload.discard()


def test_pieces_must_follow_one_another(workspace):
    upload = Upload.begin(workspace)
    upload.receive("a.csv", 0, io.BytesIO(b"one"))
    upload.receive("a.csv", 3, io.BytesIO(b"two"))
    with pytest.raises(InputError, match="a part of it is lost"):
        upload.receive("a.csv", 9, io.BytesIO(b"four"))
    assert upload.path("a.csv").read_bytes() == b"onetwo"


def test_a_disk_that_fills_gets_a_message(workspace, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", fill)
    with pytest.raises(WorkspaceError, match="No space left"):
        Upload.begin(workspace).receive("a.csv", 0, io.BytesIO(b"one"))


def test_abandoned_uploads_are_removed_and_others_wait(workspace):
    old, recent = (upload_with(workspace, {"gps.csv": GPS}) for _ in range(2))
    os.utime(old.folder, (0, old.folder.stat().st_mtime - ABANDONED_AFTER_S - 1))
    assert [upload.id for upload in waiting_uploads(workspace)] == [recent.id]
    assert not old.folder.exists()


def test_content_tells_what_a_file_is_whatever_its_name(workspace, tmp_path):
    files = {
        "a.csv": write_network(tmp_path / "a", TOWN).read_bytes(),
        "b.geojson": frame_of(TOWN).to_json(),
        "road survey.csv": GPS,
        "c.csv": write_matched(tmp_path / "c", random_trips(TOWN, 5)).read_bytes(),
        "street.csv": fan_of_tracks().write_csv(),
        "d.csv": "track_id,label\n1,left\n",
        "README.txt": "Hello",
        ".DS_Store": "",
    }
    guesses = {name: guess for name, (guess, _) in kinds(upload_with(workspace, files)).items()}
    assert guesses == {
        "a.csv": "network",
        "b.geojson": "network",
        "road survey.csv": "trips",
        "c.csv": "trips",
        "street.csv": "tracks",
        "d.csv": "labels",
        "README.txt": "unused",
    }


def test_a_file_per_trip_is_one_entry_apart_from_its_network(workspace, tmp_path):
    trips = gps_table(TOWN, random_trips(TOWN, 9)).partition_by("trip_id", include_key=False)
    files = {f"day/{n}.csv": trip.write_csv() for n, trip in enumerate(trips)}
    files["day/edges.csv"] = write_network(tmp_path / "edges", TOWN).read_bytes()
    upload = upload_with(workspace, files)
    assert kinds(upload) == {"day/0.csv": ("trips", 9), "day/edges.csv": ("network", 1)}
    assert import_upload(workspace, upload).batches[0].read == 9


def test_an_archive_of_trips_and_roads_is_unpacked_inside_the_upload(workspace, tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("../../gps.csv", GPS)
        archive.write(write_network(tmp_path / "edges", TOWN), "map/edges.csv")
    upload = upload_with(workspace, {"all.zip": packed.getvalue()})
    assert upload.names() == ["all.zip/gps.csv", "all.zip/map/edges.csv"]
    assert import_upload(workspace, upload).name == "all"


def test_of_two_networks_neither_is_picked_in_silence(workspace, tmp_path):
    roads = write_network(tmp_path / "roads", TOWN).read_bytes()
    upload = upload_with(workspace, {"gps.csv": GPS, "north.csv": roads, "south.csv": roads})
    with pytest.raises(InputError, match="each hold a whole network"):
        import_upload(workspace, upload)
    upload.correct({"kind.south.csv": "unused"})
    assert import_upload(workspace, upload).size == 20


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00\x01" * 50, b"a,b\n1,2\n", b"<x"])
@pytest.mark.parametrize(
    "name", ["bad.csv", "bad.zip", "bad.gpx", "bad.shp", "bad.jpg", "bad.parquet"]
)
def test_a_bad_file_is_a_problem_and_no_crash(workspace, name, content):
    upload = upload_with(workspace, {name: content})
    seen = preview_of(workspace, upload, upload.draft)
    assert not seen.is_ready
    assert seen.data.problem or seen.problem


def test_the_area_to_download_covers_a_lone_trip_late_in_a_large_file(workspace):
    rng, count = np.random.default_rng(0), 450_000
    lon, lat = rng.uniform(-8.6, -8.59, count), rng.uniform(41.15, 41.16, count)
    lon[-2] = -8.4
    fixes = {"trip_id": np.arange(count) // 100, "time": np.arange(count), "lon": lon, "lat": lat}
    plan = plan_roads(upload_with(workspace, {"gps.csv": pl.DataFrame(fixes).write_csv()}))
    assert plan.bounds[2] > -8.4


@needs_real_data
def test_chicago_asks_for_its_coordinates_and_then_lies_on_its_roads(workspace):
    files = {path.name: path.read_bytes() for path in (REAL_DATA / "road/chicago").iterdir()}
    upload = upload_with(workspace, files)
    assert preview_of(workspace, upload, upload.draft).roads.problem.option == "crs"
    seen = preview_of(workspace, upload, upload.correct({"crs": "EPSG:32616"}))
    assert seen.is_ready
    assert seen.share_on_network == 1


@pytest.mark.parametrize("is_zipped", [False, True])
def test_one_of_several_networks_can_be_chosen(workspace, tmp_path, is_zipped):
    towns = {"north.csv": grid_town(4), "south.csv": TOWN}
    files = {name: write_network(tmp_path / name, one).read_bytes() for name, one in towns.items()}
    if is_zipped:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        files = {"maps.zip": packed.getvalue()}
    upload = upload_with(workspace, {"gps.csv": GPS, **files})
    assert preview_of(workspace, upload, upload.draft).roads.problem.option == "network"
    for name, town in towns.items():
        draft = upload.correct({"network_file": "maps.zip/" * is_zipped + name})
        assert len(preview_of(workspace, upload, draft).network) == len(town)


def test_the_preview_counts_the_rows_that_a_choice_loses_and_names_the_country(workspace):
    rows = "".join(
        f"{day},{day:02}/03/2024 08:00:0{n},-8.6{n},41.15\n" for day in (4, 14) for n in range(3)
    )
    upload = upload_with(workspace, {"gps.csv": f"trip_id,time,lon,lat\n{rows}"})
    seen = preview_of(workspace, upload, upload.draft)
    assert (seen.data.loss, seen.place.region) == (None, "Portugal")
    loss = preview_of(workspace, upload, upload.correct({"date_order": "month-first"})).data.loss
    assert (sum(loss.reasons.values()), loss.rows_read, loss.is_whole) == (3, 6, True)


def test_an_append_stays_one_whatever_comes_with_it(workspace, tmp_path):
    roads = write_network(tmp_path / "roads", TOWN).read_bytes()
    town = import_upload(workspace, upload_with(workspace, {"gps.csv": GPS, "roads.csv": roads}))
    more = gps_table(TOWN, random_trips(TOWN, 5, seed=9)).write_csv()
    upload = upload_with(workspace, {"more.csv": more, "roads.csv": roads, "view.jpg": b""})
    upload.correct({"roads": town.id, "append": "yes"})
    upload.correct({"kind.roads.csv": "network"})
    with pytest.raises(InputError, match="keeps the dataset's roads"):
        import_upload(workspace, upload)
    upload.correct({"kind.roads.csv": None})
    import_upload(workspace, upload)
    assert [(one.id, one.revision) for one in workspace.datasets.all()] == [(town.id, 2)]


def test_a_later_recording_is_previewed_on_its_cameras_picture(workspace):
    Image.new("RGB", (600, 600), "teal").save(picture := io.BytesIO(), "PNG")
    files = {"monday.csv": fan_of_tracks().write_csv(), "view.png": picture.getvalue()}
    camera = import_upload(workspace, upload_with(workspace, files))
    upload = upload_with(workspace, {"tuesday.csv": fan_of_tracks(seed=1).write_csv()})
    assert preview_of(workspace, upload, upload.draft).picture is None
    assert preview_of(workspace, upload, upload.correct({"camera": camera.id})).picture.width == 600


def day_of_trips(day, seed):
    """Fixes under names that say nothing, in UTM, on a day as it is written."""
    fixes = gps_table(TOWN, random_trips(TOWN, 5, seed=seed))
    east, north = Transformer.from_crs(4326, 32629, always_xy=True).transform(*fixes["lon", "lat"])
    when = pl.from_epoch(fixes["time"] % 3600).dt.strftime(f"{day} %H:%M:%S")
    return pl.DataFrame({"who": fixes["trip_id"], "time": when, "e": east, "n": north}).write_csv()


def test_an_append_is_read_as_the_dataset_was_unless_it_says_otherwise(workspace, tmp_path):
    roads = write_network(tmp_path / "roads", TOWN).read_bytes()
    upload = upload_with(workspace, {"gps.csv": day_of_trips("14/03/2024", 1), "roads.csv": roads})
    upload.correct({"trips.id": "who", "trips.x": "e", "trips.y": "n", "crs": "EPSG:32629"})
    town = import_upload(workspace, upload)
    for seed, (day, order) in enumerate([("04/05/2024", "day"), ("05/20/2024", "month")], 2):
        (tmp_path / "more.csv").write_text(day_of_trips(day, seed))
        batch = append_trips(workspace, town.id, [tmp_path / "more.csv"]).batches[-1]
        assert (batch.size, batch.understood.date_order) == (5, f"{order}-first")


def test_json_is_parsed_once_from_upload_to_dataset_unless_it_is_replaced(
    workspace, tmp_path, monkeypatch
):
    parsed, values = [], json_records._values
    monkeypatch.setattr(json_records, "_values", lambda text: parsed.append(1) or values(text))
    fixes, roads = pl.read_csv(GPS.encode()), write_network(tmp_path / "roads.csv", TOWN)
    files = {"gps.jsonl": fixes.write_ndjson(), "roads.csv": roads.read_bytes()}
    upload = upload_with(workspace, files)
    assert preview_of(workspace, upload, upload.draft).is_ready
    fewer = fixes.filter(pl.col("trip_id") < 5).write_ndjson()
    (arrived := Upload.begin(workspace)).receive("gps.jsonl", 0, io.BytesIO(fewer.encode()))
    upload.take(arrived)
    upload.sort()
    assert preview_of(workspace, upload, upload.draft).is_ready
    assert (import_upload(workspace, upload).size, len(parsed)) == (5, 2)
