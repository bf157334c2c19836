"""Trips that are already matched: a row per trip or piece, with its edge ids in one cell."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from ...arrays import Bools, Floats, Ints, Longs, Ragged, starts_of
from ...errors import InputError
from ...growing_array import GrowingArray
from ...parallel.threads import map_chunks
from ...roads.network import RoadNetwork
from ...roads.trips import LONGEST_PAUSE_S, MatchedTrips, blank_records, distinct_ids
from ..tables.columns import text
from ..tables.stacking import stack
from .context import ReadContext, fingerprints, id_order, require_cell
from .inputs import RowBatch

_PUNCTUATION = " \t\r\n,;|[]()'\""
_ROWS_AT_A_TIME = 10_000

# What an export of trips says of their fixes.
END_COLUMNS = ("origin_lon", "origin_lat", "destination_lon", "destination_lat")
OFF_MAP_COLUMNS = ("starts_off_map", "ends_off_map")


def read_matched(batches: Iterable[RowBatch], context: ReadContext) -> MatchedTrips:
    if context.network is None:
        raise InputError("These trips are lists of edge ids. Give their network with --network.")
    index = _EdgeIndex(context.network)
    codes, sizes, times = GrowingArray(np.int32), GrowingArray(np.int64), GrowingArray(np.float64)
    files, tables, prints = GrowingArray(np.int32), [], []
    for batch in batches:
        batch = require_cell("id", batch, context)
        for part in index.look_up(batch):
            codes.add(part.values)
            sizes.add(part.sizes)
        times.add(context.start_times(batch))
        files.add(batch.cells["file"].to_numpy())
        tables.append(batch.trip_table)
        prints.append(fingerprints(batch))
    rows = MatchedTrips(stack(tables), Ragged(starts_of(sizes.take()), codes.take()), times.take())

    copy = _copies(rows.table["trip_id"], pl.concat(prints), context)
    context.note("Duplicate rows, read once: {}.", copy.sum())
    order = id_order(rows.table["trip_id"], pl.Series(rows.started))
    order = order[~copy[order]]
    if not np.array_equal(order, np.arange(len(rows))):
        rows = rows.take(order)

    opens = _opens_trip(rows.table, rows.started, files.take()[order], context)
    listed = np.flatnonzero(rows.paths.sizes)
    pieces, row = index.connect(Ragged(np.r_[0, rows.paths.starts[listed + 1]], rows.paths.values))
    counts = np.bincount((np.cumsum(opens) - 1)[listed[row]], minlength=int(opens.sum()))
    table, started = rows.table.filter(opens), rows.started[opens]
    if not _are_distinct(table["trip_id"]):
        table = table.with_columns(distinct_ids(table["trip_id"], started))
    reasons = pl.repeat("the file lists no edges", int((counts == 0).sum()), eager=True)
    trips = MatchedTrips.of_pieces(table, pieces, counts, started)
    return _with_exported_records(trips, context).setting_aside(reasons)


def _with_exported_records(trips: MatchedTrips, context: ReadContext) -> MatchedTrips:
    """Restore the ends and times of trips that pathlens exported."""
    table, names = trips.table, [*END_COLUMNS, "driven_m", *OFF_MAP_COLUMNS]
    if not set(names) <= set(table.columns):
        return trips
    numbers = table.select(pl.col(*END_COLUMNS, "driven_m").cast(pl.Float64, strict=False))
    records, figures = blank_records(len(trips)), numbers.to_numpy()
    whole = np.isfinite(figures).all(axis=1)
    records["origin"][whole], records["destination"][whole] = np.hsplit(figures[whole, :4], 2)
    records["driven_m"][whole] = figures[whole, 4]
    for name in OFF_MAP_COLUMNS:
        records[name] = text(table[name]).str.to_lowercase().is_in(["true", "1"]).fill_null(False)
    if "end_time" in table.columns:
        records["ended"] = context.times(table["end_time"]).seconds
    return replace(trips, table=table.drop(*names, "end_time", strict=False), records=records)


def _are_distinct(ordered: pl.Series) -> bool:
    return bool(ordered.ne_missing(ordered.shift()).all())


def _opens_trip(table: pl.DataFrame, started: Floats, file: Ints, context: ReadContext) -> Bools:
    """Mark the rows that start a trip. A later piece differs only in its edges and its time."""
    opens = np.ones(len(table), bool)
    if context.id_is_vehicle or _are_distinct(table["trip_id"]):
        return opens
    cells = (
        table.drop(context.time_column, strict=False)
        .select(pl.exclude(pl.Object))
        .hash_rows()
        .to_numpy()
    )
    opens[1:] = (cells[1:] != cells[:-1]) | (file[1:] != file[:-1])
    opens[1:] |= np.diff(started) >= LONGEST_PAUSE_S
    return opens


def _copies(ids: pl.Series, prints: pl.Series, context: ReadContext) -> Bools:
    """Find repeats of a one-row trip. A trip in pieces may really take one path twice."""
    copy = ~prints.is_first_distinct() | context.seen_before(prints)
    if copy.any():
        rows = pl.DataFrame({"id": ids, "print": prints})
        copy &= rows.select(pl.col("print").n_unique().over("id") == 1).to_series()
    return copy.to_numpy()


class _EdgeIndex:
    """From the ids in a file to codes, and from those to edges. Several edges may share an id."""

    def __init__(self, network: RoadNetwork) -> None:
        self.network = network
        names = network.edge_ids.drop_nulls().unique(maintain_order=True)
        self.codes = pl.Enum(names)
        self.shared = len(names) < len(network)
        marks = [mark for mark in _PUNCTUATION if not names.str.contains(mark, literal=True).any()]
        self.commas_separate = "," in marks
        self.token = f"[^{''.join(map(re.escape, marks))}]+" if marks else ".+"

    def look_up(self, batch: RowBatch) -> list[Ragged]:
        return map_chunks(
            lambda start, stop: self._codes(batch[start:stop]), len(batch), _ROWS_AT_A_TIME
        )

    def _codes(self, batch: RowBatch) -> Ragged:
        for lists in self._splits(batch.cells["edges"]):
            ids = text(lists.drop_nulls().explode())
            codes = ids.cast(self.codes, strict=False).to_physical()
            starts = starts_of(lists.list.len().fill_null(0).to_numpy())
            if not codes.has_nulls():
                return Ragged(starts, codes.to_numpy())
        unknown = codes.is_null().arg_true()
        trip = batch.cells["id"][int(np.searchsorted(starts, unknown[0], "right")) - 1]
        examples = ", ".join(
            ids[unknown].fill_null("").unique(maintain_order=True)[:5].str.head(40)
        )
        raise InputError(
            f"Some edge ids are not in the network, first in trip {trip}: {examples}. "
            f"The network's ids are like {', '.join(self.codes.categories[:3])}. "
            "Give the network that the trips were matched to."
        )

    def _splits(self, cells: pl.Series) -> Iterator[pl.Series]:
        """Yield the cells split into ids: by a fast plain split first, then by a pattern."""
        if isinstance(cells.dtype, pl.List):
            yield cells
            return
        cells = text(cells)
        by_comma = self.commas_separate and cells.head(20).str.contains(",").any()
        yield cells.str.split("," if by_comma else " ")
        yield cells.str.extract_all(self.token)

    def connect(self, codes: Ragged) -> tuple[Ragged, Longs]:
        """Connected paths, and the row that each came from. `codes` is overwritten."""
        edges: Ints = codes.values
        if self.shared:
            from .directions import choose_directions

            of_edge = self.network.edge_ids.cast(self.codes).to_physical().to_numpy()
            choose_directions(self.network, of_edge, codes)
        found = map_chunks(lambda start, stop: self._breaks(edges, start, stop), len(edges), 2**20)
        breaks = np.concatenate([np.empty(0, np.int64), *found])
        breaks = breaks[codes.starts[np.searchsorted(codes.starts, breaks)] != breaks]
        # Some matchers list an edge once for each fix on it.
        is_repeat = edges[breaks] == edges[breaks - 1]
        repeats = breaks[is_repeat]
        starts = np.sort(np.r_[codes.starts, breaks[~is_repeat]], kind="stable")
        rows = np.searchsorted(codes.starts, starts[:-1], "right") - 1
        if len(repeats):
            starts, edges = starts - np.searchsorted(repeats, starts), np.delete(edges, repeats)
        return Ragged(starts, edges), rows

    def _breaks(self, edges: Ints, start: int, stop: int) -> Longs:
        """The places whose edge does not begin where the one before it ends."""
        part = edges[start : stop + 1]
        apart = self.network.head.take(part[:-1]) != self.network.tail.take(part[1:])
        return np.flatnonzero(apart) + start + 1
