from itertools import count

import numpy as np
import pytest
import shapely

from pathlens.core.errors import InputError
from pathlens.core.progress import Cancelled, reporting_to
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.routes.lines.demand import Demand
from pathlens.core.routes.lines.editing import draw_line
from pathlens.core.routes.lines.riders import Course
from pathlens.core.routes.lines.settings import LineSettings, Pin
from support.bus_lines import (
    SIDE,
    WALK_M,
    contains_run,
    demand_among,
    node,
    nodes_of,
    path_through,
    plain_riders,
    planner_for,
    roads_of,
    street,
    town,
    with_banned,
    with_motorway,
)

TOWN = town()
AVENUE = [node(3, row) for row in range(SIDE)]
ANYWHERE = demand_among(TOWN, range(SIDE * SIDE), 600)
ALONG_STREET = demand_among(TOWN, street(9), 300)
CROSS = Demand.join([ALONG_STREET, demand_among(TOWN, AVENUE, 150)])


@pytest.fixture(scope="module")
def plans():
    planner = planner_for(TOWN, ANYWHERE, min_length_m=1_500, shape="two-way")
    return [planner.plan(k) for k in range(5)]


def lengths(network, line):
    return [network.length_m[list(path)].sum() for path in line.directions]


def test_two_corridors_get_a_line_each():
    plan = planner_for(TOWN, CROSS).plan(2)
    assert plan.share > 0.97
    for line, corridor in zip(plan.lines, (street(9), AVENUE), strict=True):
        assert len(set(nodes_of(TOWN, line.directions[0])) & set(corridor)) >= SIDE - 2


def test_riders_rise_with_k_and_are_those_of_the_plain_count(plans):
    assert [len(plan.lines) for plan in plans] == [0, 1, 2, 3, 4]
    assert (np.diff([plan.riders for plan in plans]) > 0).all()
    courses = [Course.on_roads(TOWN, path) for line in plans[4].lines for path in line.directions]
    riding = np.any([plain_riders(course, ANYWHERE, WALK_M) for course in courses], axis=0)
    assert plans[4].riders == riding.sum()


def test_a_line_runs_there_and_back_within_its_lengths_and_meets_no_junction_twice(plans):
    for line in plans[4].lines:
        out, back = (nodes_of(TOWN, path) for path in line.directions)
        assert (out[0], out[-1]) == (back[-1], back[0]) == (line.via[0], line.via[-1])
        assert set(line.via) <= set(out)
        assert all(TOWN.is_path(np.array(path)) for path in line.directions)
        assert (len(set(out)), len(set(back))) == (len(out), len(back))
        assert all(1_500 <= metres <= 3_000 for metres in lengths(TOWN, line))


def test_the_plan_is_the_same_for_any_row_order_and_threads_and_after_a_cancel(plans, monkeypatch):
    monkeypatch.setenv("PATHLENS_THREADS", "3")
    shuffled = ANYWHERE.take(np.random.default_rng(1).permutation(len(ANYWHERE)))
    planner, reports = planner_for(TOWN, shuffled, min_length_m=1_500, shape="two-way"), count()
    planner.plan(1)

    def cancel_soon(*_):
        if next(reports) > 150:
            raise Cancelled

    with pytest.raises(Cancelled), reporting_to(cancel_soon):
        planner.plan(2)
    assert planner.plan(2) == plans[2]


def test_new_lines_go_where_existing_and_pinned_ones_do_not():
    along_street = draw_line(roads_of(TOWN), TOWN.junctions[street(9)])
    existing = [Course.on_roads(TOWN, path) for path in along_street.directions]
    beside_existing = planner_for(TOWN, CROSS, existing).plan(1)
    beside_pinned = planner_for(TOWN, CROSS, pinned=(Pin(1, along_street),)).plan(1)
    assert 0.6 < beside_existing.existing_riders / beside_existing.trips < 0.75
    assert min(beside_existing.share, beside_pinned.share) > 0.97


def test_no_line_is_added_once_every_trip_rides():
    existing = [Course.through(TOWN.flat_nodes[street(9)][::step]) for step in (1, -1)]
    plan = planner_for(TOWN, ALONG_STREET, existing).plan(3)
    assert (plan.lines, plan.share) == ((), 1)


def test_trips_that_all_go_one_way_round_a_ring_get_a_loop():
    ring = [*street(3, range(3, 9)), *(node(9, row) for row in range(3, 9))]
    ring += [*street(9, range(9, 3, -1)), *(node(3, row) for row in range(9, 3, -1))]
    starts = np.arange(240) % len(ring)
    ends = TOWN.flat_nodes[np.array(ring)[[starts, (starts + 5) % len(ring)]]]
    demand = Demand(*ends, np.full(240, 850.0), np.zeros(240))
    plan = planner_for(TOWN, demand, max_length_m=4_500).plan(1)
    (line,) = plan.lines
    nodes = nodes_of(TOWN, line.directions[0])
    assert line.is_loop
    assert nodes[0] == nodes[-1]
    assert plan.share > 0.8


def test_a_line_comes_back_along_the_other_street_of_a_one_way_pair():
    shut = [*path_through(TOWN, street(9)[::-1]), *path_through(TOWN, street(8))]
    kept = np.setdiff1d(np.arange(len(TOWN)), shut)
    network = RoadNetwork.build(TOWN.lines.take(kept), TOWN.tail[kept], TOWN.head[kept])
    plan = planner_for(network, ALONG_STREET, walk_m=250).plan(1)
    assert all(network.is_path(np.array(path)) for path in plan.lines[0].directions)
    assert plan.share > 0.9


def test_lines_obey_banned_turns_and_keep_out_of_an_area():
    network = with_banned(TOWN, street(9, [2, 3, 4]), street(9, [7, 6, 5, 4]))
    area = shapely.Point(TOWN.junctions[node(10, 9)]).buffer(5e-4)
    (line,) = planner_for(network, ALONG_STREET, keep_out=area.wkt, max_length_m=4e3).plan(1).lines
    assert min(lengths(network, line)) > 2_000
    for path in line.directions:
        assert not any(contains_run(path, run) for run in network.banned_turns)
        assert not area.intersects(shapely.LineString(network.line_of(np.array(path))))


def test_a_line_neither_ends_on_a_motorway_nor_counts_on_riders_there():
    network = with_motorway(TOWN, street(9, range(2, SIDE)))
    plan = planner_for(network, ALONG_STREET, walk_m=250).plan(1)
    (line,) = plan.lines
    assert not network.is_motorway[
        [e for path in line.directions for e in (path[0], path[-1])]
    ].any()
    assert plan.share > 0.8


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_length_m": 40}, "No line of 0 to 40 m was found"),
        ({"min_length_m": 90_000, "max_length_m": 99_000}, "No line of 90,000 to 99,000 m"),
        ({"keep_out": shapely.box(-9, 41, -8, 42).wkt}, "No roads lead both there and back"),
        ({"walk_m": 2_000}, "No trip is too long to walk"),
    ],
)
def test_limits_that_no_line_can_meet_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        planner_for(TOWN, ALONG_STREET, **settings).plan(1)


@pytest.mark.parametrize(
    "settings",
    [
        {"walk_m": 0},
        {"walk_m": np.nan},
        {"max_length_m": np.inf},
        {"min_length_m": 2e4},
        {"shape": "x"},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        LineSettings(**settings)


def test_one_trip_gets_its_line():
    ends = TOWN.flat_nodes[[[node(1, 1)], [node(9, 7)]]]
    assert planner_for(TOWN, Demand(*ends, np.array([2_400.0]), np.zeros(1))).plan(1).riders == 1
