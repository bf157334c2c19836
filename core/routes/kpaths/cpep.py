"""CPEP (§6.3): the path of the network that costs a cluster least (Eq. 19).

ALH is convex, so near a given length it is a price λ on each metre: the number of the cluster's
trips that are shorter. The cheapest path is then the heaviest under the weights (EH(e) − λ)·|e|.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Ints, Longs
from ...compiled import inner_kernel, kernel
from ...roads.network import CM_PER_M, RoadNetwork
from ..assignment.ebd_index import FAR
from ..assignment.edge_uses import EdgeUses, edges_of
from ..assignment.histograms import ClusterHistograms, shorter_than, weigh
from ..settings import RouteSettings
from ..solution import Path
from .heaviest_path import BACKWARDS, BUSY, FAINT, FORWARDS, Roads, heaviest_path, order_junctions

PRICES_TRIED = 3
SETTLED = 0.05  # a price this near to the fair one would give the same path
# The first price is at least the trips on the busiest road over this. At next to no price every
# road pays, and the search would wander through them all.
_BUSIEST_PER_PRICE = 8
_NO_PATH = np.iinfo(np.int64).max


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


class PathSearch:
    def __init__(self, network: RoadNetwork, uses: EdgeUses, lengths: LengthRange) -> None:
        self._uses, self.lengths, self._roads = uses, lengths, Roads.of(network, uses)
        self._nodes = np.zeros((network.node_count, 4), np.int64)  # all 0 between kernels
        self._queue, self._order = np.empty((2, network.node_count + 1), np.int32)
        self._allowed = lengths.least_cm, lengths.most_cm

    def cost(self, route: Path, cluster: ClusterHistograms) -> int:
        return cluster.cost(self._uses.of(route), self._uses.length_cm)

    def improve(self, route: Path, cluster: ClusterHistograms) -> Path:
        """Return the cheapest path found for the cluster, or `route` if none is cheaper."""
        edges, has_repeats = edges_of(route)
        roads = self._uses.first_use.take(edges)
        uses = self._uses.of(route) if has_repeats else roads
        found = self._search(roads, uses, cluster, PRICES_TRIED)
        if has_repeats and found and self.cost(found, cluster) >= self.cost(route, cluster):
            return route  # in a stretch of the route, the search takes each use for a first
        return found or route

    def fit(self, edges: Ints, cluster: ClusterHistograms) -> Path:
        """Cut or extend a path to its cheapest allowed length. Returns () if it has none."""
        roads = self._uses.first_use.take(edges)
        return self._search(roads, roads[:0], cluster, 0)

    def _search(self, route: Ints, rival: Ints, cluster: ClusterHistograms, prices: int) -> Path:
        room = len(self._nodes) + len(route)
        path, best = np.empty(2 * room, np.int32), np.empty(room, np.int32)
        count = _cheapest_path(
            self._roads, cluster, self._allowed, route, rival, prices,
            self._nodes, self._queue, self._order, path, best,
        )  # fmt: skip
        return tuple(self._uses.edge.take(best[:count]).tolist()) if count else ()


@kernel
def _cheapest_path(
    roads: Roads,
    cluster: ClusterHistograms,
    allowed: tuple[int, int],
    route: Ints,
    rival: Ints,
    prices: int,
    nodes: Longs,
    queue: Ints,
    order: Ints,
    path: Ints,
    best: Ints,
) -> int:
    """Try `route`, then the heaviest path at several prices, each with its ends adjusted.

    The price is bisected towards the one that agrees with the length of the path that it gives.
    Leaves the cheapest path in `best` and returns its number of edges, or 0 if it is no cheaper
    than the edge uses in `rival`.
    """
    trips_on, middle, count, previous = cluster.trips_on, len(path) // 2, 0, -1
    low, high, price, ordered, ordered_at = 0, cluster.shorter[-1, 0], 0, 0, _NO_PATH
    length, weight = weigh(trips_on, rival, roads.cm)
    least = shorter_than(cluster, length)[1] - weight if len(rival) else _NO_PATH
    for at in range(len(route)):
        path[middle + at] = route[at]
    for attempt in range(prices + 1):
        first, last = middle, middle if attempt else middle + len(route)
        if attempt:
            if price < ordered_at:
                ordered = order_junctions(roads, cluster, price, nodes, queue, order)
                ordered_at = price
            first = heaviest_path(roads, trips_on, order[:ordered], price, nodes, queue, path)
        length = weigh(trips_on, path[first:last], roads.cm)[0]
        fair = shorter_than(cluster, length)[0]
        if length and length != previous:
            faint, lacking_cm = FAINT * (fair if fair > price else price), allowed[0] - length
            first, last = _extend(roads, trips_on, faint, lacking_cm, nodes, path, first, last)
            least, first, last = _cheapest_stretch(
                roads, cluster, allowed, least, path, first, last
            )
            count = last - first or count
            for at in range(last - first):
                best[at] = path[first + at]
        previous = length
        if not attempt:
            length = weigh(trips_on, best[:count], roads.cm)[0] or length
            fair, lowest = shorter_than(cluster, length)[0], cluster.busiest // _BUSIEST_PER_PRICE
            price = fair if fair > lowest else lowest + 1
            continue
        fair = low if length < allowed[0] else high if length > allowed[1] else fair
        if -SETTLED * price <= fair - price <= SETTLED * price:
            break
        if fair > price:
            low, high = price, fair if fair < high else high
        else:
            low, high = fair if fair > low else low, price
        price = (low + high) // 2
    return count


@inner_kernel
def _extend(
    roads: Roads,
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
    tail, head = roads.leads_to[BACKWARDS], roads.leads_to[FORWARDS]
    for at in range(first, last):
        nodes[tail[path[at]], BUSY] = nodes[head[path[at]], BUSY] = 1
    for way in range(2):
        at, lacking = last - 1 if way == FORWARDS else first, lacking_cm
        while True:
            node = roads.leads_to[way, path[at]]
            nodes[node, BUSY] = 1
            busiest, most = -1, faint if lacking <= 0 else -1.0
            for place in range(roads.starts[way, node], roads.starts[way, node + 1]):
                edge = roads.edges[way, place]
                if trips_on[edge] > most and not nodes[roads.leads_to[way, edge], BUSY]:
                    busiest, most = edge, trips_on[edge]
            if busiest < 0:
                break
            at += 1 if way == FORWARDS else -1
            path[at] = busiest
            lacking -= roads.cm[busiest]
        first, last = (first, at + 1) if way == FORWARDS else (at, last)
    for at in range(first, last):
        nodes[tail[path[at]], BUSY] = nodes[head[path[at]], BUSY] = 0
    return first, last


@inner_kernel
def _cheapest_stretch(
    roads: Roads,
    cluster: ClusterHistograms,
    allowed: tuple[int, int],
    to_beat: int,
    path: Ints,
    start: int,
    stop: int,
) -> tuple[int, int, int]:
    """The least ALH[|μ|] − Σ EH(e) of a stretch of allowed length, and where that stretch lies.

    The stretch is empty unless it costs less than `to_beat`. ALH is convex, so a later start never
    has an earlier best end. It is never negative, so a stretch that is too light needs no price.
    """
    cm, trips_on, best = roads.cm, cluster.trips_on, (to_beat, start, start)
    end, length_to_end, weight_to_end = start, 0, 0  # of path[first:end]
    for first in range(start, stop):
        least, length, weight = _NO_PATH, length_to_end, weight_to_end
        for last in range(end, stop):
            if length + cm[path[last]] > allowed[1]:
                break
            before = length, weight
            length += cm[path[last]]
            weight += np.int64(trips_on[path[last]]) * cm[path[last]]
            if -weight >= best[0]:
                end, (length_to_end, weight_to_end) = last, before
                continue
            cost = shorter_than(cluster, length)[1] - weight
            if length >= allowed[0] and cost < least:
                least, end, (length_to_end, weight_to_end) = cost, last, before
        if least < best[0]:
            best = least, first, end + 1
        if end == stop - 1 and -weight >= best[0]:
            break
        if end == first:
            end += 1
        else:
            length_to_end -= cm[path[first]]
            weight_to_end -= np.int64(trips_on[path[first]]) * cm[path[first]]
    return best
