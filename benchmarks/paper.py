"""Repeat Table 3, Figure 10, Figure 11 and Table 5 of the k-paths paper (Wang et al. 2019).

    python -m benchmarks.paper [--network FILE] [--trips FILE] [--size 100000]

Times are CPU time on one thread. Runs start from random trips, as the paper's do.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from pathlens.core.arrays import Floats, Ints, Longs, Ragged
from pathlens.core.io.storage import TRIPS_PER_FILE, as_parquet, trips_as_table
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import MatchedTrips
from pathlens.core.routes.assignment.bounds import BoundsAssigner, PlainAssigner
from pathlens.core.routes.assignment.ebd_index import MOST_TRIPS, IndexAssigner, InvertedIndex
from pathlens.core.routes.assignment.pivots import PivotAssigner, build_pivot_table
from pathlens.core.routes.kpaths.refinement import Refiner, RouteChooser
from pathlens.core.routes.lloyd import Assignment, lloyd
from pathlens.core.routes.measures import MEASURES, lengths_cm
from pathlens.core.routes.measures.medoids import Medoids
from pathlens.core.routes.sampling.fingerprints import Fingerprinter
from pathlens.core.routes.sampling.sample import Sample
from pathlens.core.routes.settings import RouteSettings
from pathlens.core.routes.solution import Path
from pathlens.core.routes.suitability import ebd_suitability

from .common import print_table
from .inputs.paper import inputs, read_arguments
from .measures import microseconds_per_pair
from .measuring import cpu_timed

KS = (10, 50)
PRUNING_STARTS = 3
REFINEMENT_STARTS = 10
PAIRWISE_TRIPS = (1_000, 200)
OTHER_METRIC_TRIPS = 3_000
MEDOID_TRIES = 24
MB = 1e6
PAPER_MICROSECONDS = dict(
    zip(MEASURES, (0.88, 19.5, 20.2, 107.3, 180.9, 125.1, 172.5), strict=True)
)

Rows = Iterator[list[str]]


class DriftAssigner(BoundsAssigner):
    """Centroid drift without the centroid bound: the first step of Figure 10."""

    def _contenders(self, route: int, nearest: Ints, distance: Floats) -> Longs:
        return np.flatnonzero((self._lower[route] <= distance) & (nearest != route))


STEPS = {
    "Skip unchanged routes": PlainAssigner,
    "+ centroid drift": DriftAssigner,
    "+ centroid bound": BoundsAssigner,
    "+ pivot table": PivotAssigner,
}


@dataclass(frozen=True)
class Run:
    routes: list[tuple[Path, ...]]  # at each assignment step
    objective: float
    refine_seconds: list[float]  # of each refinement step


def sample_of(network: RoadNetwork, trips: Ragged, size: int) -> Sample:
    paths = trips.slice(0, min(size, len(trips)))
    return Sample.of(network, paths, Fingerprinter.of(network, 0)(paths), [])


def run(network: RoadNetwork, sample: Sample, k: int, settings: RouteSettings) -> Run:
    """One run of Lloyd's loop from k random trips."""
    measure, steps, seconds = MEASURES[settings.measure], [], []
    if settings.measure == "ebd":
        assigner = IndexAssigner(sample.uses, sample.index)
        chooser = RouteChooser(network, sample, settings)
        refiner = Refiner(chooser, sample, pinned=0)
    else:
        assigner = BoundsAssigner(network, sample.paths, measure)
        refiner = Medoids(network, sample.paths, measure, MEDOID_TRIES)

    def assign(routes: Sequence[Path]) -> Assignment:
        steps.append(tuple(routes))
        return assigner(routes)

    def refine(routes: Sequence[Path], groups: Assignment) -> list[Path]:
        refined, spent = cpu_timed(lambda: refiner(routes, groups))
        seconds.append(spent)
        return refined

    rows = np.random.default_rng(settings.seed).permutation(sample.distinct_rows)[:k]
    outcome = lloyd([sample.path(row) for row in rows], assign, refine)
    return Run(steps, outcome.groups.objective, seconds)


def table_3(network: RoadNetwork, trips: Ragged) -> Rows:
    a, b = (trips.slice(0, min(size, len(trips))) for size in PAIRWISE_TRIPS)
    ours = {name: microseconds_per_pair(name, network, a, b) for name in MEASURES}
    for name, paper in PAPER_MICROSECONDS.items():
        ratios = ours[name] / ours["ebd"], paper / PAPER_MICROSECONDS["ebd"]
        times = f"{ours[name]:.3f}", str(paper)
        yield [MEASURES[name].title, *times, *(f"{ratio:.1f}×" for ratio in ratios)]


def figure_10(network: RoadNetwork, sample: Sample, name: str, k: int) -> list[str]:
    """Replays the same runs through each step, against n × k distances an iteration."""
    runs = [
        run(network, sample, k, RouteSettings(measure=name, seed=seed)).routes
        for seed in range(PRUNING_STARTS)
    ]
    lloyds = len(sample) * sum(len(routes) for steps in runs for routes in steps)
    cells = [MEASURES[name].title, str(k), f"{np.mean([len(steps) for steps in runs]):.0f}"]
    for step in STEPS.values():
        assigners = [step(network, sample.paths, MEASURES[name]) for _ in runs]
        seconds = np.mean([replay(*pair) for pair in zip(assigners, runs, strict=True)])
        avoided = 1 - sum(assigner.computed for assigner in assigners) / lloyds
        cells.append(f"{avoided:.0%}, {1000 * seconds:,.0f} ms")
    if name != "ebd":
        return [*cells, ""]
    seconds = np.mean([replay(IndexAssigner(sample.uses, sample.index), steps) for steps in runs])
    meetings = sum(_meetings(network, sample.paths, steps) for steps in runs)
    return [*cells, f"{1 - meetings / lloyds:.0%}, {1000 * seconds:,.0f} ms"]


def replay(assigner: PlainAssigner | IndexAssigner, steps: list[tuple[Path, ...]]) -> float:
    return cpu_timed(lambda: [assigner(routes) for routes in steps])[1]


def _meetings(network: RoadNetwork, trips: Ragged, steps: list[tuple[Path, ...]]) -> int:
    """The pairs of a trip and a new route that share road. The index touches no other pair."""
    count, trip_cm = 0, lengths_cm(network, trips)
    for before, routes in zip([(), *steps], steps, strict=False):
        new = Ragged.of(route for route in routes if route not in before)
        longer = np.maximum.outer(trip_cm, lengths_cm(network, new))
        count += int(np.sum(MEASURES["ebd"].raw_table(network, trips, new) < longer))
    return count


def figure_11(network: RoadNetwork, sample: Sample, k: int) -> list[str]:
    scan, cpep = (
        [
            run(network, sample, k, RouteSettings(refine=refine, seed=seed))
            for seed in range(REFINEMENT_STARTS)
        ]
        for refine in ("scan", "cpep")
    )
    change = np.array([b.objective / a.objective - 1 for a, b in zip(scan, cpep, strict=True)])
    cells = [str(k), f"{change.mean():+.1%}", f"{np.sum(change < 0)} of {len(change)}"]
    for runs in (scan, cpep):
        times = [one.refine_seconds for one in runs]
        first, whole, steps = np.mean([(one[0], sum(one), len(one)) for one in times], axis=0)
        cells.append(f"{1000 * first:.0f} ms first, {1000 * whole:.0f} ms in {steps:.0f} steps")
    return cells


def table_5(network: RoadNetwork, trips: Ragged, sample: Sample) -> Rows:
    def row(name: str, count: int, seconds: float, size: float) -> list[str]:
        return [name, f"{count:,}", f"{seconds:.3f}", f"{size / MB:.2f}"]

    yield ["Trips as 32-bit edge ids", f"{len(trips):,}", "", f"{trips.values.nbytes / MB:.2f}"]
    _stored_bytes(trips.slice(0, 1))  # loads the libraries
    stored, seconds = cpu_timed(lambda: sum(map(_stored_bytes, _parts(trips, TRIPS_PER_FILE))))
    yield row("Trips as stored", len(trips), seconds, stored)
    indexes, seconds = cpu_timed(
        lambda: [InvertedIndex.of(sample.uses.encode(part)) for part in _parts(trips, MOST_TRIPS)]
    )
    size = sum(index.starts.nbytes + index.trips.nbytes for index in indexes)
    yield row("Inverted index", len(trips), seconds, size)
    table, seconds = cpu_timed(lambda: build_pivot_table(network, sample.paths, MEASURES["ebd"]))
    size = table.pivots.values.nbytes + table.node.nbytes + table.offset.nbytes
    yield row(f"Pivot table ({len(table.pivots):,} nodes)", len(sample), seconds, size)
    cluster, seconds = cpu_timed(lambda: sample.whole)
    size = cluster.trips_on.nbytes + cluster.shorter.nbytes
    yield row("EH and ALH of one cluster", len(sample), seconds, size)


def _parts(trips: Ragged, size: int) -> list[Ragged]:
    return [trips.slice(at, min(at + size, len(trips))) for at in range(0, len(trips), size)]


def _stored_bytes(paths: Ragged) -> int:
    ids = pl.DataFrame({"trip_id": [""] * len(paths)})
    table = trips_as_table(MatchedTrips(ids, paths, np.zeros(len(paths))))
    return len(as_parquet(table.select("edges")))


def main() -> None:
    os.environ["PATHLENS_THREADS"] = "1"
    network, trips = inputs(read_arguments(__doc__, size=100_000))
    sample, small = (sample_of(network, trips, n) for n in (MOST_TRIPS, OTHER_METRIC_TRIPS))
    for refine in ("scan", "cpep"):  # compiles
        run(network, small, 2, RouteSettings(refine=refine))
    suits = ebd_suitability(network, trips)
    print(
        f"LORS equals the intersection for {suits.lors_agreement:.1%} of overlapping pairs; "
        f"the successive probability is {suits.successive_probability:.3f}.\n"
    )
    print("## Table 3: time per pair\n")
    header = ["Measure", "Here (µs)", "Paper (µs)", "Against EBD, here", "Against EBD, paper"]
    print_table(header, table_3(network, trips))
    print(f"## Figure 10: distances avoided and assignment time a run, on {len(sample):,} trips")
    print(f"({len(small):,} for measures other than EBD)\n")
    metrics = [(name, k) for name in MEASURES if MEASURES[name].metric for k in KS]
    rows = (figure_10(network, sample if name == "ebd" else small, name, k) for name, k in metrics)
    print_table(["Measure", "k", "Iterations", *STEPS, "Inverted index"], rows)
    print(f"## Figure 11: CPEP against scanning, on {len(sample):,} trips\n")
    header = ["k", "CPEP's objective", "Starts won", "Scanning's time", "CPEP's time"]
    print_table(header, (figure_11(network, sample, k) for k in KS))
    print("## Table 5: time and space\n")
    print_table(["Structure", "Trips", "Time (s)", "Space (MB)"], table_5(network, trips, sample))


if __name__ == "__main__":
    main()
