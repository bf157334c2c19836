"""Which trips a run looks at. `filtering.py` tests trips against it."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from ..errors import InputError
from ..options import Option, TextForm, finite, pair_of, range_of

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def _read_weekdays(text: str) -> tuple[int, ...]:
    days: set[int] = set()
    for span in text.lower().split(","):
        ends = [WEEKDAYS.index(day.strip()[:3]) for day in span.split("-", 1)]
        days |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
    return tuple(sorted(days))


def _write_weekdays(days: tuple[int, ...]) -> str:
    return ",".join(WEEKDAYS[day] for day in days)


_HOURS = pair_of(int, "-", "7-10", "7-10")
_DAYS = TextForm("DAYS", _read_weekdays, _write_weekdays, "mon-fri")
_DATES = range_of(date.fromisoformat, "FIRST..LAST", "2024-03-01..2024-03-31")
_LENGTHS = range_of(finite, "MIN..MAX", "500..3000")
_CELL = pair_of(str, "=", "COLUMN=VALUE", "CALL_TYPE=A")
_AREA = TextForm("AREA")


@dataclass(frozen=True)
class TripCounts:
    """What became of the trips that pass a filter."""

    matched: int
    unmatched: int  # they have no path, so no route can serve them
    off_map: int  # of the matched: some of each is missing from its path
    untraced: int = 0  # of the matched: only their ends are known, so each has the shortest path


@dataclass(frozen=True)
class TripFilter:
    """Conditions on trips. A trip is kept if it meets every one that is set.

    Parameters
    ----------
    hours : (int, int), optional
        It starts from the first hour and before the second, local time. (22, 6) is the night.
    weekdays : tuple of int, optional
        It starts on one of these days. Monday is 0.
    dates : (date or None, date or None), optional
        It starts from the first day to the last.
    length_m : (float or None, float or None), optional
        The shortest and the longest trip, in metres.
    where : tuple of (str, str), optional
        Pairs of a column and a value. Name a column again to allow another value.
    starts_in, ends_in, passes : str, optional
        An area, as a WKT polygon of longitude and latitude.

    Examples
    --------
    >>> from pathlens.core import TripFilter
    >>> weekday_mornings = TripFilter(hours=(7, 10), weekdays=(0, 1, 2, 3, 4))
    >>> bool(weekday_mornings), bool(TripFilter())
    (True, False)
    """

    hours: Annotated[
        tuple[int, int] | None,
        Option("hours", _HOURS, "Trips that start from 7:00 to 9:59, local time."),
    ] = None
    weekdays: Annotated[tuple[int, ...], Option("weekdays", _DAYS, "Such as mon-fri.")] = ()
    dates: Annotated[
        tuple[date | None, date | None], Option("dates", _DATES, "Such as 2024-03-01..2024-03-31.")
    ] = (None, None)
    length_m: Annotated[
        tuple[float | None, float | None],
        Option("trip-length", _LENGTHS, "In metres; either end may be left out."),
    ] = (None, None)
    where: Annotated[
        tuple[tuple[str, str], ...], Option("where", _CELL, "Repeat to allow more.", many=True)
    ] = ()
    starts_in: Annotated[str | None, Option("starts-in", _AREA, "A polygon file, or WKT.")] = None
    ends_in: Annotated[str | None, Option("ends-in", _AREA, "A polygon file, or WKT.")] = None
    passes: Annotated[str | None, Option("passes", _AREA, "A polygon file, or WKT.")] = None

    def __post_init__(self) -> None:
        if self.hours and not (0 <= self.hours[0] < 24 and 0 <= self.hours[1] <= 24):
            raise InputError("Hours run from 0 to 24, as in 7-10 or 22-6.")
        if self.hours and self.hours[0] == self.hours[1]:
            raise InputError("Hours run until before the second one: 8-9 is 8:00 to 8:59.")
        if not set(self.weekdays) <= set(range(7)):
            raise InputError("Weekdays run from 0 (Monday) to 6 (Sunday).")

    def __bool__(self) -> bool:
        return self != TripFilter()

    @property
    def is_on_time(self) -> bool:
        """Whether any condition needs the trips' times."""
        return bool(self.hours or self.weekdays or any(self.dates))
