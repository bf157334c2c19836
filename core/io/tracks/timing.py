"""What a table's times say: their unit, the frame rate, and when the recording began."""

import re
from contextlib import suppress

import numpy as np
import polars as pl

from ...errors import InputError
from ...tracks.tracks import Timing
from ...zones import DAY, check_zone
from ..options import ReadOptions
from ..tables.columns import numbers, text
from ..tables.times import EARLIEST_UNIX_TIME, TimeParser

# How a column's name ends, and how many of that unit make a second.
_UNITS = {
    r"ms|msecs?|millis(?:econds?)?": 1e3,
    r"us|µs|micros(?:econds?)?": 1e6,
    r"ns|nanos(?:econds?)?": 1e9,
    r"s|secs?|seconds?": 1.0,
}
# Until 2286. Unix times in different units differ by their size.
_LATEST_UNIX_TIME = 1e10
_SAMPLE = 500
# A steady rate puts every frame this near its time, in seconds. Some clocks show only whole ones.
_DRIFT = 1.0


def read_clock(column: pl.Series, ids: pl.Series, options: ReadOptions) -> tuple[pl.Series, bool]:
    """Parse a column of times to numbers, and say whether it held plain numbers."""
    if not column.dtype.is_temporal():
        whole = text(column).cast(pl.Int64, strict=False)
        if whole.null_count() == column.null_count():
            return whole, True
        values = numbers(column)
        if 2 * values.count() >= column.count():
            return values, True
    return _seconds(column, ids, options), False


def timing_of_times(times: pl.Series, options: ReadOptions) -> Timing:
    """Work out the timing of a table that has times and no frames."""
    with suppress(InputError):
        return _read_times(times.gather_every(len(times) // _SAMPLE + 1), options)[1]
    return _read_times(times, options)[1]  # a sample may not show whether the day comes first


def timing_of_frames(frames: pl.Series, times: pl.Series, options: ReadOptions) -> Timing:
    """Work out the frame rate and start from frames and times, if the rate is steady."""
    step = len(frames) // _SAMPLE + 1
    with suppress(InputError):  # the tracks do not depend on times that cannot be read
        values, clock = _read_times(times.gather_every(step), options)
        pairs = pl.DataFrame({"frame": numbers(frames.gather_every(step)), "time": values})
        pairs = pairs.drop_nulls().cast(pl.Float64)
        if clock.rate and min(column.n_unique() for column in pairs) > 1:
            frame, seconds = pairs["frame"].to_numpy(), pairs["time"].to_numpy() / clock.rate
            elapsed = seconds - seconds[0]
            period, origin = np.polyfit(frame - frame[0], elapsed, 1)
            drift = np.abs(origin + period * (frame - frame[0]) - elapsed).max()
            if period > 0 and drift <= _DRIFT:
                start = round(float(seconds[0] + origin - period * frame[0]), 3)
                rate = float(f"{1 / period:.6g}")
                return Timing(rate=rate, start=None if clock.start is None else start)
    return Timing()


def _read_times(times: pl.Series, options: ReadOptions) -> tuple[pl.Series, Timing]:
    values, are_numbers = read_clock(times, pl.zeros(len(times), eager=True), options)
    known = values.drop_nulls().cast(pl.Float64).to_numpy()
    typical = float(np.median(known)) if len(known) else 0.0
    rate = _named_unit(times.name) if are_numbers else 1.0
    if not rate and typical >= EARLIEST_UNIX_TIME:
        rate = next((unit for unit in (1.0, 1e3, 1e6) if typical / unit < _LATEST_UNIX_TIME), 1e9)
    if not rate and (known % 1).any():
        rate = 1.0  # whole numbers with no unit may be seconds, milliseconds or steps
    is_dated = rate is not None and typical / rate >= EARLIEST_UNIX_TIME
    return values, Timing(is_time=True, rate=rate, start=0.0 if is_dated else None)


def _named_unit(name: str) -> float | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    for unit, rate in _UNITS.items():
        if re.search(rf"(?:^|[\W_])(?:{unit})\W*$", words):
            return rate
    return None


def _seconds(times: pl.Series, ids: pl.Series, options: ReadOptions) -> pl.Series:
    clock = TimeParser(options.date_order)
    clock.settle_date_order([times])
    instants = clock.read(times, lambda: check_zone(options.time_zone or "UTC"))
    table = pl.DataFrame({"id": ids, "at": instants.seconds}, nan_to_null=True)
    # With no date to go by, a track that seems to last most of a day has crossed midnight.
    at, undated = pl.col("at"), pl.lit(pl.Series(instants.repeats_after == DAY))
    next_day = undated & (at.max().over("id") - at > DAY / 2)
    return table.select(at + DAY * next_day.cast(pl.Int32)).to_series()
