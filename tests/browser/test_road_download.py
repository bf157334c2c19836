"""Downloading roads from a server that is busy or hangs."""

from playwright.sync_api import expect

from support.files import gps_table
from support.importing import drop_files
from support.overpass import overpass_server
from support.towns import grid_town, random_trips

TOWN = grid_town()


def test_cancel_stops_a_download_that_hangs_or_waits_its_turn(page, tmp_path, monkeypatch):
    gps_table(TOWN, random_trips(TOWN, 5)).write_csv(tmp_path / "gps.csv")
    dialog = page.get_by_role("dialog")

    def cancel_at(stage):
        dialog.get_by_role("button", name="Download roads").click()
        expect(dialog).to_contain_text(stage)
        dialog.get_by_role("button", name="Cancel").click()
        expect(dialog).not_to_contain_text(stage)

    with overpass_server(monkeypatch, TOWN) as server:
        page.goto("/data")
        drop_files(page, tmp_path / "gps.csv")
        page.get_by_role("button", name="Download from OpenStreetMap…").click()
        server.answering.clear()
        cancel_at("Downloading roads")
        server.status_page = "Slot available after: 2024-03-01T08:00:00Z, in 200 seconds."
        cancel_at("The server is busy")

        server.status_page = ""
        server.answering.set()
        dialog.get_by_role("button", name="Download roads").click()
        expect(page.get_by_text("224 road edges")).to_be_visible()
