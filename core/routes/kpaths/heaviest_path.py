"""The path, starting anywhere, with most Σ (EH(e) − price)·|e|: the graph search within CPEP.

Only a cluster's busy roads are searched, and in the order of travel. They seldom form a cycle, so
most junctions are visited once.
"""

from typing import NamedTuple, Self

import numpy as np

from ...arrays import Ints, Longs
from ...compiled import inner_kernel
from ...roads.network import RoadNetwork
from ..assignment.edge_uses import EdgeUses
from ..assignment.histograms import ClusterHistograms

FAINT = 0.5  # a road with fewer trips than this share of the price is not worth crossing
BACKWARDS, FORWARDS = range(2)
_MOST_STEPS = 32  # for each junction: where cycles gain weight, the time could be exponential
_EDGES_PER_BLOCK = 32  # few edges are busy, so vector instructions rule out this many at a time

# For each junction: the weight of the heaviest path into it, that path's last edge + 1, whether it
# is queued (or on the path), and whether some path leads on from it.
_WEIGHT, _VIA, BUSY, _FORKS = range(4)
_NEXT = _VIA  # while they are put in order: where its untried edges begin, + 1


class Roads(NamedTuple):
    """The network, with a row for each direction of walking it. Its edges are edge uses."""

    cm: Ints
    leads_to: Ints  # the junction at the far end of each edge
    starts: Ints
    edges: Ints  # those that lead on from junction n are edges[way, starts[way, n]:...]

    @classmethod
    def of(cls, network: RoadNetwork, uses: EdgeUses) -> Self:
        ways = network.in_edges, network.out_edges
        return cls(
            uses.length_cm,
            np.array([network.tail.take(uses.edge), network.head.take(uses.edge)], np.int32),
            np.array([way.starts for way in ways], np.int32),
            np.array([uses.first_use.take(way.values) for way in ways], np.int32),
        )


@inner_kernel
def order_junctions(
    roads: Roads, cluster: ClusterHistograms, price: int, nodes: Longs, stack: Ints, order: Ints
) -> int:
    """List the junctions that a path can reach from a road with more trips than `price`.

    Each comes after those that it leads to, cycles apart. Returns how many there are.
    """
    tail, trips_on, count = roads.leads_to[BACKWARDS], cluster.trips_on, 0
    for first in range(0, cluster.taken, _EDGES_PER_BLOCK):
        start, stop = np.uint64(first), np.uint64(min(first + _EDGES_PER_BLOCK, cluster.taken))
        most = np.int32(0)
        for edge in range(start, stop):
            most = max(most, trips_on[edge])
        for edge in range(start, stop if most > price else start):
            if trips_on[edge] > price and not nodes[tail[edge], _NEXT]:
                stack[0] = tail[edge]
                count = _descend(roads, trips_on, FAINT * price, nodes, stack, order, count)
    for at in range(count):
        nodes[order[at], _NEXT] = 0
    return count


@inner_kernel
def _descend(
    roads: Roads, trips_on: Ints, faint: float, nodes: Longs, stack: Ints, order: Ints, count: int
) -> int:
    """Depth-first search from `stack[0]`. Adds each junction to `order` as it is left."""
    starts, edges, head = roads.starts[FORWARDS], roads.edges[FORWARDS], roads.leads_to[FORWARDS]
    depth, nodes[stack[0], _NEXT] = 1, starts[stack[0]] + 1
    while depth:
        node = stack[depth - 1]
        for at in range(nodes[node, _NEXT] - 1, starts[node + 1]):
            if trips_on[edges[at]] > faint and not nodes[head[edges[at]], _NEXT]:
                onto = stack[depth] = head[edges[at]]
                nodes[node, _NEXT], nodes[onto, _NEXT] = at + 2, starts[onto] + 1
                depth += 1
                break
        else:
            order[count] = node
            depth, count = depth - 1, count + 1
    return count


@inner_kernel
def heaviest_path(
    roads: Roads, trips_on: Ints, order: Ints, price: int, nodes: Longs, queue: Ints, path: Ints
) -> int:
    """Label-correcting search among the junctions that were ordered at this price or a lower.

    The path meets no junction twice. It ends in the middle of `path`; returns where it starts.
    """
    tail, head = roads.leads_to[BACKWARDS], roads.leads_to[FORWARDS]
    for at in range(len(order)):
        queue[at] = order[len(order) - 1 - at]
        nodes[queue[at], BUSY] = 1
    taken, added, end, steps = 0, len(order), 0, 0
    while steps < _MOST_STEPS * len(order):
        node, steps = queue[taken], steps + 1
        nodes[node, BUSY] = 0
        for at in range(roads.starts[FORWARDS, node], roads.starts[FORWARDS, node + 1]):
            edge = roads.edges[FORWARDS, at]
            if trips_on[edge] <= FAINT * price:
                continue
            onto, back = head[edge], node
            weight = nodes[node, _WEIGHT] + (trips_on[edge] - price) * roads.cm[edge]
            if weight <= nodes[onto, _WEIGHT]:
                continue
            may_loop = nodes[onto, _FORKS] and nodes[onto, _VIA] != edge + 1
            while may_loop and back != onto and nodes[back, _VIA]:
                back, steps = tail[nodes[back, _VIA] - 1], steps + 1
            if back != onto:
                nodes[onto, _WEIGHT], nodes[onto, _VIA], nodes[node, _FORKS] = weight, edge + 1, 1
                end = onto if weight > nodes[end, _WEIGHT] else end
                if not nodes[onto, BUSY]:
                    queue[added], nodes[onto, BUSY] = onto, 1
                    added = added + 1 if added < len(order) else 0
        taken = taken + 1 if taken < len(order) else 0
        if taken == added:
            break
    first = len(path) // 2
    while nodes[end, _VIA]:
        first -= 1
        path[first] = nodes[end, _VIA] - 1
        end = tail[path[first]]
    for node in order:
        nodes[node, _WEIGHT] = nodes[node, _VIA] = nodes[node, BUSY] = nodes[node, _FORKS] = 0
    return first
