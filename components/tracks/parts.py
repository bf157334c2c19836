"""Pieces that the grid and the open cell both show."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from ...core.tracks.counts import write_times
from ...core.tracks.grouping.grid import Cell, mislabelled
from ...core.tracks.labelling.camera import View
from ...core.tracks.labelling.labels import TrackLabels
from ...core.workspace.store.datasets import Dataset
from ..shell.wiring import workspace
from ..widgets.controls.cell_sliders import block_unit, short

LabelOfEach = Sequence[str | None]

# The kinds of label, as `TrackLabels.tally` names them. Each has a look of its own in tracks.css.
KNOWN = {"given": "given", "gate": "by gates", "accepted": "accepted"}
KINDS = KNOWN | {"sure": "suggested", "doubtful": "doubtful"}


def cell_name(dataset: str, w: float, alpha: float) -> str:
    return f"w {short(w)}{block_unit(dataset)} · α {short(alpha)}"


def time_text(seconds: float, zone: str) -> str:
    text: str = write_times(np.array([seconds]), zone)[0]
    return text.replace("T", " ")


def mislabelled_count(cell: Cell, labels: LabelOfEach) -> int | None:
    """How many tracks differ from their group's label. None with fewer than two labels."""
    is_telling = len(set(labels) - {None}) > 1
    return mislabelled(cell.groups, np.array(labels, object)) if is_telling else None


def kinds_of(labels: TrackLabels) -> list[str | None]:
    return [
        ("doubtful" if is_doubtful else "sure") if source == "suggested" else source
        for source, is_doubtful in zip(labels.sources, labels.is_doubtful.tolist(), strict=True)
    ]


def badge(text: str, kind: str) -> Component:
    return html.Span(text, className=f"label-badge kind-{kind}")


def labelled_bar(kind_of_each: Sequence[str | None]) -> Component:
    """How many tracks have each kind of label. It is also the key to how those look."""
    total, tally = len(kind_of_each), Counter(kind_of_each)
    done = sum(tally[kind] for kind in KNOWN)
    words = [
        html.Span(f"{done:,} of {total:,} tracks labelled"),
        html.Strong(f"{100 * done // total}%"),
    ]
    kinds = [kind for kind in KINDS if tally[kind]]
    shares = [
        html.Span(className=f"kind-{kind}", style={"width": f"{tally[kind] / total:.2%}"})
        for kind in kinds
    ]
    key = [badge(f"{tally[kind]:,} {KINDS[kind]}", kind) for kind in kinds]
    rows = [
        html.Div(words),
        html.Div(shares, className="labelled-shares"),
        html.Div(key, className="labelled-key"),
    ]
    return html.Div(rows, className="labelled-bar")


def moved_camera_notes(dataset: str) -> list[Component]:
    """A note on the latest recording whose camera had moved, if there is one."""
    moved = [one for one in workspace().tracks.tracks(dataset).all_recordings if any(one.shift)]
    return [
        html.P(
            [html.Strong(f"{one.name}. "), View("moved", one.shift).message],
            className="camera-note",
        )
        for one in moved[-1:]
    ]


def picture_note(dataset: Dataset) -> Component | None:
    if not dataset.background or workspace().tracks.sketch(dataset.id).is_on_picture:
        return None
    text = "The picture is left out: the tracks do not lie on it, so they are not in its pixels."
    return html.P(text, className="hint")
