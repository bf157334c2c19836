import json
import re
import threading
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from pathlens.core.analysis.routes.analysis import RouteAnalysis
from pathlens.core.io.exports.layers import Layer
from pathlens.core.io.exports.routes import write_matches
from pathlens.core.progress import report
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.importing.demo import add_route_demo
from pathlens.core.workspace.route_query import RouteQuery
from support.compare import choose, figures, open_compare
from support.dashboard import drag_slider, drawn_routes, exported, point_on, serious_violations
from support.towns import grid_town, random_trips

MARKUP = "<img src=x onerror=alert(1)>"
TOWN = grid_town(6)
TRIPS = random_trips(TOWN, 400)


@pytest.fixture
def town(workspace):
    return import_trips(workspace, TOWN, TRIPS, MARKUP)


def open_routes(page, k=3, more=""):
    page.goto(f"/routes?k={k}&max-k=8{more}")
    expect(drawn_routes(page)).to_have_count(k)


def row(page, number):
    return page.locator(f'.routes-table [row-index="{number - 1}"]')


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def test_an_analyst_drags_k_selects_routes_and_downloads_them(page, workspace):
    add_route_demo(workspace)
    page.goto("/")
    expect(drawn_routes(page)).to_have_count(10)
    expect(page.locator(".map-roads .leaflet-tile-loaded").first).to_be_visible()
    suggestion = page.get_by_role("button", name="Suggested")
    expect(suggestion).to_be_visible()

    drag_slider(page, 6)
    expect(drawn_routes(page)).to_have_count(6)
    expect(page.get_by_role("heading", name="6 routes cover")).to_be_visible()
    row(page, 1).click()
    expect(page.get_by_text("Trips by hour")).to_be_visible()
    assert serious_violations(page) == []
    row(page, 3).click(modifiers=["Control"])
    expect(page.locator("path.route-line.lit")).to_have_count(2)

    routes = json.loads(exported(page, "routes.geojson").read_text("utf-8"))["features"]
    assert [route["properties"]["route"] for route in routes] == [0, 2]
    trips = pl.read_csv(exported(page, "trips.csv"))
    assert len(trips) == sum(route["properties"]["trips"] for route in routes)
    expect(page.get_by_role("button", name="Export 2 of 6")).to_be_visible()
    assert "6 routes cover" in exported(page, "report.html").read_text("utf-8")

    suggestion.click()
    expect(drawn_routes(page)).to_have_count(int(suggestion.inner_text().split()[-1]))
    plot = page.locator(".elbow .nsewdrag").bounding_box()
    page.mouse.click(plot["x"] + plot["width"] * 29 / 49, plot["y"] + 20, delay=50)
    expect(drawn_routes(page)).to_have_count(30)


def test_reload_and_back_restore_the_view(page, town):
    open_routes(page)
    page.get_by_role("slider", name="Number of routes").press("ArrowRight")
    expect(drawn_routes(page)).to_have_count(4)
    page.mouse.click(*point_on(drawn_routes(page).last))
    expect(page).to_have_url(re.compile(r"k=4.*route="))

    page.reload()
    expect(page.locator("path.route-line.lit")).to_have_count(1)
    expect(page.locator('.routes-table [aria-selected="true"]')).to_have_count(1)
    page.go_back()
    page.go_back()
    expect(drawn_routes(page)).to_have_count(3)
    expect(page.locator("path.route-line.lit")).to_have_count(0)


def test_a_broken_link_says_what_is_wrong(page, town):
    for path, words in [
        ("/routes?k=many", "Cannot read 'many' as k"),
        ("/routes?dataset=gone", "no dataset 'gone'"),
        ("/nowhere", "no screen at /nowhere"),
        ("/routes?where=kind=none", "No trip passes this filter"),
    ]:
        page.goto(path)
        expect(page.get_by_text(words).first).to_be_visible()


def test_names_stay_text_and_runs_are_saved(page, workspace, town):
    open_routes(page, 1)
    row(page, 1).click()
    page.get_by_label("Name of the route").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(row(page, 1)).to_contain_text(MARKUP)
    page.mouse.move(*point_on(drawn_routes(page)))
    expect(page.locator(".map-tip strong")).to_have_text(MARKUP)
    expect(row(page, 1)).to_have_class(re.compile(r"\blit\b"))

    row(page, 1).locator('[col-id="name"]').dblclick()
    page.locator(".ag-cell input").fill("Harbour")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name of the route")).to_have_value("Harbour")

    page.get_by_role("button", name="Save run").click()
    page.get_by_label("Name of the run").fill("Mine")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved “Mine”")).to_be_visible()
    assert [(run.name, dict(run.params)["k"]) for run in workspace.runs.all()] == [("Mine", "1")]


def test_renaming_leaves_the_selection_and_escape_cancels_it(page, town):
    open_routes(page, 3)
    row(page, 1).click()
    name = page.get_by_label("Name of the route")
    saved = name.input_value()
    name.fill("A slip")
    name.press("Escape")
    expect(name).to_have_value(saved)

    row(page, 2).click(modifiers=["ControlOrMeta"])
    expect(page.get_by_role("button", name="Export 2 of 3")).to_be_visible()
    row(page, 3).locator('[col-id="name"]').dblclick()
    page.locator(".ag-cell input").fill("Harbour")
    page.keyboard.press("Enter")
    expect(row(page, 3)).to_contain_text("Harbour")
    expect(page.get_by_role("button", name="Export 2 of 3")).to_be_visible()
    expect(row(page, 1)).to_have_attribute("aria-selected", "true")


def test_filters_and_an_area_narrow_the_trips(page, workspace, town):
    open_routes(page, 2)
    tab(page, "Filter")
    page.get_by_text("Night", exact=True).click()
    page.get_by_label("Columns of the file").first.fill("kind=app")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="End in").click()
    expect(page.locator(".drawing")).to_be_visible()
    for corner in [(450, 70), (1000, 70), (1000, 680), (450, 680), (450, 70)]:
        page.mouse.click(*corner)
    expect(page.locator(".headline")).to_contain_text(
        "22:00–06:00 · kind = app · ending in an area"
    )

    expect(page).to_have_url(re.compile("ends-in"))
    query = RouteQuery.from_params(parse_qsl(urlsplit(page.url).query))
    kept = len(workspace.routes.analysis(query).rows)
    assert 0 < kept < 100
    expect(page.locator(".headline")).to_contain_text(f" {kept} trips")
    tab(page, "Routes")
    tab(page, "Filter")
    expect(page.get_by_label("Until").first).to_have_value("06:00")
    assert serious_violations(page) == []
    page.get_by_role("button", name="End in").click()
    expect(page.locator(".map-area")).to_have_count(0)


def test_a_road_tells_of_its_trips_and_a_line_can_be_pinned(page, town, tmp_path):
    open_routes(page, 2)
    page.mouse.click(*point_on(drawn_routes(page).last, 0.4), button="right")
    expect(page.get_by_text("They come from")).to_be_visible()
    expect(page.locator("path.map-end").first).to_be_visible()
    page.get_by_role("button", name="Close").click()

    line = {"type": "LineString", "coordinates": TOWN.line_of([0, 1, 2]).tolist()}
    (tmp_path / "bus.geojson").write_text(json.dumps({"type": "Feature", "geometry": line}))
    page.locator("input[type=file]").set_input_files(tmp_path / "bus.geojson")
    expect(drawn_routes(page)).to_have_count(3)
    expect(page).to_have_url(re.compile("pin-path=0,1,2"))
    page.get_by_role("button", name="Unpin 1 route").click()
    expect(drawn_routes(page)).to_have_count(2)


def test_quality_and_advanced_choices_in_the_dark(page, town):
    open_routes(page)
    page.get_by_role("button", name="light and dark").click()
    tab(page, "Quality")
    expect(page.locator(".route-item meter")).to_have_count(3)
    expect(page.get_by_text("On all 400 trips.")).to_be_visible()
    page.get_by_label("Silhouette").check()
    expect(page.locator(".elbow .js-line")).to_have_count(2)
    assert serious_violations(page) == []

    tab(page, "Advanced")
    expect(page.locator("#routes-convergence .js-line")).to_have_count(1)
    page.get_by_label("Capacity").fill("60")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The capacity under Advanced decides k")).to_be_visible()
    expect(drawn_routes(page).nth(5)).to_be_attached()


def test_choices_that_a_method_cannot_use_are_greyed_out_and_kept(page, town):
    open_routes(page, more="&seeding=random&max-length=1500")
    tab(page, "Advanced")
    choose(page, "Method", "Frequent edges")
    expect(page).to_have_url(re.compile("method=frequent-edges&max-k"))
    expect(page.get_by_role("textbox", name="Seeding")).to_be_disabled()
    expect(page.get_by_label("Longest route")).to_be_disabled()
    choose(page, "Method", "k-paths")
    expect(page).to_have_url(re.compile("seeding=random"))


def test_a_few_distinct_trips_open_on_as_many_routes(page, workspace):
    repeated = replace(TRIPS, paths=TRIPS.paths.take(np.arange(len(TRIPS)) % 3))
    import_trips(workspace, TOWN, repeated, "Shuttles")
    page.goto("/routes")
    expect(page.get_by_role("heading", name="3 routes cover 100%")).to_be_visible()
    open_compare(page)
    expect(figures(page, "Routes (k)")).to_have_text(["3", "1"])


def test_half_a_screen_holds_the_map_and_its_controls(page, town):
    page.set_viewport_size({"width": 640, "height": 720})
    open_routes(page)
    slider = page.get_by_role("slider", name="Number of routes")
    for control in (page.get_by_role("button", name="Export"), slider):
        control.scroll_into_view_if_needed()
        expect(control).to_be_in_viewport(ratio=1)
    assert page.evaluate(
        "[document.body, ...document.querySelectorAll('main')].map((box) => box.scrollWidth)"
    ) == [640, 640]


def test_appended_trips_show_what_changed(page, workspace, town, tmp_path):
    more = random_trips(TOWN, 100, seed=1)
    more = replace(more, table=more.table.with_columns("new" + pl.col("trip_id")))
    write_matches(tmp_path / "more.csv", TOWN, [more])
    append_trips(workspace, town.id, [tmp_path / "more.csv"])
    open_routes(page)
    tab(page, "Changes")
    page.get_by_role("switch", name="100 trips appended last").check()
    expect(page.locator("#routes-changes .route-item")).to_have_count(3)


def test_slow_work_is_previewed_replaced_and_cancelled_in_its_own_tab(page, town, monkeypatch):
    released, solve = threading.Event(), RouteAnalysis.solve

    def slow_at_7(analysis, k, capacity=None):
        while k == 7 and not released.wait(0.02):
            report("Taking its time")
        return solve(analysis, k, capacity)

    monkeypatch.setattr(RouteAnalysis, "solve", slow_at_7)
    monkeypatch.setattr(RouteAnalysis, "elbow", lambda analysis, _: [analysis.solve(1)])
    monkeypatch.setattr("pathlens.components.widgets.route_search.PREVIEW_ABOVE_TRIPS", 0)
    other = page.context.new_page()
    for one in (other, page):
        one.goto("/routes?k=7&max-k=8")
        expect(one.get_by_text("Taking its time")).to_be_visible()
        expect(drawn_routes(one)).to_have_count(7)

    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Taking its time")).to_be_visible()
    drag_slider(page, 4)
    expect(drawn_routes(page)).to_have_count(4)
    expect(other.get_by_text("Taking its time")).to_be_visible()
    released.set()
    expect(other.get_by_role("button", name="Suggested")).to_be_visible()
    expect(drawn_routes(page)).to_have_count(4)


def test_a_long_export_shows_progress_can_be_cancelled_and_outlasts_the_screen(
    page, town, workspace, monkeypatch
):
    may_end, batches = threading.Event(), Layer.batches

    def slowly(layer):
        while not may_end.wait(0.02):
            report("Writing trips", 1, 2)
        yield from batches(layer)

    def ask_for(file):
        page.get_by_role("button", name="Export").click()
        page.get_by_role("menuitem", name=file).click()

    monkeypatch.setattr(Layer, "batches", slowly)
    open_routes(page)
    progress = page.locator(".export-progress")
    ask_for("trips.gpkg")
    expect(progress).to_contain_text("Writing trips")
    ask_for("trips.csv")
    expect(page.get_by_text("Wait for the export in progress")).to_be_visible()
    progress.get_by_role("button", name="Cancel").click()
    expect(progress).to_be_hidden()
    assert not list(workspace.scratch().iterdir())

    with page.expect_download() as started:
        ask_for("trips.csv")
        expect(progress).to_be_visible()
        page.get_by_role("link", name="Runs").click()
        expect(page.get_by_text("No saved runs yet")).to_be_visible()
        may_end.set()
    assert "route_name" in pl.read_csv(started.value.path())


def test_the_export_menu_works_by_keyboard(page, town):
    open_routes(page)
    button, first = page.get_by_role("button", name="Export"), page.get_by_role("menuitem").first
    button.press("Enter")
    expect(first).to_be_focused()
    page.keyboard.press("Escape")
    expect(button).to_be_focused()
    expect(page.get_by_role("menuitem")).to_have_count(0)
    button.press("Enter")
    expect(first).to_be_focused()
    page.keyboard.press("ArrowDown")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename.endswith("routes.gpkg")
