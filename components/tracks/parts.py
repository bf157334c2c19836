"""Pieces that the grid and the open cell both show."""

from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from ...core.tracks.grouping.grid import Cell, mislabelled
from ...core.workspace.store.datasets import Dataset
from ..shell.wiring import workspace
from ..widgets.controls.cell_sliders import block_unit, short
from ..widgets.widget import attributes

LabelOfEach = Sequence[str | None]


def cell_name(dataset: str, w: float, alpha: float) -> str:
    return f"w {short(w)}{block_unit(dataset)} · α {short(alpha)}"


def mislabelled_count(cell: Cell, labels: LabelOfEach) -> int | None:
    """How many tracks differ from their group's label. None with fewer than two labels."""
    is_telling = len(set(labels) - {None}) > 1
    return mislabelled(cell.groups, np.array(labels, object)) if is_telling else None


def labelled_bar(labels: LabelOfEach) -> Component:
    total = len(labels)
    done = total - labels.count(None)
    words = [
        html.Span(f"{done:,} of {total:,} tracks labelled"),
        html.Strong(f"{100 * done // total}%"),
    ]
    bar = html.Progress(value=str(done), max=total, **attributes(aria_label="Tracks labelled"))
    return html.Div([html.Div(words), bar], className="labelled-bar")


def picture_note(dataset: Dataset) -> Component | None:
    if not dataset.background or workspace().tracks.sketch(dataset.id).is_on_picture:
        return None
    text = "The picture is left out: the tracks do not lie on it, so they are not in its pixels."
    return html.P(text, className="hint")
