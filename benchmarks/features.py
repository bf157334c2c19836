"""Every feature through the command line, the Python API and Chromium, at several sizes.

    python -m benchmarks.features [--sizes small usual ten-times big-city] [--through cli api]
                                  [--only-tracks]

A cell gives seconds, and the CPU time and peak memory of the process that did the work. A command's
time is the whole process's. Each interface starts with an empty cache and compiled kernels.
"""

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import psutil

from .common import print_table
from .inputs.cases import SIZES, Size, write_case
from .inputs.track_files import FPS, TRACKER_FILES
from .measuring import PATHLENS, cell_of, measured_in

Steps = Iterator[tuple[str, Callable[[], object]]]

EXPORTS = ("geojson", "gpkg", "parquet", "csv", "gpx", "png", "html")
LINE_EXPORTS = ("gtfs.zip", "lines.geojson", "lines.gpkg", "trips.csv", "map.png", "report.html")
LINES = 5
TRACK_EXPORTS = {"CSV": "csv", "MOT": "txt", "CVAT": "xml"}
ANSWERS = 10  # each a label of its own; the last is timed
_ROUTES = "routes --dataset gps -k 50"
_TRACKS = "tracks --dataset tracks"
_COUNT = "count --dataset tracks"
ROUTE_COMMANDS = {
    "Import and match": "import gps.csv --network roads.csv",
    "Match": "match gps.csv --network roads.csv -o matched.csv",
    "50 routes": _ROUTES,
    "Elbow": "elbow --dataset gps",
    "Filter": f"{_ROUTES} --hours 7-10",
    "Indices and stability": f"{_ROUTES} --quality",
    **{f"Export {kind}": f"{_ROUTES} -o routes.{kind}" for kind in EXPORTS},
    "Export trips": f"{_ROUTES} --trips-output trips.csv",
    "Append 1%": "append gps more.csv -k 50",
}
TRACK_COMMANDS = {
    "Import tracks": f"import tracks.csv --fps {FPS} --labels labels.csv",
    **{f"Import {name}": f"import {file} --name {file}" for name, file in TRACKER_FILES.items()},
    "One cell": f"{_TRACKS} -o groups.csv",
    "Grid": "grid --dataset tracks",
    **{f"Export {name}": f"{_TRACKS} --export out.{end}" for name, end in TRACK_EXPORTS.items()},
    "Suggestions": "label --dataset tracks -o suggested.csv",
    "Review": "review --dataset tracks -o review.csv",
    "Mend all": "review --dataset tracks --mend -o review.csv",
    "Counts": f"{_COUNT} -o counts.csv",
    "Export counts and tracks": f"{_COUNT} -o counts.xlsx --per-track counted.csv",
    "Gates": "gates --dataset tracks -o gates.geojson",
    "Count by gates": f"count tracks.csv --gates gates.geojson --fps {FPS} -o counts.csv",
    "Count --like": f"count tracks.csv --like labelled.csv --fps {FPS} -o counts.csv",
    "Add a recording": "append tracks labelled.csv",
}


def line_commands(size: Size) -> dict[str, str]:
    search = f"lines --dataset gps -k {LINES} --max-length {size.longest_line_m:g}"
    return {f"{LINES} lines": search} | {
        f"Export {file}": f"{search} {'--riders' if file == 'trips.csv' else '-o'} {file}"
        for file in LINE_EXPORTS
    }


def through_cli(size: Size) -> dict[str, str]:
    cells = {}
    on_trips = ROUTE_COMMANDS | line_commands(size)
    lines = (on_trips if size.trips else {}) | (TRACK_COMMANDS if size.tracks else {})
    for feature, line in lines.items():
        command, began = [*PATHLENS, *shlex.split(line), "--workspace", "cli"], time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - began
        cell = cell_of(seconds, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)
        cells[feature] = "failed" if status else cell
    return cells


def through_api(size: Size) -> dict[str, str]:
    process = psutil.Process()
    for _, work in _api_steps(Path("../warm"), replace(size, big_city=False)):
        work()
    steps = _api_steps(Path(), size)
    return {name: measured_in(process, work) for name, work in steps}


def _api_steps(folder: Path, size: Size) -> Steps:
    return chain(
        _api_route_steps(folder, size) if size.trips else (),
        _api_track_steps(folder) if size.tracks else (),
    )


def _api_route_steps(folder: Path, size: Size) -> Steps:
    from pathlens.core import BusLines, KPaths, TripFilter, elbow, match, read_network
    from pathlens.core.quality.agreement import adjusted_rand, flows

    network, held = read_network(folder / "roads.csv"), {}
    model, other = KPaths(50, network=network), KPaths(20, network=network)
    morning = KPaths(50, network=network, filter=TripFilter(hours=(7, 10)))
    yield "Match", lambda: held.update(trips=match(folder / "gps.csv", network))
    yield "50 routes", partial(model.fit, held["trips"])
    yield "Elbow", partial(elbow, held["trips"], network)
    yield "Filter", partial(morning.fit, held["trips"])
    yield "Indices and stability", lambda: (model.validity(), model.stability())
    labels = model.labels_, other.fit(held["trips"]).labels_
    yield "Compare routes", lambda: (adjusted_rand(*labels), flows(*labels))
    yield from ((f"Export {kind}", partial(model.to_file, f"api.{kind}")) for kind in EXPORTS)
    yield "Append 1%", partial(model.partial_fit, folder / "more.csv")
    lines = BusLines(LINES, network=network, max_length_m=size.longest_line_m)
    yield f"{LINES} lines", partial(lines.fit, held["trips"])
    yield "Lines: the share to expect", lambda: lines.expected_share_
    for file in LINE_EXPORTS:
        write = lines.riders_frame if file == "trips.csv" else partial(lines.to_file, f"api-{file}")
        yield f"Export {file}", write


def _api_track_steps(folder: Path) -> Steps:
    from pathlens.core import Labelling, TrackClustering, read_tracks

    groups, held = TrackClustering(), {}
    yield "Import tracks", lambda: held.update(tracks=read_tracks(folder / "tracks.csv"))
    for name, file in TRACKER_FILES.items():
        yield f"Import {name}", partial(read_tracks, folder / file)
    yield "One cell", partial(groups.fit, held["tracks"])
    yield "Grid", partial(groups.grid, held["tracks"])
    for name, end in TRACK_EXPORTS.items():
        yield f"Export {name}", partial(groups.to_file, f"api-tracks.{end}")
    labelling = Labelling(held["tracks"])
    yield "Suggestions", labelling.ask
    for number in range(ANSWERS):
        labelling.answer(labelling.ask(), number)
    yield "An answer", lambda: (labelling.ask(), labelling.labels())
    yield "Gates", lambda: (labelling.use_gates(), labelling.labels())
    yield from _api_workspace_steps(folder)


def _api_workspace_steps(folder: Path) -> Steps:
    """Review and counts belong to a workspace's dataset."""
    from pathlens.core import Workspace
    from pathlens.core.workspace.importing.files import import_files

    workspace = Workspace(tempfile.mkdtemp(dir=Path()))
    files, service = [folder / "tracks.csv"], workspace.labelling
    dataset = import_files(workspace, files, labels=folder / "labels.csv", fps=FPS).id

    def mend(most: int | None) -> None:
        broken = [found for found in service.findings(dataset) if found.reason == "broken"]
        service.mend(dataset, broken[:most], "benchmark")
        service.findings(dataset)

    yield "Review", partial(service.findings, dataset)
    yield "A mend", partial(mend, 1)
    yield "Mend all", partial(mend, None)
    yield "Counts", partial(service.counts, dataset, 900)
    export = partial(service.export_counts, Path("api-counts.xlsx"), dataset, 900, with_tracks=True)
    yield "Export counts and tracks", export


def through_browser(size: Size) -> dict[str, str]:
    from .feature_walk import walk

    return walk(size)


INTERFACES = {"cli": through_cli, "api": through_api, "browser": through_browser}


def _apart(folder: Path, work: Callable[[Size], object], size: Size) -> object:
    """In a process of its own, so that one's memory does not count against the next."""
    with ProcessPoolExecutor(1, get_context("spawn"), os.chdir, [folder]) as process:
        return process.submit(work, size).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--only-tracks", action="store_true", help="leave out trips and routes")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        sizes = {"warm": SIZES["small"]} | {name: SIZES[name] for name in args.sizes}
        if args.only_tracks:
            sizes = {name: replace(size, trips=0) for name, size in sizes.items()}
        for name, size in sizes.items():
            (folder := Path(root, name)).mkdir()
            _apart(folder, partial(write_case, folder), size)
        _apart(Path(root, "warm"), through_cli, sizes["warm"])
        for interface in args.through:
            columns = [_apart(Path(root, n), INTERFACES[interface], sizes[n]) for n in args.sizes]
            features = dict.fromkeys(feature for column in columns for feature in column)
            rows = [[name, *(column.get(name, "") for column in columns)] for name in features]
            print_table([interface, *args.sizes], rows)


if __name__ == "__main__":
    main()
