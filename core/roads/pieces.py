"""From the raw fixes of some trips to the connected pieces of road that they drove."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Longs, Ragged, starts_of
from .fixes.chunks import Chunk
from .fixes.journeys import Journeys
from .fixes.legs import SHORTEST_DRIVE_M
from .fixes.uncertainty import are_uncertain, fit_badly
from .fleet.evidence import observe
from .fleet.habits import Habits
from .graph import RoadGraph
from .search.bridges import bridge_gaps
from .search.decoding import Reading, decode_alone, decode_by_habits, read_chunk
from .search.doubt import doubt_of_fixes
from .search.gaps import Gaps
from .search.model import NONE
from .search.paths import TracedPaths, trace_paths
from .search.viterbi import Decoded
from .trips import blank_records

REASONS = (
    "no fixes",
    "only one fix",
    "outside the road network",
    "too little of it follows a road",
)


@dataclass(frozen=True, eq=False)
class Pieces:
    """The pieces of a chunk's trips. Each row of the chunk gives at least one trip."""

    paths: Ragged
    trips_per_row: Longs
    counts: Longs  # from here on, of each trip: how many of the pieces are its own
    fixes: Longs  # where its fixes start and stop among those of its row
    records: Array
    conflicts: Ragged  # see `MatchedTrips`
    reason: Longs  # the one of `REASONS` that applies if it has no piece


@dataclass(frozen=True, eq=False)
class FirstMatch:
    pieces: Pieces  # those of uncertain rows mean nothing
    uncertain: Bools  # of each row
    passages: Array  # of the other rows


def match_clear_rows(graph: RoadGraph, chunk: Chunk) -> FirstMatch:
    """Match the rows that are dense and clean enough to need no help from the fleet."""
    reading = read_chunk(graph, chunk)
    journeys = reading.journeys
    uncertain = are_uncertain(journeys.fixes.values, journeys.trip, journeys.interval, len(chunk))
    decoded = decode_alone(graph, journeys.fixes, uncertain[journeys.trip])
    passages, steps = observe(graph, decoded)
    if (are_noisy := fit_badly(steps["squared"], journeys.trip, len(chunk))).any():
        uncertain, passages = (
            uncertain | are_noisy,
            passages[~are_noisy[journeys.trip[passages["fix"]]]],
        )
    return FirstMatch(_pieces(graph, chunk, reading, decoded, steps), uncertain, passages)


def match_by_habits(graph: RoadGraph, habits: Habits, chunk: Chunk) -> Pieces:
    """Match a chunk's rows. Each one's result depends on that row and the habits alone."""
    reading = read_chunk(graph, chunk)
    decoded = decode_by_habits(graph, reading.journeys.fixes, habits)
    return _pieces(graph, chunk, reading, decoded, observe(graph, decoded)[1])


def _pieces(
    graph: RoadGraph, chunk: Chunk, reading: Reading, decoded: Decoded, steps: Array
) -> Pieces:
    journeys, used, legs = reading.journeys, reading.used.values, reading.journeys.legs
    row, leg_of_fix = reading.used.owners[legs.first], legs.of_fix[journeys.source]
    traced = trace_paths(graph, decoded.links, decoded.journeys)
    kept = _worth_keeping(traced, journeys, len(chunk))
    first, last = traced.first_fix[kept], traced.last_fix[kept]
    gaps = Gaps.of(graph, decoded, steps, traced, kept)
    paths, bridge_m = bridge_gaps(graph, traced.paths.take(kept), gaps.before_pieces)
    leg, gap_leg, is_bridged = leg_of_fix[first], leg_of_fix[gaps.fix], np.isfinite(bridge_m)

    def of_legs(legs: Array, values: Array | None = None) -> Array:
        return np.bincount(legs, values, len(row))

    lonlat, times = chunk.lonlat.values.take(used, axis=0), chunk.times[used]
    records = legs.records(lonlat, times, journeys.source[first], journeys.source[last])
    piece_m = np.add.reduceat(graph.network.length_m[paths.values], paths.starts[:-1])
    records["path_m"] = of_legs(leg[~is_bridged], piece_m)
    records["bridges"] = of_legs(leg[is_bridged]) + of_legs(gap_leg[gaps.is_rounded])
    records["wrong_m"] = (
        of_legs(leg_of_fix, doubt_of_fixes(decoded, steps))
        + of_legs(leg[is_bridged], bridge_m[is_bridged])
        + of_legs(gap_leg, gaps.wrong_m)
    )
    by_leg = np.argsort(gap_leg, kind="stable")
    conflicts = Ragged(starts_of(of_legs(gap_leg)), gaps.conflicts[by_leg])
    counts = of_legs(leg[~is_bridged])
    near_a_road = of_legs(leg_of_fix, decoded.candidates.sizes) > 0
    spans = (
        np.column_stack([used[legs.first], used[legs.last] + 1]) - chunk.lonlat.starts[row, None]
    )
    trips = legs.trips(row, counts > 0)

    # A row with one fix or none has no leg, and is a trip all the same.
    bare = np.flatnonzero(reading.usable < 2)
    places, conflicts = np.searchsorted(row[trips], bare), conflicts.take(trips)
    return Pieces(
        paths,
        np.maximum(np.bincount(row[trips], minlength=len(chunk)), 1),
        np.insert(counts[trips], places, 0),
        np.insert(spans[trips], places, 0, axis=0),
        np.insert(records[trips], places, _standing_records(chunk.lonlat.take(bare))),
        Ragged(starts_of(np.insert(conflicts.sizes, places, 0)), conflicts.values),
        np.insert(2 + near_a_road[trips], places, reading.usable[bare]),
    )


def _standing_records(lonlat: Ragged) -> Array:
    records, seen = blank_records(len(lonlat)), lonlat.sizes > 0
    records["origin"][seen] = records["destination"][seen] = lonlat.values[lonlat.starts[:-1][seen]]
    return records


def _worth_keeping(traced: TracedPaths, journeys: Journeys, trips: int) -> Longs:
    """The pieces that are long enough, and the longest of a trip that itself went no farther."""
    fixes, trip = journeys.fixes.values, journeys.trip[traced.first_fix]
    by_length = np.lexsort((-traced.metres, trip))
    longest = by_length[np.diff(trip[by_length], prepend=-1) != 0]
    keep = traced.metres >= SHORTEST_DRIVE_M
    short = longest[~keep[longest]]
    start = np.full(trips, NONE)
    start[trip[short]] = traced.first_fix[short]
    voters = np.flatnonzero((start != NONE)[journeys.trip])
    of_trip = journeys.trip[voters]
    east, north = (fixes[axis][voters] - fixes[axis][start[of_trip]] for axis in "xy")
    votes = np.where(east**2 + north**2 < SHORTEST_DRIVE_M**2, 1, -1)
    keep[short] = np.bincount(of_trip, votes, trips)[trip[short]] >= 0
    return np.flatnonzero(keep)
