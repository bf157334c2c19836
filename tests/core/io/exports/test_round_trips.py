"""What is exported imports again."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.io.exports.routes import TRIP_FORMATS, write_matches
from pathlens.core.io.geo.geodata import read_lines
from pathlens.core.io.trips import read_trips
from pathlens.core.roads.matching import match_trips
from support.drives import Streets, chessboard, drive, logged
from support.exports import export_of, write_routes, write_trips
from support.road_files import frame_of, read
from support.towns import grid_town, random_trips

ROADS = frame_of(grid_town(4)).query("source < target")
TOWN = read(ROADS.assign(id="-" + ROADS["id"])).network  # both directions of a road share an id
TRIPS = random_trips(TOWN, 3, seed=1)

texts = st.one_of(
    st.sampled_from(["007", "NA", "null", "-8.50", "1e5", "9223372036854775807", "2024-01-02"]),
    st.text("'=+-@,;\"<&\\ 0a東\n", min_size=1, max_size=6).filter(str.strip),
)
columns = st.lists(texts, min_size=3, max_size=3, unique=True)


def by_id(trips, *names):
    rows = trips.table.select("trip_id", *names).rows()
    return sorted(zip(rows, (path.tolist() for path in trips.paths), strict=True))


@pytest.mark.parametrize("suffix", TRIP_FORMATS)
@settings(max_examples=15)
@given(ids=columns, notes=columns)
def test_exported_trips_keep_ids_columns_paths_and_times(tmp_path_factory, suffix, ids, notes):
    path = tmp_path_factory.mktemp("trips") / f"out{suffix}"
    trips = replace(TRIPS, table=pl.DataFrame({"trip_id": ids, "=note": notes}))
    write_trips(path, export_of(TOWN, trips, selected=[0, 1, 2]))
    again = read_trips(path, TOWN).trips
    assert by_id(again, "=note") == by_id(trips, "=note")
    np.testing.assert_allclose(np.sort(again.started), np.sort(trips.started), rtol=0, atol=1e-3)


@given(ids=columns)
def test_written_matches_are_the_same_trips(tmp_path_factory, ids):
    path = tmp_path_factory.mktemp("matches") / "out.csv"
    trips = replace(TRIPS, table=pl.DataFrame({"trip_id": ids}))
    write_matches(path, TOWN, [trips])
    assert by_id(read_trips(path, TOWN).trips) == by_id(trips)


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".parquet"])
@settings(max_examples=8)
@given(names=columns)
def test_exported_routes_can_be_pinned_under_their_names(tmp_path_factory, suffix, names):
    path = tmp_path_factory.mktemp("routes") / f"out{suffix}"
    write_routes(path, export_of(TOWN, TRIPS, names, selected=[0, 2]))
    for route, (name, line) in zip([0, 2], read_lines(path), strict=True):
        assert name == names[route]
        np.testing.assert_allclose(line, TOWN.line_of(TRIPS.paths[route]), rtol=0, atol=1e-7)


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Kolkata", "UTC"])
@pytest.mark.parametrize("suffix", TRIP_FORMATS)
def test_other_tools_read_a_time_with_a_zone_as_the_same_instant(tmp_path, suffix, zone):
    instants = [datetime(2020, month, 1, 13, 30, tzinfo=UTC) for month in (1, 7, 12)]
    table = pl.DataFrame(
        {"trip_id": [*"abc"], "at": pl.Series(instants).dt.convert_time_zone(zone)}
    )
    path = tmp_path / f"out{suffix}"
    write_trips(path, export_of(TOWN, replace(TRIPS, table=table), selected=[0, 1, 2]))
    read_with = gpd.read_parquet if suffix == ".parquet" else gpd.read_file
    assert [pd.Timestamp(time) for time in read_with(path)["at"]] == instants
    if suffix == ".gpkg":
        with closing(sqlite3.connect(path)) as database:
            assert all(text.endswith("Z") for (text,) in database.execute("SELECT at FROM trips"))


@pytest.fixture(scope="module")
def driven():
    """A trip that the map cuts in two, one that comes from beyond it, and one that stays on it."""
    roads = Streets(chessboard()).network
    cut = drive((400, 550), (400, -150), (1000, -150), (1000, 550))
    gps = logged(cut, drive((-2000, 600), (700, 600)), drive((100, 0), (700, 0)))
    return roads, match_trips(roads, gps)


@pytest.mark.parametrize("suffix", TRIP_FORMATS)
def test_exported_trips_keep_their_pieces_and_true_ends(tmp_path, driven, suffix):
    roads, trips = driven
    write_trips(path := tmp_path / f"out{suffix}", export_of(roads, trips, selected=[0, 1, 2]))
    again = read_trips(path, roads).trips
    assert by_id(again) == by_id(trips)
    assert again.piece_counts.tolist() == [2, 1, 1]
    assert again.leaves_map.tolist() == [True, True, False]
    np.testing.assert_allclose(again.origins(roads), trips.origins(roads), rtol=0, atol=1e-7)
    np.testing.assert_array_equal([again.started, again.ended], [trips.started, trips.ended])


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".parquet"])
def test_no_line_is_drawn_across_a_gap(tmp_path, driven, suffix):
    roads, trips = driven
    write_trips(path := tmp_path / f"out{suffix}", export_of(roads, trips, selected=[0, 1, 2]))
    frame = (gpd.read_parquet if suffix == ".parquet" else gpd.read_file)(path)
    assert shapely.get_num_geometries(frame.geometry).tolist() == frame["pieces"].tolist()
    for line, piece in zip(shapely.get_parts(frame.geometry), trips.pieces, strict=True):
        np.testing.assert_allclose(line.coords, roads.line_of(piece), rtol=0, atol=1e-7)


def test_written_matches_have_a_row_per_piece_and_read_back_as_trips(tmp_path, driven):
    roads, trips = driven
    write_matches(path := tmp_path / "out.csv", roads, [trips])
    assert pl.read_csv(path)["trip_id"].to_list() == [0, 0, 1, 2]
    again = read_trips(path, roads).trips
    assert (by_id(again), again.piece_counts.tolist()) == (by_id(trips), [2, 1, 1])
