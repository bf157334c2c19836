import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import polars as pl
import pytest
import shapely

from pathlens.core.errors import InputError
from pathlens.core.io.exports import layers
from pathlens.core.io.exports.routes import (
    ROUTE_FORMATS,
    TRIP_FORMATS,
    write_matches,
)
from pathlens.core.progress import Cancelled, reporting_to
from support.exports import export_of, write_routes, write_trips
from support.towns import grid_town, random_trips

TOWN = grid_town(5)
TRIPS = random_trips(TOWN, 24)
EXPORT = export_of(TOWN, TRIPS)
MEMBERS = range(0, 24, 2)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(layers, "_EDGES_PER_BATCH", 30)


def opened(path, layer):
    """The file as another program sees it."""
    if path.suffix == ".csv":
        return pl.read_csv(path, infer_schema=False).to_pandas()
    if path.suffix == ".parquet":
        return gpd.read_parquet(path)
    return gpd.read_file(path, layer=layer if path.suffix == ".gpkg" else None)


def edge_text(path):
    return " ".join(map(str, path))


def assert_follows(shapes, paths):
    for shape, path in zip(shapes, paths, strict=True):
        line = shapely.from_wkt(shape) if isinstance(shape, str) else shape
        np.testing.assert_allclose(line.coords, TOWN.line_of(path), rtol=0, atol=1e-7)


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".parquet", ".csv"])
def test_selected_routes_are_written_with_their_lines(tmp_path, suffix):
    write_routes(tmp_path / f"a!b{suffix}", EXPORT)
    routes = opened((tmp_path / f"a!b{suffix}").rename(tmp_path / f"out{suffix}"), "routes")
    assert routes["route"].astype(int).tolist() == [0, 2]
    assert routes["name"].tolist() == ["Harbour", "Ring"]
    assert routes["edges"].tolist() == [edge_text(TRIPS.paths[n]) for n in (0, 2)]
    assert_follows(routes["geometry"], TRIPS.paths.take([0, 2]))


@pytest.mark.parametrize("suffix", TRIP_FORMATS)
def test_only_members_of_selected_routes_are_written(tmp_path, suffix):
    write_trips(tmp_path / f"out{suffix}", EXPORT)
    trips = opened(tmp_path / f"out{suffix}", "trips")
    assert trips["trip_id"].tolist() == [f"{n:04}" for n in MEMBERS]
    assert trips["kind"].tolist() == TRIPS.table["kind"][MEMBERS].to_list()
    assert trips["route_name"].tolist() == ["Harbour", "Ring"] * 6
    assert trips["edges"].tolist() == [edge_text(TRIPS.paths[n]) for n in MEMBERS]
    if suffix != ".csv":
        assert_follows(trips.geometry, TRIPS.paths.take(MEMBERS))


def test_a_geopackage_of_routes_holds_their_trips_too(tmp_path):
    write_routes(tmp_path / "out.gpkg", EXPORT)
    assert len(opened(tmp_path / "out.gpkg", "trips")) == len(MEMBERS)


@pytest.mark.parametrize("suffix", TRIP_FORMATS)
def test_the_users_columns_keep_their_names_and_values(tmp_path, suffix):
    names = ["Route", "edges", "geometry", "GEOM", "fid", "pathlens_route", "^a.*$"]
    table = TRIPS.table.hstack([pl.Series(name, [f"my {name}"] * len(TRIPS)) for name in names])
    write_trips(tmp_path / f"out{suffix}", export_of(TOWN, replace(TRIPS, table=table)))
    if suffix == ".geojson":
        row = json.loads((tmp_path / "out.geojson").read_text())["features"][1]["properties"]
    elif suffix == ".gpkg":
        row = gpd.read_file(tmp_path / "out.gpkg", ignore_geometry=True).iloc[1]
    else:
        row = opened(tmp_path / f"out{suffix}", "trips").iloc[1]
    assert [row[name] for name in names] == [f"my {name}" for name in names]
    assert int(row["pathlens_pathlens_route"]) == 2
    assert row["pathlens_edges"] == edge_text(TRIPS.paths[2])


def test_a_geopackage_keeps_columns_that_differ_only_in_case(tmp_path):
    table = TRIPS.table.with_columns(KIND=pl.lit(2**64 - 1, pl.UInt64), stops=pl.lit([1, 2]))
    write_trips(tmp_path / "out.gpkg", export_of(TOWN, replace(TRIPS, table=table)))
    row = opened(tmp_path / "out.gpkg", "trips").iloc[0]
    assert (row["kind"], row["KIND_"], row["stops"]) == (table[0, "kind"], str(2**64 - 1), "[1,2]")


def test_gpx_names_stay_text(tmp_path):
    write_routes(tmp_path / "out.gpx", replace(EXPORT, names=["<b>&\x00", "", "東"]))
    tracks = ElementTree.parse(tmp_path / "out.gpx").findall("{*}trk")
    assert [track.findtext("{*}name") for track in tracks] == ["<b>& ", "東"]
    points = [(float(p.get("lon")), float(p.get("lat"))) for p in tracks[0].iterfind(".//{*}trkpt")]
    assert_follows([shapely.LineString(points)], [TRIPS.paths[0]])


@pytest.mark.parametrize("suffix", TRIP_FORMATS)
def test_an_empty_selection_gives_a_valid_empty_file(tmp_path, suffix):
    for write, layer in ((write_routes, "routes"), (write_trips, "trips")):
        write(tmp_path / f"out{suffix}", replace(EXPORT, selected=[]))
        assert len(opened(tmp_path / f"out{suffix}", layer)) == 0


def test_frames_match_the_selection():
    assert_follows(EXPORT.routes_frame().geometry, TRIPS.paths.take([0, 2]))
    assert_follows(EXPORT.trips_frame().geometry, TRIPS.paths.take(MEMBERS))
    assert EXPORT.trips_frame().crs == "EPSG:4326"


def test_unserved_trips_have_a_distance_but_no_route():
    assert next(EXPORT.assignments())[2:4].write_csv() == (
        "trip_id,route,distance_m\n0002,2,2.5\n0003,,3.75\n"
    )
    with pytest.raises(InputError, match="no route -1"):
        replace(EXPORT, selected=[-1])


def test_matches_use_the_networks_own_ids(tmp_path):
    town = replace(TOWN, edge_ids="-0" + TOWN.edge_ids)
    write_matches(tmp_path / "out.csv", town, [TRIPS])
    rows = [f"{n:04},{' '.join(f'-0{e}' for e in path)}" for n, path in enumerate(TRIPS.paths)]
    assert (tmp_path / "out.csv").read_text().splitlines() == ["trip_id,edges", *rows]


@pytest.mark.parametrize(("name", "cause"), [("out.kml", "End it in"), ("no/out.csv", "no folder")])
def test_a_bad_target_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_routes(tmp_path / name, EXPORT)


@pytest.mark.parametrize("suffix", TRIP_FORMATS)
def test_a_cancelled_export_leaves_the_old_file(tmp_path, suffix):
    def cancel_midway(stage, done, total):
        if done:
            raise Cancelled

    (path := tmp_path / f"out{suffix}").write_text("old")
    with reporting_to(cancel_midway), pytest.raises(Cancelled):
        write_trips(path, EXPORT)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_csv_and_geojson_need_no_pandas(tmp_path):
    script = f"""
import sys, pathlib
from support.exports import export_of, write_routes, write_trips
from support.towns import grid_town, random_trips
town = grid_town(3)
for suffix in {sorted(ROUTE_FORMATS.keys() - {".gpkg", ".gpx", ".parquet"})}:
    write_routes(pathlib.Path(sys.argv[1] + suffix), export_of(town, random_trips(town, 5)))
assert "pandas" not in sys.modules
"""
    tests = Path(__file__).parents[3]
    subprocess.run([sys.executable, "-c", script, tmp_path / "out"], cwd=tests, check=True)
