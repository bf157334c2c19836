import numpy as np
import pytest

from pathlens.core.routes.lines.demand import Demand
from pathlens.core.routes.lines.riders import Course, RiderCounter
from support.bus_lines import path_through, plain_riders, street, town, with_motorway

EAST = Course.through(np.array([[0.0, 0], [5_000, 0]]))


def trip(origin, destination, driven_m=5_000):
    ends = np.array([[origin], [destination]], float)
    return Demand(*ends, np.array([float(driven_m)]), np.array([np.nan]))


@pytest.mark.parametrize("seed", range(6))
def test_riders_are_those_that_trying_every_pair_of_points_finds(seed):
    rng = np.random.default_rng(seed)
    walk_m = rng.choice([50, 180, 400])
    corners = rng.uniform(-4, 4, (7, 2)) * walk_m
    course = Course.through(np.r_[corners, corners[: seed % 2]])
    course = Course(course.points, course.along_m, np.sin(course.along_m / walk_m) < 0.8)
    ends = rng.uniform(-5, 5, (2, 600, 2)) * walk_m
    demand = Demand(*ends, rng.uniform(1, 12, 600) * walk_m, np.zeros(600))
    expected = plain_riders(course, demand, walk_m)
    assert expected.sum() > 10
    assert np.array_equal(RiderCounter(demand, walk_m).carried([course]), expected)


@pytest.mark.parametrize(
    ("demand", "rides"),
    [
        (trip((1_000, 399), (3_000, -399)), True),
        (trip((1_000, 401), (3_000, 0)), False),
        (trip((3_000, 0), (1_000, 0)), False),
        (trip((1_000, 0), (1_790, 0)), False),
        (trip((1_000, 0), (4_800, 0), driven_m=2_000), True),
        (trip((1_000, 0), (4_800, 0), driven_m=1_990), False),
        (trip((1_000 + 51_200, 0), (3_000, 0), driven_m=60_000), False),
    ],
    ids=["near", "far", "backwards", "walkable", "longest ride", "too long", "a grid away"],
)
def test_a_trip_rides_only_within_the_walk_the_order_and_the_detour(demand, rides):
    assert RiderCounter(demand, 400).carried([EAST]).tolist() == [rides]


def test_riders_get_on_and_off_nearest_to_their_ends():
    rides = RiderCounter(trip((1_000, 100), (3_000, 200)), 400).rides(EAST)
    assert EAST.along_m[[rides.boards[0], rides.alights[0]]].tolist() == [1_000, 3_000]


def test_nobody_gets_on_or_off_on_a_motorway():
    network = with_motorway(town(), street(5, range(3, 11)))
    course = Course.on_roads(network, path_through(network, street(5)))
    places = network.flat_nodes[street(5)]
    demand = Demand.join([trip(places[a], places[b]) for a, b in ((0, 13), (7, 13), (0, 7))])
    assert RiderCounter(demand, 150).carried([course]).tolist() == [True, False, False]
