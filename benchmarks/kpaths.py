"""k-paths against the SciPy baseline: python -m benchmarks.kpaths [--size N].

Trips are simulated unless --trips names a file. Loading and compiling are left out of the times.
"""

import argparse
import resource
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from pathlens.core.arrays import Ragged
from pathlens.core.io.networks import read_network
from pathlens.core.io.trips import read_trips
from pathlens.core.roads.matching import match_trips
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips
from pathlens.core.routes.finder import RouteFinder, update_routes
from pathlens.core.routes.settings import RouteSettings

from .common import print_table
from .inputs.simulate import simulate_big_city, simulate_city, simulate_trips
from .measuring import timed
from .peers.scipy_kpaths import ScipyKPaths

Row = tuple[str, str, str, str]

K = 50
QUALITY_TRIPS, QUALITY_STARTS, QUALITY_KS = 100_000, 10, (10, 50)
SETTINGS = RouteSettings()


def peak_memory() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB"


def compared(title: str, objective_m: float, starts: list[float]) -> Row:
    lower, than_best = (1 - objective_m / other for other in (mean(starts), min(starts)))
    return (
        f"{title}, against {len(starts)} starts",
        f"{objective_m / 1000:,.0f} km",
        f"{mean(starts) / 1000:,.0f} km",
        f"{lower:.2%} below their mean, {than_best:.2%} below their best",
    )


def speed_rows(network: RoadNetwork, trips: Ragged, starts: int) -> Iterator[Row]:
    def finder() -> RouteFinder:
        return RouteFinder(network, trips, SETTINGS)

    solution, solving = timed(lambda: finder().solve(K))
    _, sweeping = timed(lambda: list(finder().sweep(K)))
    _, previewing = timed(lambda: finder().preview(K))
    memory = peak_memory()  # before the baseline, which takes more
    baseline = ScipyKPaths(network, trips)
    objectives, total = timed(lambda: [baseline.objective_m(K, seed) for seed in range(starts)])
    one = total / starts
    for title, seconds in [(f"k = {K}", solving), (f"Elbow, k = 1 to {K}", sweeping)]:
        yield title, f"{seconds:.2f} s", f"{one:.2f} s at k = {K}", f"{one / seconds:.1f}× faster"
    yield f"First picture, k = {K}", f"{previewing:.2f} s", "", ""
    yield "Peak memory, loading included", memory, "", ""
    yield compared(f"Objective, k = {K}", solution.objective_m, objectives)

    split = len(trips) * 100 // 101
    old, new = trips.slice(0, split), trips.slice(split, len(trips))
    before = RouteFinder(network, old, SETTINGS).solve(K)
    after, updating = timed(lambda: update_routes(network, old, new, before, SETTINGS))
    gap = after.objective_m / solution.objective_m - 1
    yield "Update with 1% more trips", f"{updating:.2f} s", "", f"{gap:+.2%} from a fresh objective"


def quality_rows(network: RoadNetwork, trips: Ragged) -> Iterator[Row]:
    few = trips.slice(0, min(QUALITY_TRIPS, len(trips)))
    finder, baseline = RouteFinder(network, few, SETTINGS), ScipyKPaths(network, few)
    for k in QUALITY_KS:
        starts = [baseline.objective_m(k, seed) for seed in range(QUALITY_STARTS)]
        title = f"Objective on {len(few):,} trips, k = {k}"
        yield compared(title, finder.solve(k).objective_m, starts)


def scale_row(network: RoadNetwork, trips: Ragged, times: int) -> Row:
    _, once = timed(lambda: RouteFinder(network, trips, SETTINGS).solve(K))
    copies = Ragged.join([trips] * times)
    _, seconds = timed(lambda: RouteFinder(network, copies, SETTINGS).solve(K))
    title = f"{times} copies of the trips, k = {K}"
    return title, f"{seconds:.2f} s", "", f"{seconds / once:.1f}× the time of one"


def rows(network: RoadNetwork, trips: Ragged, args: argparse.Namespace) -> Iterator[Row]:
    yield from speed_rows(network, trips, args.starts)
    yield from quality_rows(network, trips)
    if args.times:
        yield scale_row(network, trips, args.times)


def inputs(args: argparse.Namespace) -> tuple[RoadNetwork, Ragged]:
    if args.big_city:
        return simulate_big_city(args.size)
    network = read_network(args.network).network if args.network else simulate_city()
    if not args.trips:
        return network, simulate_trips(network, args.size)
    trips = read_trips(args.trips, network).trips
    return network, (match_trips(network, trips) if isinstance(trips, GpsTrips) else trips).paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_565_595, help="trips to simulate")
    parser.add_argument("--network", type=Path, help="in place of a simulated city")
    parser.add_argument("--trips", type=Path, help="in place of simulated trips")
    parser.add_argument("--big-city", action="store_true", help="159,200 edges and long trips")
    parser.add_argument("--starts", type=int, default=3, help="baseline runs on all the trips")
    parser.add_argument("--times", type=int, help="also time this many copies of the trips")
    args = parser.parse_args()
    network, trips = inputs(args)
    RouteFinder(network, trips.slice(0, 500), SETTINGS).solve(2)

    print(f"{len(trips):,} trips of {trips.sizes.mean():.0f} edges, on {len(network):,} edges\n")
    print_table(["What", "pathlens", "Baseline", "Compared"], rows(network, trips, args))


if __name__ == "__main__":
    main()
