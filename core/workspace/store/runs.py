"""Saved runs. Each keeps its result, so it reopens unchanged in any later release."""

import secrets
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from ...errors import InputError
from ...records import digest_of, now, to_json
from .database import Database
from .datasets import checked_name

Result = TypeVar("Result")
Kind = Literal["routes", "lines", "tracks"]

LINES_GOAL = ("goal", "lines")  # in the address of a screen, it marks a query for bus lines


@dataclass(frozen=True)
class Run:
    id: str
    name: str
    kind: Kind
    dataset: str
    params: tuple[tuple[str, str], ...]  # its query's text form: data, filter, parameters and seed
    summary: str
    version: str
    saved: str
    starred: bool = False
    # The dataset's named paths when it was saved, so that later renaming leaves the run alone.
    path_names: tuple[tuple[tuple[int, ...], str], ...] = ()

    @property
    def command(self) -> str:
        return command_line(self.kind, self.params)

    @property
    def view_params(self) -> list[tuple[str, str]]:
        """The params of the screen or the pane that shows it."""
        return [LINES_GOAL, *self.params] if self.kind == "lines" else list(self.params)

    def command_in(self, workspace: Path) -> str:
        """The command, for a shell that knows nothing of the workspace."""
        return command_line(self.kind, [*self.params, ("workspace", str(workspace))])

    @property
    def saved_here(self) -> datetime:
        """When the run was saved, in this machine's time zone."""
        return datetime.fromisoformat(self.saved).astimezone()


def is_about_lines(params: Iterable[Sequence[str]]) -> bool:
    return LINES_GOAL in map(tuple, params)


def command_line(kind: Kind, params: Iterable[tuple[str, str]]) -> str:
    """The shell command that computes a query's result."""
    words = ["pathlens", kind]
    for name, text in params:
        words += [f"-{name}" if len(name) == 1 else f"--{name}", text]
    return shlex.join(words)


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Run]:
        """Every run: starred ones first, then the newest."""
        with self._database.reading() as connection:
            rows = connection.execute("SELECT record FROM runs ORDER BY rowid DESC")
            runs = [msgspec.json.decode(record, type=Run) for (record,) in rows]
        return sorted(runs, key=lambda run: not run.starred)

    def get(self, id_or_name: str) -> Run:
        runs = self.all()
        found = [r for r in runs if r.id == id_or_name] or [r for r in runs if r.name == id_or_name]
        if not found:
            raise InputError(f"This workspace has no saved run {id_or_name!r}.")
        if len(found) > 1:
            ids = ", ".join(run.id for run in found)
            raise InputError(f"{len(found)} runs are called {id_or_name!r}. Give an id: {ids}.")
        return found[0]

    def find(self, params: Iterable[tuple[str, str]]) -> Run | None:
        """A saved run of this very query. A query for routes need not name the run."""
        wanted = sorted(pair for pair in map(tuple, params) if pair != LINES_GOAL)
        for run in self.all():
            unnamed = [pair for pair in run.params if run.kind != "routes" or pair[0] != "run"]
            if wanted in (sorted(run.params), sorted(unnamed)):
                return run
        return None

    def save(
        self,
        name: str,
        kind: Kind,
        params: list[tuple[str, str]],
        summary: str,
        result: object,
        path_names: Iterable[tuple[tuple[int, ...], str]] = (),
    ) -> Run:
        run_id = secrets.token_hex(4)
        if kind == "tracks":  # a cell can be edited, so its parameters alone do not name a result
            params = [*params, ("run", run_id)]
        run = Run(
            id=run_id,
            name=checked_name(name),
            kind=kind,
            dataset=dict(params)["dataset"],
            # Runs of one query for routes share their result, but not their names.
            params=(*params, ("run", run_id)) if kind == "routes" else tuple(params),
            summary=summary,
            version=version("pathlens"),
            saved=now(),
            path_names=tuple(path_names),
        )
        row = (run.id, run.dataset, digest_of(sorted(params)), to_json(run), to_json(result))
        with self._database.writing() as connection:
            connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", row)
        return run

    def result(self, params: list[tuple[str, str]], kind: type[Result]) -> Result | None:
        """What a saved run of this very query found."""
        with self._database.reading() as connection:
            query = "SELECT result FROM runs WHERE query = ?"
            row = connection.execute(query, [digest_of(sorted(params))]).fetchone()
        return None if row is None else msgspec.json.decode(row[0], type=kind)

    def rename(self, run_id: str, name: str) -> None:
        self._update(replace(self.get(run_id), name=checked_name(name)))

    def name_paths(self, run_id: str, names: Iterable[tuple[tuple[int, ...], str]]) -> None:
        self._update(replace(self.get(run_id), path_names=tuple(names)))

    def star(self, run_id: str, starred: bool) -> None:
        self._update(replace(self.get(run_id), starred=starred))

    def delete(self, run_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM runs WHERE id = ?", [run_id])

    def _update(self, run: Run) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE runs SET record = ? WHERE id = ?", (to_json(run), run.id))
