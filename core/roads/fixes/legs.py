"""The trips in a log, and what their fixes say of each."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Longs
from ...compiled import borrowed, inner_kernel, kernel
from ..trips import blank_records

# Less is a manoeuvre or noise: not a piece of a path, not a trip, and not a way off the map.
SHORTEST_DRIVE_M = 200.0


@dataclass(frozen=True, eq=False)
class Legs:
    """The stretches of logs between their stops. A trip that is no log is one leg."""

    points: Floats  # of all the fixes, in metres
    of_fix: Longs
    first: Longs  # fix of each leg
    last: Longs  # the fix at which it arrives, before any stop
    driven_m: Floats
    goes_somewhere: Bools

    @classmethod
    def of(cls, points: Floats, opens: Bools, parked: Bools) -> Self:
        first = np.flatnonzero(opens)
        of_fix = np.repeat(np.arange(len(first)), np.diff(first, append=len(opens)))
        last, driven_m, away = first.copy(), np.zeros(len(first)), np.zeros_like(first)
        _measure(points, parked, first, last, driven_m, away)
        return cls(points, of_fix, first, last, driven_m, away > 1)  # one may be a stray

    def trips(self, log: Ints, has_path: Bools) -> Longs:
        """The legs that are trips, given each one's log. A log that has none keeps its first."""
        is_trip = has_path | self.goes_somewhere
        is_idle = np.bincount(log, is_trip)[log] == 0
        return np.flatnonzero(is_trip | (is_idle & (np.diff(log, prepend=-1) != 0)))

    def records(
        self, lonlat: Floats, times: Floats, first_on_map: Longs, last_on_map: Longs
    ) -> Array:
        """A `RECORD` for each leg, given the first and last fix of every piece of path."""
        records = blank_records(len(self.first))
        records["origin"], records["destination"] = lonlat[self.first], lonlat[self.last]
        records["ended"], records["driven_m"] = times[self.last], self.driven_m
        leg = self.of_fix[first_on_map]
        opens, closes = np.diff(leg, prepend=-1) != 0, np.diff(leg, append=-1) != 0
        leg = leg[opens]
        records["starts_off_map"][leg] = self._apart(self.first[leg], first_on_map[opens])
        records["ends_off_map"][leg] = self._apart(self.last[leg], last_on_map[closes])
        return records

    def _apart(self, fixes: Longs, others: Longs) -> Bools:
        metres = np.linalg.norm(self.points[fixes] - self.points[others], axis=1)
        return np.asarray(metres >= SHORTEST_DRIVE_M)


@kernel
def _measure(
    points: Floats, parked: Bools, first: Longs, last: Longs, driven_m: Floats, away: Longs
) -> None:
    """Follow each leg's moving fixes, and count those that lie a drive `away` from its first."""
    points = borrowed(points)
    for leg in range(len(first)):
        start = latest = first[leg]
        metres, count = 0.0, 0
        for index in range(start + 1, first[leg + 1] if leg + 1 < len(first) else len(points)):
            if not parked[index]:
                metres, latest = metres + metres_between(points, latest, index), index
                count += metres_between(points, start, index) >= SHORTEST_DRIVE_M
        last[leg], driven_m[leg], away[leg] = latest, metres, count


@inner_kernel
def metres_between(points: Floats, one: int, other: int) -> float:
    east, north = points[other, 0] - points[one, 0], points[other, 1] - points[one, 1]
    return math.sqrt(east * east + north * north)
