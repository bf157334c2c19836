"""Checking a match on the Data screen."""

import polars as pl
from playwright.sync_api import expect

from pathlens.core.workspace.importing.files import import_files
from support.dashboard import serious_violations
from support.drives import Streets, chessboard, drive, lonlat
from support.files import write_network

ONE_WAY = [(800, 600), (600, 600)]
TOWN = Streets([street for street in chessboard() if street != ONE_WAY[::-1]], [ONE_WAY])


def test_trips_come_worst_first_and_the_wrong_rule_is_shown(page, workspace, tmp_path):
    ways = {"legal": 0, "against 1": 600, "against 2": 600, "against 3": 600}
    rows = [
        (name, *place)
        for seed, (name, y) in enumerate(ways.items())
        for place in lonlat(drive((50, y), (1350, y), every=40, noise=4, seed=seed))
    ]
    pl.DataFrame(rows, ["trip_id", "lon", "lat"], orient="row").write_csv(tmp_path / "gps.csv")
    roads = write_network(tmp_path / "roads.csv", TOWN.network)
    dataset = import_files(workspace, [tmp_path / "gps.csv"], network=[roads])

    page.goto(f"/data?dataset={dataset.id}")
    expect(page.get_by_text("of the paths' length is wrong")).to_be_visible()
    page.get_by_role("link", name="Check the match").click()
    about = page.locator("#data-check-trip")
    expect(about).to_contain_text("Trip against")
    expect(about).to_contain_text("goes round 1 gap")
    expect(page.locator("path.data-check-path")).to_be_visible()
    assert serious_violations(page) == []
    page.get_by_role("button", name="4", exact=True).click()
    expect(about).to_contain_text("Trip legal")
    page.get_by_role("button", name="Previous").click()
    expect(about).to_contain_text("Trip against")
    page.get_by_role("button", name="Next").click()
    expect(about).to_contain_text("Trip legal")
    page.get_by_role("tab", name="Where the map disagrees").click()
    expect(page.get_by_role("radio", name="3 trips against a one-way rule")).to_be_checked()
    expect(page.locator("path.data-check-place")).to_be_attached()
    expect(page.locator("path.data-check-path")).to_have_count(0)
    page.get_by_role("link", name="Back to the report").click()
    expect(page.get_by_role("link", name="Find routes")).to_be_visible()
