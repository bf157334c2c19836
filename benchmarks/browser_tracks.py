"""The Tracks screen in Chromium: how soon the grid, the sliders and the keys answer.

    python -m benchmarks.browser_tracks [--tracks FILE [--picture FILE]]

Without files it runs on the demo. Times run from the user's event to the frame that shows its
result, by the page's own clock. Each opening has a new server and empty caches; only the compiled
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

from playwright.sync_api import Page

from benchmarks.browser import Row, new_page, seconds_after, server, spread
from benchmarks.common import print_table
from benchmarks.measuring import PATHLENS
from tests.support.dashboard import chromium, serious_violations
from tests.support.labelling import drag_alpha, settled

DEMO = Path(__file__).parents[1] / "data" / "demo"
OPENINGS = 3

PICTURES = "[...document.querySelectorAll('.thumbnail:not(.waiting) img')]"
FIRST_THUMBNAIL = f"{PICTURES}.some((image) => image.complete && image.naturalWidth)"
WHOLE_GRID = (
    f"!document.querySelector('.thumbnail.waiting') && {PICTURES}.every((image) => image.complete)"
)
DRAWN_GROUPS = "document.querySelector('.scene-tracks').dataset.groups"
SELECTED_CARD = "document.querySelector('.gallery').getAttribute('aria-activedescendant')"


def open_grid(page: Page) -> tuple[float, float]:
    page.goto("/tracks", wait_until="commit")
    first, whole = (page.evaluate(f"until(() => {met})") for met in (FIRST_THUMBNAIL, WHOLE_GRID))
    return first / 1000, whole / 1000


def seconds_to_change(page: Page, event: str, value: str, act: partial[None]) -> float:
    page.wait_for_timeout(400)
    return seconds_after(page, event, f"{value} !== '{page.evaluate(value)}'", act)


def alpha_drags(page: Page) -> list[float]:
    """The scene follows a drag before its release, so these say little of the wait itself."""
    slides = [partial(drag_alpha, page, share) for share in (0.7, 0.1, 0.6, 0.2, 0.8, 0.3, 0.9, 0)]
    return [seconds_to_change(page, "mouseup", DRAWN_GROUPS, slide) for slide in slides]


def alpha_clicks(page: Page) -> list[float]:
    track = page.locator(".cell-slider .mantine-Slider-track").last.bounding_box()
    assert track
    places = (track["x"] + track["width"] * share for share in (0.7, 0.1, 0.6, 0.2, 0.8, 0.3))
    clicks = [partial(page.mouse.click, x, track["y"] + 2) for x in places]
    return [seconds_to_change(page, "mousedown", DRAWN_GROUPS, click) for click in clicks]


def in_a_cell(page: Page) -> Iterator[Row]:
    page.get_by_role("link", name="Label the suggested cell").click()
    settled(page)
    yield "Alpha slider release to redrawn groups", spread(alpha_drags(page)), "0.3 s"
    yield "A click on the alpha slider to redrawn groups", spread(alpha_clicks(page)), "0.3 s"
    settled(page)
    page.locator(".job-outdated").first.wait_for(state="detached")
    page.locator(".gallery").focus()
    page.keyboard.press("Space")
    keys = [partial(page.keyboard.type, f"{digit}\n") for digit in "12121212"]
    seconds = [seconds_to_change(page, "keydown", SELECTED_CARD, key) for key in keys]
    yield "A digit and Enter to the label on disk and the next group selected", spread(seconds), ""
    yield "Serious axe-core findings", str(len(serious_violations(page))), "0"


def measure(folder: Path, files: list[str]) -> Iterator[Row]:
    imported, workspace = folder / "imported", folder / "workspace"
    for command in (["import", *files], ["tracks", files[0], "-o", str(folder / "compiled.csv")]):
        target = imported if command[0] == "import" else workspace
        run = [*PATHLENS, *command, "--workspace", str(target)]
        subprocess.run(run, check=True, stdout=sys.stderr)
    faults: list[str] = []
    openings = []
    with chromium() as browser:
        for _ in range(OPENINGS):
            shutil.rmtree(workspace)
            shutil.copytree(imported, workspace)
            with server(workspace) as (url, _), new_page(browser, url, faults) as page:
                openings.append(open_grid(page))
        yield "Opening to the first thumbnail", spread([first for first, _ in openings]), "3 s"
        yield "Opening to the whole grid", spread([whole for _, whole in openings]), ""
        with server(workspace) as (url, _), new_page(browser, url, faults) as page:
            yield "The whole grid again, after a restart", f"{open_grid(page)[1]:.2f} s", ""
            yield from in_a_cell(page)
    print(*faults, sep="\n", file=sys.stderr)
    yield "Console errors and requests to other hosts", str(len(faults)), "0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks")
    parser.add_argument("--picture")
    options = parser.parse_args()
    tracks = options.tracks or str(DEMO / "crossing-tracks.parquet")
    picture = options.picture or (None if options.tracks else str(DEMO / "crossing-scene.jpg"))
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["What", "Measured", "Target"],
            measure(Path(folder), [tracks, *(["--background", picture] if picture else [])]),
        )


if __name__ == "__main__":
    main()
