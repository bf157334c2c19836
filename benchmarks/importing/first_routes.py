"""A large import in Chromium: how soon it shows provisional routes, and the real ones.

    python -m benchmarks.importing.first_routes [--network FILE --trips FILE] [--first-only]

Without files it simulates 100,000 raw trips. The server has been started before, so its kernels
are compiled, but it has not loaded them.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser import new_page, server
from benchmarks.common import print_table
from benchmarks.inputs.cases import Size, write_case
from benchmarks.measuring import peak_of
from tests.support.dashboard import chromium, drawn_routes


def steps(page: Page, files: list[Path], first_only: bool) -> Iterator[tuple[str, str, str]]:
    def row(what: str) -> tuple[str, str, str]:
        now = time.perf_counter()
        return what, f"{now - chosen:.1f} s", f"{now - pressed:.1f} s" if pressed else ""

    page.goto("/data")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chosen, pressed = time.perf_counter(), 0.0
    chooser.value.set_files(files)
    page.wait_for_url("**upload=*")
    page.locator("#data-start:enabled").wait_for()
    yield row("The first trips previewed, and Import pressed")
    pressed = time.perf_counter()
    page.locator("#data-start").click()
    report, caption = page.locator(".data-report"), page.locator("#data-provisional h3")
    drawn_routes(page).first.or_(report).wait_for()
    if report.count():
        yield row("Imported before there were provisional routes")
        return
    yield row(": ".join(caption.inner_text().splitlines()))
    if not first_only:
        page.locator("#data-sending").wait_for(state="hidden")
        yield row(f"{sum(file.stat().st_size for file in files) / 1e6:,.0f} MB uploaded")
        report.wait_for()
        yield row("Imported")
        drawn_routes(page).first.wait_for()
        yield row(page.locator("#data-final").inner_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", type=Path)
    parser.add_argument("--trips", type=Path)
    parser.add_argument("--first-only", action="store_true", help="stop at the first routes")
    args, faults = parser.parse_args(), list[str]()
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder, files = Path(name), [args.trips, args.network]
        if not args.trips:
            write_case(folder, Size(100_000, 0))
            files = [folder / "gps.csv", folder / "roads.csv"]
        with server(folder / "workspace"):
            pass
        with (
            server(folder / "workspace") as (url, process),
            new_page(browser, url, faults) as page,
            peak_of(lambda: process.memory_info().rss) as peak,
        ):
            header = ["What is on screen", "Since choosing the files", "Since pressing Import"]
            print_table(header, steps(page, files, args.first_only))
    print(f"The server's peak memory: {peak[0] / 1e9:.1f} GB. Faults: {faults or 'none'}.")


if __name__ == "__main__":
    main()
