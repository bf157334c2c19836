"""Times that a table spreads over several columns, such as a date and an hour."""

from collections.abc import Sequence

import polars as pl

from ..tables.columns import numbers, text
from ..tables.dialect import plain_name
from ..tables.times import SPREADSHEET_DAYS

_SPREADSHEET_DAY_ZERO = r"^1899-12-3[01] "  # the date that a spreadsheet gives a time of day
_TIME_OF_DAY = r"^\s*\d\d?:\d\d"
_MIDNIGHT = r"[ T]00:00:00(?:\.0+)?$"
_DATE = r"^\s*(?:\d{1,4}[-/. ]\w+[-/. ]\d{4}|\d{1,4}[-/]\w+[-/]\d\d?|\d\d\.\d\d\.\d\d)\s*$"
_COMPACT_DATE = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)$"
_COMPACT_TIME = r"^([0-2]\d)([0-5]\d)([0-5]\d(?:\.\d+)?)$"
_LENGTHS_OF_TIME = ("duration", "elapsed", "wait", "delay")
_HOURS = ("hour", "hr", "hh")
_FINER = (("minute", "min", "mm"), ("second", "sec", "ss"))


def lacks_date(times: pl.Series) -> bool:
    return bool(_as_time_of_day(times).str.contains(_TIME_OF_DAY).any()) or _counts_hours(times)


def only_dates(times: pl.Series) -> bool:
    cells = _as_date(times.drop_nulls())
    return len(cells) > 0 and bool(cells.str.contains(_DATE).all())


def time_of_day_column(columns: Sequence[pl.Series]) -> str | None:
    """The first column of times of day that varies about as much as any, whatever its name."""
    clocks = [
        column
        for column in columns
        if lacks_date(column) and not any(word in column.name.lower() for word in _LENGTHS_OF_TIME)
    ]
    most = max((column.n_unique() for column in clocks), default=0)
    return next((column.name for column in clocks if 2 * column.n_unique() > most), None)


def dated_times(dates: pl.Series, times: pl.Series, rows: pl.DataFrame) -> pl.Series:
    """Both as one text. Whole hours take their minutes and seconds from the `rows`."""
    if not _counts_hours(times):
        return _as_date(dates) + " " + _as_time_of_day(times)
    moments = _as_date(dates) + " " + text(times).str.zfill(2)
    for names in _FINER:
        column = next((column for column in rows if plain_name(column.name) in names), None)
        moments += ":00" if column is None else ":" + text(column).str.zfill(2)
    return moments


def _as_date(cells: pl.Series) -> pl.Series:
    """A column that is called a date may hold numbers: 20240314, or a spreadsheet's 45365."""
    dates = text(cells).str.replace(_MIDNIGHT, "")
    if "date" not in plain_name(cells.name):
        return dates
    days = dates.cast(pl.Int32, strict=False)
    if days.count() and days.is_between(*SPREADSHEET_DAYS).all():
        return (days - SPREADSHEET_DAYS[0]).cast(pl.Date).cast(pl.String)
    return dates.str.replace(_COMPACT_DATE, "$1-$2-$3")


def _as_time_of_day(cells: pl.Series) -> pl.Series:
    """A column that is called a time may hold a logger's 083000."""
    times = text(cells).str.replace(_SPREADSHEET_DAY_ZERO, "")
    if "time" in plain_name(cells.name) and times.head(100).str.contains(_COMPACT_TIME).all():
        return times.str.replace(_COMPACT_TIME, "$1:$2:$3")
    return times


def _counts_hours(column: pl.Series) -> bool:
    if plain_name(column.name) not in _HOURS:
        return False
    return 2 * (numbers(column, small=True) % 1 == 0).sum() > column.count()
