import re
from collections import Counter
from contextlib import contextmanager

import av
import pytest
from PIL import Image
from playwright.sync_api import expect

from pathlens.core.io.tracks import read_tracks
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.track_query import TrackQuery
from support.dashboard import PATIENCE_MS, serious_violations, serving, watch_for_faults
from support.files import fan_of_tracks
from support.labelling import drag_alpha, settled, type_keys

PICTURE = Image.new("RGB", (600, 600), "tan")
CELL = "/tracks?dataset=scene&clusters=4"
FOUR_GROUPS = TrackQuery("scene", clusters=4)


@pytest.fixture
def workspace(tmp_path):
    """Four directions of twelve tracks each, on a picture."""
    workspace = Workspace(tmp_path / "workspace")
    fan_of_tracks().write_csv(tmp_path / "scene.csv")
    PICTURE.save(tmp_path / "scene.png")
    import_files(workspace, [tmp_path / "scene.csv"], background=tmp_path / "scene.png")
    return workspace


@pytest.fixture
def cell(page):
    page.goto(CELL)
    settled(page)
    return page


def labels_by_group(workspace, groups=None):
    groups = workspace.tracks.cell(FOUR_GROUPS).groups if groups is None else groups
    found = [set() for _ in range(groups.max() + 1)]
    for group, label in zip(groups, workspace.tracks.label_of_each("scene"), strict=True):
        found[group].add(label)
    return found


def sizes(page):
    settled(page)
    return [int(text.split()[0]) for text in page.locator(".card-name").all_inner_texts()]


def exported(page, item, folder):
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as started:
        page.get_by_role("menuitem", name=item).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return read_tracks(path)


@contextmanager
def started_afresh(browser, folder):
    with serving(Workspace(folder)) as url, browser.new_context(base_url=url) as context:
        context.set_default_timeout(PATIENCE_MS)
        faults = watch_for_faults(context, url)
        yield context.new_page()
        assert faults == []


def test_from_the_grid_to_labels_that_outlive_a_restart_to_an_export(browser, workspace, tmp_path):
    with started_afresh(browser, workspace.path) as page:
        page.goto("/")
        expect(page.locator(".cells .thumbnail:not(.waiting)")).to_have_count(20)
        assert serious_violations(page) == []
        page.locator(".cells").get_by_role("link", name="4 groups").first.click()
        type_keys(page, " straight\n1\n=turn\n")
        assert serious_violations(page) == []
        view = page.url.partition("?")[2]

    with started_afresh(browser, workspace.path) as page:
        page.goto(f"/tracks?{view}")
        expect(page.locator(".card .kind-given")).to_have_text(["straight", "straight", "=turn"])
        expect(page.get_by_text("36 of 48 tracks labelled")).to_be_visible()
        page.get_by_role("option").nth(1).click()
        page.keyboard.press("Shift+ArrowRight")
        for file in ("selected.csv", "selected.txt", "selected.zip", "selected.xml"):
            again = exported(page, file, tmp_path)
            assert Counter(again.labels.values()) == {"straight": 12, "=turn": 12}
        assert exported(page, "labelled.csv", tmp_path).labels == (
            workspace.tracks.labels("scene").all()
        )


def test_keys_typed_ahead_of_a_slow_server_all_land_in_turn(cell, workspace):
    groups, held = workspace.tracks.cell(FOUR_GROUPS).groups, []
    cell.route("**/edits/label", lambda route: held.append(route), times=1)
    cell.keyboard.type(" <b>007</b>\nbus 2/3\n/1\n2\n12\n5\n")
    cell.wait_for_timeout(100)
    assert workspace.tracks.labels("scene").all() == {}
    held[0].continue_()
    settled(cell)
    bold, bus = "<b>007</b>", "bus 2/3"
    assert labels_by_group(workspace, groups) == [{bold}, {bus}, {bold, bus}, {"12"}]
    expect(cell.locator(".card-label").first).to_have_text(bold)
    expect(cell.locator(".label-list button").first).to_contain_text(bold)


def test_keys_do_what_was_meant_and_no_label_is_lost_unasked(cell, workspace):
    groups, cards = workspace.tracks.cell(FOUR_GROUPS).groups, cell.locator(".card")
    expect(cell.locator(".card-number")).to_have_text([f"Group {n}" for n in (1, 2, 3, 4)])
    cards.nth(0).click()
    cell.keyboard.type("bu")
    cards.nth(1).click()
    cell.keyboard.type("car\n1")
    expect(cell.locator(".card .kind-given")).to_have_text(["car", "car"])
    type_keys(cell, "12\n\nbus\n")
    cell.keyboard.press("Escape")
    cell.keyboard.type("c")
    cell.keyboard.press("Tab")
    expect(cell.get_by_role("dialog")).to_contain_text("1 track here: “bus”")
    cell.get_by_role("button", name="Label only the rest").click()
    settled(cell)
    assert labels_by_group(workspace, groups) == [{"bus", "car"}, {"car"}, {"car"}, {"12"}]

    workspace.tracks.labels("scene").label(workspace.tracks.tracks("scene").ids, "van", "another")
    cell.keyboard.press("Control+z")
    expect(cell.get_by_text("Nothing to undo: another tab has overruled")).to_be_visible()


def test_groups_are_split_merged_and_moved_and_undo_outlives_a_reload(cell):
    cell.keyboard.type(" /")
    assert len(sizes(cell)) == 5
    cell.keyboard.press("Shift+ArrowRight")
    cell.keyboard.press("Shift+ArrowRight")
    cell.keyboard.type("+")
    assert sizes(cell) == [24, 12, 12]
    cell.keyboard.type("\n>")
    cell.keyboard.press("End")
    cell.keyboard.press("Enter")
    assert sizes(cell) == [23, 12, 13]

    expect(cell).to_have_url(re.compile("group=2"))
    cell.reload()
    expect(cell.get_by_role("option", selected=True)).to_contain_text("13 tracks")
    for _ in range(3):
        cell.keyboard.press("Control+z")
    assert sizes(cell) == [12] * 4
    cell.get_by_role("button", name="Redo").click()
    assert len(sizes(cell)) == 5


def test_a_key_labels_the_tracks_on_screen_whatever_another_tab_did(cell, workspace):
    groups = workspace.tracks.cell(FOUR_GROUPS).groups
    other = cell.context.new_page()
    other.goto(CELL)
    type_keys(other, " /east\n")
    cell.get_by_role("option").last.click()
    type_keys(cell, "west\n")
    assert labels_by_group(workspace, groups) == [{"east", None}, {None}, {None}, {"west"}]
    cell.evaluate("dispatchEvent(new Event('focus'))")
    assert len(sizes(cell)) == 5


def test_labels_outlive_the_sliders_and_the_selection_does_not(cell, workspace):
    type_keys(cell, " east\n")
    drag_alpha(cell, 1)
    expect(cell).to_have_url(re.compile("alpha=100"))
    type_keys(cell, "1\n")
    expect(cell.get_by_text("Select a card first")).to_be_visible()
    expect(cell.get_by_text("12 of 48 tracks labelled")).to_be_visible()

    cell.get_by_role("tab", name="Advanced").click()
    cell.get_by_label("Preset").first.click()
    cell.get_by_role("option", name="As published").click()
    expect(cell).to_have_url(re.compile("alpha=100&preset=published"))
    cell.get_by_role("button", name="Save run").click()
    cell.get_by_label("Name of the run").press_sequentially("coarse\n")
    expect(cell.get_by_text("Saved “coarse”")).to_be_visible()
    assert ("preset", "published") in workspace.runs.get("coarse").params
    cell.go_back()
    expect(cell.get_by_label("Preset").first).to_have_value("Default")


def test_known_labels_score_the_cells_and_check_finds_the_wrong_one(page, workspace, tmp_path):
    known = {track: f"way {track[0]}" for track in workspace.tracks.tracks("scene").ids}
    known |= {"2-05": "way 0", "stranger": "way 9"}
    rows = ["track_id,label", *map(",".join, known.items())]
    (tmp_path / "known.csv").write_text("\n".join(rows))
    page.emulate_media(color_scheme="dark")
    page.goto("/tracks")
    page.locator("input[type=file]").set_input_files(tmp_path / "known.csv")
    expect(page.get_by_text("Imported 48 labels.")).to_be_visible()
    expect(page.locator(".known-labels")).to_contain_text("'stranger', left out: 1")
    page.get_by_text("Most different").click()
    expect(page.locator(".few-cells").get_by_text("mislabelled")).to_have_count(6)

    page.goto(CELL)
    expect(page.locator(".headline")).to_contain_text("1 mislabelled")
    page.get_by_role("tab", name="Quality").click()
    expect(page.get_by_text("Silhouette")).to_be_visible()
    type_keys(page, "?")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Track 2-05")
    assert serious_violations(page) == []
    type_keys(page, "way 2\n")
    expect(page.locator(".headline")).not_to_contain_text("mislabelled")


def test_an_import_asks_before_it_replaces_and_is_undone_after_its_tab_closes(
    cell, workspace, tmp_path
):
    labels = workspace.tracks.labels("scene")
    type_keys(cell, " typed\n")
    typed = labels.all()
    known = dict.fromkeys(workspace.tracks.tracks("scene").ids, "known")
    (tmp_path / "known.csv").write_text("\n".join(["id,label", *map(",".join, known.items())]))
    for answer, after in [("Cancel", typed), ("Keep them", known | typed), ("Replace them", known)]:
        cell.locator("input[type=file]").set_input_files(tmp_path / "known.csv")
        expect(cell.get_by_role("dialog")).to_contain_text("“typed” to “known”: 12 tracks")
        cell.get_by_role("button", name=answer).click()
        expect(cell.get_by_role("dialog")).to_be_hidden()
        assert labels.all() == after

    later = cell.context.new_page()
    cell.close()
    later.goto(CELL)
    settled(later)
    for answer, after in [("Cancel", known), ("Undo it", known | typed)]:
        later.keyboard.press("Control+z")
        expect(later.get_by_role("dialog")).to_contain_text("“import labels” changed 12 tracks")
        assert serious_violations(later) == []
        later.get_by_role("button", name=answer).click()
        settled(later)
        assert labels.all() == after


def test_a_copy_of_a_tab_asks_before_it_undoes_the_first_tabs_edit(cell):
    type_keys(cell, " east\n")
    with cell.expect_popup() as opened:
        cell.evaluate("void open(location.href)")
    settled(opened.value)
    opened.value.keyboard.press("Control+z")
    expect(opened.value.get_by_role("dialog")).to_contain_text("label east")


def test_a_run_opens_as_saved_and_is_edited_in_its_cell(cell, workspace):
    workspace.tracks.save_run("four", FOUR_GROUPS)
    cell.keyboard.type(" /")
    assert len(sizes(cell)) == 5
    cell.goto("/runs")
    cell.get_by_role("link", name="Compare").last.click()
    expect(cell.get_by_label("Pane A", exact=True)).to_contain_text("4 groups")
    expect(cell.get_by_label("Pane A", exact=True).get_by_role("heading")).to_have_text("four")
    cell.go_back()
    cell.get_by_role("link", name="Open").click()
    type_keys(cell, " /")
    expect(cell.get_by_text("A saved run keeps its groups")).to_be_visible()
    assert sizes(cell) == [12] * 4

    cell.get_by_role("button", name="Edit these groups").click()
    cell.get_by_role("button", name="Replace them").click()
    expect(cell).not_to_have_url(re.compile("run="))
    expect(cell.locator(".saved-run")).to_have_count(0)
    assert sizes(cell) == [12] * 4
    cell.keyboard.press("Control+z")
    assert len(sizes(cell)) == 5


def test_a_click_on_the_scene_picks_the_group_there(cell, workspace):
    box = cell.locator(".scene .leaflet-tile-pane img").bounding_box()
    cell.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.8)
    type_keys(cell, "down\n")
    assert {track[0] for track in workspace.tracks.labels("scene").all()} == {"1"}


def test_a_failed_edit_is_told_and_drops_the_keys_behind_it(cell, workspace, faults):
    held = []
    cell.route("**/edits/split", lambda route: held.append(route))
    cell.keyboard.type(" /1\n2\n")
    cell.wait_for_timeout(100)
    held[0].abort()
    expect(cell.get_by_text("pathlens does not answer")).to_be_visible()
    settled(cell)
    assert workspace.tracks.labels("scene").all() == {}
    faults.clear()


def test_cards_show_key_frames_from_a_video(page, workspace, tmp_path):
    with av.open(tmp_path / "scene.mp4", "w") as video:
        stream = video.add_stream("mpeg4", 10, width=600, height=600)
        for frame in [*[av.VideoFrame.from_image(PICTURE) for _ in range(75)], None]:
            video.mux(stream.encode(frame))
    import_files(workspace, [tmp_path / "scene.csv"], video=tmp_path / "scene.mp4", name="filmed")
    page.goto("/tracks?dataset=filmed&clusters=4")
    expect(page.locator(".card-frames img").first).to_have_js_property("naturalHeight", 96)
