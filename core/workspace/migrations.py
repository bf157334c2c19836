"""The steps from an empty database to the present format, one for each format.

All the steps that a workspace lacks run in one transaction, and none touches a file of a dataset.
So an upgrade that is interrupted leaves the workspace as it was.
"""

from sqlite3 import Connection

_FORMAT_1 = """
CREATE TABLE datasets (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, record BLOB NOT NULL);
CREATE TABLE runs (
    id TEXT PRIMARY KEY, dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    query TEXT NOT NULL, record BLOB NOT NULL, result BLOB NOT NULL
);
CREATE TABLE route_names (
    dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    edges TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (dataset, edges)
);
CREATE TABLE marks (
    dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    sheet TEXT NOT NULL, track TEXT NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (dataset, sheet, track)
);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY, dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    author TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0, record BLOB NOT NULL
)
"""


def _to_format_1(connection: Connection) -> None:
    _execute(connection, _FORMAT_1)


def _to_format_2(connection: Connection) -> None:
    """Nothing in the tables changes yet."""


def _execute(connection: Connection, script: str) -> None:
    """`executescript` would commit the transaction."""
    for statement in script.split(";"):
        connection.execute(statement)


STEPS = (_to_format_1, _to_format_2)
