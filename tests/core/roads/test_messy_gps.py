"""What users of map matchers complain of."""

import numpy as np
import pytest

from pathlens.core.roads.matching import match_trips
from support.drives import Streets, chessboard, drive, logged, wait
from support.towns import MIDNIGHT

TOWN = Streets(chessboard())
ACROSS = TOWN.path(*[(x, 600) for x in range(0, 1401, 200)])
WITH_AND_WITHOUT_TIMES = pytest.mark.parametrize("interval", [10, np.nan])


def across(**options):
    return drive((50, 600), (1350, 600), **options)


def paths(points, streets=TOWN, **options):
    matched = match_trips(streets.network, logged(points, **options))
    return [piece.tolist() for piece in matched.pieces]


@WITH_AND_WITHOUT_TIMES
@pytest.mark.parametrize("where", [0, 6, -1])
@pytest.mark.parametrize("wild", [(700, 1400), (700, 40_000), (9e5, -4.5e6)])
def test_one_wild_fix_is_ignored(wild, where, interval):
    points = drive((20, 600), (1380, 600), every=60, noise=4)
    points[where] = wild
    assert paths(points, interval=interval) == [ACROSS]


def test_a_fix_thrown_onto_the_next_street_makes_no_detour():
    points = across(noise=4)
    points[6] = (650, 800)
    assert paths(points) == [ACROSS]


def test_a_burst_of_wild_fixes_does_not_cut_the_trip():
    points = across(every=50, noise=4)
    burst = drive((0, 9_000), (400, 9_000))
    assert paths(np.r_[points[:12], burst, points[12:]]) == [ACROSS]


def test_fixes_with_no_place_are_skipped():
    gps = logged(across())
    gps.fixes.values[[3, 4, 8]] = [(np.nan, np.nan), (171.4, -41.15), (0, 95)]
    assert match_trips(TOWN.network, gps).paths[0].tolist() == ACROSS


@WITH_AND_WITHOUT_TIMES
def test_a_tunnel_is_bridged(interval):
    points = across(every=20, noise=4)
    lit = np.flatnonzero((points[:, 0] < 250) | (points[:, 0] > 1150))
    assert paths(points[lit], times=lit * interval / 5) == [ACROSS]


def test_a_jump_that_no_vehicle_could_make_cuts_the_trip():
    first, second = drive((50, 0), (750, 0)), drive((650, 1400), (1350, 1400))
    assert paths(np.r_[first, second], interval=8) == [
        TOWN.path(*[(x, 0) for x in range(0, 801, 200)]),
        TOWN.path(*[(x, 1400) for x in range(600, 1401, 200)]),
    ]


@pytest.mark.parametrize("place", [(600, 600), (590, 600), (700, 600)])
@pytest.mark.parametrize(
    ("interval", "noise"), [(1, 5), (1, 12), (15, 8), (15, 15), (30, 8), (np.nan, 8)]
)
def test_jitter_at_a_stop_makes_no_loops_or_spurs(place, interval, noise):
    every, waiting = (10, 300) if interval == 1 else (120, 15)
    for seed in range(10):
        arriving = drive((100, 600), place, every=every, noise=noise, seed=seed)
        leaving = drive(place, (1300, 600), every=every, noise=noise, seed=seed + 100)
        points = np.r_[arriving, wait(place, waiting, noise, seed), leaving]
        assert paths(points, interval=interval) == [ACROSS]


def test_waiting_at_a_rank_makes_no_u_turn():
    for seed in range(10):
        points = np.r_[wait((100, 600), 30, seed=seed), drive((100, 600), (1300, 600), noise=8)]
        assert paths(points, interval=15) == [ACROSS]


@WITH_AND_WITHOUT_TIMES
def test_a_round_trip_keeps_all_its_roads(interval):
    block = [(0, 0), (200, 0), (200, 200), (0, 200)]
    points = drive((50, 0), *block[1:], *block, (0, 0), (150, 0), noise=4)
    assert paths(points, interval=interval) == [TOWN.path(*block, *block, *block[:2])]


def test_there_and_back_keeps_both_directions():
    points = drive((50, 0), (570, 0), (50, 0), every=50, noise=4)
    there = [(x, 0) for x in range(0, 601, 200)]
    assert paths(points) == [TOWN.path(*there, *there[-2::-1])]


def test_turning_round_part_way_along_a_long_road_keeps_both_directions():
    streets = Streets([[(0, 0), (2000, 0)]])
    assert paths(drive((100, 0), (700, 0), (100, 0), noise=4), streets) == [[0, 1]]


def test_a_few_metres_into_a_side_street_are_no_spur():
    points = drive((50, 600), (600, 600), (600, 660), (600, 600), (1350, 600), every=5)
    assert paths(points, interval=3) == [ACROSS]


def test_a_loop_edge_can_be_driven_twice():
    loop = [(300, 0), (400, 100), (500, 0), (400, -100), (300, 0)]
    streets = Streets([[(0, 0), (300, 0)]], [loop])
    points = drive((50, 0), *loop, *loop[1:], (50, 0), every=60)
    assert paths(points, streets) == [[0, 2, 2, 1]]


def test_parallel_edges_are_told_apart():
    north, south = ([(200, 0), (400, y), (600, 0)] for y in (80, -80))
    streets = Streets([[(0, 0), (200, 0)], north, south, [(600, 0), (800, 0)]])
    assert paths(drive((50, 0), *north, (750, 0)), streets) == [[0, 1, 3]]
    assert paths(drive((50, 0), *south, (750, 0)), streets) == [[0, 2, 3]]
    assert paths(drive((750, 0), *south[::-1], (50, 0)), streets) == [[7, 6, 4]]


def test_a_dual_carriageway_is_driven_on_its_legal_side():
    streets = Streets([], [[(0, 0), (1000, 0)], [(1000, 15), (0, 15)]])
    assert paths(drive((50, 13), (950, 13)), streets) == [[0]]


def test_trips_without_a_path_do_not_stop_the_batch():
    far, between_streets = drive((0, 9_000), (900, 9_000)), drive((-40, 100), (-900, 100))
    gps = logged([], [(100, 600)], across(), far, between_streets)
    matched = match_trips(TOWN.network, gps)
    assert matched.table["trip_id"].to_list() == ["2"]
    assert matched.set_aside.rows() == [
        ("0", "no fixes"),
        ("1", "only one fix"),
        ("3", "outside the road network"),
        ("4", "too little of it follows a road"),
    ]


def test_a_very_short_trip_gets_its_one_edge():
    assert paths([(60, 600), (140, 600)]) == [ACROSS[:1]]


def test_a_trip_that_leaves_the_network_is_cut_and_not_led_along_the_border():
    points = drive((400, 550), (400, -150), (1000, -150), (1000, 550), noise=4)
    matched = match_trips(TOWN.network, logged(points))
    assert [piece.tolist() for piece in matched.pieces] == [
        TOWN.path((400, 600), (400, 400), (400, 200), (400, 0)),
        TOWN.path((1000, 0), (1000, 200), (1000, 400), (1000, 600)),
    ]
    assert matched.table["trip_id"].to_list() == ["0"]
    assert matched.started.tolist() == [MIDNIGHT]


def test_a_day_long_log_is_split_at_stops_silences_and_changes_of_passenger():
    legs = [
        drive((100, 0), (700, 0)),
        wait((700, 0), 120),
        drive((700, 0), (1300, 0)),
        drive((1400, 100), (1400, 700)),
        drive((1400, 850), (1400, 1300)),
    ]
    leg = np.repeat(range(5), [len(points) for points in legs])
    times = 10.0 * np.arange(len(leg)) + 3600 * (leg >= 3)
    matched = match_trips(TOWN.network, logged(np.vstack(legs), times=times, occupied=leg == 4))
    assert [path.tolist() for path in matched.paths] == [
        TOWN.path(*[(x, 0) for x in range(0, 801, 200)]),
        TOWN.path(*[(x, 0) for x in range(600, 1401, 200)]),
        TOWN.path(*[(1400, y) for y in range(0, 801, 200)]),
        TOWN.path(*[(1400, y) for y in range(800, 1401, 200)]),
    ]
    assert (matched.started - MIDNIGHT).tolist() == [times[leg == n][0] for n in (0, 2, 3, 4)]
    assert matched.table["occupied"].to_list() == [False, False, False, True]


def test_a_slow_logger_is_not_split_at_every_fix():
    assert paths(across(every=400), interval=900) == [ACROSS]


def test_a_clock_that_counts_minutes_loses_nothing():
    points = across(every=50, noise=4)
    assert paths(points, times=np.arange(len(points)) * 5 // 60 * 60) == [ACROSS]


def test_a_city_across_the_180th_meridian():
    origin = (179.994, -16.8)
    gps = logged(across(noise=4), origin=origin)
    assert gps.fixes.values[0, 0] > 0 > gps.fixes.values[-1, 0]
    assert paths(across(noise=4), Streets(chessboard(), origin=origin), origin=origin) == [ACROSS]
