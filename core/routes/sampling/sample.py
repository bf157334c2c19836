"""A sample of trips that depends on what the trips are, and not on their order or partition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ... import limits
from ...arrays import Array, Bools, Ints, Longs, Ragged, starts_of
from ...compiled import kernel
from ...roads.network import RoadNetwork
from ..assignment.ebd_index import InvertedIndex
from ..assignment.edge_uses import EdgeUses, EncodedTrips, unsigned
from ..assignment.histograms import ClusterHistograms, CountableTrips, RunningHistograms
from ..assignment.members import Members
from ..solution import Path


def fingerprints_of(trips: Ragged, edge_count: int, seed: int) -> Array:
    """Hash each trip to 64 bits: equal for equal paths, and otherwise as good as random."""
    keys = np.random.default_rng(seed).integers(2**64, size=edge_count, dtype=np.uint64)
    fingerprints = np.empty(len(trips), np.uint64)
    _fingerprint(trips.starts.astype(np.int64), unsigned(trips.values), keys, fingerprints)
    return fingerprints


def gather(parts: Sequence[Ragged], part_of: Longs, row_of: Longs) -> Ragged:
    """Take trips from several parts: several times quicker than `Ragged.join` and `take`."""
    places = [np.flatnonzero(part_of == part) for part in range(len(parts))]
    firsts, sizes = np.empty((2, len(row_of)), np.int64)
    for paths, at in zip(parts, places, strict=True):
        firsts[at] = paths.starts[row_of[at]]
        sizes[at] = paths.starts[row_of[at] + 1] - firsts[at]
    starts = starts_of(sizes)
    edges = np.empty(starts[-1], np.int32)
    for paths, at in zip(parts, places, strict=True):
        _copy_rows(unsigned(paths.values), firsts, at, starts, edges)
    return Ragged(starts, edges)


def evenly_spaced(ordered: Array, size: int) -> Array:
    """Take up to `size` items at even steps, so that a value that repeats keeps its share."""
    size = min(size, len(ordered))
    return ordered[np.arange(size) * len(ordered) // max(size, 1)]


@dataclass(frozen=True, eq=False)
class Draw:
    """Which trips make the sample."""

    fingerprints: Array  # of the trips drawn, shuffled so that any first few are a fair sample too
    distinct: int  # among all the trips

    @classmethod
    def of(cls, ordered: Array, size: int, seed: int) -> Self:
        spaced, is_new = evenly_spaced(ordered, size), _opens_run(ordered)
        drawn = np.random.default_rng(seed).permutation(spaced)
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


@kernel
def _copy_rows(source: Array, firsts: Longs, rows: Longs, starts: Longs, edges: Ints) -> None:
    for row in rows:
        first, start = np.uint64(firsts[row]), np.uint64(starts[row])
        for at in range(np.uint64(starts[row + 1] - starts[row])):
            edges[start + at] = source[first + at]


@kernel
def _fingerprint(starts: Longs, edges: Array, keys: Array, fingerprints: Array) -> None:
    for trip in range(len(fingerprints)):
        mixed = np.uint64(0)
        for at in range(np.uint64(starts[trip]), np.uint64(starts[trip + 1])):
            mixed = ((mixed << np.uint64(5)) | (mixed >> np.uint64(59))) + keys[edges[at]]
        fingerprints[trip] = mixed
