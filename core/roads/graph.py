"""The road network laid out for the matcher's searches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array, Ints, Ragged, starts_of
from .fixes.flattening import Flattening
from .missing import missing_roads
from .network import CM_PER_M, RoadNetwork
from .search.candidates import SegmentGrid
from .search.segments import cut_into_segments, steps_along

NO_EDGE = -1
FORK = 0.2  # the cost of passing a junction where another way could be taken
TURN_M = 3.0  # the detour that turning by one radian is worth
# The barriers to turning the wrong way into a one-way road, and to going on so at a junction.
WRONG_WAY = 1.0
STILL_WRONG_WAY = 0.15
MISSING_ROAD = 2.0  # the barrier to driving on past a dead end, which is mostly real

# (x, y) is the edge's head, and its ways on are `turns.values[first_turn:stop_turn]`. Those from
# `first_rare_turn` turn round or start on a forbidden way. `opposite` is the same road the other
# way. So is `reverse`, but only if both ways are legal.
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
# Pairs are for an edge's tail and head. It turns by `bend` radians between them.
_SHAPE = np.dtype(
    [
        ("nodes", "i4", 2),
        ("ends", "f4", (2, 2)),
        ("headings", "c8", 2),
        ("length", "f4"),
        ("bend", "f8"),
    ]
)


@dataclass(frozen=True, eq=False)
class Costs:
    """What driving costs. Both arrays have a row for each of one or more tables."""

    roads: Array  # of ROAD
    turns: Array  # of TURN
    least_barrier: float = 0  # no turn from a legal edge onto a forbidden one has a lower one


@dataclass(frozen=True, eq=False)
class RoadGraph:
    """The network's edges and, after them, the ways that its map forbids but may be wrong about.

    Those are the wrong way along each one-way road, and both ways along each missing road.
    """

    network: RoadNetwork
    edges: Array  # of EDGE
    turns: Ragged  # a row of TURN per edge
    forbidden: Ints  # for each such way: its tail, its head, and its one-way edge or NO_EDGE
    grid: SegmentGrid
    flatten: Flattening

    @classmethod
    def of(cls, network: RoadNetwork) -> Self:
        reverse, segments = reverse_edges(network), cut_into_segments(network.flat_lines)
        grid = SegmentGrid.of(segments.compress(reverse[segments["edge"]] < segments["edge"]))
        one_way, missing = np.flatnonzero(reverse == NO_EDGE), missing_roads(network, reverse, grid)
        legal, straight = _shapes(network, segments), _straight_shapes(network, missing)
        shapes = np.concatenate([legal, straight, _turned(legal[one_way]), _turned(straight)])

        edges = np.empty(len(shapes), EDGE)
        edges["length"], (edges["x"], edges["y"]) = shapes["length"], shapes["ends"][:, 1].T
        edges["reverse"] = NO_EDGE
        edges["reverse"][: len(network)] = edges["opposite"][: len(network)] = reverse
        there = np.r_[one_way, len(network) + np.arange(len(missing))]
        back = np.arange(len(edges) - len(there), len(edges))
        edges["opposite"][there], edges["opposite"][back] = back, there

        turns = _turns(network, edges, shapes)
        is_rare = turns.values["onto"] == edges["reverse"][turns.owners]
        is_rare |= turns.values["barrier"] >= WRONG_WAY
        order = np.argsort(2 * turns.owners + is_rare, kind="stable")
        turns = Ragged(turns.starts, turns.values.take(order))
        edges["first_turn"], edges["stop_turn"] = turns.starts[:-1], turns.starts[1:]
        edges["first_rare_turn"] = turns.starts[1:] - np.diff(starts_of(is_rare)[turns.starts])
        road = edges["opposite"][len(network) :]
        forbidden = np.c_[
            shapes["nodes"][len(network) :], np.where(road < len(network), road, NO_EDGE)
        ]
        return cls(network, edges, turns, forbidden, grid, Flattening.of(network))

    @cached_property
    def plain_costs(self) -> Costs:
        """One table, for a fleet of which nothing is known."""
        roads = np.zeros((1, len(self.edges)), ROAD)
        roads["stretch"] = roads["pace"] = 1
        roads["barrier"][:, len(self.network) :] = WRONG_WAY
        return Costs(roads, self.turns.values[np.newaxis], WRONG_WAY)


def _shapes(network: RoadNetwork, segments: Array) -> Array:
    lines, shapes = network.flat_lines, np.empty(len(network), _SHAPE)
    shapes["nodes"] = np.c_[network.tail, network.head]
    shapes["ends"] = np.stack([lines.firsts, lines.lasts], axis=1)
    shapes["length"] = np.add.reduceat(steps_along(lines), lines.starts[:-1])
    points = np.c_[lines.starts[:-1], lines.starts[1:] - 2]
    shapes["headings"] = _headings(lines.values[points + 1] - lines.values[points])
    same = segments["edge"][1:] == segments["edge"][:-1]
    angle = np.hypot(np.diff(segments["dx"]), np.diff(segments["dy"]))
    shapes["bend"] = np.bincount(segments["edge"][1:], angle * same, len(network))
    return shapes


def _straight_shapes(network: RoadNetwork, nodes: Array) -> Array:
    shapes, ends = np.zeros(len(nodes), _SHAPE), network.flat_nodes[nodes]
    move = np.diff(ends, axis=1)
    shapes["nodes"], shapes["ends"], shapes["headings"] = nodes, ends, _headings(move)
    shapes["length"] = np.linalg.norm(move[:, 0], axis=1)
    return shapes


def _turned(shapes: Array) -> Array:
    turned = shapes.copy()
    turned["nodes"], turned["ends"] = shapes["nodes"][:, ::-1], shapes["ends"][:, ::-1]
    turned["headings"] = -shapes["headings"][:, ::-1]
    return turned


def _headings(moves: Array) -> Array:
    """The direction of each move east and north, as a complex number of length 1."""
    move = moves[..., 0] + 1j * moves[..., 1]
    return np.asarray(move / np.maximum(np.abs(move), 1e-9))


def _turns(network: RoadNetwork, edges: Array, shapes: Array) -> Ragged:
    """Drivers favour straight roads with few junctions. A road's own bends count half."""
    (tail, head), (start, end) = shapes["nodes"].T, shapes["headings"].T
    leaving = Ragged(
        starts_of(np.bincount(tail, minlength=network.node_count)), np.argsort(tail, kind="stable")
    )
    onward = leaving.take(head)
    edge, onto = onward.owners, onward.values
    goes_on = onto != edges["opposite"][edge]
    possible = goes_on | (edges["reverse"] != NO_EDGE)[edge]
    edge, onto, goes_on = edge[possible], onto[possible], goes_on[possible]

    angle = np.abs(end[edge] - start[onto])
    forks = network.out_edges.sizes[head] > 1 + (edges["reverse"] != NO_EDGE)
    turns = np.empty(len(onto), TURN)
    turns["onto"], turns["cost"] = onto, FORK * (forks[edge] & goes_on)
    turns["metres"] = TURN_M * (angle + shapes["bend"][onto] / 2) * goes_on
    legal = len(network)
    turns["barrier"] = np.select(
        [onto < legal, edges["opposite"][onto] >= legal, edge < legal],
        [0, MISSING_ROAD, WRONG_WAY],
        STILL_WRONG_WAY,
    )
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
