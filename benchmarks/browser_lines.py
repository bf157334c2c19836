"""The bus lines screen in Chromium: the first picture, the search, a drag and the exports.

    python -m benchmarks.browser_lines [--network FILE --trips FILE] [--max-length METRES]

Without files it runs on the demo. The server is new and has no results cached; only the compiled
kernels are kept.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, expect

from pathlens.core.routes.lines.settings import DEFAULT_MAX_LENGTH_M
from tests.support.dashboard import (
    chromium,
    drawn_routes,
    exported,
    hold_slider_at,
    point_on,
)

from .browser import PATIENCE_MS, new_page, server
from .common import print_table
from .features import LINE_EXPORTS, LINES, Steps
from .measuring import PATHLENS, measured_in


def line_steps(page: Page, max_length_m: float) -> Steps:
    """On the last dataset shown, or else the newest. What lies between steps is not timed."""
    url = f"/routes?goal=lines&k={LINES}&max-k={LINES}&max-length={max_length_m:g}"
    yield "Lines: a first picture", partial(_first_picture, page, url)
    yield f"{LINES} lines", page.locator(".headline h2", has_text="could").wait_for
    yield "Lines: the share to expect", page.get_by_text("Expect about").wait_for
    page.locator(".elbow .js-line").wait_for(state="attached")
    yield "Lines: another k", partial(_slide, page, LINES - 2)
    page.mouse.up()
    expect(page.locator(".routes-table [row-index]")).to_have_count(LINES - 2)
    page.get_by_text("Expect about").wait_for()
    for file in LINE_EXPORTS:
        yield f"Export {file}", partial(exported, page, file)
    page.locator('.routes-table [row-index="0"]').click()
    page.get_by_text("Load along the line").wait_for()
    _hold_terminus(page)
    yield "Lines: drag a terminus", partial(_drop, page, page.locator(".facts").inner_text())


def _first_picture(page: Page, url: str) -> None:
    """In the page that is open, as its links do."""
    page.evaluate("(url) => history.pushState(null, '', url)", url)
    page.evaluate("dispatchEvent(new Event('popstate'))")
    page.locator(".lines path.route-line").first.wait_for(state="attached")


def _slide(page: Page, k: int) -> None:
    before = drawn_routes(page).count()
    hold_slider_at(page, k)
    page.wait_for_function(f"document.querySelectorAll('path.route-line').length < {before}")


def _hold_terminus(page: Page) -> None:
    target = point_on(page.locator("path.route-line.lit").first)
    page.locator(".line-terminus").last.hover()
    page.mouse.down()
    page.mouse.move(*target, steps=3)


def _drop(page: Page, facts: str) -> None:
    page.mouse.up()
    page.wait_for_function(
        "(old) => document.querySelector('.facts')?.innerText !== old", arg=facts
    )


def walk(workspace: Path, max_length_m: float) -> Iterator[tuple[str, str]]:
    shutil.rmtree(workspace / "pathlens-cache", ignore_errors=True)
    faults: list[str] = []
    with (
        server(workspace) as (url, process),
        chromium() as browser,
        new_page(browser, url, faults) as page,
    ):
        expect.set_options(timeout=PATIENCE_MS)
        page.goto("/runs")  # a screen that loads no trips
        page.get_by_text("No saved runs yet").wait_for()
        for name, work in line_steps(page, max_length_m):
            yield name, measured_in(process, work)
    sys.stderr.writelines(f"{fault}\n" for fault in faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network")
    parser.add_argument("--trips")
    parser.add_argument("--max-length", type=float, default=DEFAULT_MAX_LENGTH_M)
    options = parser.parse_args()
    if bool(options.network) != bool(options.trips):
        parser.error("Give --network and --trips together.")
    with tempfile.TemporaryDirectory() as folder:
        if options.trips:
            files = [options.trips, "--network", options.network]
            command = [*PATHLENS, "import", *files, "--workspace", folder]
            subprocess.run(command, check=True, stdout=sys.stderr)
        list(walk(Path(folder), options.max_length))  # compiles
        print_table(["What", "Time, memory"], walk(Path(folder), options.max_length))


if __name__ == "__main__":
    main()
