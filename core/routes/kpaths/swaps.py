"""What adding each candidate route, or swapping it for a present one, would do to the objective.

This is the bookkeeping of FastPAM (Schubert and Rousseeuw 2019), kept up to date between steps.
"""

import numpy as np

from ...arrays import Array, Ints, Longs
from ...compiled import kernel
from ...parallel.threads import map_chunks
from ..assignment.ebd_index import InvertedIndex
from ..assignment.edge_uses import EncodedTrips

_STEPS = np.iinfo(np.int16).max  # distances are rounded to two bytes, for wide vector sums
_TRIPS_AT_ONCE = 128
# For each trip: its nearest route, and its EBD to that route and to the next.
_NEAREST, _FIRST, _SECOND = range(3)


class _Table:
    """EBD of each trip (a row) to each candidate.

    Distances and objectives are in the table's own unit, which `rounded` converts to.
    """

    def __init__(self, trip_cm: Ints, candidates: int) -> None:
        self._dropped_bits = (int(2 * np.quantile(trip_cm, 0.99)) // _STEPS).bit_length()
        self._distance = np.zeros((len(trip_cm), candidates), np.int16)
        self._with = np.zeros(candidates, np.int32)  # the objective with each candidate added

    def rounded(self, cm: Ints) -> Array:
        steps = np.empty(cm.shape, np.int16)
        _round(cm.ravel(), self._dropped_bits, steps.ravel())
        return steps


class AdditionTable(_Table):
    def __init__(self, trips: EncodedTrips, candidates: InvertedIndex, use_cm: Ints) -> None:
        super().__init__(trips.length_cm, len(candidates))
        self._nearest = np.zeros(len(trips), np.int16)

        def fill(first: int, last: int) -> None:
            part = trips.uses.slice(first, last)
            ebd = np.maximum(trips.length_cm[first:last, None], candidates.length_cm)
            candidates.add_overlaps(
                ebd, np.column_stack([part.owners, part.values, -use_cm[part.values]])
            )
            self._distance[first:last] = self.rounded(ebd)

        map_chunks(fill, len(trips), _TRIPS_AT_ONCE)

    def added(self, nearest_cm: Array) -> Ints:
        """The objective with each candidate added, given each trip's EBD to its nearest route.

        Trips past those of the table are left out.
        """
        nearest_cm = nearest_cm[: len(self._nearest)].astype(np.int32)
        before, self._nearest = self._nearest, self.rounded(nearest_cm)
        _follow_nearest(self._distance, before, self._nearest, self._with)
        return self._with.copy()


class SwapTable(_Table):
    def __init__(self, trip_cm: Ints, candidates: int) -> None:
        super().__init__(trip_cm, candidates)
        self._nearest_two = np.zeros((3, len(trip_cm)), np.int16)
        self._without = np.zeros((1, candidates), np.int32)

    def put(self, columns: Longs, distances: Array) -> None:
        """Replace some candidates, given a row for each with its EBD to the trips."""
        self._with[columns] = self._without[:, columns] = 0
        _put(columns, distances, self._distance, self._nearest_two, self._with, self._without)

    def follow(self, distances: Array, rows: Longs) -> int:
        """Update to the routes whose EBD to the trips is in `rows`. Returns their objective."""
        if (more := len(rows) - len(self._without)) > 0:
            self._without = np.pad(self._without, ((0, more), (0, 0)))
        before, self._nearest_two = self._nearest_two, np.zeros_like(self._nearest_two)
        self._nearest_two[_FIRST:] = _STEPS
        _follow(
            distances, rows, self._distance, before, self._nearest_two, self._with, self._without
        )
        return int(self._nearest_two[_FIRST].sum())

    def swapped(self) -> Ints:
        """The objective with each candidate (a column) in place of each route (a row)."""
        return self._with + self._without


@kernel
def _round(cm: Ints, dropped_bits: int, steps: Array) -> None:
    for at in range(len(cm)):
        steps[at] = min(cm[at] >> dropped_bits, _STEPS)


@kernel
def _follow_nearest(distance: Array, before: Array, after: Array, with_: Ints) -> None:
    """For a trip at d1 from its nearest route and d from candidate c: with[c] += min(d, d1)."""
    for trip in range(len(distance)):
        old1, d1 = before[trip], after[trip]
        if d1 != old1:
            for c in range(len(with_)):
                d = distance[trip, c]
                with_[c] += np.int16(min(d, d1) - min(d, old1))


@kernel
def _follow(
    to_routes: Array,
    rows: Longs,
    distance: Array,
    before: Array,
    after: Array,
    with_: Ints,
    without: Ints,
) -> None:
    """For a trip at d1 from its nearest route j, d2 from the next and d from candidate c:
    with[c] += min(d, d1) and without[j, c] += min(d, d2) − min(d, d1)."""
    nearest, first, second = after[_NEAREST], after[_FIRST], after[_SECOND]
    for route in range(len(rows)):
        ebd = to_routes[rows[route]]
        for trip in range(len(ebd)):
            d, d1, j = ebd[trip], first[trip], nearest[trip]
            nearest[trip] = np.int16(route) if d < d1 else j
            first[trip], second[trip] = min(d, d1), min(max(d, d1), second[trip])
    for trip in range(len(distance)):
        was, old1, old2 = before[_NEAREST, trip], before[_FIRST, trip], before[_SECOND, trip]
        j, d1, d2 = nearest[trip], first[trip], second[trip]
        if j == was and d1 == old1 and d2 == old2:
            continue
        for c in range(len(with_)):
            d = distance[trip, c]
            with_[c] += np.int16(min(d, d1) - min(d, old1))
            without[was, c] -= np.int16(min(d, old2) - min(d, old1))
        for c in range(len(with_)):
            d = distance[trip, c]
            without[j, c] += np.int16(min(d, d2) - min(d, d1))


@kernel
def _put(
    columns: Longs, to_new: Array, distance: Array, nearest_two: Array, with_: Ints, without: Ints
) -> None:
    """The sums of `_follow`, for new candidates."""
    for trip in range(len(distance)):
        j, d1, d2 = (
            nearest_two[_NEAREST, trip],
            nearest_two[_FIRST, trip],
            nearest_two[_SECOND, trip],
        )
        for new in range(len(columns)):
            c = np.uint64(columns[new])
            d = distance[trip, c] = to_new[new, trip]
            with_[c] += min(d, d1)
            without[np.uint16(j), c] += min(d, d2) - min(d, d1)
