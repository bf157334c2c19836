"""What the readers of all formats share: coordinates, times, notes and the rows not used."""

from collections import Counter
from copy import copy
from zlib import crc32

import numpy as np
import polars as pl

from ...arrays import Bools, Floats, Longs
from ...errors import AmbiguousInputError
from ...roads.network import RoadNetwork
from ...zones import check_zone
from ..geo.coordinates import WGS84, Axes, find_axes, is_position, zone_at
from ..options import ReadOptions
from ..tables.columns import text
from ..tables.stacking import column_key, stack
from ..tables.times import EARLIEST_UNIX_TIME, Instants, TimeParser
from .inputs import RowBatch, beside
from .split_times import only_dates


class ReadContext:
    """The state of one import. The axes, zone and date order of its first rows apply to all."""

    def __init__(self, network: RoadNetwork | None, options: ReadOptions) -> None:
        self.network = network
        self.options = options
        self.clock = TimeParser(options.date_order)
        self.axes: dict[str | None, Axes] = {}  # by the coordinate system that a file declares
        self.zone = options.time_zone and check_zone(options.time_zone)
        self.unit: str | None = None  # of coordinates that are scaled degrees
        self.time_column = ""
        self.id_is_vehicle = False
        self.are_logs = True
        self._notes: Counter[str] = Counter()
        self._rejected: list[pl.DataFrame] = []
        self._read_a_time = False
        self._first_fixes = np.empty((0, 2))
        self._earlier_rows = pl.Series(dtype=pl.UInt64)

    def afresh(self, network: RoadNetwork | None) -> "ReadContext":
        """For reading rows of the same input again, with no effect on this import."""
        again = ReadContext(network, self.options)
        again.clock, again.time_column = copy(self.clock), self.time_column
        again.id_is_vehicle, again.are_logs = self.id_is_vehicle, self.are_logs
        return again

    def note(self, sentence: str, count: float = 1) -> None:
        """Add a note to the report. `{}` in the sentence stands for the sum of its counts."""
        if count:
            self._notes[sentence] += int(count)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.replace("{}", f"{count:,}") for note, count in self._notes.items())

    def reject(self, batch: RowBatch, which: Bools | Longs, reason: str) -> None:
        rows = np.flatnonzero(which) if which.dtype == bool else which
        if len(rows):
            part = batch[rows]
            cells = [
                text(column)
                for column in part.rows
                if column.dtype != pl.Binary
                and not column.equals(part.cells["id"], check_names=False)
            ]
            self.reject_rows(part.cells["id"], reason, cells)

    def reject_rows(self, ids: pl.Series, reason: str, cells: list[pl.Series]) -> None:
        reasons = pl.repeat(reason, len(ids), eager=True).alias("reason")
        self._rejected.append(beside([ids.alias("trip_id"), reasons], cells))

    def take_rejected(self) -> pl.DataFrame:
        """The rows rejected since the last call."""
        parts, self._rejected = self._rejected, []
        return stack([pl.DataFrame(schema={"trip_id": pl.String, "reason": pl.String}), *parts])

    def seen_before(self, prints: pl.Series) -> pl.Series:
        """Which of these `fingerprints` an earlier call had: duplicates in different batches."""
        earlier = self._earlier_rows
        self._earlier_rows = pl.concat([earlier, prints.alias("")], rechunk=False)
        again = earlier.filter(earlier.is_in(prints.implode())) if len(earlier) else earlier
        return prints.is_in(again.implode())

    def locate(self, points: Floats, crs: str | None) -> tuple[Floats, dict[str, Bools]]:
        """Longitudes and latitudes, NaN where there are none, and those points by the reason."""
        known = is_position(points)
        if crs not in self.axes and known.any():
            self._settle_axes(points[known], crs)
        lonlat = self.axes.get(crs, Axes()).to_lonlat(points)
        lost = np.isnan(lonlat[:, 0]) | ~known
        if not lost.any():
            return lonlat, {}
        lonlat[lost] = np.nan
        zero = (points == 0).all(axis=1)
        return lonlat, {
            "a coordinate is empty or not a number": ~known & ~zero,
            "the position is 0,0": zero,
            "the position is not on Earth": known & lost,
        }

    def times(self, column: pl.Series) -> Instants:
        instants = self.clock.read(column.alias(self.time_column), self._local_zone)
        readable = instants.seconds[~np.isnan(instants.seconds)]
        if not self._read_a_time and len(readable):
            self._read_a_time = True
            if np.median(readable) < EARLIEST_UNIX_TIME:
                self.note("The times have no date, so filters by date and weekday mean nothing.")
            elif only_dates(column):
                self.note("The dates have no time of day, so filters by hour mean nothing.")
        elif not self._read_a_time and column.count():
            raise AmbiguousInputError(
                f'Column "{self.time_column}" holds no times that pathlens can read, such as '
                f"{text(column).drop_nulls()[0][:60]!r}. Write them as 2024-03-14 08:30:00, name "
                "another column with --column time=NAME, or do without with --column time=",
                "columns",
            )
        return instants

    def start_times(self, batch: RowBatch) -> Floats:
        """Parse each row's start time. A trip whose time is unreadable is kept, with NaN."""
        if "time" not in batch.cells:
            return np.full(len(batch), np.nan)
        seconds = self.times(batch.cells["time"]).seconds
        unread = np.isnan(seconds).sum() - batch.cells["time"].null_count()
        self.note(
            "Trips kept without a start time, as theirs could not be read: {}.", max(unread, 0)
        )
        return seconds

    def _settle_axes(self, points: Floats, declared: str | None) -> None:
        crs = self.options.crs if declared in (None, WGS84) else declared
        axes = self.axes[declared] = find_axes(points, crs, self.network)
        if axes.swapped:
            degrees = axes.crs == WGS84
            self.note(f"{'Latitude and longitude' if degrees else 'x and y'} were swapped.")
        self._first_fixes = axes.to_lonlat(points[:1000])

    def _local_zone(self) -> str:
        if not self.zone:
            here = self.network
            self.zone = zone_at(self._first_fixes) if here is None else here.time_zone
            self.note(f"Times with no offset are local to {self.zone}; --time-zone changes that.")
        return self.zone


def id_order(ids: pl.Series, *ties: pl.Series) -> Longs:
    """The rows in the order of their ids, so that the file's own order does not count.

    Shorter ids come first, which puts numbers in their natural order.
    """
    keys = [ids.str.len_bytes(), ids, *ties]
    table = pl.DataFrame({str(n): key for n, key in enumerate(keys)})
    order = table.select(pl.arg_sort_by(table.columns, maintain_order=True))
    return order.to_series().cast(pl.Int64).to_numpy()


def require_cell(role: str, batch: RowBatch, context: ReadContext) -> RowBatch:
    """The rows whose cell for this role is filled. The others are rejected."""
    missing = batch.cells[role].is_null()
    if not missing.any():
        return batch
    context.reject(batch, missing.to_numpy(), f"the {role} is empty")
    return batch[(~missing).arg_true()]


def fingerprints(batch: RowBatch) -> pl.Series:
    """Hash each row. Rows that agree in every cell get one hash, whatever the file's format."""
    prints = batch.cells["id"].hash().to_numpy(writable=True)
    for column in batch.rows:
        if column.dtype != pl.Object:
            is_plain = not (column.dtype.is_nested() or column.dtype in (pl.Binary, pl.String))
            cells = text(column).str.strip_suffix(".000000") if is_plain else column
            hashes = cells.hash(crc32(column_key(column.name).encode())).to_numpy()
            prints += hashes * cells.is_not_null().to_numpy()
    return pl.Series(prints)
