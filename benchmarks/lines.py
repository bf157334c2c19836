"""Bus lines: riders among unseen Porto trips, and speed on many simulated trips.

python -m benchmarks.lines [--splits 8] [--trips 1565595]
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from pathlens.core import BusLines, Workspace, match, read_network
from pathlens.core.io.geo.gtfs import read_existing
from pathlens.core.roads.trips import MatchedTrips
from pathlens.core.routes.lines.editing import move_point
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.line_query import LineQuery

from .common import DATA, print_table
from .inputs.simulate import simulate_city, simulate_trips
from .measuring import measured, timed

Row = tuple[str, str]

PORTO = DATA / "road" / "porto"
BUSES = DATA / "road" / "porto-gtfs" / "stcp.zip"


def on_unseen_trips(splits: int) -> Iterator[Row]:
    """Lines are chosen on a random half of the trips, and scored on the other half."""
    network, buses = read_network(PORTO / "edges.csv.gz"), read_existing(BUSES)
    table, figures = pl.read_csv(PORTO / "trips_1500.csv.gz"), []
    for seed in range(splits):
        halves = np.array_split(np.random.default_rng(seed).permutation(len(table)), 2)
        seen, unseen = (match(table[rows], network) for rows in halves)
        alone = BusLines(10, network=network).fit(seen)
        today, added = (
            BusLines(k, network=network, existing=buses).fit(seen).score(unseen) for k in (0, 5)
        )
        shares = alone.plan_.share, alone.score(unseen), today, added - today
        figures.append([*(100 * share for share in shares), alone.plan_.total_m / 1000])
    titles = (
        "10 lines: % of the trips seen",
        "10 lines: % of unseen trips",
        "Today's buses: % of unseen trips",
        "5 lines added to those: points gained",
        "10 lines: km, both ways",
    )
    for title, values in zip(titles, np.transpose(figures), strict=True):
        yield title, f"{values.mean():.1f} ({values.min():.1f} to {values.max():.1f})"


def at_scale(count: int, folder: Path) -> Iterator[Row]:
    network = simulate_city()
    ids = pl.select(trip_id=pl.int_range(count).cast(pl.String))
    trips = MatchedTrips(ids, simulate_trips(network, count), np.full(count, np.nan))
    BusLines(1, network=network).fit(trips.take(np.arange(min(count, 500))))  # compiles
    dataset = import_trips(Workspace(folder), network, trips, "city").id
    del trips
    service, query, process = Workspace(folder).lines, LineQuery(dataset, k=10), psutil.Process()
    analysis = service.analysis(query)
    steps = {
        "Loading, and a first picture": lambda: analysis.preview(10),
        "10 lines, with the figure to expect": lambda: (
            service.solve(query),
            service.expected_share(query),
        ),
    }
    for title, work in steps.items():
        yield title, measured(work, lambda: process.memory_info().rss)
    plan = service.solve(query)
    line = plan.lines[0].line

    def drag() -> None:
        moved = move_point(analysis.roads, line, 0, network.junctions[line.via[0]] + 0.003)
        service.solve(service.edit(query, 1, moved))

    yield "Dragging a terminus, to new figures", f"{timed(drag)[1]:.2f} s"
    on_workers = Workspace(folder / "on-workers", scheduler="local")
    copy = import_trips(on_workers, network, analysis.trips.data.take(analysis.trips.rows), "city")
    is_same = on_workers.lines.solve(LineQuery(copy.id, k=10)) == plan
    on_workers.close()
    yield "The same lines on Dask", "yes" if is_same else "NO"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=8)
    parser.add_argument("--trips", type=int, default=1_565_595)
    args = parser.parse_args()
    if args.splits and BUSES.exists():
        header = ["Real Porto trips", f"Mean of {args.splits} splits (range)"]
        print_table(header, on_unseen_trips(args.splits))
    if args.trips:
        with tempfile.TemporaryDirectory() as folder:
            header = [f"{args.trips:,} simulated trips", "Time, memory"]
            print_table(header, at_scale(args.trips, Path(folder)))


if __name__ == "__main__":
    main()
