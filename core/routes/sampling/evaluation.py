"""Exact figures for lists of routes, over all the trips. Parts send back sums, never trips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, partial

import numpy as np

from ...arrays import Array, Ints, Longs, Ragged
from ...compiled import kernel
from ...parallel.parts import Parts
from ..assignment.ebd_index import InvertedIndex, Overlaps, OverlapUpdate, OverlapUpdater
from ..assignment.edge_uses import EdgeUses
from ..assignment.histograms import Histograms
from ..solution import Path
from .partitions import LoadedTrips

BLOCK_TRIPS = 2**15  # in one inverted index: their overlaps with some tens of routes stay in cache
# Columns of `RouteTotals.served`.
TRIPS, TRAVEL_CM, COVERED_CM = range(3)


class Detail(IntEnum):
    """How much to work out for a list of routes. Each level includes those before it."""

    OBJECTIVE = 0
    COUNTS = 1
    HISTOGRAMS = 2


@dataclass(eq=False)
class RouteTotals:
    """Sums over trips for one list of routes. Whole numbers, so partitions cannot change them."""

    served: Longs  # a row for each route, and a last for the trips that none serves
    lengths: Longs = field(default_factory=lambda: np.zeros((0, 0, 2), np.int64))  # LH
    objective_cm: int = 0
    moved: int = 0  # since the last list that was counted
    # The edge histograms are sparse: (cluster × use_count + edge use, trips) for each part.
    trips_on: tuple[tuple[Longs, Ints], ...] = ()

    def __add__(self, other: "RouteTotals") -> "RouteTotals":
        return RouteTotals(
            self.served + other.served,
            self.lengths + other.lengths,
            self.objective_cm + other.objective_cm,
            self.moved + other.moved,
            self.trips_on + other.trips_on,
        )

    def histograms(self, use_count: int) -> Histograms:
        trips_on = np.zeros((len(self.lengths), use_count), np.int32)
        for cells, trips in self.trips_on:
            trips_on.ravel()[cells] += trips
        return Histograms(trips_on, self.lengths)


@dataclass(frozen=True, eq=False)
class IndexedTrips:
    """The inverted indexes of one part's trips, without their paths."""

    blocks: list[InvertedIndex]

    def __sizeof__(self) -> int:
        return sum(block.trips.nbytes + block.starts.nbytes for block in self.blocks)


class Evaluator:
    """Assigns all the trips to routes, part by part, and adds up the results."""

    def __init__(self, parts: Parts[LoadedTrips], uses: EdgeUses, bins: Longs) -> None:
        self._uses, self._bins = uses, bins
        self._loaded = parts

    @cached_property
    def _parts(self) -> Parts[IndexedTrips]:
        indexed = self._loaded.then(partial(_index, uses=self._uses), "Indexing trips")
        del self._loaded  # the indexes are enough, and a third of the size
        return indexed

    def trips_on(self) -> Longs:
        """The edge histogram of all the trips."""
        work = partial(_trips_on, use_count=len(self._uses))
        return np.asarray(np.sum(self._parts.each(work, "Indexing trips"), axis=0))

    def count(self, *route_lists: Sequence[Path]) -> list[RouteTotals]:
        """Evaluate each list of routes, with trip counts and no histograms."""
        return self.evaluate([(routes, Detail.COUNTS) for routes in route_lists])

    def evaluate(self, requests: Sequence[tuple[Sequence[Path], Detail]]) -> list[RouteTotals]:
        """Total each list of routes. A list costs little if it is like the one before."""
        updater = OverlapUpdater(self._uses)
        steps = [(updater.update_to(routes), detail) for routes, detail in requests]
        work = partial(_evaluate, steps=steps, use_count=len(self._uses), bins=self._bins)
        by_part = self._parts.each(work, "Assigning trips")
        return [sum(rest, first) for first, *rest in zip(*by_part, strict=True)]


def index_blocks(paths: Ragged, uses: EdgeUses) -> Iterator[InvertedIndex]:
    for first in range(0, len(paths), BLOCK_TRIPS):
        yield InvertedIndex.of(uses.encode(paths.slice(first, first + BLOCK_TRIPS)))


def _index(part: LoadedTrips, uses: EdgeUses) -> IndexedTrips:
    return IndexedTrips(list(index_blocks(part.paths, uses)))


def _trips_on(part: IndexedTrips, use_count: int) -> Longs:
    return np.diff(sum((block.starts for block in part.blocks), np.zeros(use_count + 1, np.int64)))


def _evaluate(
    part: IndexedTrips, steps: list[tuple[OverlapUpdate, Detail]], use_count: int, bins: Longs
) -> list[RouteTotals]:
    all_totals = [
        _empty_totals(len(update.route_cm), detail, len(bins)) for update, detail in steps
    ]
    nearest: list[list[Ints]] = [[] for _ in steps]
    for block in part.blocks:
        overlaps, before = Overlaps(block, max(len(update.route_cm) for update, _ in steps)), None
        for (update, detail), totals, labels in zip(steps, all_totals, nearest, strict=True):
            overlaps.apply(update)
            if detail == Detail.OBJECTIVE:
                totals.objective_cm += overlaps.objective()
                continue
            now, shared = overlaps.assignment()
            totals.objective_cm += int(now.distance.sum())
            totals.moved += now.moved_since(before)
            _count(now.nearest, shared, block.length_cm, bins, totals.served, totals.lengths)
            before = now
            if detail == Detail.HISTOGRAMS:
                labels.append(now.nearest)
    for totals, labels in zip(all_totals, nearest, strict=True):
        if labels:
            totals.trips_on = (_edge_histograms(part, labels, (len(totals.lengths), use_count)),)
    return all_totals


def _edge_histograms(
    part: IndexedTrips, nearest: list[Ints], shape: tuple[int, int]
) -> tuple[Longs, Ints]:
    trips_on = np.zeros(shape, np.int32)
    for block, labels in zip(part.blocks, nearest, strict=True):
        _count_edges(block.starts, block.trips, labels, trips_on)
    cells = np.flatnonzero(trips_on != 0)
    return cells, trips_on.ravel()[cells]


def _empty_totals(routes: int, detail: Detail, bins: int) -> RouteTotals:
    totals = RouteTotals(np.zeros((routes + 1, 3), np.int64))
    if detail == Detail.HISTOGRAMS:
        totals.lengths = np.zeros((routes, bins, 2), np.int64)
    return totals


@kernel
def _count(
    nearest: Ints, shared: Ints, length_cm: Ints, bins: Longs, served: Longs, lengths: Longs
) -> None:
    for trip in range(len(nearest)):
        row = nearest[trip] if shared[trip] else len(served) - 1
        served[row, TRIPS] += 1
        served[row, TRAVEL_CM] += length_cm[trip]
        served[row, COVERED_CM] += shared[trip]
        if len(lengths):
            place, span = 0, len(bins)
            while span > 1:  # a binary search without a branch to mispredict
                half = span // 2
                place += half * (bins[place + half - 1] < length_cm[trip])
                span -= half
            lengths[nearest[trip], place, 0] += 1
            lengths[nearest[trip], place, 1] += length_cm[trip]


@kernel
def _count_edges(starts: Longs, trips: Array, nearest: Ints, trips_on: Ints) -> None:
    """EH of every cluster, from the inverted lists."""
    for use in range(len(starts) - 1):
        for at in range(np.uint64(starts[use]), np.uint64(starts[use + 1])):
            trips_on[np.uint32(nearest[trips[at]]), use] += 1
