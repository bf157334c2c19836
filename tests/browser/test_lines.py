import io
import re
import zipfile
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from pathlens.core.workspace.importing.demo import DEMO, add_route_demo
from pathlens.core.workspace.line_query import LineQuery
from support.dashboard import exported, point_on, serious_violations


def drag(page, handle, target):
    handle.hover()
    page.mouse.down()
    page.mouse.move(*target, steps=3)
    page.mouse.up()


def test_a_planner_adds_lines_to_todays_drags_one_and_exports_them(page, workspace, tmp_path):
    add_route_demo(workspace)
    page.goto("/routes?goal=lines&k=0&max-k=2")
    page.get_by_role("tab", name="Today").click()
    picker = page.locator(".line-drop input")
    (broken := tmp_path / "feed.zip").write_bytes(b"PK\x03\x04 cut short")
    picker.set_input_files(broken)
    expect(page.get_by_text("Cannot read feed.zip")).to_be_visible()
    picker.set_input_files(DEMO / "coquimbo-buses.geojson")
    expect(page.get_by_role("heading", name="Today’s lines could carry")).to_be_visible()
    expect(page.get_by_label("Trips that no line carries")).to_be_checked()

    page.get_by_role("slider", name="Number of new lines").press("End")
    expect(page.get_by_role("heading", name="With 2 new lines")).to_be_visible()
    page.get_by_role("tab", name="Lines").click()
    page.locator('.routes-table [row-index="0"]').click()
    expect(page.get_by_text("Load along the line")).to_be_visible()
    riders = page.locator(".stage-card .facts strong").first
    found = riders.inner_text()
    assert serious_violations(page) == []

    drag(page, page.get_by_title("Terminus 2"), point_on(page.locator("path.route-line.lit").first))
    expect(riders).not_to_have_text(found)
    edited = riders.inner_text()
    page.get_by_role("button", name="Undo").click()
    expect(riders).to_have_text(found)
    page.get_by_role("button", name="Redo").click()
    expect(page).to_have_url(re.compile("edit=1-"))
    page.get_by_label("Name of the line").fill("Harbour <b>")
    page.keyboard.press("Enter")
    expect(page.locator(".route-row-edited")).to_have_text("Harbour <b>")
    plan = workspace.lines.solve(LineQuery.from_params(parse_qsl(urlsplit(page.url).query)))
    assert f"{plan.lines[0].riders:,}" == edited

    page.locator(".card-close").click()
    expect(page.get_by_role("button", name="Export", exact=True)).to_be_visible()
    feed = zipfile.ZipFile(io.BytesIO(exported(page, "gtfs.zip").read_bytes()))
    _, first, _ = feed.read("routes.txt").decode().splitlines()
    assert "Harbour <b>" in first

    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="Could ride")).to_contain_text(f"{plan.share:.1%}")
