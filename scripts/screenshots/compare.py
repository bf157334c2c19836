"""The pictures of docs/compare.md."""

from playwright.sync_api import Page

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import add_route_demo, add_track_demo
from tests.support.compare import choose, wait_for_comparison

from .pictures import save


def tour(page: Page, workspace: Workspace) -> None:
    trips, tracks = add_route_demo(workspace).id, add_track_demo(workspace).id
    panes = "pane=hours%3D7-10&pane=hours%3D22-6&pane=default"
    page.goto(f"/compare?dataset={trips}&{panes}&pair=AC&difference=on")
    wait_for_comparison(page, 3)
    save(page, "compare.png")

    page.goto(f"/compare?dataset={tracks}&pair=AC")
    wait_for_comparison(page, 3)
    choose(page, "Pick a group", "C · Group 1")
    page.get_by_text("C · Group 1:").first.wait_for()
    page.evaluate("document.activeElement.blur()")
    save(page, "compare-tracks.png")
