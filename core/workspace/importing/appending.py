"""Adding trips to a dataset, without those that it holds already."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ...arrays import Array, Bools, Ragged
from ...errors import InputError
from ...io import storage
from ...io.options import ReadOptions, Understood
from ...io.precedents import following
from ...io.tables.stacking import column_key, stack
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ..store.datasets import Dataset, ImportBatch
from ..workspace import Workspace
from .saving import save_trips, with_notes
from .trip_reading import ImportCounts, read_in_batches

_NO_EDGE = -1
_DEFAULTS = ReadOptions()


class NothingNewError(InputError):
    """The dataset holds every trip or track of the files already."""


def append_trips(
    workspace: Workspace, dataset: str, files: Sequence[Path], options: ReadOptions = _DEFAULTS
) -> Dataset:
    """Add the trips that the dataset lacks, as a new revision, if they pass every check."""
    found, network = workspace.datasets.get(dataset), workspace.routes.network(dataset)
    options = options_for_append(found, network, files, options)
    stored = [workspace.datasets.path(found.id, f) for b in found.batches_at() for f in b.files]
    counts = ImportCounts()
    batches = read_in_batches(files, network, options, counts, workspace.scheduler)
    with workspace.datasets.staging() as folder:
        batch = save_trips(folder, network, new_trips(batches, stored, found.name), counts, files)
        notes = column_notes(stored, [folder / file for file in batch.files])
        batch = replace(batch, understood=with_notes(batch.understood, *notes))
        return add_batch(workspace, found, batch, folder)


def options_for_append(
    dataset: Dataset, network: RoadNetwork, files: Sequence[Path], said: ReadOptions
) -> ReadOptions:
    """What the user `said`, completed by how the dataset's trips and roads were read."""
    earlier = [batch.understood for batch in reversed(dataset.batches_at())]
    if roads := dataset.network_understood:
        earlier.append(Understood(roads.format, crs=roads.crs))
    zoned = replace(said, time_zone=said.time_zone or dataset.time_zone)
    return following(earlier, files, network, zoned)


def add_batch(workspace: Workspace, dataset: Dataset, batch: ImportBatch, folder: Path) -> Dataset:
    """Move the files in a staging folder into the dataset, as its next revision."""

    def extended(current: Dataset) -> Dataset:
        if current.batches != dataset.batches:
            raise InputError(f"{current.name} changed while these files were read. Try again.")
        for file in folder.iterdir():
            file.replace(workspace.datasets.path(current.id, file.name))
        return replace(current, batches=(*current.batches, batch))

    return workspace.datasets.change(dataset.id, extended)


def new_trips(
    batches: Iterable[MatchedTrips], stored: Sequence[Path], name: str
) -> Iterator[MatchedTrips]:
    """The batches without the trips that the `stored` files of the dataset `name` hold."""
    held, offered, kept = _HeldTrips(stored), 0, 0
    for trips in batches:
        yield (new := held.others_of(trips))
        offered, kept = offered + len(trips), kept + len(new)
    if not kept:
        raise NothingNewError(
            f"{name} already holds these trips ({offered:,}), so nothing was appended."
        )


def column_notes(stored: Sequence[Path], added: Sequence[Path]) -> list[str]:
    """Which columns turn to text when the trips of these files are joined."""
    apart = (*storage.columns_of(stored), *storage.columns_of(added))
    typed = {column_key(one.name) for one in apart if one.dtype not in (pl.String, pl.Null)}
    return [
        f"The column {name!r} holds values of different types, so it is kept as text."
        for name, kind in storage.columns_of([*stored, *added]).schema.items()
        if kind == pl.String and column_key(name) in typed
    ]


class _HeldTrips:
    """Recognises the trips that a dataset holds. Ids alone will not do: many files reuse them.

    A trip is held if one of its id starts at its time, on its first road edge. A trip with no time
    is held if one of its id has its path and its columns.
    """

    def __init__(self, stored: Sequence[Path]) -> None:
        starts, untimed = [], []
        for file in stored:
            for trips in filter(None, (storage.load_trips([file]), storage.load_unmatched([file]))):
                starts.append(_starts(trips).select("key", held="started"))
                untimed.append(_untimed(trips)[1])
        self._starts, self._untimed = pl.concat(starts).sort("held"), stack(untimed)

    def others_of(self, trips: MatchedTrips) -> MatchedTrips:
        others = trips.without(self._holds(trips))
        if lost := trips.unmatched:
            return replace(others, unmatched=lost.without(self._holds(lost)) or None)
        return others

    def _holds(self, trips: MatchedTrips) -> Bools:
        is_held = np.zeros(len(trips), bool)
        is_held[self._held_by_time(trips)] = True
        is_held[self._held_by_content(trips)] = True
        return is_held

    def _held_by_time(self, trips: MatchedTrips) -> Array:
        """The rows held by id and time. Format 1 kept a later start: the first on the map."""
        starts = _starts(trips).sort("started")
        next_held = starts.join_asof(
            self._starts, left_on="started", right_on="held", by="key", strategy="forward",
            check_sortedness=False,
        )  # fmt: skip
        is_same = (pl.col("held") == pl.col("started")) | (pl.col("held") < pl.col("ended"))
        return next_held.filter(is_same)["row"].to_numpy()

    def _held_by_content(self, trips: MatchedTrips) -> Array:
        rows, new = _untimed(trips)
        old = self._untimed.filter(pl.col("trip_id").is_in(new["trip_id"].implode()))
        if old.is_empty():
            return rows[:0]
        shared = set(map(column_key, old.columns)) & set(map(column_key, new.columns))
        both = stack([old, new])
        keys = both.select(n for n in both.columns if column_key(n) in shared).hash_rows()
        is_same = keys[len(old) :].is_in(keys[: len(old)].implode()).to_numpy()
        has_known_id = new["trip_id"].is_in(old["trip_id"].implode()).to_numpy()
        # Where one id names two different trips, ids are reused, and others agree only by chance.
        return rows[is_same] if is_same[has_known_id].all() else rows[:0]


def _starts(trips: MatchedTrips) -> pl.DataFrame:
    """A row for each trip that has a time. Its key stands for its id and its first edge."""
    first_edges = np.full(len(trips), _NO_EDGE)
    has_path = trips.paths.sizes > 0
    first_edges[has_path] = trips.paths.values[trips.paths.starts[:-1][has_path]]
    keys = pl.DataFrame({"id": trips.source_ids, "edge": first_edges}).hash_rows()
    table = pl.DataFrame({"key": keys, "started": trips.started, "ended": trips.ended})
    return table.with_row_index("row").fill_nan(None).drop_nulls("started")


def _untimed(trips: MatchedTrips) -> tuple[Array, pl.DataFrame]:
    """The rows of the trips that have no time, and their columns with a hash of each path."""
    some = trips.take(rows := np.flatnonzero(np.isnan(trips.started)))
    path = pl.Series("pathlens:path", _hashes(some.paths))
    return rows, some.table.with_columns(path, trip_id=some.source_ids)


def _hashes(paths: Ragged) -> Array:
    places = np.arange(len(paths.values)) - np.repeat(paths.starts[:-1], paths.sizes)
    steps = pl.Series(places << 32 | paths.values).hash().to_numpy()
    totals = np.concatenate([np.zeros(1, np.uint64), steps.cumsum()])
    return np.diff(totals[paths.starts])
