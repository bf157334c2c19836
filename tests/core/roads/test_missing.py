import numpy as np
import pytest

from pathlens.core.roads.graph import NO_EDGE, RoadGraph
from pathlens.core.roads.matching import match_trips
from pathlens.core.roads.review import review_match
from support.drives import Streets, drive, logged, lonlat

# The high street stops 100 m short of the square, and the way round is 1,400 m.
HIGH_STREET = [[(0, 0), (1500, 0)], [(1500, 0), (1700, 0)]]
SQUARE = [[(1800, 0), (1900, 0)], [(1900, 0), (3500, 0)]]
ROUND = [(1500, 0), (1500, 550), (1800, 550), (1800, 0)]
TOWN = Streets([*HIGH_STREET, *SQUARE, ROUND])


def missing_in(streets):
    graph = RoadGraph.of(streets.network)
    nodes = graph.forbidden[graph.forbidden[:, 2] == NO_EDGE, :2]
    return {
        tuple(np.rint(np.diff(graph.network.flat_nodes[way], axis=0)[0] / 50) * 50) for way in nodes
    }


@pytest.mark.parametrize(
    ("other", "moves"),
    [
        ((1100, 0), {(100, 0), (-100, 0)}),
        ((1100, 50), {(100, 50), (-100, -50)}),
        ((1000, 100), set()),
        ((1300, 0), set()),
    ],
)
def test_a_road_may_be_missing_only_just_ahead_of_a_dead_end(other, moves):
    crossing = [[other, (other[0] + 900, north)] for north in (900, -900)]
    assert missing_in(Streets([[(0, 0), (1000, 0)], *crossing])) == moves


def test_sparse_trips_that_end_just_past_a_missing_road_are_not_led_round_the_block():
    trips = [drive((50 + 20 * n, 0), (1880, 0), every=700, noise=4, seed=n) for n in range(30)]
    trips = [np.r_[trip[trip[:, 0] < 1650], [(1880, 0)]] for trip in trips]
    matched = match_trips(TOWN.network, logged(*trips, interval=80))
    assert all(path.tolist() == [0, 1] for path in matched.paths)
    (place,) = review_match(TOWN.network, matched).places
    assert (place.trips, place.is_one_way) == (30, False)
    assert place.lines[0] == pytest.approx(lonlat([(1700, 0), (1800, 0)]))


def test_a_fleet_that_goes_round_does_not_take_the_missing_road():
    trips = [
        drive((50 + 20 * n, 0), *ROUND, (3400, 0), every=900, noise=4, seed=n) for n in range(30)
    ]
    matched = match_trips(TOWN.network, logged(*trips, interval=90))
    assert all(path.tolist() == [0, 4, 2, 3] for path in matched.paths)
    assert not matched.recorded["bridges"].any()
