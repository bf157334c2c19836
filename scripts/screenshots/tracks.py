"""The pictures of docs/tracks.md."""

from collections import Counter

from playwright.sync_api import Page, expect

from pathlens.core.io.tracks import read_labels
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import DEMO, add_track_demo
from pathlens.core.workspace.track_query import TrackQuery
from tests.support.labelling import settled, type_keys

from .pictures import save

KNOWN_LABELS = DEMO / "crossing-labels.csv"
TYPED_GROUPS = 7


def true_labels(workspace: Workspace, dataset: str) -> list[str]:
    """What the simulation calls most tracks of each group of the suggested cell."""
    known, cell = read_labels(KNOWN_LABELS), workspace.tracks.cell(TrackQuery(dataset))
    ids = workspace.tracks.tracks(dataset).ids
    groups = (ids.filter(cell.groups == group) for group in range(cell.group_count))
    return [Counter(known[track] for track in tracks).most_common(1)[0][0] for tracks in groups]


def tour(page: Page, workspace: Workspace) -> None:
    labels = true_labels(workspace, add_track_demo(workspace).id)
    page.goto("/tracks")
    expect(page.locator(".cells .thumbnail:not(.waiting)")).to_have_count(20)
    page.get_by_role("link", name="Label the suggested cell").click()
    type_keys(page, " " + "".join(f"{label}\n" for label in labels[:TYPED_GROUPS]))
    save(page, "tracks.jpg")

    type_keys(page, "".join(f"{label}\n" for label in labels[TYPED_GROUPS:]) + "?")
    page.emulate_media(color_scheme="dark")
    save(page, "tracks-check.jpg")

    page.emulate_media(color_scheme="light")
    page.locator("input[type=file]").set_input_files(KNOWN_LABELS)
    page.get_by_text("Imported").wait_for()
    settled(page)
    page.goto("/tracks")
    expect(page.locator(".cells").get_by_text("mislabelled")).to_have_count(20)
    save(page, "tracks-grid.jpg")
