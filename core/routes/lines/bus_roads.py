"""The roads and turns open to a bus, and what each costs.

A cost is in metres of main road. Back streets and turns cost more, so the cheapest way between two
places looks like a bus line.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Longs, Ragged, starts_of
from ...compiled import bare_kernel, kernel
from ...errors import InputError
from ...roads.graph import NO_EDGE, reverse_edges
from ...roads.network import RoadNetwork
from ...roads.shortest import end_nodes
from ..areas import Area

UNREACHED = 2**30
NO_STATE = -1
_BUCKETS = 4096  # more than nearly every step costs

BACK_STREET_COST = 2.0  # per metre; a main road costs 1
MOTORWAY_COST = 1.5  # nobody can board there
RIGHT_ANGLE_COST = 150  # a turn costs in proportion to 1 − cos(angle)
# An edge counts fully as a main road if it is busier than this share of the edges in use.
_MAIN_ROAD_QUANTILE = 0.85
# The least and the most that a road of an OpenStreetMap class counts as a main road.
_CLASS_RANGES = {
    "busway": (1.0, 1.0),
    "trunk": (0.7, 1.0),
    "primary": (0.8, 1.0),
    "secondary": (0.8, 1.0),
    "tertiary": (0.6, 1.0),
    "residential": (0.0, 0.7),
    "living_street": (0.0, 0.0),
    "service": (0.0, 0.2),
}


@dataclass(frozen=True, eq=False)
class BusRoads:
    """A graph whose states are road edges and whose links are the turns that a bus may make.

    State n is edge n. A restriction that spans several edges adds states: copies of its inner edges
    for a bus that came along its first ones.
    """

    network: RoadNetwork
    main_road: Floats  # of each edge, from 0 for a back street to 1
    edge_cost: Ints
    is_open: Bools  # of each edge
    edge_of: Ints  # each state
    onward: Ragged  # a row per state: the states that may follow it
    onward_cost: Ints  # of each such turn, and of the edge that it leads into

    @classmethod
    def of(cls, network: RoadNetwork, traffic: Longs, keep_out: str | None = None) -> Self:
        """`traffic` is the trips on each edge, and `keep_out` an area as WKT."""
        reverse = reverse_edges(network)
        main_road = _main_road(network, traffic, reverse)
        per_metre = BACK_STREET_COST - (BACK_STREET_COST - 1) * main_road
        per_metre[network.is_motorway] = MOTORWAY_COST
        edge_cost = np.ceil(network.length_m * per_metre).astype(np.int32)
        is_open = ~Area(keep_out, network).roads() if keep_out else np.ones(len(network), bool)
        edge_of, onward = _obeying(network.banned_turns, _turns(network, is_open, reverse))
        before, after = edge_of[onward.owners], edge_of[onward.values]
        leaving, arriving = headings(network)
        straightness = (arriving[before] * leaving[after]).sum(axis=1)
        cost = edge_cost[after] + np.rint(RIGHT_ANGLE_COST * (1 - straightness)).astype(np.int32)
        return cls(network, main_road, edge_cost, is_open, edge_of, onward, cost)

    @cached_property
    def head_of(self) -> Ints:
        """The node at which each state ends."""
        return self.network.head[self.edge_of]

    @cached_property
    def has_street(self) -> Bools:
        """Whether each node lies on an open road that is no motorway."""
        network, streets = self.network, self.is_open & ~self.network.is_motorway
        ends = np.r_[network.tail[streets], network.head[streets]]
        return np.bincount(ends, minlength=network.node_count) > 0

    @cached_property
    def stopping_nodes(self) -> Longs:
        """Where a line may end: off the motorway, and on roads that lead both there and back."""
        usable = end_nodes(self.network, self.is_open) & self.has_street
        if np.count_nonzero(usable) < 2:
            raise InputError(
                "No roads lead both there and back, so no bus line can run. Check the network's "
                "one-way streets, and any area to keep out of."
            )
        return np.flatnonzero(usable)

    def leaving(self, node: int) -> Ints:
        """Costs to start `spread` with, for a bus that sets off from a node."""
        costs = np.full(len(self.edge_of), UNREACHED, np.int32)
        edges = self.network.out_edges[node]
        edges = edges[self.is_open[edges]]
        costs[edges] = self.edge_cost[edges]
        return costs

    def follow(self, state: int, edges: Sequence[int]) -> list[int] | None:
        """A state and those of a bus that drives on along the edges. None if it may not."""
        states = [state]
        for edge in edges:
            onward = self.onward[states[-1]]
            if not len(taken := onward[self.edge_of[onward] == edge]):
                return None
            states.append(int(taken[0]))
        return states

    def spread(
        self, costs: Ints, *, most: int = UNREACHED, goals: Bools | None = None, beyond: int = 0
    ) -> Ints:
        """Lower `costs` to those of the cheapest ways on, and return each state's predecessor.

        It stops at a cost of `most`, or `beyond` the cost of the first goal that it reaches.
        """
        goals = np.zeros(len(costs), bool) if goals is None else goals
        onward = self.onward
        return _dijkstra(onward.starts, onward.values, self.onward_cost, costs, most, goals, beyond)


def headings(network: RoadNetwork) -> tuple[Floats, Floats]:
    """The unit direction in which each edge starts, and that in which it ends."""
    lines = network.flat_lines
    moves = (
        lines.values[lines.starts[:-1] + 1] - lines.firsts,
        lines.lasts - lines.values[lines.starts[1:] - 2],
    )
    first, last = (move / np.maximum(np.hypot(*move.T), 1e-9)[:, None] for move in moves)
    return first, last


def _main_road(network: RoadNetwork, traffic: Longs, reverse: Ints) -> Floats:
    # Both directions of a street get one value, so that a line comes back the way it went.
    busiest = np.maximum(traffic, np.where(reverse == NO_EDGE, 0, traffic[reverse]))
    full = np.quantile(busiest[busiest > 0], _MAIN_ROAD_QUANTILE) if busiest.any() else 1
    share: Floats = np.sqrt(np.minimum(busiest / full, 1))
    for name, (least, most) in _CLASS_RANGES.items():
        edges = network.classes.eq_missing(name).to_numpy()
        share[edges] = share[edges].clip(least, most)
    return share


def _turns(network: RoadNetwork, is_open: Bools, reverse: Ints) -> Ragged:
    """For each edge, the open edges that may follow it. A bus makes no U-turn."""
    following = network.out_edges.take(network.head)
    before, after = following.owners, following.values
    allowed = is_open[before] & is_open[after] & (after != reverse[before])
    return Ragged(starts_of(allowed)[following.starts], after[allowed])


def _obeying(banned: Ragged, turns: Ragged) -> tuple[Ints, Ragged]:
    """The edge of each state and the states that follow it, so that no banned run can be driven.

    A state stands for the longest start of a banned run that the bus has just driven.
    """
    runs = {tuple(run.tolist()) for run in banned}
    begun = sorted({run[:size] for run in runs for size in range(2, len(run))})
    state_of = {run: len(turns) + n for n, run in enumerate(begun)}
    edge_of = np.array([*range(len(turns)), *(run[-1] for run in begun)], np.int32)
    onward = turns.take(edge_of)
    for driven, state in ({run[:1]: run[0] for run in runs} | state_of).items():
        row = onward[state]
        for at, edge in enumerate(row.tolist()):
            endings = [(*driven[first:], edge) for first in range(len(driven))]
            longest = next((state_of[ending] for ending in endings if ending in state_of), edge)
            row[at] = longest if runs.isdisjoint(endings) else NO_STATE
    allowed = onward.values != NO_STATE
    return edge_of, Ragged(starts_of(allowed)[onward.starts], onward.values[allowed])


@kernel
def _dijkstra(
    starts: Longs, onward: Ints, step: Ints, costs: Array, most: int, goals: Bools, beyond: int
) -> Ints:
    """Dial's form of it: costs are whole, so the queue is a ring with a list for each cost.

    Of two ways that cost the same, the one from the cheaper state wins, and then from the lower.
    """
    before = np.full(len(costs), NO_STATE, np.int32)
    first = np.full(_BUCKETS, -1, np.int32)
    # An entry is a state and the next entry of its list. Each start and each turn adds at most one.
    entries, count = np.empty((len(costs) + len(onward), 2), np.int32), 0
    cost = np.int64(UNREACHED)
    for state in range(len(costs)):
        if costs[state] < UNREACHED:
            count = _enqueue(first, entries, count, state, costs[state])
            cost = min(cost, np.int64(costs[state]))
    is_settled, taken = np.zeros(len(costs), np.bool_), 0
    while taken < count and cost <= most:
        bucket, later = cost % _BUCKETS, -1  # `later` lists what waits for another lap of the ring
        while first[bucket] >= 0:
            entry = first[bucket]
            state, first[bucket] = entries[entry, 0], entries[entry, 1]
            if costs[state] > cost:
                entries[entry, 1], later = later, entry
                continue
            taken += 1
            if is_settled[state]:
                continue
            is_settled[state] = True
            if goals[state]:
                most = min(most, int(cost + beyond))
            for turn in range(starts[state], starts[state + 1]):
                target, reached = onward[turn], cost + step[turn]
                if reached < costs[target]:
                    costs[target], before[target] = reached, state
                    count = _enqueue(first, entries, count, target, reached)
                elif reached == costs[target] and state < before[target] and step[turn]:
                    rival = before[target]
                    before[target] = state if costs[rival] == cost else rival
        first[bucket] = later
        cost += 1
    return before


@bare_kernel
def _enqueue(first: Ints, entries: Ints, count: int, state: int, cost: int) -> int:
    entries[count, 0], entries[count, 1] = state, first[cost % _BUCKETS]
    first[cost % _BUCKETS] = count
    return count + 1
