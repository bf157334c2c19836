"""Each trip's nearest route, from its overlaps with the routes.

Ties go to the larger overlap, then to the earlier route.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Ints, Longs
from ...compiled import kernel

FAR = np.iinfo(np.int32).max
# Rows of a ranking, which has a column for each trip: its nearest route, the EBD to that route,
# their overlap, and a distance that no other route is nearer than.
NEAREST, DISTANCE, SHARED, SECOND = range(4)
_UNKNOWN = -1
_UNRANKED = np.array([[_UNKNOWN], [FAR], [0], [FAR]], np.int32)
_TILE = 1024  # trips whose ranking stays in the fastest cache


class OverlapTable(NamedTuple):
    overlap: Ints  # a row for each route, a column for each trip
    route_cm: Ints
    trip_cm: Ints


def rank(table: OverlapTable, routes: Longs) -> Ints:
    """Rank some of the routes for every trip. `SECOND` is the exact EBD to the next nearest."""
    ranking = _UNRANKED.repeat(len(table.trip_cm), axis=1)
    _compare(*table, routes, ranking)
    return ranking


def rerank(table: OverlapTable, ranking: Ints, changed: Bools) -> None:
    """Bring a ranking up to date. `changed` marks the routes that are new, different or gone.

    A trip is compared with the other routes only if one of those might now be its nearest.
    """
    count = len(table.route_cm)
    _forget(changed, ranking)
    _compare(*table, np.flatnonzero(changed[:count]), ranking)
    unsure = np.flatnonzero(ranking[NEAREST] == _UNKNOWN)
    _put(rank(_only(table, unsure), np.arange(count)), unsure, ranking)


def most_needed(table: OverlapTable, count: int, pinned: int) -> Longs:
    """Drop the route whose loss raises the objective least, until `count` are left.

    The first `pinned` stay. The last route takes the place of the one that is dropped.
    """
    routes, losses = np.arange(len(table.route_cm)), np.zeros(len(table.route_cm), np.int64)
    ranking = rank(table, routes)
    _add_losses(ranking, 1, losses)
    while len(routes) > count:
        place = pinned + losses[routes[pinned:]].argmin()
        ebd = (
            np.maximum(table.trip_cm, table.route_cm[routes[place]]) - table.overlap[routes[place]]
        )
        affected = np.flatnonzero(ebd <= ranking[SECOND])
        routes[place], routes = routes[-1], routes[:-1]
        reranked = rank(_only(table, affected), routes)
        _add_losses(ranking.take(affected, axis=1), -1, losses)
        _add_losses(reranked, 1, losses)
        _put(reranked, affected, ranking)
    return routes


def _only(table: OverlapTable, trips: Longs) -> OverlapTable:
    overlap = np.empty((len(table.overlap), len(trips)), np.int32)
    _take(table.overlap, trips, overlap)
    return OverlapTable(overlap, table.route_cm, table.trip_cm[trips])


@kernel
def _take(whole: Ints, columns: Longs, part: Ints) -> None:
    for row in range(len(part)):
        for at in range(len(columns)):
            part[row, at] = whole[row, np.uint64(columns[at])]


@kernel
def _put(part: Ints, columns: Longs, whole: Ints) -> None:
    for row in range(len(part)):
        for at in range(len(columns)):
            whole[row, np.uint64(columns[at])] = part[row, at]


@kernel
def _compare(overlap: Ints, route_cm: Ints, trip_cm: Ints, routes: Longs, ranking: Ints) -> None:
    """Let each of `routes` into the ranking. It has no branches, so that it vectorises."""
    nearest, distance = ranking[NEAREST], ranking[DISTANCE]
    shared, second = ranking[SHARED], ranking[SECOND]
    for first in range(0, len(trip_cm), _TILE):
        last = first + _TILE if first + _TILE < len(trip_cm) else len(trip_cm)
        for route in routes:
            row, length, number = overlap[route], route_cm[route], np.int32(route)
            for trip in range(np.uint64(first), np.uint64(last)):
                cm, was, least, most = row[trip], nearest[trip], distance[trip], shared[trip]
                ebd = np.int32(max(length, trip_cm[trip]) - cm)
                wins_tie = (cm > most) | ((cm == most) & (number < was))
                better = (ebd < least) | ((ebd == least) & wins_tie)
                nearest[trip] = was + (number - was) * better
                shared[trip] = most + (cm - most) * better
                distance[trip] = min(ebd, least)
                second[trip] = min(max(ebd, least), second[trip])


@kernel
def _forget(changed: Bools, ranking: Ints) -> None:
    """Where the nearest route has changed, leave a rival that only a nearer route can beat."""
    nearest, distance = ranking[NEAREST], ranking[DISTANCE]
    shared, second = ranking[SHARED], ranking[SECOND]
    for trip in range(len(nearest)):
        was, least, most = nearest[trip], distance[trip], shared[trip]
        gone = changed[np.uint32(was)]
        nearest[trip] = was + (_UNKNOWN - was) * gone
        distance[trip] = least + (second[trip] - least) * gone
        shared[trip] = most + (FAR - most) * gone


@kernel
def _add_losses(ranking: Ints, sign: int, losses: Longs) -> None:
    """Without its nearest route, a trip would go to the second nearest."""
    for trip in range(ranking.shape[1]):
        losses[ranking[NEAREST, trip]] += sign * (ranking[SECOND, trip] - ranking[DISTANCE, trip])
