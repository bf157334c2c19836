"""A sample of trips that depends on what the trips are, and not on their order or partition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ... import limits
from ...arrays import Array, Bools, Longs, Ragged
from ...roads.network import RoadNetwork
from ..assignment.ebd_index import InvertedIndex
from ..assignment.edge_uses import EdgeUses, EncodedTrips
from ..assignment.histograms import ClusterHistograms, CountableTrips, RunningHistograms
from ..assignment.members import Members
from ..solution import Path

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def evenly_spaced(ordered: Array, size: int) -> Array:
    """Take up to `size` items at even steps, so that a value that repeats keeps its share."""
    size = min(size, len(ordered))
    return ordered[np.arange(size) * len(ordered) // max(size, 1)]


@dataclass(frozen=True, eq=False)
class Draw:
    """Which trips make the sample."""

    fingerprints: Array  # of the trips drawn, shuffled so that any first few are evenly spaced too
    distinct: int  # among all the trips

    @classmethod
    def of(cls, ordered: Array, size: int, seed: int) -> Self:
        spaced, is_new = evenly_spaced(ordered, size), _opens_run(ordered)
        turns = np.random.default_rng(seed).random() + _GOLDEN_RATIO * np.arange(len(spaced))
        drawn = spaced[np.argsort(turns % 1)]
        if len(seen := spaced[_opens_run(spaced)]) < limits.ROUTES.most:
            # Rare paths join the end, so that there is a trip to seed any k with.
            rare = np.setdiff1d(ordered[is_new][: limits.ROUTES.most], seen)
            drawn = np.r_[drawn, rare]
        return cls(drawn, int(is_new.sum()))


def _opens_run(ordered: Array) -> Bools:
    return np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]


@dataclass(frozen=True, eq=False)
class Sample:
    """The trips that routes are searched on."""

    paths: Ragged
    fingerprints: Array
    uses: EdgeUses

    @classmethod
    def of(
        cls, network: RoadNetwork, paths: Ragged, fingerprints: Array, given: Sequence[Path]
    ) -> Self:
        """Prepare the paths for searching. `given` are other paths that will be routes."""
        routes = Ragged.join([paths, Ragged.of(given)]) if given else paths
        return cls(paths, fingerprints, EdgeUses.covering(network.length_cm, routes))

    def __len__(self) -> int:
        return len(self.paths)

    def take(self, rows: Array) -> "Sample":
        return Sample(self.paths.take(rows), self.fingerprints[rows], self.uses)

    def first(self, count: int) -> "Sample":
        """A smaller sample, which is as fair."""
        if count >= len(self):
            return self
        return Sample(self.paths.slice(0, count), self.fingerprints[:count], self.uses)

    def path(self, row: int) -> Path:
        return tuple(self.paths[row].tolist())

    @cached_property
    def encoded(self) -> EncodedTrips:
        return self.uses.encode(self.paths)

    @cached_property
    def index(self) -> InvertedIndex:
        return InvertedIndex.of(self.encoded)

    @cached_property
    def whole(self) -> ClusterHistograms:
        """The histograms of all its trips as one cluster."""
        everyone = Members(len(self))
        everyone.make_room(1)
        everyone.follow(np.zeros(len(self), np.int32), 1)
        return RunningHistograms(self.countable, len(self.uses)).of(0, everyone.now[0])

    @cached_property
    def countable(self) -> CountableTrips:
        return CountableTrips.of(self.encoded)

    @cached_property
    def distinct_rows(self) -> Longs:
        return np.sort(np.unique(self.fingerprints, return_index=True)[1])
