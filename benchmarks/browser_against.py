"""The dashboard against another install of pathlens, such as an earlier release, in turns.

    python -m benchmarks.browser_against OTHER/bin/pathlens [--network FILE --trips FILE]

Without files it runs on the demo. A drag is timed from its release, by when a map that follows the
hand may be drawn. So the slider is also moved by a click that takes no time, timed from the press.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.browser import (
    new_page,
    seconds_after,
    seconds_to_filter,
    seconds_to_open,
    seconds_to_slide,
    server,
    settle,
)
from benchmarks.browser_tracks import alpha_clicks, alpha_drags, open_grid
from benchmarks.common import print_table
from benchmarks.measuring import PATHLENS
from tests.support.dashboard import chromium, place_of_k
from tests.support.labelling import settled

SEEN = (20, 5, 50, 30, 10)
FIRST, NEW = 8, 50

Timing = tuple[str, float]


@dataclass(frozen=True)
class Install:
    pathlens: Sequence[str]
    workspace: Path


def seconds_to_click(page: Page, k: int) -> float:
    shown = f"document.querySelectorAll('path.route-line').length === {k}"
    place = place_of_k(page, k)
    return seconds_after(page, "mousedown", shown, lambda: page.mouse.click(*place))


MOVES = {"A drag of the k slider": seconds_to_slide, "A click on the k slider": seconds_to_click}


def seconds_to_start(browser: Browser, install: Install, **environment: str) -> float:
    began, command = time.perf_counter(), install.pathlens
    with (
        server(install.workspace, wait=False, pathlens=command, **environment) as (url, process),
        new_page(browser, url, []) as page,
    ):
        seconds_to_open(page)
        seconds = time.perf_counter() - began
        process.suspend()  # so that it starts no more
        for compiling in process.children():  # they would slow the next turn
            compiling.kill()
        process.kill()
        return seconds


def start(browser: Browser, install: Install) -> Iterator[Timing]:
    yield "`pathlens` to a drawn map", seconds_to_start(browser, install)
    with tempfile.TemporaryDirectory() as folder:
        new = replace(install, workspace=Path(folder, "workspace"))
        seconds = seconds_to_start(browser, new, NUMBA_CACHE_DIR=str(Path(folder, "kernels")))
        yield "`pathlens` to a drawn demo, the very first time", seconds


def slider(browser: Browser, install: Install) -> Iterator[Timing]:
    """A new k is asked for as soon as a new filter has its first routes."""
    shutil.rmtree(install.workspace / "pathlens-cache", ignore_errors=True)
    with (
        server(install.workspace, pathlens=install.pathlens) as (url, _),
        new_page(browser, url, []) as page,
    ):
        seconds_to_open(page)
        settle(page)
        page.get_by_role("tab", name="Filter").click()
        for km, (how, move) in enumerate(MOVES.items(), 1):
            seconds_to_click(page, FIRST)
            page.get_by_role("heading", name=f"{FIRST} routes").wait_for()
            seconds_to_filter(page, km)
            yield f"{how}, a new k", move(page, NEW)
            settle(page)
        page.get_by_role("tab", name="Routes").click()
        for how, move in MOVES.items():
            for k in SEEN:
                yield f"{how}, a k seen before", move(page, k)
                page.wait_for_timeout(500)


def alpha_slider(browser: Browser, install: Install) -> Iterator[Timing]:
    with (
        server(install.workspace, pathlens=install.pathlens) as (url, _),
        new_page(browser, url, []) as page,
    ):
        open_grid(page)
        page.get_by_role("link", name="Label the suggested cell").click()
        settled(page)
        yield from (("A drag of the alpha slider", taken) for taken in alpha_drags(page))
        yield from (("A click on the alpha slider", taken) for taken in alpha_clicks(page))


def compare(installs: Sequence[Install], rounds: int, is_demo: bool) -> Iterator[list[str]]:
    sliders = (slider, alpha_slider) if is_demo else (slider,)
    seconds: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in installs])
    with chromium() as browser:
        for install in installs:  # compiles, and fills an empty workspace with the demo
            for walk in sliders:
                list(walk(browser, install))
        for _ in range(rounds):
            for side, install in enumerate(installs):
                for walk in (*sliders, start):
                    for what, taken in walk(browser, install):
                        seconds[what][side].append(taken)
    for what, sides in seconds.items():
        ours, theirs = map(statistics.median, sides)
        spans = [f"{statistics.median(s):.3f} s ({min(s):.3f} to {max(s):.3f})" for s in sides]
        yield [what, *spans, f"{theirs / ours:.1f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other install's `pathlens` command")
    parser.add_argument("--network")
    parser.add_argument("--trips")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if bool(options.network) != bool(options.trips):
        parser.error("Give --network and --trips together.")
    with tempfile.TemporaryDirectory() as folder:
        # Both keep their compiled modules, as an install does.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        installs = [
            Install(PATHLENS, Path(folder, "a")),
            Install([options.other], Path(folder, "b")),
        ]
        for install in installs if options.trips else ():
            files = [options.trips, "--network", options.network]
            command = [*install.pathlens, "import", *files, "--workspace", str(install.workspace)]
            subprocess.run(command, check=True, stdout=sys.stderr)
        rows = compare(installs, options.rounds, is_demo=not options.trips)
        print_table(["What", "This", "The other", "As fast"], rows)


if __name__ == "__main__":
    main()
