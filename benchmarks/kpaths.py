"""k-paths against the SciPy baseline, on several draws of trips: python -m benchmarks.kpaths.

Trips are simulated unless --trips names files. Loading and compiling are left out of the times.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from pathlens.core.arrays import Ragged
from pathlens.core.io.networks import read_network
from pathlens.core.io.trips import read_trips
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.routes.finder import RouteFinder, update_routes
from pathlens.core.routes.settings import RouteSettings
from pathlens.core.routes.solution import Solution

from .common import print_table
from .inputs.simulate import simulate_big_city, simulate_city, simulate_trips
from .measuring import timed
from .peers.scipy_kpaths import ScipyKPaths

COLUMNS = [
    "Draw",
    "pathlens",
    "The baseline's median start (range)",
    "Ratio",
    "Objective below its median start",
    "Below its best start",
    "Every k up to this one",
    "Update with 1% more trips",
]
SETTINGS = RouteSettings()


def solve(network: RoadNetwork, trips: Ragged, k: int) -> Solution:
    return RouteFinder(network, trips, SETTINGS).solve(k)


def compared(network: RoadNetwork, trips: Ragged, k: int, starts: int) -> list[str]:
    """The two programs take turns, so that a busy spell on the machine slows both."""
    baseline, ours, theirs = ScipyKPaths(network, trips), [], []
    for seed in range(starts):
        ours.append(timed(partial(solve, network, trips, k)))
        theirs.append(timed(partial(baseline.objective_m, k, seed)))
    objective_m, seconds = ours[0][0].objective_m, median(spent for _, spent in ours)
    objectives, times = zip(*theirs, strict=True)
    return [
        f"{seconds:.2f} s",
        f"{median(times):.2f} s ({min(times):.2f} to {max(times):.2f})",
        f"{median(times) / seconds:.1f}×",
        *(f"{1 - objective_m / other:.2%}" for other in (median(objectives), min(objectives))),
    ]


def elbow_and_update(network: RoadNetwork, trips: Ragged, k: int) -> list[str]:
    curve, sweeping = timed(lambda: list(RouteFinder(network, trips, SETTINGS).sweep(k)))
    split = len(trips) * 100 // 101
    old, new = trips.slice(0, split), trips.slice(split, len(trips))
    before = solve(network, old, k)
    after, updating = timed(lambda: update_routes(network, old, new, before, SETTINGS))
    gap = after.objective_m / curve[-1].objective_m - 1
    return [f"{sweeping:.2f} s", f"{updating:.2f} s, {gap:+.2%} from a fresh objective"]


def draws(args: argparse.Namespace) -> Iterator[tuple[RoadNetwork, Ragged]]:
    if args.big_city:
        yield from (simulate_big_city(args.size, seed) for seed in range(args.draws))
        return
    network = read_network(args.network).network if args.network else simulate_city()
    if args.trips:
        yield from ((network, read_trips(path, network).trips.paths) for path in args.trips)
    else:
        for seed in range(args.draws):
            yield network, simulate_trips(network, args.size, seed=seed)


def rows(args: argparse.Namespace) -> Iterator[list[str]]:
    for network, trips in draws(args):
        solve(network, trips.slice(0, 500), 14)  # loads the kernels
        yield [
            f"{len(trips):,} trips of {trips.sizes.mean():.0f} edges",
            *compared(network, trips, args.k, args.starts),
            *elbow_and_update(network, trips, args.k),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", type=int, default=50)
    parser.add_argument("--size", type=int, default=1_565_595, help="trips to simulate")
    parser.add_argument("--draws", type=int, default=2, help="sets of trips to simulate")
    parser.add_argument("--network", type=Path, help="in place of a simulated city")
    parser.add_argument("--trips", type=Path, nargs="+", help="matched trips, a file for each draw")
    parser.add_argument("--big-city", action="store_true", help="159,200 edges and long trips")
    parser.add_argument("--starts", type=int, default=5, help="runs of each program on each draw")
    print_table(COLUMNS, rows(parser.parse_args()))


if __name__ == "__main__":
    main()
