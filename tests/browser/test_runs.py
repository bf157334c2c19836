import shlex

from click.testing import CliRunner
from playwright.sync_api import expect

from pathlens.cli import pathlens
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.route_query import RouteQuery
from support.compare import open_runs, pane, wait_for_comparison
from support.dashboard import drawn_routes, serious_violations
from support.towns import grid_town, random_trips

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_saved_run_is_named_starred_repeated_reopened_and_deleted(page, workspace):
    page.goto("/runs")
    expect(page.get_by_text("No saved runs yet")).to_be_visible()
    town = grid_town(6)
    dataset = import_trips(workspace, town, random_trips(town, 300), "Town")
    params = {"dataset": dataset.id, "k": "3", "hours": "7-19", "seed": "41"}
    older = workspace.routes.save_run("Older", RouteQuery.from_params(params.items()))
    workspace.routes.save_run("Newer", RouteQuery(dataset.id, 2))

    page.reload()
    card = page.locator("article.run").last
    facts = ["Town · 300 trips", "07:00–19:00", "k 3", "41", older.version]
    expect(card.get_by_role("definition")).to_contain_text(facts)
    card.get_by_role("textbox").fill("A slip")
    card.get_by_role("textbox").press("Escape")
    expect(card.get_by_role("textbox")).to_have_value("Older")
    card.get_by_role("textbox").fill(MARKUP)
    card.get_by_role("textbox").press("Enter")
    expect(page.get_by_text("Renamed.")).to_be_visible()
    card.get_by_role("button", name="Star").click()
    expect(card.get_by_role("button", name="Star")).to_have_attribute("aria-pressed", "true")
    assert serious_violations(page) == []

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    card.get_by_role("button", name="Copy").click()
    command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert command[0] == "pathlens"
    found = workspace.routes.solve(RouteQuery.from_params(older.params))
    output = CliRunner().invoke(pathlens, command[1:]).output
    assert f"cover {found.coverage:.1%} of all travel; {found.unserved} of {found.trips}" in output

    card.get_by_role("link", name="Open").click()
    expect(drawn_routes(page)).to_have_count(3)
    card = open_runs(page).first
    expect(card.get_by_role("textbox")).to_have_value(MARKUP)
    card.get_by_role("link", name="Compare").click()
    wait_for_comparison(page, 2)
    expect(pane(page, "A").get_by_role("heading")).to_have_text(MARKUP)

    open_runs(page).first.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_role("heading", name="1 saved run")).to_be_visible()
    assert [run.name for run in workspace.runs.all()] == ["Newer"]
