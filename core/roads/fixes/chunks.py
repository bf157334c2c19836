"""The fixes of some trips, as one task for a thread or a worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Ragged
from ..trips import GpsTrips


@dataclass(frozen=True, eq=False)
class Chunk:
    lonlat: Ragged
    times: Floats
    occupied: Bools | None
    are_logs: bool

    def __len__(self) -> int:
        return len(self.lonlat)

    @classmethod
    def of(cls, gps: GpsTrips) -> Self:
        return cls(gps.fixes, gps.times, gps.occupied, gps.are_logs)

    @classmethod
    def join(cls, parts: Sequence["Chunk"]) -> Self:
        flags = [np.zeros(len(p.times), bool) if p.occupied is None else p.occupied for p in parts]
        return cls(
            Ragged.join([part.lonlat for part in parts]),
            np.concatenate([part.times for part in parts]),
            np.concatenate(flags),
            any(part.are_logs for part in parts),
        )

    def take(self, rows: Array) -> "Chunk":
        fixes = Ragged(self.lonlat.starts, np.arange(len(self.times))).take(rows)
        return self._part(Ragged(fixes.starts, self.lonlat.values[fixes.values]), fixes.values)

    def split(self, size: int) -> list["Chunk"]:
        """Whole trips, about `size` fixes at a time. There is always at least one part."""
        starts = self.lonlat.starts
        cuts = np.unique(np.searchsorted(starts, np.arange(size, starts[-1], size)))
        return [
            self._part(self.lonlat.slice(start, stop), slice(starts[start], starts[stop]))
            for start, stop in pairwise([0, *cuts[cuts < len(self)], len(self)])
        ]

    def _part(self, lonlat: Ragged, fixes: slice | Array) -> "Chunk":
        occupied = None if self.occupied is None else self.occupied[fixes]
        return Chunk(lonlat, self.times[fixes], occupied, self.are_logs)
