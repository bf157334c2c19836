"""Paths as sets, so that EBD can count a road that is driven twice.

A path becomes a set of edge uses. The first use of edge e has the number e. Its second and later
uses have numbers of their own, after those of all the edges.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from ... import limits
from ...arrays import Array, Ints, Longs, Ragged, starts_of
from ...compiled import kernel
from ...roads.network import CM_PER_M
from ..solution import Path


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
    repeats: Longs  # for each edge, the most times that one trip comes back to it

    def __len__(self) -> int:
        return len(self.uses)


@dataclass(frozen=True, eq=False)
class EdgeUses:
    """Numbers the edge uses that routes can have. All other uses share one last number."""

    edge_cm: Ints
    first_repeat: Longs  # edge e's further uses are numbered first_repeat[e]:first_repeat[e + 1]

    @classmethod
    def covering(cls, edge_cm: Ints, paths: Ragged) -> Self:
        """Number the uses of these paths, and of any path that takes no edge twice."""
        plain = cls(edge_cm, np.full(len(edge_cm) + 1, len(edge_cm), np.int64))
        return cls(edge_cm, len(edge_cm) + starts_of(plain.encode(paths).repeats))

    def __len__(self) -> int:
        return int(self.first_repeat[-1]) + 1

    @cached_property
    def length_cm(self) -> Ints:
        repeats = np.repeat(self.edge_cm, np.diff(self.first_repeat))
        return np.concatenate([self.edge_cm, repeats, [0]]).astype(np.int32)

    def of(self, path: Path) -> Ints:
        """List the edge uses of one path."""
        edges, has_repeats = edges_of(path)
        if not has_repeats:
            return edges
        counts = Counter(path)
        repeats = [
            self.first_repeat[edge] + repeat
            for edge, count in counts.items()
            for repeat in range(count - 1)
        ]
        return np.array([*counts, *repeats], np.int32)

    def encode(self, trips: Ragged) -> EncodedTrips:
        uses = np.empty(len(trips.values), np.uint32)
        length_cm = np.empty(len(trips), np.int64)
        trips_on, repeats = np.zeros(len(self), np.int64), np.zeros(len(self.edge_cm), np.int64)
        marks = np.full(len(self.edge_cm), -1, np.int64)
        starts = trips.starts.astype(np.int64)
        _encode(
            starts, unsigned(trips.values), self.edge_cm.astype(np.int32), self.first_repeat,
            marks, uses, length_cm, trips_on, repeats,
        )  # fmt: skip
        limits.TRIP_METRES.check(length_cm.max(initial=0) / CM_PER_M, "The longest trip")
        return EncodedTrips(Ragged(starts, uses), length_cm.astype(np.int32), trips_on, repeats)


@kernel
def _encode(
    starts: Longs,
    edges: Array,
    edge_cm: Ints,
    first_repeat: Longs,
    marks: Longs,
    uses: Array,
    length_cm: Longs,
    trips_on: Longs,
    repeats: Longs,
) -> None:
    """Number each trip's edge uses, and count the trips on each.

    `marks[e]` is the start of the last trip on e plus its repeats, so it needs no clearing.
    """
    for trip in range(len(length_cm)):
        start, length = starts[trip], 0
        for at in range(np.uint64(start), np.uint64(starts[trip + 1])):
            edge = use = edges[at]
            length += edge_cm[edge]
            if marks[edge] < start:
                marks[edge] = start
            else:
                repeat = marks[edge] - start
                marks[edge] += 1
                if repeat >= repeats[edge]:
                    repeats[edge] = repeat + 1
                known = first_repeat[edge] + repeat < first_repeat[edge + 1]
                use = np.uint32(first_repeat[edge] + repeat if known else len(trips_on) - 1)
            uses[at] = use
            trips_on[use] += 1
        length_cm[trip] = length
