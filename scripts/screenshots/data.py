"""The picture of docs/data.md."""

from playwright.sync_api import Page

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import DEMO
from tests.support.importing import pick_files

from .pictures import save


def tour(page: Page, workspace: Workspace) -> None:
    page.goto("/data")
    pick_files(page, "Choose files", *DEMO.glob("coquimbo-*.parquet"))
    page.locator(".leaflet-tile-loaded").first.wait_for()
    save(page, "data.png")
