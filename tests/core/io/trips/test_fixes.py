import io
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Transformer

from pathlens.core import limits
from pathlens.core.errors import AmbiguousInputError, InputError, LimitError
from pathlens.core.io.options import ReadOptions
from pathlens.core.io.tables import table as tables
from pathlens.core.io.trips import inputs, read_trips
from pathlens.core.io.trips.fixes import grouping
from support import REAL_DATA, needs_real_data
from support.towns import grid_town
from support.trip_files import FIXES, MORNING, assert_same_fixes, ids, read_text

TOWN = grid_town()
HEADER, *ROWS = FIXES.splitlines(keepends=True)
FRAME = pl.read_csv(io.StringIO(FIXES), try_parse_dates=True)
CLOCKS_GO_BACK = 1_729_990_800  # 2024-10-27, when 02:00 became 01:00 in Lisbon


@pytest.fixture
def clean(tmp_path):
    return read_text(tmp_path, FIXES, TOWN)


def test_a_clean_file(clean):
    assert clean.trips.table.to_dicts() == [
        {"trip_id": "NA", "kind": "app"},
        {"trip_id": "007", "kind": "rank"},
    ]
    assert clean.trips.fixes[1].tolist() == [[-8.6, 41.15], [-8.598, 41.151], [-8.596, 41.152]]
    assert (clean.trips.times - MORNING).tolist() == [3600, 3620, 0, 15, 30]
    assert clean.understood.columns == {"id": "trip_id", "time": "time", "x": "lon", "y": "lat"}
    assert clean.understood.time_zone == "Europe/Lisbon"
    assert clean.rejected.shape == (0, 2)


@pytest.mark.parametrize(
    "content",
    [
        FIXES.replace(",", ";").replace(".", ","),
        "Vehicle_ID,Timestamp,lng,Latitude,kind\n" + "".join(ROWS),
        "trip_id,time,lat,lon,kind\n" + "".join(ROWS),
        "".join(ROWS),
        FIXES.replace("time", "Zeit"),
        HEADER + "".join(ROWS[::-1] + ROWS),
        FIXES.replace("time", "date,time").replace("14 1", "14,1"),
        FIXES.replace("2024-03-14", "14/03/2024"),
        FIXES.replace("lon,lat", "geometry").replace("-8", "POINT (-8").replace(",41", " 41")
        .replace(",rank", "),rank").replace(",app", "),app"),
        FIXES + "Total,,-42.98,205.7,\n",
    ],
    ids=["decimal commas", "names", "swapped", "no header", "unusual time", "shuffled twice",
         "date column", "day first", "WKT", "totals"],
)  # fmt: skip
def test_ordinary_files_give_the_clean_result(tmp_path, clean, content):
    assert_same_fixes(read_text(tmp_path, content, TOWN), clean)


def test_parquet_excel_and_frames_give_the_clean_result(tmp_path, clean):
    FRAME.write_parquet(tmp_path / "[1].parquet")
    FRAME.write_excel(tmp_path / "t.xlsx")
    frame = FRAME.to_pandas()
    shapes = gpd.points_from_xy(frame.pop("lon"), frame.pop("lat"), crs=4326)
    points = gpd.GeoDataFrame(frame, geometry=shapes).to_crs(32629)
    points.to_parquet(tmp_path / "geo.parquet")
    files = [tmp_path / name for name in ("[1].parquet", "t.xlsx", "geo.parquet")]
    for source in (*files, FRAME, FRAME.to_pandas().set_index("time"), points):
        assert_same_fixes(read_trips(source, TOWN), clean)


def test_movingpandas_collections_keep_their_zone(clean):
    def trajectory(name, rows):
        shapes = gpd.points_from_xy(rows["lon"], rows["lat"], crs=4326)
        frame = gpd.GeoDataFrame(geometry=shapes, index=pd.DatetimeIndex(rows["time"]))
        return SimpleNamespace(id=name, to_point_gdf=lambda: frame, df_orig_tz="Europe/Berlin")

    parts = [trajectory(*group) for group in FRAME.to_pandas().groupby("trip_id")]
    file = read_trips(SimpleNamespace(trajectories=parts, to_point_gdf=None))
    assert ids(file) == ids(clean)
    assert (file.trips.times == clean.trips.times - 3600).all()


def test_projected_coordinates_need_their_system(tmp_path, clean):
    x, y = Transformer.from_crs(4326, 32629, always_xy=True).transform(FRAME["lon"], FRAME["lat"])
    projected = FRAME.with_columns(lon=np.array(x), lat=np.array(y))
    with pytest.raises(AmbiguousInputError, match="--crs") as raised:
        read_trips(projected, TOWN)
    assert raised.value.option == "crs"
    swapped = projected.rename({"lon": "lat", "lat": "lon"})
    # The option may be meant for the network alone, with the trips in degrees.
    for frame in (projected, swapped, FRAME):
        assert_same_fixes(read_trips(frame, TOWN, ReadOptions(crs="EPSG:32629")), clean)


@pytest.mark.parametrize("names", ["lon,lat", "lat,lon"])
def test_a_town_across_the_180th_meridian(tmp_path, names):
    town = grid_town(origin=(179.995, -16.8))
    file = read_text(
        tmp_path, f"id,{names}\n1,179.999,-16.8\n1,180.001,-16.8\n1,-179.998,-16.8", town
    )
    assert file.trips.fixes.values[:, 0] == pytest.approx([179.999, -179.999, -179.998])


def test_bad_rows_are_rejected_with_a_reason_and_their_trip_is_kept(tmp_path, clean):
    time = "2024-03-14 10:00:05"
    bad = [
        f"lost,{time},0,0",
        f"007,{time},,41",
        f"007,{time},-8,99",
        "007,,-8,41",
        f",{time},-8,41",
    ]
    file = read_text(tmp_path, FIXES + "\n".join(bad), TOWN)
    assert (ids(file), file.trips.fixes.sizes.tolist()) == (["NA", "007", "lost"], [2, 3, 0])
    assert file.rejected.columns == ["trip_id", "reason", "time", "lon", "lat", "kind"]
    assert file.rejected["reason"].n_unique() == len(file.rejected) == 5
    assert file.rejected.filter(trip_id="lost").row(0)[1:4] == ("the position is 0,0", time, "0")


def test_ids_come_out_as_they_went_in(tmp_path):
    names = ["7", "NA", "007", "null", "出租车", "1372636858620000589", "1372636858620000590"]
    rows = "".join(f"{name},-8.6,41.15\n" for name in names)
    assert ids(read_text(tmp_path, "id,lon,lat\n" + rows)) == names


@pytest.mark.parametrize(
    ("row", "roles"),
    [
        ("-8.6{n} 41.1 {n}", "x y time"),
        ("{n},-8.6{n},41.1", "time x y"),
        ("1372636858620000589,-8.6{n},41.1", "id x y"),
        ("7,{n},-8.6{n},41.1", "id time x y"),
        ("7,-8.6{n},41.1,171041040{n}000", "id x y time"),
    ],
)
def test_columns_with_no_header_are_told_by_their_cells(tmp_path, row, roles):
    file = read_text(tmp_path, "\n".join(row.format(n=n) for n in range(3)), TOWN)
    assert file.understood.columns == {role: str(n) for n, role in enumerate(roles.split(), 1)}


def test_vehicles_that_number_their_own_trips_stay_apart(tmp_path):
    file = read_text(tmp_path, "taxi,trip,t,x,y\na,1,1,1.5,2\nb,1,2,3.5,4\na,1,3,1.6,2\n")
    assert file.trips.table.rows() == [("1", "a"), ("1", "b")]
    assert file.trips.fixes.sizes.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FIXES.replace("trip_id", "Fahrt"), "--column id=Fahrt"),
        (FIXES.replace("lat,", "Breite,"), "--column y=NAME"),
        (FIXES.replace("03-14", "spring"), "--column time="),
        (FIXES.replace("2024-03-14", "03/04/2024"), "--date-order"),
        (FIXES.replace("007", "1.37264E+18"), "spreadsheet has rounded"),
        (FIXES.replace(",41", ",?41"), "not a number"),
        ("1,30,-8.6,41.1\n1,0,-8.5,41.1\n1,15,-8.4,41.1\n", "--column time=2"),
        (HEADER, "no rows"),
    ],
)
def test_what_is_in_doubt_names_the_way_out(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, content, TOWN)


def test_the_zone_is_the_option_then_the_network_then_the_place(tmp_path):
    def start(network=None, **options):
        return read_text(tmp_path, FIXES, network, **options).trips.times.min() - MORNING

    assert (start(), start(grid_town(origin=(2.3, 48.8)))) == (0, -3600)
    assert start(TOWN, time_zone="Asia/Tokyo") == -9 * 3600


def log_through_clock_change(first, last, step):
    moments = CLOCKS_GO_BACK + np.arange(first, last, step)
    local = [datetime.fromtimestamp(n, ZoneInfo("Europe/Lisbon")) for n in moments.tolist()]
    times = [f"{moment:%F %T}" for moment in local]
    return moments, pl.DataFrame({"time": times, "lon": -8.6 + moments % 10**5 / 1e6, "lat": 41.15})


@pytest.mark.parametrize(
    ("first", "last"), [(-600, 500), (-4000, -3000), (3000, 4000), (-4000, 700)]
)
def test_clocks_going_back_in_mid_trip(first, last):
    moments, log = log_through_clock_change(first, last, 47)
    orders = [log, log.reverse()]
    if last - first < 3600:
        orders.append(log.sample(fraction=1, shuffle=True, seed=0))
    for rows in orders:
        assert read_trips(rows, TOWN).trips.times.tolist() == moments.tolist()


def test_a_log_through_both_passes_of_an_hour_needs_its_order():
    moments, log = log_through_clock_change(-5000, 5000, 60)
    assert read_trips(log, TOWN).trips.times.tolist() == moments.tolist()
    with pytest.raises(AmbiguousInputError, match="comes twice"):
        read_trips(log.sample(fraction=1, shuffle=True, seed=0), TOWN)


def test_times_with_no_date_run_through_midnight(tmp_path):
    file = read_text(tmp_path, "time,x,y\n23:59:50,-8.6,41.1\n00:00:10,-8.5,41.1\n", TOWN)
    assert np.diff(file.trips.times) == 20
    assert file.trips.fixes.firsts.tolist() == [[-8.6, 41.1]]


def test_without_times_the_order_is_the_files():
    lon = [-8.6, -8.4, -8.4, -8.5, -8.6]
    file = read_trips(pl.DataFrame({"id": "a", "time": None, "lon": lon, "lat": 41.1}))
    assert file.trips.fixes.values[:, 0].tolist() == [-8.6, -8.4, -8.5, -8.6]


@pytest.mark.parametrize("arrange", [lambda a: a, pl.DataFrame.reverse, lambda a: a.vstack(a)])
@pytest.mark.parametrize("minutes", [[0, 0, 0, 0, 1], [0, 1, 1, 2, 2]])
def test_times_without_seconds_get_a_note_and_lose_no_fix(arrange, minutes):
    lon, times = [-8.6, -8.4, -8.4, -8.3, -8.5], [f"2024-03-14 10:0{n}" for n in minutes]
    file = read_trips(arrange(pl.DataFrame({"id": "a", "time": times, "lon": lon, "lat": 41.1})))
    assert file.trips.fixes.values[:, 0].tolist() == lon
    assert any("lack the seconds" in note for note in file.understood.notes)


def test_shuffled_fixes_without_seconds_lead_onwards():
    steps = np.arange(40)
    log = pl.DataFrame({"t": MORNING + steps // 4 * 60, "lon": -8.6 + steps / 1000, "lat": 41.1})
    file = read_trips(log.sample(fraction=1, shuffle=True, seed=0))
    assert file.trips.fixes.values[:, 0].tolist() == log["lon"].to_list()


@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        ("Date,Hour", "%d/%m/%Y,%H:%M:%S"),
        ("Hora,Fecha", "%H:%M:%S,%d.%m.%Y"),
        ("Date,Hour", "45365,%T"),
        ("Date,Hour", "%Y%m%d,%T"),
        ("Day,Time", "%F,%I:%M:%S %p"),
        ("timestamp,Clock", "%F,%T"),
        ("Date,Time", "%F 00:00:00,1899-12-31 %T"),
        ("Date,Duration,Clock", "%F,00:%S:00,%T"),
        ("Date,Hour,Minute,Second", "%F,%H,%M,%S"),
    ],
)
def test_a_time_in_several_columns(tmp_path, clean, header, spelling):
    rows = [f"{trip},{time:{spelling}},{x},{y}" for trip, time, x, y, _ in FRAME.rows()]
    content = "\n".join([f"trip,{header},lon,lat", *rows])
    assert_same_fixes(read_text(tmp_path, content, TOWN), clean)


def test_spreadsheet_days_are_times_under_any_name(clean):
    days = pl.col("time").dt.epoch("s") / 86_400 + 25_569
    rows = FRAME.with_columns(days, trip_id=pl.Series(["007"] * 3 + ["NA"] * 2))
    assert_same_fixes(read_trips(rows.rename({"time": "Logged"}), TOWN), clean)


def test_dates_alone_get_a_note(tmp_path):
    file = read_text(tmp_path, "date,x,y\n2024-03-14,-8.6,41.1\n2024-03-14,-8.5,41.1\n", TOWN)
    assert any("no time of day" in note for note in file.understood.notes)


def fleet(name, values):
    """Two drivers, each with twice six fixes."""
    rows = {"Driver": np.repeat([1, 2], 12), name: np.repeat(values, 6), "t": range(24)}
    return pl.DataFrame(rows).with_columns(lon=-8.6 + pl.col("t") / 1000, lat=41.1)


def test_bookings_are_the_trips_of_their_drivers():
    trips = read_trips(fleet("Booking", list("abcd"))).trips
    assert trips.table.rows() == [("a", 1), ("b", 1), ("c", 2), ("d", 2)]
    assert not trips.are_logs


@pytest.mark.parametrize(("name", "values"), [("Fahrt", "abcd"), ("Job", "1212")])
def test_a_column_that_may_hold_a_vehicles_trips_is_asked_about(name, values):
    rows = fleet(name, list(values))
    with pytest.raises(AmbiguousInputError, match=f"id={name} --column vehicle=Driver"):
        read_trips(rows)
    for columns, count in [({"id": name, "vehicle": "Driver"}, 4), ({"id": "Driver"}, 2)]:
        assert len(read_trips(rows, None, ReadOptions(columns=columns)).trips) == count


@pytest.mark.parametrize(
    ("name", "values"),
    [("trip_status", list("abab")), ("depot", list("aabb")), ("fuel", [0.5, 0.4, 0.3, 0.2])],
)
def test_other_columns_leave_a_vehicles_log_whole(name, values):
    file = read_trips(fleet(name, values))
    assert (ids(file), file.trips.are_logs) == (["1", "2"], True)


def test_a_trip_with_no_usable_fix_is_counted_with_its_start_and_columns(tmp_path):
    rows = "x,2024-03-14 10:00:30,0,0,late\nx,2024-03-14 10:00:20,,,early\ny,,-8.6,41.15,app\n"
    trips = read_text(tmp_path, FIXES + rows, TOWN).trips
    assert trips.table.rows()[:2] == [("x", "early"), ("y", "app")]
    np.testing.assert_array_equal(trips.started - MORNING, [20, np.nan, 3600, 0])


def test_fixes_of_one_second_lead_onwards():
    lon = [-8.1, -8.2, -8.3, -8.4, -8.5]
    log = pl.DataFrame({"t": [0, 0, 9, 20, 20], "lon": lon, "lat": 41.1})
    assert read_trips(log.reverse()).trips.fixes.values[:, 0].tolist() == lon


def test_a_sequence_column_orders_fixes_and_a_flag_says_who_is_aboard(tmp_path):
    file = read_text(tmp_path, "seq,x,y,occupied\n3,3.5,1,\n1,1.5,1,0\n2,2.5,1,TRUE\n")
    assert file.trips.fixes.values[:, 0].tolist() == [1.5, 2.5, 3.5]
    assert file.trips.occupied.tolist() == [False, True, True]
    assert np.isnan(file.trips.times).all()


FIX = st.tuples(st.sampled_from(["1", "01", "b"]), st.integers(0, 30), st.integers(1, 9))


@given(st.lists(FIX, min_size=1, max_size=25, unique_by=lambda fix: fix[:2]), st.randoms())
def test_order_duplicates_and_batch_size_do_not_count(rows, random):
    messy = random.sample(rows * 2, 2 * len(rows))
    frame = pl.DataFrame(messy, ["trip", "t", "lon"], orient="row").with_columns(lat=1, at="t")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "BATCH_ROWS", 7)
        patch.setattr(inputs, "_JOINED_ROWS", 1)
        patch.setattr(grouping, "_FIXES_AT_A_TIME", 5)
        trips = read_trips(frame).trips
    names = trips.table["trip_id"].gather(trips.fixes.owners)
    read = list(zip(names, trips.times, trips.fixes.values[:, 0], strict=True))
    assert read == sorted(rows, key=lambda fix: (len(fix[0]), fix))
    assert trips.table["at"].to_list() == trips.times[trips.fixes.starts[:-1]].tolist()


def test_an_archive_with_a_file_per_trip(tmp_path):
    files = {
        "a/1.txt": "-8.6 41.15 5\n-8.5 41.15 9\n",
        "b/1.txt": "-8.4 41.15 7\n",
        "b/2.txt": "id,t,lon,lat\n1,4,-8.1,41\n2,5,-8.2,41\n3,6,-8.3,41\n",
        "b/empty.txt": "",
        "map.png": "not a table",
    }
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    file = read_trips(tmp_path / "t.zip", TOWN)
    assert ids(file) == ["2", "t.zip/a/1", "t.zip/b/1"]
    assert file.trips.times.tolist() == [4, 5, 6, 5, 9, 7]
    assert "hold no trips" in file.understood.notes[0]


def test_a_preview_and_the_limit_on_a_trip(tmp_path, clean, monkeypatch):
    assert len(read_trips(tmp_path / "trips.csv", max_rows=2).trips.times) == 2
    monkeypatch.setattr(limits, "FIXES_PER_TRIP", replace(limits.FIXES_PER_TRIP, most=2))
    with pytest.raises(LimitError, match="Trip 007"):
        read_trips(tmp_path / "trips.csv")


def test_a_csv_file_loads_no_heavy_library(tmp_path, clean):
    code = "import sys, pathlens.core.io.trips as t; t.read_trips(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, tmp_path / "trips.csv"], text=True
    )
    assert not {"pandas", "pyarrow", "numba", "shapely"} & set(loaded.split())


@needs_real_data
@pytest.mark.parametrize(
    ("path", "crs", "trips", "count"),
    [
        ("porto/trips_1500.csv.gz", None, 1500, 71_697),
        ("porto/trips_150.csv.gz", None, 150, 8_733),
        ("chicago/tracks_chicago.zip", "EPSG:32616", 889, 118_360),
        ("kubicka/kubicka_20.tar.gz", None, 20, 23_820),
        ("formats/tdrive", None, 4, 4_300),
        ("formats/korita-zbevnica.gpx", None, 4, 871),
    ],
)
def test_real_files(path, crs, trips, count):
    file = read_trips(REAL_DATA / "road" / path, None, ReadOptions(crs=crs))
    assert (len(file.trips), len(file.trips.times), len(file.rejected)) == (trips, count, 0)
    assert np.isfinite(file.trips.times).any()


@pytest.mark.parametrize("names", [["a", "b"], ["NA", "路线"], [str(n) for n in range(100)]])
def test_a_column_called_id_names_the_trips_when_its_values_come_again(names):
    rows = [f"{name},{n},-8.6,41.15" for n, name in enumerate(names * 3)]
    content = "\n".join(["id,time,lon,lat", *rows]).encode()
    found = read_trips(pl.read_csv(content, infer_schema=False)).trips
    assert sorted(found.table["trip_id"]) == sorted(names)
