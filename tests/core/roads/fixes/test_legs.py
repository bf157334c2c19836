"""A trip is one trip: where it starts and ends, and when a log holds several."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.roads.matching import match_trips
from support.drives import Streets, chessboard, drive, logged, lonlat, wait
from support.towns import MIDNIGHT

ROADS = Streets(chessboard()).network
OUT, ONWARD = drive((100, 0), (700, 0)), drive((700, 0), (1300, 0))
STOP = wait((700, 0), 90, noise=4)  # a quarter of an hour


def test_a_trip_keeps_its_true_ends_beyond_the_map():
    points = drive((-3000, 600), (1000, 600), (1000, 5000))
    trips = match_trips(ROADS, logged(points, drive((100, 0), (700, 0))))
    np.testing.assert_array_equal(trips.origins(ROADS)[0], lonlat(points)[0])
    np.testing.assert_array_equal(trips.destinations(ROADS)[0], lonlat(points)[-1])
    assert (trips.started[0], trips.ended[0]) == (MIDNIGHT, MIDNIGHT + 10 * (len(points) - 1))
    assert trips.driven_m(ROADS).tolist() == pytest.approx([8400, 600], abs=1)
    assert trips.leaves_map.tolist() == [True, False]
    crossings = ROADS.junctions[trips.crossings(ROADS)]
    np.testing.assert_allclose(crossings, lonlat([(0, 600), (1000, 1400)]))


def test_a_log_gives_a_trip_between_stops_named_by_its_start():
    trips = match_trips(ROADS, logged(np.r_[OUT, STOP, ONWARD]))
    assert trips.table["trip_id"].to_list() == ["0@2023-11-15T00:00:00Z", "0@2023-11-15T00:16:10Z"]
    assert trips.source_ids.to_list() == ["0", "0"]
    assert (trips.ended - trips.started).tolist() == [60, 60]
    assert trips.driven_m(ROADS).tolist() == pytest.approx([600, 600], abs=1)


def test_a_wait_does_not_split_what_the_file_calls_a_trip():
    trips = match_trips(ROADS, replace(logged(np.r_[OUT, STOP, ONWARD]), are_logs=False))
    assert trips.table["trip_id"].to_list() == ["0"]
    assert not trips.leaves_map.any()
    assert len(trips.paths[0]) == 7


def test_a_number_that_comes_back_the_next_day_is_another_trip():
    times = 10.0 * np.arange(14) + 86_400 * (np.arange(14) >= 7)
    gps = replace(logged(np.r_[OUT, OUT], times=times), are_logs=False)
    assert (match_trips(ROADS, gps).started - MIDNIGHT).tolist() == [0, 86_470]


def test_a_parked_vehicle_makes_no_trip():
    trips = match_trips(ROADS, logged(np.r_[STOP, ONWARD, wait((1300, 0), 90, noise=4)]))
    assert (trips.table["trip_id"].to_list(), len(trips.set_aside)) == (["0"], 0)
    assert trips.started.tolist() == [MIDNIGHT + 900]


def test_a_trip_of_a_log_that_lies_off_the_map_is_set_aside_with_its_time_and_place():
    away = drive((9000, 9000), (9600, 9000))
    times = 10.0 * np.arange(14) + 3600 * (np.arange(14) >= 7)
    trips = match_trips(ROADS, logged(np.r_[OUT, away], times=times))
    assert trips.set_aside.rows() == [("0@2023-11-15T01:01:10Z", "outside the road network")]
    assert trips.unmatched.started.tolist() == [MIDNIGHT + 3670]
    np.testing.assert_array_equal(trips.unmatched.origins(ROADS), lonlat(away[:1]))


def test_a_trip_with_no_fixes_keeps_the_start_that_its_file_gives():
    gps = replace(logged(np.empty((0, 2)), OUT), started=np.array([MIDNIGHT - 5.0, MIDNIGHT]))
    assert match_trips(ROADS, gps).unmatched.started.tolist() == [MIDNIGHT - 5]


def test_trips_that_share_an_id_and_a_start_are_numbered():
    gps = replace(logged(OUT, ONWARD), table=pl.DataFrame({"trip_id": ["a", "a"]}))
    trips = match_trips(ROADS, gps)
    assert trips.table["trip_id"].to_list() == [f"a@2023-11-15T00:00:00Z~{n}" for n in (1, 2)]
    assert trips.source_ids.to_list() == ["a", "a"]
