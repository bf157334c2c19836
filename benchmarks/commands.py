"""Whole commands on given files: start-up, raw GPS to routes, appending, and capped Dask workers.

    python -m benchmarks.commands --network NET [--gps CSV] [--matched FILE] [--huge FILE]

`--matched` and `--huge` hold matched trips with no header, a line each. Every cache starts empty.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import psutil

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.route_query import RouteQuery

from .common import DATA, print_table
from .measuring import PATHLENS, measured, peak_of

Row = tuple[str, str]

K = 50
REPEATS = 5
WORKER_MEMORY = "3GB"


def run(*words: object) -> tuple[str, str]:
    """The command's time and peak memory, and what it printed."""
    with tempfile.TemporaryFile("w+") as out:
        process = psutil.Popen([*PATHLENS, *map(str, words)], stdout=out, stderr=subprocess.DEVNULL)
        cell = measured(process.wait, lambda: _memory([process]))
        if process.returncode:
            raise SystemExit(f"This failed: pathlens {' '.join(map(str, words))}")
        out.seek(0)
        return cell, out.read()


def _memory(processes: list[psutil.Process]) -> int:
    try:
        return max(process.memory_info().rss for process in processes)
    except psutil.NoSuchProcess:
        return 0


def start_up(folder: Path) -> Iterator[Row]:
    porto = DATA / "road" / "porto"
    routes = ["routes", porto / "trips_1500.csv.gz", "--network", porto / "edges.csv.gz", "-k", 10]
    commands = {"`pathlens --help`": ["--help"]}
    if porto.is_dir():
        commands["`pathlens routes` on 1,500 real Porto trips"] = routes
    for title, words in commands.items():
        cells = [run(*words, "--workspace", folder / f"small-{n}")[0] for n in range(REPEATS)]
        yield title, f"{median(float(cell.split()[0]) for cell in cells):.2f} s"


def from_gps(folder: Path, network: Path, gps: Path) -> Iterator[Row]:
    cell, out = run("routes", gps, "--network", network, "-k", K, "--json", "--workspace", folder)
    result = json.loads(out)
    stages = ", ".join(f"{stage} {seconds:.0f} s" for stage, seconds in result["seconds"].items())
    yield f"{result['trips']:,} raw trips, CSV to {K} routes", f"{cell} ({stages})"
    on_workers = ["--scheduler", "local", "--workspace", folder / "on-workers"]
    cell, _ = run("routes", gps, "--network", network, "-k", K, *on_workers)
    yield "The same on local Dask workers, with the command's own memory", cell


def appending(folder: Path, network: Path, matched: Path) -> Iterator[Row]:
    """In one process, as on the dashboard."""
    lines = matched.read_bytes().splitlines(keepends=True)
    old, new, split = folder / "old.txt", folder / "new.txt", len(lines) * 100 // 101
    old.write_bytes(b"".join(lines[:split]))
    new.write_bytes(b"".join(lines[split:]))
    workspace = Workspace(folder / "appending")
    workspace.routes.solve(RouteQuery(import_files(workspace, [old], network=[network]).id, K))
    began = time.perf_counter()
    append_trips(workspace, "old", [new])
    updated = workspace.routes.solve(RouteQuery("old", K, updated_from=1))
    between = time.perf_counter()
    whole = import_files(workspace, [matched], network=[network])
    fresh = workspace.routes.solve(RouteQuery(whole.id, K))
    update_s, fresh_s = between - began, time.perf_counter() - between
    gap = updated.objective_m / fresh.objective_m - 1
    yield (
        f"Append 1% to {split:,} trips and update {K} routes",
        f"{update_s:.2f} s; {fresh_s / update_s:.1f}× faster than a fresh import and run; "
        f"objective {gap:+.2%}",
    )


def on_dask(folder: Path, network: Path, file: Path) -> Iterator[Row]:
    from distributed import LocalCluster

    importing, _ = run("import", file, "--network", network, "--name", "all", "--workspace", folder)
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=WORKER_MEMORY,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        where = ["--workspace", folder, "--scheduler", cluster.scheduler_address]
        routes = ["routes", "--dataset", "all", "-k", K, *where]
        with peak_of(lambda: _memory(workers)) as peak:
            cell, out = run(*routes, "--json")
        filtered, _ = run(*routes, "--trip-length", "2000..", "--assignments", folder / "all.csv")
    yield f"Import {json.loads(out)['trips']:,} matched trips", importing
    yield f"{K} routes of them on two Dask workers", f"{cell}; a worker {peak[0] / 1e9:.1f} GB"
    yield "The same under a filter, with each trip's route written out", filtered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("network", "gps", "matched", "huge"):
        parser.add_argument(f"--{name}", type=Path)
    args = parser.parse_args()

    def rows(folder: Path) -> Iterator[Row]:
        yield from start_up(folder)
        if args.matched:
            yield from appending(folder, args.network, args.matched)
        if args.huge:
            for file in filter(None, [args.matched, args.huge]):
                yield from on_dask(folder / file.name, args.network, file)
        if args.gps:
            yield from from_gps(folder, args.network, args.gps)

    with tempfile.TemporaryDirectory() as folder:
        print_table(["What", "Time, peak memory"], rows(Path(folder)))


if __name__ == "__main__":
    main()
