import json
import sqlite3
import struct
import zipfile
from contextlib import closing

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from pyogrio import raw

from pathlens.core.errors import InputError
from pathlens.core.io.geo.coordinates import to_lonlat
from pathlens.core.io.geo.geodata import read_area, read_features, read_lines
from support.road_files import read

LINE = {"type": "LineString", "coordinates": [[0, 0], [0.01, 0]]}
SQUARE = shapely.box(0, 0, 1, 1)


def collection(*geometries, properties=None, **members):
    features = [
        {"type": "Feature", "geometry": geometry, "properties": own}
        for geometry, own in zip(geometries, properties or [None] * len(geometries), strict=True)
    ]
    return {"type": "FeatureCollection", "features": features, **members}


@pytest.fixture
def private(tmp_path):
    """A valid network that no other file may pull in."""
    (path := tmp_path / "private.geojson").write_text(json.dumps(collection(LINE)))
    return path


@pytest.mark.parametrize(
    "suffix", [".vrt", ".geojson", ".gpkg", ".shp", ".parquet", ".csv", ".osm"]
)
@pytest.mark.parametrize("zipped", [False, True])
def test_a_vrt_is_refused_under_any_name(tmp_path, private, suffix, zipped):
    vrt = (
        f'<OGRVRTDataSource><OGRVRTLayer name="private"><SrcDataSource>{private}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    path = tmp_path / ("a.zip" if zipped else f"a{suffix}")
    if zipped:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(f"a{suffix}", vrt)
    else:
        path.write_text(vrt)
    for reader in (read, read_lines):
        with pytest.raises(InputError):
            reader(path)


@pytest.mark.parametrize("suffix", [".graphml", ".osm"])
def test_xml_entities_are_refused(tmp_path, private, suffix):
    path = tmp_path / f"a{suffix}"
    doctype = f'<!DOCTYPE osm [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    path.write_text(f'{doctype}<osm version="0.6">&e;</osm>')
    with pytest.raises(InputError, match="entities"):
        read(path)


def test_a_linked_crs_is_not_followed(private):
    link = {"type": "link", "properties": {"href": private.as_uri(), "type": "proj4"}}
    with pytest.raises(InputError, match="follows no links"):
        read_lines(collection(LINE, crs=link))
    with pytest.raises(InputError, match="refers to another file"):
        to_lonlat(np.zeros((1, 2)), f"+proj=longlat +nadgrids={private}")


def test_a_geopackage_with_a_virtual_table_is_refused(tmp_path, private):
    gpd.read_file(private).to_file(path := tmp_path / "a.gpkg")
    statement = f"CREATE VIRTUAL TABLE t USING VirtualOGR('{private}')"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA writable_schema = ON")
        database.execute("INSERT INTO sqlite_master VALUES ('table', 't', 't', 0, ?)", [statement])
    with pytest.raises(InputError, match="virtual tables"):
        read_features(path)


def test_geojson_values_stay_as_they_are_written(tmp_path):
    properties = [
        {"id": "007", "big": 2**64 + 1, "day": "2024-01-02", "n": -1},
        {"id": 8, "big": None, "day": "NA"},
    ]
    (path := tmp_path / "a.geojson").write_text(
        json.dumps(collection(LINE, None, properties=properties))
    )
    rows = [("007", str(2**64 + 1), "2024-01-02", -1), ("8", None, "NA", None)]
    assert read_features(path).table.rows() == rows


@pytest.mark.parametrize(
    "content", ["", "[1]", "{}", '{"type": "Feature", "geometry": 3}', "[" * 9999]
)
def test_damaged_geojson_is_named(tmp_path, content):
    (tmp_path / "a.geojson").write_text(content)
    with pytest.raises(InputError, match=r"a\.geojson is damaged"):
        read_features(tmp_path / "a.geojson")


def test_a_shapefile_without_its_parts_says_which_are_missing(tmp_path, private):
    gpd.read_file(private).to_file(tmp_path / "a.shp")
    (tmp_path / "a.dbf").unlink()
    with pytest.raises(InputError, match=r"needs its \.dbf"):
        read_features(tmp_path / "a.shp")


def test_lines_are_named_and_their_parts_chained():
    out_and_back = [[[0, 0], [1, 0]], [[1, 0], [1, 1]], [[1, 1], [1, 0]], [[1, 0], [2, 0]]]
    parts = {"type": "MultiLineString", "coordinates": out_and_back}
    stop = {"type": "Point", "coordinates": [0, 0]}
    lines = read_lines(collection(parts, stop, LINE, properties=[{"Name": 12}, {}, {}]))
    assert [(name, points.tolist()) for name, points in lines] == [
        ("12", [[0, 0], [1, 0], [1, 1], [1, 0], [2, 0]]),
        ("Line 3", LINE["coordinates"]),
    ]


def test_an_area_is_all_its_polygons_in_degrees(tmp_path):
    frame = gpd.GeoDataFrame(geometry=[SQUARE, shapely.box(1, 0, 2, 1)], crs=4326).to_crs(3857)
    frame.to_file(tmp_path / "a.gpkg")
    for source in (frame, tmp_path / "a.gpkg"):
        assert read_area(source).bounds == pytest.approx((0, 0, 2, 1))


def test_an_outline_that_crosses_itself_keeps_both_halves():
    bow_tie = {"type": "Polygon", "coordinates": [[[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]]]}
    assert read_area(bow_tie).area == pytest.approx(2)


def test_shapes_of_the_wrong_kind_are_explained():
    with pytest.raises(InputError, match="no area"):
        read_area(LINE)
    with pytest.raises(InputError, match="no line"):
        read_lines(shapely.geometry.mapping(SQUARE))


@pytest.mark.parametrize("keep_cpg", [True, False])
def test_a_shapefile_in_a_western_code_page_keeps_its_accents(tmp_path, keep_cpg):
    frame = gpd.GeoDataFrame({"name": ["Praça"]}, geometry=[shapely.geometry.shape(LINE)], crs=4326)
    frame.to_file(tmp_path / "a.shp", encoding="cp1252")
    if not keep_cpg:
        (tmp_path / "a.cpg").unlink()
    assert read_features(tmp_path / "a.shp").table["name"].to_list() == ["Praça"]


def test_curves_in_a_geopackage_become_lines(tmp_path):
    arc = struct.pack("<BII6d", 1, 8, 3, 0, 0, 0.01, 0.01, 0.02, 0)
    geometry = np.array([arc], object)
    raw.write(tmp_path / "a.gpkg", geometry, [], [], geometry_type="Unknown", crs="EPSG:4326")
    assert read_features(tmp_path / "a.gpkg").geometry[0].length == pytest.approx(0.0314, abs=1e-4)


def test_a_line_of_one_point_does_not_spoil_a_geoparquet_file(tmp_path):
    shapes = [shapely.geometry.shape(LINE).wkb, struct.pack("<BII2d", 1, 2, 1, 0, 0)]
    geo = {"version": "1.1.0", "primary_column": "g", "columns": {"g": {"encoding": "WKB"}}}
    table = pa.table({"g": shapes}, metadata={"geo": json.dumps(geo)})
    pq.write_table(table, tmp_path / "a.parquet")
    assert shapely.is_missing(read_features(tmp_path / "a.parquet").geometry).tolist() == [
        False,
        True,
    ]
