"""Adding trips to a dataset, without those that it holds already."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ...arrays import Array, Bools, Ragged
from ...errors import InputError
from ...io import storage
from ...io.networks import NetworkFile
from ...io.on_roads import read_batches_on_roads
from ...io.options import ReadOptions, Understood
from ...io.precedents import following
from ...io.tables.stacking import column_key, stack
from ...io.trips.row_sample import RowSample
from ...roads.fingerprints import fingerprints
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ..store.datasets import Dataset, ImportBatch
from ..workspace import Workspace
from .saving import save_trips, with_notes
from .trip_reading import ImportCounts, match_in_batches

_NO_EDGE = -1
_DEFAULTS = ReadOptions()


class NothingNewError(InputError):
    """The dataset holds every trip or track of the files already."""


def append_trips(
    workspace: Workspace,
    dataset: str,
    files: Sequence[Path],
    options: ReadOptions = _DEFAULTS,
    sample: RowSample | None = None,
) -> Dataset:
    """Add the trips that the dataset lacks, as a new revision, if they pass every check."""
    found, network = workspace.datasets.get(dataset), workspace.routes.network(dataset)
    options = options_for_append(found, network, files, options)
    stored = [workspace.datasets.path(found.id, f) for b in found.batches_at() for f in b.files]
    _, unread = read_batches_on_roads(files, kept_roads(workspace, found), options, sample)
    counts, earlier = ImportCounts(), map(storage.load_paths, stored)
    batches = match_in_batches(unread, network, counts, workspace.scheduler, earlier)
    with workspace.datasets.staging() as folder:
        batch = save_trips(folder, network, new_trips(batches, stored, found.name), counts, files)
        notes = column_notes(stored, [folder / file for file in batch.files])
        batch = replace(batch, understood=with_notes(batch.understood, *notes))
        return add_batch(workspace, found, batch, folder)


def kept_roads(workspace: Workspace, dataset: Dataset) -> NetworkFile:
    """A dataset's roads, with the rules that its own trips were matched by."""
    understood = dataset.network_understood or Understood("pathlens")
    return NetworkFile(workspace.routes.network(dataset.id), understood, is_kept=True)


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


# A hash for each trip, or null where it has nothing to hash.
_Content = Callable[[MatchedTrips], pl.Series]


class _HeldTrips:
    """Recognises the trips that a dataset holds. Ids alone will not do: many files reuse them.

    A trip is held if one of its id starts at its time and place: on its first road edge, or at its
    first fix. A trip with no time is held if one of its id has its columns, and its path or its
    fixes. The fixes count because a sparse trip's path depends on the trips matched with it.
    Format 1 kept no fixes and matched otherwise, so there any road edge of the new trip will do.
    """

    def __init__(self, stored: Sequence[Path]) -> None:
        starts: list[pl.DataFrame] = []
        untimed: dict[_Content, list[pl.DataFrame]] = {_by_path: [], _by_fixes: []}
        self._lacks_fixes = False
        for file in stored:
            for trips in filter(None, (storage.load_trips([file]), storage.load_unmatched([file]))):
                starts.append(_starts(trips).select("key", held="started"))
                if len(bare := np.flatnonzero(np.isnan(trips.recorded["origin"][:, 0]))):
                    self._lacks_fixes = True
                    starts.append(_midway(trips.take(bare)).select("key", held="started"))
                for content, tables in untimed.items():
                    tables.append(_untimed(trips, content)[1])
        self._starts = pl.concat(starts).sort("held")
        self._untimed = {content: stack(tables) for content, tables in untimed.items()}

    def others_of(self, trips: MatchedTrips) -> MatchedTrips:
        others = trips.without(self._holds(trips))
        if lost := trips.unmatched:
            return replace(others, unmatched=lost.without(self._holds(lost)) or None)
        return others

    def _holds(self, trips: MatchedTrips) -> Bools:
        is_held = np.zeros(len(trips), bool)
        is_held[self._held_by_time(trips)] = True
        for content in self._untimed:
            is_held[self._held_by_content(trips, content)] = True
        return is_held

    def _held_by_time(self, trips: MatchedTrips) -> Array:
        """The rows held by id and time. Format 1 kept a later start: the first on the map."""
        starts = _starts(trips)
        if self._lacks_fixes:
            starts = pl.concat([starts, _on_edges(trips, trips.paths.owners, trips.paths.values)])
        next_held = starts.sort("started").join_asof(
            self._starts, left_on="started", right_on="held", by="key", strategy="forward",
            check_sortedness=False,
        )  # fmt: skip
        is_same = (pl.col("held") == pl.col("started")) | (pl.col("held") < pl.col("ended"))
        return next_held.filter(is_same)["row"].to_numpy()

    def _held_by_content(self, trips: MatchedTrips, content: _Content) -> Array:
        rows, new = _untimed(trips, content)
        old = self._untimed[content].filter(pl.col("trip_id").is_in(new["trip_id"].implode()))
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
    """Rows for the trips that have a time, keyed by id and first edge, and by id and first fix."""
    first_edges = np.full(len(trips), _NO_EDGE)
    has_path = trips.paths.sizes > 0
    first_edges[has_path] = trips.paths.values[trips.paths.starts[:-1][has_path]]
    origins = trips.recorded["origin"]
    rows = np.flatnonzero(np.isfinite(origins[:, 0]))
    by_fix = _keyed(trips, rows, lon=origins[rows, 0], lat=origins[rows, 1])
    return pl.concat([_on_edges(trips, np.arange(len(trips)), first_edges), by_fix])


def _midway(trips: MatchedTrips) -> pl.DataFrame:
    """The same, keyed by id and middle edge, on which matchers agree more than on the first."""
    paths, rows = trips.paths, np.flatnonzero(trips.paths.sizes)
    return _on_edges(trips, rows, paths.values[paths.starts[rows] + paths.sizes[rows] // 2])


def _on_edges(trips: MatchedTrips, rows: Array, edges: Array) -> pl.DataFrame:
    return _keyed(trips, rows, edge=edges.astype(np.int64))


def _keyed(trips: MatchedTrips, rows: Array, **place: Array) -> pl.DataFrame:
    keys = pl.DataFrame({"id": trips.source_ids.gather(rows), **place}).hash_rows()
    times = {"started": trips.started[rows], "ended": trips.ended[rows]}
    table = pl.DataFrame({"row": rows.astype(np.int64), **times, "key": keys})
    return table.fill_nan(None).drop_nulls("started")


def _untimed(trips: MatchedTrips, content: _Content) -> tuple[Array, pl.DataFrame]:
    """The rows of the trips that have no time, and their columns with a hash of their content."""
    some = trips.take(rows := np.flatnonzero(np.isnan(trips.started)))
    hashes = content(some).alias("pathlens:content")
    table = some.table.with_columns(hashes, trip_id=some.source_ids)
    return rows[hashes.is_not_null().to_numpy()], table.drop_nulls(hashes.name)


def _by_path(trips: MatchedTrips) -> pl.Series:
    return pl.Series(_hashes(trips.paths))


def _by_fixes(trips: MatchedTrips) -> pl.Series:
    records = trips.recorded
    facts = np.c_[records["origin"], records["destination"], records["driven_m"]]
    return pl.Series(fingerprints(facts, 1e6)).set(pl.Series(np.isnan(facts[:, 0])), None)


def _hashes(paths: Ragged) -> Array:
    places = np.arange(len(paths.values)) - np.repeat(paths.starts[:-1], paths.sizes)
    steps = pl.Series(places << 32 | paths.values).hash().to_numpy()
    totals = np.concatenate([np.zeros(1, np.uint64), steps.cumsum()])
    return np.diff(totals[paths.starts])
