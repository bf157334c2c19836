"""The analyst's edits to camera tracks, on disk as soon as they are made, with undo and redo.

Every edit is stored as marks: a text for a key, such as a track's id, within a scope.

An edit touches only its own marks, so two tabs lose nothing of each other's work. A tab undoes its
own edits first. It can undo another's by giving its id, so a closed tab's edits can be taken back.
"""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import msgspec

from ...records import now, to_json
from .database import Database

Changes = dict[str, tuple[str | None, str | None]]  # by key: the mark before and after


@dataclass(frozen=True)
class Edit:
    description: str
    scope: str
    marks: Changes
    made: str | None = None  # when; format 1 did not keep it
    others: dict[str, Changes] = field(default_factory=dict)  # in further scopes


@dataclass(frozen=True)
class UndoStep:
    """An edit that undo or redo would come to next."""

    id: int
    author: str
    edit: Edit


class Marks:
    def __init__(self, database: Database, dataset_id: str) -> None:
        self._database, self._dataset = database, dataset_id

    def undo(self, author: str, agreed: int | None = None) -> Edit | None:
        """Take back the next step, and give its edit with only the marks that this changed.

        Another author's step must be `agreed`, by its id.
        """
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

    def _read(self, scope: str) -> dict[str, str]:
        with self._database.reading() as connection:
            return self._marks(connection, scope)

    def _edit(
        self,
        description: str,
        scopes: Mapping[str, Mapping[str, str | None]],
        author: str,
        replacing: bool = True,
    ) -> None:
        """Set or remove marks, by scope, as one step. The edit goes by the first scope's name."""
        with self._database.writing() as connection:
            changes: dict[str, Changes] = {}
            for scope, marks in scopes.items():
                old = self._marks(connection, scope)
                changes[scope] = {
                    key: (old.get(key), mark)
                    for key, mark in marks.items()
                    if old.get(key) != mark and (replacing or key not in old)
                }
                self._write(connection, scope, {key: marks[key] for key in changes[scope]})
            if not any(changes.values()):
                return
            first = next(iter(scopes))
            edit = Edit(description, first, changes.pop(first), now(), changes)
            mine = (self._dataset, author)
            connection.execute(
                "DELETE FROM edits WHERE dataset = ? AND author = ? AND undone", mine
            )
            connection.execute(
                "INSERT INTO edits (dataset, author, record) VALUES (?, ?, ?)",
                (*mine, to_json(edit)),
            )

    def _replay(self, author: str, agreed: int | None, undo: bool) -> Edit | None:
        with self._database.writing() as connection:
            step = self._next(connection, author, undo)
            if step is None or (step.author != author and step.id != agreed):
                return None
            edit, replayed = step.edit, {}
            for scope, made in ({edit.scope: edit.marks} | edit.others).items():
                present = self._marks(connection, scope)
                changes = {key: change[::-1] if undo else change for key, change in made.items()}
                # A mark that someone else has changed since is theirs now.
                marks = {key: new for key, (old, new) in changes.items() if present.get(key) == old}
                self._write(connection, scope, marks)
                replayed[scope] = {key: made[key] for key in marks}
            connection.execute(
                "UPDATE edits SET undone = ?, author = ? WHERE id = ?", (undo, author, step.id)
            )
            return replace(edit, marks=replayed.pop(edit.scope), others=replayed)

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
        return (
            None
            if row is None
            else UndoStep(row[0], row[1], msgspec.json.decode(row[2], type=Edit))
        )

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
