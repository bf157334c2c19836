"""What the analyst says about a camera's tracks: labels, groups, gates, mends and timing.

Each is a scope of marks. Labels belong to the whole dataset, so they outlive any change of w or
alpha. The scope of hand-made groups is one cell of the grid.
"""

import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

import msgspec

from ...records import to_json
from ...tracks.labelling.gates import Gate
from ...tracks.review.mends import Mend
from .datasets import checked_name
from .marks import Marks

# The scopes. Accepting a suggestion is an edit of the labels that changes only `_ACCEPTED`.
LABELS, GATES, MENDS, DISMISSED, TIMING = "labels", "gates", "mends", "dismissed", "timing"
_ACCEPTED = "accepted"
_SHORTCUTS = "digits"  # maps a digit key to its label
DIGITS = tuple("123456789")

RateAndStart = tuple[float | None, float | None]


class Labels(Marks):
    """`author` is whoever may undo an edit: a tab."""

    def all(self) -> dict[str, str]:
        """The labels that were given, by track id."""
        return self._read(LABELS)

    def accepted(self) -> dict[str, str]:
        """The suggestions that were accepted, by track id."""
        return self._read(_ACCEPTED)

    def shortcuts(self) -> dict[str, str]:
        """The label that each digit stands for. A label keeps its digit while any track has it."""
        return self._read(_SHORTCUTS)

    def label(self, track_ids: Iterable[str], label: str | None, author: str) -> None:
        """Give tracks a label, or take theirs away, be it given or accepted."""
        text = checked_name(label) if label and label.strip() else None
        marks = dict.fromkeys(track_ids, text)
        scopes = {LABELS: marks, _ACCEPTED: dict.fromkeys(marks)}
        self._edit(f"label {text}" if text else "clear label", scopes, author)

    def label_each(
        self,
        labels: Mapping[str, str],
        author: str,
        replacing: bool = True,
        accepted: Container[str] = (),
    ) -> None:
        """Give each track its label. Unless `replacing`, a labelled track keeps its own.

        The labels of the `accepted` tracks are stored as accepted suggestions.
        """
        made = {track: label for track, label in labels.items() if track in accepted}
        given: dict[str, str | None] = {t: label for t, label in labels.items() if t not in made}
        given |= dict.fromkeys(self.differing_from(made))  # or those would overrule the new ones
        self._edit("import labels", {LABELS: given, _ACCEPTED: made}, author, replacing)

    def accept(self, suggestions: Mapping[str, str | None], author: str) -> None:
        self._edit("accept suggestions", {LABELS: {}, _ACCEPTED: suggestions}, author)

    def differing_from(self, labels: Mapping[str, str]) -> dict[str, str]:
        """The present labels that these would replace."""
        return {track: old for track, old in self.all().items() if labels.get(track, old) != old}

    def regroup(
        self, cell: str, groups: Sequence[Iterable[str]], description: str, author: str
    ) -> None:
        """Make each list of track ids a group of its own: a split, a merge or a move."""
        marks: dict[str, str] = {}
        for group in groups:
            marks |= dict.fromkeys(group, secrets.token_hex(6))
        self._edit(description, {cell: marks}, author)

    def hand_made(self, cell: str) -> dict[str, str]:
        """For each track that was regrouped in this cell, the name of its new group."""
        return self._read(cell)

    def gates(self) -> list[Gate]:
        return msgspec.json.decode(self._read(GATES).get("", "[]"), type=list[Gate])

    def set_gates(self, gates: Sequence[Gate], author: str) -> None:
        """These label every track that meets two of them, and has no given label, "A to B"."""
        named = [replace(gate, name=checked_name(gate.name)) for gate in gates]
        self._edit("change gates", {GATES: {"": _json(named) if named else None}}, author)

    def mends(self) -> list[Mend]:
        """In the order in which they were made."""
        marks = sorted(self._read(MENDS).items())
        return [msgspec.json.decode(mend, type=Mend) for _, mend in marks]

    def mend(
        self, mends: Sequence[Mend], author: str, labels: Mapping[str, str] | None = None
    ) -> None:
        """Join, drop or split tracks, and give any `labels`, as one step.

        A track with no label takes that of a piece which is joined to it.
        """
        given, made = self.all(), time.time_ns()
        joins = (m for m in mends if m.action == "join" and m.track not in given)
        new_labels = {m.track: given[m.other] for m in joins if m.other and m.other in given}
        new_labels |= labels or {}
        marks = {f"{made:020} {number:09}": _json(mend) for number, mend in enumerate(mends)}
        scopes = ({MENDS: marks} if marks else {}) | {LABELS: new_labels}
        actions = sorted({mend.action for mend in mends}) + ["relabel"] * bool(labels)
        self._edit(" and ".join(actions) + " tracks", scopes, author)

    def dismissed(self) -> set[str]:
        return set(self._read(DISMISSED))

    def dismiss(self, keys: Iterable[str], author: str) -> None:
        """List the findings with these keys no more."""
        self._edit("dismiss", {DISMISSED: dict.fromkeys(keys, "")}, author)

    def timings(self) -> dict[str, RateAndStart]:
        """What was given for each recording, by its prefix."""
        marks = self._read(TIMING).items()
        return {prefix: msgspec.json.decode(mark, type=RateAndStart) for prefix, mark in marks}

    def set_timing(self, prefix: str, timing: RateAndStart, author: str) -> None:
        self._edit("change timing", {TIMING: {prefix: _json(timing)}}, author)

    def _write(
        self, connection: sqlite3.Connection, scope: str, marks: Mapping[str, str | None]
    ) -> None:
        super()._write(connection, scope, marks)
        if scope == LABELS:
            self._give_digits(connection, marks.values())

    def _give_digits(self, connection: sqlite3.Connection, new: Iterable[str | None]) -> None:
        shortcuts = self._marks(connection, _SHORTCUTS)
        lacking = Counter(label for label in new if label and label not in shortcuts.values())
        if not lacking:
            return
        in_use = {
            label
            for scope in (LABELS, _ACCEPTED)
            for label in self._marks(connection, scope).values()
        }
        free = [digit for digit in DIGITS if shortcuts.get(digit) not in in_use]
        given = {label: label for label in lacking if label in free}  # the label 3 takes the key 3
        others = [label for label, _ in lacking.most_common() if label not in given]
        given |= zip([digit for digit in free if digit not in given], others, strict=False)
        self._write(connection, _SHORTCUTS, given)


def _json(value: object) -> str:
    return to_json(value).decode()
