"""What an analyst asks of the trips behind a route or a road."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import shapely

from ..arrays import Array, Bools, Floats, Longs, Ragged
from ..quality.indices import Validity
from ..quality.routes import route_stability, route_validity
from ..roads.network import RoadNetwork
from ..roads.trips import MatchedTrips
from ..routes.filters import local_times
from ..routes.solution import Solution
from ..routes.traffic import trips_per_edge, trips_using
from .route_study import RouteStudy
from .trip_data import TripData

_SAMPLE_TRIPS = 40

# The two directions of one street, or two carriageways, are one road to someone who clicks on it.
_SAME_ROAD_M = 1.0


@dataclass(frozen=True, eq=False)
class TripGroup:
    """Some of a study's trips, summed up for the map."""

    count: int
    density: Longs  # trips on each edge
    starts: Longs  # trips that start on each edge
    ends: Longs
    by_hour: Longs | None  # trips that start in each local hour; None without times
    sample: Ragged  # a few of the paths


def route_trips(study: RouteStudy, solution: Solution, routes: Sequence[int]) -> TripGroup:
    """The members of the routes with these indices."""
    return _summed_up(study.data, study.rows[np.isin(study.membership(solution).route, routes)])


def road_trips(study: RouteStudy, edges: Sequence[int]) -> TripGroup:
    """The trips that use any of these edges."""
    using = partial(_using, edges=np.isin(np.arange(len(study.network)), edges))
    found = np.concatenate(study.data.ask(using, "Finding trips", study.rows))
    return _summed_up(study.data, study.rows[found])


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


def validity(study: RouteStudy, solutions: Sequence[Solution]) -> list[Validity]:
    return study.cache.record(
        (study.key, "validity", [solution.routes for solution in solutions]),
        list[Validity],
        lambda: route_validity(
            study.network, study.paths, solutions, study.settings, study.data.scheduler
        ),
    )


def stability(study: RouteStudy, solution: Solution) -> tuple[float, ...]:
    """For each route, the share of resampled sets of trips in which it comes back."""
    return study.cache.record(
        (study.key, "stability", solution.routes),
        tuple[float, ...],
        lambda: route_stability(
            study.network, study.paths, solution, study.settings, study.data.scheduler
        ),
    )


def _using(trips: MatchedTrips, rows: Array, edges: Bools) -> Bools:
    return trips_using(trips.paths, edges)[rows]


def _summed_up(data: TripData, rows: Array) -> TripGroup:
    edge_count = len(data.network)
    count = partial(_counts, edge_count=edge_count, zone=data.time_zone)
    totals = sum(data.ask(count, "Counting trips", rows), np.zeros(3 * edge_count + 24, np.int64))
    density, starts, ends, by_hour = np.split(totals, np.arange(1, 4) * edge_count)
    few = np.random.default_rng(0).choice(rows, min(_SAMPLE_TRIPS, len(rows)), replace=False)
    sample = data.take(np.sort(few)).paths if len(few) else Ragged.of([])
    return TripGroup(len(rows), density, starts, ends, by_hour if by_hour.any() else None, sample)


def _counts(trips: MatchedTrips, rows: Array, edge_count: int, zone: str) -> Longs:
    """The four counts of a `TripGroup`, end to end."""
    paths, hours = trips.paths, local_times(trips.started[rows], zone).dt.hour().drop_nulls()
    counts = [
        trips_per_edge(paths, rows, edge_count),
        np.bincount(paths.values[paths.starts[rows]], minlength=edge_count),
        np.bincount(paths.values[paths.starts[rows + 1] - 1], minlength=edge_count),
        np.bincount(hours.to_numpy(), minlength=24),
    ]
    return np.concatenate(counts)
