"""Rows of one id are one trip only where they continue one another."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from pathlens.core.io.trips import inputs, read_trip_batches, read_trips
from pathlens.core.io.trips.fixes import assembly as fixes
from support.trip_files import MORNING, assert_same_fixes

DAY = 86_400


def drive(start=0, lat=41.15, day="Mon", name="1", key="trip_id"):
    """Twelve fixes, 15 s and 84 m apart."""
    steps = np.arange(12)
    times, lon = MORNING + start + 15 * steps, -8.6 + steps / 1000
    return pl.DataFrame({key: name, "time": times, "lon": lon, "lat": lat, "day": day})


@pytest.fixture
def saved(tmp_path):
    def save(*tables):
        paths = [tmp_path / f"{n}.csv" for n in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            table.write_csv(path)
        return paths

    return save


@pytest.mark.parametrize(
    "other",
    [{"start": DAY}, {"start": 1800}, {"start": 7, "lat": 41.2}, {"start": 200, "lat": 41.3}],
    ids=["next day", "later", "meanwhile elsewhere", "out of reach"],
)
def test_files_that_reuse_an_id_hold_separate_trips(saved, other):
    file = read_trips(saved(drive(day="Tue", **other), drive()))
    assert file.trips.table.rows() == [("1", "Mon"), ("1", "Tue")]
    assert file.trips.fixes.sizes.tolist() == [12, 12]
    assert "do not continue it: 1." in file.understood.notes[0]


def test_so_do_the_sheets_of_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        for rows in (drive(), drive(1800, day="Tue")):
            rows.write_excel(book, book.add_worksheet())
    assert read_trips(tmp_path / "t.xlsx").trips.table["day"].to_list() == ["Mon", "Tue"]


def test_in_one_file_a_trips_id_is_another_trips_after_hours():
    rows = pl.concat([drive(), drive(9000), drive(DAY, day="Tue")])
    trips = read_trips(rows).trips
    assert (trips.table["day"].to_list(), trips.fixes.sizes.tolist()) == (["Mon", "Tue"], [24, 12])
    assert len(read_trips(rows.rename({"trip_id": "vehicle_id"})).trips) == 1


@pytest.mark.parametrize("key", ["trip_id", "vehicle_id"])
@pytest.mark.parametrize(
    "parts",
    [np.s_[8:, :3, 3:8], np.s_[::2, 1::2], np.s_[:9, 4:], np.s_[:, :], np.s_[:11, 11:]],
    ids=["in turn", "interleaved", "overlapping", "twice", "one fix"],
)
def test_a_trip_or_log_that_runs_on_into_other_files_stays_whole(saved, key, parts):
    whole = drive(key=key)
    assert_same_fixes(read_trips(saved(*(whole[part] for part in parts))), read_trips(whole))


def test_a_trip_goes_on_from_where_it_waited(saved):
    later = drive()[6:].with_columns(pl.col("time") + 1800)
    assert len(read_trips(saved(drive()[:6], later)).trips) == 1


def test_rejected_rows_in_the_next_file_make_no_trip(saved):
    lost = drive(180)[:2].with_columns(lon=0, lat=0)
    assert len(read_trips(saved(drive(), lost, lost.with_columns(time=None))).trips) == 1


def test_without_times_only_the_place_tells(saved):
    one = drive().drop("time")
    assert len(read_trips(saved(one[:6], one[6:])).trips) == 1
    assert len(read_trips(saved(one, one)).trips) == 2


def test_overlapping_files_without_seconds_keep_a_standing_vehicles_fixes(saved):
    rows = drive().with_columns(pl.col("time") // 60 * 60, pl.col("lon").clip(-8.598))
    assert_same_fixes(read_trips(saved(rows, rows[:8])), read_trips(rows))
    assert len(read_trips(rows).trips.times) == 12


def test_batches_give_the_same_trips(saved, monkeypatch):
    monkeypatch.setattr(fixes, "FIXES_PER_BATCH", 10)
    monkeypatch.setattr(inputs, "_JOINED_ROWS", 1)
    monday, tuesday = (pl.concat(drive(start, name=n) for n in "abc") for start in (0, DAY))
    paths = saved(monday[::2], tuesday, monday[1::2])
    batches = [batch.trips for batch in read_trip_batches(paths)]
    assert [trips.fixes.sizes.tolist() for trips in batches] == [[12, 12]] * 3
    assert np.array_equal(np.concatenate([b.times for b in batches]), read_trips(paths).trips.times)


@pytest.mark.parametrize("cells", [{"polyline": "[[-8.6,41.15],[-8.5,41.15]]"}, drive()[:1, 1:4]])
def test_a_trip_in_both_csv_and_parquet_is_read_once(tmp_path, cells):
    rows = pl.DataFrame(cells).with_columns(trip_id=1, Seats=4)
    rows.write_csv(tmp_path / "a.csv")
    rows.select(rows.columns[::-1]).cast({"Seats": float}).write_parquet(tmp_path / "b.parquet")
    assert read_trips(tmp_path).trips.table.rows() == [("1", "4")]
