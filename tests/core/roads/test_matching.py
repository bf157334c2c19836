import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError
from pathlens.core.io.networks import read_network
from pathlens.core.io.trips import read_trips
from pathlens.core.progress import Cancelled, reporting_to
from pathlens.core.roads import workers
from pathlens.core.roads.matching import match_batches, match_line, match_trips
from pathlens.core.roads.trips import GpsTrips, source_ids
from support import REAL_DATA, needs_real_data
from support.drives import Streets, chessboard, drive, listed, logged, lonlat, wander

TOWN = Streets(chessboard())
ORDINARY = drive((50, 0), (750, 0))
ELSEWHERE = drive((0, 50_000), (900, 50_000))


@given(st.integers(0, 10_000), st.sampled_from([1, 15, 120, 0, np.nan]))
def test_every_trip_is_accounted_for_and_every_path_is_connected(seed, interval):
    streets = chessboard()
    one_way = np.random.default_rng(seed).random(len(streets)) < 0.4
    network = Streets(*[[streets[n] for n in np.flatnonzero(one_way == k)] for k in (0, 1)]).network
    gps = logged([(90, 0), (110, 0)], *wander(30, seed), interval=interval)
    matched = match_trips(network, gps)
    seen = pl.concat([matched.table["trip_id"], matched.set_aside["trip_id"]])
    assert seen.is_unique().all()
    assert set(source_ids(seen)) == set(gps.table["trip_id"])
    assert all(len(path) and network.is_path(path) for path in matched.pieces)


@pytest.mark.parametrize("interval", [2, 15, 60, np.nan])
def test_threads_chunks_and_the_order_of_trips_change_nothing(monkeypatch, interval):
    trips = wander(200)
    rows, aside = listed(match_trips(TOWN.network, logged(*trips, interval=interval)))
    order = np.random.default_rng(0).permutation(len(trips))
    shuffled = logged(*[trips[n] for n in order], interval=interval)
    table = pl.DataFrame({"trip_id": order.astype(str)})
    monkeypatch.setattr(workers, "FIXES_PER_CHUNK", 70)
    monkeypatch.setenv("PATHLENS_THREADS", "3")
    again = listed(match_trips(TOWN.network, GpsTrips(table, shuffled.fixes, shuffled.times)))
    assert (sorted(again[0]), sorted(again[1])) == (sorted(rows), sorted(aside))


def test_a_cut_trip_is_one_row_with_its_columns():
    gps = logged(ELSEWHERE, np.r_[ORDINARY, drive((650, 1400), (1350, 1400))], interval=8)
    gps = GpsTrips(gps.table.with_columns(kind=pl.Series(["bus", "taxi"])), gps.fixes, gps.times)
    assert match_trips(TOWN.network, gps).table.rows() == [("1", "taxi")]


def test_trips_of_another_city_are_refused_with_both_places():
    with pytest.raises(InputError, match=r"No trip lies on .* 41\.156.* 41\.600"):
        match_trips(TOWN.network, logged(ELSEWHERE))


def test_trips_of_one_fix_each_point_to_the_id_column():
    with pytest.raises(InputError, match="id column"):
        match_trips(TOWN.network, logged([(0, 0)], [(100, 0)]))


def test_a_stream_is_read_as_needed_and_may_hold_batches_without_paths():
    table = pl.DataFrame(schema={"trip_id": pl.String})
    empty = GpsTrips(table, Ragged(np.zeros(1, int), np.empty((0, 2))), np.empty(0))
    batches = iter([logged(ELSEWHERE), empty, *[logged(ORDINARY)] * 4])
    stream = match_batches(TOWN.network, batches)
    assert [len(next(stream)) for _ in range(3)] == [0, 0, 1]
    stream.close()
    assert len(list(batches)) >= 2  # of the other three, one may have been read ahead


def test_matching_can_be_cancelled():
    def cancel(*_):
        raise Cancelled

    with reporting_to(cancel), pytest.raises(Cancelled):
        match_trips(TOWN.network, logged(ORDINARY))


def test_a_roughly_drawn_line_becomes_the_path_under_it():
    drawn = lonlat([(5, 215), (590, 180), (620, 590)])
    corners = [(0, 200), (200, 200), (400, 200), (600, 200), (600, 400), (600, 600)]
    assert match_line(TOWN.network, drawn).tolist() == TOWN.path(*corners)


def test_a_line_over_a_missing_road_is_still_one_path():
    streets = Streets([street for street in chessboard() if street != [(600, 0), (800, 0)]])
    path = match_line(streets.network, lonlat([(0, 0), (1400, 0)]))
    assert streets.network.is_path(path)
    assert [streets.lines[path[0]][0], streets.lines[path[-1]][-1]] == [(0, 0), (1400, 0)]


@pytest.mark.parametrize(
    "line", [ELSEWHERE, [(0, 0)], [(0, 0), (0, -9_000)], [(0, 0), (np.nan, 0)]]
)
def test_a_line_off_the_roads_is_refused(line):
    with pytest.raises(InputError, match="does not follow the roads"):
        match_line(TOWN.network, lonlat(line))


@needs_real_data
def test_real_porto_trips_are_matched_with_few_u_turns():
    network = read_network(REAL_DATA / "road/porto/edges.csv.gz").network
    gps = read_trips(REAL_DATA / "road/porto/trips_1500.csv.gz", network).trips
    matched = match_trips(network, gps)
    u_turns = sum((network.tail[p[:-1]] == network.head[p[1:]]).any() for p in matched.paths)
    assert (matched.set_aside["reason"] == "too little of it follows a road").sum() < len(gps) / 100
    assert u_turns < len(matched) / 20


@pytest.mark.parametrize("interval", [2, 60])
def test_matching_in_batches_to_save_memory_changes_nothing(monkeypatch, interval):
    gps = logged(ELSEWHERE, *wander(40), interval=interval)
    shared_ids = pl.DataFrame({"trip_id": [str(n // 3) for n in range(len(gps))]})
    gps = GpsTrips(shared_ids, gps.fixes, gps.times)
    whole = match_trips(TOWN.network, gps)
    monkeypatch.setattr("pathlens.core.roads.trips.FIXES_AT_A_TIME", len(gps.times) // 7)
    assert len(gps.batches()) > 4
    assert listed(match_trips(TOWN.network, gps)) == listed(whole)
