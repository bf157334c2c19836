"""Paths as sets, so that EBD can count a road that is driven twice.

A path becomes a set of edge uses: the first use of an edge, the second and so on each have a
number. Edges are numbered as trips first take them, so most of a trip is a few runs of numbers, and
the roads that no trip takes come last.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from ... import limits
from ...arrays import Array, Ints, Longs, Ragged, starts_of
from ...compiled import inner_kernel, kernel
from ...roads.network import CM_PER_M
from ..solution import Path

_OTHER = 0  # the number of all the uses that no route can have


def unsigned(edges: Array) -> Array:
    """View edges as unsigned and read-only, so that kernels are compiled for one type only."""
    view = np.ascontiguousarray(edges, np.int32).view(np.uint32)
    view.flags.writeable = False
    return view


@lru_cache(4096)  # a search comes back to each route several times
def edges_of(path: Path) -> tuple[Ints, bool]:
    """A path as an array that must not be changed, and whether it takes some edge twice."""
    return np.fromiter(path, np.int32, len(path)), len(set(path)) < len(path)


@dataclass(frozen=True, eq=False)
class EncodedTrips:
    """Trips as rows of edge uses."""

    uses: Ragged
    length_cm: Ints
    trips_on: Longs  # for each edge use

    def __len__(self) -> int:
        return len(self.uses)


@dataclass(frozen=True, eq=False)
class EdgeUses:
    """Numbers the edge uses that routes can have."""

    edge_cm: Ints
    first_use: Ints  # of each edge
    first_repeat: Longs  # edge e's further uses are numbered first_repeat[e]:first_repeat[e + 1]

    @classmethod
    def covering(cls, edge_cm: Ints, paths: Ragged) -> Self:
        """Number the uses of these paths, and of any path that takes no edge twice."""
        order, marks = np.full((2, len(edge_cm)), -1, np.int64)
        repeats = np.zeros(len(edge_cm), np.int64)
        starts = paths.starts.astype(np.int64)
        taken = _survey(starts, unsigned(paths.values), marks, order, repeats)
        order[order < 0] = np.arange(taken, len(order))
        first_repeat = _OTHER + 1 + starts_of(repeats)
        return cls(edge_cm, (first_repeat[-1] + order).astype(np.int32), first_repeat)

    def __len__(self) -> int:
        return int(self.first_repeat[-1]) + len(self.edge_cm)

    @cached_property
    def edge(self) -> Ints:
        """The edge of each use."""
        edges, edge = np.arange(len(self.edge_cm)), np.zeros(len(self), np.int32)
        edge[_OTHER + 1 : self.first_repeat[-1]] = edges.repeat(np.diff(self.first_repeat))
        edge[self.first_use] = edges
        return edge

    @cached_property
    def length_cm(self) -> Ints:
        length_cm = self.edge_cm[self.edge].astype(np.int32)
        length_cm[_OTHER] = 0
        return length_cm

    def of(self, path: Path) -> Ints:
        """List the edge uses of one path."""
        edges, has_repeats = edges_of(path)
        if not has_repeats:
            return self.first_use.take(edges)
        counts = Counter(path)
        repeats = [
            self.first_repeat[edge] + repeat
            for edge, count in counts.items()
            for repeat in range(count - 1)
        ]
        return np.array([*self.first_use[list(counts)], *repeats], np.int32)

    def encode(self, trips: Ragged) -> EncodedTrips:
        uses = np.empty(len(trips.values), np.uint32)
        length_cm, trips_on = np.empty(len(trips), np.int64), np.zeros(len(self), np.int64)
        marks = np.full(len(self.edge_cm), -1, np.int64)
        starts = trips.starts.astype(np.int64)
        _encode(
            starts, unsigned(trips.values), self.length_cm, self.first_use, self.first_repeat,
            marks, uses, length_cm, trips_on,
        )  # fmt: skip
        limits.TRIP_METRES.check(length_cm.max(initial=0) / CM_PER_M, "The longest trip")
        return EncodedTrips(Ragged(starts, uses), length_cm.astype(np.int32), trips_on)


@inner_kernel
def _comes_back(marks: Longs, edge: np.uint32, start: int) -> bool:
    """Note that the trip which begins at `start` takes this edge. Has it done so before?

    `marks[e]` is the start of the last trip on e plus its repeats, so it needs no clearing.
    """
    if marks[edge] < start:
        marks[edge] = start
        return False
    marks[edge] += 1
    return True


@kernel
def _survey(starts: Longs, edges: Array, marks: Longs, order: Longs, repeats: Longs) -> int:
    """Rank the edges as trips first take them, and find the most repeats that one trip has of each.

    Returns how many edges are taken.
    """
    taken = 0
    for trip in range(len(starts) - 1):
        start = starts[trip]
        for at in range(np.uint64(start), np.uint64(starts[trip + 1])):
            edge = edges[at]
            if marks[edge] < 0:
                order[edge] = taken
                taken += 1
            if _comes_back(marks, edge, start) and marks[edge] - start > repeats[edge]:
                repeats[edge] += 1
    return taken


@kernel
def _encode(
    starts: Longs,
    edges: Array,
    use_cm: Ints,
    first_use: Ints,
    first_repeat: Longs,
    marks: Longs,
    uses: Array,
    length_cm: Longs,
    trips_on: Longs,
) -> None:
    """Number each trip's edge uses, and count the trips on each."""
    for trip in range(len(length_cm)):
        start, length = starts[trip], 0
        for at in range(np.uint64(start), np.uint64(starts[trip + 1])):
            edge = edges[at]
            use = np.uint32(first_use[edge])
            length += use_cm[use]
            if _comes_back(marks, edge, start):
                repeat = first_repeat[edge] + marks[edge] - start - 1
                use = np.uint32(repeat if repeat < first_repeat[edge + 1] else _OTHER)
            uses[at] = use
            trips_on[use] += 1
        length_cm[trip] = length
