"""CPEP (§6.3): the path of the network that costs a cluster least (Eq. 19).

ALH is convex, so near a given length it is a price λ on each metre: the number of the cluster's
trips that are shorter. The cheapest path is then the heaviest under the weights (EH(e) − λ)·|e|.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array, Ints, Longs
from ...compiled import kernel
from ...roads.network import CM_PER_M, RoadNetwork
from ..assignment.ebd_index import FAR
from ..assignment.edge_uses import EdgeUses, edges_of
from ..assignment.histograms import ClusterHistograms
from ..settings import RouteSettings
from ..solution import Path

PRICES_TRIED = 3
SETTLED = 0.05  # a price this near to the fair one would give the same path
FAINT = 0.5  # a road with fewer trips than this share of the price is not worth crossing
_MOST_VISITS = 8  # for each seed; where cycles gain weight, the search could take exponential time
_EDGES_PER_BLOCK = 128  # edges: few are busy, so vector instructions rule out this many at a time
_NO_PATH = np.iinfo(np.int64).max
_BACKWARDS, _FORWARDS = range(2)


@dataclass(frozen=True)
class LengthRange:
    least_cm: int
    most_cm: int

    @classmethod
    def of(cls, settings: RouteSettings) -> Self:
        least = np.ceil(np.clip((settings.min_length_m or 0) * CM_PER_M, 0, FAR))
        return cls(int(least), int(min((settings.max_length_m or FAR) * CM_PER_M, FAR)))

    def holds(self, length_cm: Array) -> Array:
        return (self.least_cm <= length_cm) & (length_cm <= self.most_cm)


class _Roads(NamedTuple):
    """The network, with a row for each direction of walking it."""

    cm: Ints
    leads_to: Ints  # the junction at the far end of each edge
    starts: Longs
    edges: Ints  # those that lead on from junction n are edges[way, starts[way, n]:...]


class PathSearch:
    def __init__(self, network: RoadNetwork, uses: EdgeUses, lengths: LengthRange) -> None:
        self._uses, self.lengths = uses, lengths
        ways = network.in_edges, network.out_edges
        self._roads = _Roads(
            uses.length_cm,
            np.stack([network.tail, network.head]).astype(np.int32),
            np.stack([way.starts for way in ways]),
            np.stack([way.values for way in ways]),
        )
        self._nodes = np.zeros((network.node_count, 4), np.int64)  # all 0 between kernels
        self._queue = np.empty(network.node_count + 1, np.int32)

    def cost(self, route: Path, cluster: ClusterHistograms) -> int:
        return cluster.cost(self._uses.of(route), self._uses.length_cm)

    def improve(self, route: Path, cluster: ClusterHistograms) -> Path:
        """Return the cheapest path found for the cluster, or `route` if none is cheaper."""
        found = self._search(edges_of(route)[0], cluster, PRICES_TRIED)
        if found and found != route and self.cost(found, cluster) < self.cost(route, cluster):
            return found
        return route

    def fit(self, edges: Ints, cluster: ClusterHistograms) -> Path:
        """Cut or extend a path to its cheapest allowed length. Returns () if it has none."""
        return self._search(edges.astype(np.int32), cluster, 0)

    def _search(self, route: Ints, cluster: ClusterHistograms, prices: int) -> Path:
        room = len(self._queue) + len(route)
        path, best = np.empty(2 * room, np.int32), np.empty(room, np.int32)
        allowed = self.lengths.least_cm, self.lengths.most_cm
        count = _cheapest_path(
            self._roads, cluster, allowed, route, prices, self._nodes, self._queue, path, best
        )
        return tuple(best[:count].tolist())


@kernel
def _cheapest_path(
    roads: _Roads,
    cluster: ClusterHistograms,
    allowed: tuple[int, int],
    route: Ints,
    prices: int,
    nodes: Longs,
    queue: Ints,
    path: Ints,
    best: Ints,
) -> int:
    """Try `route`, then the heaviest path at several prices, each with its ends adjusted.

    The price is bisected towards the one that agrees with the length of the path that it gives.
    Leaves the cheapest path in `best` and returns its number of edges.
    """
    least, count, previous = _NO_PATH, 0, -1
    low, high, price = 0, cluster.shorter[-1, 0], cluster.shorter[0, 0]
    middle = len(path) // 2
    for attempt in range(prices + 1):
        first, last = middle, middle + len(route)
        if attempt:
            first = _heaviest_path(roads, cluster.trips_on, route, price, nodes, queue, path)
            last = middle
        else:
            for at in range(len(route)):
                path[middle + at] = route[at]
        length = below = 0
        for at in range(first, last):
            length += roads.cm[path[at]]
        while below < len(cluster.bins) and cluster.bins[below] <= length:
            below += 1
        fair = cluster.shorter[below, 0]
        if length and length != previous:
            faint = FAINT * (fair if fair > price else price)
            first, last = _extend(
                roads, cluster.trips_on, faint, allowed[0] - length, nodes, path, first, last
            )
            cost, first, last = _cheapest_stretch(roads, cluster, allowed, path, first, last)
            if cost < least:
                least, count = cost, last - first
                for at in range(count):
                    best[at] = path[first + at]
        previous = length
        if attempt:
            fair = low if length < allowed[0] else high if length > allowed[1] else fair
            if -SETTLED * price <= fair - price <= SETTLED * price:
                break
            if fair > price:
                low, high = price, fair if fair < high else high
            else:
                low, high = fair if fair > low else low, price
        # At a price of 0 every road pays, and the search would wander through them all.
        price = fair if fair and not attempt else (low + high) // 2
    return count


# For each junction: the weight of the heaviest path into it, that path's last edge + 1, whether it
# is queued (or on the path), and whether some path leads on from it.
_WEIGHT, _VIA, _BUSY, _FORKS = range(4)


@kernel
def _heaviest_path(
    roads: _Roads, trips_on: Ints, route: Ints, price: int, nodes: Longs, queue: Ints, path: Ints
) -> int:
    """Label-correcting search for the path, starting anywhere, with most Σ (EH(e) − price)·|e|.

    The path meets no junction twice. It ends in the middle of `path`; returns where it starts.
    """
    tail, head = roads.leads_to[_BACKWARDS], roads.leads_to[_FORWARDS]
    added = _queue_busy_roads(tail, trips_on, route, price, nodes, queue)
    end = tail[route[0]]
    for taken in range(_MOST_VISITS * added):
        if taken == added:
            break
        node = queue[taken % len(queue)]
        nodes[node, _BUSY] = 0
        for at in range(roads.starts[_FORWARDS, node], roads.starts[_FORWARDS, node + 1]):
            edge = roads.edges[_FORWARDS, at]
            onto, back = head[edge], node
            weight = nodes[node, _WEIGHT] + (trips_on[edge] - price) * roads.cm[edge]
            if trips_on[edge] <= FAINT * price or weight <= nodes[onto, _WEIGHT]:
                continue
            may_loop = nodes[onto, _FORKS] and nodes[onto, _VIA] != edge + 1
            while may_loop and back != onto and nodes[back, _VIA]:
                back = tail[nodes[back, _VIA] - 1]
            if back != onto:
                nodes[onto, _WEIGHT], nodes[onto, _VIA], nodes[node, _FORKS] = weight, edge + 1, 1
                end = onto if weight > nodes[end, _WEIGHT] else end
                queue[added % len(queue)] = onto
                added += 1 - nodes[onto, _BUSY]
                nodes[onto, _BUSY] = 1
    first = len(path) // 2
    while nodes[end, _VIA]:
        first -= 1
        path[first] = nodes[end, _VIA] - 1
        end = tail[path[first]]
    for at in range(min(added, len(nodes))):  # the junctions queued, unless the queue has wrapped
        node = queue[at] if added < len(queue) else at
        nodes[node, _WEIGHT] = nodes[node, _VIA] = nodes[node, _BUSY] = nodes[node, _FORKS] = 0
    return first


@kernel
def _queue_busy_roads(
    tail: Ints, trips_on: Ints, route: Ints, price: int, nodes: Longs, queue: Ints
) -> int:
    """Queue the tail of each edge with more trips than `price`. Returns how many there are."""
    added = 0
    for edge in route:  # the route first: in order, it settles in one pass
        if trips_on[edge] > price and not nodes[tail[edge], _BUSY]:
            nodes[tail[edge], _BUSY], queue[added] = 1, tail[edge]
            added += 1
    for first in range(0, len(tail), _EDGES_PER_BLOCK):
        start, stop = np.uint64(first), np.uint64(min(first + _EDGES_PER_BLOCK, len(tail)))
        most = np.int32(0)
        for edge in range(start, stop):
            most = max(most, trips_on[edge])
        for edge in range(start, stop if most > price else start):
            if trips_on[edge] > price and not nodes[tail[edge], _BUSY]:
                nodes[tail[edge], _BUSY], queue[added] = 1, tail[edge]
                added += 1
    return added


@kernel
def _extend(
    roads: _Roads,
    trips_on: Ints,
    faint: float,
    lacking_cm: int,
    nodes: Longs,
    path: Ints,
    first: int,
    last: int,
) -> tuple[int, int]:
    """Continue `path[first:last]` at both ends by the busiest roads to new junctions.

    Each end grows while over `faint` trips go that way, and by at least `lacking_cm` if it can.
    """
    tail, head = roads.leads_to[_BACKWARDS], roads.leads_to[_FORWARDS]
    for at in range(first, last):
        nodes[tail[path[at]], _BUSY] = nodes[head[path[at]], _BUSY] = 1
    for way in range(2):
        at, lacking = last - 1 if way == _FORWARDS else first, lacking_cm
        while True:
            node = roads.leads_to[way, path[at]]
            nodes[node, _BUSY] = 1
            busiest, most = -1, faint if lacking <= 0 else -1.0
            for place in range(roads.starts[way, node], roads.starts[way, node + 1]):
                edge = roads.edges[way, place]
                if trips_on[edge] > most and not nodes[roads.leads_to[way, edge], _BUSY]:
                    busiest, most = edge, trips_on[edge]
            if busiest < 0:
                break
            at += 1 if way == _FORWARDS else -1
            path[at] = busiest
            lacking -= roads.cm[busiest]
        first, last = (first, at + 1) if way == _FORWARDS else (at, last)
    for at in range(first, last):
        nodes[tail[path[at]], _BUSY] = nodes[head[path[at]], _BUSY] = 0
    return first, last


@kernel
def _cheapest_stretch(
    roads: _Roads,
    cluster: ClusterHistograms,
    allowed: tuple[int, int],
    path: Ints,
    start: int,
    stop: int,
) -> tuple[int, int, int]:
    """The least ALH[|μ|] − Σ EH(e) of a stretch of allowed length, and where that stretch lies.

    ALH is convex, so a later start never has an earlier best end.
    """
    cm, (trips_on, bins, shorter), best = roads.cm, cluster, (_NO_PATH, start, start)
    end, length_to_end, weight_to_end, below = start, 0, 0, 0  # of path[first:end]
    for first in range(start, stop):
        least, length, weight = _NO_PATH, length_to_end, weight_to_end
        for last in range(end, stop):
            if length + cm[path[last]] > allowed[1]:
                break
            before = length, weight
            length += cm[path[last]]
            weight += np.int64(trips_on[path[last]]) * cm[path[last]]
            while below < len(bins) and bins[below] <= length:
                below += 1
            while below and bins[below - 1] > length:
                below -= 1
            cost = shorter[below, 0] * length - shorter[below, 1] - weight
            if length >= allowed[0] and cost < least:
                least, end, (length_to_end, weight_to_end) = cost, last, before
        if least < best[0]:
            best = least, first, end + 1
        if end == first:
            end += 1
        else:
            length_to_end -= cm[path[first]]
            weight_to_end -= np.int64(trips_on[path[first]]) * cm[path[first]]
    return best
