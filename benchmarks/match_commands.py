"""`pathlens match` against a whole program on fastmm, each from start to exit.

python -m benchmarks.match_commands [--trips 20000 200000] [--gps CSV ...] [--runs 3]

A first run is not counted, so kernels are compiled and fastmm's table of shortest paths is on disk.
pathlens gets an empty workspace each time, so it remembers no match.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import polars as pl

from pathlens.core.io.networks import read_network
from pathlens.core.parallel.threads import thread_count

from .common import DATA, print_table
from .inputs.simulate import gps_table, simulate_gps, simulate_trips
from .measuring import PATHLENS, timed

PEER = [sys.executable, "-P", Path(__file__).parent / "peers/fastmm_program.py"]


def seconds_of(*command: object) -> float:
    # An installed program has its bytecode.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    words = list(map(str, command))
    done, seconds = timed(lambda: subprocess.run(words, env=env, capture_output=True, text=True))
    if done.returncode:
        raise SystemExit(f"This failed: {' '.join(words)}\n{done.stderr}")
    return seconds


def race(folder: Path, edges: Path, gps: Path) -> list[float]:
    """The seconds of pathlens, of fastmm in one process, and of fastmm in one for each core."""
    with tempfile.TemporaryDirectory(dir=folder) as workspace:
        options = "--network", edges, "-o", folder / "ours.csv", "--workspace", workspace
        ours = seconds_of(*PATHLENS, "match", gps, *options)
    peer = *PEER, edges, gps, folder / "peer.csv", folder / "table"
    return [ours, seconds_of(*peer, 1), seconds_of(*peer, thread_count())]


def simulated_files(folder: Path, edges: Path, sizes: list[int]) -> Iterator[Path]:
    network = read_network(edges).network
    for trips in sizes:
        file = folder / f"gps-{trips}.csv"
        gps_table(simulate_gps(network, simulate_trips(network, trips))).write_csv(file)
        yield file


def rows(folder: Path, edges: Path, files: list[Path], runs: int) -> Iterator[list[str]]:
    race(folder, edges, files[0])
    for gps in files:
        ours, *peers = map(
            median, zip(*(race(folder, edges, gps) for _ in range(runs)), strict=True)
        )
        trips = len(pl.read_csv(folder / "peer.csv"))
        yield [f"{trips:,}", f"{ours:.2f} s", *(f"{s:.1f} s: {s / ours:.1f}×" for s in peers)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--trips", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--gps", type=Path, nargs="+", help="in Porto: trip_id, time, lon, lat")
    parser.add_argument("--runs", type=int, default=3, help="the median is shown")
    args = parser.parse_args()
    edges, cores = args.data / "road/porto/edges.csv.gz", thread_count()
    header = [
        "Trips",
        f"pathlens, {cores} threads",
        "fastmm, 1 process",
        f"fastmm, {cores} processes",
    ]
    with tempfile.TemporaryDirectory() as name:
        files = args.gps or list(simulated_files(Path(name), edges, args.trips))
        print_table(header, rows(Path(name), edges, files, args.runs))


if __name__ == "__main__":
    main()
