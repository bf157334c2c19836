"""Where no mode of travel is given, walks get the roads as they are on foot."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

from ..roads.fixes.walking import are_walks
from ..roads.network import RoadNetwork
from ..roads.trips import GpsTrips, MatchedTrips
from .networks import NetworkFile
from .trips import TripFile
from .trips.lines import GUESSED_INTERVAL

# Lists of edges were walked if this share of them fall apart by car, and far fewer on foot.
BROKEN_SHARE = 0.3
BROKEN_ON_FOOT = 0.5  # of those by car
WALKS_NOTE = (
    "The trips look like walks, so the roads were read for travel on foot. "
    "If they were driven, give --mode car."
)


def on_their_roads(
    read: Callable[[RoadNetwork], Iterator[TripFile]], roads: NetworkFile
) -> tuple[NetworkFile, Iterator[TripFile]]:
    """The roads that suit the first batch of trips, and all the batches as `read` on those."""
    first = next(unread := read(roads.network))
    if roads.on_foot and (_were_walked(first, roads.network) or _broken(first) >= BROKEN_SHARE):
        walked = roads.on_foot()
        again = next(unread_again := read(walked.network))
        if _broken(again) <= BROKEN_ON_FOOT * _broken(first):
            understood = replace(walked.understood, notes=(WALKS_NOTE, *walked.understood.notes))
            return replace(walked, understood=understood), chain(iter([again]), unread_again)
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
