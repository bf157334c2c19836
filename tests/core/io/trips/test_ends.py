import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from pathlens.core.errors import InputError, LimitError
from pathlens.core.io.options import ReadOptions
from pathlens.core.io.trips import read_trips
from pathlens.core.roads.matching import match_trips
from support.bus_lines import node, town

TOWN = town()
A, B, C = (TOWN.junctions[node(*place)].tolist() for place in ((1, 1), (9, 4), (2, 12)))
PLACES = ["from_lon", "from_lat", "to_lon", "to_lat"]


def read(rows, header, **options):
    table = pl.DataFrame(rows, header, orient="row", strict=False)
    return read_trips(table, TOWN, ReadOptions(**options))


@pytest.mark.parametrize(
    "header",
    [
        "pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude,"
        "tpep_pickup_datetime,tpep_dropoff_datetime",
        "start_lng,start_lat,end_lng,end_lat,started_at,ended_at",
        "start station longitude,start station latitude,"
        "end station longitude,end station latitude,starttime,stoptime",
        "O_X,O_Y,D_X,D_Y,departure_time,arrival_time",
    ],
)  # fmt: skip
def test_the_usual_names_of_starts_and_ends_are_known(header):
    file = read([[*A, *B, "2024-01-10 08:00:00", "2024-01-10 08:05:00"]], header.split(","))
    trips = match_trips(TOWN, file.trips)
    assert file.understood.format == "ends"
    assert (trips.origins(TOWN).tolist(), trips.destinations(TOWN).tolist()) == ([A], [B])
    assert (trips.ended - trips.started).tolist() == [300]


def test_other_columns_can_be_named():
    columns = dict(zip(["from_x", "from_y", "to_x", "to_y", "count"], "abcde", strict=True))
    assert len(read([[*A, *B, 3]], list("abcde"), columns=columns).trips) == 3


def test_each_trip_takes_the_shortest_path():
    pairs = np.random.default_rng(0).choice(TOWN.node_count, (80, 2), replace=False)
    trips = match_trips(TOWN, read(TOWN.junctions[pairs].reshape(-1, 4), PLACES).trips)
    shortest = dijkstra(csr_array((TOWN.length_m, (TOWN.tail, TOWN.head))))[tuple(pairs.T)]
    assert all(map(TOWN.is_path, trips.paths))
    assert np.array_equal(np.c_[TOWN.tail[trips.paths.firsts], TOWN.head[trips.paths.lasts]], pairs)
    assert trips.driven_m(TOWN) == pytest.approx(shortest, abs=0.1)
    assert trips.recorded["is_untraced"].all()


def test_a_row_stands_for_as_many_trips_as_its_count():
    rows = [[*A, *B, 3, "x"], [*A, *C, 1, "y"], [*B, *C, 0, "z"], [*C, *B, None, "z"]]
    file = read(rows, [*PLACES, "trips", "zone"])
    trips = match_trips(TOWN, file.trips)
    assert trips.table["zone"].to_list() == ["x", "x", "x", "y"]
    assert trips.table["trip_id"].n_unique() == 4
    assert file.rejected["reason"].to_list() == ["the count is not a number above 0"] * 2


def test_fractions_of_trips_keep_their_total():
    file = read([[*A, *B, 0.25]] * 40, [*PLACES, "flow"])
    assert len(file.trips) == 10
    assert "Counts that were rounded to whole trips: 40." in file.understood.notes


def test_a_count_of_passengers_is_no_count_of_trips():
    assert len(read([[*A, *B, 4]], [*PLACES, "passenger_count"]).trips) == 1


def test_trips_with_no_path_are_set_aside_and_keep_their_ends():
    far = [A[0] + 0.2, A[1]]
    file = read(
        [[*A, *far], [*A, *A], [*far, far[0], 41.3], [0.0, 0.0, *B], [*A, None, 41.0]], PLACES
    )
    trips = match_trips(TOWN, file.trips)
    assert (trips.leaves_map.tolist(), trips.destinations(TOWN).tolist()) == ([True], [far])
    assert trips.driven_m(TOWN)[0] > 16_000
    assert trips.set_aside["reason"].to_list() == [
        "it starts and ends at the same junction",
        "it lies off the road network",
    ]
    assert len(file.rejected) == 2


def test_counts_past_the_limit_are_refused():
    with pytest.raises(LimitError, match="Divide the counts"):
        read([[*A, *B, 1e12]], [*PLACES, "count"])


def test_a_table_with_no_usable_row_says_why():
    with pytest.raises(InputError, match="the count is not a number above 0"):
        read([[*A, *B, -1]], [*PLACES, "count"])


def test_fixes_that_also_name_their_trips_ends_are_fixes():
    rows = [["t", *place, *A, *B] for place in (A, B)]
    assert read(rows, ["trip_id", "lon", "lat", *PLACES]).understood.format == "fixes"
