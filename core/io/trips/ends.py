"""Origin-destination tables: a row has a start, an end, and perhaps a count of such trips."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ... import limits
from ...arrays import Bools, Floats, Longs, Ragged
from ...roads.trips import GpsTrips
from ..tables.columns import numbers
from ..tables.stacking import stack
from .context import ReadContext, fingerprints, id_order, require_cell
from .inputs import RowBatch
from .roles import PLACE_ROLES


def read_ends(batches: Iterable[RowBatch], context: ReadContext) -> GpsTrips:
    """A row with a count of n gives n trips."""
    tables, values, prints = [], [], []
    for whole in batches:
        batch = require_cell("id", whole, context)
        ends, counts = _ends(batch, context), _counts(batch, context)
        kept = np.flatnonzero(_is_usable(batch, ends, counts, context))
        batch = batch[kept]
        tables.append(batch.trip_table)
        values.append(np.c_[ends[kept], _times(batch, context), counts[kept]])
        prints.append(fingerprints(batch))
    table, rows, row_prints = stack(tables), np.concatenate(values), pl.concat(prints)
    order = id_order(table["trip_id"], row_prints)
    order = order[
        (row_prints.is_first_distinct() & ~context.seen_before(row_prints)).to_numpy()[order]
    ]
    context.note("Duplicate rows, read once: {}.", len(table) - len(order))
    context.note("The trips have only a start and an end, so each takes the shortest path.")
    order = np.repeat(order, _whole_counts(rows[order, -1], context))
    fixes = Ragged(np.arange(len(order) + 1) * 2, rows[order, :4].reshape(-1, 2))
    times = rows[order, 4:6].ravel()
    return GpsTrips(table[order], fixes, times, are_logs=False, are_traced=False)


def _ends(batch: RowBatch, context: ReadContext) -> Floats:
    """The longitude and latitude of each row's start, and then of its end; NaN if unusable."""
    is_small = context.options.crs is None
    given = np.column_stack([numbers(batch.cells[role], small=is_small) for role in PLACE_ROLES])
    lonlat, faults = context.locate(given.reshape(-1, 2), batch.crs)
    rejected = np.zeros(len(batch), bool)
    for reason, lost in faults.items():
        rows = lost.reshape(-1, 2).any(axis=1) & ~rejected
        context.reject(batch, rows, reason)
        rejected |= rows
    return lonlat.reshape(-1, 4)


def _counts(batch: RowBatch, context: ReadContext) -> Floats:
    if "count" not in batch.cells:
        return np.ones(len(batch))
    context.note("Rows that each stand for as many trips as their count: {}.", len(batch))
    return numbers(batch.cells["count"]).to_numpy()


def _is_usable(batch: RowBatch, ends: Floats, counts: Floats, context: ReadContext) -> Bools:
    is_placed = np.isfinite(ends).all(axis=1)
    context.reject(batch, is_placed & ~(counts > 0), "the count is not a number above 0")
    return np.asarray(is_placed & (counts > 0))


def _times(batch: RowBatch, context: ReadContext) -> Floats:
    started = context.start_times(batch)
    if "end_time" not in batch.cells or np.isnan(started).all():
        return np.column_stack([started, np.full(len(batch), np.nan)])
    ended = context.times(batch.cells["end_time"]).seconds
    return np.column_stack([started, np.where(ended >= started, ended, np.nan)])


def _whole_counts(counts: Floats, context: ReadContext) -> Longs:
    """Rounded so that the total is kept, as a travel model's many small flows must be."""
    if (counts != 1).any():
        limits.COUNTED_TRIPS.check(counts.sum(), f"The total of the counts ({counts.sum():,.0f})")
    context.note("Counts that were rounded to whole trips: {}.", int(np.count_nonzero(counts % 1)))
    return np.diff(np.floor(np.cumsum(counts) + 0.5), prepend=0).astype(np.int64)
