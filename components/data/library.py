"""The list of datasets, below any imports that are not finished."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ...core.workspace.importing.uploads import Upload, waiting_uploads
from ...core.workspace.store.datasets import Dataset
from ..shell.wiring import workspace
from ..widgets.icons import icon
from ..widgets.widget import attributes
from .state import PATH, is_importing, report_link, review_link
from .wording import SYMBOLS, contents, day_of


def layout(chosen: Dataset | None) -> Component:
    new = _row("plus", "Import data", "Drop files anywhere on this screen", PATH, chosen is None)
    waiting = [_waiting(upload) for upload in waiting_uploads(workspace())]
    datasets = [_dataset(dataset, chosen) for dataset in workspace().datasets.all()]
    rows = [
        new,
        *waiting,
        html.H2("Datasets"),
        *(datasets or [html.P("None yet.", className="hint")]),
    ]
    return html.Nav(rows, className="panel data-list", **attributes(aria_label="Datasets"))


def _waiting(upload: Upload) -> Component:
    state = "Importing…" if is_importing(upload.id) else "Not imported yet"
    return _row("upload", upload.draft.name, state, review_link(upload.id), False)


def _dataset(dataset: Dataset, chosen: Dataset | None) -> Component:
    note = f"{contents(dataset)} · {day_of(dataset.batches[-1].added)}"
    is_chosen = chosen is not None and chosen.id == dataset.id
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
