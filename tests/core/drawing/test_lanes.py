import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.drawing.lanes import WIDEST_BUNDLE, lay_lanes
from pathlens.core.drawing.spots import Places, aimed_at, hot_spots
from pathlens.core.routes.solution import Route
from support.towns import grid_town, random_trips

TOWN = grid_town(8)
NORTHWARDS = (0, 1, 2, 3)


def route(edges, trips=10, key=0, **more):
    return Route(tuple(edges), 1, trips, 1, 1, key, **more)


def test_routes_on_one_street_lie_side_by_side_on_its_right():
    inner, outer = lay_lanes(TOWN, [route(NORTHWARDS, 100), route(NORTHWARDS, 10, key=1)])
    assert inner.width > outer.width
    assert inner.colour != outer.colour
    assert (inner.shifts[:, 0] > 0).all()
    apart = np.linalg.norm(outer.shifts - inner.shifts, axis=1)
    assert (apart > (inner.width + outer.width) / 2).all()


def test_the_way_back_lies_on_the_other_side():
    back = [edge + len(TOWN) // 2 for edge in reversed(NORTHWARDS)]
    _, southwards = lay_lanes(TOWN, [route(NORTHWARDS), route(back)])
    assert (southwards.shifts[:, 0] < 0).all()


@given(st.integers(0, 1000), st.integers(1, 40))
def test_no_lane_strays_far_from_its_street(seed, count):
    paths = random_trips(TOWN, count, seed).paths
    for lane in lay_lanes(TOWN, [route(path) for path in paths]):
        assert lane.points.shape == lane.shifts.shape
        assert (np.linalg.norm(lane.shifts, axis=1) <= 1.5 * WIDEST_BUNDLE).all()


def test_a_flow_to_the_north_points_up_the_screen():
    (lane,) = lay_lanes(
        TOWN, [route(NORTHWARDS, arrows=((-8.6, 41.15, 0, 2), (-8.6, 41.16, 1, 0)))]
    )
    north, east = lane.arrow_shifts
    assert north[0] == east[1] == 0
    assert north[1] == -2 * east[0] < 0


def test_hot_spots_count_every_trip_and_put_the_busiest_first():
    edges = np.repeat([0, 50], [3, 9])
    spots = hot_spots(TOWN, Places.of(TOWN.lines.firsts[edges], edges))
    assert spots.trips.tolist() == [9, 3]
    assert spots.streets == [TOWN.names[50], TOWN.names[0]]


def test_a_click_means_a_busy_road_in_reach_before_a_nearer_unused_one():
    trips = np.zeros(len(TOWN), np.int64)
    trips[1] = 500
    unused, busy = (tuple(TOWN.lines[edge].mean(axis=0)) for edge in (0, 1))
    assert aimed_at(TOWN, trips, *unused, within_m=150) == busy
    assert aimed_at(TOWN, trips, *unused, within_m=20) == unused
