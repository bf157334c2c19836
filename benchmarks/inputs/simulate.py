"""Simulated cities, trips and GPS fixes for the benchmarks.

Trips start and end around a few hot spots. Each driver takes the fastest way under their own
noisy idea of the travel times.
"""

from math import ceil

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from pathlens.core.arrays import Floats, Ints, Longs, Ragged, starts_of
from pathlens.core.compiled import kernel
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips

HOT_SPOTS = 24
MOST_DRIVERS = 3_000  # each costs one shortest-path tree
SPARE_ENDS = 200  # drawn by each driver, since some ends are too near
DRIVER_NOISE = 0.3  # σ of the logarithm of a driver's error in each road's travel time
SIDE_STREET_M_S, MAIN_ROAD_M_S = 6.0, 14.0
BLOCK_DEGREES = (1.2e-3, 0.9e-3)  # about 100 m each way at the cities' latitude
MONDAY = 1_699_833_600  # Unix seconds
WEEK_S = 7 * 86_400


def simulate_city(side: int = 54, seed: int = 0) -> RoadNetwork:
    """An askew grid of two-way streets between `side` × `side` junctions: about 4·side² edges."""
    rng = np.random.default_rng(seed)
    column, row = np.divmod(np.arange(side * side), side)
    places = np.c_[column, row] + rng.uniform(-0.25, 0.25, (side * side, 2))
    nodes = places * BLOCK_DEGREES + (-8.65, 41.14)
    north, east = np.flatnonzero(row < side - 1), np.flatnonzero(column < side - 1)
    start, end = np.r_[north, east], np.r_[north + 1, east + side]
    names = [f"Avenue {n}" for n in column[north]] + [f"Street {n}" for n in row[east]]
    tail, head = np.r_[start, end], np.r_[end, start]
    lines = Ragged(2 * np.arange(len(tail) + 1), nodes[np.c_[tail, head].ravel()])
    return RoadNetwork.build(lines, tail, head, names=pl.Series(names * 2))


def simulate_big_city(count: int, seed: int = 0) -> tuple[RoadNetwork, Ragged]:
    """The sizes of the k-paths paper's Beijing data: over 150,000 edges, trips of over 200."""
    network = simulate_city(200, seed)
    return network, simulate_trips(network, count, seed=seed, least_edges=201)


def travel_seconds(network: RoadNetwork) -> Floats:
    """Roads along every seventh line of a grid laid over the city are its main roads."""
    ends = np.stack([network.flat_lines.firsts, network.flat_lines.lasts])
    block_m = np.median(network.length_m)
    on_line = (ends / block_m) % 7 < 1
    is_main = on_line.all(axis=0).any(axis=1)
    return network.length_m / np.where(is_main, MAIN_ROAD_M_S, SIDE_STREET_M_S)


def simulate_trips(
    network: RoadNetwork, count: int, *, seed: int = 0, least_edges: int = 5
) -> Ragged:
    """`count` paths, in random order. The hot spots belong to the network, whatever the seed."""
    rng = np.random.default_rng(seed)
    origins, destinations = _demand(network)
    seconds = travel_seconds(network)
    edges = _quickest_between_junctions(network, seconds)
    starts = starts_of(np.bincount(network.tail[edges], minlength=network.node_count))
    graph = csr_array((seconds[edges], network.head[edges], starts), (network.node_count,) * 2)
    per_driver = ceil(count / MOST_DRIVERS)
    parts, made = [], 0
    for _ in range(50 * MOST_DRIVERS):
        graph.data = seconds[edges] * rng.lognormal(0, DRIVER_NOISE, len(edges))
        origin = int(origins.searchsorted(rng.random()))
        before = dijkstra(graph, indices=[origin], return_predecessors=True)[1][0]
        ends = destinations.searchsorted(rng.random(per_driver + SPARE_ENDS))
        paths = Ragged(*_trace(ends, before, starts, edges, network.head))
        parts.append(paths.take(np.flatnonzero(paths.sizes >= least_edges)[:per_driver]))
        if (made := made + len(parts[-1])) >= count:
            return Ragged.join(parts).take(rng.permutation(made)[:count])
    raise ValueError(f"This network has too few ways of {least_edges} edges.")


def simulate_gps(
    network: RoadNetwork,
    paths: Ragged,
    *,
    interval_s: float = 15,
    noise_m: float = 8,
    seed: int = 0,
) -> GpsTrips:
    """The fixes logged along `paths`, which are their ground truth. Trip i has the id str(i).

    A trip runs from the middle of its first road to the middle of its last, some time in one week.
    """
    rng = np.random.default_rng(seed)
    seconds = travel_seconds(network)[paths.values]
    clock = np.r_[0, np.cumsum(seconds)]  # one clock runs through all the trips
    first, last = paths.starts[:-1], paths.starts[1:] - 1
    begins, ends = clock[first] + seconds[first] / 2, clock[last] + seconds[last] / 2
    sizes = np.ceil((ends - begins) / interval_s).astype(np.int64) + 1
    starts, trip = starts_of(sizes), np.repeat(np.arange(len(paths)), sizes)
    elapsed = np.minimum((np.arange(len(trip)) - starts[trip]) * interval_s, (ends - begins)[trip])
    leg = clock.searchsorted(begins[trip] + elapsed, "right") - 1
    share = (begins[trip] + elapsed - clock[leg]) / seconds[leg]
    lonlat = _along(network, paths.values[leg], share)
    metres_per_degree = 111_320 * np.array([np.cos(np.radians(network.centre[1])), 1])
    lonlat += rng.normal(0, noise_m, lonlat.shape) / metres_per_degree
    times = MONDAY + rng.integers(WEEK_S, size=len(paths))[trip] + np.ceil(elapsed)
    table = pl.DataFrame({"trip_id": pl.int_range(len(paths), eager=True).cast(pl.String)})
    return GpsTrips(table, Ragged(starts, lonlat), times)


def gps_table(gps: GpsTrips) -> pl.DataFrame:
    """A row per fix, ready for `write_csv` or `write_parquet`."""
    lon, lat = gps.fixes.values.T.round(6)
    ids = gps.table["trip_id"].gather(gps.fixes.owners)
    return pl.DataFrame({"trip_id": ids, "time": gps.times.astype(int), "lon": lon, "lat": lat})


def _demand(network: RoadNetwork) -> tuple[Floats, Floats]:
    """The cumulative share of pick-ups, and of the more scattered drop-offs, over junctions."""
    rng = np.random.default_rng(0)
    places = np.zeros((network.node_count, 2))
    places[network.tail] = network.flat_lines.firsts
    places[network.head] = network.flat_lines.lasts
    spots = places[rng.choice(network.tail, HOT_SPOTS)]
    apart = np.linalg.norm(places[:, None] - spots, axis=2) / np.ptp(places, axis=0).max()
    pull = 1 / np.arange(1, HOT_SPOTS + 1)
    origins, destinations = (
        np.cumsum(np.exp(-((apart / spread) ** 2) / 2) @ pull) for spread in (0.02, 0.05)
    )
    return origins / origins[-1], destinations / destinations[-1]


def _quickest_between_junctions(network: RoadNetwork, seconds: Floats) -> Ints:
    """Of parallel edges only the quickest, ordered by tail and head."""
    order = np.argsort(seconds, kind="stable")
    pairs = network.tail[order].astype(np.int64) * network.node_count + network.head[order]
    return order[np.unique(pairs, return_index=True)[1]].astype(np.int32)


def _along(network: RoadNetwork, edges: Ints, share: Floats) -> Floats:
    """The (lon, lat) at that share of the way along each edge."""
    flat = network.flat_lines
    metres = np.r_[0, np.cumsum(np.linalg.norm(np.diff(flat.values, axis=0), axis=1))]
    first, last = metres[flat.starts[edges]], metres[flat.starts[edges + 1] - 1]
    wanted = first + share * (last - first)
    return np.column_stack([np.interp(wanted, metres, axis) for axis in network.lines.values.T])


@kernel
def _trace(ends: Longs, before: Ints, starts: Longs, edges: Ints, head: Ints) -> tuple[Longs, Ints]:
    """The path to each of `ends` in a shortest-path tree, as the parts of a `Ragged`."""
    bounds = np.zeros(len(ends) + 1, np.int64)
    for trip, node in enumerate(ends):
        bounds[trip + 1] = bounds[trip]
        while before[node] >= 0:
            node = before[node]
            bounds[trip + 1] += 1
    values = np.empty(bounds[-1], np.int32)
    for trip, node in enumerate(ends):
        for place in range(bounds[trip + 1] - 1, bounds[trip] - 1, -1):
            at = starts[before[node]]
            while head[edges[at]] != node:
                at += 1
            values[place], node = edges[at], before[node]
    return bounds, values
