"""EBD through the inverted index (§6.1): EBD(T, μ) = max(|T|, |μ|) − |T ∩ μ| (Eq. 4).

Each trip's overlap with each route is kept. When a route changes, only the lists of the roads that
it gained or lost are walked.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array, Bools, Ints, Longs, starts_of
from ...compiled import kernel
from ..lloyd import Assignment
from ..solution import Path
from .edge_uses import EdgeUses, EncodedTrips
from .nearest import FAR, SECOND, OverlapTable, rank, rerank

MOST_TRIPS = 2**16  # in one index, so that a trip's number takes two bytes
_WORTH_KEEPING = 8  # with fewer routes unchanged, ranking them all again is quicker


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
    changed: list[int]  # rows whose route is another
    cleared: list[int]  # those that are quicker to start again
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
        self._ranking = np.empty((0, 0), np.int32)
        self._ranked: set[int] = set()  # rows that have not changed since

    @property
    def table(self) -> OverlapTable:
        overlap = self._overlap[: len(self._route_cm)]
        return OverlapTable(overlap, self._route_cm, self._index.length_cm)

    def apply(self, update: OverlapUpdate) -> None:
        if (rows := len(update.route_cm)) > len(self._overlap):
            kept, self._overlap = self._overlap, np.empty((2 * rows, len(self._index)), np.int32)
            self._overlap[: len(kept)] = kept
        self._overlap[update.cleared] = 0
        self._index.add_overlaps(self._overlap, update.changes)
        self._ranked.difference_update(update.changed, range(rows, len(self._route_cm)))
        self._route_cm = update.route_cm

    def assignment(self) -> tuple[Assignment, Ints]:
        """Each trip's nearest route, and its overlap with that route."""
        rows = len(self._route_cm)
        if len(self._ranked) < _WORTH_KEEPING:
            self._ranking = rank(self.table, np.arange(rows))
        else:
            changed = np.ones(len(self._overlap), bool)
            changed[list(self._ranked)] = False
            rerank(self.table, self._ranking, changed)
        self._ranked = set(range(rows))
        nearest, distance, shared = self._ranking[:SECOND].copy()
        return Assignment(nearest, distance), shared

    def objective(self) -> int:
        """Sum the trips' distances, several times faster than through `assignment`."""
        return _objective(*self.table, np.empty(len(self._index), np.int32))

    def distances(self) -> Ints:
        """EBD of each route (a row) to each trip."""
        return self.longer() - self.table.overlap

    def longer(self) -> Ints:
        """max(|T|, |μ|), laid out like `distances`."""
        return np.maximum(self._route_cm[:, None], self._index.length_cm)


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


@kernel
def _objective(overlap: Ints, route_cm: Ints, trip_cm: Ints, distance: Ints) -> int:
    """Σ over trips of the least EBD (Eq. 1)."""
    for trip in range(len(trip_cm)):
        distance[trip] = FAR
    for route in range(len(route_cm)):
        row, length = overlap[route], route_cm[route]
        for trip in range(len(trip_cm)):
            ebd = np.int32((length if length > trip_cm[trip] else trip_cm[trip]) - row[trip])
            least = distance[trip]
            distance[trip] = ebd if ebd < least else least
    total = 0
    for trip in range(len(trip_cm)):
        total += distance[trip]
    return total
