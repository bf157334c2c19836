"""What an analyst needs in order to judge a match: some trips, and where the map is wrong."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Longs
from .fingerprints import fingerprints
from .network import RoadNetwork
from .trips import MatchedTrips, confidence_of

WORST_TRIPS = 100
OTHER_TRIPS = 100  # drawn by chance, to show what is usual
PLACE_M = 200.0  # conflicts of one kind that lie this close are one place
LEAST_TRIPS = 3  # fewer may be GPS error, or one driver's mistake
MOST_PLACES = 50


@dataclass(frozen=True, eq=False)
class Disagreement:
    """A place at which trips did what the map does not allow."""

    is_one_way: bool  # they drove against a one-way rule; if not, where there is no road
    trips: int
    street: str | None
    edges: Ints  # the one-way edges
    lines: list[Floats]  # (lon, lat), in the direction driven


@dataclass(frozen=True, eq=False)
class MatchReview:
    trips: MatchedTrips  # those whose fixes were kept, worst first
    places: list[Disagreement]  # busiest first


def sampled(records: Array, eligible: Bools) -> Longs:
    """The trips whose fixes are kept, worst first. A sample of samples is that of all the trips."""
    rows = np.flatnonzero(eligible)
    records = records[rows]
    chance = fingerprints(np.c_[records["origin"], records["destination"], records["ended"]], 1e6)
    by_doubt = np.lexsort((chance, confidence_of(records)))
    chosen = np.zeros(len(rows), bool)
    chosen[by_doubt[:WORST_TRIPS]] = chosen[np.argsort(chance)[:OTHER_TRIPS]] = True
    return np.asarray(rows[by_doubt[chosen[by_doubt]]])


def review_match(network: RoadNetwork, trips: MatchedTrips) -> MatchReview:
    has_fixes = np.zeros(len(trips), bool) if trips.fixes is None else trips.fixes.sizes > 0
    return MatchReview(
        trips.take(sampled(trips.recorded, has_fixes)), disagreements(network, trips)
    )


def disagreements(network: RoadNetwork, trips: MatchedTrips) -> list[Disagreement]:
    """The commonest conflict and those near it are a place, and so on with the rest."""
    if trips.conflicts is None:
        return []
    conflicts, which, counts = np.unique(
        trips.conflicts.values, axis=0, return_inverse=True, return_counts=True
    )
    owners, which = trips.conflicts.owners, which.ravel()
    middles, is_one_way = network.flat_nodes[conflicts[:, :2]].mean(axis=1), conflicts[:, 2] >= 0
    is_free, places = np.ones(len(conflicts), bool), []
    for _ in range(2 * MOST_PLACES):
        if not is_free.any():
            break
        centre = np.argmax(counts * is_free)
        near = is_free & (is_one_way == is_one_way[centre])
        near &= np.linalg.norm(middles - middles[centre], axis=1) <= PLACE_M
        is_free &= ~near
        if (count := len(np.unique(owners[near[which]]))) >= LEAST_TRIPS:
            usual = np.flatnonzero(near & (4 * counts >= counts[centre]))
            usual = usual[np.argsort(-counts[usual], kind="stable")]
            places.append(_place(network, conflicts[usual], count))
    return sorted(places, key=lambda place: -place.trips)[:MOST_PLACES]


def _place(network: RoadNetwork, conflicts: Ints, trips: int) -> Disagreement:
    """`conflicts` are of one kind, commonest first."""
    if conflicts[0, 2] < 0:
        ends = conflicts[0, :2]
        names = network.names.gather(network.in_edges[ends[0]]).drop_nulls()
        lines, edges = [network.junctions[ends]], conflicts[:0, 2]
    else:
        edges = conflicts[:, 2]
        names = network.names.gather(edges).drop_nulls()
        lines = [network.lines[edge][::-1] for edge in edges]
    return Disagreement(len(edges) > 0, trips, next(iter(names), None), edges, lines)
