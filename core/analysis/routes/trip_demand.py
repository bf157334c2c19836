"""Trips as demand for bus lines. Only a few numbers for each leave the part that holds it."""

import operator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Self

import numpy as np

from ...arrays import Array
from ...parallel.threads import map_chunks
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ...routes.filters import TripFilter
from ...routes.lines.demand import Demand
from ...routes.lines.periods import hours_of_week
from ...routes.lines.road_use import RoadUse
from .trip_data import TripData

_TRIPS_AT_A_TIME = 50_000


@dataclass(frozen=True, eq=False)
class TripDemand:
    demand: Demand
    road_use: RoadUse
    time_zone: str

    @classmethod
    def of(cls, data: TripData, rows: Array, trip_filter: TripFilter | None = None) -> Self:
        """With the filter that chose the rows, it also has the trips that pass and have no path.

        They are demand like any other, and today's lines may run beyond the map.
        """
        network, zone = data.network, data.time_zone
        parts = data.ask(partial(_in_chunks, network), "Reading the trips' ends", rows)
        demands, uses = zip(*(chunk for part in parts for chunk in part), strict=True)
        if trip_filter is not None and (unmatched := data.unmatched_passing(trip_filter)):
            demands += (Demand.of(network, unmatched),)
        return cls(Demand.join(demands), reduce(operator.add, uses), zone)

    @cached_property
    def hours(self) -> Array:
        """The `hours_of_week` of the demand."""
        return hours_of_week(self.demand.started, self.time_zone)


def _in_chunks(
    network: RoadNetwork, trips: MatchedTrips, rows: Array
) -> list[tuple[Demand, RoadUse]]:
    def summary(start: int, stop: int) -> tuple[Demand, RoadUse]:
        first, last = rows[start], rows[stop - 1]
        is_run = last - first == stop - start - 1
        some = trips.slice(first, last + 1) if is_run else trips.take(rows[start:stop])
        demand = Demand.of(network, some)
        seconds = some.ended - some.started
        speeds = demand.driven_m / np.where(seconds > 0, seconds, np.nan)
        return demand, RoadUse.of(network, some.paths, speeds)

    return map_chunks(summary, len(rows), _TRIPS_AT_A_TIME)
