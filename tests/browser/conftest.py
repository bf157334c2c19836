"""Every browser test fails on a console error, a failed callback or a request to another host."""

import logging

import pytest

from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.jobs import cancel_all_jobs
from pathlens.core.workspace.workspace import Workspace
from support.dashboard import PATIENCE_MS, chromium, serving, watch_for_faults
from support.towns import grid_town, random_trips


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def workspace(tmp_path):
    """Empty. Fill it before `page.goto`, or override it in a test file."""
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def town(workspace):
    roads = grid_town(6)
    return import_trips(workspace, roads, random_trips(roads, 400), "Town")


@pytest.fixture
def url(workspace):
    with serving(workspace) as address:
        yield address
    cancel_all_jobs()  # or a search that nobody waits for would slow the next test


@pytest.fixture
def context(browser, url):
    with browser.new_context(base_url=url, viewport={"width": 1280, "height": 720}) as opened:
        opened.set_default_timeout(PATIENCE_MS)
        yield opened


@pytest.fixture
def faults(context, url):
    """A test that provokes a fault clears this list."""
    return watch_for_faults(context, url)


@pytest.fixture
def page(context, faults, caplog):
    """`page.goto("/routes")` reaches the server. `page.context.new_page()` is another tab."""
    yield context.new_page()
    logged = [line.message for line in caplog.get_records("call") if line.levelno >= logging.ERROR]
    assert faults + logged == []
