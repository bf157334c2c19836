"""The datasets of a workspace.

A dataset's files are written first and never change; its row is written last. So a crash leaves
either a whole dataset or a folder that nothing lists.
"""

import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec
import polars as pl

from ...errors import InputError, WorkspaceError
from ...io.options import Understood
from ...io.work_folders import work_folder
from ...records import now, to_json
from .database import Database

DATASETS_FOLDER = "datasets"

_LONGEST_NAME = 200


@dataclass(frozen=True)
class ImportBatch:
    """What one import or append brought, and its report: `read` + `extra` = sum of `outcomes`."""

    sources: tuple[str, ...]  # file names, as the user knows them
    added: str
    files: tuple[str, ...]  # in the dataset's folder
    digest: str
    size: int  # trips or tracks that were kept
    read: int  # trips or tracks in the file
    understood: Understood
    set_aside: dict[str, int] = field(default_factory=dict)  # rows and trips, by reason
    set_aside_file: str | None = None
    lost: int = 0  # trips that became no path
    cut: int = 0  # trips whose path is in several pieces
    lors_agreement: float | None = None  # these two say whether EBD suits the trips (§4.2)
    successive_probability: float | None = None
    advice: str | None = None
    split: int = 0  # logs that were split at stops into several trips
    extra: int = 0  # the trips that this added
    repeated: int = 0  # trips that the dataset held already
    left_out: dict[str, int] = field(default_factory=dict)  # whole trips or tracks, by reason
    counts_pieces: bool = False  # as format 1 did: in `size`, each piece of a cut trip is a trip
    prefix: str | None = None  # the name that the ids of appended tracks begin with
    takes_back: int | None = None  # if set, this is a copy of that revision's batch, and removes it
    bridged: int = 0  # trips whose path goes round a short gap
    wrong_way: int = 0  # trips that drove against a one-way rule
    match_error: float | None = None  # estimated length missed plus added, over the paths' length

    @property
    def outcomes(self) -> dict[str, int]:
        """What became of the file's trips or tracks."""
        kept = self.read - self.lost if self.counts_pieces else self.size
        counts = {"kept": kept, "set aside": self.lost or sum(self.left_out.values())}
        return counts | ({"already held": self.repeated} if self.repeated else {})

    @property
    def rows_set_aside(self) -> int:
        """Rows of the files that could not be used, apart from the trips that are `lost`."""
        return sum(self.set_aside.values()) - self.lost


@dataclass(frozen=True)
class Dataset:
    """Each import, append and taking back is a revision, and no revision ever changes.

    So a saved run or a link that names one keeps its trips. None names the latest.
    """

    id: str
    name: str
    kind: Literal["trips", "tracks"]
    batches: tuple[ImportBatch, ...]
    credit: str = ""  # shown with the map
    time_zone: str = "UTC"
    network_understood: Understood | None = None
    background: str | None = None  # in the dataset's folder, as is the video
    video: str | None = None

    @property
    def size(self) -> int:
        return self.size_at(None)

    @property
    def revision(self) -> int:
        return len(self.batches)

    @property
    def counts_pieces(self) -> bool:
        return any(batch.counts_pieces for batch in self.batches_at())

    @property
    def undoable(self) -> list[int]:
        """The revisions whose appends can be taken back, oldest first."""
        return list(self._standing(None))[1:]

    def batches_at(self, revision: int | None = None) -> tuple[ImportBatch, ...]:
        """The batches that make up a revision."""
        return tuple(self._standing(revision).values())

    def size_at(self, revision: int | None) -> int:
        return sum(batch.size for batch in self.batches_at(revision))

    def appended_at(self, revision: int | None) -> ImportBatch | None:
        """The batch whose appending made this revision, if an append made it."""
        *earlier, last = self.batches[:revision]
        return last if earlier and not last.takes_back else None

    def appended_between(self, earlier: int | None, later: int | None) -> tuple[ImportBatch, ...]:
        before, after = self.batches_at(earlier), self.batches_at(later)
        if len(after) <= len(before):
            raise InputError(f"No trips were appended after revision {earlier}.")
        if after[: len(before)] != before:
            raise InputError(f"Trips of revision {earlier} were taken back. Find routes afresh.")
        return after[len(before) :]

    def _standing(self, revision: int | None) -> dict[int, ImportBatch]:
        history = self.batches[:revision]
        gone = {batch.takes_back for batch in history}
        return {n: b for n, b in enumerate(history, 1) if not b.takes_back and n not in gone}


class Datasets:
    def __init__(self, folder: Path, database: Database) -> None:
        self._folder = folder
        self._database = database

    def all(self) -> list[Dataset]:
        """Every dataset, newest first."""
        with self._database.reading() as connection:
            rows = connection.execute("SELECT record FROM datasets ORDER BY rowid DESC")
            return [msgspec.json.decode(record, type=Dataset) for (record,) in rows]

    def get(self, id_or_name: str) -> Dataset:
        with self._database.reading() as connection:
            return _find(connection, id_or_name)

    def path(self, dataset_id: str, file: str = "") -> Path:
        """The path of a dataset's folder or file. A name that leads out of it is refused."""
        path = (self._folder / dataset_id / file).resolve()
        if self._folder not in path.parents:
            raise WorkspaceError(f"The dataset {dataset_id} names a file outside the workspace.")
        return path

    def files(self, dataset: Dataset) -> list[str]:
        """The names of all that pathlens wrote in a dataset's folder."""
        from ...io import storage

        folder, batches = self.path(dataset.id), dataset.batches
        stored = [folder / name for batch in batches for name in batch.files]
        names = [*(batch.set_aside_file for batch in batches), dataset.background, dataset.video]
        if dataset.kind == "trips":
            beside = [file for path in stored for file in storage.files_of(path) if file.exists()]
            stored += [folder / storage.NETWORK_FILE, *beside]
        stored += [folder / name for name in names if name]
        return sorted({path.name for path in stored})

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Yield an empty folder for a dataset's new files. What stays in it is removed."""
        self._database.check_writable()
        try:
            self._folder.mkdir(exist_ok=True)
            with work_folder(self._folder) as folder:
                yield folder
        except OSError as error:
            raise WorkspaceError(f"Cannot write to {self._folder}: {error.strerror}.") from error

    def add(self, dataset: Dataset, staged: Path) -> Dataset:
        """Move a finished dataset's folder into place, and list it under a new id.

        A name that is taken gets a number: nothing is overwritten.
        """
        dataset = replace(dataset, id=secrets.token_hex(4))
        with self._database.writing() as connection:
            taken = {name for (name,) in connection.execute("SELECT name FROM datasets")}
            wanted = checked_name(dataset.name)
            names = (wanted if n == 1 else f"{wanted} ({n})" for n in count(1))
            dataset = replace(dataset, name=next(name for name in names if name not in taken))
            connection.execute(
                "INSERT INTO datasets VALUES (?, ?, ?)",
                (dataset.id, dataset.name, to_json(dataset)),
            )
            staged.rename(self.path(dataset.id))
        return dataset

    def change(self, id_or_name: str, edit: Callable[[Dataset], Dataset]) -> Dataset:
        with self._database.writing() as connection:
            dataset = edit(_find(connection, id_or_name))
            try:
                connection.execute(
                    "UPDATE datasets SET name = ?, record = ? WHERE id = ?",
                    (dataset.name, to_json(dataset), dataset.id),
                )
            except sqlite3.IntegrityError:
                raise InputError(f"Another dataset is already called {dataset.name!r}.") from None
        return dataset

    def rename(self, id_or_name: str, name: str) -> Dataset:
        return self.change(id_or_name, lambda dataset: replace(dataset, name=checked_name(name)))

    def take_back(self, id_or_name: str, revision: int | None = None) -> Dataset:
        """Remove the trips that a revision appended; by default, those appended last."""

        def without(dataset: Dataset) -> Dataset:
            if not (undoable := dataset.undoable):
                raise InputError(f"{dataset.name} has no append to take back.")
            if (chosen := undoable[-1] if revision is None else revision) not in undoable:
                raise InputError(
                    f"Revision {chosen} of {dataset.name} is no append that can be taken back. "
                    f"These are: {', '.join(map(str, undoable))}."
                )
            undoing = replace(dataset.batches[chosen - 1], added=now(), takes_back=chosen)
            return replace(dataset, batches=(*dataset.batches, undoing))

        return self.change(id_or_name, without)

    def delete(self, id_or_name: str) -> None:
        """Remove a dataset with its runs, route names and labels, and only its own files."""
        with self._database.writing() as connection:
            dataset = _find(connection, id_or_name)
            connection.execute("DELETE FROM datasets WHERE id = ?", [dataset.id])
        folder = self._folder / dataset.id
        with suppress(OSError):
            if folder.is_symlink() or folder.resolve().parent != self._folder:
                return
            for name in self.files(dataset):
                (folder / name).unlink(missing_ok=True)
            folder.rmdir()


def count_reasons(left_out: pl.DataFrame) -> dict[str, int]:
    return dict(left_out["reason"].value_counts().sort("count", "reason", descending=True).rows())


def checked_name(name: str) -> str:
    if not 0 < len(name.strip()) <= _LONGEST_NAME:
        raise InputError(f"A name needs between 1 and {_LONGEST_NAME} characters.")
    return name.strip()


def _find(connection: sqlite3.Connection, id_or_name: str) -> Dataset:
    query = "SELECT record FROM datasets WHERE :key IN (id, name) ORDER BY id = :key DESC"
    if (row := connection.execute(query, {"key": id_or_name}).fetchone()) is None:
        raise InputError(f"This workspace has no dataset {id_or_name!r}. It may have been deleted.")
    return msgspec.json.decode(row[0], type=Dataset)
