"""The SQLite file that lists datasets and holds runs, route names and labels."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...errors import WorkspaceError
from .migrations import STEPS

FORMAT_VERSION = len(STEPS)
DATABASE_FILE = "workspace.sqlite"

_LOCK_WAIT_S = 30


class Database:
    """Every use is one transaction on its own connection, so threads and processes can share it.

    An older format is upgraded on opening. If `read_only`, a copy in memory is upgraded instead.
    """

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._path, self._read_only = path, read_only
        self._upgraded_copy: bytes | None = None
        with self.reading() as connection:
            if self._version(connection) == FORMAT_VERSION:
                return
            if read_only:
                with closing(sqlite3.connect(":memory:")) as copy:
                    connection.backup(copy)
                    self._upgrade(copy)
                    self._upgraded_copy = copy.serialize()
            else:
                self._upgrade(connection)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        has_no_file = self._read_only and not self._path.exists()
        source = ":memory:" if self._upgraded_copy or has_no_file else self._path
        try:
            with closing(sqlite3.connect(source, timeout=_LOCK_WAIT_S)) as connection:
                if self._upgraded_copy:
                    connection.deserialize(self._upgraded_copy)
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA trusted_schema = OFF")
                yield connection
        except sqlite3.DatabaseError as error:
            message = f"Cannot use the workspace {self._path.parent}: {error}."
            raise WorkspaceError(message) from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """The changes are on disk when the block ends, or not made at all."""
        self.check_writable()
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def check_writable(self) -> None:
        if self._read_only:
            raise WorkspaceError(
                f"The workspace {self._path.parent} is read-only. "
                "To change it, work in a copy: `pathlens backup` makes one."
            )

    def copy_to(self, path: Path) -> "Database":
        """The database as it is at one moment, whatever other processes are doing to it."""
        with self.reading() as connection, closing(sqlite3.connect(path)) as copy:
            connection.backup(copy)
        return Database(path)

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for step in STEPS[self._version(connection) :]:  # another process may have been quicker
                step(connection)
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _version(self, connection: sqlite3.Connection) -> int:
        version = int(connection.execute("PRAGMA user_version").fetchone()[0])
        if version > FORMAT_VERSION:
            raise WorkspaceError(
                f"The workspace {self._path.parent} was made by a newer pathlens (format {version};"
                f" this release reads format {FORMAT_VERSION}). Upgrade pathlens to open it."
            )
        return version
