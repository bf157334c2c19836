"""Map matching: GPS trips become connected paths on the road network.

For each chunk of trips (pieces.py), fixes are smoothed, split into journeys and judged (fixes/).
The likeliest way through the roads near them is then found and rounded to whole edges (search/).

Dense, clean trips are matched at once. Sparse or noisy ones wait until all the trips have been
read, and are matched by what the whole fleet was seen to do (fleet/).
"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

import numpy as np

from ..arrays import Floats, Ints, Ragged
from ..errors import InputError
from ..parallel.ahead import one_ahead
from .drafts import Draft, Waiting
from .fixes.chunks import Chunk
from .fixes.uncertainty import describe_fixes
from .fleet.evidence import Evidence
from .fleet.habits import Habits
from .fleet.learning import Lesson, Sample, learn, study_chunk
from .graph import RoadGraph
from .network import RoadNetwork
from .pieces import match_by_habits, match_clear_rows
from .search.decoding import FARTHEST_M, decode_alone
from .search.paths import trace_paths
from .search.segments import cut_into_segments
from .trips import GpsTrips, MatchedTrips
from .workers import Workers, workers_for

UNCERTAIN_EFFORT = 10  # a sparse or noisy fix is about this many times the work of a clear one

# A drawn line is read as fixes this far apart and this far out. It is cut only as a last resort.
LINE_STEP_M = 50.0
LINE_NOISE_M = 15.0
LINE_BORDER = 1e6


def match_trips(
    network: RoadNetwork, gps: GpsTrips, *, scheduler: str | None = None
) -> MatchedTrips:
    """A row for each trip, of which a log may give several. Those with no path are `set_aside`."""
    parts = list(match_batches(network, gps.batches(), scheduler=scheduler))
    return parts[0] if len(parts) == 1 else MatchedTrips.join(parts)


def match_batches(
    network: RoadNetwork,
    batches: Iterable[GpsTrips],
    *,
    scheduler: str | None = None,
    earlier: Iterable[Ragged] = (),
) -> Iterator[MatchedTrips]:
    """`match_trips` for each batch. A trip must lie in one batch.

    One batch is read ahead. From the first that holds a sparse or noisy trip, results come
    only once all have been read. A batch may come back with no paths. If all do, the stream ends
    with an `InputError`.

    Sparse and noisy trips also learn from the fleet's `earlier` paths, else left unread.
    """
    first = list(islice(batches := iter(batches), 1))
    moving: list[Floats] = []

    def noted() -> Iterator[GpsTrips]:
        for gps in chain(first, batches):
            if not moving and (rows := np.flatnonzero(gps.fixes.sizes > 1)).size:
                moving.append(gps.fixes[rows[0]][0].copy())
            yield gps

    paths = 0
    for matched in (
        _match_ends(network, noted())
        if first and not first[0].are_traced
        else _match_traces(network, noted(), scheduler, earlier)
    ):
        paths += len(matched)
        yield matched
    if not paths:
        raise InputError(_why_nothing_matched(network, moving[0] if moving else None))


def _match_ends(network: RoadNetwork, batches: Iterator[GpsTrips]) -> Iterator[MatchedTrips]:
    from .shortest import shortest_trips  # SciPy takes a quarter of a second to load

    return (shortest_trips(network, gps) for gps in batches)


def _match_traces(
    network: RoadNetwork,
    batches: Iterator[GpsTrips],
    scheduler: str | None,
    earlier: Iterable[Ragged],
) -> Iterator[MatchedTrips]:
    graph = RoadGraph.of(network)
    with workers_for(graph, scheduler) as workers, closing(Waiting()) as waiting:
        yield from _match_fleet(graph, workers, batches, waiting, earlier)


def _match_fleet(
    graph: RoadGraph,
    workers: Workers,
    batches: Iterator[GpsTrips],
    waiting: Waiting,
    earlier: Iterable[Ragged],
) -> Iterator[MatchedTrips]:
    sure, sample = Evidence.none(graph, 1), Sample()
    jobs = ((gps, Chunk.of(gps), _stage("Matching trips", n)) for n, gps in enumerate(batches))
    for gps, parts in one_ahead(workers.map(match_clear_rows, jobs)):
        for part in parts:
            sure.add(part.passages)
        draft = Draft.of(gps, parts)
        if len(draft.left):
            sample.add(Chunk.of(draft.left))
        if sample.chunk:
            waiting.add(draft)
        else:
            yield draft.finished([])
    if not (chunk := sample.chunk):
        return
    for paths in earlier:
        sure.add_paths(graph, paths)

    def study(habits: Habits, parity: int | None, number: int) -> list[Lesson]:
        job = None, chunk, f"Learning from the fleet, round {number + 1}"
        ((_, lessons),) = workers.map(study_chunk, [job], habits, parity, effort=UNCERTAIN_EFFORT)
        return lessons

    habits = learn(graph, sure, len(chunk.times), study)
    left = (
        (draft, Chunk.of(draft.left), _stage("Matching sparse and noisy trips", n))
        for n, draft in enumerate(waiting)
    )
    rematched = workers.map(match_by_habits, left, habits, effort=UNCERTAIN_EFFORT)
    for draft, pieces in one_ahead(rematched):
        yield draft.finished(pieces)


def _stage(name: str, batch: int) -> str:
    return f"{name}, part {batch + 1}" if batch else name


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
        decoded = decode_alone(graph, line)
        near, on = decoded.candidates.sizes > 0, decoded.links["fix"] >= 0
        if near.sum() >= size / 2 and on.sum() >= size / 3:
            return trace_paths(graph, decoded.links, line).paths[0]
    raise InputError("The line does not follow the roads of this network. Draw it along them.")


def _why_nothing_matched(network: RoadNetwork, lonlat: Floats | None) -> str:
    if lonlat is None:
        return "No trip has two fixes or more. Check that the id column is the right one."
    lon, lat = network.centre
    return (
        f"No trip lies on the road network. The network is around longitude {lon:.3f}, latitude "
        f"{lat:.3f}, and a trip starts at {lonlat[0]:.3f}, {lonlat[1]:.3f}. "
        "Give a network that covers the trips."
    )
