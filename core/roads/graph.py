"""The road network laid out for the matcher's searches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array, Ints, Ragged, starts_of
from .fixes.flattening import Flattening
from .network import CM_PER_M, RoadNetwork
from .search.candidates import SegmentGrid
from .search.segments import cut_into_segments, steps_along

NO_EDGE = -1
FORK = 0.2  # the cost of passing a junction where another way could be taken
TURN_M = 3.0  # the detour that turning by one radian is worth
# The barriers to turning the wrong way into a one-way road, and to going on so at a junction.
WRONG_WAY = 1.0
STILL_WRONG_WAY = 0.15

# (x, y) is the edge's head, and its ways on are `turns.values[first_turn:stop_turn]`. Those from
# `first_rare_turn` turn round or start on the wrong way. `opposite` is the same road the other way.
# So is `reverse`, but only if both ways are legal.
EDGE = np.dtype(
    [(name, "f4") for name in ("length", "x", "y")]
    + [
        (name, "i4")
        for name in ("first_turn", "first_rare_turn", "stop_turn", "reverse", "opposite")
    ]
)
# Going on from one edge `onto` the next has a `cost`, and counts as a detour of `metres`. A
# `barrier` of 1 costs as much again as leaving the network.
TURN = np.dtype([("onto", "i4")] + [(name, "f4") for name in ("cost", "metres", "barrier")])
# A metre of an edge counts as `stretch` metres, at least 1, and takes `pace` seconds. Starting a
# path on it costs `terminal` and the `barrier`, and ending one there costs `terminal`.
ROAD = np.dtype([(name, "f4") for name in ("stretch", "pace", "terminal", "barrier")])


@dataclass(frozen=True, eq=False)
class Costs:
    """What driving costs. Both arrays have a row for each of one or more tables."""

    roads: Array  # of ROAD
    turns: Array  # of TURN
    least_barrier: float = 0  # no turn from a legal edge onto the wrong way has a lower one


@dataclass(frozen=True, eq=False)
class RoadGraph:
    """The network's edges and, after them, the wrong way along each of its one-way roads."""

    network: RoadNetwork
    edges: Array  # of EDGE
    turns: Ragged  # a row of TURN per edge
    grid: SegmentGrid
    flatten: Flattening

    @classmethod
    def of(cls, network: RoadNetwork) -> Self:
        lines, reverse = network.flat_lines, reverse_edges(network)
        one_way = np.flatnonzero(reverse == NO_EDGE)
        road = np.r_[np.arange(len(network)), one_way]
        edges = np.empty(len(road), EDGE)
        edges["length"] = np.add.reduceat(steps_along(lines), lines.starts[:-1])[road]
        edges["x"], edges["y"] = np.r_[lines.lasts, lines.firsts[one_way]].T
        edges["reverse"], edges["opposite"] = reverse[road], np.r_[reverse, one_way]
        edges["opposite"][one_way] = np.arange(len(network), len(road))

        segments = cut_into_segments(lines)
        turns = _turns(network, edges, one_way, _bends(segments, len(network))[road])
        is_rare = turns.values["onto"] == edges["reverse"][turns.owners]
        is_rare |= turns.values["barrier"] == WRONG_WAY
        order = np.argsort(2 * turns.owners + is_rare, kind="stable")
        turns = Ragged(turns.starts, turns.values.take(order))
        edges["first_turn"], edges["stop_turn"] = turns.starts[:-1], turns.starts[1:]
        edges["first_rare_turn"] = turns.starts[1:] - np.diff(starts_of(is_rare)[turns.starts])
        one_direction = reverse[segments["edge"]] < segments["edge"]
        grid = SegmentGrid.of(segments.compress(one_direction))
        return cls(network, edges, turns, grid, Flattening.of(network))

    @cached_property
    def plain_costs(self) -> Costs:
        """One table, for a fleet of which nothing is known."""
        roads = np.zeros((1, len(self.edges)), ROAD)
        roads["stretch"] = roads["pace"] = 1
        roads["barrier"][:, len(self.network) :] = WRONG_WAY
        return Costs(roads, self.turns.values[np.newaxis], WRONG_WAY)


def _bends(segments: Array, edges: int) -> Array:
    """How much each edge turns between its ends, in radians."""
    same = segments["edge"][1:] == segments["edge"][:-1]
    angle = np.hypot(np.diff(segments["dx"]), np.diff(segments["dy"]))
    return np.bincount(segments["edge"][1:], angle * same, edges)


def _headings(lines: Ragged, point: Array) -> Array:
    """The direction from each `point` to the next, as a complex number of length 1."""
    east, north = (lines.values[point + 1] - lines.values[point]).T
    move = east + 1j * north
    return np.asarray(move / np.maximum(np.abs(move), 1e-9), np.complex64)


def _turns(network: RoadNetwork, edges: Array, one_way: Array, bends: Array) -> Ragged:
    """Drivers favour straight roads with few junctions. A road's own bends count half."""
    tail, head = (
        np.r_[network.tail, network.head[one_way]],
        np.r_[network.head, network.tail[one_way]],
    )
    leaving = Ragged(
        starts_of(np.bincount(tail, minlength=network.node_count)), np.argsort(tail, kind="stable")
    )
    onward = leaving.take(head)
    edge, onto = onward.owners, onward.values
    goes_on = onto != edges["opposite"][edge]
    possible = goes_on | (edges["reverse"] != NO_EDGE)[edge]
    edge, onto, goes_on = edge[possible], onto[possible], goes_on[possible]

    lines = network.flat_lines
    start, end = _headings(lines, lines.starts[:-1]), _headings(lines, lines.starts[1:] - 2)
    angle = np.abs(np.r_[end, -start[one_way]][edge] - np.r_[start, -end[one_way]][onto])
    forks = network.out_edges.sizes[head] > 1 + (edges["reverse"] != NO_EDGE)
    turns = np.empty(len(onto), TURN)
    turns["onto"], turns["cost"] = onto, FORK * (forks[edge] & goes_on)
    turns["metres"] = TURN_M * (angle + bends[onto] / 2) * goes_on
    barrier = np.where(edge < len(network), WRONG_WAY, STILL_WRONG_WAY)
    turns["barrier"] = barrier * (onto >= len(network))
    return Ragged(starts_of(possible)[onward.starts], turns)


def reverse_edges(network: RoadNetwork) -> Ints:
    """For each edge, the one that runs along the same line the other way, or `NO_EDGE`."""
    tail, head, lines = network.tail, network.head, network.flat_lines
    ends = np.minimum(tail, head).astype(np.int64) * network.node_count + np.maximum(tail, head)
    centimetres = np.rint(lines.values @ (CM_PER_M, CM_PER_M * np.pi)).astype(np.int64)
    shape = np.add.reduceat(centimetres, lines.starts[:-1])  # the same in either direction
    order = np.lexsort((tail, shape, ends))
    one, other = order[:-1], order[1:]
    paired = (ends[one] == ends[other]) & (shape[one] == shape[other])
    paired &= (tail[one] == head[other]) & (
        lines.values[lines.starts[one] + 1] == lines.values[lines.starts[other + 1] - 2]
    ).all(axis=1)
    paired[1:] &= ~paired[:-1]
    reverse = np.full(len(network), NO_EDGE, np.int32)
    reverse[one[paired]], reverse[other[paired]] = other[paired], one[paired]
    return reverse
