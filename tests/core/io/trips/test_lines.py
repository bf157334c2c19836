import zipfile

import geopandas as gpd
import numpy as np
import polars as pl
import pytest
from shapely import LineString, MultiLineString

from pathlens.core.errors import InputError
from pathlens.core.io.trips import read_trips
from support.trip_files import MORNING, assert_same_fixes, ids, read_text

LINE = [[-8.6, 41.15], [-8.598, 41.151], [-8.596, 41.152]]
PORTO = f"""\
TRIP_ID,ORIGIN_STAND,TIMESTAMP,POLYLINE
3,07,{MORNING + 99},"[[-8.6,41.15]]"
3,NA,{MORNING},"{LINE}"
1,,{MORNING},[]
"""
GPX = """<?xml version="1.0"?>{}
<gpx xmlns="http://www.topografix.com/GPX/1/1"><metadata><time>2000-01-01T00:00:00Z</time></metadata>
<wpt lat="1" lon="1"><name>home</name></wpt>
<trk><name>{}</name>
<trkseg><trkpt lat="41.15" lon="-8.6"><name>start</name></trkpt></trkseg>
<trkseg><trkpt lat="41.151" lon="-8.598"><time>2024-03-14T10:00:00</time></trkpt>
<trkpt lat="41.152" lon="-8.596"><time>2024-03-14T11:00:09+01:00</time></trkpt></trkseg></trk>
<rte><name>planned</name><rtept lat="41.2" lon="-8.5"/><rtept lat="0" lon="0"/></rte></gpx>"""


def test_polylines_keep_empty_trips_shared_ids_and_their_own_columns(tmp_path):
    trips = read_text(tmp_path, PORTO).trips
    assert trips.table.columns == ["trip_id", "ORIGIN_STAND", "TIMESTAMP"]
    assert trips.table[:, :2].rows() == [("1", None), ("3", "NA"), ("3", "07")]
    assert [line.tolist() for line in trips.fixes] == [[], LINE, LINE[:1]]
    assert (trips.times - MORNING).tolist() == [0, 15, 30, 99]
    assert read_text(tmp_path, PORTO, interval=2).trips.times[1] == MORNING + 2


def test_a_trip_with_an_empty_cell_keeps_its_start_and_columns(tmp_path):
    file = read_text(tmp_path, PORTO + f"0,rank,{MORNING + 5},\n")
    assert (file.trips.table.row(0)[:2], file.trips.started[0]) == (("0", "rank"), MORNING + 5)
    assert (file.trips.fixes.sizes[0], len(file.rejected)) == (0, 0)


def test_a_footer_is_no_trip(tmp_path):
    file = read_text(tmp_path, PORTO + "Total,3,,\n")
    assert (len(file.trips), file.rejected["trip_id"].to_list()) == (3, ["Total"])


def test_shuffled_and_duplicate_rows_give_the_same_trips(tmp_path):
    header, *rows = PORTO.splitlines(keepends=True)
    messy = read_text(tmp_path, "".join([header, *rows[::-1], *rows]))
    assert_same_fixes(messy, read_text(tmp_path, PORTO))


def test_a_bad_point_or_line_costs_no_more_than_itself(tmp_path):
    rows = (
        f'4,,{MORNING},"[[-8.6,41.15],[0,0],[-8.5,41.1]]"\n5,,{MORNING},"[[-8.6,41.15],[-8.5,4"\n'
    )
    file = read_text(tmp_path, PORTO + rows)
    assert file.trips.fixes.sizes.tolist() == [0, 3, 1, 2, 0]
    assert file.trips.times[-1] == MORNING + 30
    assert sorted(file.rejected["trip_id"]) == ["4", "5"]


def test_wkt_with_a_time_for_each_fix_and_list_columns(tmp_path):
    file = read_text(tmp_path, f"id;geom;timestamp\na;{LineString(LINE).wkt};1,5,7\n")
    assert (file.trips.fixes[0].tolist(), file.trips.times.tolist()) == (LINE, [1, 5, 7])
    lists = pl.DataFrame({"id": ["a"], "coordinates": [LINE], "times": [[1, 5, 7]]})
    assert_same_fixes(read_trips(lists), file)


@pytest.mark.parametrize("name", ["t.geojson", "t.gpkg", "t.shp", "t.zip", "t.parquet", None])
def test_line_features(tmp_path, name):
    shapes = [LineString(LINE), MultiLineString([LINE[:2], LINE[1:]])]
    columns = {"trip_id": ["007", "008"], "start": "2024-03-14T10:00:00Z"}
    source = gpd.GeoDataFrame(columns, geometry=shapes, crs=4326).to_crs(32629)
    if name == "t.parquet":
        source.to_parquet(tmp_path / name)
    elif name == "t.zip":
        source.to_file(tmp_path / "t.shp")
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for suffix in ("shp", "shx", "dbf", "prj"):
                archive.write(tmp_path / f"t.{suffix}", f"trips/t.{suffix}")
    elif name:
        source.to_file(tmp_path / name)
    trips = read_trips(tmp_path / name if name else source).trips
    assert trips.table.columns == ["trip_id", "start"]
    assert trips.fixes.sizes.tolist() == [3, 4]
    np.testing.assert_allclose(trips.fixes[0], LINE)
    np.testing.assert_array_equal(trips.times[:3], [MORNING, np.nan, np.nan])


def test_gpx_tracks_and_routes_are_trips(tmp_path):
    file = read_text(tmp_path, GPX.format("", "a &amp; b"), name="t.gpx", time_zone="Asia/Tokyo")
    assert ids(file) == ["a & b", "planned"]
    assert file.trips.fixes[0].tolist() == LINE
    np.testing.assert_array_equal(file.trips.times - MORNING, [np.nan, 0, 9, np.nan])
    assert file.rejected["reason"].to_list() == ["the position is 0,0"]


def test_gpx_entities_pull_in_nothing(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    doctype = f'<!DOCTYPE gpx [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(InputError, match="entities"):
        read_text(tmp_path, GPX.format(doctype, "&e;"), name="t.gpx")


@pytest.mark.parametrize("position", ["null", "[null, null]"])
def test_a_null_position_in_geojson_costs_only_that_fix(tmp_path, position):
    points = f"[{LINE[0]}, {position}, {LINE[1]}, {LINE[2]}]"
    (tmp_path / "t.geojson").write_text(f'{{"type": "LineString", "coordinates": {points}}}')
    assert read_trips(tmp_path / "t.geojson").trips.fixes.values.tolist() == LINE
