"""Routes on the Data screen while a long import runs."""

import threading

import pytest
from playwright.sync_api import expect

from pathlens.core.errors import InputError
from pathlens.core.io.tables import table
from pathlens.core.io.trips import inputs
from pathlens.core.io.trips.row_sample import RowSample
from pathlens.core.progress import report
from pathlens.core.workspace.importing import provisional
from pathlens.core.workspace.route_query import RouteQuery
from support.dashboard import drawn_routes, serious_violations
from support.files import gps_table, write_network
from support.importing import drop_files
from support.towns import grid_town, random_trips

TOWN = grid_town()
FIXES = gps_table(TOWN, random_trips(TOWN, 200))


class Gate:
    """Holds the import after its first rows, and again after its last."""

    def __init__(self):
        self.reading, self.ending = threading.Event(), threading.Event()
        self.failure = None

    def hold(self, event):
        while not event.wait(0.02):
            report("Taking its time")
        if self.failure:
            raise self.failure


@pytest.fixture
def gate(monkeypatch, page, tmp_path):
    """An import that has been started."""
    FIXES.write_csv(gps := tmp_path / "gps.csv")
    page.goto("/data")
    drop_files(page, gps, write_network(tmp_path / "roads.csv", TOWN))
    gate, through = Gate(), RowSample.through

    def held(*given):
        for batch in through(*given):
            yield batch
            gate.hold(gate.reading)
        gate.hold(gate.ending)

    monkeypatch.setattr(RowSample, "through", held)
    monkeypatch.setattr(table, "BLOCK_BYTES", gps.stat().st_size // 4)
    monkeypatch.setattr(inputs, "_JOINED_ROWS", 1)
    monkeypatch.setattr(provisional, "FIRST_AFTER_S", 0)
    monkeypatch.setattr(provisional, "_PAUSE", 0)
    press(page, "Import")
    return gate


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_provisional(page, words):
    expect(page.locator("#data-provisional")).to_contain_text(words)
    expect(page.locator("#data-provisional mark")).to_have_text("Provisional")
    expect(drawn_routes(page)).to_have_count(10)
    expect(page.locator("path.data-trips")).to_be_hidden()


def expect_only_the_preview(page):
    expect(drawn_routes(page)).to_have_count(0)
    expect(page.locator("#data-provisional")).to_be_hidden()
    expect(page.locator("path.data-trips")).to_be_visible()


def test_routes_improve_outlive_a_reload_and_give_way_to_the_real_ones(page, workspace, gate):
    expect_provisional(page, "may not be typical")
    assert serious_violations(page) == []
    page.reload()
    expect_provisional(page, "may not be typical")
    gate.reading.set()
    expect_provisional(page, f"a sample of 200 tripsThe sample is of all {len(FIXES):,} rows")
    assert workspace.datasets.all() == []
    expect(page.get_by_role("button", name="Export")).to_have_count(0)
    gate.ending.set()
    expect(page.locator("#data-final")).to_have_text("10 routes from all 200 trips")
    expect(drawn_routes(page)).to_have_count(10)
    expect(page.get_by_text("Provisional")).to_have_count(0)
    assert workspace.routes.known(RouteQuery("gps")) and workspace.runs.all() == []


def test_cancel_and_failure_take_the_routes_away_and_keep_the_files(page, workspace, gate):
    expect_provisional(page, "may not be typical")
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect_only_the_preview(page)
    press(page, "Try again")
    expect_provisional(page, "may not be typical")
    gate.failure = InputError("A later row is broken.")
    gate.reading.set()
    expect(page.get_by_text("A later row is broken.")).to_be_visible()
    expect_only_the_preview(page)
    assert workspace.datasets.all() == []
    gate.failure = None
    gate.ending.set()
    press(page, "Import")
    expect(page.locator(".facts")).to_contain_text("200kept")
