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
from .browser_lines import line_steps
from .features import ANSWERS, EXPORTS, TRACK_EXPORTS, Steps
from .inputs.cases import Size
from .inputs.track_files import FPS
from .measuring import measured_in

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
        steps = chain(
            _route_steps(page, size) if size.trips else (),
            _track_steps(page) if size.tracks else (),
        )
        cells = {name: measured_in(process, work) for name, work in steps}
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    return cells


def _route_steps(page: Page, size: Size) -> Steps:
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
    yield from line_steps(page, size.longest_line_m)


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
    yield from _labelling_steps(page)


def _labelling_steps(page: Page) -> Steps:
    yield "Suggestions", partial(_open_step, page, "suggest")
    for number in range(ANSWERS):
        _in_step(page, partial(page.keyboard.type, f"way {number}\n"))
    yield "An answer", partial(_in_step, page, partial(page.keyboard.type, "way 1\n"))
    yield "Accept all", _clicking(page, "sure suggestion")
    _open_step(page, "gates")
    yield "Gates", _clicking(page, "Suggest gates")
    yield "Review", partial(_open_step, page, "review")
    _clicking(page, "Broken")()
    yield "Skip a finding", _clicking(page, "Skip")
    _clicking(page, "Join")()
    yield "A mend", _clicking(page, "Join")
    yield "Undo a mend", partial(_in_step, page, partial(page.keyboard.press, "Control+z"))
    yield "Mend all", _clicking(page, "Mend all")
    page.goto("/tracks?dataset=tracks&step=counts")
    page.get_by_label("Frames a second").fill(str(FPS))
    yield "Counts", partial(_count, page)
    yield "Export counts and tracks", partial(exported, page, "tracks.xlsx")


def _open_step(page: Page, step: str) -> None:
    page.goto(f"/tracks?dataset=tracks&step={step}")
    page.locator(".step-stage[aria-busy=false] .step-prompt h3").wait_for()


def _in_step(page: Page, act: Callable[[], object]) -> None:
    with page.expect_response("**/tracks/steps/**"):
        act()
    page.locator(".step-stage[aria-busy=false]").wait_for()


def _clicking(page: Page, button: str) -> Callable[[], None]:
    return partial(_in_step, page, page.get_by_role("button", name=button).first.click)


def _count(page: Page) -> None:
    page.keyboard.press("Enter")
    page.get_by_text("tracks counted").wait_for()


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
