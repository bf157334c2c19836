"""What the gallery asks of the server.

These are plain requests, sent one after another, because Dash drops a callback's call when a newer
one follows, and no key press may be lost. They name the very tracks that were on the screen.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
from flask import Response, request

from ....core.analysis.tracks.inspection import likely_mistakes, typical_tracks
from ....core.drawing.captions import counted
from ....core.errors import InputError
from ....core.workspace.params import Params
from ....core.workspace.store.labels import LABELS, Labels
from ....core.workspace.store.marks import UndoStep
from ....core.workspace.track_query import TrackQuery
from ...shell.address import link
from ...shell.wiring import endpoints, workspace
from ..state import PATH
from . import summary

URL = "/tracks/edits"
CHECKED_TRACKS = 60

Answer = dict[str, object]


@dataclass(frozen=True)
class Question:
    """An answer that changes nothing. On a yes, the gallery asks again with `agreed`."""

    title: str
    text: str
    yes: str
    agreed: int


@dataclass
class Asked:
    params: Params
    author: str
    cards: list[list[int]] = field(default_factory=list)  # the tracks of each selected card
    label: str | None = None
    agreed: int | None = None  # from a `Question`

    @classmethod
    def read(cls) -> Self:
        try:
            asked = msgspec.json.decode(request.data, type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"The request cannot be read: {error}. Reload the page.") from None
        count = len(workspace().tracks.tracks(asked.query.dataset))
        if not all(0 <= track < count for track in asked.tracks):
            raise InputError("The request names tracks that are not there. Reload the page.")
        return asked

    @cached_property
    def query(self) -> TrackQuery:
        return TrackQuery.from_params(self.params)

    @property
    def tracks(self) -> list[int]:
        return [track for card in self.cards for track in card]

    @property
    def labels(self) -> Labels:
        return workspace().tracks.labels(self.query.dataset)


def _label(asked: Asked) -> Answer:
    ids = workspace().tracks.tracks(asked.query.dataset).ids.gather(asked.tracks)
    asked.labels.label(ids, asked.label, asked.author)
    return {}


def _split(asked: Asked) -> Answer:
    workspace().tracks.split(asked.query, asked.cards, asked.author)
    return _grouping(asked)


def _merge(asked: Asked, description: str) -> Answer:
    workspace().tracks.merge(asked.query, asked.tracks, asked.author, description)
    return _grouping(asked)


def _check(asked: Asked) -> Answer:
    service, query = workspace().tracks, asked.query
    labels = service.label_of_each(query.dataset)
    worst = likely_mistakes(service.analysis(query), service.cell(query), labels, CHECKED_TRACKS)
    return {"tracks": worst.tolist()}


def _edit_run(asked: Asked) -> Answer:
    service = workspace().tracks
    saved = service.cell(asked.query)
    cell = service.cell(replace(saved.query, run=None))
    if cell.hand_made and not np.array_equal(cell.groups, saved.groups) and not asked.agreed:
        text = (
            f"This run's cell has been edited, and now has {counted(cell.group_count, 'group')}. "
            f"The run's {saved.group_count:,} take their place. Undo brings them back."
        )
        return {"question": Question("Replace the cell's groups?", text, "Replace them", 1)}
    return {"url": link(PATH, service.restore(asked.query, asked.author).to_params())}


def _about_another_tab(step: UndoStep, action: str) -> Question:
    edit = step.edit
    when = edit.made and f" on {datetime.fromisoformat(edit.made).astimezone():%Y-%m-%d at %H:%M}"
    text = (
        f"“{edit.description}” changed {counted(len(edit.marks), 'track')}{when or ''}. "
        "It comes from another tab, open or closed, or from importing the dataset."
    )
    return Question(f"{action} an edit from elsewhere?", text, f"{action} it", step.id)


def _replay(asked: Asked, undo: bool) -> Answer:
    action, verb = ("Undo", "Undone") if undo else ("Redo", "Redone")
    labels = asked.labels
    if (edit := (labels.undo if undo else labels.redo)(asked.author, asked.agreed)) is None:
        if step := labels.next_step(asked.author, undo):
            return {"question": _about_another_tab(step, action)}
        return {"tracks": [], "note": "Nothing to do."}
    service = workspace().tracks
    if edit.scope not in (LABELS, service.cell(asked.query).scope):
        return {"tracks": [], "note": f"{verb}: {edit.description}, in another cell."}
    touched = np.flatnonzero(service.tracks(asked.query.dataset).ids.is_in(list(edit.marks)))
    answer = {"tracks": touched.tolist(), "note": f"{verb}: {edit.description}."}
    return answer | ({} if edit.scope == LABELS else _grouping(asked))


def _grouping(asked: Asked) -> Answer:
    service = workspace().tracks
    cell = service.cell(asked.query)
    grouping = {
        "groups": cell.groups.tolist(),
        "keys": cell.colour_keys.tolist(),
        "typical": typical_tracks(service.analysis(asked.query), cell).tolist(),
    }
    return {"grouping": grouping}


ACTIONS: dict[str, Callable[[Asked], Answer]] = {
    "open": _grouping,
    "label": _label,
    "split": _split,
    "merge": lambda asked: _merge(asked, "merge"),
    "move": lambda asked: _merge(asked, "move"),
    "check": _check,
    "edit": _edit_run,
    "undo": lambda asked: _replay(asked, undo=True),
    "redo": lambda asked: _replay(asked, undo=False),
}


@endpoints.post(f"{URL}/<any({', '.join(ACTIONS)}):action>")
def answer(action: str) -> Response:
    """Every answer brings the labels as they are on disk, with those of other tabs."""
    asked, service = Asked.read(), workspace().tracks
    result = ACTIONS[action](asked)
    dataset, cell = asked.query.dataset, service.cell(asked.query)
    labels, shortcuts = service.label_of_each(dataset), asked.labels.shortcuts()
    state = {
        "labels": labels,
        "shortcuts": shortcuts,
        "history": asked.labels.next_steps(asked.author),
        "children": summary.children_by_id(dataset, cell, labels, shortcuts),
    }
    content = msgspec.json.encode(result | state, enc_hook=lambda part: part.to_plotly_json())
    return Response(content, mimetype="application/json")
