"""From the raw fixes of some trips to the connected pieces of road that they drove."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Longs, Ragged
from .graph import RoadGraph
from .journeys import Journeys, split_into_journeys
from .legs import SHORTEST_DRIVE_M
from .paths import TracedPaths, trace_paths
from .trips import GpsTrips, blank_records
from .viterbi import MOST_CANDIDATES, likeliest_paths

FIXES_PER_CHUNK = 25_000  # a twentieth of a second's work, whose arrays stay in the cache
SEARCH_NOISES = 4.0
LEAST_SEARCH_M = 50.0
FARTHEST_M = 1e8  # the flat frame sends the far side of the Earth to infinity

REASONS = (
    "no fixes",
    "only one fix",
    "outside the road network",
    "too little of it follows a road",
)


@dataclass(frozen=True, eq=False)
class Chunk:
    """The fixes of consecutive trips: one task for a thread or a worker."""

    lonlat: Ragged
    times: Floats
    occupied: Bools | None
    are_logs: bool

    @classmethod
    def split(cls, gps: GpsTrips, size: int) -> list[Self]:
        """Whole trips, about `size` fixes at a time. There is always at least one chunk."""
        starts = gps.fixes.starts
        cuts = np.unique(np.searchsorted(starts, np.arange(size, starts[-1], size)))
        chunks = []
        for start, stop in pairwise([0, *cuts[cuts < len(gps)], len(gps)]):
            fixes = slice(starts[start], starts[stop])
            occupied = None if gps.occupied is None else gps.occupied[fixes]
            chunks.append(
                cls(gps.fixes.slice(start, stop), gps.times[fixes], occupied, gps.are_logs)
            )
        return chunks


@dataclass(frozen=True, eq=False)
class Pieces:
    """The pieces of a chunk's trips. Each row of the chunk gives at least one trip."""

    paths: Ragged
    trips_per_row: Longs
    counts: Longs  # from here on, of each trip: how many of the pieces are its own
    first_fix: Longs  # its place among the fixes of its row
    records: Array
    reason: Longs  # the one of `REASONS` that applies if it has no piece


def match_chunk(graph: RoadGraph, chunk: Chunk) -> Pieces:
    """Match a chunk's trips. Each row's result depends on that row alone."""
    flat, rows = graph.network.to_metres(chunk.lonlat.values), len(chunk.lonlat)
    used = np.flatnonzero(np.abs(flat[:, 0]) + np.abs(flat[:, 1]) < FARTHEST_M)
    usable = Ragged(np.searchsorted(used, chunk.lonlat.starts), used)
    used = used[np.repeat(usable.sizes > 1, usable.sizes)]
    points = Ragged(np.searchsorted(used, chunk.lonlat.starts), flat.take(used, axis=0))
    times, occupied = chunk.times[used], None if chunk.occupied is None else chunk.occupied[used]
    journeys = split_into_journeys(graph.grid, points, times, occupied, chunk.are_logs)

    candidates = find_candidates(graph, journeys.fixes.values)
    traced = trace_paths(graph, likeliest_paths(graph, journeys.fixes, candidates), journeys.fixes)
    kept = _worth_keeping(traced, journeys, rows)

    legs = journeys.legs
    first, last = journeys.source[traced.first_fix[kept]], journeys.source[traced.last_fix[kept]]
    row = points.owners[legs.first]
    counts = np.bincount(legs.of_fix[first], minlength=len(row))
    near_a_road = np.bincount(legs.of_fix[journeys.source], candidates.sizes, len(row)) > 0
    records = legs.records(chunk.lonlat.values.take(used, axis=0), times, first, last)
    trips = legs.trips(row, counts > 0)

    # A row with one fix or none has no leg, and is a trip all the same.
    bare = np.flatnonzero(usable.sizes < 2)
    places = np.searchsorted(row[trips], bare)
    return Pieces(
        traced.paths.take(kept),
        np.maximum(np.bincount(row[trips], minlength=rows), 1),
        np.insert(counts[trips], places, 0),
        np.insert((used[legs.first] - chunk.lonlat.starts[row])[trips], places, 0),
        np.insert(records[trips], places, _standing_records(chunk.lonlat.take(bare))),
        np.insert(2 + near_a_road[trips], places, usable.sizes[bare]),
    )


def _standing_records(lonlat: Ragged) -> Array:
    records, seen = blank_records(len(lonlat)), lonlat.sizes > 0
    records["origin"][seen] = records["destination"][seen] = lonlat.values[lonlat.starts[:-1][seen]]
    return records


def find_candidates(graph: RoadGraph, fixes: Array) -> Ragged:
    radius = np.maximum(SEARCH_NOISES * fixes["noise"], LEAST_SEARCH_M)
    return graph.grid.near(np.column_stack([fixes["x"], fixes["y"]]), radius, MOST_CANDIDATES)


def _worth_keeping(traced: TracedPaths, journeys: Journeys, trips: int) -> Longs:
    """The pieces that are long enough, and the longest of a trip that itself went no farther."""
    fixes, trip = journeys.fixes.values, journeys.trip[traced.first_fix]
    by_length = np.lexsort((-traced.metres, trip))
    longest = by_length[np.diff(trip[by_length], prepend=-1) != 0]
    start: Ints = np.zeros(trips, np.int32)
    start[trip[longest]] = traced.first_fix[longest]
    east, north = (fixes[axis] - fixes[axis][start[journeys.trip]] for axis in "xy")
    votes = np.where(east**2 + north**2 < SHORTEST_DRIVE_M**2, 1, -1)
    keep = traced.metres >= SHORTEST_DRIVE_M
    keep[longest] |= np.bincount(journeys.trip, votes, trips)[trip[longest]] >= 0
    return np.flatnonzero(keep)
