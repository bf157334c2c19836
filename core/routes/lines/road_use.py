"""How much the trips use each road edge, and how fast they go there."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats, Ints, Longs, Ragged
from ...compiled import kernel
from ...roads.network import CM_PER_M, RoadNetwork

# Near its ends a trip is on streets where people are. In between it may be on a bypass.
NEAR_END_M = 1_500
# Slower, the vehicle stood for most of the time. Faster, its clock or position is wrong.
_LIKELY_M_PER_S = (1, 45)


@dataclass(frozen=True, eq=False)
class RoadUse:
    """Sums of whole numbers for each edge, so parts of the trips add up in any order."""

    trips_near_ends: Longs  # trips that use it near their start or their end
    timed_trips: Longs
    pace_ms_per_km: Longs  # the mean paces of the timed trips, added up

    @classmethod
    def of(cls, network: RoadNetwork, paths: Ragged, m_per_s: Floats) -> Self:
        """`m_per_s` is the mean speed of each path's trip, or NaN."""
        slowest, fastest = _LIKELY_M_PER_S
        likely = (m_per_s >= slowest) & (m_per_s <= fastest)
        pace = (1e6 / np.where(likely, m_per_s, np.inf)).astype(np.int64)
        return cls(*_add_up(paths.starts, paths.values, network.length_cm, pace).T)

    def __add__(self, other: "RoadUse") -> "RoadUse":
        return RoadUse(
            self.trips_near_ends + other.trips_near_ends,
            self.timed_trips + other.timed_trips,
            self.pace_ms_per_km + other.pace_ms_per_km,
        )

    def seconds_per_m(self) -> Floats | None:
        """The mean pace of the trips on each edge, or None if no trip has a duration.

        The pace of all the trips counts as one more trip, which covers edges that few use.
        """
        if not self.timed_trips.any():
            return None
        overall = self.pace_ms_per_km.sum() / self.timed_trips.sum()
        return np.asarray((self.pace_ms_per_km + overall) / (self.timed_trips + 1) / 1e6)


@kernel
def _add_up(starts: Longs, edges: Ints, length_cm: Ints, pace: Longs) -> Longs:
    sums = np.zeros((len(length_cm), 3), np.int64)
    for path in range(len(pace)):
        first, stop, walked = starts[path], starts[path + 1], 0
        if pace[path]:
            for at in range(first, stop):
                sums[edges[at], 1] += 1
                sums[edges[at], 2] += pace[path]
        while first < stop and walked < NEAR_END_M * CM_PER_M:
            sums[edges[first], 0] += 1
            walked += length_cm[edges[first]]
            first += 1
        walked = 0
        while first < stop and walked < NEAR_END_M * CM_PER_M:
            stop -= 1
            sums[edges[stop], 0] += 1
            walked += length_cm[edges[stop]]
    return sums
