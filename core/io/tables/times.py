"""Parse times in any usual spelling to Unix seconds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Floats
from ...errors import AmbiguousInputError, InputError
from ...zones import DAY, instants_of
from .columns import numbers, text

DATE_ORDERS = ("day-first", "month-first")
QUARTER_HOUR = 900
# Smaller numbers (before March 1973) count seconds from a start that the file does not give.
EARLIEST_UNIX_TIME = 1e8
_LATEST_UNIX_TIME = 1e10
SPREADSHEET_DAYS = (25_569, 73_051)  # 1970 and 2100, as spreadsheets number their days
_SAMPLE = 2_000

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Whole seconds come first: polars parses text of a fixed width seven times faster.
_ISO_ENDS = ("", "Z", "%.f", "%.fZ", "%.f%#z")
_ISO_FORMATS = [f"%Y-%m-%d{gap}%H:%M:%S{end}" for end in _ISO_ENDS for gap in " T"]
_COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)(?:[tT _]?([0-2]\d):?([0-5]\d)(?::?([0-5]\d))?|$)"
_YEAR_LAST = r"^(.+ \d\d?) (\d\d?:\d\d:\d\d) (\d{4})$"  # as C's ctime writes it
_EAST_ASIAN = r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]"
_SPELLED = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?:(?<a>\d{1,4}|[a-z]{3,9})[-/. ]+(?<b>\d\d?|[a-z]{3,9})[-/., ]+(?<c>\d{4}|\d\d?)"
    r"(?:[t,_ ]+|$))?"
    r"(?:(?<hour>[01]?\d|2[0-4]):(?<minute>[0-5]\d)(?::(?<second>(?:[0-5]\d|60)(?:[.,]\d+)?)?)?)?"
    r" ?(?<half>[ap]m)? ?(?<utc>z|utc|gmt)? ?(?:(?<sign>[-+])(?<hours>\d\d?):?(?<minutes>\d\d)?)?$"
)
_DAY_AND_MONTH = r"^\s*(?:[A-Za-z]+,? )?(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d\d"


@dataclass(frozen=True)
class Instants:
    seconds: Floats  # NaN where a cell is empty or is no time
    # How much later the same clock reading came again: an hour when clocks went back, a day for
    # a time with no date, and otherwise 0.
    repeats_after: Floats


class TimeParser:
    """Reads one column of times, part by part. The first part settles the unit of numbers."""

    def __init__(self, date_order: str | None = None) -> None:
        if date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order is {' or '.join(DATE_ORDERS)}, not {date_order!r}.")
        self.date_order = date_order
        self._unit: float | None = None

    def settle_date_order(self, parts: Iterable[pl.Series]) -> None:
        """Decide between day first and month first, reading on until a day is past the 12th."""
        doubtful = None
        for part in () if self.date_order else parts:
            if part.dtype != pl.String:
                break
            if not _sample(part).str.contains(_DAY_AND_MONTH).any():
                break
            groups = part.str.extract_groups(_DAY_AND_MONTH).struct.unnest()
            first, second = (group.cast(pl.Int32, strict=False) for group in groups)
            days = [((a > 12) & (b <= 12)).any() for a, b in ((first, second), (second, first))]
            if any(days):
                self.date_order = DATE_ORDERS[days.index(True)]
                return
            doubtful = doubtful or part.filter(first != second).first()
        if doubtful:
            raise AmbiguousInputError(
                f"Dates such as {doubtful!s} fit both day first and month first. "
                "Say which with --date-order day-first or --date-order month-first.",
                "date_order",
            )

    def read(self, column: pl.Series, zone: Callable[[], str]) -> Instants:
        """Parse the times. Those with no offset are local to `zone`, called only if needed."""
        parts = self._parse(column)
        seconds = parts["seconds"].to_numpy(writable=True)
        repeats_after = np.zeros(len(seconds))
        if (local := parts["local"].fill_null(False).to_numpy() & ~np.isnan(seconds)).any():
            wall = seconds[local]
            first, last = instants_of(wall, zone())
            seconds[local] = first
            repeats_after[local] = np.where(wall < DAY, DAY, np.rint(last - first))
        return Instants(seconds, repeats_after)

    def _parse(self, column: pl.Series) -> pl.DataFrame:
        """`seconds` since 1970, and whether they are by the `local` clock."""
        if isinstance(column.dtype, pl.Datetime):
            return _parsed_times(column.dt.epoch("us") / 1e6, column.dtype.time_zone is None)
        if isinstance(column.dtype, pl.Duration):
            return _parsed_times(column.dt.total_microseconds() / 1e6, False)
        sample = text(_sample(column))
        compact = sample.str.contains(r"^(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?$").sum()
        if 2 * (numbers(sample, small=True).count() - compact) > len(sample):
            return self._parse_numbers(numbers(column, small=True))
        return self._parse_text(text(column), sample)

    def _parse_numbers(self, values: pl.Series) -> pl.DataFrame:
        self._unit = self._unit or _unit_of(values)
        if self._unit == DAY:
            return _parsed_times(((values - SPREADSHEET_DAYS[0]) * DAY).round(2), True)
        seconds = values if self._unit == 1 else values / round(1 / self._unit)
        return _parsed_times(
            seconds.set((seconds.abs() > _LATEST_UNIX_TIME).fill_null(False), None), False
        )

    def _parse_text(self, cells: pl.Series, sample: pl.Series) -> pl.DataFrame:
        # The ISO spellings parse ten times faster than the general pattern. A two-digit year
        # would pass for one of the first century.
        for spelling in _ISO_FORMATS if sample.str.contains(r"^\d{4}-").all() else ():
            if sample.head(1).str.to_datetime(spelling, strict=False).count():
                parsed = cells.str.to_datetime(spelling, strict=False, time_unit="us", cache=False)
                if parsed.null_count() == cells.null_count():
                    is_local = not spelling.endswith(("Z", "z"))
                    return _parsed_times(parsed.dt.epoch("us") / 1e6, is_local)
        self.settle_date_order([cells])
        return _parse_spelled(cells, self.date_order != "month-first")


def holds_spreadsheet_days(column: pl.Series) -> bool:
    return _unit_of(numbers(column, small=True)) == DAY


def _sample(column: pl.Series) -> pl.Series:
    filled = column.drop_nulls()
    return filled.gather_every(len(filled) // _SAMPLE + 1)


def _parsed_times(seconds: pl.Series, local: bool) -> pl.DataFrame:
    return seconds.to_frame("seconds").with_columns(local=pl.lit(local))


def _unit_of(values: pl.Series) -> float:
    """Seconds in one unit. Unix times in s, ms, µs and ns differ by their size."""
    distinct = values.drop_nulls().head(_SAMPLE).unique().sort().to_numpy()
    typical = float(np.median(distinct)) if len(distinct) else 0
    if SPREADSHEET_DAYS[0] < typical < SPREADSHEET_DAYS[1] and _look_like_days(distinct):
        return DAY
    if typical < _LATEST_UNIX_TIME and re.search(r"(?i)[\W_]ms\W*$|milli", values.name):
        return 1e-3
    return next((unit for unit in (1, 1e-3, 1e-6) if typical * unit < _LATEST_UNIX_TIME), 1e-9)


def _look_like_days(distinct: Floats) -> bool:
    """Whether these are spreadsheet days: long fractions, in whole seconds or minutes apart."""

    def whole(values: Floats, within: float) -> bool:
        return bool(np.median(np.abs(values - np.rint(values))) < within)

    close = len(distinct) > 1 and np.median(np.diff(distinct)) < 0.01
    return not whole(distinct * 1000, 1e-5) and bool(close or whole(distinct * DAY, 0.01))


def _parse_spelled(cells: pl.Series, day_first: bool) -> pl.DataFrame:
    """Dates in any order and with month names, 12- or 24-hour times, and offsets.

    polars infers few of these spellings. pandas takes 18 times as long for "7/14/2024 3:30 PM",
    gives "GMT+1" the wrong sign, and with day first reads 2024/7/4 as a day in April.
    """
    tidy = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    tidy = tidy.str.replace(_COMPACT, "$1-$2-$3 $4:$5:$6").str.strip_suffix(" ::")
    tidy = tidy.str.replace(_YEAR_LAST, "$1 $3 $2").str.replace(_EAST_ASIAN, "$1-$2-$3 ")
    a, b, c, half = pl.col("a"), pl.col("b"), pl.col("c"), pl.col("half")

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    year_first = a.str.contains(r"^\d{4}$")
    month_leads = a.str.contains("^[a-z]") | (
        b.str.contains(r"^\d") & ~year_first & (not day_first)
    )
    year = pl.when(year_first).then(a).otherwise(c.str.replace(r"^(\d\d)$", "20$1"))
    month = pl.when(month_leads).then(a).otherwise(b).str.head(3)
    month = month.replace({name: str(n) for n, name in enumerate(_MONTHS, 1)})
    day = pl.when(year_first).then(c).when(month_leads).then(b).otherwise(a)
    date = pl.concat_str(year, month, day, separator="-").str.to_date("%Y-%m-%d", strict=False)
    undated = a.is_null() & pl.col("hour").is_not_null()
    days = pl.when(undated).then(0).when(date.dt.year() >= 1900).then(date.cast(pl.Int64))
    hour = number("hour")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    offset = (number("hours") * 60 + number("minutes")) * 60
    offset = pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset)
    return (
        tidy.str.extract_groups(_SPELLED)
        .struct.unnest()
        .select(
            seconds=days * DAY + hour * 3600 + number("minute") * 60 + number("second") - offset,
            local=pl.col("utc").is_null() & pl.col("sign").is_null(),
        )
    )
