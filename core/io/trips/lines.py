"""Tables with a row per trip and its fixes in one cell: polylines, line features, GPX and KML."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from ... import limits
from ...arrays import Floats, Ragged, starts_of
from ...growing_array import GrowingArray
from ...roads.trips import GpsTrips
from ..geo.coordinates import share_near
from ..tables.columns import text
from ..tables.stacking import stack
from ..tables.times import EARLIEST_UNIX_TIME, TimeParser
from .context import ReadContext, fingerprints, id_order, require_cell
from .inputs import RowBatch
from .shapes import holds_encoded_lines, lines_of

# The POLYLINE format of the Porto taxi data (ECML/PKDD 2015) has a fix every 15 seconds.
POLYLINE_INTERVAL = 15.0
GUESSED_INTERVAL = f"Fixes are taken to be {POLYLINE_INTERVAL:g} s apart; --interval changes that."
_TOTALS = r"(?i)^\W*(?:(?:grand |sub-?)?totals?|sum|count|average|mean)\b"


def read_lines(batches: Iterable[RowBatch], context: ReadContext) -> GpsTrips:
    lonlat, times, sizes = (
        GrowingArray(np.float64, 2),
        GrowingArray(np.float64),
        GrowingArray(np.int64),
    )
    tables, keys = [], []
    for batch in batches:
        batch = _without_footers(require_cell("id", batch, context), context)
        fixes, seconds, started = _fixes(batch, context)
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
    is_new = key["row"].is_first_distinct() & ~context.seen_before(key["row"])
    order = order[is_new.to_numpy()[order]]
    context.note("Duplicate rows, read once: {}.", len(table) - len(order))
    table = table[order]
    context.note("Trips that share another's id: {}.", len(table) - table["trip_id"].n_unique())
    fixes = Ragged(starts, lonlat.take()).take(order)
    seconds, started = Ragged(starts, times.take()).take(order).values, key["start"].to_numpy()
    return GpsTrips(table, fixes, seconds, started=started[order], are_logs=context.are_logs)


def _without_footers(batch: RowBatch, context: ReadContext) -> RowBatch:
    """Reject totals and remarks: rows with no line that lack a time or say "Total"."""
    if not batch.cells["line"].has_nulls():
        return batch
    if "time" in batch.cells:
        footer, reason = batch.cells["time"].is_null(), "the line and the time are empty"
    else:
        first_cell = text(batch.rows.to_series(0)).fill_null("")
        footer = first_cell.str.contains(_TOTALS) | batch.cells["id"].str.contains(_TOTALS)
        reason = "it is a row of totals"
    footer &= batch.cells["line"].is_null()
    context.reject(batch, footer.to_numpy(), reason)
    return batch[(~footer).arg_true()]


def _fixes(batch: RowBatch, context: ReadContext) -> tuple[Ragged, Floats, Floats]:
    """The usable fixes, their times, and when each trip started."""
    lines, unreadable = lines_of(batch.cells["line"])
    limits.FIXES_PER_TRIP.check(lines.sizes.max(initial=0), "A trip")
    unreadable = unreadable & batch.cells["line"].is_not_null().to_numpy()
    context.reject(batch, unreadable, "the line is cut short or is not a line")
    points = lines.values[:, :2]
    if holds_encoded_lines(batch.cells["line"]) and _have_six_decimals(points, context):
        points = points / 10
    lonlat, faults = context.locate(points, batch.crs)
    seconds, started = _times(batch, lines, context)
    if not faults:
        return Ragged(lines.starts, lonlat), seconds, started
    owners = lines.owners
    for reason, lost in faults.items():
        if lost.any():
            cells = [
                text(axis)
                for axis in pl.DataFrame(points[lost].T.tolist(), ["x", "y"], orient="col")
            ]
            context.reject_rows(batch.cells["id"][owners[lost]], reason, cells)
    kept = ~np.isnan(lonlat[:, 0])
    sizes = np.bincount(owners[kept], minlength=len(lines))
    return Ragged(starts_of(sizes), lonlat[kept]), seconds[kept], started


def _have_six_decimals(points: Floats, context: ReadContext) -> bool:
    """Whether encoded lines, decoded at five decimals, lie off the Earth or miss the network."""
    if context.network is not None:
        five, six = (share_near(points / scale, context.network) for scale in (1, 10))
        if five != six:
            return six > five
    return bool((np.abs(points) > (180, 90)).any(axis=1).mean() > 0.5)


def _times(batch: RowBatch, lines: Ragged, context: ReadContext) -> tuple[Floats, Floats]:
    """The time of each fix, as listed or from the interval, and the start of each trip."""
    if lines.values.shape[1] > 2 and (is_time := lines.values[:, 2] > EARLIEST_UNIX_TIME).any():
        stamps = pl.Series(np.where(is_time, lines.values[:, 2], np.nan))
        # The file's column of times may be in another unit, so these get a parser of their own.
        seconds = TimeParser().read(stamps, lambda: "UTC").seconds
        started = _first_times(seconds, lines)
        return seconds, np.where(np.isnan(started), context.start_times(batch), started)
    if (listed := _listed_times(batch)) is not None:
        fits = listed.list.len().fill_null(0).to_numpy() == lines.sizes
        context.note(
            "Trips kept without times, as they have not one for each fix: {}.", (~fits).sum()
        )
        seconds = np.full(len(lines.values), np.nan)
        cells = listed.filter(fits).drop_nulls().explode()
        seconds[np.repeat(fits, lines.sizes)] = context.times(cells).seconds
        return seconds, _first_times(seconds, lines)
    interval = context.options.interval
    if interval is None and any(name.strip().lower() == "polyline" for name in batch.used):
        interval = POLYLINE_INTERVAL
        context.note(GUESSED_INTERVAL)
    starts = context.start_times(batch)
    if "time" not in batch.cells and context.options.interval:
        starts = np.zeros(len(batch))
    place = np.arange(len(lines.values)) - np.repeat(lines.starts[:-1], lines.sizes)
    elapsed = place * interval if interval else np.where(place == 0, 0, np.nan)
    return np.repeat(starts, lines.sizes) + elapsed, starts


def _first_times(seconds: Floats, lines: Ragged) -> Floats:
    return np.where(lines.sizes > 0, np.r_[seconds, 0][lines.starts[:-1]], np.nan)


def _listed_times(batch: RowBatch) -> pl.Series | None:
    if "time" not in batch.cells:
        return None
    cells = batch.cells["time"]
    if isinstance(cells.dtype, pl.List):
        return cells
    if cells.dtype == pl.String and cells.str.contains(r"^\[|^[\d.]+,[\d.]+,").any():
        return cells.str.extract_all(r"[^\[\],\"'\s][^\[\],\"']*")
    return None
