"""Every feature in Chromium, from the user's click to its result, with the server's memory."""

import sys
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from playwright.sync_api import Page, expect

from tests.support.compare import wait_for_comparison
from tests.support.dashboard import chromium, exported
from tests.support.importing import finish_import, pick_files
from tests.support.labelling import settled, type_keys

from .browser import PATIENCE_MS, new_page, server
from .features import EXPORTS, TRACK_EXPORTS, Steps
from .inputs.cases import Size
from .measuring import measured

FILES = {"png": "map.png", "html": "report.html"}


def walk(size: Size) -> dict[str, str]:
    """In a folder that `write_case` filled. What lies between two steps is not timed."""
    faults: list[str] = []
    with (
        server(Path("browser")) as (url, process),
        chromium() as browser,
        new_page(browser, url, faults) as page,
    ):
        expect.set_options(timeout=PATIENCE_MS)
        steps = chain(_route_steps(page), _track_steps(page) if size.tracks else ())
        cells = {name: measured(work, lambda: process.memory_info().rss) for name, work in steps}
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return cells


def _route_steps(page: Page) -> Steps:
    page.goto("/data")
    yield "Upload and preview", partial(_upload, page, "Choose files", "gps.csv", "roads.csv")
    yield "Import and match", partial(finish_import, page, "gps")
    yield "50 routes", _found(page, lambda: page.goto("/routes?dataset=gps&k=50"), "50 routes")
    suggestion = page.get_by_role("button", name="Suggested")
    yield "Elbow", suggestion.wait_for
    for kind in EXPORTS:
        yield f"Export {kind}", partial(exported, page, FILES.get(kind, f"routes.{kind}"))
    yield "Export trips", partial(exported, page, "trips.csv")
    yield "Indices and stability", partial(_quality, page)

    page.get_by_role("tab", name="Filter").click()
    yield "Filter", _found(page, page.get_by_text("Morning", exact=True).click, "07:00")
    suggestion.wait_for()
    yield "Compare routes", partial(_compare, page, 2)

    page.goto("/data?dataset=gps")
    yield "Append 1%", partial(_append, page)


def _track_steps(page: Page) -> Steps:
    page.goto("/data")
    yield "Upload and preview tracks", partial(_upload, page, "Choose files", "tracks.csv")
    yield "Import tracks", partial(finish_import, page, "tracks")
    yield "One cell", partial(_open_cell, page)
    type_keys(page, " walking\n11")
    for name, end in TRACK_EXPORTS.items():
        yield f"Export {name}", partial(exported, page, f"labelled.{end}")
    yield "Grid", partial(_grid, page)
    yield "Compare tracks", partial(_compare, page, 3)


def _upload(page: Page, button: str, *names: str) -> None:
    pick_files(page, button, *map(Path, names))


def _found(page: Page, act: Callable[[], object], words: str) -> Callable[[], None]:
    """Until the final routes are drawn, not their first picture."""

    def work() -> None:
        act()
        expect(page.locator(".headline")).to_contain_text(words)
        expect(page.locator(".headline")).not_to_contain_text("Found on a sample")

    return work


def _quality(page: Page) -> None:
    page.get_by_role("tab", name="Quality").click()
    page.locator(".route-item meter").first.wait_for()
    expect(page.locator("#routes-sample")).not_to_be_empty()


def _compare(page: Page, panes: int) -> None:
    page.get_by_role("button", name="Compare").click()
    wait_for_comparison(page, panes)


def _append(page: Page) -> None:
    """The screen then opens on its default k."""
    _upload(page, "Append trips", "more.csv")
    page.get_by_role("button", name="Append", exact=True).click()
    page.locator("#routes-changes .route-item").first.wait_for()


def _open_cell(page: Page) -> None:
    page.goto("/tracks?dataset=tracks&clusters=20")
    settled(page)


def _grid(page: Page) -> None:
    page.get_by_role("link", name="All cells").click()
    expect(page.locator(".cells .thumbnail:not(.waiting)")).to_have_count(20)
