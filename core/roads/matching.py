"""Map matching: GPS trips become connected paths on the road network.

For each chunk of trips (pieces.py): split logs and merge jitter (journeys.py), judge each fix
(uncertainty.py), find the roads near it (candidates.py), choose the likeliest way through them
(viterbi.py), round that to whole edges (paths.py) and note where each trip began and ended
(legs.py).
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice

import numpy as np
import polars as pl

from ..arrays import Array, Floats, Ints, Ragged
from ..errors import InputError
from ..parallel.threads import map_threads
from .candidates import cut_into_segments
from .graph import RoadGraph
from .network import RoadNetwork
from .paths import trace_paths
from .pieces import (
    FARTHEST_M,
    FIXES_PER_CHUNK,
    REASONS,
    Chunk,
    Pieces,
    find_candidates,
    match_chunk,
)
from .remote import match_on_cluster
from .shortest import shortest_trips
from .trips import GpsTrips, MatchedTrips, distinct_ids
from .uncertainty import describe_fixes
from .viterbi import likeliest_paths

STAGE = "Matching trips"

# A drawn line is read as fixes this far apart and this far out. It is cut only as a last resort.
LINE_STEP_M = 50.0
LINE_NOISE_M = 15.0
LINE_BORDER = 1e6


def match_trips(
    network: RoadNetwork, gps: GpsTrips, *, scheduler: str | None = None
) -> MatchedTrips:
    """A row for each trip, of which a log may give several. Those with no path are `set_aside`."""
    (matched,) = match_batches(network, [gps], scheduler=scheduler)
    return matched


def match_batches(
    network: RoadNetwork, batches: Iterable[GpsTrips], *, scheduler: str | None = None
) -> Iterator[MatchedTrips]:
    """`match_trips` for each batch, read only as it is needed. A trip must lie in one batch.

    A batch may come back with no paths. If all do, the stream ends with an `InputError`.
    """
    stages = (STAGE if number == 1 else f"{STAGE}, part {number}" for number in count(1))
    first = list(islice(batches := iter(batches), 1))
    staged = zip(chain(first, batches), stages, strict=False)
    if first and not first[0].are_traced:
        results = ((gps, shortest_trips(network, gps)) for gps, _ in staged)
    else:
        pieces = (
            match_on_cluster(network, staged, scheduler)
            if scheduler
            else _match_on_threads(network, staged)
        )
        results = ((gps, _assemble(gps, parts)) for gps, parts in pieces)
    paths, some_lonlat = 0, None
    for gps, matched in results:
        paths += len(matched)
        if not paths and (moving := np.flatnonzero(gps.fixes.sizes > 1)).size:
            some_lonlat = gps.fixes[moving[0]][0]
        yield matched
    if not paths:
        raise InputError(_why_nothing_matched(network, some_lonlat))


def match_lines(
    network: RoadNetwork, lines: Iterable[tuple[str, Floats]]
) -> tuple[tuple[int, ...], ...]:
    """Named lines, as `read_lines` gives them, as the paths that `RouteSettings.pinned` holds."""
    return tuple(tuple(match_line(network, line).tolist()) for _, line in lines)


def match_line(network: RoadNetwork, lonlat: Floats) -> Ints:
    """The one connected path that best follows a drawn line, in the direction it was drawn."""
    flat = network.to_metres(lonlat)
    if len(flat) > 1 and np.all(np.abs(flat) < FARTHEST_M):
        graph = RoadGraph.of(network)
        segments = cut_into_segments(Ragged.of([flat], np.float64), LINE_STEP_M)
        points = Ragged.of([np.r_[np.c_[segments["x"], segments["y"]], flat[-1:]]], np.float64)
        size = len(points.values)
        line = describe_fixes(points, np.full(size, LINE_NOISE_M), np.full(size, np.nan))
        line.values["border"] = LINE_BORDER
        candidates = find_candidates(graph, line.values)
        if np.count_nonzero(candidates.sizes) >= size / 2:
            links = likeliest_paths(graph, line, candidates)
            if np.count_nonzero(links["fix"] >= 0) >= size / 3:
                return trace_paths(graph, links, line).paths[0]
    raise InputError("The line does not follow the roads of this network. Draw it along them.")


def _match_on_threads(
    network: RoadNetwork, batches: Iterable[tuple[GpsTrips, str]]
) -> Iterator[tuple[GpsTrips, list[Pieces]]]:
    work = partial(match_chunk, RoadGraph.of(network))
    for gps, stage in batches:
        yield gps, map_threads(work, Chunk.split(gps, FIXES_PER_CHUNK), stage)


def _assemble(gps: GpsTrips, parts: list[Pieces]) -> MatchedTrips:
    def joined(name: str) -> Array:
        return np.concatenate([getattr(part, name) for part in parts])

    counts, place, trips_per_row = joined("counts"), joined("first_fix"), joined("trips_per_row")
    row = np.repeat(np.arange(len(gps)), trips_per_row)
    has_fixes = gps.fixes.sizes[row] > 0
    first_fix = (gps.fixes.starts[row] + place)[has_fixes]
    started = np.full(len(row), np.nan)
    started[has_fixes] = gps.times[first_fix]
    if gps.started is not None:
        started = np.where((place == 0) & np.isfinite(gps.started[row]), gps.started[row], started)

    table = gps.table[row]
    table = table.with_columns(distinct_ids(table["trip_id"], started))
    if gps.occupied is not None:
        occupied = np.zeros(len(row), bool)
        occupied[has_fixes] = gps.occupied[first_fix]
        table = table.with_columns(occupied=occupied)
    trips = MatchedTrips.of_pieces(table, Ragged.join([p.paths for p in parts]), counts, started)
    reasons = pl.Series(REASONS)[joined("reason")[counts == 0]]
    return replace(trips, records=joined("records")).setting_aside(reasons)


def _why_nothing_matched(network: RoadNetwork, lonlat: Floats | None) -> str:
    if lonlat is None:
        return "No trip has two fixes or more. Check that the id column is the right one."
    lon, lat = network.centre
    return (
        f"No trip lies on the road network. The network is around longitude {lon:.3f}, latitude "
        f"{lat:.3f}, and a trip starts at {lonlat[0]:.3f}, {lonlat[1]:.3f}. "
        "Give a network that covers the trips."
    )
