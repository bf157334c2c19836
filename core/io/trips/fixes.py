"""Tables with a row per fix, in any order."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from ... import limits
from ...arrays import Array, Bools, Floats, Ragged, starts_of
from ...progress import report
from ...roads.trips import GpsTrips
from ..columns import flags, numbers, text
from ..coordinates import WGS84
from ..times import QUARTER_HOUR
from .inputs import Batch, stack
from .ordering import place_repeated_times, travel_order
from .pile import Pile
from .reading import Reading, having, id_order
from .shapes import points_of
from .spill import spilling

# Trips are put in order this many fixes at a time, which bounds the temporary arrays.
_FIXES_AT_A_TIME = 1_000_000
FIXES_PER_BATCH = 8_000_000  # 250 MB


def read_fixes(batches: Iterable[Batch], reading: Reading) -> GpsTrips:
    log = _Log(reading)
    for batch in batches:
        log.add(having("id", batch, reading))
    return log.trips()


def read_fix_batches(batches: Iterable[Batch], reading: Reading) -> Iterator[GpsTrips]:
    """`read_fixes`, in parts of whole trips. The last row may be any trip's, so all rows are read
    first, and wait on disk."""
    log = _Log(reading)
    with spilling() as spill:
        for batch in batches:
            log.add(having("id", batch, reading))
            if log.sizes.sum() - len(spill) > FIXES_PER_BATCH:
                spill.add(log.take_columns())
        if not len(spill):
            yield log.trips()
            return
        spill.add(log.take_columns())
        table, row, sizes = log.table()
        batch_of = starts_of(sizes)[:-1] // FIXES_PER_BATCH
        _, firsts, group = np.unique(batch_of, return_index=True, return_inverse=True)
        groups = spill.groups(group.astype(np.uint16)[row], len(firsts))
        for first, stop in pairwise([*firsts.tolist(), len(table)]):
            yield log.assemble(table[first:stop], row - first, next(groups))


class _Log:
    """Fixes as they arrive, as numbers. Text is kept only for the first fix of each trip."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.numbering = pl.Categorical(pl.Categories.random())
        self.piles = {
            "trip": Pile(np.int32),
            "lonlat": Pile(np.float64, 2),
            "when": Pile(np.float64),  # the time, or failing that the place in the trip
            "dated": Pile(np.bool_),  # whether `when` is a time
            "repeats_after": Pile(np.uint8),  # in quarters of an hour
            "occupied": Pile(np.int8),  # -1 where unknown
        }
        self.count = 0
        self.earliest = np.empty(0)  # this and the next: by the trip's number
        self.sizes = np.empty(0, np.int64)
        self.first_keys: list[pl.DataFrame] = []
        self.first_rows: list[pl.DataFrame] = []
        self.timed = self.tells_occupied = False

    def add(self, batch: Batch) -> None:
        lonlat, faults = self.reading.locate(self._points(batch), batch.crs)
        when, repeats_after, dated = self._when(batch)
        untimed = np.isnan(when)
        faults["the time is empty or unreadable"] = untimed & ~np.isnan(lonlat[:, 0])
        for reason, rows in faults.items():
            self.reading.reject(batch, rows, reason)
        usable = ~untimed & ~np.isnan(lonlat[:, 0])
        # A trip with no usable position is still a trip. A row of totals or units is not.
        trip = self._note_trips(batch, np.where(usable, when, np.inf), lonlat, ~untimed)
        occupied = np.full(len(batch), -1, np.int8)
        if "occupied" in batch.cells:
            occupied = flags(batch.cells["occupied"]).cast(pl.Int8).fill_null(-1).to_numpy()
        columns: list[Array] = [
            trip,
            lonlat,
            when,
            np.full(len(batch), dated),
            repeats_after / QUARTER_HOUR,
            occupied,
        ]
        for pile, column in zip(self.piles.values(), columns, strict=True):
            pile.add(column if usable.all() else column[usable])
        self.count += len(batch)
        before, self.sizes = self.sizes, np.bincount(trip[usable], minlength=len(self.earliest))
        self.sizes[: len(before)] += before
        self.tells_occupied |= bool((occupied[usable] >= 0).any())

    def take_columns(self) -> dict[str, Array]:
        return {name: pile.take() for name, pile in self.piles.items()}

    def _points(self, batch: Batch) -> Floats:
        if "line" in batch.cells:
            return points_of(batch.cells["line"])
        degrees = self.reading.options.crs in (None, WGS84)
        return np.column_stack(
            [numbers(batch.cells[axis], small=degrees).to_numpy() for axis in "xy"]
        )

    def _when(self, batch: Batch) -> tuple[Floats, Floats, bool]:
        cells, never = batch.cells, np.zeros(len(batch))
        if "time" in cells and (self.timed or cells["time"].count()):
            self.timed = True
            instants = self.reading.times(cells["time"])
            return instants.seconds, instants.repeats_after, True
        if "order" in cells:
            return numbers(cells["order"]).to_numpy(), never, False
        self.reading.note("There are no times, so each trip's fixes are taken in the file's order.")
        return np.arange(self.count, self.count + len(batch), dtype=float), never, False

    def _note_trips(self, batch: Batch, when: Floats, lonlat: Floats, counted: Bools) -> Array:
        """Number each row's trip, and keep the rows that may turn out to be a trip's first."""
        names = batch.cells["id"]
        if "vehicle" in batch.cells:  # each vehicle may number its trips from 1
            names = names + "\0" + text(batch.cells["vehicle"]).fill_null("")
        runs = names.rle().struct.unnest()
        numbered = runs["value"].cast(self.numbering)
        run = np.repeat(np.arange(len(runs)), runs["len"].to_numpy())
        trip = numbered.to_physical().to_numpy()[run]
        more = int(trip.max(initial=0)) + 1 - len(self.earliest)
        self.earliest = np.r_[self.earliest, np.full(max(more, 0), np.inf)]
        np.minimum.at(self.earliest, trip, when)
        rows = np.flatnonzero((when == self.earliest[trip]) & counted)
        x, y = lonlat[rows].T
        keys = {"trip": numbered[run[rows]], "when": when[rows], "x": x, "y": y}
        self.first_keys.append(pl.DataFrame(keys))
        self.first_rows.append(batch[rows].trip_table)
        return trip

    def table(self) -> tuple[pl.DataFrame, Array, Array]:
        """A row per trip in the order of the ids, the row for each number, and each row's fixes."""
        keys = pl.concat(self.first_keys).with_columns(number=pl.col("trip").to_physical())
        keys = keys.with_row_index().sort("number", "when", "x", "y")
        keys = keys.filter(pl.col("number").is_first_distinct())
        table = stack(self.first_rows)[keys["index"]]
        order = id_order(table["trip_id"], keys["trip"].cast(pl.String))
        table, number = table[order], keys["number"].to_numpy()[order]
        row, sizes = np.zeros(len(self.earliest), np.int32), self.sizes[number]
        row[number] = np.arange(len(order))
        limits.FIXES_PER_TRIP.check(sizes.max(initial=0), f"Trip {_longest(table, sizes)}")
        return table, row, sizes

    def trips(self) -> GpsTrips:
        table, row, _ = self.table()
        return self.assemble(table, row, self.take_columns())

    def assemble(self, table: pl.DataFrame, row: Array, columns: dict[str, Array]) -> GpsTrips:
        """The trips of `table`, given all their fixes."""
        sizes = _group(columns, row, len(table))
        sizes = _put_in_travel_order(columns, sizes, table["trip_id"], self.reading)
        kept = {name: column[: sizes.sum()] for name, column in columns.items()}
        kept["when"][~kept["dated"]] = np.nan
        fixes = Ragged(starts_of(sizes), kept["lonlat"])
        occupied = _filled(kept["occupied"], fixes) if self.tells_occupied else None
        return GpsTrips(table, fixes, kept["when"], occupied)


def _longest(table: pl.DataFrame, sizes: Array) -> str:
    return str(table["trip_id"][int(sizes.argmax())]) if len(sizes) else ""


def _filled(occupied: Array, fixes: Ragged) -> Bools:
    """An empty flag is as the one before it in its trip, or else as the first one after."""
    if (occupied >= 0).all():
        return np.asarray(occupied == 1)
    known = pl.DataFrame({"flag": pl.Series(occupied).replace(-1, None), "trip": fixes.owners})
    filled = known.select(pl.col("flag").forward_fill().backward_fill().over("trip") == 1)
    return filled.to_series().fill_null(False).to_numpy(writable=True)


def _group(columns: dict[str, Array], row: Array, count: int) -> Array:
    """Bring each trip's fixes together, one column at a time, and return the trips' sizes."""
    trip = pl.Series(row).gather(pl.Series(columns.pop("trip").view(np.uint32)))
    if not trip.is_sorted():
        order = trip.arg_sort().to_numpy()  # stable, so the file's order holds within a trip
        trip = trip.gather(order)
        for name in columns:
            columns[name] = columns[name][order]
    return np.diff(np.searchsorted(trip.to_numpy(), np.arange(count + 1, dtype=np.int32)))


def _put_in_travel_order(
    columns: dict[str, Array], sizes: Array, ids: pl.Series, reading: Reading
) -> Array:
    """Sort each trip and close the gaps that duplicates leave, in place. Returns the new sizes."""
    starts, new_sizes, written = starts_of(sizes), sizes.copy(), 0
    cuts = np.searchsorted(starts[:-1], np.arange(0, starts[-1], _FIXES_AT_A_TIME))
    for first, last in zip(cuts, np.r_[cuts, len(sizes)][1:], strict=True):
        report("Ordering fixes", first, len(sizes))
        part = {name: column[starts[first] : starts[last]] for name, column in columns.items()}
        trip = np.repeat(np.arange(last - first), sizes[first:last])
        if part["repeats_after"].any():
            later = part["repeats_after"] * float(QUARTER_HOUR)
            place_repeated_times(trip, part["when"], later, ids[int(first) : int(last)])
        order = travel_order(trip, part["when"], part["lonlat"], part["dated"])
        for name, column in columns.items():
            column[written : written + len(order)] = part[name].take(order, axis=0)
        new_sizes[first:last] = np.bincount(trip[order], minlength=last - first)
        written += len(order)
    reading.note("Duplicate rows, read once: {}.", starts[-1] - written)
    return new_sizes
