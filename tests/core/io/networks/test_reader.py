import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import osmnx
import polars as pl
import pytest
import shapely

from pathlens.core.errors import AmbiguousInputError, InputError
from support import REAL_DATA, needs_real_data
from support.road_files import assert_same_roads, frame_of, read
from support.towns import grid_town

TOWN = grid_town(3)
FRAME = frame_of(TOWN)
PLACES = dict(zip(TOWN.tail.tolist(), TOWN.lines.firsts.tolist(), strict=True))
NODES = pl.DataFrame([(n, *PLACES[n]) for n in sorted(PLACES)], ["id", "x", "y"], orient="row")
EDGES = pl.DataFrame({"id": FRAME["id"].tolist(), "from": TOWN.tail, "to": TOWN.head})
DEMO = Path(__file__).parents[4] / "data" / "demo"


def save(frame, path):
    (frame.to_parquet if path.suffix == ".parquet" else frame.to_file)(path)
    return path


def graph_of_town():
    graph = nx.MultiDiGraph(crs="epsg:4326")
    graph.add_nodes_from((n, {"x": x, "y": y}) for n, (x, y) in sorted(PLACES.items()))
    for row in FRAME.itertuples():
        graph.add_edge(row.source, row.target, osmid=7, name=row.name, oneway=False)
    bend = shapely.LineString([PLACES[0], (-8.601, 41.151), PLACES[1]])
    graph.add_edge(0, 1, osmid=[8, 9], name=["L'Arc", "Other"], oneway=True, geometry=bend)
    return graph


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".shp", ".parquet"])
@pytest.mark.parametrize("crs", [4326, 3857])
def test_every_format_gives_the_same_network_in_any_crs(tmp_path, suffix, crs):
    network = read(save(FRAME.to_crs(crs), tmp_path / f"a{suffix}")).network
    assert_same_roads(network, TOWN)
    assert network.edge_ids.to_list() == FRAME["id"].tolist()
    assert network.names.equals(TOWN.names)


def test_frames_are_read_like_files():
    for frame in (FRAME.to_crs(32629), FRAME.to_wkb(), [NODES, EDGES]):
        assert_same_roads(read(frame).network, TOWN)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_shapefile_is_read_from_an_archive(tmp_path, kind):
    (tmp_path / "map").mkdir()
    save(FRAME.to_crs(32629), tmp_path / "map" / "streets.shp")
    assert_same_roads(
        read(shutil.make_archive(tmp_path / "a", kind, tmp_path / "map")).network, TOWN
    )


@pytest.mark.parametrize("header", ["geometry", "WKT", "course"])
@pytest.mark.parametrize(
    "spell",
    [
        lambda line: line.wkt,
        lambda line: f"SRID=4326;{shapely.MultiLineString([line]).wkt}",
        lambda line: shapely.force_3d(line, 80).wkt.lower(),
        lambda line: line.wkb_hex,
    ],
)
def test_lines_in_a_csv_are_found_in_any_spelling(tmp_path, header, spell):
    table = EDGES.with_columns(pl.Series(header, map(spell, FRAME.geometry)))
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(table.write_csv().encode()))
    assert_same_roads(read(path).network, TOWN)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("names", [("nodes.csv", "edges.csv"), ("b.txt", "a.txt"), ("a", "b")])
def test_a_node_table_and_an_edge_table_are_told_apart(tmp_path, header, names):
    (folder := tmp_path / "map").mkdir()
    paths = [folder / name for name in names]
    for table, path in zip((NODES.reverse(), EDGES), paths, strict=True):
        table.write_csv(path, include_header=header, separator="\t")
    for source in (paths, paths[::-1], folder, shutil.make_archive(folder, "zip", folder)):
        network = read(source).network
        assert_same_roads(network, TOWN)
        assert network.edge_ids.to_list() == EDGES["id"].to_list()


@pytest.mark.parametrize("first", [0, 1])
def test_nodes_with_no_id_are_known_by_their_row(tmp_path, first):
    NODES["x", "y"].write_csv(tmp_path / "town.nodes", include_header=False)
    (EDGES["from", "to"] + first).write_csv(tmp_path / "town.arcs", include_header=False)
    (tmp_path / "town.track").write_text("1,2,3\n")
    for source in (tmp_path, tmp_path / "town.arcs"):
        assert_same_roads(read(source).network, TOWN)


def test_unnamed_coordinates_are_swapped_if_that_brings_them_ashore(tmp_path):
    NODES["id", "y", "x"].write_csv(tmp_path / "nodes.csv", include_header=False)
    EDGES.write_csv(tmp_path / "edges.csv")
    assert_same_roads(read(tmp_path).network, TOWN)
    assert "Latitude and longitude were swapped." in read(tmp_path).understood.notes


def test_columns_can_be_named():
    nodes, edges = NODES.clone(), EDGES.clone()
    nodes.columns, edges.columns = ["k", "e", "n"], ["key", "p", "q"]
    columns = {"id": "key", "from": "p", "to": "3", "node": "k", "x": "e", "y": "n"}
    assert_same_roads(read([nodes, edges], network_columns=columns).network, TOWN)
    with pytest.raises(InputError, match='"form" is not one of the roles'):
        read([NODES, EDGES], network_columns={"form": "p"})


def test_projected_numbers_need_a_crs_and_degrees_ignore_it():
    projected = FRAME.to_crs(32629).to_wkb()
    with pytest.raises(AmbiguousInputError, match="--crs") as error:
        read(projected)
    assert error.value.option == "crs"
    for frame in (projected, FRAME.to_wkb(), FRAME.to_crs(3857)):
        assert_same_roads(read(frame, crs="EPSG:32629").network, TOWN)


def test_the_layer_of_lines_is_chosen_or_asked_for(tmp_path):
    path = tmp_path / "a.gpkg"
    FRAME.set_geometry(FRAME.boundary).to_file(path, layer="stops")
    FRAME.to_file(path, layer="roads")
    assert_same_roads(read(path).network, TOWN)
    FRAME[:1].to_file(path, layer="rail")
    with pytest.raises(AmbiguousInputError, match="layer=NAME"):
        read(path)
    assert_same_roads(read(path, network_columns={"layer": "roads"}).network, TOWN)


@pytest.mark.parametrize(
    "convert",
    [
        lambda graph, path: graph,
        lambda graph, path: osmnx.project_graph(graph),
        lambda graph, path: osmnx.convert.to_undirected(graph),
        lambda graph, path: osmnx.graph_to_gdfs(graph),
        lambda graph, path: osmnx.graph_to_gdfs(graph, fill_edge_geometry=False),
        lambda graph, path: osmnx.save_graphml(graph, path / "a.graphml") or path / "a.graphml",
        lambda graph, path: osmnx.save_graph_geopackage(graph, path / "a.gpkg") or path / "a.gpkg",
    ],
)
def test_an_osmnx_graph_is_the_same_network_in_every_form(tmp_path, convert):
    def edges(network):
        ends = np.c_[network.lines.firsts, network.lines.lasts].round(5).tolist()
        return sorted(zip(ends, network.names, strict=True))

    bend = (np.round([*PLACES[0], *PLACES[1]], 5).tolist(), "L'Arc")
    assert edges(read(convert(graph_of_town(), tmp_path)).network) == sorted([*edges(TOWN), bend])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.csv": "id,wkt\n"}, "no roads"),
        ({"a.csv": "id,from,to\n1,2,3\n"}, "no column of lines"),
        ({"a.csv": 'id,wkt\n1,"LINESTRING (0 0, 0 1)"\n2,"LINESTRING (0 0,"\n'}, "row 2"),
        ({"a.csv": 'wkt\n"POINT (0 0)"\n'}, "no lines"),
        ({"a.csv": 'wkt\n"LINESTRING (0 0, 8 41)"\n'}, "jumps 41 degrees"),
        ({"a.csv": 'wkt\n"LINESTRING (0 0, NaN 1)"\n'}, "not a number"),
        ({"edges.csv": "u,v\n1,2\n", "nodes.csv": "id,x,y\n7,0,0\n"}, "not in .*nodes.csv"),
        ({"edges.csv": "u,v\n1,2\n", "nodes.csv": "id,x,y\n1,0,0\n1,1,1\n"}, "two places"),
        ({"1.arcs": "0 1", "1.nodes": "0 0", "2.arcs": "0 1"}, "2 files could be"),
        ({"a.graphml": "<graphml><graph>"}, "not valid GraphML"),
        ({"a.graphml": "<graphml/>"}, "no roads"),
        ({"a.geojson": '{"type": "FeatureCollection", "features": []}'}, "no roads"),
        ({"a.kml": "<kml/>"}, "does not read"),
    ],
)
def test_a_bad_network_gets_a_message_that_names_the_cause(tmp_path, files, cause):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path)


def test_tables_and_the_demo_are_read_without_pandas(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    script = """
import sys
from pathlens.core.io.networks import read_network
assert all(len(read_network(path).network) for path in sys.argv[1:])
assert "pandas" not in sys.modules
"""
    paths = [tmp_path / "a.csv", DEMO / "coquimbo-roads.parquet"]
    subprocess.run([sys.executable, "-c", script, *paths], check=True)


@needs_real_data
def test_porto_is_exactly_its_rows():
    path = REAL_DATA / "road" / "porto" / "edges.csv.gz"
    network, rows = read(path).network, pl.read_csv(path, infer_schema_length=0)
    assert network.edge_ids.to_list() == [str(row) for row in range(11_109)]
    lines = shapely.from_wkt(rows["shape"].to_numpy())
    np.testing.assert_array_equal(network.lines.values, shapely.get_coordinates(lines))
    np.testing.assert_allclose(network.length_m, rows["length"].cast(float), rtol=0.005, atol=0.02)


@needs_real_data
def test_chicago_is_two_way_and_a_kubicka_record_is_directed(tmp_path):
    chicago = read(REAL_DATA / "road" / "chicago" / "maps_chicago.zip", crs="EPSG:32616").network
    assert (
        len(
            set(zip(chicago.tail, chicago.head, strict=True))
            ^ set(zip(chicago.head, chicago.tail, strict=True))
        )
        == 0
    )
    assert chicago.centre == pytest.approx((-87.66, 41.87), abs=0.01)
    shutil.unpack_archive(
        REAL_DATA / "road" / "kubicka" / "kubicka_20.tar.gz", tmp_path, filter="data"
    )
    for record in sorted(tmp_path.iterdir()):
        network, stem = read(record).network, record / record.name
        assert len(network) == len(np.loadtxt(stem.with_suffix(".arcs")))
        assert network.is_path(np.loadtxt(stem.with_suffix(".route"), int))


def test_a_repeated_first_column_is_not_taken_for_nodes(tmp_path):
    NODES.write_csv(tmp_path / "nodes.csv", include_header=False)
    edges = EDGES.with_columns(id=pl.int_range(len(EDGES)) * 5 % len(NODES))
    edges.write_csv(tmp_path / "edges.csv", include_header=False)
    assert_same_roads(read(tmp_path).network, TOWN)


def test_node_ids_under_an_unusual_name_are_not_taken_for_row_numbers():
    assert_same_roads(read([NODES.reverse().rename({"id": "Knoten"}), EDGES]).network, TOWN)


@pytest.mark.parametrize("member", ["north", "north/edges.csv"])
def test_a_path_picks_one_network_of_an_archive(tmp_path, member):
    for town in ("north", "south"):
        (folder := tmp_path / "maps" / town).mkdir(parents=True)
        EDGES.write_csv(folder / "edges.csv")
        NODES.with_columns(pl.col("y") - (town == "south")).write_csv(folder / "nodes.csv")
    archive = Path(shutil.make_archive(tmp_path / "all", "zip", tmp_path / "maps"))
    with pytest.raises(InputError, match="lead into an archive"):
        read(archive)
    assert_same_roads(read(archive / member).network, TOWN)


@pytest.mark.parametrize("extras", [([], [2]), ([1, 1e9], [2, 1e9])], ids=["mixed", "measured"])
@pytest.mark.parametrize("kind", ["LineString", "MultiLineString"])
def test_heights_and_measures_in_geojson_are_left_out(tmp_path, kind, extras):
    line = [[10, 50, *extras[0]], [10.001, 50, *extras[1]]]
    shape = {"type": kind, "coordinates": line if kind == "LineString" else [line]}
    (tmp_path / "a.geojson").write_text(json.dumps({"type": "Feature", "geometry": shape}))
    assert read(tmp_path / "a.geojson").network.lines[0].tolist() == [[10, 50], [10.001, 50]]
