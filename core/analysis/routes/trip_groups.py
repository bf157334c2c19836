"""Summaries of the trips behind a route or a road."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from ...arrays import Array, Bools, Floats, Longs, Ragged
from ...drawing.spots import OFF_MAP, Places
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ...routes.solution import Solution
from ...routes.traffic import trips_per_edge, trips_using
from ...zones import local_times
from .analysis import RouteAnalysis
from .trip_data import TripData

_SAMPLE_TRIPS = 40

# The two directions of one street, or two carriageways, are one road to someone who clicks on it.
_SAME_ROAD_M = 1.0


@dataclass(frozen=True, eq=False)
class TripGroup:
    """Some of an analysis's trips, summed up for the map."""

    count: int
    density: Longs  # trips on each edge
    starts: Places  # their first fixes, on the map or off it
    ends: Places
    off_map: int  # how many leave the map, or come from beyond it
    crossings: Longs  # for each junction, the times that their paths break off or resume there
    by_hour: Longs | None  # trips that start in each local hour; None without times
    sample: Ragged  # the pieces of a few of the trips
    sample_size: int


def route_trips(analysis: RouteAnalysis, solution: Solution, routes: Sequence[int]) -> TripGroup:
    """The members of the routes with these indices."""
    return _summed_up(
        analysis.data, analysis.rows[np.isin(analysis.membership(solution).route, routes)]
    )


def road_trips(analysis: RouteAnalysis, edges: Sequence[int]) -> TripGroup:
    """The trips that use any of these edges."""
    using = partial(_using, edges=np.isin(np.arange(len(analysis.network)), edges))
    found = np.concatenate(analysis.data.ask(using, "Finding trips", analysis.rows))
    return _summed_up(analysis.data, analysis.rows[found])


def road_at(network: RoadNetwork, lon: float, lat: float, within_m: float) -> list[int]:
    """The edges of the road nearest to a point; none if it is further than `within_m`."""
    lines, point = network.flat_lines, network.to_metres(np.array([[lon, lat]]))[0]
    low: Floats = np.minimum.reduceat(lines.values, lines.starts[:-1])
    high: Floats = np.maximum.reduceat(lines.values, lines.starts[:-1])
    near = np.flatnonzero(((low - within_m <= point) & (point <= high + within_m)).all(axis=1))
    if not len(near):
        return []
    shapes = lines.take(near)
    roads = shapely.linestrings(shapes.values, indices=shapes.owners)
    away = shapely.distance(roads, shapely.Point(point))
    nearest = near[away.argmin()]
    ends = [network.tail[nearest], network.head[nearest]]
    same = np.isin(network.tail[near], ends) & np.isin(network.head[near], ends)
    return [int(edge) for edge in near[same & (away <= min(away.min() + _SAME_ROAD_M, within_m))]]


def _using(trips: MatchedTrips, rows: Array, edges: Bools) -> Bools:
    return trips_using(trips.paths, edges)[rows]


def _summed_up(data: TripData, rows: Array) -> TripGroup:
    network = data.network
    few = np.random.default_rng(0).choice(rows, min(_SAMPLE_TRIPS, len(rows)), replace=False)
    sample = data.take(np.sort(few)).pieces if len(few) else Ragged.of([])
    parts = data.ask(partial(_sums, network=network, zone=data.time_zone), "Counting trips", rows)
    by_hour = sum((part.by_hour for part in parts), np.zeros(24, np.int64))
    return TripGroup(
        len(rows),
        sum((part.density for part in parts), np.zeros(len(network), np.int64)),
        Places.join([part.starts for part in parts]),
        Places.join([part.ends for part in parts]),
        sum(part.off_map for part in parts),
        sum((part.crossings for part in parts), np.zeros(network.node_count, np.int64)),
        by_hour if by_hour.any() else None,
        sample,
        min(_SAMPLE_TRIPS, len(rows)),
    )


class _Sums(NamedTuple):
    """One part's share of a `TripGroup`."""

    density: Longs
    starts: Places
    ends: Places
    off_map: int
    crossings: Longs
    by_hour: Longs


def _sums(trips: MatchedTrips, rows: Array, network: RoadNetwork, zone: str) -> _Sums:
    paths, hours = trips.paths, local_times(trips.started[rows], zone).dt.hour().drop_nulls()
    first = np.where(trips.recorded["starts_off_map"], OFF_MAP, paths.firsts)[rows]
    last = np.where(trips.recorded["ends_off_map"], OFF_MAP, paths.lasts)[rows]
    leaving = trips.take(rows[trips.leaves_map[rows]])
    return _Sums(
        trips_per_edge(paths, rows, len(network)),
        Places.of(trips.origins(network)[rows], first),
        Places.of(trips.destinations(network)[rows], last),
        len(leaving),
        np.bincount(leaving.crossings(network), minlength=network.node_count),
        np.bincount(hours.to_numpy(), minlength=24),
    )
