"""The rows of a few trips, set apart while a file is read, for a first look at it.

Trips are chosen by a hash of their ids. So the sample is spread over all that has been read, and
holds every row read so far of its trips, however the file mixes them with others.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...arrays import Array
from .context import ReadContext
from .inputs import InputTable, RowBatch

MOST_TRIPS = 9_000
# A trip with more text than this counts as several, so that long trips make no larger a sample.
_TRIP_BYTES = 2_000
# A long log is sampled in stretches of this many fixes. Whole, one vehicle would fill the sample.
_STRETCH = 1_000
_NO_LIMIT = 2**64 - 1


@dataclass(frozen=True, eq=False)
class _Part:
    batch: RowBatch
    keys: Array  # of each row
    row_bytes: float

    def up_to(self, limit: int) -> "_Part":
        if (is_kept := self.keys <= limit).all():
            return self
        return replace(self, batch=self.batch[np.flatnonzero(is_kept)], keys=self.keys[is_kept])


@dataclass(frozen=True, eq=False)
class SampledRows:
    """The sample at one moment."""

    table: InputTable  # the first of the input
    context: ReadContext  # as it was before any row was read
    parts: tuple[_Part, ...] = ()
    rows_read: int = 0
    is_complete: bool = False  # whether those are all the input's rows

    def batches(self, trips: int) -> list[RowBatch]:
        """The rows of at most this many trips."""
        return [part.batch for part in _thinned(self.parts, _limit_for(self.parts, trips))]


class RowSample:
    """One thread passes the batches `through` it. Any other may look at `latest`."""

    def __init__(self) -> None:
        self.latest: SampledRows | None = None

    def through(
        self, batches: Iterable[RowBatch], table: InputTable, context: ReadContext
    ) -> Iterator[RowBatch]:
        seen, limit, room = SampledRows(table, context), _NO_LIMIT, 0
        for batch in batches:
            keys = _keys(batch, table, seen.rows_read)
            part = _Part(batch, keys, batch.cells.estimated_size() / len(batch))
            parts = (*seen.parts, part.up_to(limit))
            if seen.parts and _rows_in(parts) > room:
                parts = _thinned(parts, limit := min(limit, _limit_for(parts, MOST_TRIPS)))
                room = 2 * _rows_in(parts)
            self.latest = seen = replace(seen, parts=parts, rows_read=seen.rows_read + len(batch))
            yield batch
        self.latest = replace(seen, is_complete=True)


def _keys(batch: RowBatch, table: InputTable, first_row: int) -> Array:
    """A random number for each row. The rows of one trip share theirs."""
    if table.format != "fixes":
        return pl.int_range(first_row, first_row + len(batch), eager=True).hash().to_numpy()
    keys = batch.cells["id"].hash()
    if table.holds_logs and len(keys) > _STRETCH * keys.n_unique():
        stretch = pl.int_range(pl.len()).over("id") // _STRETCH
        keys = keys.to_frame().with_columns(stretch=stretch).hash_rows(first_row)
    return keys.to_numpy()


def _limit_for(parts: tuple[_Part, ...], trips: int) -> int:
    """The highest key among this many trips with the lowest ones. One trip always fits."""
    rows = pl.concat(pl.DataFrame({"key": one.keys, "bytes": one.row_bytes}) for one in parts)
    keys, sizes = rows.group_by("key").sum().sort("key")
    counted = (sizes / _TRIP_BYTES).clip(1).cum_sum()
    fitting = int(counted.search_sorted(trips, "right"))
    return _NO_LIMIT if fitting == len(keys) else int(keys[max(fitting - 1, 0)])


def _thinned(parts: tuple[_Part, ...], limit: int) -> tuple[_Part, ...]:
    return tuple(part for one in parts if len((part := one.up_to(limit)).keys))


def _rows_in(parts: tuple[_Part, ...]) -> int:
    return sum(len(part.keys) for part in parts)
