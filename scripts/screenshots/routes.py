"""The pictures of docs/routes.md."""

from playwright.sync_api import Page

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import add_route_demo
from tests.support.dashboard import drawn_routes, point_on

from .pictures import save


def save_when_finished(page: Page, name: str) -> None:
    page.get_by_role("button", name="Suggested").wait_for()
    page.locator(".elbow .js-line").first.wait_for(state="attached")
    save(page, name)


def tour(page: Page, workspace: Workspace) -> None:
    add_route_demo(workspace)
    page.goto("/routes")
    save_when_finished(page, "routes.png")

    page.locator('.routes-table [row-index="0"]').click()
    page.get_by_text("Trips by hour").wait_for()
    save_when_finished(page, "routes-selected.png")

    page.goto("/routes?hours=7-10&weekdays=mon-fri")
    page.get_by_role("tab", name="Filter").click()
    page.get_by_role("button", name="Suggested").wait_for()
    page.mouse.click(*point_on(drawn_routes(page).last), button="right")
    page.locator(".map-road").wait_for(state="attached")
    save_when_finished(page, "routes-road.png")

    page.emulate_media(color_scheme="dark")
    page.goto("/routes?k=20")
    page.get_by_role("tab", name="Quality").click()
    page.get_by_label("Silhouette").check()
    page.locator(".elbow .js-line").nth(1).wait_for(state="attached")
    save_when_finished(page, "routes-quality.png")
