"""The 20-cell grid on many simulated tracks, through the API, the command line and Chromium.

    python -m benchmarks.track_grid [--size 20000] [--scenes plaza] [--through api cli]
                                    [--against CHECKOUT]

CHECKOUT is another version of pathlens, which runs on the same files with the same libraries.
Every run has an empty cache and compiled kernels. A command is timed from start to exit.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .common import print_table
from .inputs.track_scenes import motorway, plaza, roundabout
from .measuring import PATHLENS, timed

Environment = dict[str, str]

SCENES = {
    "plaza": plaza,
    "motorway": motorway,
    "long": partial(roundabout, points=300),
    "short": partial(roundabout, points=10),
}
_WARMING_TRACKS = 3100  # past the sample's size, so that every kernel is used
_API = """
import sys, time
from pathlens.core import TrackClustering, read_tracks
tracks = read_tracks(sys.argv[1])
began = time.perf_counter()
TrackClustering().grid(tracks)
print(time.perf_counter() - began)
"""


def through_api(file: Path, _: Path, environment: Environment) -> float:
    return float(_run([sys.executable, "-c", _API, file], environment))


def through_cli(file: Path, workspace: Path, environment: Environment) -> float:
    return timed(lambda: _run([*PATHLENS, "grid", file, "--workspace", workspace], environment))[1]


def through_browser(file: Path, workspace: Path, environment: Environment) -> float:
    from playwright.sync_api import expect

    from tests.support.dashboard import chromium

    from .browser import PATIENCE_MS, new_page, server

    _run([*PATHLENS, "import", file, "--name", "tracks", "--workspace", workspace], environment)
    with (
        server(workspace, **environment) as (url, _),
        chromium() as browser,
        new_page(browser, url, []) as page,
    ):

        def open_grid() -> None:
            page.goto("/tracks?dataset=tracks")
            cells = page.locator(".cells .thumbnail:not(.waiting)")
            expect(cells).to_have_count(20, timeout=PATIENCE_MS)

        return timed(open_grid)[1]


INTERFACES = {"api": through_api, "cli": through_cli, "browser": through_browser}


def _run(command: list[str | Path], environment: Environment) -> bytes:
    return subprocess.check_output(command, env=os.environ | environment, stderr=subprocess.DEVNULL)


def _rows(args: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    versions: list[Environment] = [{}]
    if args.against:
        (folder / "pathlens").symlink_to(args.against.resolve())
        versions.append({"PYTHONPATH": str(folder)})

    def each_version(interface: Callable[..., float], scene: str, size: int) -> list[float]:
        if not (file := folder / f"{scene}-{size}.parquet").exists():
            SCENES[scene](size, np.random.default_rng(args.seed)).tracks.rows.write_parquet(file)
        return [interface(file, Path(tempfile.mkdtemp(dir=folder)), one) for one in versions]

    if not args.warm:
        each_version(through_api, "short", _WARMING_TRACKS)
    for scene in args.scenes:
        for name in args.through:
            ours, *others = each_version(INTERFACES[name], scene, args.size)
            compared = [f"{theirs:.1f} s: {theirs / ours:.1f} times as long" for theirs in others]
            yield [scene, name, f"{ours:.1f} s", *compared]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--against", type=Path, metavar="CHECKOUT")
    parser.add_argument("--warm", action="store_true", help="the kernels are compiled already")
    args = parser.parse_args()
    header = ["Scene", "Through", "This version", *(["The other"] if args.against else [])]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, _rows(args, Path(folder)))


if __name__ == "__main__":
    main()
