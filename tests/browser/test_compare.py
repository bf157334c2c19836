import re
import threading
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from playwright.sync_api import expect

from pathlens.components.compare.view import compare_link
from pathlens.components.widgets import route_search
from pathlens.core.analysis.routes.analysis import RouteAnalysis
from pathlens.core.progress import report
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.route_query import RouteQuery
from support.compare import (
    choose,
    figures,
    keep,
    open_runs,
    pane,
    set_up,
    show_findings,
    wait_for_comparison,
)
from support.dashboard import drawn_routes, point_on, serious_violations
from support.scenes import junction
from support.towns import grid_town, random_trips

MARKUP = "<b>%{value}</b> <img src=x onerror=alert(1)>"
TOWN = grid_town(6)


@pytest.fixture
def town(workspace):
    return import_trips(workspace, TOWN, random_trips(TOWN, 600), "Town")


def open_panes(page, *queries):
    page.goto(compare_link(*(query.to_params() for query in queries)))
    wait_for_comparison(page, len(queries))


def views(page):
    """The zoom and latitude of each pane's map."""
    return page.locator(".pane").evaluate_all("""async (panes) => {
        const { roadMapOf } = await import("/assets/widgets/road_map.js");
        return panes.map((_, pane) => {
            const { map } = roadMapOf({ screen: "compare-routes", pane });
            return [map.getZoom(), map.getCenter().lat.toFixed(3)];
        });
    }""")


def in_url(page, name):
    return parse_qs(urlsplit(page.url).query).get(name, [])


def test_a_planner_sets_the_morning_against_the_night_and_keeps_one(page, workspace, town):
    page.goto("/compare")
    wait_for_comparison(page, 2)
    expect(pane(page, "A").get_by_role("heading")).to_contain_text("Morning")
    expect(page.get_by_text("They have no trip in common")).to_be_visible()

    set_up(page, "B").get_by_text("All day").click()
    show_findings(page)
    morning = figures(page, re.compile("^Trips$")).first.inner_text()
    expect(page.get_by_text(f"on the {morning} trips that they share")).to_be_visible()
    expect(page.locator(".sankey-link").first).to_be_attached()
    pane(page, "B").get_by_role("slider").press("ArrowLeft")
    expect(figures(page, "Routes (k)")).to_have_text(["10", "9"])

    page.get_by_role("switch", name="Difference map").check()
    expect(page.get_by_role("region", name="Where they differ")).to_contain_text("Only B")
    wait_for_comparison(page, 2)
    assert in_url(page, "pane") == ["k=10&hours=7-10", "k=9"]
    assert serious_violations(page) == []

    keep(page, "B")
    expect(page.get_by_role("heading", name="9 routes cover")).to_be_visible()
    assert [run.name for run in workspace.runs.all()] == ["9 routes"]


def test_a_route_picked_on_a_map_or_in_the_chart_is_lit_in_the_other_pane(page, workspace, town):
    few, more = RouteQuery(town.id, 1), RouteQuery(town.id, 3)
    workspace.routes.rename(few, workspace.routes.solve(few).routes[0], MARKUP)
    open_panes(page, few, more)
    page.mouse.click(*point_on(drawn_routes(pane(page, "A")).first))
    expect(pane(page, "B")).to_contain_text(re.compile(r"A · Route 1: \d+% route"))
    expect(pane(page, "B").locator("path.route-line.lit").first).to_be_attached()
    expect(pane(page, "B").locator("img.leaflet-tile-loaded[src*=picked]").first).to_be_attached()
    expect(page).to_have_url(re.compile("pick=A0"))

    page.reload()
    expect(page.get_by_role("textbox", name="Pick a route")).to_have_value(re.compile("onerror"))
    wait_for_comparison(page, 2)
    node = page.locator(".sankey-node", has_text="Route 1").first.locator("rect").first
    node.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(MARKUP)
    node.click(force=True)
    expect(page.locator("path.route-line.lit")).to_have_count(0)

    fitted = views(page)
    assert fitted[0] == fitted[1]
    pane(page, "A").get_by_role("button", name="Zoom in").click()
    expect(page).to_have_url(re.compile("#"))
    page.get_by_role("button", name="Add pane").click()
    wait_for_comparison(page, 3)
    assert [zoom for zoom, _ in views(page)] == [fitted[0][0] + 1] * 3


def test_panes_are_duplicated_filled_from_a_run_and_removed(page, workspace, town):
    for name in (MARKUP, "Its twin"):
        workspace.routes.save_run(name, RouteQuery(town.id, 5))
    open_panes(page, RouteQuery(town.id, 2), RouteQuery(town.id, 3))
    page.get_by_role("button", name="Duplicate A").click()
    expect(figures(page, "Routes (k)")).to_have_text(["2", "3", "2"])
    choose(page, "The pair", "A and C")
    expect(page.get_by_text("Agreement 1.00")).to_be_visible()

    choose(set_up(page, "C"), "Fill from a saved run", "onerror")
    expect(pane(page, "C").get_by_role("heading")).to_have_text(MARKUP)
    page.get_by_role("button", name="Remove A").click()
    expect(figures(page, "Routes (k)")).to_have_text(["3", "5"])
    choose(set_up(page, "A"), "Method", "Frequent edges")
    expect(pane(page, "A").get_by_role("heading")).to_contain_text("Frequent edges")
    expect(page).to_have_url(re.compile("frequent-edges"))


def test_a_slow_pane_shows_a_preview_and_can_be_cancelled(page, workspace, town, monkeypatch):
    quick, slow = RouteQuery(town.id, 2), RouteQuery(town.id, 4)
    workspace.routes.solve(quick)
    released, solve = threading.Event(), RouteAnalysis.solve

    def held(analysis, *arguments):
        while not released.wait(0.02):
            report("Finding routes")
        return solve(analysis, *arguments)

    monkeypatch.setattr(RouteAnalysis, "solve", held)
    monkeypatch.setattr(route_search, "PREVIEW_ABOVE_TRIPS", 0)
    page.goto(compare_link(quick.to_params(), slow.to_params()))
    expect(drawn_routes(pane(page, "B"))).to_have_count(4)
    pane(page, "B").get_by_role("button", name="Keep").click()
    expect(page.get_by_text("The result is not up to date.")).to_be_visible()
    expect(page.locator("#compare-figures")).not_to_have_css("opacity", "1")
    pane(page, "B").get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("heading", name="Waiting for B")).to_be_visible()
    again = pane(page, "B").get_by_role("button", name="Try again")
    expect(again).to_be_visible()
    released.set()
    again.click()
    wait_for_comparison(page, 2)


def test_an_engineer_compares_three_cells_and_keeps_one(page, workspace, tmp_path):
    junction()[0].rows.with_columns(pl.col("frame").cast(int)).write_csv(tmp_path / "tracks.csv")
    import_files(workspace, [tmp_path / "tracks.csv"])
    page.goto("/compare")
    wait_for_comparison(page, 3)
    expect(page.get_by_text("on all 60 tracks")).to_be_visible()
    choose(page, "Pick a group", "A · Group 1")
    expect(page.locator(".scene-faded")).to_have_count(3)
    assert serious_violations(page) == []

    pane(page, "C").get_by_role("slider", name="Merging").press("Home")
    expect(pane(page, "C").get_by_role("heading")).to_contain_text(re.compile("α [01]"))
    wait_for_comparison(page, 3)
    groups = figures(page, re.compile("^Groups$")).nth(1).inner_text()
    keep(page, "B")
    expect(page.get_by_role("heading", name=f"{groups} groups")).to_be_visible()
    expect(open_runs(page)).to_contain_text(f"{groups} groups of 60 tracks")


def stop_answering(page):
    """From now on no request of a script gets an answer."""
    page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")


def test_a_route_is_picked_and_dropped_while_the_server_does_not_answer(page, workspace, town):
    open_panes(page, RouteQuery(town.id, 2), RouteQuery(town.id, 3))
    trips = {
        one.key + 1: one.trips for one in workspace.routes.solve(RouteQuery(town.id, 2)).routes
    }
    stop_answering(page)
    for number in (1, 2):
        choose(page, "Pick a route", f"A · Route {number}")
        expect(pane(page, "A")).to_contain_text(f"Route {number} has {trips[number]} trips")
        expect(pane(page, "B")).to_contain_text(re.compile(rf"A · Route {number}: \d+% route"))
        expect(pane(page, "B").locator("path.route-line.lit").first).to_be_attached()
        expect(pane(page, "B").locator("path.map-picked[d*=L]")).to_be_attached()
    page.get_by_label("Clear the pick").click()
    expect(page.locator("path.route-line.lit, path.map-picked")).to_have_count(0)


def test_a_group_is_picked_in_a_scene_while_the_server_does_not_answer(page, workspace, tmp_path):
    junction()[0].rows.with_columns(pl.col("frame").cast(int)).write_csv(tmp_path / "tracks.csv")
    import_files(workspace, [tmp_path / "tracks.csv"])
    page.goto("/compare")
    wait_for_comparison(page, 3)
    stop_answering(page)
    scene = pane(page, "B").locator(".scene")
    scene.click()  # the tracks cross in its middle
    expect(page.locator(".scene-faded")).to_have_count(3)
    expect(pane(page, "A")).to_contain_text(re.compile(r"B · Group \d+: \d+% group"))
    scene.click()
    expect(page.locator(".scene-faded")).to_have_count(0)
