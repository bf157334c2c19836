"""Paths for trips of which only the two ends are known."""

import heapq
from dataclasses import replace

import numpy as np
import polars as pl
import scipy

from ..arrays import Array, Bools, Ints, Longs, Ragged, starts_of
from ..compiled import kernel
from ..parallel.threads import map_threads
from .network import RoadNetwork
from .search.decoding import FARTHEST_M
from .trips import GpsTrips, MatchedTrips, blank_records, distinct_ids

OFF_MAP_M = 500  # an end further from a junction lies off the map
ROAD_PER_STRAIGHT_M = 1.3  # where the map has no roads to measure along


def shortest_trips(network: RoadNetwork, gps: GpsTrips) -> MatchedTrips:
    """Each trip takes the shortest path between the junctions nearest to its two fixes."""
    places = np.nan_to_num(network.to_metres(gps.fixes.values)).clip(-FARTHEST_M, FARTHEST_M)
    nodes = np.flatnonzero(end_nodes(network))
    away, nearest = scipy.spatial.KDTree(network.flat_nodes[nodes]).query(places)
    away, ends = np.reshape(away, (-1, 2)), nodes[nearest].reshape(-1, 2)
    is_off = away > OFF_MAP_M
    ends[is_off.all(axis=1)] = 0
    pairs, pair = np.unique(ends @ (network.node_count, 1), return_inverse=True)
    paths = _paths_between(network, *np.divmod(pairs, network.node_count))
    path_m = np.bincount(paths.owners, network.length_m[paths.values], len(paths))[pair]
    straight_m = np.hypot(*(places[1::2] - places[::2]).T)

    records, started = blank_records(len(gps)), gps.times[::2].copy()
    records["origin"], records["destination"] = gps.fixes.firsts, gps.fixes.lasts
    records["ended"], records["is_untraced"] = gps.times[1::2], True
    records["starts_off_map"], records["ends_off_map"] = is_off.T
    records["driven_m"] = np.where(
        path_m > 0,
        np.maximum(path_m + ROAD_PER_STRAIGHT_M * (away * is_off).sum(axis=1), straight_m),
        ROAD_PER_STRAIGHT_M * straight_m,
    )
    table = gps.table.with_columns(distinct_ids(gps.table["trip_id"], started))
    trips = replace(MatchedTrips(table, paths.take(pair), started), records=records)
    return trips.setting_aside(_reasons(ends, is_off).filter(path_m == 0))


def end_nodes(network: RoadNetwork, is_open: Bools | None = None) -> Bools:
    """Where a trip or a line can end: off the motorway, on roads that lead both there and back."""
    edges = slice(None) if is_open is None else is_open
    tail, head = network.tail[edges], network.head[edges]
    graph = scipy.sparse.csr_array(
        (np.ones(len(tail)), (tail, head)), shape=(network.node_count,) * 2
    )
    part = scipy.sparse.csgraph.connected_components(graph, connection="strong")[1]
    sizes = np.bincount(part)
    # A town across the water counts. A car park that the map's edge cuts off does not.
    usable: Bools = sizes[part] >= sizes.max() / 20
    on_street = usable.copy()
    on_street[network.tail[network.is_motorway]] = False
    on_street[network.head[network.is_motorway]] = False
    return on_street if on_street.any() else usable


def _reasons(ends: Array, is_off: Bools) -> pl.Series:
    reasons = (
        "no road leads from its start to its end",
        "it starts and ends at the same junction",
        "it lies off the road network",
    )
    return pl.Series(reasons).gather((ends[:, 0] == ends[:, 1]) * (1 + is_off.any(axis=1)))


def _paths_between(network: RoadNetwork, origins: Longs, destinations: Longs) -> Ragged:
    """The pairs are in the order of their origins. A path is empty where there is none."""
    firsts, leaving = np.unique(origins, return_index=True)[1], network.out_edges
    roads = leaving.starts, leaving.values, network.tail, network.head, network.length_cm

    def paths_from(pairs: Longs) -> Ragged:
        sizes, edges = _shortest_paths(*roads, origins[pairs[0]], destinations[pairs])
        return Ragged(starts_of(sizes), edges)

    groups = np.split(np.arange(len(origins)), firsts[1:]) if len(origins) else []
    return Ragged.join([Ragged.of([]), *map_threads(paths_from, groups, "Finding shortest paths")])


@kernel
def _shortest_paths(
    starts: Longs, leaving: Ints, tail: Ints, head: Ints, length: Ints, origin: int, goals: Longs
) -> tuple[Longs, Ints]:
    """Dijkstra's search, until every goal is reached. Gives each path's size, and their edges."""
    best, by_edge = np.full(len(starts), np.iinfo(np.int64).max), np.full(len(starts), -1)
    is_goal, unreached = np.zeros(len(starts), np.bool_), len(goals)
    is_goal[goals] = True
    best[origin], queue = 0, [(0, origin)]
    while queue and unreached:
        cost, node = heapq.heappop(queue)
        if cost == best[node]:
            unreached -= is_goal[node]
            for edge in leaving[starts[node] : starts[node + 1]]:
                if cost + length[edge] < best[head[edge]]:
                    best[head[edge]], by_edge[head[edge]] = cost + length[edge], edge
                    heapq.heappush(queue, (cost + length[edge], np.int64(head[edge]).item()))
    sizes, edges = np.zeros(len(goals), np.int64), []
    for n in range(len(goals) - 1, -1, -1):
        node = goals[n]
        while by_edge[node] >= 0:
            edges.append(by_edge[node])
            node = tail[by_edge[node]]
            sizes[n] += 1
    return sizes, np.array(edges[::-1], np.int32)
