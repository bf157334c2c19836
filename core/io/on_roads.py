"""Trips with the roads that suit them: where no mode of travel is given, walks go on foot.

Whatever matches trips reads them here, so that all interfaces choose the same roads.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from ..roads.fixes.walking import are_walks
from ..roads.network import RoadNetwork
from ..roads.trips import GpsTrips, MatchedTrips
from .networks import NetworkFile
from .options import ReadOptions, Understood
from .trips.lines import GUESSED_INTERVAL
from .trips.reader import TripFile, read_sample, read_trip_batches, read_trips
from .trips.row_sample import RowSample, SampledRows

# Lists of edges were walked if this share of them fall apart by car, and far fewer on foot.
BROKEN_SHARE = 0.3
BROKEN_ON_FOOT = 0.5  # of those by car
WALKS_NOTE = (
    "The trips look like walks, so the roads were read for travel on foot. "
    "If they were driven, give --mode car."
)
KEPT_ROADS_NOTE = (
    "The trips look like walks, but these roads were read earlier, and keep their one-way rules. "
    "To match them on foot, import them with the file of the roads."
)


def read_on_roads(
    source: Any, roads: NetworkFile, options: ReadOptions
) -> tuple[NetworkFile, Iterator[TripFile]]:
    """The roads that suit the trips, and `read_trips` as one batch, which nothing else holds."""
    return _suited(lambda network: iter([read_trips(source, network, options)]), roads)


def read_batches_on_roads(
    source: Any, roads: NetworkFile, options: ReadOptions, sample: RowSample | None = None
) -> tuple[NetworkFile, Iterator[TripFile]]:
    """`read_trip_batches`, and the roads that suit the first batch."""
    return _suited(partial(read_trip_batches, source, options=options, sample=sample), roads)


def read_sample_on_roads(
    sample: SampledRows, trips: int, roads: NetworkFile
) -> tuple[NetworkFile, TripFile]:
    roads, (file,) = _suited(lambda network: iter([read_sample(sample, trips, network)]), roads)
    return roads, file


def _suited(
    read: Callable[[RoadNetwork], Iterator[TripFile]], roads: NetworkFile
) -> tuple[NetworkFile, Iterator[TripFile]]:
    first = next(unread := read(roads.network))
    if roads.is_kept and _were_walked(first, roads.network) and _has_one_ways(roads.network):
        return roads, map(_with_kept_roads_note, chain(iter([first]), unread))
    if roads.on_foot and _were_walked(first, roads.network):
        roads = _noted(roads.on_foot())  # fixes read the same on any roads of one place
    elif roads.on_foot and _broken(first) >= BROKEN_SHARE:
        walked = roads.on_foot()
        again = next(unread_again := read(walked.network))
        if _broken(again) <= BROKEN_ON_FOOT * _broken(first):
            roads, first, unread = _noted(walked), again, unread_again
    return roads, chain(iter([first]), unread)


def _were_walked(file: TripFile, network: RoadNetwork) -> bool:
    gps, has_true_times = file.trips, GUESSED_INTERVAL not in file.understood.notes
    return (
        isinstance(gps, GpsTrips) and gps.are_traced and has_true_times and are_walks(network, gps)
    )


def _broken(file: TripFile) -> float:
    """The share of the trips that came as lists of edges and are in pieces."""
    trips = file.trips
    return (
        float((trips.piece_counts > 1).mean()) if isinstance(trips, MatchedTrips) and trips else 0
    )


def _has_one_ways(network: RoadNetwork) -> bool:
    tails, heads = network.tail.tolist(), network.head.tolist()
    return set(zip(tails, heads, strict=True)) != set(zip(heads, tails, strict=True))


def _noted(walked: NetworkFile) -> NetworkFile:
    return replace(walked, understood=_with_first_note(walked.understood, WALKS_NOTE))


def _with_kept_roads_note(file: TripFile) -> TripFile:
    return replace(file, understood=_with_first_note(file.understood, KEPT_ROADS_NOTE))


def _with_first_note(understood: Understood, note: str) -> Understood:
    return replace(understood, notes=(note, *understood.notes))
