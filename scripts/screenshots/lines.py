"""The picture of docs/bus-lines.md."""

from playwright.sync_api import Page

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import add_route_demo

from .pictures import save


def tour(page: Page, workspace: Workspace) -> None:
    add_route_demo(workspace)
    page.goto("/routes?goal=lines&max-k=10")
    page.get_by_text("on other trips").first.wait_for()
    page.locator(".elbow .js-line").first.wait_for(state="attached")
    page.locator('.routes-table [row-index="0"]').click()
    page.get_by_text("Load along the line").wait_for()
    save(page, "lines.png")
