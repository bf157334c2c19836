import random
import zipfile
from dataclasses import replace
from datetime import datetime, timedelta

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core import limits
from pathlens.core.errors import AmbiguousInputError, InputError, LimitError
from pathlens.core.io.options import ReadOptions
from pathlens.core.io.tracks import looks_like_tracks, read_labels, read_tracks

CLEAN = "track_id,frame,x,y\n2,0,1.5,2\n2,1,3,4.25\n10,5,7,8\n"
ROWS = [("2", 0, 1.5, 2.0), ("2", 1, 3.0, 4.25), ("10", 5, 7.0, 8.0)]


@pytest.fixture
def save(tmp_path):
    def save(text, name="tracks.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def places(file):
    return file.tracks.rows.select("track_id", "frame", "x", "y").rows()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffCamera 3\r\n\r\nTracker ID;Frame No;X (px);Y (px)\r\n10;5;7;8\r\n2;1;3;4,25\r\n"
        "2;0;1,5;2\r\n",
        "frame\tid\tcy\tcx\n0.0\t2\t2\t1.5\n1.0\t 2 \t4.25\t3\n5.0\t10\t8\t7\n",
    ],
)
def test_tables_as_people_save_them_give_the_same_tracks(save, text):
    assert places(read_tracks(save(text))) == ROWS


def test_parquet_workbooks_and_data_frames_read_like_csv(tmp_path):
    table = pl.DataFrame(ROWS, ["id", "frame", "x", "y"], orient="row")
    table.write_parquet(tmp_path / "a.parquet")
    table.write_excel(tmp_path / "a.xlsx")
    indexed = pd.DataFrame(ROWS, columns=table.columns).astype({"id": float}).set_index("id")
    for source in (tmp_path / "a.parquet", tmp_path / "a.xlsx", table, indexed):
        assert places(read_tracks(source)) == ROWS


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("left,top,width,height", "536.35,10,55.02,20"),
        ("x1,y1,x2,y2", "536.35,10,591.37,30"),
        ("bbox_xmin,bbox_ymin,bbox_xmax,bbox_ymax", "536.35,10,591.37,30"),
        ("x_center,y_center,w,h", "563.86,20,55.02,20"),
    ],
)
def test_every_spelling_of_a_box_gives_its_centre_without_float_noise(save, header, cells):
    rows = read_tracks(save(f"id,frame,{header}\n1,0,{cells}\n")).tracks.rows
    assert rows.row(0) == ("1", 0, 563.86, 20, 536.35, 10, 55.02, 20)


def test_x_and_y_beside_a_size_are_a_box_corner_only_on_request(save):
    path = save("id,frame,x,y,w,h\n1,0,10,20,4,6\n")
    assert places(read_tracks(path)) == [("1", 0, 10, 20)]
    corner = ReadOptions(columns={"left": "x", "top": "y"})
    assert places(read_tracks(path, corner)) == [("1", 0, 12, 23)]


def test_ids_and_other_columns_come_out_as_they_went_in(save):
    ids = ["7", "NA", "007", "null", "车辆", "9223372036854775809"]
    file = read_tracks(save("id,frame,x,y,lane\n" + "".join(f"{id},0,1,2,01\n" for id in ids)))
    assert sorted(file.tracks.ids) == sorted(ids)
    assert set(file.tracks.rows["lane"]) == {"01"}


def test_each_row_left_out_has_its_reason(save):
    extra = ",0,1,1\n2,soon,1,1\n2,7,,1\n2,8,inf,1\n2,1,3,4.25\n2,1,9,9\n"
    file = read_tracks(save(CLEAN + extra))
    assert places(file) == ROWS
    assert file.rejected.select("track_id", "reason", "frame").rows() == [
        (None, "no track id", "0"),
        ("2", "no readable frame or time", "soon"),
        ("2", "no readable position", "7"),
        ("2", "no readable position", "8"),
        ("2", "a duplicate row", "1"),
        ("2", "a second position of its track in one frame", "1"),
    ]


def test_boxes_with_id_minus_one_are_no_track(save):
    file = read_tracks(save(CLEAN + "".join(f"-1,0,{x},0\n" for x in range(20))))
    assert (places(file), file.left_out) == (ROWS, {})
    assert set(file.rejected["reason"]) == {"a detection with no track (id -1)"}
    assert len(read_tracks(save(CLEAN + "-1,0,1,1\n-2,0,1,1\n")).tracks) == 4


def test_tracks_with_no_usable_row_are_counted_by_reason(save):
    extra = "2,7,,1\n3,0,,1\n3,1,,1\n3,soon,1,1\n4,soon,1,1\n5,0,,\n,0,1,1\nTotal,9,9,9\n"
    left_out = read_tracks(save(CLEAN + extra)).left_out
    assert left_out == {"no readable position": 2, "no readable frame or time": 1}


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 5), min_size=1, max_size=10), st.integers())
def test_shuffled_and_repeated_rows_give_the_same_tracks(rows, seed):
    def read(rows):
        return read_tracks(pl.DataFrame(rows, ["id", "frame", "x", "y", "kind"], orient="row"))

    messy = rows + rows[::2]
    random.Random(seed).shuffle(messy)
    file = read(messy)
    assert file.tracks.rows.equals(read(rows).tracks.rows)
    assert len(file.tracks.rows) + len(file.rejected) == len(messy)


def test_recordings_run_together_in_one_table_are_refused(save):
    rows = "".join(f"1,{frame},{x},0\n" for frame in range(30) for x in (5, 500))
    with pytest.raises(InputError, match="Track 1 is in two places at frame 0"):
        read_tracks(save("id,frame,x,y\n" + rows))


@pytest.mark.parametrize(
    "times",
    [
        ["2024-03-01T23:59:59.5Z", "2024-03-02T00:00:00Z"],
        ["23:59:59.5", "00:00:00"],
        ["13/03/2024 10:00:00.5", "13/03/2024 10:00:01"],
        [datetime(2024, 3, 1), datetime(2024, 3, 1, microsecond=500_000)],
        [timedelta(seconds=2), timedelta(seconds=2.5)],
        [0.25, 0.75],
    ],
)
def test_times_stand_in_for_frames(times):
    tracks = read_tracks(pl.DataFrame({"id": 1, "time": times[::-1], "x": [2, 1], "y": 0})).tracks
    assert tracks.rows["x"].to_list() == [1, 2]
    assert tracks.frames[1] - tracks.frames[0] == 0.5


@pytest.mark.parametrize("thousand", ["1.000", "1,000"])
def test_frames_may_have_thousands_marks(save, thousand):
    file = read_tracks(save(f"id;frame;x;y\n1;999;1;1\n1;{thousand};2;2\nTotal;1.999;3;3\n"))
    assert file.tracks.frames.tolist() == [999, 1000]
    assert file.rejected["reason"].to_list() == ["a row of totals"]


def test_a_frame_that_may_be_a_time_is_asked_about(save):
    path = save("id,frame,x,y\n1,1.040,1,1\n1,1.080,2,2\n")
    with pytest.raises(AmbiguousInputError, match="--column time=frame"):
        read_tracks(path)
    tracks = read_tracks(path, ReadOptions(columns={"time": "frame"})).tracks
    assert tracks.frames.tolist() == [1.04, 1.08]


def test_a_box_that_lacks_a_side_names_it(save):
    with pytest.raises(AmbiguousInputError, match="no column for bottom"):
        read_tracks(save("id,frame,x1,y1,x2\n1,0,1,1,2\n"))


def test_a_missing_column_names_the_option_that_settles_it(save):
    path = save("2 0 1.5 2\n2 1 3 4.25\n10 5 7 8\n")
    with pytest.raises(AmbiguousInputError, match="--column id=POSITION"):
        read_tracks(path)
    options = ReadOptions(columns={"id": "1", "frame": "2", "x": "3", "y": "4"})
    assert places(read_tracks(path, options)) == ROWS


def test_a_table_with_no_usable_row_says_why(save):
    with pytest.raises(InputError, match=r"no tracks.*no readable position"):
        read_tracks(save("id,frame,x,y\n1,0,,\n"))
    with pytest.raises(InputError, match="no tracks"):
        read_tracks(save("id,frame,x,y\n"))


def test_parts_of_one_recording_are_joined(save):
    parts = [save("id,frame,x,y\n2,0,1.5,2\n", "a.csv"), save(CLEAN, "b.csv")]
    assert places(read_tracks(parts)) == ROWS


def test_separate_recordings_keep_their_tracks_apart(save):
    days = [save("id,frame,x,y\n2,0,9,9\n", "monday.csv"), save(CLEAN, "friday.csv")]
    assert read_tracks(days).tracks.ids.to_list() == ["friday/2", "monday/2", "friday/10"]


@pytest.mark.parametrize(("later", "tracks"), [(3, 2), (8, 2), (500, 4), (-500, 4)])
def test_ids_that_return_long_after_they_ended_are_other_tracks(save, later, tracks):
    def day(start):
        rows = (f"{n},{start + step},{step},{n}\n" for n in (1, 2) for step in range(3))
        return "id,frame,x,y\n" + "".join(rows)

    days = [save(day(1000), "monday.csv"), save(day(1000 + later), "tuesday.csv")]
    assert len(read_tracks(days).tracks) == tracks


@pytest.mark.parametrize(
    ("step", "later", "ids"), [(1, 86_400, ["7", "7~2"]), (1, 600, ["7"]), (7200, 28_800, ["7"])]
)
def test_an_id_that_returns_after_an_hour_is_a_new_track(save, step, later, ids):
    times = [1_714_978_800 + start + step * n for start in (0, later) for n in range(3)]
    file = save("id,timestamp,x,y\n" + "".join(f"7,{time},1,2\n" for time in times))
    assert read_tracks(file).tracks.ids.to_list() == ids


def test_an_archive_may_have_a_file_per_track_among_other_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("2.csv", "frame,x,y\n0,1.5,2\n1,3,4.25\n")
        archive.writestr("10.csv", "frame,x,y\n5,7,8\n")
        archive.writestr("labels.csv", "id,label\n2,left\n")
        archive.writestr("scene.jpg", b"\xff\xd8\0")
    file = read_tracks(tmp_path / "all.zip")
    assert places(file) == ROWS
    assert "labels.csv" in file.understood.notes[0]


def test_a_preview_reads_only_the_first_rows(save):
    assert places(read_tracks(save(CLEAN), max_rows=2)) == ROWS[:2]


def test_ground_plans_have_y_pointing_up(save):
    assert read_tracks(save(CLEAN)).tracks.y_down
    assert not read_tracks(save("id,frame,x,y\n1,0,-4,8\n1,1,-3,-2\n")).tracks.y_down


@pytest.mark.parametrize("limit", ["TRACKS", "TRACK_POINTS"])
def test_too_much_is_refused_by_name(save, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, replace(getattr(limits, limit), most=1))
    with pytest.raises(LimitError, match=r"limit of 1 .*tracks"):
        read_tracks(save(CLEAN))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (CLEAN, True),
        ("id,time,x,y\n1,0.0,320,200\n1,0.1,322,204\n", True),
        ("id,time,x,y\n1,0.0,0.31,0.5\n1,0.1,0.32,0.5\n", True),
        ("1,1,260,450,102,262,1,1,1\n", True),
        ("id,time,lon,lat\n1,0,-8.61,41.14\n", False),
        ("id,time,x,y\n1,0,-8.61,41.14\n1,15,-8.62,41.15\n", False),
        ("id,time,x,y\n1,0,444000,4636000\n", False),
        ("1,2008-02-02 15:36:08,116.51172,39.92123\n", False),
        ("1,1372636858,-8.61,41.14,30,180,1\n", False),
        ("trip_id,edges\n1,4 5 6\n", False),
        ("1 4 5 6 7 8 9 10\n2 3 4\n3 9 8 7 6 5 4 3 2 1 11 12\n", False),
        ("", False),
    ],
)
def test_camera_tracks_are_told_from_gps_trips(save, text, expected):
    assert looks_like_tracks([save(text)]) is expected


@pytest.mark.parametrize(
    "text",
    [
        "track_id,label\n007,left\nNA,右\n9,\n",
        "Label;Notes;ID\n left ;;007\n右;;NA\nleft;again;007\n",
        "007,left\nNA,右\n",
    ],
)
def test_labels_are_read_by_id(save, text):
    assert read_labels(save(text)) == {"007": "left", "NA": "右"}


def test_two_labels_for_one_track_are_refused(save):
    with pytest.raises(InputError, match='track 1 both "a" and "b"'):
        read_labels(save("id,label\n1,b\n1,a\n"))


def test_a_label_column_is_an_objects_class_unless_pathlens_wrote_it(save):
    file = read_tracks(save("track_id,frame,x,y,label\n1,0,1,2,car\n"))
    assert (file.labels, file.tracks.rows["label"].to_list()) == ({}, ["car"])
