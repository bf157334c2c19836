"""Bring each trip's fixes together and into order. Those that already are so are not moved."""

from itertools import pairwise

import numpy as np
import polars as pl

from ....arrays import Array, Longs, ranges, starts_of
from ....growing_array import is_constant
from ....parallel.threads import map_chunks, map_threads
from ...tables.times import QUARTER_HOUR
from ..context import ReadContext
from .ordering import place_repeated_times, travel_order

Columns = dict[str, Array]  # each with a row per fix

# Fixes are handled this many at a time, which bounds the temporary arrays.
_FIXES_AT_A_TIME = 500_000
_COARSE_CLOCKS = "Trips whose times lack the seconds, or are too coarse to tell fixes apart: {}."


def group_by_trip(columns: Columns, row: Array, count: int) -> Longs:
    """Sort the columns by the `row` of their "trip", and return the sizes of the `count` trips.

    The file's order holds within a trip.
    """
    trip = _taken(row, columns["trip"], into=columns.pop("trip"))
    if (trip[1:] < trip[:-1]).any():
        order = _stable_order(trip)
        trip = _taken(trip, order)
        for name in _varying(columns):  # one at a time, so that only one is held twice
            columns[name] = _taken(columns[name], order)
    return np.diff(trip.searchsorted(np.arange(count + 1, dtype=trip.dtype)))


def _stable_order(keys: Array) -> Array:
    """Sorting each key with its index in its low bits is several times quicker than `argsort`."""
    packed = np.empty(len(keys), np.int64)

    def pack(start: int, stop: int) -> None:
        packed[start:stop] = keys[start:stop].astype(np.int64) << 32 | np.arange(start, stop)

    map_chunks(pack, len(keys), _FIXES_AT_A_TIME)
    packed.sort()
    return packed.astype(np.uint32)


def _varying(columns: Columns) -> list[str]:
    """The columns that change when fixes are moved."""
    return [name for name, column in columns.items() if not is_constant(column)]


def _taken(column: Array, rows: Array, into: Array | None = None) -> Array:
    taken = np.empty((len(rows), *column.shape[1:]), column.dtype) if into is None else into

    def take(start: int, stop: int) -> None:
        column.take(rows[start:stop], axis=0, out=taken[start:stop], mode="clip")

    map_chunks(take, len(rows), _FIXES_AT_A_TIME)
    return taken


def put_in_travel_order(
    columns: Columns, sizes: Longs, ids: pl.Series, context: ReadContext
) -> Longs:
    """Sort each trip and close the gaps that duplicates leave, in place. Returns the new sizes."""
    starts, new_sizes = starts_of(sizes), sizes.copy()
    cuts = np.unique(np.searchsorted(starts[:-1], np.arange(0, starts[-1], _FIXES_AT_A_TIME)))
    spans = [slice(*ends) for ends in pairwise([*cuts.tolist(), len(sizes)])]

    def put_in_order(trips: slice) -> int:
        fixes = slice(starts[trips.start], starts[trips.stop])
        part = {name: column[fixes] for name, column in columns.items()}
        return _sort_trips(part, new_sizes[trips], ids[trips])

    context.note(_COARSE_CLOCKS, sum(map_threads(put_in_order, spans, "Ordering fixes")))
    written = 0
    for trips in spans if (new_sizes < sizes).any() else ():
        rows = ranges(starts[trips], new_sizes[trips])
        for name in _varying(columns):
            columns[name][written : written + len(rows)] = columns[name].take(rows, axis=0)
        written += len(rows)
    context.note("Duplicate rows, read once: {}.", starts[-1] - new_sizes.sum())
    return new_sizes


def _sort_trips(columns: Columns, sizes: Longs, ids: pl.Series) -> int:
    """Sort each trip where it lies, and lower its size by its duplicates, in place.

    Returns how many trips have a coarse clock.
    """
    starts = starts_of(sizes)
    if not len(trips := _out_of_order(columns, starts)):
        return 0
    rows, trip = ranges(starts[trips], sizes[trips]), trips.repeat(sizes[trips])
    part = {name: column.take(rows, axis=0) for name, column in columns.items()}
    if part["repeats_after"].any():
        place_repeated_times(trip, part["when"], part["repeats_after"] * float(QUARTER_HOUR), ids)
    files = part.get("file", np.zeros(len(trip), np.uint32))
    order, coarse = travel_order(trip, part["when"], part["lonlat"], part["dated"], files)
    sizes[trips] = np.bincount(trip[order], minlength=len(sizes))[trips]
    rows = ranges(starts[trips], sizes[trips])
    for name in _varying(columns):
        columns[name][rows] = part[name].take(order, axis=0)
    return coarse


def _out_of_order(columns: Columns, starts: Longs) -> Longs:
    """The trips that have a fix with no time, a doubtful one, or one no later than the last."""
    when = columns["when"]
    stalls = np.r_[False, when[1:] <= when[:-1], False]
    stalls[starts] = False
    is_odd = stalls[: len(when)] | ~columns["dated"] | (columns["repeats_after"] > 0)
    return np.flatnonzero(np.diff(np.flatnonzero(is_odd).searchsorted(starts)))
