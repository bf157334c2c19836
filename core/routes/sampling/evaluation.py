"""Exact figures for lists of routes, over all the trips. Parts send back sums, never trips."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...arrays import Ints, Longs, Ragged
from ...compiled import kernel
from ...parallel.parts import Parts
from ..assignment.ebd_index import InvertedIndex, Overlaps, OverlapUpdate, OverlapUpdater
from ..assignment.edge_uses import EdgeUses
from ..solution import Path
from .partitions import LoadedTrips

BLOCK_TRIPS = 2**14  # in one inverted index: their overlaps with some tens of routes stay in cache
# Columns of `RouteTotals.served`.
TRIPS, TRAVEL_CM, COVERED_CM = range(3)
_STAGE = "Assigning trips"


@dataclass(eq=False)
class RouteTotals:
    """Sums over trips for one list of routes. Whole numbers, so partitions cannot change them."""

    served: Longs  # a row for each route, and a last for the trips that none serves
    objective_cm: int = 0

    @property
    def is_counted(self) -> bool:
        """False if only the objective was worked out."""
        return bool(self.served.any())

    def __add__(self, other: "RouteTotals") -> "RouteTotals":
        return RouteTotals(self.served + other.served, self.objective_cm + other.objective_cm)


@dataclass(frozen=True, eq=False)
class IndexedTrips:
    """The inverted indexes of one part's trips, without their paths."""

    blocks: list[InvertedIndex]

    def __sizeof__(self) -> int:
        return sum(block.trips.nbytes + block.starts.nbytes for block in self.blocks)


class Evaluator:
    """Assigns all the trips to routes, part by part, and adds up the results."""

    def __init__(self, parts: Parts[LoadedTrips], uses: EdgeUses) -> None:
        self._loaded, self._uses = parts, uses

    def begin_indexing(self) -> None:
        """Have other cores index the trips now, so that the first count need not wait for it."""
        _ = self._parts

    @cached_property
    def _parts(self) -> Parts[IndexedTrips]:
        indexed = self._loaded.then(partial(_index, uses=self._uses))
        del self._loaded  # the indexes are enough, and a third of the size
        return indexed

    def count(self, *route_lists: Sequence[Path]) -> list[RouteTotals]:
        """Total each list of routes. A list costs little if it is like the one before."""
        return self.begin(route_lists)()

    def begin(
        self, route_lists: Sequence[Sequence[Path]], uncounted: int = 0
    ) -> Callable[[], list[RouteTotals]]:
        """Begin `count` on other cores. The function returned waits for the totals.

        The first `uncounted` lists get only their objective, which is several times quicker.
        """
        updates = list(map(OverlapUpdater(self._uses).update_to, route_lists))
        totals = self._parts.then(partial(_evaluate, updates=updates, uncounted=uncounted))
        return lambda: [
            sum(rest, first) for first, *rest in zip(*totals.each(copy, _STAGE), strict=True)
        ]


def index_blocks(paths: Ragged, uses: EdgeUses) -> Iterator[InvertedIndex]:
    for first in range(0, len(paths), BLOCK_TRIPS):
        yield InvertedIndex.of(uses.encode(paths.slice(first, first + BLOCK_TRIPS)))


def _index(part: LoadedTrips, uses: EdgeUses) -> IndexedTrips:
    return IndexedTrips(list(index_blocks(part.paths, uses)))


def _evaluate(
    part: IndexedTrips, updates: list[OverlapUpdate], uncounted: int
) -> list[RouteTotals]:
    sizes = [len(update.route_cm) for update in updates]
    all_totals = [RouteTotals(np.zeros((size + 1, 3), np.int64)) for size in sizes]
    for block in part.blocks:
        overlaps = Overlaps(block, max(sizes))
        for step, (update, totals) in enumerate(zip(updates, all_totals, strict=True)):
            overlaps.apply(update)
            if step < uncounted:
                totals.objective_cm += overlaps.objective()
            else:
                now, shared = overlaps.assignment()
                totals.objective_cm += int(now.objective)
                _count(now.nearest, shared, block.length_cm, totals.served)
    return all_totals


@kernel
def _count(nearest: Ints, shared: Ints, length_cm: Ints, served: Longs) -> None:
    for trip in range(len(nearest)):
        row = np.uint32(nearest[trip] + (len(served) - 1 - nearest[trip]) * (shared[trip] == 0))
        served[row, TRIPS] += 1
        served[row, TRAVEL_CM] += length_cm[trip]
        served[row, COVERED_CM] += shared[trip]
