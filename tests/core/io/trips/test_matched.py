from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.errors import InputError
from pathlens.core.io.tables.spreadsheets import write_csv
from pathlens.core.io.trips import read_trip_batches, read_trips
from support.towns import grid_town, random_trips
from support.trip_files import ids, read_text

TOWN = grid_town(4)
ROADS = len(TOWN) // 2
TWO_WAY = replace(TOWN, edge_ids=pl.Series([f"-r{n % ROADS}" for n in range(len(TOWN))]))
TRIPS = random_trips(TOWN, 30)
PATHS = [path.tolist() for path in TRIPS.paths]


def paths(file):
    return [path.tolist() for path in file.trips.pieces]


def listed(row, between):
    rows = zip(TRIPS.table["trip_id"], PATHS, strict=True)
    return "".join(row.format(name, between.join(map(str, path))) + "\n" for name, path in rows)


@pytest.mark.parametrize(
    "content",
    [
        "trip_id,edges\n" + listed("{},{}", " "),
        "trip_id, edges\n" + listed("{}, {}", " "),
        listed("{}\t{}", ","),
        listed("{}\t{}", ",") * 2,
        "id;opath;cpath;mgeom\n" + listed("{};1,1;{};LINESTRING(0 0,1 1)", ","),
        "Trip ID,Edges\n" + listed('{},"[{}]"', ", "),
    ],
    ids=["match output", "padded", "no header", "twice", "FMM", "Python lists"],
)
def test_every_spelling_gives_the_same_paths(tmp_path, content):
    file = read_text(tmp_path, content, TOWN)
    assert (ids(file), paths(file)) == (TRIPS.table["trip_id"].to_list(), PATHS)
    assert file.trips.paths.values.dtype == np.int32


def test_a_list_column_and_start_times():
    frame = TRIPS.table.with_columns(edges=pl.Series(PATHS), start_time=TRIPS.started).reverse()
    file = read_trips(frame, TOWN)
    assert paths(file) == PATHS
    assert file.trips.table["kind"].equals(TRIPS.table["kind"])
    assert (file.trips.started == TRIPS.started).all()


def test_two_way_roads_take_the_direction_that_connects(tmp_path):
    edges = [" ".join(TWO_WAY.edge_ids.gather(path)) for path in PATHS]
    write_csv(pl.DataFrame({"trip_id": "=1", "edges": edges}), tmp_path / "t.csv")
    file = read_trips(tmp_path / "t.csv", TWO_WAY)
    assert (set(ids(file)), paths(file)) == ({"=1"}, PATHS)


def fewest_pieces(roads):
    """A plain reference: follow every direction that is still possible."""
    pieces, ends = 0, set()
    for road in roads:
        both = (road, road + ROADS)
        onward = {TOWN.head[edge] for edge in both if TOWN.tail[edge] in ends}
        pieces += not onward
        ends = onward or {TOWN.head[edge] for edge in both}
    return pieces


@given(st.lists(st.sampled_from([0, 1, 2, 12, 13, 14, 3]), min_size=1, max_size=12))
def test_any_sequence_becomes_the_fewest_connected_pieces(roads):
    file = read_trips(pl.DataFrame({"edges": " ".join(f"-r{n}" for n in roads)}), TWO_WAY)
    assert (file.trips.paths.values % ROADS).tolist() == roads
    assert all(map(TOWN.is_path, file.trips.pieces))
    assert len(file.trips.pieces) == fewest_pieces(roads)


def test_gaps_cut_repeats_do_not_and_empty_trips_are_set_aside(tmp_path):
    file = read_text(tmp_path, "id,edges\na,0 0 1 9 10\nb,\nc,0\nc,5\nc,0\n", TOWN)
    assert (ids(file), paths(file)) == (list("ac"), [[0, 1], [9, 10], [0], [5], [0]])
    assert file.trips.set_aside["trip_id"].to_list() == ["b"]
    assert file.trips.piece_counts.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("trip_id,edges,day\n1,0,Mon\n1,5,Tue\n", ["1~1", "1~2"]),
        ("vehicle_id,edges\nbus,0\nbus,5\n", ["bus~1", "bus~2"]),
        ("trip_id,edges,time\n1,0,1700000000\n1,5,1700000300\n", ["1"]),
        (
            "trip_id,edges,time\n1,0,1700000000\n1,5,1700086400\n",
            ["1@2023-11-14T22:13:20Z", "1@2023-11-15T22:13:20Z"],
        ),
    ],
)
def test_rows_of_one_id_are_one_trip_only_if_nothing_tells_them_apart(tmp_path, content, expected):
    assert ids(read_text(tmp_path, content, TOWN)) == expected


def test_two_files_that_reuse_a_number_hold_two_trips(tmp_path):
    for day, edge in (("monday", 0), ("tuesday", 5)):
        (tmp_path / f"{day}.csv").write_text(f"trip_id,edges\n1,{edge}\n")
    assert ids(read_trips(sorted(tmp_path.iterdir()), TOWN)) == ["1~1", "1~2"]


@pytest.mark.parametrize(
    ("network", "message"), [(TOWN, "first in trip b: 999, x"), (None, "--network")]
)
def test_edges_need_their_network(tmp_path, network, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, "trip_id,edges\na,0 1\nb,999 1 x\n", network)


@pytest.mark.parametrize("rows", [1, 7, 100])
def test_batches_hold_whole_trips_and_add_up_to_the_file(rows):
    frame = pl.DataFrame({"trip_id": np.arange(len(PATHS)) // 3, "edges": PATHS})
    batches = list(read_trip_batches(frame, TOWN, rows=rows))
    assert [path for batch in batches for path in paths(batch)] == paths(read_trips(frame, TOWN))
    assert sum(len(set(ids(batch))) for batch in batches) == 10
    assert max(len(batch.trips) for batch in batches) < rows + 3
