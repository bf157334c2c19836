from datetime import datetime

import numpy as np
import polars as pl
import pytest

from support.scenes import traffic

MONDAY, MONDAY_LABELS = traffic(20, seed=1)
TUESDAY, TUESDAY_LABELS = traffic(20, seed=2)


@pytest.fixture(autouse=True)
def days(pathlens):
    labels = np.repeat(MONDAY_LABELS, MONDAY.points.sizes)
    MONDAY.rows.with_columns(label=labels).write_csv("monday.csv")
    TUESDAY.rows.with_columns(class_name=pl.lit("car")).write_csv("tuesday.csv")


def test_label_learns_from_a_table_a_dataset_or_an_export(pathlens):
    pathlens("import monday.csv --labels monday.csv --name camera")
    pathlens("tracks --dataset camera --export export.xml")
    for like in ("monday.csv", "camera", "export.xml"):
        pathlens(f"label tuesday.csv --like {like} -o out.csv")
        found = pl.read_csv("out.csv")
        assert found.columns == ["track_id", "label", "doubtful"]
        assert found["label"].to_list() == TUESDAY_LABELS
        assert found["doubtful"].mean() < 0.1


def test_count_by_labels_or_by_gates(pathlens):
    timing = "--fps 1 --start 2024-05-07T08:00"
    told = pathlens(
        f"count tuesday.csv --like monday.csv {timing} -o out.csv --per-track each.csv"
    ).err
    found = pl.read_csv("out.csv")
    assert found.columns == ["start", "label", "class", "count"]
    assert found.filter(start="2024-05-07T08:00:00", label="slow").select("class", "count").row(
        0
    ) == (
        "car",
        TUESDAY_LABELS[:90].count("slow"),
    )
    assert "Tracks counted: 100" in told and "only in part: 1" in told
    assert pl.read_csv("each.csv").row(1)[:4] == (
        1,
        "2024-05-07T08:00:10",
        TUESDAY_LABELS[1],
        "car",
    )

    pathlens("gates monday.csv -o gates.geojson")
    pathlens(f"count tuesday.csv --gates gates.geojson {timing} --every 1h -o out.csv --od od.csv")
    assert pl.read_csv("od.csv").rows() == [("top left", 20, 0, 60), ("top right", 0, 20, 0)]
    pathlens(f"count tuesday.csv --gates gates.geojson {timing} --from 8:15 -o out.csv")
    assert pl.read_csv("out.csv")["count"].sum() == 10


def test_a_workbook_has_dates_and_keeps_labels_as_text(pathlens):
    pl.read_csv("monday.csv").with_columns(label=pl.lit("=1+1 to start")).write_csv("odd.csv")
    pathlens("count odd.csv --fps 25 --start 2024-05-06T08:00 -o out.xlsx --per-track each.csv")
    sheets = pl.read_excel("out.xlsx", sheet_id=0)
    assert sheets["Counts"].rows() == [(datetime(2024, 5, 6, 8), "=1+1 to start", "all", 100)]
    assert sheets["Origin-destination"].to_dicts() == [{"origin": "=1+1", "start": 100}]
    assert len(sheets["Tracks"]) == 100


def test_review_lists_a_group_once_near_the_top_and_its_other_tracks_last(pathlens):
    rows, id = pl.read_csv("monday.csv"), pl.col("track_id")
    wrong = [n for n, label in enumerate(MONDAY_LABELS) if label == "west to south"][:12]
    rows = rows.with_columns(label=pl.when(id.is_in(wrong)).then(pl.lit("slow")).otherwise("label"))
    right = next(n for n in range(100) if n not in wrong)
    pl.concat([rows, rows.filter(id == right).with_columns(id + 1000)]).write_csv("faulty.csv")
    pathlens("review faulty.csv -o out.csv")
    found = pl.read_csv("out.csv")
    assert found.columns == ["track_id", "reason", "other_track_id"]
    assert found.row(1) == (right + 1000, "duplicate", right)
    assert sorted(found.filter(reason="label")["track_id"]) == wrong
    assert "counted: 100" in pathlens("count faulty.csv --fps 25 --mend").err


def test_a_camera_grows_by_appending_and_each_recording_has_its_start(pathlens):
    pathlens("import monday.csv --labels monday.csv --name camera --fps 25")
    assert "now holds 200" in pathlens("append camera tuesday.csv --start 2024-05-07T08:00").err
    assert "start of monday" in pathlens("count --dataset camera", fails=True).err
    pathlens("recordings --dataset camera --start 2024-05-06T08:00")
    pathlens("count --dataset camera --every 1d -o out.csv")
    assert pl.read_csv("out.csv")["count"].to_list().count(20) == 10
    assert "Took back 100 tracks" in pathlens("take-back camera").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("count tuesday.csv --like monday.csv", "Give it with --fps"),
        ("count tuesday.csv --fps 0", "above 0"),
        ("count tuesday.csv --fps 25 --start soon", "not a time"),
        ("count tuesday.csv --fps 25 --every often", "not an interval"),
        ("count tuesday.csv --fps 25 --class bus", "There are: car"),
        ("count tracks.csv --fps 25 --like monday.csv", "another scene"),
        ("count monday.csv tuesday.csv --fps 25 --start 08:00", "2 recordings"),
        ("label tuesday.csv --like tuesday.csv", "holds no labels"),
        ("label tuesday.csv --like nothing", "no file or dataset"),
        ("label tuesday.csv --labels strangers.csv", "None of the labels"),
        ("label tuesday.csv", "No track has a label"),
    ],
)
def test_what_cannot_be_done_gets_a_message_and_writes_nothing(pathlens, tmp_path, line, message):
    (tmp_path / "strangers.csv").write_text("track_id,label\nnobody,left\n")
    assert message in pathlens(f"{line} -o out.csv", fails=True).err
    assert not (tmp_path / "out.csv").exists()
