import csv
import json
import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from defusedxml import ElementTree
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.errors import InputError, PathlensError
from pathlens.core.io.exports.tracks import write_tracks
from pathlens.core.io.tracks import read_labels, read_tracks
from pathlens.core.tracks.tracks import Timing

NAMES = ["out.csv", "out.txt", "out.xml"]
BOX = ["left", "top", "width", "height"]
AWKWARD = ["007", "7", "NA", "9223372036854775809", "=1+1", "'=a", '<a b="&">', "a,\r\n\tb"]
words = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4
)
coordinates = st.just(0.0) | st.floats(1e-6, 1e7) | st.floats(-1e7, -1e-6)


@st.composite
def labelled_tracks(draw):
    shape = draw(st.sampled_from([["x", "y"], BOX, ["x", "y", *BOX], ["x1", "y1", "x2", "y2"]]))
    ids = draw(
        st.sets(words.filter(lambda id: id != "-1"), min_size=1, max_size=3)
        | st.sets(st.integers(0, 99).map(str), min_size=1, max_size=3)
    )
    first_frame = draw(st.integers(0, 1))
    rows = [
        {"id": id, "frame": frame, **{name: draw(coordinates) for name in shape}}
        | {"note": draw(st.none() | words)}
        for id in sorted(ids)
        for frame in sorted(draw(st.sets(st.integers(first_frame, 6), min_size=1, max_size=3)))
    ]
    tracks = read_tracks(pl.DataFrame(rows, schema_overrides={"note": pl.String})).tracks
    size = draw(st.sampled_from([None, (640, 480)]))
    tracks = replace(tracks, first_frame=first_frame, y_down=draw(st.booleans()), frame_size=size)
    tracks = replace(tracks, timing=draw(st.sampled_from([Timing(), Timing(rate=25, start=1e9)])))
    return tracks, draw(st.dictionaries(st.sampled_from(sorted(ids)), words))


def export(path, tracks, labels=None, **options):
    groups = np.arange(len(tracks), dtype=np.int32)
    manifest = {"w": np.float64(20), "alpha": 5}
    return write_tracks(
        path, tracks, groups=groups, labels=labels or {}, manifest=manifest, **options
    )


def tracks_of(**columns):
    points = {"id": ["R3", "R3", "R3", "R17"], "frame": [0, 1, 5, 9], "x": 1.5, "y": 2.0}
    return read_tracks(pl.DataFrame(points | columns)).tracks


@pytest.mark.parametrize("name", NAMES)
@given(data=labelled_tracks())
def test_what_is_exported_imports_again_unchanged(tmp_path_factory, name, data):
    tracks, labels = data
    path, _ = export(tmp_path_factory.mktemp("export") / name, tracks, labels)
    again = read_tracks(path)
    kept = tracks.rows.drop("note") if name == "out.txt" else tracks.rows
    assert again.tracks.rows.select(kept.columns).rows() == kept.rows()
    assert (again.labels, len(again.rejected)) == (labels, 0)
    for fact in ("y_down", "first_frame", "frame_size", "timing"):
        assert getattr(again.tracks, fact) == getattr(tracks, fact)


@pytest.mark.parametrize("name", NAMES)
def test_points_of_any_size_keep_every_digit(tmp_path, name):
    tracks = tracks_of(x=[6.123233995736766e-17, -1e-300, 0.1 + 0.2, 1.5e20])
    again = read_tracks(export(tmp_path / name, tracks)[0]).tracks
    assert again.points.values.tolist() == tracks.points.values.tolist()


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.xml"])
def test_csv_and_cvat_need_no_manifest(tmp_path, name):
    tracks = tracks_of(**{"kind": "car", "^a$": "b"})
    path, manifest = export(tmp_path / name, tracks, {"R3": "left"})
    manifest.unlink()
    assert read_tracks(path).tracks.rows.equals(tracks.rows)
    assert read_tracks(path).tracks.frame_size is None
    assert read_labels(path) == {"R3": "left"}


def test_a_zip_of_file_and_manifest_imports_as_it_is(tmp_path):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        for path in export(tmp_path / "out.txt", tracks_of(), {"R17": "left"}):
            archive.write(path, path.name)
    assert read_labels(tmp_path / "download.zip") == {"R17": "left"}


def test_mot_has_numbers_for_ids_and_one_class_and_counts_frames_from_one(tmp_path):
    path, manifest = export(tmp_path / "out.txt", tracks_of(), {"R17": "left"})
    lines = np.loadtxt(path, delimiter=",").tolist()
    assert [lines[0], lines[-1]] == [
        [1, 3, 1.5, 2, 0, 0, 1, 1, 1],
        [10, 17, 1.5, 2, 0, 0, 1, 1, 1],
    ]
    recorded = json.loads(manifest.read_text())
    assert (recorded["w"], recorded["alpha"], recorded["tracks"]) == (20, 5, 2)
    assert recorded["export"]["ids"] == {"3": "R3", "17": "R17"}
    assert recorded["export"]["track_labels"] == {"17": "left"}


def test_a_manifest_that_gives_labels_by_class_is_still_read(tmp_path):
    path, manifest = export(tmp_path / "out.txt", tracks_of())
    recorded = json.loads(manifest.read_text())
    del recorded["export"]["track_labels"], recorded["export"]["timing"]
    recorded["export"]["labels"] = {"1": "left"}
    manifest.write_text(json.dumps(recorded))
    assert read_tracks(path).labels == {"R3": "left", "R17": "left"}


def test_the_mot_archive_lists_its_labels_and_imports_again(tmp_path):
    tracks, labels = tracks_of(id=["0", "0", "0", "4"]), {"4": "左"}
    (path,) = export(tmp_path / "out.zip", tracks, labels)
    with zipfile.ZipFile(path) as archive:
        assert archive.read("gt/labels.txt").decode() == "(no label)\n左\n"
        lines = np.loadtxt(archive.open("gt/gt.txt"), delimiter=",")
    assert lines[:, [1, 7]].tolist() == [[1, 1], [1, 1], [1, 1], [2, 2]]
    again = read_tracks(path)
    assert again.tracks.rows.select(tracks.rows.columns).equals(tracks.rows)
    assert (again.labels, again.understood.notes) == (labels, ())
    assert read_labels(path) == labels


def test_a_label_of_two_lines_cannot_go_in_the_mot_archive(tmp_path):
    with pytest.raises(InputError, match="line break"):
        export(tmp_path / "out.zip", tracks_of(), {"R3": "a\nb"})
    assert not list(tmp_path.iterdir())


def test_every_cvat_shape_has_the_fixed_attributes(tmp_path):
    path, _ = export(tmp_path / "out.xml", tracks_of())
    shapes = ElementTree.parse(path).find("track")
    assert [[value.text for value in shape] for shape in shapes] == [["R3", "0"]] * 5


def test_whole_number_times_are_not_exported_as_frames(tmp_path):
    table = pl.DataFrame({"id": 1, "timestamp_ms": [0, 40, 1760], "x": 1, "y": 2})
    path, manifest = export(tmp_path / "out.csv", read_tracks(table).tracks)
    manifest.unlink()
    for source in (table, path):
        with pytest.raises(InputError, match="needs a video's frame numbers"):
            export(tmp_path / "out.txt", read_tracks(source).tracks)


def test_an_edited_mot_file_is_not_read_through_its_old_manifest(tmp_path):
    path, _ = export(tmp_path / "out.txt", tracks_of())
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_tracks(path).tracks.ids.to_list() == ["R3", "R17"]
    path.write_text("1,3,0,0,4,4,1,1,1\n")
    with pytest.raises(InputError, match="has changed since it was exported"):
        read_tracks(path)


def test_cvat_is_told_where_a_track_pauses_and_ends(tmp_path):
    path, _ = export(tmp_path / "out.xml", tracks_of(), {"R3": "left"})
    root = ElementTree.parse(path).getroot()
    first, last = (
        [(s.get("frame"), s.get("outside")) for s in track] for track in root.iter("track")
    )
    assert first == [("0", "0"), ("1", "0"), ("2", "1"), ("5", "0"), ("6", "1")]
    assert last == [("9", "0")]  # frame 10 may lie past the end of the video
    declared = {name.text for name in root.findall("meta/task/labels/label/name")}
    assert declared == {track.get("label") for track in root.iter("track")}


def test_a_label_cannot_run_as_a_formula_and_spares_the_files_own(tmp_path):
    path, _ = export(tmp_path / "out.csv", tracks_of(label="car"), {"R3": "=cmd()"})
    row = next(csv.DictReader(path.read_text().splitlines()))
    assert (row["label"], row["source_label"], row["group"]) == ("'=cmd()", "car", "0")


@pytest.mark.parametrize(
    "frames", [[0.5, 1, 2, 3], [1_700_000_000 + n for n in range(4)], [-1, 0, 1, 2]]
)
def test_times_go_to_csv_only(tmp_path, frames):
    tracks = tracks_of(frame=frames)
    for name in ("out.txt", "out.xml"):
        with pytest.raises(InputError, match="needs a video's frame numbers"):
            export(tmp_path / name, tracks)
    assert not list(tmp_path.iterdir())
    assert read_tracks(export(tmp_path / "out.csv", tracks)[0]).tracks.rows.equals(tracks.rows)


def test_a_failed_export_leaves_the_earlier_one(tmp_path):
    files = export(tmp_path / "out.xml", tracks_of(), {"R3": "left"})
    with pytest.raises(InputError, match="control character"):
        export(files[0], tracks_of(), {"R3": "a\x01"})
    assert sorted(tmp_path.iterdir()) == files
    assert read_labels(files[0]) == {"R3": "left"}


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("out.json", None, "Choose csv"),
        ("out.txt.gz", "mot", "would not be packed"),
        ("missing/out.csv", None, "Cannot write"),
    ],
)
def test_an_unusable_target_gets_a_plain_message(tmp_path, name, format, message):
    with pytest.raises(PathlensError, match=message):
        export(tmp_path / name, tracks_of(), format=format)
