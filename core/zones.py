"""Between instants and the clock times of a zone, many at a time.

The rules are those of the `tzdata` package. The tables of polars and of the operating system are
often older, and differ from one machine to the next.
"""

from bisect import bisect_left
from datetime import datetime
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from .arrays import Floats
from .errors import InputError

DAY = 86_400
# The years 1900 to 2286. Times outside them are mistakes, and take the nearest offset.
_KNOWN_DAYS = (-25_567, 115_740)


@cache
def zone_names() -> frozenset[str]:
    return frozenset(files("tzdata").joinpath("zones").read_text().split())


def check_zone(zone: str) -> str:
    if zone not in zone_names():
        raise InputError(
            f"{zone!r} is not a time zone. Give one such as --time-zone Europe/Lisbon."
        )
    return zone


@cache
def zone_info(zone: str) -> ZoneInfo:
    """The zone's rules, for a single `datetime`."""
    with files("tzdata").joinpath(f"zoneinfo/{check_zone(zone)}").open("rb") as file:
        return ZoneInfo.from_file(file, zone)


def local_times(unix_seconds: Floats, zone: str) -> pl.Series:
    """Clock times in the zone, as datetimes without one; null where the time is unknown."""
    changes, offsets = _offsets_around(unix_seconds, zone)
    shown = unix_seconds + offsets[np.searchsorted(changes, unix_seconds, "right")]
    return pl.Series(np.floor(shown * 1000)).cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))


def instants_of(clock_seconds: Floats, zone: str) -> tuple[Floats, Floats]:
    """The first and the last instant at which the zone's clocks showed each time.

    A time that they skipped is from a logger that had not yet gone forward.
    """
    changes, offsets = _offsets_around(clock_seconds, zone)
    before, after = offsets[:-1], offsets[1:]
    first = np.searchsorted(changes + np.maximum(before, after), clock_seconds, "right")
    last = np.searchsorted(changes + after, clock_seconds, "right")
    return clock_seconds - offsets[first], clock_seconds - offsets[last]


def _offsets_around(seconds: Floats, zone: str) -> tuple[Floats, Floats]:
    """The instants near these times at which the clocks change, and the offsets from UTC: before
    the first change, and after each."""
    rules = zone_info(zone)

    def offset(instant: int) -> float:
        shift = datetime.fromtimestamp(instant, rules).utcoffset()
        return shift.total_seconds() if shift else 0.0

    days = pl.Series(np.floor(seconds / DAY)).clip(*_KNOWN_DAYS).cast(pl.Int32, strict=False)
    seen = days.unique().drop_nulls().to_numpy().astype(np.int64)
    # A clock time is less than a day from its instant, and no zone changes twice in a day.
    midnights = (np.unique(seen[:, None] + np.arange(-1, 3)) * DAY).tolist() or [0]
    changes, offsets, previous = [], [offset(midnights[0])], midnights[0]
    for midnight in midnights:
        if (now := offset(midnight)) != offsets[-1]:
            between = range(previous, midnight + 1)
            changes.append(between[bisect_left(between, True, key=lambda t: offset(t) == now)])
            offsets.append(now)
        previous = midnight
    return np.array(changes, float), np.array(offsets)
