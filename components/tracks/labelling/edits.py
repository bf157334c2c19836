"""What the gallery asks of the server.

These are plain requests, sent one after another, because Dash drops a callback's call when a newer
one follows, and no key press may be lost. They name the very tracks that were on the screen.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from flask import Response

from ....core.analysis.tracks.inspection import likely_mistakes, typical_tracks
from ....core.drawing.captions import counted
from ....core.errors import InputError
from ....core.workspace.params import Params
from ....core.workspace.store.labels import GATES, LABELS, Labels
from ....core.workspace.track_query import TrackQuery
from ...shell.address import link
from ...shell.requests import read_request, respond
from ...shell.wiring import endpoints, workspace
from ..filters import Filter
from ..parts import kinds_of
from ..state import PATH
from . import summary
from .history import Question, replay, touched

URL = "/tracks/edits"
CHECKED_TRACKS = 60
LISTED_LABELS = 3
KEEP, REPLACE = 1, 2  # what may be agreed about a mixed card's other labels

Answer = dict[str, object]


@dataclass
class Asked:
    params: Params
    author: str
    version: str  # of the tracks, which a mend or a new recording renumbers
    filter: Params = field(default_factory=list)
    cards: list[list[int]] = field(default_factory=list)  # the tracks of each selected card
    label: str | None = None
    agreed: int | None = None  # from a `Question`

    @classmethod
    def read(cls) -> Self:
        asked = read_request(cls)
        count = len(workspace().tracks.tracks(asked.query.dataset))
        if asked.is_current and not all(0 <= track < count for track in asked.tracks):
            raise InputError("The request names tracks that are not there. Reload the page.")
        return asked

    @property
    def is_current(self) -> bool:
        return self.version == workspace().tracks.version(self.query.dataset).digest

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
    """A card that does not show one label for all its tracks loses none without a question."""
    known = workspace().tracks.known_labels(asked.query.dataset)
    tracks, present = asked.tracks, known.labels
    others = Counter(
        present[track] for track in tracks if present[track] not in (None, asked.label)
    )
    is_mixed = any(len({present[track] for track in card}) > 1 for card in asked.cards)
    if asked.label and others and is_mixed and asked.agreed is None:
        has_rest = any(present[track] is None for track in tracks)
        return {"question": _about_other_labels(others, has_rest)}
    if asked.agreed == KEEP:
        tracks = [track for track in tracks if present[track] is None]
    asked.labels.label([known.ids[track] for track in tracks], asked.label, asked.author)
    after = workspace().tracks.known_labels(asked.query.dataset)
    if asked.label is None and any(after.sources[track] == "gate" for track in tracks):
        return {"note": "A label from the gates stays. Type another, or change the gates."}
    return {}


def _about_other_labels(others: Counter[str | None], has_rest: bool) -> Question:
    listed = [f"“{label}” ({count:,})" for label, count in others.most_common(LISTED_LABELS)]
    more = ", …" if len(others) > LISTED_LABELS else "."
    text = f"Another label is on {counted(others.total(), 'track')} here: {', '.join(listed)}{more}"
    keep = {"Label only the rest": KEEP} if has_rest else {}
    return Question("Replace labels?", text, keep | {"Replace them": REPLACE})


def _accept(asked: Asked) -> Answer:
    ids = workspace().tracks.tracks(asked.query.dataset).ids.gather(asked.tracks)
    accepted = workspace().labelling.accept(asked.query.dataset, asked.author, ids)
    return {} if accepted else {"note": "Nothing is suggested here. Type a label."}


def _split(asked: Asked) -> Answer:
    workspace().tracks.split(asked.query, asked.cards, asked.author)
    return _grouping(asked)


def _merge(asked: Asked, description: str) -> Answer:
    workspace().tracks.merge(asked.query, asked.tracks, asked.author, description)
    return _grouping(asked)


def _check(asked: Asked) -> Answer:
    service, query = workspace().tracks, asked.query
    labels = service.label_of_each(query.dataset)
    worst = likely_mistakes(service.analysis(query), service.cell(query), labels, most=len(labels))
    shown = worst[Filter.from_params(asked.filter).keeps(query.dataset)[worst]]
    return {"tracks": shown[:CHECKED_TRACKS].tolist()}


def _edit_run(asked: Asked) -> Answer:
    service = workspace().tracks
    saved = service.cell(asked.query)
    cell = service.cell(replace(saved.query, run=None))
    if cell.hand_made and not np.array_equal(cell.groups, saved.groups) and not asked.agreed:
        text = (
            f"This run's cell has been edited, and now has {counted(cell.group_count, 'group')}. "
            f"The run's {saved.group_count:,} take their place. Undo brings them back."
        )
        return {"question": Question("Replace the cell's groups?", text, {"Replace them": REPLACE})}
    return {"url": link(PATH, service.restore(asked.query, asked.author).to_params())}


def _replay(asked: Asked, undo: bool) -> Answer:
    done = replay(asked.labels, asked.author, asked.agreed, undo)
    if isinstance(done, Question):
        return {"question": done}
    if done.edit is None or done.edit.scope == GATES or not asked.is_current:
        return {"note": done.note}
    service, scope = workspace().tracks, done.edit.scope
    if scope not in (LABELS, service.cell(asked.query).scope):
        return {"note": f"{done.note} That edit was made in another view."}
    tracks = service.tracks(asked.query.dataset).ids.is_in(list(touched(done.edit))).arg_true()
    answer = {"tracks": tracks.to_list(), "note": done.note}
    return answer | ({} if scope == LABELS else _grouping(asked))


def _grouping(asked: Asked) -> Answer:
    service = workspace().tracks
    cell = service.cell(asked.query)
    kept = Filter.from_params(asked.filter).keeps(asked.query.dataset)
    grouping = {
        "groups": cell.groups.tolist(),
        "keys": cell.colour_keys.tolist(),
        "typical": typical_tracks(service.analysis(asked.query), cell).tolist(),
        "hidden": np.flatnonzero(~kept).tolist(),
    }
    return {"grouping": grouping}


ACTIONS: dict[str, Callable[[Asked], Answer]] = {
    "open": _grouping,
    "label": _label,
    "accept": _accept,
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
    asked = Asked.read()
    result = ACTIONS[action](asked) if asked.is_current else {}
    if not asked.is_current:
        note = result.get("note", "The tracks have changed in another tab, so this view is new.")
        return respond({"isOutdated": True, "note": note})
    dataset, shortcuts = asked.query.dataset, asked.labels.shortcuts()
    labels, cell = workspace().labelling.labels(dataset), workspace().tracks.cell(asked.query)
    state = {
        "labels": labels.labels,
        "kinds": kinds_of(labels),
        "names": summary.commonest_first(labels),
        "shortcuts": shortcuts,
        "history": asked.labels.next_steps(asked.author),
        "children": summary.children_by_id(
            cell, labels, shortcuts, Filter.from_params(asked.filter)
        ),
    }
    return respond(result | state)
