"""Labels and hand-made groups, on disk as soon as they are made, with undo and redo.

Both are stored as marks: a text for a track, within a scope. The scope of labels is the whole
dataset, so they outlive any change of w or alpha. That of hand-made groups is one cell of the grid.

An edit touches only its own tracks, so two tabs lose nothing of each other's work. A tab undoes its
own edits first. It can undo another's by giving its id, so a closed tab's edits can be taken back.
"""

import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from ...records import now, to_json
from .database import Database
from .datasets import checked_name

LABELS = "labels"  # the scope of labels
DIGITS = tuple("123456789")
_SHORTCUTS = "digits"  # the scope that maps a digit key, in place of a track, to its label


@dataclass(frozen=True)
class Edit:
    description: str
    scope: str
    marks: dict[str, tuple[str | None, str | None]]  # by track: before and after
    made: str | None = None  # when; format 1 did not keep it


@dataclass(frozen=True)
class UndoStep:
    """An edit that undo or redo would come to next."""

    id: int
    author: str
    edit: Edit


class Labels:
    def __init__(self, database: Database, dataset_id: str) -> None:
        self._database, self._dataset = database, dataset_id

    def all(self) -> dict[str, str]:
        """The label of each labelled track, by its id."""
        with self._database.reading() as connection:
            return self._marks(connection, LABELS)

    def shortcuts(self) -> dict[str, str]:
        """The label that each digit stands for. A label keeps its digit while any track has it."""
        with self._database.reading() as connection:
            return self._marks(connection, _SHORTCUTS)

    def label(self, track_ids: Iterable[str], label: str | None, author: str) -> None:
        """Give tracks a label, or take theirs away. `author` is whoever may undo it: a tab."""
        text = checked_name(label) if label and label.strip() else None
        marks = dict.fromkeys(track_ids, text)
        self._edit(f"label {text}" if text else "clear label", LABELS, marks, author)

    def label_each(self, labels: Mapping[str, str], author: str, replacing: bool = True) -> None:
        """Give each track its label. Unless `replacing`, a labelled track keeps its own."""
        self._edit("import labels", LABELS, labels, author, replacing)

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
        self._edit(description, cell, marks, author)

    def hand_made(self, cell: str) -> dict[str, str]:
        """For each track that was regrouped in this cell, the name of its new group."""
        with self._database.reading() as connection:
            return self._marks(connection, cell)

    def undo(self, author: str, agreed: int | None = None) -> Edit | None:
        """Take back the next step, and give its edit. Another author's must be `agreed`, by id."""
        return self._replay(author, agreed, undo=True)

    def redo(self, author: str, agreed: int | None = None) -> Edit | None:
        return self._replay(author, agreed, undo=False)

    def next_step(self, author: str, undo: bool) -> UndoStep | None:
        """The edit to undo or redo next: the author's own or, if none is left, anyone's."""
        with self._database.reading() as connection:
            return self._next(connection, author, undo)

    def next_steps(self, author: str) -> tuple[str | None, str | None]:
        """What undo and redo would do."""
        undo, redo = (self.next_step(author, undo) for undo in (True, False))
        return undo.edit.description if undo else None, redo.edit.description if redo else None

    def _edit(
        self,
        description: str,
        scope: str,
        marks: Mapping[str, str | None],
        author: str,
        replacing: bool = True,
    ) -> None:
        with self._database.writing() as connection:
            old = self._marks(connection, scope)
            changed = {
                track: (old.get(track), mark)
                for track, mark in marks.items()
                if old.get(track) != mark and (replacing or track not in old)
            }
            if not changed:
                return
            self._write(connection, scope, {track: marks[track] for track in changed})
            mine = (self._dataset, author)
            connection.execute(
                "DELETE FROM edits WHERE dataset = ? AND author = ? AND undone", mine
            )
            connection.execute(
                "INSERT INTO edits (dataset, author, record) VALUES (?, ?, ?)",
                (*mine, to_json(Edit(description, scope, changed, now()))),
            )

    def _replay(self, author: str, agreed: int | None, undo: bool) -> Edit | None:
        with self._database.writing() as connection:
            step = self._next(connection, author, undo)
            if step is None or (step.author != author and step.id != agreed):
                return None
            edit = step.edit
            present = self._marks(connection, edit.scope)
            changes = {t: change[::-1] if undo else change for t, change in edit.marks.items()}
            # A mark that someone else has changed since is theirs now.
            marks = {t: new for t, (old, new) in changes.items() if present.get(t) == old}
            self._write(connection, edit.scope, marks)
            connection.execute(
                "UPDATE edits SET undone = ?, author = ? WHERE id = ?", (undo, author, step.id)
            )
            return edit

    def _give_digits(self, connection: sqlite3.Connection, new: Iterable[str | None]) -> None:
        shortcuts = self._marks(connection, _SHORTCUTS)
        lacking = Counter(label for label in new if label and label not in shortcuts.values())
        if not lacking:
            return
        in_use = set(self._marks(connection, LABELS).values())
        free = [digit for digit in DIGITS if shortcuts.get(digit) not in in_use]
        given = {label: label for label in lacking if label in free}  # the label 3 takes the key 3
        others = [label for label, _ in lacking.most_common() if label not in given]
        given |= zip([digit for digit in free if digit not in given], others, strict=False)
        self._write(connection, _SHORTCUTS, given)

    def _next(self, connection: sqlite3.Connection, author: str, undo: bool) -> UndoStep | None:
        # What another author has undone can be redone only until there is a later edit.
        row = connection.execute(
            """
            SELECT id, author, record FROM edits
            WHERE dataset = :dataset AND undone = :undone AND (
                author = :author OR NOT undone OR id > (
                    SELECT IFNULL(MAX(id), 0) FROM edits WHERE dataset = :dataset AND NOT undone
                )
            )
            ORDER BY author != :author, CASE WHEN undone THEN id ELSE -id END LIMIT 1
            """,
            {"dataset": self._dataset, "author": author, "undone": not undo},
        ).fetchone()
        if row is None:
            return None
        return UndoStep(row[0], row[1], msgspec.json.decode(row[2], type=Edit))

    def _marks(self, connection: sqlite3.Connection, scope: str) -> dict[str, str]:
        query = "SELECT track, value FROM marks WHERE dataset = ? AND scope = ?"
        return dict(connection.execute(query, (self._dataset, scope)))

    def _write(
        self, connection: sqlite3.Connection, scope: str, marks: Mapping[str, str | None]
    ) -> None:
        rows = [(self._dataset, scope, track, mark) for track, mark in marks.items()]
        connection.executemany(
            "DELETE FROM marks WHERE dataset = ? AND scope = ? AND track = ?",
            (row[:3] for row in rows),
        )
        connection.executemany(
            "INSERT INTO marks VALUES (?, ?, ?, ?)", (row for row in rows if row[3] is not None)
        )
        if scope == LABELS:
            self._give_digits(connection, marks.values())
