"""The list of datasets, below any imports that are not finished."""

from typing import TypedDict

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ...core.workspace.importing.uploads import Upload, waiting_uploads
from ...core.workspace.store.datasets import Dataset
from ..shell.wiring import callback, workspace
from ..widgets.icons import icon
from ..widgets.widget import attributes
from .state import PATH, import_state, is_importing, report_link, review_link
from .wording import SYMBOLS, contents, day_of

ROWS, CLOCK = "data-list", "data-list-clock"
LISTED = "data-listed"  # a store of `Listed`

CHECK_EVERY_MS = 1000
NOTES: dict[str | None, str] = {"running": "Importing…", "failed": "The import failed"}


class Listed(TypedDict):
    chosen: str | None  # the id of the dataset whose report is shown
    importing: list[str]  # the ids of uploads


def layout(chosen: Dataset | None) -> list[Component]:
    listed = Listed(chosen=chosen.id if chosen else None, importing=_importing())
    label = attributes(aria_label="Datasets")
    return [
        html.Nav(_rows(listed["chosen"]), id=ROWS, className="panel data-list", **label),
        dcc.Interval(id=CLOCK, interval=CHECK_EVERY_MS, disabled=not listed["importing"]),
        dcc.Store(LISTED, data=dict(listed)),
    ]


@callback(
    Output(ROWS, "children"),
    Output(CLOCK, "disabled"),
    Output(LISTED, "data"),
    Input(CLOCK, "n_intervals"),
    State(LISTED, "data"),
    prevent_initial_call=True,
)
def follow_imports(_: int, listed: Listed) -> object:
    """Draw the list again when an import ends."""
    if (importing := _importing()) == listed["importing"]:
        return no_update
    return _rows(listed["chosen"]), not importing, {**listed, "importing": importing}


def _importing() -> list[str]:
    return [upload.id for upload in waiting_uploads(workspace()) if is_importing(upload.id)]


def _rows(chosen: str | None) -> list[Component]:
    new = _row("plus", "Import data", "Drop files anywhere on this screen", PATH, chosen is None)
    waiting = [_waiting(upload) for upload in waiting_uploads(workspace())]
    datasets = [_dataset(dataset, chosen) for dataset in workspace().datasets.all()]
    return [
        new,
        *waiting,
        html.H2("Datasets"),
        *(datasets or [html.P("None yet.", className="hint")]),
    ]


def _waiting(upload: Upload) -> Component:
    state = NOTES.get(import_state(upload.id), "Not imported yet")
    return _row("upload", upload.draft.name, state, review_link(upload.id), False)


def _dataset(dataset: Dataset, chosen: str | None) -> Component:
    note = f"{contents(dataset)} · {day_of(dataset.batches[-1].added)}"
    is_chosen = chosen == dataset.id
    return _row(SYMBOLS[dataset.kind], dataset.name, note, report_link(dataset.id), is_chosen)


def _row(symbol: str, title: str, note: str, href: str, is_current: bool) -> Component:
    words = [html.Strong(title, title=title), html.Span(note, className="hint")]
    row: Component = dmc.Anchor(
        [icon(symbol, 18), html.Span(words, className="data-words")],
        href=href,
        underline="never",
        **attributes(aria_current="page" if is_current else "false"),
    )
    return row
