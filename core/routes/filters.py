"""Which trips a run looks at."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from ..arrays import Array, Bools
from ..errors import InputError
from ..roads.network import CM_PER_M, RoadNetwork
from ..roads.trips import MatchedTrips, source_ids
from ..zones import local_times
from .areas import Area
from .traffic import path_totals, trips_using


@dataclass(frozen=True)
class TripCounts:
    """What became of the trips that pass a filter."""

    matched: int
    unmatched: int  # they have no path, so no route can serve them
    off_map: int  # of the matched: some of each is missing from its path


@dataclass(frozen=True)
class TripFilter:
    """A trip is kept if it meets every condition that is set. Times are local start times."""

    hours: tuple[int, int] | None = None  # from, and until before; (22, 6) is the night
    weekdays: tuple[int, ...] = ()  # Monday is 0
    dates: tuple[date | None, date | None] = (None, None)  # first and last
    length_m: tuple[float | None, float | None] = (None, None)
    where: tuple[tuple[str, str], ...] = ()  # (column, value); a column may allow several values
    starts_in: str | None = None  # an area: a WKT polygon of (lon, lat)
    ends_in: str | None = None
    passes: str | None = None

    def __post_init__(self) -> None:
        if self.hours and not (0 <= self.hours[0] < 24 and 0 <= self.hours[1] <= 24):
            raise InputError("Hours run from 0 to 24, as in 7-10 or 22-6.")
        if self.hours and self.hours[0] == self.hours[1]:
            raise InputError("Hours run until before the second one: 8-9 is 8:00 to 8:59.")
        if not set(self.weekdays) <= set(range(7)):
            raise InputError("Weekdays run from 0 (Monday) to 6 (Sunday).")

    def __bool__(self) -> bool:
        return self != TripFilter()

    def rows(self, network: RoadNetwork, trips: MatchedTrips, time_zone: str) -> Array:
        """The indices of the trips that pass, of which there must be some."""
        kept = self.passed(network, trips, time_zone)
        if not kept.any():
            raise self.refusal(trips.is_timed)
        return np.flatnonzero(kept)

    def applied(self, network: RoadNetwork, trips: MatchedTrips, time_zone: str) -> MatchedTrips:
        """The trips that pass, with those of the ones set aside that pass."""
        kept = trips.take(self.rows(network, trips, time_zone))
        if not trips.unmatched:
            return kept
        rows = np.flatnonzero(self.passed(network, trips.unmatched, time_zone))
        return replace(kept, set_aside=trips.set_aside[rows], unmatched=trips.unmatched.take(rows))

    def passed(self, network: RoadNetwork, trips: MatchedTrips, time_zone: str) -> Bools:
        kept = np.ones(len(trips), bool)
        for conditions in (
            self._on_time(trips, time_zone),
            self._on_length(network, trips),
            self._on_columns(trips.table),
            self._on_place(network, trips),
        ):
            for met in conditions:
                kept &= met
        return kept

    def count(self, network: RoadNetwork, trips: MatchedTrips | None, time_zone: str) -> int:
        return int(self.passed(network, trips, time_zone).sum()) if trips else 0

    def refusal(self, has_times: bool) -> InputError:
        """Why no trip passed."""
        if self._is_on_time and not has_times:
            return InputError("These trips have no times, so they cannot be filtered by time.")
        return InputError("No trip passes this filter. Loosen it.")

    @property
    def _is_on_time(self) -> bool:
        return bool(self.hours or self.weekdays or any(self.dates))

    def _on_time(self, trips: MatchedTrips, time_zone: str) -> Iterator[Bools]:
        if not self._is_on_time:
            return
        local = local_times(trips.started, time_zone).dt
        conditions = []
        if self.hours:
            start, stop = self.hours
            wanted = range(start, stop if stop > start else stop + 24)
            conditions.append(local.hour().is_in([hour % 24 for hour in wanted]))
        if self.weekdays:
            conditions.append(local.weekday().is_in([day + 1 for day in self.weekdays]))
        if any(self.dates):
            first, last = self.dates
            conditions.append(local.date().is_between(first or date.min, last or date.max))
        yield from (met.fill_null(False).to_numpy() for met in conditions)

    def _on_length(self, network: RoadNetwork, trips: MatchedTrips) -> Iterator[Bools]:
        if self.length_m != (None, None):
            shortest, longest = self.length_m
            length_m = path_totals(trips.paths, network.length_cm) / CM_PER_M
            driven_m = np.where(trips.leaves_map, trips.recorded["driven_m"], np.nan)
            length_m = np.fmax(length_m, driven_m)
            yield (length_m >= (shortest or 0)) & (
                length_m <= (np.inf if longest is None else longest)
            )

    def _on_columns(self, table: pl.DataFrame) -> Iterator[Bools]:
        for column in dict(self.where):
            wanted = pl.Series([value for name, value in self.where if name == column])
            allowed, cells = _plain_numbers(wanted).implode(), column_as_text(table, column)
            met = cells.is_in(allowed)
            if cells.name == "trip_id":  # a log's id asks for all its trips
                met |= source_ids(cells).is_in(allowed)
            yield met.to_numpy()

    def _on_place(self, network: RoadNetwork, trips: MatchedTrips) -> Iterator[Bools]:
        if self.starts_in:
            yield Area(self.starts_in, network).holds(trips.origins(network))
        if self.ends_in:
            yield Area(self.ends_in, network).holds(trips.destinations(network))
        if self.passes:
            area = Area(self.passes, network)
            met = trips_using(trips.paths, area.roads())
            if trips.records is not None:  # its ends may lie off the map
                met |= area.holds(trips.records["origin"]) | area.holds(
                    trips.records["destination"]
                )
            yield met


def column_as_text(table: pl.DataFrame, column: str) -> pl.Series:
    """The column of that name, in any letter case. An empty cell is the empty text; 1.0 is 1."""
    names = {name.casefold(): name for name in table.columns} | {n: n for n in table.columns}
    if (name := names.get(column, names.get(column.casefold()))) is None:
        raise InputError(f"The trips have no column {column!r}, only {', '.join(table.columns)}.")
    if table[name].dtype.is_nested() or table[name].dtype == pl.Binary:
        raise InputError(f"The column {name!r} holds no plain values to filter on.")
    cells = table[name].cast(pl.String).fill_null("")
    return cells if table[name].dtype.is_integer() else _plain_numbers(cells)


def _plain_numbers(cells: pl.Series) -> pl.Series:
    """Tools write whole numbers as 1.0 once their column has an empty cell."""
    if not cells.str.ends_with(".0").any():
        return cells
    return cells.str.replace(r"^(-?\d+)\.0$", "${1}")
