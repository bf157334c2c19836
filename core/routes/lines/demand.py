"""Trips as a bus planner sees them: where they start and end, and how far they drove."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Longs
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips


@dataclass(frozen=True, eq=False)
class Demand:
    """A row per trip. Places are in the network's flat frame, in metres."""

    origins: Floats
    destinations: Floats
    driven_m: Floats
    started: Floats  # Unix seconds; NaN where unknown

    def __len__(self) -> int:
        return len(self.driven_m)

    @classmethod
    def of(cls, network: RoadNetwork, trips: MatchedTrips) -> Self:
        """A trip whose ends are unknown gets both at one place, so it counts as no one's rider."""
        ends = np.array([trips.origins(network, flat=True), trips.destinations(network, flat=True)])
        ends[:, ~np.isfinite(ends).all(axis=(0, 2))] = 0
        return cls(ends[0], ends[1], np.nan_to_num(trips.driven_m(network)), trips.started)

    @classmethod
    def join(cls, parts: Sequence["Demand"]) -> Self:
        return cls(
            *(np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(cls))
        )

    def take(self, rows: Array) -> "Demand":
        return Demand(*(getattr(self, one.name).take(rows, axis=0) for one in fields(self)))

    def too_long_to_walk(self, walk_m: float) -> Bools:
        """Whether a trip's ends lie at least two walks apart. Only such trips can be riders."""
        return np.asarray(self.apart_m >= 2 * walk_m)

    def shuffled(self, seed: int) -> Longs:
        """The rows in a random order that depends on what the trips are, not on their order."""
        return np.random.default_rng(seed).permutation(self._sorted_rows)

    @cached_property
    def apart_m(self) -> Floats:
        """The straight distance between each trip's ends."""
        east, north = (self.destinations - self.origins).T
        return np.asarray(np.sqrt(east * east + north * north))

    @cached_property
    def _sorted_rows(self) -> Longs:
        fingerprints = np.zeros(len(self), np.int64)
        for metres in (*self.origins.T, *self.destinations.T, self.driven_m):
            fingerprints *= 0x5851F42D4C957F2D  # any large odd number; overflow is intended
            fingerprints += (metres * 1000).astype(np.int64)
        return np.argsort(fingerprints)
