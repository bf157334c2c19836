"""Map matching of sparse and noisy trips, against OSRM and Valhalla.

python -m benchmarks.fleet_gps [--trips 5000] [--simulated FOLDER] [--peer-python PYTHON]

The peers run if --peer-python names a Python 3.12 with osrm-bindings, pyvalhalla and osmium.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pathlens.core.arrays import Array, Ragged, starts_of
from pathlens.core.io.networks import read_network
from pathlens.core.roads.graph import reverse_edges
from pathlens.core.roads.matching import match_trips
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips

from .common import DATA, print_table
from .inputs.simulate import simulate_gps, simulate_trips
from .match_scoring import errors, read_gps, read_truth, row_of_trip, rows_inside, whole_trips
from .peers import routing_engines

SIMULATED = ((15, 8), (60, 8), (120, 8), (180, 8), (15, 30), (60, 30), (15, 50))  # seconds, metres
REAL_INTERVAL_S, REAL_NOISE_M = 15, 8
THINNED_S = (120, 180)
PEERS = ("OSRM", "Valhalla")


@dataclass(frozen=True)
class Case:
    name: str
    noise: float
    gps: GpsTrips
    truth: Ragged


def simulated(network: RoadNetwork, trips: int, folder: Path | None) -> Iterator[Case]:
    truth = None if folder else simulate_trips(network, trips)
    for interval, noise in SIMULATED:
        if folder:
            gps = read_gps(folder / f"gps-{interval}-{noise}.csv", network)
            truth = read_truth(folder / "truth.txt", gps)
        else:
            assert truth is not None
            gps = simulate_gps(network, truth, interval_s=interval, noise_m=noise)
        yield Case(f"Simulated, {interval} s, {noise} m", noise, gps, truth)


def thinned(network: RoadNetwork, file: Path) -> Iterator[Case]:
    """Real trips inside the network, against the match of all their fixes where that is uncut."""
    gps = read_gps(file, network)
    matched, inside = match_trips(network, gps), rows_inside(network, gps)
    row, paths = row_of_trip(gps, matched), whole_trips(gps, matched)
    uncut = inside[np.bincount(row, matched.piece_counts, len(gps))[inside] == 1]
    plain = uncut[np.bincount(row, matched.recorded["bridges"], len(gps))[uncut] == 0]
    for name, rows in (("Real", uncut), ("Real and not bridged", plain)):
        for interval in THINNED_S:
            some = thin(gps, rows, interval // REAL_INTERVAL_S)
            yield Case(f"{name} ({len(rows)}), {interval} s", REAL_NOISE_M, some, paths.take(rows))


def thin(gps: GpsTrips, rows: Array, every: int) -> GpsTrips:
    """These trips, with one fix in `every` and their last."""
    starts = gps.fixes.starts
    kept = [np.r_[starts[row] : starts[row + 1] - 1 : every, starts[row + 1] - 1] for row in rows]
    fixes = np.concatenate(kept)
    lonlat = Ragged(starts_of([len(some) for some in kept]), gps.fixes.values[fixes])
    return replace(gps, table=gps.table[rows], fixes=lonlat, times=gps.times[fixes], started=None)


def error_of(network: RoadNetwork, found: Ragged, truth: Ragged) -> float:
    truth = truth.slice(0, len(found))
    return float(errors(network, found, truth).sum() / network.length_m[truth.values].sum())


def peer_errors(
    python: Path, network: RoadNetwork, cases: list[Case], trips: int
) -> list[list[str]]:
    """For each case, each peer's error on its first `trips`, at the peer's best setting."""
    reverse = reverse_edges(network).tolist()
    roads = [
        [edge, back, int(network.tail[edge]), int(network.head[edge]), network.lines[edge].tolist()]
        for edge, back in enumerate(reverse)
        if back < edge
    ]
    jobs = [
        {"noise": case.noise, "trips": [trip.tolist() for trip in list(case.gps.fixes)[:trips]]}
        for case in cases
    ]
    with tempfile.TemporaryDirectory() as folder:
        job, result = Path(folder, "job.json"), Path(folder, "result.json")
        job.write_text(json.dumps({"roads": roads, "cases": jobs}))
        command = [python, "-P", Path(routing_engines.__file__), job, result]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        results = json.loads(result.read_text())
    return [
        [
            f"{min(error_of(network, Ragged.of(paths), case.truth) for paths in found[peer]):.1%}"
            for peer in PEERS
        ]
        for case, found in zip(cases, results, strict=True)
    ]


def own_figures(network: RoadNetwork, case: Case) -> list[str]:
    matched = match_trips(network, case.gps)
    estimate = matched.recorded["wrong_m"].sum() / matched.recorded["path_m"].sum()
    return [
        f"{error_of(network, whole_trips(case.gps, matched), case.truth):.1%}",
        f"{estimate:.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--trips", type=int, default=5000, help="how many to simulate")
    parser.add_argument("--simulated", type=Path, help="holds truth.txt and gps-SECONDS-METRES.csv")
    parser.add_argument("--peer-python", type=Path)
    parser.add_argument("--peer-trips", type=int, default=500, help="how many the peers match")
    args = parser.parse_args()
    porto = args.data / "road/porto"
    network = read_network(porto / "edges.csv.gz").network
    cases = [
        *simulated(network, args.trips, args.simulated),
        *thinned(network, porto / "trips_1500.csv.gz"),
        *thinned(network, porto / "trips_320.csv.gz"),  # no constant was fitted to these
    ]
    peers = [["", ""]] * len(cases)
    if args.peer_python:
        peers = peer_errors(args.peer_python, network, cases, args.peer_trips)
    rows = [
        [case.name, *theirs, *own_figures(network, case)]
        for case, theirs in zip(cases, peers, strict=True)
    ]
    print_table(["Trips, between fixes, noise", *PEERS, "pathlens", "Its own estimate"], rows)


if __name__ == "__main__":
    main()
