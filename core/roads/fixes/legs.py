"""The trips in a log, and what their fixes say of each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Longs, Ragged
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
        of_fix, first = np.cumsum(opens) - 1, np.flatnonzero(opens)
        moving = np.flatnonzero(opens | ~parked)
        leg = of_fix[moving]
        fixes = Ragged(np.searchsorted(leg, np.arange(len(first) + 1)), moving)
        east, north = points.take(moving, axis=0).T
        steps = np.sqrt(np.diff(east) ** 2 + np.diff(north) ** 2) * (leg[1:] == leg[:-1])
        east, north = east - points[first, 0][leg], north - points[first, 1][leg]
        away = np.bincount(leg, east**2 + north**2 >= SHORTEST_DRIVE_M**2, len(first))
        driven_m = np.bincount(leg[1:], steps, len(first)).astype(np.float64)
        return cls(points, of_fix, first, fixes.lasts, driven_m, away > 1)  # one may be a stray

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
