"""The column values and the dates that a dataset's trips can be filtered by."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from ...arrays import Array
from ...roads.trips import MatchedTrips
from ...routes.filtering import column_as_text
from ...zones import local_times
from .trip_data import TripData

# More values than this are ids, not categories to choose from.
_MOST_CHOICES = 500


@dataclass(frozen=True)
class FilterChoices:
    columns: dict[str, list[str]]  # commonest values first
    first_date: str | None  # None when the trips have no times
    last_date: str | None


def filter_choices(data: TripData) -> FilterChoices:
    seen = data.ask(partial(_values_and_days, zone=data.time_zone), "Listing values")
    counts, days = zip(*seen, strict=True)
    columns = {name: _commonest([part[name] for part in counts]) for name in counts[0]}
    dates = pl.concat(days).drop_nulls()
    first, last = (str(dates.min()), str(dates.max())) if len(dates) else (None, None)
    return FilterChoices(columns, first, last)


def _values_and_days(
    trips: MatchedTrips, _: Array, zone: str
) -> tuple[dict[str, pl.DataFrame], pl.Series]:
    counts = {
        name: column_as_text(trips.table, name).alias("value").value_counts()
        for name, kind in trips.table.drop("trip_id").schema.items()
        if not kind.is_nested() and kind != pl.Binary
    }
    return counts, local_times(trips.started, zone).dt.date().unique()


def _commonest(counts: list[pl.DataFrame]) -> list[str]:
    total = counts[0] if len(counts) == 1 else pl.concat(counts).group_by("value").sum()
    ranked = total.sort("count", "value", descending=[True, False])
    return ranked["value"].head(_MOST_CHOICES).to_list()
