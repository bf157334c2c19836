import re

import polars as pl
from playwright.sync_api import expect

from pathlens.core.workspace.importing.files import import_files
from support.dashboard import exported, serious_violations
from support.files import fan_of_tracks

WAYS = {"0": "hub to east", "1": "hub to south", "2": "hub to west", "3": "hub to north"}


def simulated_day(path, seed, *more):
    """Twelve tracks each way. The first of each way is a bus."""
    is_bus = pl.col("track_id").str.ends_with("-00")
    kind = pl.when(is_bus).then(pl.lit("bus")).otherwise(pl.lit("car"))
    pl.concat([fan_of_tracks(seed=seed), *more]).with_columns(kind.alias("class")).write_csv(path)
    return path


def open_step(page, name):
    page.get_by_role("navigation", name="Steps").get_by_role("link", name=name).click()
    expect(page.locator("[aria-current=step]")).to_have_text(name)


def press(page, keys, note):
    page.locator(".step-stage[aria-busy=false]").wait_for()
    page.keyboard.type(keys) if keys.endswith("\n") else page.keyboard.press(keys)
    expect(page.locator(".step-status")).to_contain_text(note)


def test_one_day_is_labelled_and_the_next_is_reviewed_and_counted(page, workspace, tmp_path):
    import_files(workspace, [simulated_day(tmp_path / "monday.csv", 0)])
    page.goto("/tracks?step=gates")
    page.get_by_role("button", name="Suggest gates").click()
    page.get_by_label("Name of gate 1", exact=True).fill("<hub>")
    page.keyboard.press("Enter")
    expect(page.locator(".gate-name").first).to_have_text("<hub>")
    assert all(one.startswith("<hub> to") for one in workspace.tracks.label_of_each("monday"))
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    expect(page.get_by_text("No gates yet")).to_be_visible()

    open_step(page, "Suggest")
    title, headline = page.locator(".step-prompt h3"), page.locator(".headline")
    for answers in range(24):
        expect(headline).to_contain_text(f"{answers} of 48 tracks labelled")
        if "You can stop here" in headline.inner_text():
            break
        track = title.inner_text().split()[1]
        press(page, f"{WAYS[track[0]]}\n", f"Track {track} is")
    expect(headline).to_contain_text("You can stop here")
    press(page, "Shift+Enter", "Accepted")
    assert set(workspace.tracks.labels("monday").accepted().values()) == set(WAYS.values())

    stray = fan_of_tracks(1, 8).filter(track_id="1-00").with_columns(track_id=pl.lit("stray"))
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add a recording").click()
    chooser.value.set_files(simulated_day(tmp_path / "tuesday.csv", 1, stray))
    page.get_by_label("Start, as").fill("2024-05-07 08:14:57")
    page.get_by_role("button", name="Append", exact=True).click()
    expect(title).to_contain_text("Doubtful · Track tuesday/stray · car")
    press(page, "Delete", "Dropped track tuesday/stray")
    press(page, "Control+z", "Undone: drop")
    assert serious_violations(page) == []
    press(page, "hub to corner\n", "Labelled track tuesday/stray")

    open_step(page, "Counts")
    monday = page.get_by_role("group", name="monday")
    monday.get_by_label("Frames a second").fill("10")
    monday.get_by_label("Start").fill("2024-05-06 08:00")
    page.keyboard.press("Enter")
    expect(page.get_by_text("97 tracks counted")).to_be_visible()
    page.get_by_role("tab", name="Count", exact=True).click()
    page.get_by_label("Class").first.click()
    page.get_by_role("option", name="car").click()
    expect(page).to_have_url(re.compile("class=car"))
    page.keyboard.press("Escape")
    expect(page.locator(".origins tbody tr").first).to_have_text("hub12222222289")
    counts = pl.read_csv(exported(page, "counts.csv")).filter(label="hub to east")
    assert counts.select("start", "count").rows() == [
        ("2024-05-06T08:00:00", 11),
        ("2024-05-07T08:00:00", 5),
        ("2024-05-07T08:15:00", 6),
    ]


def test_mending_all_a_second_time_does_nothing(page, workspace, tmp_path):
    copy = fan_of_tracks(seed=0).filter(track_id="1-03").with_columns(track_id=pl.lit("copy"))
    import_files(workspace, [simulated_day(tmp_path / "monday.csv", 0, copy)])
    page.goto("/tracks?step=review")
    page.locator(".review-kinds").get_by_text("Duplicate").click()
    expect(page.locator(".step-prompt h3")).to_contain_text("Duplicate")
    press(page, "Shift+Enter", "Dropped")
    page.locator(".step-stage[aria-busy=false]").wait_for()
    page.keyboard.press("Shift+Enter")
    press(page, "Control+z", "Undone: drop")
    expect(page.get_by_text("There is nothing to mend")).to_have_count(0)


def test_the_scene_of_the_counts_follows_the_filter(page, workspace, tmp_path):
    import_files(workspace, [simulated_day(tmp_path / "monday.csv", 0)])
    workspace.labelling.set_timing("monday", "", 0, rate=10, start=None)
    page.goto("/tracks?step=counts&class=bus")
    expect(page.get_by_text("4 tracks counted")).to_be_visible()
    expect(page.locator(".scene-faded")).to_have_count(1)
    page.get_by_label("Class").first.click()
    page.get_by_role("option", name="car").click()
    expect(page.get_by_text("48 tracks counted")).to_be_visible()
    expect(page.locator(".scene-faded")).to_have_count(0)


def draw_a_line(page):
    page.get_by_role("button", name="Draw a line").click()
    expect(page.locator(".step-status")).to_contain_text("Click the two ends")
    for x in (200, 400):
        page.locator(".leaflet-container").click(position={"x": x, "y": 200})
    expect(page.get_by_label("Name of gate 1", exact=True)).to_be_focused()


def test_undo_takes_back_a_gate_that_was_just_drawn_unless_it_is_being_named(
    page, workspace, tmp_path
):
    import_files(workspace, [simulated_day(tmp_path / "monday.csv", 0)])
    page.goto("/tracks?step=gates")
    draw_a_line(page)
    press(page, "Control+z", "Undone")
    expect(page.get_by_text("No gates yet")).to_be_visible()

    draw_a_line(page)
    page.keyboard.type("x")
    page.keyboard.press("Control+z")
    expect(page.get_by_label("Name of gate 1", exact=True)).to_be_focused()
    expect(page.get_by_label("Name of gate 1", exact=True)).to_have_value("A")
