import numpy as np
import pytest

from pathlens.core.errors import AmbiguousInputError
from pathlens.core.io.networks import read_network
from support.trip_files import MORNING, ids, read_text

PLACE = [-8.62, 41.15]


@pytest.fixture
def network(tmp_path):
    (tmp_path / "roads.csv").write_text('id,wkt\n1,"LINESTRING (-8.62 41.15, -8.61 41.15)"\n')
    return read_network(tmp_path / "roads.csv").network


def fixes(header, cells):
    rows = "".join(f"a,{MORNING + 15 * n},{cells}\n" for n in range(3))
    return f"trip_id,time,{header}\n{rows}"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Latitude,N/S,Longitude,E/W", "41.15,N,8.62,W"),
        ("Latitude,N/S,Longitude,E/W", "41.15,N,-8.62,W"),
        ("lat,lon,lat_hemisphere,lon_hemisphere", "41.15,8.62,north,west"),
        ("lat,a,lon,b", "4109.0000,N,00837.2000,W"),
        ("LATITUDE N/S,LONGITUDE E/W", "41.150000N,008.620000W"),
        ("lat,lon", "4109.0000N,00837.2000W"),
        ("lat,lon", "N 41.15,W 8.62"),
        ("lat,lon", "N41 09.000,W8 37.200"),
        ("lat,lon", "41°09.0'N,8°37.2'W"),
        ("lat,lon", '"41°09\'00""N","8°37\'12""W"'),
        ("lat,lon", "41 deg 9\u2032 0.0″,-8:37:12"),
        ("x,y", "41.15N,8.62W"),
        ("latitudeE7,longitudeE7", "411500000,-86200000"),
        ("lat_e6,lng_e6", "41150000,-8620000"),
        ("position_lat,position_long", "490938623,-102840606"),
        ("Lat (semicircles),Lon (semicircles)", "490938623,-102840606"),
        ("GPS N,GPS E", "41.15,-8.62"),
        ("position.latitude,position.longitude", "41.15,-8.62"),
        ("location", '"41.15, -8.62"'),
        ("location", '"(41.15,-8.62,90)"'),
        ("coordinates", "41.15 -8.62"),
        ("where", '"41,15; -8,62"'),
        ("point", '"41.15°, -8.62°"'),
        ("point", '"geo:41.15,-8.62"'),
        ("position", "N41.15 W8.62"),
        ("position", "8.62W 41.15N"),
        ("position", "41°09'00.0″N 8°37'12.0″W"),
        ("position", '"[-8.62, 41.15]"'),
        ("lon_lat", '"-8.62,41.15"'),
        ("latlng", '"[41.15, -8.62]"'),
        ("place", "POINT (-8.62 41.15)"),
        ("place", '"{""type"": ""Point"", ""coordinates"": [-8.62, 41.15]}"'),
    ],
)
def test_positions_are_read_however_they_are_written(tmp_path, header, cells):
    trips = read_text(tmp_path, fixes(header, cells)).trips
    np.testing.assert_allclose(trips.fixes.values, [PLACE] * 3, rtol=0, atol=1e-6)
    assert trips.table.columns == ["trip_id"]


def test_a_loggers_time_of_day_needs_no_colons(tmp_path):
    content = "DATE,TIME,lat,lon\n20240314,095959,41.15,-8.6\n20240314,100000,41.16,-8.6\n"
    assert (read_text(tmp_path, content).trips.times - MORNING).tolist() == [-1, 0]
    with pytest.raises(AmbiguousInputError, match="240314 09:59:59"):  # the year may be 2014
        read_text(tmp_path, content.replace("2024", "24"))


def test_hemispheres_need_no_header(tmp_path):
    rows = fixes("", "41.15,S,8.62,W").partition("\n")[2]
    assert read_text(tmp_path, rows).trips.fixes.values[0].tolist() == [-8.62, -41.15]


def test_a_direction_of_travel_is_no_hemisphere(tmp_path):
    trips = read_text(tmp_path, fixes("lon,lat,direction", "8.62,41.15,S")).trips
    assert trips.fixes.values[0].tolist() == [8.62, 41.15]
    assert trips.table["direction"].to_list() == ["S"]


@pytest.mark.parametrize("scale", [1e7, 1e6, 2**31 / 180, 3.6e6])
def test_the_network_tells_the_unit_of_whole_numbers(tmp_path, network, scale):
    lon, lat = network.centre
    content = fixes("lat,lon", f"{round(lat * scale)},{round(lon * scale)}")
    file = read_text(tmp_path, content, network)
    np.testing.assert_allclose(file.trips.fixes.values[0], [lon, lat], rtol=0, atol=1e-6)
    assert any("Coordinates were read as" in note for note in file.understood.notes)


def test_metres_are_not_taken_for_scaled_degrees(tmp_path, network):
    with pytest.raises(AmbiguousInputError, match="--crs"):
        read_text(tmp_path, fixes("x,y", "531890,4555470"), network)


def test_of_two_positions_neither_is_guessed(tmp_path):
    with pytest.raises(AmbiguousInputError, match="no column for x or y"):
        read_text(tmp_path, fixes("origin,destination", "41.15 -8.62,41.16 -8.63"))


def test_dotted_start_and_end_columns_are_a_trips_two_ends(tmp_path):
    text = "trip_id,start.lat,start.lon,end.lat,end.lon\na,41.15,-8.62,41.16,-8.63\n"
    assert read_text(tmp_path, text).trips.fixes.values.tolist() == [PLACE, [-8.63, 41.16]]


def test_a_column_named_for_jobs_is_the_id(tmp_path):
    rows = "".join(f"J{n // 6},{MORNING + n},41.15,-8.6{n}\n" for n in range(12))
    assert ids(read_text(tmp_path, f"Job Ref,time,lat,lon\n{rows}")) == ["J0", "J1"]
