"""Tables with a row per trip and its fixes in one cell: polylines, line features and GPX."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ... import limits
from ...arrays import Floats, Ragged, starts_of
from ...roads.trips import GpsTrips
from ..tables.columns import text
from ..tables.stacking import stack
from .context import Reading, fingerprints, having, id_order
from .growing_array import Pile
from .inputs import Batch
from .shapes import lines_of

# The POLYLINE format of the Porto taxi data (ECML/PKDD 2015) has a fix every 15 seconds.
POLYLINE_INTERVAL = 15.0


def read_lines(batches: Iterable[Batch], reading: Reading) -> GpsTrips:
    lonlat, times, sizes = Pile(np.float64, 2), Pile(np.float64), Pile(np.int64)
    tables, keys = [], []
    for batch in batches:
        batch = _without_footers(having("id", batch, reading), reading)
        fixes, seconds, started = _fixes(batch, reading)
        lonlat.add(fixes.values)
        times.add(seconds)
        sizes.add(fixes.sizes)
        tables.append(batch.trip_table)
        keys.append(
            pl.DataFrame({"start": started, "size": fixes.sizes, "row": fingerprints(batch)})
        )
    table, key, starts = stack(tables), pl.concat(keys), starts_of(sizes.take())
    # Two trips may share an id. Rows that agree in every cell are one trip.
    order = id_order(table["trip_id"], *key)
    is_new = key["row"].is_first_distinct() & ~reading.met_before(key["row"])
    order = order[is_new.to_numpy()[order]]
    reading.note("Duplicate rows, read once: {}.", len(table) - len(order))
    table = table[order]
    reading.note("Trips that share another's id: {}.", len(table) - table["trip_id"].n_unique())
    fixes = Ragged(starts, lonlat.take()).take(order)
    seconds, started = Ragged(starts, times.take()).take(order).values, key["start"].to_numpy()
    return GpsTrips(table, fixes, seconds, started=started[order], are_logs=reading.are_logs)


def _without_footers(batch: Batch, reading: Reading) -> Batch:
    """A row with a time and no line is an empty trip. One with neither is a total or a remark."""
    if "time" not in batch.cells or not batch.cells["line"].has_nulls():
        return batch
    footer = batch.cells["line"].is_null() & batch.cells["time"].is_null()
    reading.reject(batch, footer.to_numpy(), "the line and the time are empty")
    return batch[(~footer).arg_true()]


def _fixes(batch: Batch, reading: Reading) -> tuple[Ragged, Floats, Floats]:
    """The usable fixes, their times, and when each trip started."""
    lines, unreadable = lines_of(batch.cells["line"])
    limits.FIXES_PER_TRIP.check(lines.sizes.max(initial=0), "A trip")
    unreadable = unreadable & batch.cells["line"].is_not_null().to_numpy()
    reading.reject(batch, unreadable, "the line is cut short or is not a line")
    lonlat, faults = reading.locate(lines.values, batch.crs)
    seconds, started = _times(batch, lines, reading)
    if not faults:
        return Ragged(lines.starts, lonlat), seconds, started
    owners = lines.owners
    for reason, lost in faults.items():
        if lost.any():
            cells = [
                text(axis)
                for axis in pl.DataFrame(lines.values[lost].T.tolist(), ["x", "y"], orient="col")
            ]
            reading.reject_rows(batch.cells["id"][owners[lost]], reason, cells)
    kept = ~np.isnan(lonlat[:, 0])
    sizes = np.bincount(owners[kept], minlength=len(lines))
    return Ragged(starts_of(sizes), lonlat[kept]), seconds[kept], started


def _times(batch: Batch, lines: Ragged, reading: Reading) -> tuple[Floats, Floats]:
    """Of each fix, as listed or by the interval, and of each trip's start."""
    if (listed := _listed_times(batch)) is not None:
        fits = listed.list.len().fill_null(0).to_numpy() == lines.sizes
        reading.note(
            "Trips kept without times, as they have not one for each fix: {}.", (~fits).sum()
        )
        seconds = np.full(len(lines.values), np.nan)
        cells = listed.filter(fits).drop_nulls().explode()
        seconds[np.repeat(fits, lines.sizes)] = reading.times(cells).seconds
        return seconds, np.where(lines.sizes > 0, np.r_[seconds, 0][lines.starts[:-1]], np.nan)
    interval = reading.options.interval
    if interval is None and any(name.strip().lower() == "polyline" for name in batch.used):
        interval = POLYLINE_INTERVAL
        reading.note(f"Fixes are taken to be {interval:g} s apart; --interval changes that.")
    starts = reading.start_times(batch)
    if "time" not in batch.cells and reading.options.interval:
        starts = np.zeros(len(batch))
    place = np.arange(len(lines.values)) - np.repeat(lines.starts[:-1], lines.sizes)
    elapsed = place * interval if interval else np.where(place == 0, 0, np.nan)
    return np.repeat(starts, lines.sizes) + elapsed, starts


def _listed_times(batch: Batch) -> pl.Series | None:
    if "time" not in batch.cells:
        return None
    cells = batch.cells["time"]
    if isinstance(cells.dtype, pl.List):
        return cells
    if cells.dtype == pl.String and cells.str.contains(r"^\[|^[\d.]+,[\d.]+,").any():
        return cells.str.extract_all(r"[^\[\],\"'\s][^\[\],\"']*")
    return None
