"""Map matching against fastmm: speed, error, real trips, a large network and Dask workers.

python -m benchmarks.matching [--trips 20000] [--gps gps.csv --truth truth.txt] [--only PART]
"""

import argparse
import io
import tarfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from pathlens.core.arrays import Array, Floats, Ints, Ragged
from pathlens.core.io.networks import read_network
from pathlens.core.parallel.threads import thread_count
from pathlens.core.roads.matching import match_batches, match_trips
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips

from .common import DATA, print_table
from .inputs.simulate import simulate_city, simulate_gps, simulate_trips
from .match_scoring import errors, read_gps, read_truth, row_of_trip, rows_inside, whole_trips
from .measuring import timed
from .peers.fastmm_matcher import run_fastmm
from .peers.fastmm_program import TABLE_REACH_M

DASK_BATCHES = 10  # the trips are sent this many times, to outweigh the cluster's start
LARGE_CITY_SIDE = 500  # a million edges

Row = tuple[str, str, str]  # what was measured, then pathlens's figure and fastmm's


@dataclass(frozen=True)
class Inputs:
    roads: Path
    network: RoadNetwork
    gps: GpsTrips
    truth: Ragged  # a row per trip of `gps`


def total_error(network: RoadNetwork, found: Ragged, truth: Ragged) -> str:
    return f"{errors(network, found, truth).sum() / network.length_m[truth.values].sum():.2%}"


def timed_match(network: RoadNetwork, gps: GpsTrips) -> tuple[Ragged, float]:
    matched, seconds = timed(lambda: match_trips(network, gps))
    return whole_trips(gps, matched), seconds


def simulated(inputs: Inputs) -> Iterator[Row]:
    network, gps, truth = inputs.network, inputs.gps, inputs.truth
    paths, seconds = timed_match(network, gps)
    peer, fixes = run_fastmm(network, gps, TABLE_REACH_M), len(gps.times)
    yield (
        f"Fixes a second, {len(gps):,} simulated trips, set-up included",
        f"{fixes / seconds:,.0f} ({peer.seconds / seconds:.1f}×; {thread_count()} threads)",
        f"{fixes / peer.seconds:,.0f} (1 thread)",
    )
    yield "Error", total_error(network, paths, truth), total_error(network, peer.paths, truth)


def kubicka_records(archive: Path) -> Iterator[tuple[RoadNetwork, Floats, Ints]]:
    """Each record's map, its (lon, lat, seconds) fixes and its hand-checked route."""
    with tarfile.open(archive) as tar:
        files = {m.name: file.read() for m in tar if (file := tar.extractfile(m))}
    for record in sorted(name.removesuffix("track") for name in files if name.endswith(".track")):
        nodes, arcs, track, route = (
            np.loadtxt(io.BytesIO(files[record + part]), kind)
            for part, kind in (("nodes", float), ("arcs", int), ("track", float), ("route", int))
        )
        lines = Ragged(2 * np.arange(len(arcs) + 1), nodes[arcs.ravel()])
        yield RoadNetwork.build(lines, arcs[:, 0], arcs[:, 1]), track, route


def gps_of(tracks: Ragged) -> GpsTrips:
    table = pl.DataFrame({"trip_id": map(str, range(len(tracks)))})
    return GpsTrips(table, Ragged(tracks.starts, tracks.values[:, :2]), tracks.values[:, 2])


def kubicka(inputs: Inputs) -> Iterator[Row]:
    intervals, shares = (1, 30), []
    for network, track, route in kubicka_records(inputs.roads / "kubicka/kubicka_20.tar.gz"):
        kept = [np.r_[0 : len(track) - 1 : every, -1] for every in intervals]
        tracks = Ragged.of((track[rows] for rows in kept), float)
        gps = gps_of(tracks)
        truth, metres = Ragged.of([route] * len(gps)), network.length_m[route].sum()
        # Matched together, the sparse copy would learn its route from the dense one.
        alone = [gps_of(tracks.slice(row, row + 1)) for row in range(len(gps))]
        ours = Ragged.join([timed_match(network, one)[0] for one in alone])
        found = ours, run_fastmm(network, gps).paths
        shares.append([errors(network, paths, truth) / metres for paths in found])
    for name, summary in (("median", np.median(shares, 0)), ("mean", np.mean(shares, 0))):
        for interval, (ours, peer) in zip(intervals, summary.T, strict=True):
            yield f"Kubicka records at {interval} s, {name} error", f"{ours:.2%}", f"{peer:.2%}"


def porto(inputs: Inputs) -> Iterator[Row]:
    network = inputs.network
    gps = read_gps(inputs.roads / "porto/trips_1500.csv.gz", network)
    inside = rows_inside(network, gps).tolist()
    matched = match_trips(network, gps)
    found = whole_trips(gps, matched), run_fastmm(network, gps).paths
    checks: dict[str, Callable[[Array], bool]] = {
        "matched": lambda path: len(path) > 0,
        "with a U-turn": lambda path: any(network.tail[path[:-1]] == network.head[path[1:]]),
        "with an edge twice": lambda path: len(set(path)) < len(path),
    }
    subject = f"Of {len(inside):,} real Porto trips inside the network"
    for name, check in checks.items():
        ours, peer = (np.mean([check(paths[trip]) for trip in inside]) for paths in found)
        yield f"{subject}: {name}", f"{ours:.1%}", f"{peer:.1%}"
    pieces = np.bincount(row_of_trip(gps, matched), matched.piece_counts, len(gps))
    yield f"{subject}: cut", f"{np.mean(pieces[inside] > 1):.1%}", ""


def large(inputs: Inputs) -> Iterator[Row]:
    network = simulate_city(LARGE_CITY_SIDE)
    some = simulate_trips(network, 50)
    truth = Ragged.join([some] * max(1, len(inputs.gps) // 1000))
    gps = simulate_gps(network, truth)
    paths, seconds = timed_match(network, gps)
    subject = f"{len(network):,} edges, {len(gps.times):,} simulated fixes"
    yield f"{subject}: seconds, set-up included", f"{seconds:.1f}", ""
    yield f"{subject}: error", total_error(network, paths, truth), ""


def dask(inputs: Inputs) -> Iterator[Row]:
    from distributed import LocalCluster

    network, gps = inputs.network, inputs.gps
    expected, seconds = match_trips(network, gps).paths.values, []
    for workers in (1, 2):
        with LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster:
            match_trips(network, gps, scheduler=cluster.scheduler_address)  # loads the kernels
            began = time.perf_counter()
            stream = match_batches(
                network, [gps] * DASK_BATCHES, scheduler=cluster.scheduler_address
            )
            wrong = sum(not np.array_equal(batch.paths.values, expected) for batch in stream)
            seconds.append(time.perf_counter() - began)
        rate = DASK_BATCHES * len(gps.times) / seconds[-1]
        verdict = "DIFFERENT paths" if wrong else "same paths"
        yield f"Fixes a second, one-thread Dask workers: {workers}", f"{rate:,.0f} ({verdict})", ""
    yield "Two workers against one", f"{seconds[0] / seconds[1]:.2f}×", ""


PARTS = {part.__name__: part for part in (simulated, kubicka, porto, large, dask)}


def load(args: argparse.Namespace) -> Inputs:
    roads = args.data / "road"
    network = read_network(roads / "porto/edges.csv.gz").network
    if not args.gps:
        truth = simulate_trips(network, args.trips)
        return Inputs(roads, network, simulate_gps(network, truth), truth)
    gps = read_gps(args.gps, network)
    return Inputs(roads, network, gps, read_truth(args.truth, gps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--trips", type=int, default=20_000, help="how many to simulate")
    parser.add_argument("--gps", type=Path, help="trips on the Porto network, in place of those")
    parser.add_argument("--truth", type=Path, help="their paths: trip_id<TAB>edge,edge,…")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    args = parser.parse_args()
    if bool(args.gps) != bool(args.truth):
        parser.error("--gps and --truth go together")
    inputs = load(args)
    town = simulate_city(8)
    match_trips(town, simulate_gps(town, simulate_trips(town, 5)))  # compiles the kernels
    rows = [row for name in args.only for row in PARTS[name](inputs)]
    print_table(["Measured", "pathlens", "fastmm"], rows)


if __name__ == "__main__":
    main()
