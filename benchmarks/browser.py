"""The Routes screen in Chromium: how soon it answers, and whether it bears ten browsers.

    python -m benchmarks.browser [--network FILE --trips FILE] [--load-seconds 60]

Without files it runs on the demo. Times run from the user's event to the frame that shows its
result, by the page's own clock.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

import psutil
from playwright.sync_api import Browser, Page, Response, expect

from benchmarks.common import print_table
from benchmarks.measuring import PATHLENS
from tests.support.dashboard import (
    chromium,
    drag_slider,
    drawn_routes,
    point_on,
    serious_violations,
    watch_for_faults,
)

Row = tuple[str, str, str]

BROWSERS = 10
PATIENCE_MS = 600_000

DRAWN = """document.querySelector('path.route-line') && document.querySelector('.map-roads img')
    && !document.querySelector('.map-roads img:not(.leaflet-tile-loaded)')"""
STOPWATCH = """window.until = (isMet) => new Promise((resolve) => {
    const afterPaint = () => setTimeout(() => resolve(performance.now()));
    const look = () => (isMet() ? afterPaint() : requestAnimationFrame(look));
    requestAnimationFrame(look);
});"""


@contextmanager
def server(
    workspace: Path, *, wait: bool = True, pathlens: Sequence[str] = PATHLENS, **environment: str
) -> Iterator[tuple[str, psutil.Process]]:
    """It gives its address before it has loaded Dash. With `wait`, that is over too."""
    command = [*pathlens, "serve", "--workspace", str(workspace), "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            assert process.stderr
            said = ""
            while not (url := re.search(r"http://[^/]+", said)):
                if not (line := process.stderr.readline()):
                    sys.exit(f"The server did not start:\n{said}")
                said += line
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr]).start()
            if wait:
                urlopen(url[0]).close()
            yield url[0], psutil.Process(process.pid)
        finally:
            process.terminate()


@contextmanager
def new_page(browser: Browser, url: str, faults: list[str]) -> Iterator[Page]:
    """With an empty browser cache."""
    with browser.new_context(base_url=url, viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(STOPWATCH)
        seen = watch_for_faults(context, url)
        yield context.new_page()
        faults += seen


def seconds_to_open(page: Page) -> float:
    page.goto("/routes", wait_until="commit")
    return float(page.evaluate(f"until(() => {DRAWN})")) / 1000


def seconds_after(page: Page, event: str, condition: str, act: Callable[[], object]) -> float:
    page.evaluate(
        f"""() => {{ window.timed = new Promise((resolve) => addEventListener(
            "{event}",
            async ({{ timeStamp }}) => resolve(await until(() => {condition}) - timeStamp),
            {{ once: true, capture: true }})); }}"""
    )
    act()
    return float(page.evaluate("timed")) / 1000


def seconds_to_slide(page: Page, k: int) -> float:
    shown = f"document.querySelectorAll('path.route-line').length === {k}"
    return seconds_after(page, "mouseup", shown, lambda: drag_slider(page, k))


def seconds_to_filter(page: Page, km: int) -> float:
    """The Filter tab must be open."""
    field = page.get_by_label("Shortest trip")
    field.fill(str(km))
    shown = f"document.querySelector('.headline').textContent.includes('least {km} km')"
    return seconds_after(page, "keydown", shown, partial(field.press, "Enter"))


def settle(page: Page) -> None:
    page.get_by_role("button", name="Suggested").wait_for()
    page.locator(".elbow .js-line").wait_for(state="attached")
    page.wait_for_timeout(1000)


def spread(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.2f} s (slowest {max(seconds):.2f} s)"


def start_up(browser: Browser, workspace: Path, faults: list[str]) -> Iterator[Row]:
    kernels = str(workspace.with_name("kernels"))
    for which, target in (("the very first time", "20 s"), ("a later start", "4 s")):
        started = time.perf_counter()
        with (
            server(workspace, wait=False, NUMBA_CACHE_DIR=kernels) as (url, _),
            new_page(browser, url, faults) as page,
        ):
            seconds_to_open(page)
            yield (
                f"`pathlens` to a drawn demo, {which}",
                f"{time.perf_counter() - started:.1f} s",
                target,
            )


def first_pictures(page: Page) -> Iterator[Row]:
    yield "First opening, nothing cached", f"{seconds_to_open(page):.2f} s", ""
    yield (
        "First picture for a new k",
        spread([seconds_to_slide(page, k) for k in (50, 35, 42)]),
        "1 s",
    )
    drag_slider(page, 10)
    settle(page)
    page.get_by_role("tab", name="Filter").click()
    seconds = []
    for km in (1, 2, 3):
        seconds.append(seconds_to_filter(page, km))
        settle(page)
    yield "First picture for a new filter", spread(seconds), "1 s"


def seen_results(page: Page) -> Iterator[Row]:
    yield "Opening a saved dataset", f"{seconds_to_open(page):.2f} s", "2 s"
    settle(page)
    responses: list[Response] = []
    page.on("response", lambda response: responses.append(response))
    seconds = []
    for k in (20, 5, 50, 30, 8, 40, 15, 50):
        seconds.append(seconds_to_slide(page, k))
        page.wait_for_timeout(500)
    yield "Slider release to redrawn map, a k seen before", spread(seconds), "0.3 s"
    largest = max(int(response.headers.get("content-length", 0)) for response in responses)
    yield "Largest response to the slider", f"{largest / 1e6:.2f} MB", "1 MB"

    hovers, selections = [], []
    for index in (49, 40, 30, 20):
        spot = point_on(drawn_routes(page).nth(index))
        lit, chosen = (
            "document.querySelector('.route-line.lit')",
            "document.querySelector('.ag-row-selected')",
        )
        hovers.append(seconds_after(page, "mousemove", lit, partial(page.mouse.move, *spot)))
        selections.append(seconds_after(page, "mouseup", chosen, partial(page.mouse.click, *spot)))
        page.locator(".facts").wait_for()
        page.get_by_role("button", name="Close").click()
        page.wait_for_timeout(1000)
    yield "Hover, 50 routes", spread(hovers), "0.1 s"
    yield "Selection, map to table", spread(selections), "0.1 s"
    yield "Serious axe-core findings", str(len(serious_violations(page))), "0"


def under_load(pages: list[Page], process: psutil.Process, seconds: float) -> Iterator[Row]:
    for page in pages:
        seconds_to_open(page)
    rng, started = random.Random(0), time.perf_counter()
    track = pages[0].locator(".elbow .mantine-Slider-track").bounding_box()
    assert track
    memory = []
    while time.perf_counter() - started < seconds:
        for page in pages:
            page.mouse.click(track["x"] + track["width"] * rng.random(), track["y"] + 2)
        memory.append(process.memory_info().rss / 1e6)
    for page in pages:
        slider = page.get_by_role("slider", name="Number of routes")
        k = int(slider.get_attribute("aria-valuenow") or 0)
        expect(drawn_routes(page)).to_have_count(k)
    moves = f"{len(memory) * len(pages)} moves by {len(pages)} browsers in {seconds:g} s"
    yield f"Server memory at each quarter of {moves}", by_quarter(memory), "levels off"


def under_requests(page: Page, process: psutil.Process, seconds: float) -> Iterator[Row]:
    """Browsers take most of a small machine. Their bare requests press the server far harder."""
    with page.expect_request(lambda sent: "RoadMap-routes" in (sent.post_data or "")) as slid:
        drag_slider(page, 3)
    url, template, ends = slid.value.url, slid.value.post_data or "", time.perf_counter() + seconds
    memory: list[float] = []

    def drag(client: int) -> int:
        rng, body, errors = random.Random(client), json.loads(template), 0
        _, k, tick, _ = body["inputs"]
        tick["value"]["key"] = f"client {client}"
        while time.perf_counter() < ends:
            k["value"] = rng.randint(1, 50)
            request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
            with urlopen(request) as response:
                errors += bool(re.search(rb'sendNotifications|"failed"', response.read()))
            memory.append(process.memory_info().rss / 1e6)
        return errors

    with ThreadPoolExecutor(BROWSERS) as pool:
        errors = sum(pool.map(drag, range(BROWSERS)))
    moves = f"{len(memory):,} moves by {BROWSERS} HTTP clients in {seconds:g} s"
    yield f"Server memory at each quarter of {moves}", by_quarter(memory), "levels off"
    yield "Errors among those moves", str(errors), "0"


def by_quarter(megabytes: list[float]) -> str:
    return ", ".join(f"{megabytes[(len(megabytes) - 1) * n // 4]:,.0f}" for n in range(5)) + " MB"


def measure(folder: Path, options: argparse.Namespace) -> Iterator[Row]:
    faults: list[str] = []
    workspace = folder / "demo"
    with chromium() as browser:
        yield from start_up(browser, workspace, faults)
        if options.trips:
            workspace = folder / "own"
            files = [options.trips, "--network", options.network]
            command = [*PATHLENS, "import", *files, "--workspace", str(workspace)]
            subprocess.run(command, check=True, stdout=sys.stderr)
        with server(workspace) as (url, _), new_page(browser, url, faults) as page:
            yield from first_pictures(page)
        with server(workspace) as (url, process), ExitStack() as stack:
            with new_page(browser, url, faults) as page:
                yield from seen_results(page)
                if options.load_seconds:
                    yield from under_requests(page, process, options.load_seconds)
            if options.load_seconds:
                pages = [
                    stack.enter_context(new_page(browser, url, faults)) for _ in range(BROWSERS)
                ]
                yield from under_load(pages, process, options.load_seconds)
    print(*faults, sep="\n", file=sys.stderr)
    yield "Console errors and requests to other hosts", str(len(faults)), "0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network")
    parser.add_argument("--trips")
    parser.add_argument("--load-seconds", type=float, default=60, help="0 skips the load check")
    options = parser.parse_args()
    if bool(options.network) != bool(options.trips):
        parser.error("Give --network and --trips together.")
    with tempfile.TemporaryDirectory() as folder:
        print_table(["What", "Measured", "Target"], measure(Path(folder), options))


if __name__ == "__main__":
    main()
