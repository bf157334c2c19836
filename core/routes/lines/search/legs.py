"""The junctions that the search builds lines from, and the cheapest way between each two."""

from typing import NamedTuple

import numpy as np
import scipy

from ....arrays import Array, Floats, Ints, Longs, starts_of
from ....compiled import kernel
from ....parallel.threads import map_threads
from ..bus_roads import BACK_STREET_COST, NO_STATE, UNREACHED, BusRoads, headings

NEIGHBOURS = 20
# The other carriageway, or the other street of a one-way pair, lies within this distance.
OPPOSITE_M = 200
# Hubs crowd where trips are, but far less than the trips do.
DEMAND_POWER = 0.35


class Legs(NamedTuple):
    """A hub is a junction that a line may end at or pass. A leg leads from one hub to another.

    Hubs on one-way roads have an opposite, for the way back. Those are listed after the others.
    """

    node: Longs  # of each hub
    opposite: Longs  # a hub, which is the same one on a two-way road
    neighbours: Longs  # the nearest hubs, with no row or entry for opposites
    cost: Array  # by hub and hub; infinite where no leg is short enough
    last_step: Ints  # by hub and hub
    step_edge: Ints  # legs from one hub share their first steps, so they are read backwards
    step_before: Ints  # -1 at the start of a leg


def find_legs(
    roads: BusRoads, trip_ends: Floats, walk_m: float, max_length_m: float, count: int
) -> Legs:
    hubs = _choose_hubs(roads, trip_ends, walk_m, count)
    places = roads.network.flat_nodes[hubs]
    nearest = range(2, min(NEIGHBOURS + 1, len(hubs)) + 1)
    neighbours = np.asarray(scipy.spatial.KDTree(places).query(places, list(nearest))[1], np.int64)
    across = _opposite_nodes(roads, hubs)
    one_way = np.flatnonzero(across != hubs)
    nodes = np.r_[hubs, across[one_way]]
    opposite = np.arange(len(nodes))
    opposite[one_way] = len(hubs) + np.arange(len(one_way))
    arriving = np.flatnonzero(np.isin(roads.head_of, nodes))
    hub_of, way_in = np.nonzero(nodes[:, None] == roads.head_of[arriving])
    most = int(min(max_length_m * BACK_STREET_COST, UNREACHED - 1))

    def legs_from(node: int) -> tuple[Array, Ints, Ints, Ints]:
        costs = roads.leaving(node)
        before = roads.spread(costs, most=most)
        return _read_legs(costs, before, hub_of, arriving[way_in], nodes != node, most)

    cost, last, states, before = zip(
        *map_threads(legs_from, nodes.tolist(), "Finding roads for buses"), strict=True
    )
    offsets = starts_of([len(steps) for steps in states])[:-1].tolist()

    def joined(steps: tuple[Ints, ...]) -> Ints:
        shifted = (np.where(s < 0, s, s + n) for s, n in zip(steps, offsets, strict=True))
        return np.concatenate(list(shifted))

    edges = roads.edge_of[np.concatenate(states)]
    last_step = joined(last).reshape(len(nodes), -1)
    return Legs(nodes, opposite, neighbours, np.array(cost), last_step, edges, joined(before))


def _choose_hubs(roads: BusRoads, trip_ends: Floats, walk_m: float, count: int) -> Longs:
    """Junctions on main roads, closer together where more trips start and end."""
    network, nodes = roads.network, roads.stopping_nodes
    places = network.flat_nodes[nodes]
    cells, ends = np.unique(
        np.rint(trip_ends / (walk_m / 2)) @ (1, 1j) * (walk_m / 2), return_counts=True
    )
    near = scipy.spatial.KDTree(places).sparse_distance_matrix(
        scipy.spatial.KDTree(np.c_[cells.real, cells.imag]), walk_m, output_type="ndarray"
    )
    in_reach = np.bincount(near["i"], ends[near["j"]], len(nodes))
    main_road = np.zeros(network.node_count)
    np.maximum.at(main_road, network.head, roads.main_road)
    appeal = (in_reach + 0.01) ** DEMAND_POWER * (0.2 + main_road[nodes])
    east, north = places.T.copy()
    chosen, apart = [], np.full(len(nodes), np.ptp(places) + 1)
    for _ in range(min(count, len(nodes))):
        chosen.append(best := np.argmax(appeal * apart))
        np.minimum(apart, np.sqrt((east - east[best]) ** 2 + (north - north[best]) ** 2), out=apart)
    return nodes[np.unique(chosen)]


def _opposite_nodes(roads: BusRoads, hubs: Longs) -> Longs:
    """For each hub, the nearby node that a bus passes when it goes the other way."""
    network = roads.network
    heading = headings(network)[1]
    edges = np.flatnonzero(roads.is_open & ~network.is_motorway)
    nearby = scipy.spatial.KDTree(network.flat_nodes[network.head[edges]])
    opposites = hubs.copy()
    for n, hub in enumerate(hubs):
        arriving, leaving = network.in_edges[hub], network.out_edges[hub]
        main = arriving[np.argmax(roads.main_road[arriving])]
        if network.tail[main] in network.head[leaving]:
            continue
        place = network.flat_nodes[hub]
        others = edges[nearby.query_ball_point(place, OPPOSITE_M, return_sorted=True)]
        others = others[heading[others] @ heading[main] < -0.7]
        if len(others):
            away = np.hypot(*(network.flat_nodes[network.head[others]] - place).T) / OPPOSITE_M
            opposites[n] = network.head[others[np.argmax(roads.main_road[others] - away / 2)]]
    return opposites


@kernel
def _read_legs(
    costs: Ints, before: Ints, hub_of: Longs, arriving: Longs, wanted: Array, most: int
) -> tuple[Array, Ints, Ints, Ints]:
    """The part of a tree of cheapest ways that leads to hubs. `arriving` are their states."""
    cost, last = np.full(len(wanted), np.inf, np.float32), np.full(len(wanted), -1, np.int32)
    for n in range(len(arriving)):
        hub, state = hub_of[n], arriving[n]
        if wanted[hub] and costs[state] <= most and costs[state] < cost[hub]:
            cost[hub], last[hub] = costs[state], state
    step_of = np.full(len(costs) + 1, -1, np.int32)  # the spare entry is that of NO_STATE
    states, count = np.empty(len(costs), np.int32), 0
    for hub in range(len(last)):
        state = last[hub]
        while state != NO_STATE and step_of[state] < 0:
            step_of[state], states[count] = count, state
            state, count = before[state], count + 1
        last[hub] = step_of[last[hub]]
    step_before = np.empty(count, np.int32)
    for step in range(count):
        step_before[step] = step_of[before[states[step]]]
    return cost, last, states[:count].copy(), step_before
