"""Testing trips against a filter."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from ..arrays import Bools
from ..errors import InputError
from ..roads.network import CM_PER_M, RoadNetwork
from ..roads.trips import MatchedTrips, source_ids
from ..zones import local_times
from .areas import Area
from .filters import TripFilter
from .traffic import path_totals, trips_using


def passing(chosen: TripFilter, network: RoadNetwork, trips: MatchedTrips, zone: str) -> Bools:
    """Whether each trip meets every condition."""
    kept = np.ones(len(trips), bool)
    for conditions in (
        _on_time(chosen, trips, zone),
        _on_length(chosen, network, trips),
        _on_columns(chosen, trips.table),
        _on_place(chosen, network, trips),
    ):
        for met in conditions:
            kept &= met
    return kept


def filtered(
    chosen: TripFilter, network: RoadNetwork, trips: MatchedTrips, zone: str
) -> MatchedTrips:
    """The trips that pass, of which there must be some, with the unmatched ones that pass."""
    kept = trips.take(np.flatnonzero(passing(chosen, network, trips, zone)))
    if not len(kept):
        raise none_passed(chosen, trips.is_timed)
    if not trips.unmatched:
        return kept
    rows = np.flatnonzero(passing(chosen, network, trips.unmatched, zone))
    return replace(kept, set_aside=trips.set_aside[rows], unmatched=trips.unmatched.take(rows))


def none_passed(chosen: TripFilter, has_times: bool) -> InputError:
    """The error that says why no trip passed."""
    if chosen.is_on_time and not has_times:
        return InputError("These trips have no times, so they cannot be filtered by time.")
    return InputError("No trip passes this filter. Loosen it.")


def _on_time(chosen: TripFilter, trips: MatchedTrips, time_zone: str) -> Iterator[Bools]:
    if not chosen.is_on_time:
        return
    local = local_times(trips.started, time_zone).dt
    conditions = []
    if chosen.hours:
        start, stop = chosen.hours
        wanted = range(start, stop if stop > start else stop + 24)
        conditions.append(local.hour().is_in([hour % 24 for hour in wanted]))
    if chosen.weekdays:
        conditions.append(local.weekday().is_in([day + 1 for day in chosen.weekdays]))
    if any(chosen.dates):
        first, last = chosen.dates
        conditions.append(local.date().is_between(first or date.min, last or date.max))
    yield from (met.fill_null(False).to_numpy() for met in conditions)


def _on_length(chosen: TripFilter, network: RoadNetwork, trips: MatchedTrips) -> Iterator[Bools]:
    if chosen.length_m != (None, None):
        shortest, longest = chosen.length_m
        length_m = path_totals(trips.paths, network.length_cm) / CM_PER_M
        driven_m = np.where(trips.leaves_map, trips.recorded["driven_m"], np.nan)
        length_m = np.fmax(length_m, driven_m)
        yield (length_m >= (shortest or 0)) & (length_m <= (np.inf if longest is None else longest))


def _on_columns(chosen: TripFilter, table: pl.DataFrame) -> Iterator[Bools]:
    for column in dict(chosen.where):
        wanted = pl.Series([value for name, value in chosen.where if name == column])
        allowed, cells = _plain_numbers(wanted).implode(), column_as_text(table, column)
        met = cells.is_in(allowed)
        if cells.name == "trip_id":  # a log's id asks for all its trips
            met |= source_ids(cells).is_in(allowed)
        yield met.to_numpy()


def _on_place(chosen: TripFilter, network: RoadNetwork, trips: MatchedTrips) -> Iterator[Bools]:
    if chosen.starts_in:
        yield Area(chosen.starts_in, network).holds(trips.origins(network))
    if chosen.ends_in:
        yield Area(chosen.ends_in, network).holds(trips.destinations(network))
    if chosen.passes:
        area = Area(chosen.passes, network)
        met = trips_using(trips.paths, area.roads())
        if trips.records is not None:  # its ends may lie off the map
            met |= area.holds(trips.records["origin"]) | area.holds(trips.records["destination"])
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
