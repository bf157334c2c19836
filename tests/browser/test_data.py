"""The Data screen, as a new user meets it."""

import re
import threading
from collections import namedtuple

import polars as pl
import pytest
from PIL import Image
from playwright.sync_api import expect
from pyproj import Transformer

from pathlens.components.data.state import import_key
from pathlens.core.progress import report
from pathlens.core.workspace.importing import saving, uploads
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.route_query import RouteQuery
from support.dashboard import drawn_routes, serious_violations
from support.files import fan_of_tracks, gps_table, write_matched, write_network
from support.importing import answer, choose, drop_files, finish_import, pick_files
from support.overpass import overpass_server
from support.road_files import frame_of
from support.towns import grid_town, random_trips

TOWN = grid_town()
FIXES = gps_table(TOWN, random_trips(TOWN, 40))
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def gps(tmp_path):
    lone = FIXES.head(1).with_columns(trip_id=pl.lit("lone"))
    blank = FIXES.head(2).with_columns(lat=None)
    FIXES.vstack(lone).vstack(blank).write_csv(tmp_path / "gps.csv")
    return tmp_path / "gps.csv"


@pytest.fixture
def roads(tmp_path):
    return write_network(tmp_path / "roads.csv", TOWN)


@pytest.fixture
def town(workspace, gps, roads):
    return import_files(workspace, [gps], network=[roads], name="town")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def uploaded(workspace):
    return list(workspace.path.glob("pathlens-uploads/*"))


def test_a_shapefile_then_its_trips_become_a_dataset_with_a_report(page, workspace, gps, tmp_path):
    frame_of(TOWN).to_file(tmp_path / "town.shp")
    page.goto("/data")
    drop_files(page, *tmp_path.glob("town.*"))
    expect(page.locator(".data-file")).to_have_count(1)
    expect(button(page, "Import")).to_be_disabled()
    page.get_by_role("textbox", name="Name of the dataset").fill("Taxis")
    drop_files(page, gps)
    expect(page.get_by_role("textbox", name="Name of the dataset")).to_have_value("Taxis")
    expect(page.locator("path.data-trips")).to_be_visible()
    expect(page.get_by_role("figure")).to_contain_text("Portugal")
    expect(page.get_by_role("note")).to_contain_text(f"2 of the {len(FIXES) + 3:,} rows")
    expect(page.get_by_role("textbox", name="Time zone")).to_have_attribute(
        "placeholder", "Europe/Lisbon"
    )
    assert serious_violations(page) == []
    finish_import(page, "Taxis")
    expect(page.locator(".facts")).to_contain_text("41trips read40kept1set aside")
    expect(page.get_by_role("table", name="Trips set aside").get_by_role("cell")).to_have_text("1")
    expect(page.get_by_role("table", name="Rows set aside").get_by_role("cell")).to_have_text("2")
    expect(page.get_by_role("row", name="Only one fix 1")).to_be_visible()
    expect(page.get_by_role("note")).to_contain_text("successive probability")
    with page.expect_download() as started:
        button(page, "Download what was set aside").click()
    aside = pl.read_csv(started.value.path(), infer_schema=False)
    assert sorted(aside["trip_id"]) == ["0000", "0000", "lone"]
    assert ("lone", "only one fix") in aside.select("trip_id", "reason").rows()
    assert serious_violations(page) == []
    assert uploaded(workspace) == []


def test_doubts_become_questions_and_names_stay_text(page, workspace, roads, tmp_path):
    east, north = Transformer.from_crs(4326, 32629, always_xy=True).transform(*FIXES["lon", "lat"])
    when = pl.from_epoch(FIXES["time"] % 3600 + 1_709_632_800).dt.strftime("%d/%m/%Y %H:%M:%S")
    columns = {MARKUP: FIXES["trip_id"], "note": MARKUP, "time": when, "x": east, "y": north}
    pl.DataFrame(columns).write_csv(file := tmp_path / f"{MARKUP}.csv")
    page.goto("/data")
    drop_files(page, file, roads)
    question = page.get_by_role("note")
    expect(question).not_to_contain_text("--")
    choose(page, "Which column is “Trip id”?", MARKUP)
    expect(page.get_by_role("textbox", name="Which comes first?")).to_be_focused()
    choose(page, "Which comes first?", "Day first (31/12)")
    answer(page, "Which coordinate system?", "nonsense")
    expect(question).to_contain_text("Unknown coordinate system")
    expect(question).not_to_contain_text("--")
    answer(page, "Which coordinate system?", "EPSG:32629")
    page.reload()
    expect(page.get_by_text("from 5 Mar 2024")).to_be_visible()
    expect(page.get_by_role("cell", name=MARKUP).first).to_be_visible()
    finish_import(page)
    assert page.locator("img[src=x]").count() == 0
    assert [(one.name, one.batches[0].read) for one in workspace.datasets.all()] == [(MARKUP, 40)]


def test_a_folder_of_tracks_brings_its_picture_and_labels(page, workspace, tmp_path):
    (folder := tmp_path / "crossing").mkdir()
    fan_of_tracks().write_csv(folder / "seen.csv")
    Image.new("RGB", (600, 600), "grey").save(folder / "view.png")
    (folder / "known.csv").write_text("track_id,movement\nstranger,left\n")
    page.goto("/data")
    pick_files(page, "Choose a folder", folder)
    button(page, "Import").click()
    expect(page.get_by_text("None of the labels in known.csv")).to_be_visible()
    assert workspace.datasets.all() == []
    (folder / "known.csv").write_text("track_id,movement\nstranger,left\n0-01,east\n")
    choose(page, "What crossing/known.csv holds", "Leave out")
    drop_files(page, folder / "known.csv")
    finish_import(page)
    expect(page.get_by_text("known.csv labels 1 of the 48 tracks")).to_be_visible()
    assert workspace.datasets.get("crossing").background
    assert workspace.tracks.labels("crossing").all() == {"0-01": "east"}


def test_roads_are_downloaded_only_after_saying_what_is_sent(page, workspace, gps, monkeypatch):
    with overpass_server(monkeypatch, TOWN) as server:
        page.goto("/data")
        drop_files(page, gps)
        button(page, "Download from OpenStreetMap…").click()
        expect(page.get_by_role("dialog")).to_contain_text(f"This asks {server.url}")
        expect(button(page, "Close")).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_be_hidden()
        button(page, "Download from OpenStreetMap…").click()
        expect(button(page, "Download roads")).to_be_enabled()
        assert server.queries == []
        server.statuses = [500]
        button(page, "Download roads").click()
        expect(page.get_by_role("dialog")).to_contain_text("did not send the roads")
        button(page, "Try again").click()
        expect(page.get_by_text("224 road edges")).to_be_visible()
        finish_import(page)
    assert len(server.queries) == 2
    expect(page.locator(".leaflet-control-attribution")).to_contain_text("© OpenStreetMap")


def test_appending_leads_to_what_changed(page, workspace, town, tmp_path):
    gps_table(TOWN, random_trips(TOWN, 10, seed=1)).write_csv(tmp_path / "more.csv")
    page.goto(f"/data?dataset={town.id}")
    pick_files(page, "Append trips", tmp_path / "more.csv")
    button(page, "Append").click()
    expect(page).to_have_url(re.compile("/routes.*updated-from=1"))
    expect(page.get_by_role("tab", name="Changes")).to_have_attribute("aria-selected", "true")
    expect(drawn_routes(page).first).to_be_attached()
    assert workspace.datasets.get("town").revision == 2


def test_any_append_can_be_taken_back(page, workspace, town, tmp_path):
    for count in (10, 20):
        more = write_matched(tmp_path / f"{count}.csv", random_trips(TOWN, count, seed=count))
        append_trips(workspace, town.id, [more])
    page.goto(f"/data?dataset={town.id}")
    buttons, summary = button(page, "Take back this append"), page.get_by_text("times in")
    buttons.last.click()
    expect(summary).to_contain_text(f"{town.size + 20} trips")
    expect(buttons).to_have_count(1)
    buttons.click()
    expect(summary).to_contain_text(f"{town.size} trips")
    expect(buttons).to_have_count(0)


def test_an_import_outlives_a_reload_and_can_be_cancelled(page, workspace, town, gps, monkeypatch):
    release, suitability = threading.Event(), saving.ebd_suitability

    def slowly(*trips):
        while not release.wait(0.02):
            report("Taking its time")
        return suitability(*trips)

    monkeypatch.setattr(saving, "ebd_suitability", slowly)
    page.goto("/data")
    drop_files(page, gps)
    choose(page, "Use the roads of a dataset", "town")
    button(page, "Import").click()
    expect(page.get_by_text("Taking its time")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Taking its time")).to_be_visible()
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    assert len(list((workspace.path / "datasets").iterdir())) == 1
    button(page, "Import").click()
    expect(page.get_by_text("Taking its time")).to_be_visible()
    page.goto("/data")
    expect(page.get_by_text("Importing…")).to_be_visible()
    release.set()
    expect(page.get_by_role("link", name="gps")).to_contain_text("40 trips")
    assert len(workspace.routes.network("gps")) == len(TOWN)


def test_renaming_and_deleting_work_from_the_keyboard(page, workspace, town):
    workspace.routes.save_run("kept", RouteQuery(town.id, 2))
    page.goto(f"/data?dataset={town.id}")
    button(page, "Rename").press("Enter")
    expect(name := page.get_by_role("textbox", name="Name of the dataset")).to_be_focused()
    name.fill("a slip")
    page.keyboard.press("Escape")
    button(page, "Rename").press("Enter")
    expect(name).to_have_value("town")
    name.fill("city")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="city")).to_be_visible()
    button(page, "Delete").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("1 saved run")
    expect(button(page, "Keep it")).to_be_focused()
    button(page, "Delete for good").press("Enter")
    expect(page.get_by_text("None yet.")).to_be_visible()
    assert workspace.runs.all() == []


def test_an_upload_that_is_refused_or_cancelled_leaves_nothing(
    page, workspace, faults, gps, monkeypatch
):
    def send():
        with page.expect_file_chooser() as chooser:
            button(page, "Choose files").click()
        chooser.value.set_files(gps)

    page.goto("/data")
    with monkeypatch.context() as full:
        full.setattr(uploads.shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
        send()
        expect(page.get_by_text("disk is too full")).to_be_visible()
    faults.clear()
    held = []

    def hold_pieces(route):
        if route.request.method == "PUT":
            held.append(route)
        else:
            route.continue_()

    page.route("**/uploads/*", hold_pieces)
    with page.expect_request(lambda request: request.method == "PUT"):
        send()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, "Cancel").click()
    for route in held:  # or Playwright's task stays pending, and a later test logs its end
        route.abort()
    assert uploaded(workspace) == []


def test_a_large_table_is_previewed_and_imported_while_its_rest_arrives(page, workspace, tmp_path):
    large, held = tmp_path / "large.csv", []
    fixes = gps_table(TOWN, random_trips(TOWN, 1500))
    fixes.write_csv(large)
    with large.open("a") as file:  # empty rows make it more than a piece, and are quick to read
        file.write((" " * 999 + "\n") * 17_000)
    page.route("**/uploads/*offset=4194304", lambda route: held.append(route))
    page.goto("/data")
    drop_files(page, write_network(tmp_path / "roads.csv", TOWN))
    for is_cancelled in (True, False):
        pick_files(page, "Add files", large)
        expect(page.locator("#data-sending")).to_contain_text("Uploading… 4 of")
        if is_cancelled:
            page.locator("#data-sending-cancel").click()
            expect(page.locator(".data-file strong")).to_have_text(["roads.csv"])
            expect(page.locator(".data-preview")).to_be_visible()
            held.pop().abort()
    button(page, "Import").click()
    expect(page.get_by_text("Reading rows as they arrive")).to_be_visible()
    upload = page.url.rpartition("=")[2]
    page.get_by_role("link", name="Runs").click()
    held.pop().continue_()
    expect(page.locator("body")).not_to_have_class(re.compile("data-is-finishing"))
    assert workspace.jobs.get(import_key(upload)).wait(60)
    assert workspace.datasets.get("large").size == 1500
