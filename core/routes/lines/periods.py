"""One set of lines scored by the time of the week."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Array, Bools, Floats, Longs
from ...errors import InputError
from ...zones import local_times
from .ridership import Ridership
from .settings import BusLine

HOURS_IN_WEEK = 168
WORKDAYS, WEEKEND = (0, 1, 2, 3, 4), (5, 6)


@dataclass(frozen=True)
class Period:
    name: str
    hours: tuple[int, int] = (0, 24)  # from, and until before; (22, 6) is the night
    weekdays: tuple[int, ...] = WORKDAYS + WEEKEND  # Monday is 0

    @property
    def hours_of_week(self) -> list[int]:
        start, stop = self.hours
        hours = range(start, stop if stop > start else stop + 24)
        return [24 * day + hour % 24 for day in self.weekdays for hour in hours]


PERIODS = (
    Period("Weekdays 07:00–10:00", (7, 10), WORKDAYS),
    Period("Weekdays 10:00–16:00", (10, 16), WORKDAYS),
    Period("Weekdays 16:00–19:00", (16, 19), WORKDAYS),
    Period("Weekdays 19:00–22:00", (19, 22), WORKDAYS),
    Period("Weekdays 22:00–07:00", (22, 7), WORKDAYS),
    Period("Weekends 07:00–22:00", (7, 22), WEEKEND),
    Period("Weekends 22:00–07:00", (22, 7), WEEKEND),
)


def hours_of_week(started: Floats, time_zone: str) -> Array:
    """The local hour of each start, counted from Monday 0:00; `HOURS_IN_WEEK` where unknown."""
    local = local_times(started, time_zone).dt
    hours = (local.weekday().cast(pl.UInt8) - 1) * 24 + local.hour().cast(pl.UInt8)
    return hours.fill_null(HOURS_IN_WEEK).to_numpy()


def count_by_hour(hours: Array, chosen: Bools | Longs) -> Longs:
    """How many of the chosen trips start in each hour of the week."""
    return np.bincount(hours[chosen], minlength=HOURS_IN_WEEK)[:HOURS_IN_WEEK]


def period_table(
    ridership: Ridership,
    lines: Mapping[int, BusLine],
    hours: Array,
    periods: tuple[Period, ...] = PERIODS,
) -> pl.DataFrame:
    """A row for each period that has trips, with the riders of each line by its number."""
    groups = {
        "trips": ridership.counter.can_ride,
        "riders": ridership.carried(list(lines.values())),
        "existing_riders": ridership.on_existing,
        **{f"line_{number}": ridership.on_line(line) for number, line in lines.items()},
    }
    by_hour = {name: count_by_hour(hours, chosen) for name, chosen in groups.items()}
    if not by_hour["trips"].any():
        raise InputError("These trips have no times, so they cannot be counted by period.")
    table = pl.DataFrame(
        {"period": [period.name for period in periods]}
        | {
            name: [int(counts[period.hours_of_week].sum()) for period in periods]
            for name, counts in by_hour.items()
        }
    ).filter(pl.col("trips") > 0)
    return table.insert_column(3, (table["riders"] / table["trips"]).round(4).alias("share"))
