import zipfile

import geopandas as gpd
import numpy as np
import polars as pl
import pytest
import shapely

from pathlens.core.errors import InputError
from pathlens.core.io.geo.gtfs import read_existing
from support.bus_lines import street, town
from support.feeds import feed_tables, write_feed

EAST = town().junctions[street(9)]
TABLES = feed_tables()


def without(*names):
    return {name: table for name, table in TABLES.items() if name not in names}


def assert_directions(found, *expected):
    for points, wanted in zip(found.directions, expected, strict=True):
        assert points == pytest.approx(wanted, abs=1e-5)


def test_each_shape_is_a_direction_with_its_routes_name(tmp_path):
    found = read_existing(write_feed(tmp_path / "feed.zip"))
    assert_directions(found, EAST, EAST[::-1])
    assert found.names == ("7 Praça – Harbour",) * 2
    assert found.stop_names == ("Praça", "Mill", "School", "Harbour")


@pytest.mark.parametrize("missing", [["stop_times"], ["stop_times", "stops", "routes", "trips"]])
def test_shapes_alone_are_enough(tmp_path, missing):
    found = read_existing(write_feed(tmp_path / "feed.zip", without(*missing)))
    assert_directions(found, EAST, EAST[::-1])


def test_a_feed_without_shapes_runs_from_stop_to_stop(tmp_path):
    found = read_existing(write_feed(tmp_path / "feed.zip", without("shapes")))
    assert_directions(found, EAST[[0, 4, 8, 13]], EAST[[13, 8, 4, 0]])


def test_only_trips_without_a_shape_fall_back_on_their_stops(tmp_path):
    trips = TABLES["trips"].with_columns(pl.col("shape_id").replace("west", None))
    found = read_existing(write_feed(tmp_path / "feed.zip", TABLES | {"trips": trips}))
    assert_directions(found, EAST, EAST[[13, 8, 4, 0]])


def test_a_feed_as_people_save_it_reads_the_same(tmp_path):
    tables = {
        name: "\ufeff"
        + table.reverse().write_csv(line_terminator="\r\n", quote_style="always")
        + "\r\n"
        for name, table in TABLES.items()
    }
    path = write_feed(tmp_path / "feed.zip", tables, folder="gtfs/")
    zipfile.ZipFile(path).extractall(tmp_path)
    for source in (path, tmp_path / "gtfs"):
        assert_directions(read_existing(source), EAST, EAST[::-1])


def test_any_file_of_lines_serves(tmp_path):
    lines = gpd.GeoDataFrame({"name": ["Tram"]}, geometry=[shapely.LineString(EAST)], crs=4326)
    lines.to_crs(32629).to_file(tmp_path / "tram.gpkg")
    for found in map(read_existing, (lines, tmp_path / "tram.gpkg")):
        assert found.names == ("Tram",)
        assert np.allclose(found.directions[0], EAST)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (without("shapes", "stop_times"), "does not say where its lines run"),
        (TABLES | {"shapes": TABLES["shapes"].drop("shape_pt_lat")}, "has no column shape_pt_lat"),
        (TABLES | {"shapes": TABLES["shapes"].write_csv()[:-30]}, "row 29 has no usable"),
        (TABLES | {"trips": 'route_id,trip_id\nr,"a\n'}, "trips.txt is damaged"),
    ],
)
def test_a_broken_feed_is_refused_with_its_fault(tmp_path, tables, message):
    with pytest.raises(InputError, match=message):
        read_existing(write_feed(tmp_path / "feed.zip", tables))


def test_a_feed_that_is_cut_short_is_refused(tmp_path):
    path = write_feed(tmp_path / "feed.zip")
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        read_existing(path)


@pytest.mark.parametrize("shift", [(1, 0), (180, -82)])
def test_a_feed_of_another_city_is_refused(tmp_path, shift):
    found = read_existing(write_feed(tmp_path / "feed.zip", feed_tables(shift)))
    with pytest.raises(InputError, match="of another place"):
        found.courses(town())
