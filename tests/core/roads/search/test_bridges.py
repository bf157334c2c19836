"""Trips that the map does not allow."""

import pytest

from pathlens.core.roads.matching import match_trips
from pathlens.core.roads.review import review_match
from support.drives import Streets, chessboard, drive, logged, lonlat

BLOCKED = [(600, 600), (800, 600)]
OTHERS = [street for street in chessboard() if street != BLOCKED]
MAPS = {"missing": Streets(OTHERS), "one-way": Streets(OTHERS, [BLOCKED[::-1]])}


def crossing(seed=0):
    return drive((50, 600), (1350, 600), every=30, noise=4, seed=seed)


@pytest.mark.parametrize("town", MAPS.values(), ids=MAPS)
def test_a_short_gap_is_gone_round_at_the_price_of_confidence(town):
    clear = drive((50, 0), (1350, 0), every=30, noise=4)
    matched = match_trips(town.network, logged(crossing(), clear, interval=3))
    path = matched.paths[0]
    assert matched.piece_counts.tolist() == [1, 1]
    assert town.network.is_path(path)
    assert [town.lines[path[0]][0], town.lines[path[-1]][-1]] == [(0, 600), (1400, 600)]
    assert town.network.length_m[path].sum() == pytest.approx(1800, abs=1)
    assert matched.recorded["bridges"].tolist() == [1, 0]
    assert matched.confidence[0] < 0.7 < 0.95 < matched.confidence[1]


def test_two_gaps_close_together_are_both_gone_round():
    town = Streets([street for street in OTHERS if street != [(1000, 600), (1200, 600)]])
    matched = match_trips(town.network, logged(crossing(), interval=3))
    assert matched.piece_counts.tolist() == [1]
    assert town.network.is_path(matched.paths[0])


def test_a_gap_with_no_short_way_round_stays_a_cut():
    ends = [[(0, 600), (600, 600)], [(800, 600), (1400, 600)]]
    town = Streets([*ends, [(600, 600), (700, 3000), (800, 600)]])
    assert match_trips(town.network, logged(crossing(), interval=3)).piece_counts.tolist() == [2]


@pytest.mark.parametrize("kind", MAPS)
def test_the_place_is_shown_once_several_trips_disagree(kind):
    town = MAPS[kind]
    matched = match_trips(town.network, logged(*map(crossing, range(5)), interval=3))
    (place,) = review_match(town.network, matched).places
    assert (place.trips, place.is_one_way) == (5, kind == "one-way")
    assert place.lines[0] == pytest.approx(lonlat(BLOCKED))
    assert not review_match(town.network, matched.slice(0, 2)).places
