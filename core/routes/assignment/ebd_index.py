"""EBD through the inverted index (§6.1): EBD(T, μ) = max(|T|, |μ|) − |T ∩ μ| (Eq. 4).

Each trip's overlap with each route is kept. When a route changes, only the lists of the roads that
it gained or lost are walked.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array, Bools, Ints, Longs, starts_of
from ...compiled import inner_kernel, kernel
from ..lloyd import Assignment
from ..solution import Path
from .edge_uses import EdgeUses, EncodedTrips

MOST_TRIPS = 2**16  # in one index, so that a trip's number takes two bytes
FAR = np.iinfo(np.int32).max
_TILE = 1024  # trips whose running minimum stays in the fastest cache
# Routes compared before a trip's running minimum is stored. With one, the compiler stores under a
# mask, which takes some processors four times as long.
_GROUP = 4
# Following one changed route takes as long as comparing this many with vector instructions.
_ROUTES_PER_CHANGE = 32
_MANY_ROUTES = 5 * _ROUTES_PER_CHANGE  # a step of the search seldom changes over four


@dataclass(frozen=True, eq=False)
class InvertedIndex:
    """For each edge use, the trips that have it."""

    starts: Longs
    trips: Array  # those with edge use u are trips[starts[u]:starts[u + 1]]
    length_cm: Ints  # of each trip

    @classmethod
    def of(cls, trips: EncodedTrips) -> Self:
        assert len(trips) <= MOST_TRIPS
        starts = starts_of(trips.trips_on)
        lists = np.empty(starts[-1], np.uint16)
        _fill_lists(trips.uses.starts, trips.uses.values, starts.astype(np.uint64), lists)
        return cls(starts, lists, trips.length_cm)

    def __len__(self) -> int:
        return len(self.length_cm)

    def add_overlaps(self, overlap: Ints, changes: Longs) -> None:
        """For each (row, edge use, cm) of `changes`, add cm to that row for the use's trips."""
        _add_overlaps(self.starts, self.trips, changes, overlap)


@dataclass(frozen=True, eq=False)
class OverlapUpdate:
    """The changes that turn the overlaps with one list of routes into those with another."""

    route_cm: Ints
    changed: list[int]  # rows
    cleared: list[int]  # those of them that are quicker to start again
    changes: Longs


class _Row(NamedTuple):
    route: Path | None
    uses: Ints
    length_cm: int


_NO_ROUTE = _Row(None, np.empty(0, np.int32), 0)


class OverlapUpdater:
    """Remembers a list of routes, and works out the `OverlapUpdate` to the next list."""

    def __init__(self, uses: EdgeUses) -> None:
        self._uses = uses
        self._rows: list[_Row] = []
        self._marks = np.zeros(len(uses), bool)  # all False between kernels

    def update_to(self, routes: Sequence[Path]) -> OverlapUpdate:
        rows = (self._rows + [_NO_ROUTE] * len(routes))[: len(routes)]
        changed = [row for row, route in enumerate(routes) if route is not rows[row].route]
        room = sum(len(routes[row]) + len(rows[row].uses) for row in changed)
        changes, count, cleared = np.empty((room, 3), np.int64), 0, []
        for row in changed:
            uses = self._uses.of(routes[row])
            count, length_cm, afresh = _list_changes(
                row, rows[row].uses, uses, self._uses.length_cm, self._marks, changes, count
            )
            rows[row] = _Row(routes[row], uses, length_cm)
            if afresh:
                cleared.append(row)
        self._rows = rows
        route_cm = np.array([row.length_cm for row in rows], np.int32)
        return OverlapUpdate(route_cm, changed, cleared, changes[:count])


class Overlaps:
    """|T ∩ μ| for each route μ and each trip T of one index."""

    def __init__(self, index: InvertedIndex, rows: int = 0) -> None:
        self._index = index
        self._route_cm = np.empty(0, np.int32)
        self._overlap = np.empty((rows, len(index)), np.int32)
        self._found: Ints | None = None  # the last assignment: nearest, distance and overlap
        self._changed: set[int] = set()  # the rows that have changed or gone since then

    def __len__(self) -> int:
        return len(self._route_cm)

    def apply(self, update: OverlapUpdate) -> None:
        if (rows := len(update.route_cm)) > len(self._overlap):
            kept, self._overlap = self._overlap, np.zeros((2 * rows, len(self._index)), np.int32)
            self._overlap[: len(kept)] = kept
        for row in update.cleared:
            self._overlap[row] = 0
        self._index.add_overlaps(self._overlap, update.changes)
        self._changed.update(update.changed, range(rows, len(self)))
        self._route_cm = update.route_cm

    def assignment(self) -> tuple[Assignment, Ints]:
        """Each trip's nearest route, and its overlap with that route."""
        if self._found is None or self._changed:
            self._found = self._assign()
            self._changed.clear()
        nearest, distance, shared = self._found
        return Assignment(nearest, distance), shared

    def _assign(self) -> Ints:
        state = self._overlap, self._route_cm, self._index.length_cm
        if self._found is None or len(self) <= _ROUTES_PER_CHANGE * (len(self._changed) + 1):
            found = np.empty((3, len(self._index)), np.int32)
            _nearest(*state, *found)
            return found
        found, is_stale = self._found.copy(), np.zeros(len(self._overlap), bool)
        is_stale[list(self._changed)] = True
        _follow_changes(*state, is_stale[: len(self)].nonzero()[0], is_stale, *found)
        return found

    def objective(self) -> int:
        """Sum the trips' distances. Among few routes, that is quicker than an `assignment`."""
        if len(self) > _MANY_ROUTES:
            return int(self.assignment()[0].objective)
        distance = np.empty(len(self._index), np.int32)
        return _objective(self._overlap, self._route_cm, self._index.length_cm, distance)

    def losses(self, rows: Longs) -> Longs:
        """For each of the routes in `rows`, return how far the objective rises if it is dropped."""
        # The other rows, and those that fill the last group, are too long to be near any trip.
        route_cm = np.full(len(self._route_cm) + -len(self._route_cm) % _GROUP, FAR, np.int32)
        route_cm[rows] = self._route_cm[rows]
        losses = np.zeros(len(route_cm), np.int64)
        nearest, least, second = np.empty((3, _TILE), np.int32)
        _losses(self._overlap, route_cm, self._index.length_cm, nearest, least, second, losses)
        return losses[rows]

    def distances(self, rows: list[int] | slice = slice(None)) -> Ints:
        """EBD of each route (a row), or of those in `rows`, to each trip."""
        distances = self.longer(rows)
        distances -= self._overlap[: len(self)][rows]
        return distances

    def longer(self, rows: list[int] | slice = slice(None)) -> Ints:
        """max(|T|, |μ|), laid out like `distances`."""
        return np.maximum(self._route_cm[rows, None], self._index.length_cm)


class IndexAssigner:
    """Assigns the trips of one index to routes, redoing only what changed since the last call."""

    def __init__(self, uses: EdgeUses, index: InvertedIndex) -> None:
        self._updater, self._overlaps = OverlapUpdater(uses), Overlaps(index)

    def overlaps(self, routes: Sequence[Path]) -> Overlaps:
        self._overlaps.apply(self._updater.update_to(routes))
        return self._overlaps

    def __call__(self, routes: Sequence[Path]) -> Assignment:
        return self.overlaps(routes).assignment()[0]


@kernel
def _fill_lists(starts: Longs, uses: Array, next_place: Array, lists: Array) -> None:
    for trip in range(len(starts) - 1):
        for at in range(np.uint64(starts[trip]), np.uint64(starts[trip + 1])):
            place = next_place[uses[at]]
            lists[place] = trip
            next_place[uses[at]] = place + np.uint64(1)


@kernel
def _add_overlaps(starts: Longs, trips: Array, changes: Longs, overlap: Ints) -> None:
    for change in range(len(changes)):
        row, use, cm = overlap[changes[change, 0]], changes[change, 1], changes[change, 2]
        for at in range(np.uint64(starts[use]), np.uint64(starts[use + 1])):
            row[trips[at]] += cm


@kernel
def _list_changes(
    row: int, old: Ints, new: Ints, use_cm: Ints, marks: Bools, changes: Longs, count: int
) -> tuple[int, int, bool]:
    """Add to the `count` changes those that turn a row from the `old` edge uses to the `new`.

    Returns the new count, the new route's length, and whether the row must be cleared first.
    """
    length_cm = kept = 0
    for use in new:
        marks[use] = True
        length_cm += use_cm[use]
    for use in old:
        kept += marks[use]
    afresh = 2 * kept <= len(old)
    for use in old[: 0 if afresh else len(old)]:
        if not marks[use]:
            changes[count, 0], changes[count, 1], changes[count, 2] = row, use, -use_cm[use]
            count += 1
        marks[use] = False
    for use in new:
        if marks[use]:
            changes[count, 0], changes[count, 1], changes[count, 2] = row, use, use_cm[use]
            count += 1
        marks[use] = False
    return count, length_cm, afresh


@inner_kernel
def _ebd(route_cm: int, trip_cm: int, common_cm: int) -> np.int32:
    """Eq. 4, kept to 32 bits so that a vector holds twice as many."""
    return np.int32(max(route_cm, trip_cm) - common_cm)


@kernel
def _nearest(
    overlap: Ints, route_cm: Ints, trip_cm: Ints, nearest: Ints, distance: Ints, shared: Ints
) -> None:
    """Find each trip's nearest route. Ties go to the larger overlap, then to the earlier route."""
    for trip in range(len(trip_cm)):
        distance[trip] = FAR
    for first in range(0, len(trip_cm), _TILE):
        for group in range(0, len(route_cm), _GROUP):
            for trip in range(np.uint64(first), np.uint64(min(first + _TILE, len(trip_cm)))):
                best, least, most = nearest[trip], distance[trip], shared[trip]
                for member in range(_GROUP):
                    route = np.uint64(min(group + member, len(route_cm) - 1))
                    common = overlap[route, trip]
                    ebd = _ebd(route_cm[route], trip_cm[trip], common)
                    is_better = np.int32(ebd - np.int32(common > most)) < least
                    best = np.int32(route) if is_better else best
                    most = common if is_better else most
                    least = min(ebd, least)
                nearest[trip], distance[trip], shared[trip] = best, least, most


@kernel
def _follow_changes(
    overlap: Ints,
    route_cm: Ints,
    trip_cm: Ints,
    changed: Longs,
    is_stale: Bools,
    nearest: Ints,
    distance: Ints,
    shared: Ints,
) -> None:
    """Bring the result of `_nearest` up to date. A row is stale if it has changed or gone.

    A trip whose own route is no further than it was need be compared only with the `changed`.
    """
    for trip in range(len(trip_cm)):
        best, least, most = nearest[trip], distance[trip], shared[trip]
        if is_stale[best] and (
            best >= len(route_cm)
            or overlap[best, trip] < most
            or _ebd(route_cm[best], trip_cm[trip], overlap[best, trip]) > least
        ):
            least = np.int32(FAR)
        with_all = least == FAR
        for at in range(len(route_cm) if with_all else len(changed)):
            route = np.uint64(at if with_all else changed[at])
            common = overlap[route, trip]
            ebd = _ebd(route_cm[route], trip_cm[trip], common)
            if ebd < least or (
                ebd == least and (common > most or (common == most and np.int32(route) < best))
            ):
                best, least, most = np.int32(route), ebd, common
        nearest[trip], distance[trip], shared[trip] = best, least, most


@kernel
def _losses(
    overlap: Ints,
    route_cm: Ints,
    trip_cm: Ints,
    nearest: Ints,
    least: Ints,
    second: Ints,
    losses: Longs,
) -> None:
    """Σ over a route's trips of the EBD to the second nearest route, less that to the nearest."""
    for first in range(0, len(trip_cm), _TILE):
        size = min(_TILE, len(trip_cm) - first)
        for at in range(size):
            least[at] = second[at] = FAR
        for group in range(0, len(route_cm), _GROUP):
            for at in range(size):
                trip, best, d1, d2 = np.uint64(first + at), nearest[at], least[at], second[at]
                for member in range(_GROUP):
                    route = np.uint64(group + member)
                    common = overlap[np.uint64(min(group + member, len(overlap) - 1)), trip]
                    ebd = _ebd(route_cm[route], trip_cm[trip], common)
                    best = np.int32(route) if ebd < d1 else best
                    d1, d2 = min(ebd, d1), min(max(ebd, d1), d2)
                nearest[at], least[at], second[at] = best, d1, d2
        for at in range(size):
            losses[np.uint32(nearest[at])] += second[at] - least[at]


@kernel
def _objective(overlap: Ints, route_cm: Ints, trip_cm: Ints, distance: Ints) -> int:
    """Σ over trips of the least EBD (Eq. 1)."""
    for trip in range(len(trip_cm)):
        distance[trip] = FAR
    for group in range(0, len(route_cm), _GROUP):
        for trip in range(len(trip_cm)):
            least = distance[trip]
            for member in range(_GROUP):
                route = np.uint64(min(group + member, len(route_cm) - 1))
                least = min(_ebd(route_cm[route], trip_cm[trip], overlap[route, trip]), least)
            distance[trip] = least
    total = 0
    for trip in range(len(trip_cm)):
        total += distance[trip]
    return total
