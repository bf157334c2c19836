"""A dashboard on loopback and a Chromium to drive it, for the browser tests."""

import shutil
import threading
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from waitress import wasyncore

from pathlens.app import Server

PATIENCE_MS = 60_000  # a first result includes compiling
NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@contextmanager
def serving(workspace, host="127.0.0.1", port=0):
    """Yield the server's address, with no slash at its end."""
    server = Server(workspace, host, port)
    thread = threading.Thread(target=server.waitress.run, daemon=True)
    thread.start()
    try:
        yield server.url.removesuffix("/")
    finally:
        server.waitress.task_dispatcher.shutdown()
        server.waitress.trigger.pull_trigger(lambda: wasyncore.close_all(server.waitress._map))
        thread.join(5)


@contextmanager
def chromium():
    """The one on PATH, or else Playwright's own."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path, args=[NO_OTHER_HOSTS])


def watch_for_faults(context, url):
    """A list that gathers console errors, and requests to another host, which are never sent."""
    faults = []

    def check(request):
        if request.url.startswith("http") and not request.url.startswith(f"{url}/"):
            faults.append(f"A request to {request.url}")

    context.on("request", check)
    context.on("console", lambda line: line.type == "error" and faults.append(line.text))
    context.on("weberror", lambda failure: faults.append(str(failure.error)))
    return faults


def serious_violations(page):
    """What axe-core finds serious or critical, a line for each element."""
    return [
        f"{violation['id']}: {node['html'][:160]}: {node['failureSummary']}"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def drawn_routes(page):
    return page.locator("path.route-line")


def place_of_k(page, k):
    """The window's (x, y) of `k` on the slider's track."""
    thumb = page.locator(".elbow").get_by_role("slider")
    least, most = (int(thumb.get_attribute(f"aria-value{end}")) for end in ("min", "max"))
    track = page.locator(".elbow .mantine-Slider-track").bounding_box()
    return track["x"] + track["width"] * (k - least) / (most - least), track["y"] + 2


def hold_slider_at(page, k):
    """Drag the k slider's thumb to `k`, and keep hold of it."""
    thumb = page.locator(".elbow").get_by_role("slider")
    place = place_of_k(page, k)
    thumb.hover()
    page.mouse.down()
    page.mouse.move(*place, steps=3)
    expect(thumb).to_have_attribute("aria-valuenow", str(k))


def drag_slider(page, k):
    hold_slider_at(page, k)
    page.mouse.up()


def point_on(path, share=0.5):
    """The window's (x, y) of a point along an SVG path."""
    return path.evaluate(
        """(path, share) => {
            const point = path.getPointAtLength(path.getTotalLength() * share);
            const { x, y } = point.matrixTransform(path.getScreenCTM());
            return [x, y];
        }""",
        share,
    )


def exported(page, file):
    """Choose `file` in the Export menu, and give the path of the download."""
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as started:
        page.get_by_role("menuitem", name=file).click()
    return started.value.path()


def draw_area(page, kind, corners):
    """Keep the trips that "Start in", "End in" or "Pass through" these points of the window."""
    page.get_by_role("tab", name="Filter").click()
    page.get_by_role("button", name=kind).click()
    expect(page.locator(".drawing")).to_be_visible()
    for corner in [*corners, corners[0]]:
        page.mouse.click(*corner)


def take_suggested_k(page):
    suggestion = page.get_by_role("button", name="Suggested")
    suggestion.click()
    k = int(suggestion.inner_text().split()[-1])
    expect(drawn_routes(page)).to_have_count(k)
    return k


def name_route(page, number, name):
    """Select it, and rename it in the table by a double click. Its card then has the name."""
    page.get_by_role("tab", name="Routes").click()
    cell = page.locator(f'.routes-table [row-index="{number - 1}"] [col-id="name"]')
    cell.click()
    expect(page.get_by_label("Name of the route")).to_have_value(cell.text_content())
    cell.dblclick()
    cell.locator("input").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name of the route")).to_have_value(name)
