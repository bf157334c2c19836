"""The steps from an empty database to the present format, one for each format.

All the steps that a workspace lacks run in one transaction, and none touches a file of a dataset.
So an upgrade that is interrupted leaves the workspace as it was.
"""

import json
from sqlite3 import Connection

from ...records import digest_of, to_json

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
_EXISTING_NETWORKS = """
CREATE TABLE existing_networks (
    dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    id TEXT NOT NULL, name TEXT NOT NULL, lines INTEGER NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (dataset, id)
)
"""


def _to_format_1(connection: Connection) -> None:
    for statement in _FORMAT_1.split(";"):  # `executescript` would commit the transaction
        connection.execute(statement)


def _to_format_2(connection: Connection) -> None:
    _mark_counts_of_pieces(connection)
    _freeze_track_runs(connection)
    _freeze_route_names(connection)
    _rename_scope_of_marks(connection)
    connection.execute(_EXISTING_NETWORKS)


def _mark_counts_of_pieces(connection: Connection) -> None:
    """Format 1 kept each piece of a cut trip as a trip. Reports of such files say so."""
    for (record,) in connection.execute("SELECT record FROM datasets").fetchall():
        dataset = json.loads(record)
        for batch in dataset["batches"]:
            batch["counts_pieces"] = batch["cut"] > 0
        row = (to_json(dataset), dataset["id"])
        connection.execute("UPDATE datasets SET record = ? WHERE id = ?", row)


def _freeze_track_runs(connection: Connection) -> None:
    """In format 1 a run of tracks opened with its cell's edits. It gets a copy of them."""
    for record, result in connection.execute("SELECT record, result FROM runs").fetchall():
        run = json.loads(record)
        if run["kind"] != "tracks":
            continue
        query = "SELECT track, value FROM marks WHERE dataset = ? AND sheet = ?"
        hand_made = dict(connection.execute(query, (run["dataset"], digest_of(run["params"]))))
        alpha, groups = json.loads(result)
        run["params"].append(["run", run["id"]])
        run["summary"] += ", before any later edits" if hand_made else ""
        saved = {"alpha": alpha, "groups": groups, "hand_made": hand_made}
        connection.execute(
            "UPDATE runs SET query = ?, record = ?, result = ? WHERE id = ?",
            (digest_of(sorted(run["params"])), to_json(run), to_json(saved), run["id"]),
        )


def _freeze_route_names(connection: Connection) -> None:
    """In format 1 a run of routes showed its dataset's latest names. It gets a copy of them."""
    for (record,) in connection.execute("SELECT record FROM runs").fetchall():
        run = json.loads(record)
        if run["kind"] != "routes":
            continue
        query = "SELECT edges, name FROM route_names WHERE dataset = ?"
        names = connection.execute(query, [run["dataset"]])
        run["path_names"] = [(list(map(int, edges.split())), name) for edges, name in names]
        run["params"].append(["run", run["id"]])
        connection.execute("UPDATE runs SET record = ? WHERE id = ?", (to_json(run), run["id"]))


def _rename_scope_of_marks(connection: Connection) -> None:
    connection.execute("ALTER TABLE marks RENAME COLUMN sheet TO scope")
    for number, record in connection.execute("SELECT id, record FROM edits").fetchall():
        edit = json.loads(record)
        edit["scope"] = edit.pop("sheet")
        connection.execute("UPDATE edits SET record = ? WHERE id = ?", (to_json(edit), number))


STEPS = (_to_format_1, _to_format_2)
