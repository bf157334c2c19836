"""Importing labels that are already known. It asks before it replaces any."""

import secrets
from collections import Counter
from collections.abc import Mapping
from typing import TypedDict

import dash_mantine_components as dmc
from dash import Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.io.tracks import fitting_labels
from ...shell.messages import notify
from ...shell.wiring import callback, workspace
from ...widgets.file_picker import ChosenFile, FilePicker, on_disk
from ...widgets.widget import STAYS_MOUNTED, attributes
from ..state import AUTHOR, DATASET, IMPORTED

PICKER = FilePicker("tracks")
NOTE = "tracks-label-note"
DIALOG, QUESTION, WAITING = "tracks-label-dialog", "tracks-label-question", "tracks-label-waiting"
CANCEL, KEEP, REPLACE = "tracks-label-cancel", "tracks-label-keep", "tracks-label-replace"
LISTED_CHANGES = 5


class Waiting(TypedDict):
    """An import that waits for an answer."""

    labels: dict[str, str]
    accepted: list[str]  # the tracks whose label was an accepted suggestion
    note: str


def layout() -> Component:
    upload = PICKER.layout("upload", "Import known labels")
    hint = "From a table of track id and label. Each cell then counts its mislabelled tracks."
    note = html.P(hint, id=NOTE, className="hint")
    return html.Div([upload, note, _dialog(), dcc.Store(WAITING)], className="known-labels")


def _dialog() -> Component:
    answers = [
        dmc.Button("Cancel", id=CANCEL, variant="default", **attributes(data_autofocus="true")),
        dmc.Button("Keep them, add the rest", id=KEEP, variant="default"),
        dmc.Button("Replace them", id=REPLACE),
    ]
    dialog: Component = dmc.Modal(
        [html.Div(id=QUESTION), dmc.Group(answers, justify="end", gap="xs", mt="md")],
        id=DIALOG,
        title="Replace labels?",
        size=480,
        **STAYS_MOUNTED,
    )
    return dialog


@callback(
    Output(IMPORTED, "data"),
    Output(NOTE, "children"),
    Output(DIALOG, "opened"),
    Output(QUESTION, "children"),
    Output(WAITING, "data"),
    Input(PICKER.file, "data"),
    State(DATASET, "data"),
    State(AUTHOR, "data"),
    prevent_initial_call=True,
)
def import_file(file: ChosenFile, dataset: str, author: str) -> tuple[object, ...]:
    with on_disk(file) as path:
        found = fitting_labels(workspace().tracks.tracks(dataset), path)
    waiting = Waiting(labels=found.labels, accepted=sorted(found.accepted), note=found.note)
    if present := workspace().tracks.labels(dataset).differing_from(found.labels):
        return no_update, no_update, True, _question(present, waiting), waiting
    _import(dataset, waiting, author, replacing=False)
    return secrets.token_hex(4), found.note, False, None, None


def _question(present: Mapping[str, str], waiting: Waiting) -> list[Component]:
    changes = Counter((label, waiting["labels"][track]) for track, label in present.items())
    rows = [
        dmc.ListItem(f"“{old}” to “{new}”: {counted(count, 'track')}")
        for (old, new), count in changes.most_common(LISTED_CHANGES)
    ]
    if len(changes) > LISTED_CHANGES:
        rows.append(dmc.ListItem(f"and {counted(len(changes) - LISTED_CHANGES, 'other change')}"))
    return [
        dmc.Text(f"This would change the label of {counted(len(present), 'track')}.", size="sm"),
        dmc.List(rows, size="sm", my="xs"),
        html.P(waiting["note"], className="hint"),
    ]


@callback(
    Output(IMPORTED, "data", allow_duplicate=True),
    Output(NOTE, "children", allow_duplicate=True),
    Output(DIALOG, "opened", allow_duplicate=True),
    [Input(button, "n_clicks") for button in (CANCEL, KEEP, REPLACE)],
    State(WAITING, "data"),
    State(DATASET, "data"),
    State(AUTHOR, "data"),
    prevent_initial_call=True,
)
def answer(
    _cancel: int, _keep: int, _replace: int, waiting: Waiting | None, dataset: str, author: str
) -> tuple[object, object, bool]:
    if waiting is None or ctx.triggered_id == CANCEL:
        return no_update, no_update, False
    _import(dataset, waiting, author, replacing=ctx.triggered_id == REPLACE)
    return secrets.token_hex(4), waiting["note"], False


def _import(dataset: str, waiting: Waiting, author: str, *, replacing: bool) -> None:
    done = workspace().tracks.import_labels(
        dataset, waiting["labels"], author, replacing=replacing, accepted=set(waiting["accepted"])
    )
    lines = [f"Imported {counted(done.taken, 'label')}."]
    if done.differing and replacing:
        lines.append(f"{done.differing:,} replaced another; Undo in a cell brings those back.")
    elif done.differing:
        lines.append(f"{counted(done.differing, 'track')} kept another label.")
    notify(" ".join(lines))
