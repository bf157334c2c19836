"""The pictures of docs/tracks.md."""

from collections import Counter

from playwright.sync_api import Page, expect

from pathlens.core.io.tracks import read_labels
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import DEMO, add_track_demo
from pathlens.core.workspace.track_query import TrackQuery
from tests.support.labelling import type_keys

from .pictures import save

KNOWN_LABELS = DEMO / "crossing-labels.csv"
TYPED_GROUPS = 7


def true_labels(workspace: Workspace, dataset: str) -> list[str]:
    """What the simulation calls most tracks of each group of the suggested cell."""
    known, cell = read_labels(KNOWN_LABELS), workspace.tracks.cell(TrackQuery(dataset))
    ids = workspace.tracks.tracks(dataset).ids
    groups = (ids.filter(cell.groups == group) for group in range(cell.group_count))
    return [Counter(known[track] for track in tracks).most_common(1)[0][0] for tracks in groups]


def open_step(page: Page, name: str) -> None:
    page.get_by_role("navigation", name="Steps").get_by_role("link", name=name).click()
    expect(page.locator("[aria-current=step]")).to_have_text(name)


def tour(page: Page, workspace: Workspace) -> None:
    dataset = add_track_demo(workspace).id
    labels = true_labels(workspace, dataset)
    page.goto("/tracks?step=gates")
    page.get_by_role("button", name="Suggest gates").click()
    page.locator(".gate-name span").first.click()
    save(page, "tracks-gates.jpg")
    page.goto("/tracks?step=counts&every=5min")
    page.locator(".counts-chart .bars").first.wait_for()
    save(page, "tracks-counts.jpg")
    workspace.tracks.labels(dataset).set_gates([], "")

    page.goto("/tracks")
    expect(page.locator(".cells .thumbnail:not(.waiting)")).to_have_count(20)
    page.get_by_role("link", name="Label the suggested cell").click()
    type_keys(page, " " + "".join(f"{label}\n" for label in labels[:TYPED_GROUPS]))
    save(page, "tracks.jpg")

    open_step(page, "Suggest")
    page.locator(".step-prompt h3").wait_for()
    save(page, "tracks-suggest.jpg")
    page.go_back()

    type_keys(page, "".join(f"{label}\n" for label in labels[TYPED_GROUPS:]) + "?")
    page.emulate_media(color_scheme="dark")
    save(page, "tracks-check.jpg")

    page.emulate_media(color_scheme="light")
    workspace.tracks.import_labels(dataset, read_labels(KNOWN_LABELS), replacing=True)
    page.goto("/tracks")
    expect(page.locator(".cells").get_by_text("mislabelled")).to_have_count(20)
    save(page, "tracks-grid.jpg")
