"""Pictures keep up with a slider while it is held, and all else follows when it is let go."""

import json
import re

import pytest
from playwright.sync_api import expect

from pathlens.components.compare.view import compare_link
from pathlens.core.workspace.importing.demo import add_route_demo
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.line_query import LineQuery
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.track_query import TrackQuery
from support.compare import figures, pane, wait_for_comparison
from support.dashboard import (
    PATIENCE_MS,
    drag_slider,
    drawn_routes,
    exported,
    hold_slider_at,
    place_of_k,
    point_on,
)
from support.labelling import hold_alpha_at, settled
from support.scenes import junction


@pytest.fixture
def scene(workspace, tmp_path):
    junction()[0].rows.cast({"frame": int}).write_csv(tmp_path / "scene.csv")
    import_files(workspace, [tmp_path / "scene.csv"])


class Held:
    """Requests that wait until the test lets them go."""

    def __init__(self, page, url, part):
        self.page, self.routes, self.is_open = page, [], False
        page.route(url, lambda route: self._take(route, part))

    def _take(self, route, part):
        if self.is_open or part not in route.request.post_data:
            route.continue_()
        else:
            self.routes.append(route)

    def wait(self):
        for _ in range(PATIENCE_MS // 50):
            if self.routes:
                return
            self.page.wait_for_timeout(50)
        pytest.fail("The request was never made.")

    def let_go(self):
        self.is_open = True
        for route in self.routes:
            with self.page.expect_request_finished(lambda sent, one=route: sent == one.request):
                route.continue_()


def open_routes(page, more=""):
    page.goto(f"/routes?k=3&max-k=8{more}")
    expect(page.locator(".routes-table [row-index]")).to_have_count(3)


def watch_counts(page):
    """From now on, `counts` in the page lists every number of routes that is drawn."""
    page.evaluate("""() => {
        window.counts = [];
        const note = () => counts.push(document.querySelectorAll("path.route-line").length);
        const changes = { childList: true, subtree: true };
        new MutationObserver(note).observe(document.querySelector(".road-map"), changes);
    }""")


def expect_all_at(page, k):
    expect(page.get_by_role("heading", name=f"{k} routes cover")).to_be_visible()
    expect(page.locator(".routes-table [row-index]")).to_have_count(k)
    expect(drawn_routes(page)).to_have_count(k)
    expect(page).to_have_url(re.compile(f"[?&]k={k}"))
    expect(page.locator(".job-outdated, .in-step")).to_have_count(0)


def test_the_map_follows_the_held_slider_and_the_rest_follows_its_release(page, town):
    open_routes(page)
    for first, last in ((7, 5), (2, 6)):
        hold_slider_at(page, first)
        expect(drawn_routes(page)).to_have_count(first)
        page.mouse.move(*place_of_k(page, last))
        expect(drawn_routes(page)).to_have_count(last)
        expect(page.locator(".routes-table")).to_have_css("opacity", "0.4")
        expect(page.locator(".leaflet-routes-pane")).to_have_css("opacity", "1")
        glimpsed = drawn_routes(page).evaluate_all("(all) => all.map((one) => one.outerHTML)")
        page.mouse.up()
        expect_all_at(page, last)
        assert (
            drawn_routes(page).evaluate_all("(all) => all.map((one) => one.outerHTML)") == glimpsed
        )
        assert len(json.loads(exported(page, "routes.geojson").read_text())["features"]) == last

    hold_slider_at(page, 2)
    expect(drawn_routes(page)).to_have_count(2)
    page.mouse.move(*place_of_k(page, 6))
    expect_all_at(page, 6)


def test_a_press_on_the_track_is_drawn_before_the_thumb_is_there(page, town):
    open_routes(page)
    for k in (7, 3):
        drag_slider(page, k)
        expect_all_at(page, k)
    page.evaluate("""() => addEventListener("mousedown", () => {
        window.drawnAtPress = document.querySelectorAll("path.route-line").length;
    })""")
    page.mouse.click(*place_of_k(page, 7))
    assert page.evaluate("drawnAtPress") == 7
    expect_all_at(page, 7)


def test_a_late_answer_to_a_release_leaves_the_newer_picture(page, town):
    open_routes(page)
    answers = Held(page, "**/_dash-update-component*", "RoadMap-routes")
    drag_slider(page, 5)
    answers.wait()
    hold_slider_at(page, 7)
    expect(drawn_routes(page)).to_have_count(7)
    watch_counts(page)
    answers.let_go()
    expect(page.get_by_role("heading", name="5 routes cover")).to_be_attached()
    page.mouse.up()
    expect_all_at(page, 7)
    assert set(page.evaluate("counts")) <= {7}


@pytest.mark.parametrize("method", ["k-paths", "k-center"])
def test_a_click_on_a_glimpse_outlasts_the_answer_to_the_slider(page, workspace, town, method):
    params = {"dataset": town.id, "k": "5", "method": method}
    workspace.routes.solve(RouteQuery.from_params(params.items()))
    open_routes(page, f"&method={method}&route=0")
    answers = Held(page, "**/_dash-update-component*", "RoadMap-routes")
    drag_slider(page, 5)
    answers.wait()
    expect(drawn_routes(page)).to_have_count(5)
    others = page.locator("path.route-line:not(.lit)").element_handles()
    glimpsed = max(others, key=point_on)  # clear of the selected route's card
    page.mouse.click(*point_on(glimpsed))
    expect(page).to_have_url(re.compile("route=[1-4]"))
    key = page.url.split("route=")[1][0]
    answers.let_go()
    expect_all_at(page, 5)
    expect(page.locator('.routes-table [aria-selected="true"]')).to_have_attribute("row-id", key)
    assert glimpsed.evaluate("(path) => path.isConnected && path.matches('.lit')")
    name = page.locator(f'.routes-table [row-id="{key}"] [col-id="name"]').inner_text()
    page.mouse.move(*point_on(glimpsed, 0.51))
    expect(page.locator(".map-tip strong")).to_have_text(name)


def test_a_late_glimpse_leaves_the_newer_result(page, town):
    glimpses = Held(page, "**/glimpses/*", "")
    open_routes(page)
    hold_slider_at(page, 7)
    glimpses.wait()
    page.mouse.move(*place_of_k(page, 5))
    expect(page.get_by_role("slider", name="routes")).to_have_attribute("aria-valuenow", "5")
    page.mouse.up()
    expect_all_at(page, 5)
    glimpses.let_go()
    watch_counts(page)
    expect(drawn_routes(page)).to_have_count(5)
    drag_slider(page, 4)
    expect_all_at(page, 4)
    assert 7 not in page.evaluate("counts")


def test_pictures_of_other_trips_are_not_shown_after_a_filter(page, workspace, town):
    open_routes(page)
    drag_slider(page, 5)
    expect_all_at(page, 5)
    drag_slider(page, 3)
    page.get_by_role("tab", name="Filter").click()
    page.get_by_text("Morning").click()
    expect(page.locator(".headline")).to_contain_text("Only trips")
    page.get_by_role("tab", name="Routes").click()
    hold_slider_at(page, 5)
    expect(drawn_routes(page)).to_have_count(5)
    glimpsed = drawn_routes(page).evaluate_all("(all) => all.map((one) => one.outerHTML)")
    page.mouse.up()
    expect_all_at(page, 5)
    assert drawn_routes(page).evaluate_all("(all) => all.map((one) => one.outerHTML)") == glimpsed


def test_bus_lines_that_are_found_follow_the_slider(page, workspace):
    dataset = add_route_demo(workspace)
    workspace.lines.analysis(LineQuery(dataset.id)).curve(2)
    page.goto("/routes?goal=lines&k=1&max-k=2")
    expect(page.locator(".routes-table [row-index]")).to_have_count(1)
    for k in (0, 2):
        hold_slider_at(page, k)
        expect(drawn_routes(page)).to_have_count(2 * k)
        page.mouse.up()
        expect(page.locator(".routes-table [row-index]")).to_have_count(k)
        expect(page.locator(".job-outdated")).to_have_count(0)


def test_a_pane_of_compare_follows_its_slider(page, town):
    page.goto(compare_link(*(RouteQuery(town.id, k).to_params() for k in (2, 3))))
    wait_for_comparison(page, 2)
    thumb = pane(page, "B").get_by_role("slider")
    thumb.hover()
    page.mouse.down()
    page.mouse.move(thumb.bounding_box()["x"] + 40, 0)
    expect(thumb).not_to_have_attribute("aria-valuenow", "3")
    k = thumb.get_attribute("aria-valuenow")
    expect(drawn_routes(pane(page, "B"))).to_have_count(int(k))
    expect(drawn_routes(pane(page, "A"))).to_have_count(2)
    page.mouse.up()
    expect(figures(page, "Routes (k)")).to_have_text(["2", k])
    expect(page.locator(".job-outdated")).to_have_count(0)


def test_groups_follow_the_held_alpha_slider(page, workspace, scene):
    page.goto("/tracks?dataset=scene&clusters=3")
    settled(page)
    drawn = page.locator(".scene-tracks")
    for share in (0, 1):
        before = drawn.get_attribute("data-groups")
        hold_alpha_at(page, share)
        expect(drawn).not_to_have_attribute("data-groups", before)
        expect(page.locator(".in-step")).to_be_attached()
        glimpsed = drawn.get_attribute("data-groups")
        expect(page.locator(".headline")).to_contain_text(f"{before} group")
        page.mouse.up()
        expect(page.locator(".headline")).to_contain_text(f"{glimpsed} group")
        expect(page.locator(".job-outdated")).to_have_count(0)
        expect(drawn).to_have_attribute("data-groups", glimpsed)


def test_groups_in_compare_follow_a_block_size_that_is_computed(page, workspace, scene):
    query = TrackQuery("scene", alpha=0.1)
    analysis = workspace.tracks.analysis(query)
    first, last = (query.at(analysis.block_sizes[index], 0.1) for index in (0, -1))
    counts = [workspace.tracks.cell(one).group_count for one in (first, last)]
    assert counts[0] != counts[1]
    page.goto(compare_link(first.to_params(), first.to_params()))
    wait_for_comparison(page, 2)
    pane(page, "A").get_by_role("slider", name="Block size").hover()
    page.mouse.down()
    page.mouse.move(1270, 0)
    for letter, count in zip("BA", counts, strict=True):
        expect(pane(page, letter).locator(".scene-tracks")).to_have_attribute(
            "data-groups", str(count)
        )
    page.mouse.up()
    expect(figures(page, re.compile("^Groups$"))).to_have_text([str(n) for n in counts[::-1]])


def test_leaving_the_screen_while_pictures_are_fetched_ahead_is_no_fault(page, town):
    glimpses, errors = Held(page, "**/glimpses/*", ""), []
    page.on("pageerror", lambda error: errors.append(error))
    open_routes(page)
    glimpses.wait()
    page.get_by_role("navigation").get_by_role("link", name="Runs").click()
    expect(page.locator(".elbow")).to_have_count(0)
    glimpses.let_go()
    page.get_by_role("navigation").get_by_role("link", name="Data").click()
    expect(page.locator(".workbench.data")).to_be_visible()
    assert errors == []
