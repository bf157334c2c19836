from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.roads import workers
from pathlens.core.roads.fixes.chunks import Chunk
from pathlens.core.roads.fleet import learning
from pathlens.core.roads.fleet.evidence import STEP
from pathlens.core.roads.fleet.habits import Habits, Punctuality
from pathlens.core.roads.graph import RoadGraph
from pathlens.core.roads.matching import match_batches, match_trips
from pathlens.core.roads.pieces import match_clear_rows
from pathlens.core.roads.review import review_match
from pathlens.core.roads.search.decoding import decode_by_habits, read_chunk
from pathlens.core.roads.trips import GpsTrips, MatchedTrips
from support.drives import Streets, chessboard, drive, listed, logged, wander

# Two ways between the same junctions, of which the southern is a little longer.
NORTH, SOUTH = [(500, 0), (1000, 150), (1500, 0)], [(500, 0), (1000, -220), (1500, 0)]
FORK = Streets([[(0, 0), (500, 0)], NORTH, SOUTH, [(1500, 0), (2000, 0)]])
BY_NORTH, BY_SOUTH = [0, 1, 3], [0, 2, 3]
ENDS_ONLY = np.array([(100.0, 0), (1900, 0)])


def fleet(trips, intervals):
    times = [np.arange(len(trip)) * wait for trip, wait in zip(trips, intervals, strict=True)]
    return logged(*trips, times=np.concatenate(times))


def southern(seed, every):
    return drive((50 + 9 * seed, 0), *SOUTH, (1900, 0), every=every, noise=5, seed=seed)


def test_a_sparse_trip_alone_takes_the_shorter_way():
    assert match_trips(FORK.network, fleet([ENDS_ONLY], [180])).paths[0].tolist() == BY_NORTH


@pytest.mark.parametrize(("every", "interval"), [(100, 10), (900, 90)])
def test_a_sparse_trip_takes_the_way_that_its_fleet_does(every, interval):
    others = [southern(seed, every) for seed in range(30)]
    matched = match_trips(FORK.network, fleet([ENDS_ONLY, *others], [180] + [interval] * 30))
    assert matched.paths[0].tolist() == BY_SOUTH


def test_a_fix_outweighs_the_fleet():
    trips = [np.array([(100, 0), NORTH[1], (1900, 0)]), *(southern(n, 100) for n in range(30))]
    assert match_trips(FORK.network, fleet(trips, [90] + [10] * 30)).paths[0].tolist() == BY_NORTH


def test_a_sparse_trip_alone_prefers_a_main_road():
    classes = pl.Series(["primary", "residential", "primary", "primary"] * 2)
    network = replace(FORK.network, classes=classes)
    assert match_trips(network, fleet([ENDS_ONLY], [180])).paths[0].tolist() == BY_SOUTH


def test_a_guess_has_less_confidence_than_a_way_that_was_seen():
    guessed, seen = match_trips(
        FORK.network, fleet([ENDS_ONLY, southern(0, 100)], [180, 10])
    ).confidence
    assert guessed < 0.95 < seen


def test_order_batches_chunks_and_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(learning, "SAMPLE_FIXES", 1000)
    network, trips = Streets(chessboard()).network, wander(400)

    def batch(rows):
        gps = fleet([trips[n] for n in rows], [(5, 90)[n % 2] for n in rows])
        return GpsTrips(pl.DataFrame({"trip_id": rows.astype(str)}), gps.fixes, gps.times)

    whole = match_trips(network, batch(np.arange(400)))
    monkeypatch.setattr(workers, "FIXES_PER_CHUNK", 900)
    monkeypatch.setenv("PATHLENS_THREADS", "3")
    parts = np.split(np.random.default_rng(0).permutation(400), [30, 31, 250])
    streamed = list(match_batches(network, map(batch, parts)))
    for rows, part in zip(parts, streamed, strict=True):
        ids = part.source_ids.unique(maintain_order=True).to_list()
        assert ids == [name for name in rows.astype(str) if name in ids]
    again = MatchedTrips.join(streamed)
    assert list(map(sorted, listed(again))) == list(map(sorted, listed(whole)))
    shown = [review_match(network, trips).trips for trips in (whole, again)]
    assert shown[0].table.equals(shown[1].table)
    assert np.array_equal(shown[0].fixes.values, shown[1].fixes.values)
    assert (np.diff(shown[0].confidence) >= 0).all()


def test_one_long_silence_does_not_make_a_trip_sparse():
    points = np.r_[southern(0, 400), southern(1, 400)[::-1]]
    times = 30.0 * np.arange(len(points)) + 1e5 * (np.arange(len(points)) >= len(points) / 2)
    chunk = Chunk.of(logged(points, times=times))
    assert not match_clear_rows(RoadGraph.of(FORK.network), chunk).uncertain.any()


@pytest.mark.parametrize(("spread", "regularity"), [(0.05, 1), (0.7, 0)])
def test_times_are_trusted_as_far_as_they_are_regular(spread, regularity):
    steps = np.full(1000, np.array((900, 90, 90, 0), STEP))
    steps["seconds"] *= np.random.default_rng(0).lognormal(0, spread, len(steps))
    assert Punctuality.of(steps).regularity == regularity
    assert Punctuality.of(steps[:3]).regularity == 0


def test_a_fix_far_from_every_road_is_believed_less_than_its_neighbours():
    graph, points = RoadGraph.of(FORK.network), np.array([(100, 2), (400, -3), (1800, 45)])
    journeys = read_chunk(graph, Chunk.of(fleet([points], [90]))).journeys.fixes
    noise = decode_by_habits(graph, journeys, Habits(graph.plain_costs)).journeys.values["noise"]
    assert noise[:2] == pytest.approx(journeys.values["noise"][:2])
    assert noise[2] > 2 * noise[0]


def test_regular_times_tell_two_ways_apart_that_no_fix_lies_on():
    def on_time(way, fork_s, places):
        """Fixes at these distances east. The roads before and after the fork take 50 s each."""
        east, north = np.array([(0, 0), *way, (2000, 0)]).T
        seconds = np.interp(places, (0, 500, 1500, 2000), (0, 50, 50 + fork_s, 100 + fork_s))
        return np.c_[places, np.interp(places, east, north)], seconds

    ways = (NORTH, 80), (SOUTH, 140)
    trips = [on_time(*way, np.array([100, 400, 1600, 1900])) for way in ways]
    trips += [on_time(*way, np.arange(20 + 7 * n, 2000, 480)) for n in range(60) for way in ways]
    points, times = zip(*trips, strict=True)
    town = Streets([*FORK.lines[:3], [(1500, 0), (1550, 0)], [(1550, 0), (2000, 0)]])
    matched = match_trips(town.network, logged(*points, times=np.concatenate(times)))
    assert [matched.paths[trip].tolist() for trip in (0, 1)] == [[*BY_NORTH, 4], [*BY_SOUTH, 4]]


def test_a_motorway_run_at_the_end_of_a_crawl_is_no_wild_fix():
    road = Streets([[(0, 0), (400, 0)], [(400, 0), (2000, 2000), (3000, 0), (3400, 0)]])
    crawl = np.array([(20, 0), (80, 0), (150, 0), (230, 0), (300, 0), (3300, 0)])
    assert match_trips(road.network, fleet([crawl], [180])).paths[0].tolist() == [0, 1]


def test_a_trip_that_is_near_roads_but_far_from_any_path_counts_as_noisy():
    graph = RoadGraph.of(Streets([[(0, y), (3000, y)] for y in range(-100, 101, 20)]).network)
    trips = [drive((0, 0), (3000, 0), every=100, noise=noise) for noise in (5, 30)]
    first = match_clear_rows(graph, Chunk.of(fleet(trips, [15, 15])))
    assert first.uncertain.tolist() == [False, True]
    assert first.passages["fix"].max() < len(trips[0])
