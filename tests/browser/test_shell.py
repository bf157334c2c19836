"""What all screens share: the server stopping, refused values, old results, exports and focus."""

import json
import re
import threading
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from pathlens.components.compare.view import compare_link
from pathlens.components.widgets import route_search
from pathlens.core.io.exports.routes import ROUTE_FORMATS
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.route_query import RouteQuery
from support.compare import wait_for_comparison
from support.dashboard import drag_slider, drawn_routes, serving
from support.towns import grid_town, random_trips


@pytest.fixture
def routes(page, town):
    page.goto("/routes?k=3&max-k=6")
    expect(page.get_by_role("button", name="Suggested")).to_be_visible()
    return page


def held_back(work, gate):
    def held(*arguments):
        assert gate.wait(120)
        return work(*arguments)

    return held


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def test_a_stopped_server_is_told_and_the_view_returns_after_a_restart(browser, workspace, town):
    with browser.new_page() as page:
        with serving(workspace) as url:
            page.goto(f"{url}/routes?k=3&max-k=6")
            expect(page.get_by_role("button", name="Suggested")).to_be_visible()
        notice = page.get_by_role("alertdialog", name="pathlens is not running")
        expect(notice).to_be_visible()
        page.keyboard.press("Escape")
        expect(notice).to_be_visible()
        with serving(workspace, port=urlsplit(url).port):
            expect(page.get_by_text("pathlens is back")).to_be_visible()
            expect(drawn_routes(page)).to_have_count(3)
            expect(notice).to_be_hidden()


def test_a_file_an_area_or_a_value_that_is_given_up_blocks_nothing(routes, tmp_path):
    (damaged := tmp_path / "bus 7.geojson").write_text("{")
    for _ in range(2):
        routes.locator(".file-picker input").set_input_files(damaged)
        notice = routes.get_by_role("alert").filter(has_text="bus 7.geojson")
        notice.get_by_role("button", name="Close").click()
        expect(notice).to_have_count(0)

    routes.get_by_role("tab", name="Filter").click()
    routes.get_by_role("button", name="Start in").click()
    assert routes.locator(".drawing-hint").bounding_box()["height"] < 60
    routes.get_by_label("Shortest trip").focus()
    routes.keyboard.press("Escape")
    expect(routes.locator(".drawing, .drawing-hint")).to_have_count(0)

    enter(routes, "First day", "2024-02-31")
    expect(routes.get_by_text("Not used. There is no such day.")).to_be_visible()
    routes.get_by_text("Morning").click()
    expect(routes.locator(".headline")).to_contain_text("07:00–10:00")
    expect(routes.get_by_label("First day")).to_have_value("2024-02-31")


def test_only_the_result_in_force_is_saved_or_exported(routes, workspace, monkeypatch):
    solved, written = threading.Event(), threading.Event()
    monkeypatch.setattr(route_search, "_solve", held_back(route_search._solve, solved))
    geojson = ROUTE_FORMATS[".geojson"]
    slow = replace(geojson, write=held_back(geojson.write, written))
    monkeypatch.setitem(ROUTE_FORMATS, ".geojson", slow)

    drag_slider(routes, 5)
    expect(routes.locator(".routes-table")).to_have_css("opacity", "0.4")
    routes.get_by_role("button", name="Save run").click()
    enter(routes, "Name of the run", "")
    expect(routes.get_by_text("not up to date")).to_be_visible()
    routes.keyboard.press("Escape")
    solved.set()
    expect(routes.locator(".routes-table")).to_have_css("opacity", "1")
    for name in ("One", "Two"):
        routes.get_by_role("button", name="Save run").click()
        enter(routes, "Name of the run", name)
        expect(routes.get_by_text(f"Saved “{name}”")).to_be_visible()
        expect(routes.get_by_label("Name of the run")).to_be_hidden()
    assert [dict(run.params)["k"] for run in workspace.runs.all()] == ["5", "5"]

    routes.get_by_role("button", name="Export").click()
    routes.get_by_role("menuitem", name="routes.geojson").click()
    expect(routes.locator(".export-progress")).to_be_visible()
    routes.reload()
    expect(routes.locator(".export-progress")).to_be_visible()
    with routes.expect_download() as download:
        written.set()
    assert len(json.loads(download.value.path().read_bytes())["features"]) == 5


def test_the_focus_and_the_dataset_outlast_a_rebuilt_screen(page, workspace, town):
    import_trips(workspace, roads := grid_town(6), random_trips(roads, 50), "Newer")
    queries = [RouteQuery(town.id, k) for k in (2, 3)]
    for query in queries:
        workspace.routes.save_run(f"Run {query.k}", query)
    page.goto(compare_link(*(query.to_params() for query in queries)))
    wait_for_comparison(page, 2)
    page.get_by_role("button", name="Add pane").press("Enter")
    expect(page.locator(".pane")).to_have_count(3)
    expect(page.get_by_role("button", name="Add pane")).to_be_focused()
    page.get_by_role("switch", name="Difference map").press("Space")
    expect(page.get_by_role("region", name="Where they differ")).to_be_visible()
    expect(page.get_by_role("switch", name="Difference map")).to_be_focused()

    page.get_by_role("link", name="Runs").click()
    page.get_by_role("button", name="Delete").first.press("Enter")
    page.get_by_role("button", name="Delete it").press("Enter")
    expect(page.get_by_role("heading", name="1 saved run")).to_be_visible()
    expect(page.get_by_role("button", name="Delete")).to_be_focused()
    page.get_by_role("link", name="Routes").click()
    expect(page).to_have_url(re.compile(f"routes.*dataset={town.id}"))
