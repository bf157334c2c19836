import heapq
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.routes.lines.bus_roads import NO_STATE, UNREACHED, BusRoads
from pathlens.core.routes.lines.editing import draw_line
from pathlens.core.routes.lines.road_use import RoadUse
from support.bus_lines import (
    contains_run,
    node,
    nodes_of,
    path_through,
    roads_of,
    street,
    town,
    with_banned,
)
from support.towns import grid_town


def walks(network, size):
    """Every run of so many edges that makes no U-turn."""
    found = [[edge] for edge in range(len(network))]
    for _ in range(size - 1):
        found = [
            [*run, int(edge)]
            for run in found
            for edge in network.out_edges[network.head[run[-1]]]
            if network.head[edge] != network.tail[run[-1]]
        ]
    return found


@pytest.mark.parametrize("seed", range(3))
def test_a_bus_may_drive_exactly_the_runs_that_hold_no_banned_one(seed):
    network, rng = grid_town(3), np.random.default_rng(seed)
    banned = [rng.choice(walks(network, size)) for size, _ in product((2, 3, 4), range(6))]
    roads = roads_of(with_banned(network, *(nodes_of(network, run) for run in banned)))
    for run in walks(network, 6):
        is_banned = any(contains_run(run, other) for other in banned)
        assert (roads.follow(run[0], run[1:]) is None) == is_banned


def test_a_bus_makes_no_u_turn():
    network = town()
    there, back = path_through(network, [node(2, 2), node(2, 3), node(2, 2)])
    assert roads_of(network).follow(there, [back]) is None


def test_a_line_leaves_a_back_street_for_a_busy_road_beside_it():
    network = town()
    traffic = np.zeros(len(network), np.int64)
    traffic[list(path_through(network, street(6)))] = 50
    ends = network.junctions[[node(0, 5), node(13, 5)]]
    for path in draw_line(BusRoads.of(network, traffic), ends).directions:
        assert set(nodes_of(network, path)) == {*street(6), node(0, 5), node(13, 5)}


def test_a_road_has_the_pace_of_its_trips_and_others_that_of_all():
    network = town()
    slow, quick = (path_through(network, street(row)) for row in (1, 2))
    paths, speeds = Ragged.of([slow, quick, quick] * 500), np.array([5, 10, np.nan] * 500)
    halves = (RoadUse.of(network, paths.slice(a, b), speeds[a:b]) for a, b in ((0, 7), (7, 1500)))
    pace = (next(halves) + next(halves)).seconds_per_m()
    assert pace[[slow[0], quick[0], 0]] == pytest.approx([0.2, 0.1, 0.15], rel=0.01)
    assert RoadUse.of(network, paths, np.full(1500, np.nan)).seconds_per_m() is None


def cheapest_ways(roads, costs, most):
    """Dijkstra's search with a heap, which breaks ties by state."""
    costs, before = costs.tolist(), [NO_STATE] * len(costs)
    queue = sorted((cost, state) for state, cost in enumerate(costs) if cost < UNREACHED)
    while queue and queue[0][0] <= most:
        cost, state = heapq.heappop(queue)
        for turn in range(*roads.onward.starts[state : state + 2]):
            target, reached = roads.onward.values[turn], cost + int(roads.onward_cost[turn])
            if reached < costs[target]:
                costs[target], before[target] = reached, state
                heapq.heappush(queue, (reached, target))
    return costs, before


@pytest.mark.parametrize("dearest", [3, 300, 30_000])
@pytest.mark.parametrize("steps", [4, 100])
def test_the_cheapest_ways_are_those_of_a_plain_search(dearest, steps):
    roads, rng = roads_of(town()), np.random.default_rng(dearest)
    step_costs = rng.integers(1, dearest + 1, len(roads.onward_cost), np.int32)
    roads = replace(roads, onward_cost=step_costs)
    costs = np.full(len(roads.edge_of), UNREACHED, np.int32)
    costs[rng.choice(len(costs), 3)] = rng.integers(0, 3 * dearest, 3)
    expected = cheapest_ways(roads, costs, steps * dearest)
    before = roads.spread(costs, most=steps * dearest)
    assert (costs.tolist(), before.tolist()) == expected


def test_turns_that_cost_nothing_make_no_way_run_in_a_circle():
    roads = roads_of(town())
    roads = replace(roads, onward_cost=np.zeros_like(roads.onward_cost))
    before = roads.spread(costs := roads.leaving(node(2, 2)))
    states = np.flatnonzero(costs < UNREACHED)
    assert len(states) == len(costs)
    for _ in range(len(costs)):
        states = before[states[states != NO_STATE]]
    assert not len(states)
