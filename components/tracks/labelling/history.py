"""Undo and redo, and saying truly what they did."""

from dataclasses import dataclass
from datetime import datetime

from ....core.drawing.captions import counted
from ....core.workspace.store.labels import LABELS, Labels
from ....core.workspace.store.marks import Edit, UndoStep


@dataclass(frozen=True)
class Question:
    """An answer that changes nothing. The browser asks again, with an answer's number `agreed`."""

    title: str
    text: str
    answers: dict[str, int]


@dataclass(frozen=True)
class Replayed:
    note: str
    edit: Edit | None = None  # as far as it changed anything


def replay(labels: Labels, author: str, agreed: int | None, undo: bool) -> Question | Replayed:
    action, done = ("Undo", "Undone") if undo else ("Redo", "Redone")
    if (step := labels.next_step(author, undo)) is None:
        return Replayed(f"Nothing to {action.lower()}.")
    if (edit := (labels.undo if undo else labels.redo)(author, agreed)) is None:
        return _about_another_tab(step, action)
    if not (changed := touched(edit)):
        text = f"Nothing to {action.lower()}: another tab has overruled “{edit.description}”."
        return Replayed(text)
    overruled = len(touched(step.edit) - changed)
    rest = f", but for {counted(overruled, 'track')} that another tab changed" if overruled else ""
    return Replayed(f"{done}: {edit.description}{rest}.", edit)


def touched(edit: Edit) -> set[str]:
    """The keys of an edit's marks. For labels and groups, those are track ids."""
    return set(edit.marks).union(*edit.others.values())


def _about_another_tab(step: UndoStep, action: str) -> Question:
    edit = step.edit
    what = f"changed {counted(len(touched(edit)), 'track')}" if edit.scope == LABELS else "was done"
    when = edit.made and f" on {datetime.fromisoformat(edit.made).astimezone():%Y-%m-%d at %H:%M}"
    text = (
        f"“{edit.description}” {what}{when or ''}. "
        "It comes from another tab, open or closed, or from importing the dataset."
    )
    return Question(f"{action} an edit from elsewhere?", text, {f"{action} it": step.id})
