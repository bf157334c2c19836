"""A short pass through each screen in Firefox. It needs `firefox` and `geckodriver` on PATH."""

import base64
import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.workspace import Workspace
from support.dashboard import PATIENCE_MS, serving
from support.files import fan_of_tracks
from support.importing import DROP
from support.towns import grid_town, random_trips

FIREFOX, GECKODRIVER = shutil.which("firefox"), shutil.which("geckodriver")

pytestmark = pytest.mark.skipif(
    not (FIREFOX and GECKODRIVER) and not os.environ.get("PATHLENS_OTHER_TOOLS"),
    reason="firefox and geckodriver are not on PATH",
)


class Window:
    """Steps that wait for the page, as Playwright's do."""

    def __init__(self, driver):
        self.driver, self.faults = driver, []
        driver.script.add_javascript_error_handler(lambda error: self.faults.append(error.text))

    def until(self, condition):
        passing = [StaleElementReferenceException]
        wait = WebDriverWait(self.driver, PATIENCE_MS / 1000, 0.1, passing)
        return wait.until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def count(self, selector, wanted):
        self.until(lambda: len(self.all(selector)) == wanted)

    def read(self, words):
        self.until(lambda: words in self.all("body")[0].text)

    def click(self, selector, words=""):
        def clicked():
            shown = [one for one in self.all(selector) if one.is_displayed() and words in one.text]
            return shown and shown[0].is_enabled() and shown[0].click() is None

        self.until(clicked)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


@pytest.fixture
def window(tmp_path):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = FIREFOX, True
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)  # so it reaches no other host
    options.set_preference("browser.download.folderList", 2)  # the folder named below
    options.set_preference("browser.download.dir", str(tmp_path))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        driver.set_window_size(1280, 800)
        yield Window(driver)


def test_every_screen_does_its_main_job(window, tmp_path):
    workspace, town = Workspace(tmp_path / "workspace"), grid_town(6)
    import_trips(workspace, town, random_trips(town, 400), "Town")
    tracks = base64.b64encode(fan_of_tracks().write_csv().encode()).decode()
    with serving(workspace) as url:
        window.driver.get(f"{url}/routes?k=3&max-k=6")
        export_and_save_routes(window, tmp_path / "Town routes.geojson")

        window.click("nav a", "Compare")
        window.count(".figures thead .pane-badge", 2)
        window.until(lambda: all(window.all(f".pane:nth-of-type({n}) .route-line") for n in (1, 2)))

        window.click("nav a", "Runs")
        window.read("1 saved run")

        window.click("nav a", "Data")
        window.count(".workbench.data", 1)
        window.driver.execute_script(f"({DROP})(arguments[0])", [["tracks.csv", tracks]])
        window.click("#data-start")
        window.until(lambda: "dataset=" in window.driver.current_url)

        window.click("nav a", "Tracks")
        label_a_group(window)
        assert set(workspace.tracks.labels("tracks").all().values()) == {"bus"}
        assert window.faults == []


def export_and_save_routes(window, download):
    window.count("path.route-line", 3)
    window.read("Suggested")
    window.all(".elbow [role=slider]")[0].send_keys(Keys.ARROW_RIGHT)
    window.read("4 routes cover")
    window.count(".job-outdated", 0)
    window.click("button", "Export")
    window.click("[role=menuitem]", "routes.geojson")
    window.until(lambda: download.exists() and download.stat().st_size)
    assert len(json.loads(download.read_bytes())["features"]) == 4
    window.click("button", "Save run")
    window.click(".needs-result button", "Save")
    window.read("It is listed under Runs")


def label_a_group(window):
    window.count(".cells .thumbnail:not(.waiting)", 20)
    window.click("a", "Label the suggested cell")
    window.count(".gallery[aria-busy=false]", 1)
    window.click(".gallery .card")
    window.type("bus", Keys.ENTER)
    window.until(lambda: window.all("[data-label=bus]"))
