"""Group fixes, which may come in any order, into trips."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from .... import limits
from ....arrays import Array, Bools, Floats, Ragged, starts_of
from ....growing_array import GrowingArray, constant, is_constant
from ....roads.trips import LONGEST_PAUSE_S, GpsTrips
from ...tables.columns import flags, numbers, text
from ...tables.stacking import stack
from ...tables.times import EARLIEST_UNIX_TIME, QUARTER_HOUR
from ..context import ReadContext, id_order, require_cell
from ..inputs import RowBatch
from .grouping import group_by_trip, put_in_travel_order
from .own_columns import runs_of
from .positions import positions_of
from .spill import spilling

FIXES_PER_BATCH = 8_000_000  # 250 MB


def read_fixes(batches: Iterable[RowBatch], context: ReadContext) -> GpsTrips:
    collector = _FixCollector(context)
    for batch in batches:
        collector.add(require_cell("id", batch, context))
    return collector.trips()


def read_fix_batches(batches: Iterable[RowBatch], context: ReadContext) -> Iterator[GpsTrips]:
    """`read_fixes`, in parts of whole trips. The last row may be any trip's, so all rows are read
    first, and wait on disk."""
    collector = _FixCollector(context)
    with spilling() as spill:
        for batch in batches:
            collector.add(require_cell("id", batch, context))
            if collector.kept - len(spill) > FIXES_PER_BATCH:
                spill.add(collector.take_columns())
        if not len(spill):
            yield collector.trips()
            return
        spill.add(collector.take_columns())
        table, parts, row = collector.parts()
        # The parts of one name may be one trip, so they share a batch.
        names = parts["name"].to_numpy()
        batch_of = starts_of(parts["size"])[names.searchsorted(names)] // FIXES_PER_BATCH
        _, firsts, group = np.unique(batch_of, return_index=True, return_inverse=True)
        groups = spill.groups(group.astype(np.uint16)[row], len(firsts))
        for first, stop in pairwise([*firsts.tolist(), len(table)]):
            yield collector.assemble(
                table[first:stop], parts[first:stop], row - first, next(groups)
            )


class _FixCollector:
    """Fixes as they arrive, as numbers. Text is kept only for the first fix of each part.

    A part is the rows of one id in one file, and for a trip's id within a few hours. Parts that
    continue one another become one trip at the end.
    """

    def __init__(self, context: ReadContext) -> None:
        self.context = context
        # Polars forgets the categories once no series has their type.
        self.numbering = pl.Series(dtype=pl.Categorical(pl.Categories.random()))
        self.arrays = {
            "trip": GrowingArray(np.int32),  # the number of the part
            "lonlat": GrowingArray(np.float64, 2),
            "when": GrowingArray(np.float64),  # the time, or failing that the place in the trip
            "dated": GrowingArray(np.bool_),  # whether `when` is a time
            "repeats_after": GrowingArray(np.uint8),  # in quarters of an hour
            "occupied": GrowingArray(np.int8),  # -1 where unknown
            "run": GrowingArray(np.int32),  # its row of `runs`, or -1
        }
        self.count = self.kept = 0  # of the rows, and of the usable ones
        self.earliest = np.empty(0)  # this and the next: by the part's number
        self.sizes = np.empty(0, np.int64)
        self.first_keys: list[pl.DataFrame] = []
        self.first_rows: list[pl.DataFrame] = []
        self.runs: list[pl.DataFrame] = []  # a row for each run of equal own columns in a log
        self.timed = self.tells_occupied = False

    def add(self, batch: RowBatch) -> None:
        lonlat, faults = self.context.locate(positions_of(batch, self.context), batch.crs)
        when, repeats_after, dated = self._when(batch)
        timed, placed = ~np.isnan(when), ~np.isnan(lonlat[:, 0])
        faults["the time is empty or unreadable"] = placed & ~timed
        for reason, rows in faults.items():
            self.context.reject(batch, rows, reason)
        usable = timed & placed
        times = when if dated else np.full(len(batch), np.nan)
        # A trip with no usable position is still a trip. A row of totals or units is not.
        trip = self._note_parts(batch, when, times, lonlat, usable, counted=timed | placed)
        occupied = constant(-1, len(batch))
        if "occupied" in batch.cells:
            occupied = flags(batch.cells["occupied"]).cast(pl.Int8).fill_null(-1).to_numpy()
            self.tells_occupied |= bool((occupied[usable] >= 0).any())
        columns: list[Array] = [
            trip,
            lonlat,
            when,
            constant(dated, len(batch)),
            repeats_after / QUARTER_HOUR if repeats_after.any() else constant(0, len(batch)),
            occupied,
            self._note_runs(batch, trip, when),
        ]
        kept = int(np.count_nonzero(usable))
        for array, column in zip(self.arrays.values(), columns, strict=True):
            is_plain = kept == len(batch) or is_constant(column)
            array.add(column[:kept] if is_plain else column.compress(usable, axis=0))
        self.count, self.kept = self.count + len(batch), self.kept + kept

    def take_columns(self) -> dict[str, Array]:
        return {name: array.take() for name, array in self.arrays.items()}

    def _when(self, batch: RowBatch) -> tuple[Floats, Floats, bool]:
        cells, never = batch.cells, np.zeros(len(batch))
        if "time" in cells and (self.timed or cells["time"].count()):
            self.timed = True
            instants = self.context.times(cells["time"])
            return instants.seconds, instants.repeats_after, True
        if "order" in cells:
            return numbers(cells["order"]).to_numpy(), never, False
        self.context.note("There are no times, so each trip's fixes are taken in the file's order.")
        return np.arange(self.count, self.count + len(batch), dtype=float), never, False

    def _note_parts(
        self,
        batch: RowBatch,
        when: Floats,
        times: Floats,
        lonlat: Floats,
        usable: Bools,
        counted: Bools,
    ) -> Array:
        """Number each row's part, and keep the rows that may turn out to be a part's first."""
        keys = self._keys(batch, times)
        opens = keys.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).to_series()
        # Neighbouring rows of one part are a stretch, and most of the work is done once for each.
        starts = opens.arg_true().to_numpy().astype(np.int64)
        lengths, part = np.diff(starts, append=len(batch)), self._numbers(keys.filter(opens))
        if not usable.all():
            when = np.where(usable, when, np.inf)
        np.minimum.at(self.earliest, part, np.minimum.reduceat(when, starts))
        np.add.at(self.sizes, part, np.add.reduceat(usable, starts, dtype=np.int64))
        rows = np.flatnonzero((when == self.earliest[part].repeat(lengths)) & counted)
        part = part.repeat(lengths)
        x, y = lonlat[rows].T
        firsts = {"number": part[rows], "when": when[rows], "started": times[rows], "x": x, "y": y}
        self.first_keys.append(keys["name", "file"][rows].hstack(pl.DataFrame(firsts)))
        self.first_rows.append(batch.trip_table[rows])
        return part

    def _numbers(self, keys: pl.DataFrame) -> Array:
        """The number of each key's part. New parts get their places in `earliest` and `sizes`."""
        joined = keys.select(pl.concat_str(pl.all(), separator="\0")).to_series()
        numbers = joined.cast(self.numbering.dtype).to_physical().to_numpy().astype(np.int32)
        if (needed := int(numbers.max(initial=0)) + 1) > len(self.sizes):
            more = 2 * needed - len(self.sizes)
            self.earliest = np.pad(self.earliest, (0, more), constant_values=np.inf)
            self.sizes = np.pad(self.sizes, (0, more))
        return numbers

    def _note_runs(self, batch: RowBatch, part: Array, when: Floats) -> Array:
        table = batch.trip_table
        if table.width == 1 or not (self.context.are_logs or "occupied" in batch.cells):
            return constant(-1, len(batch))
        run, firsts = runs_of(table, part, when)
        self.runs.append(firsts)
        return run + sum(map(len, self.runs[:-1]))

    def _keys(self, batch: RowBatch, times: Floats) -> pl.DataFrame:
        """What the rows of one part share."""
        names = batch.cells["id"]
        if "vehicle" in batch.cells:  # each vehicle may number its trips from 1
            names = names + "\0" + text(batch.cells["vehicle"]).fill_null("")
        keys = pl.DataFrame({"name": names, "file": batch.cells["file"]})
        if self.context.are_logs:
            return keys
        hours = np.zeros(len(times), np.int32)
        is_dated = times > EARLIEST_UNIX_TIME
        np.divide(times, LONGEST_PAUSE_S, out=hours, where=is_dated, casting="unsafe")
        return keys.with_columns(hours=hours)

    def parts(self) -> tuple[pl.DataFrame, pl.DataFrame, Array]:
        """The parts by id and time: their own columns, what is known of them, and the row of each
        part's number."""
        self.numbering = pl.Series()  # its table of names is large
        keys = pl.concat(self.first_keys).with_row_index()
        keys = keys.sort("number", "when", "started", "x", "y", maintain_order=True)
        keys = keys.filter(pl.col("number").is_first_distinct())
        rows = stack([*self.first_rows, *self.runs])  # together, so that their types agree
        table, self.runs = rows[keys["index"]], [rows[sum(map(len, self.first_rows)) :]]
        order = id_order(table["trip_id"], *keys["name", "started", "when", "x", "y"])
        keys, number = keys[order], keys["number"].to_numpy()[order]
        row = np.zeros(len(self.earliest), np.int32)
        row[number] = np.arange(len(order))
        parts = keys.select(pl.col("name").rle_id(), "file", "started", size=self.sizes[number])
        table = table[order]
        _check_sizes(table, self.sizes[number])
        return table, parts, row

    def trips(self) -> GpsTrips:
        return self.assemble(*self.parts(), self.take_columns())

    def assemble(
        self, table: pl.DataFrame, parts: pl.DataFrame, row: Array, columns: dict[str, Array]
    ) -> GpsTrips:
        """The trips of these parts, given all their fixes."""
        started = parts["started"].to_numpy()
        if parts["name"].n_unique() < len(parts):
            part = row[columns["trip"]]
            firsts, trip = np.unique(_first_parts(parts, part, columns), return_inverse=True)
            if parts["file"].n_unique() > 1:
                columns["file"] = parts["file"].to_numpy()[part]
            row, table, started = trip.take(row, mode="clip"), table[firsts], started[firsts]
            again = len(firsts) - parts["name"].n_unique()
            self.context.note("Trips that share another's id, but do not continue it: {}.", again)
        sizes = group_by_trip(columns, row.astype(np.int32), len(table))
        _check_sizes(table, sizes)
        sizes = put_in_travel_order(columns, sizes, table["trip_id"], self.context)
        kept = {name: column[: sizes.sum()] for name, column in columns.items()}
        if not kept["dated"].all():
            kept["when"][~kept["dated"]] = np.nan
        fixes = Ragged(starts_of(sizes), kept["lonlat"])
        occupied = _filled(kept["occupied"], fixes) if self.tells_occupied else None
        started = started.copy()
        started[sizes > 0] = kept["when"][fixes.starts[:-1][sizes > 0]]
        trips = GpsTrips(table, fixes, kept["when"], occupied, started, self.context.are_logs)
        if not len(self.runs[0]):
            return trips
        return replace(trips, own_rows=self.runs[0], own_row=kept["run"])


def _first_parts(parts: pl.DataFrame, part: Array, columns: dict[str, Array]) -> Array:
    """For each part, find the first part of its trip. `part` gives the part of each fix."""
    from .continuations import first_parts

    rows = np.flatnonzero(parts["name"].is_duplicated().to_numpy()[part])
    x, y = columns["lonlat"][rows].T
    times = {name: columns[name][rows] for name in ("when", "dated")}
    return first_parts(parts, pl.DataFrame({"part": part[rows], **times, "x": x, "y": y}))


def _check_sizes(table: pl.DataFrame, sizes: Array) -> None:
    if len(sizes):
        limits.FIXES_PER_TRIP.check(sizes.max(), f"Trip {table['trip_id'][int(sizes.argmax())]}")


def _filled(occupied: Array, fixes: Ragged) -> Bools:
    """Fill each empty flag from the one before it in its trip, or else from the first one after."""
    if (occupied >= 0).all():
        return np.asarray(occupied == 1)
    known = pl.DataFrame({"flag": pl.Series(occupied).replace(-1, None), "trip": fixes.owners})
    filled = known.select(pl.col("flag").forward_fill().backward_fill().over("trip") == 1)
    return filled.to_series().fill_null(False).to_numpy(writable=True)
