"""A batch's trips while some of its rows have yet to be matched."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, Self

import numpy as np
import polars as pl

from ..arrays import Array, Longs, Ragged, ranges, starts_of
from ..errors import PathlensError
from .pieces import REASONS, FirstMatch, Pieces
from .review import sampled
from .trips import GpsTrips, MatchedTrips, distinct_ids


@dataclass(frozen=True, eq=False)
class Draft:
    trips: MatchedTrips  # with ids not yet distinct, none set aside, and stand-ins for rows left
    row: Longs  # of each trip, in the batch
    reason: Longs
    left: GpsTrips  # the uncertain rows
    left_rows: Longs

    @classmethod
    def of(cls, gps: GpsTrips, parts: list[FirstMatch]) -> Self:
        uncertain = np.concatenate([part.uncertain for part in parts])
        trips, row, reason = _assemble(gps, [part.pieces for part in parts])
        left = np.flatnonzero(uncertain)
        return cls(trips, row, reason, _rows_of(gps, left), left)

    def finished(self, parts: list[Pieces]) -> MatchedTrips:
        """The batch's trips in the order of its rows, given the pieces of the rows left."""
        trips, reason = self.trips, self.reason
        if len(self.left):
            more, row, reasons = _assemble(self.left, parts)
            rows = np.r_[self.row, self.left_rows[row]]
            order = np.argsort(rows, kind="stable")
            order = order[(order >= len(self.row)) | ~np.isin(rows[order], self.left_rows)]
            trips, reason = (
                MatchedTrips.join([trips, more]).take(order),
                np.r_[reason, reasons][order],
            )
        table = trips.table.with_columns(distinct_ids(trips.table["trip_id"], trips.started))
        reasons_of_lost = pl.Series(REASONS)[reason[trips.paths.sizes == 0]]
        return replace(trips, table=table).setting_aside(reasons_of_lost)


def _rows_of(gps: GpsTrips, rows: Longs) -> GpsTrips:
    lonlat = gps.fixes.take(rows)
    fixes = ranges(gps.fixes.starts[rows], lonlat.sizes)
    return replace(
        gps,
        table=gps.table[rows],
        fixes=lonlat,
        times=gps.times[fixes],
        occupied=None if gps.occupied is None else gps.occupied[fixes],
        started=None if gps.started is None else gps.started[rows],
        own_row=None if gps.own_row is None else gps.own_row[fixes],
    )


def _own_columns(gps: GpsTrips, row: Longs, first_fix: Longs) -> pl.DataFrame:
    """For trips of these rows. One that starts within a log has the columns of its first fix."""
    if gps.own_rows is None or gps.own_row is None:
        return gps.table[row]
    later = np.flatnonzero(first_fix > gps.fixes.starts[row])
    later = later[gps.own_row[first_fix[later]] >= 0]
    changed = gps.own_rows[gps.own_row[first_fix[later]]]
    source = row.copy()
    source[later] = len(gps) + np.arange(len(later))
    return pl.concat([gps.table, changed])[source].with_columns(gps.table["trip_id"][row])


def _assemble(gps: GpsTrips, parts: list[Pieces]) -> tuple[MatchedTrips, Longs, Longs]:
    """The trips, the row of each, and its reason for having no path."""

    def joined(name: str) -> Array:
        return np.concatenate([getattr(part, name) for part in parts])

    row = np.repeat(np.arange(len(gps)), joined("trips_per_row"))
    place, has_fixes = joined("fixes"), gps.fixes.sizes[row] > 0
    first, stop = gps.fixes.starts[row] + place.T
    started = np.full(len(row), np.nan)
    started[has_fixes] = gps.times[first[has_fixes]]
    if gps.started is not None:
        is_given = (place[:, 0] == 0) & np.isfinite(gps.started[row])
        started = np.where(is_given, gps.started[row], started)

    table = _own_columns(gps, row, first)
    if gps.occupied is not None:
        occupied = np.zeros(len(row), bool)
        occupied[has_fixes] = gps.occupied[first[has_fixes]]
        table = table.with_columns(occupied=occupied)
    paths = Ragged.join([part.paths for part in parts])
    trips = MatchedTrips.of_pieces(table, paths, joined("counts"), started)
    conflicts = Ragged.join([part.conflicts for part in parts])
    trips = replace(trips, records=joined("records"), conflicts=conflicts)
    shown, sizes = sampled(trips.recorded, trips.paths.sizes > 0), np.zeros(len(row), np.int64)
    sizes[shown] = (stop - first)[shown]
    fixes = Ragged(starts_of(sizes), gps.fixes.values[ranges(first, sizes)])
    return replace(trips, fixes=fixes), row, joined("reason")


class Waiting:
    """Drafts in order. All but the last wait in a file, so that memory stays that of one batch."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._stored = 0
        self._last: list[Draft] = []

    def __len__(self) -> int:
        return self._stored + len(self._last)

    def add(self, draft: Draft) -> None:
        if self._last:
            with _explaining_disk_errors():
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                pickle.dump(self._last.pop(), self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            self._stored += 1
        self._last.append(draft)

    def __iter__(self) -> Iterator[Draft]:
        if self._file:
            self._file.seek(0)
            yield from (pickle.load(self._file) for _ in range(self._stored))
        yield from self._last

    def close(self) -> None:
        if self._file:
            self._file.close()


@contextmanager
def _explaining_disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PathlensError(
            f"Cannot keep the trips in {tempfile.gettempdir()} while matching: {error.strerror}. "
            "Make room there, or name another folder in TMPDIR."
        ) from error
