"""Exact figures for lists of routes, over all the trips. Parts send back sums, never trips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, partial

import numpy as np

from ...arrays import Array, Ints, Longs, Ragged
from ...compiled import kernel
from ..assignment.ebd_index import Edit, Editor, InvertedIndex, Overlaps
from ..assignment.edge_uses import Slots
from ..kpaths.histograms import Histograms
from ..kpaths.lloyd import Path
from .partitions import Loaded, Parts

BLOCK_TRIPS = 2**15  # in one inverted index: their overlaps with some tens of routes stay in cache
# Columns of `Tally.served`.
TRIPS, TRAVEL_CM, COVERED_CM = range(3)


class Detail(IntEnum):
    OBJECTIVE = 0
    COUNTS = 1
    HISTOGRAMS = 2


@dataclass(eq=False)
class Tally:
    """Whole numbers only, so the way that trips are partitioned cannot change a sum."""

    served: Longs  # a row for each route, and a last for the trips that none serves
    lengths: Longs = field(default_factory=lambda: np.zeros((0, 0, 2), np.int64))  # LH
    objective_cm: int = 0
    moved: int = 0  # since the last list that was counted
    # The edge histograms are sparse: (cluster × slots + slot, trips) for each part.
    trips_on: tuple[tuple[Longs, Ints], ...] = ()

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.served + other.served,
            self.lengths + other.lengths,
            self.objective_cm + other.objective_cm,
            self.moved + other.moved,
            self.trips_on + other.trips_on,
        )

    def histograms(self, slots: int) -> Histograms:
        trips_on = np.zeros((len(self.lengths), slots), np.int32)
        for cells, trips in self.trips_on:
            trips_on.ravel()[cells] += trips
        return Histograms(trips_on, self.lengths)


@dataclass(frozen=True, eq=False)
class Indexed:
    """One part's trips, as inverted indexes alone."""

    blocks: list[InvertedIndex]

    def __sizeof__(self) -> int:
        return sum(block.trips.nbytes + block.starts.nbytes for block in self.blocks)


class Surveyor:
    def __init__(self, parts: Parts[Loaded], slots: Slots, bins: Longs) -> None:
        self._slots, self._bins = slots, bins
        self._loaded = parts

    @cached_property
    def _parts(self) -> Parts[Indexed]:
        indexed = self._loaded.then(partial(_index, slots=self._slots), "Indexing trips")
        del self._loaded  # the indexes are enough, and a third of the size
        return indexed

    def trips_on(self) -> Longs:
        """The edge histogram of all the trips."""
        work = partial(_trips_on, slots=len(self._slots))
        return np.asarray(np.sum(self._parts.each(work, "Indexing trips"), axis=0))

    def survey(self, requests: Sequence[tuple[Sequence[Path], Detail]]) -> list[Tally]:
        """A tally for each list of routes. A list costs little if it is like the one before."""
        editor = Editor(self._slots)
        steps = [(editor.edit_to(routes), detail) for routes, detail in requests]
        work = partial(_survey, steps=steps, slots=len(self._slots), bins=self._bins)
        by_part = self._parts.each(work, "Assigning trips")
        return [sum(rest, first) for first, *rest in zip(*by_part, strict=True)]


def index_blocks(paths: Ragged, slots: Slots) -> Iterator[InvertedIndex]:
    for first in range(0, len(paths), BLOCK_TRIPS):
        yield InvertedIndex.of(slots.encode(paths.slice(first, first + BLOCK_TRIPS)))


def _index(part: Loaded, slots: Slots) -> Indexed:
    return Indexed(list(index_blocks(part.paths, slots)))


def _trips_on(part: Indexed, slots: int) -> Longs:
    return np.diff(sum((block.starts for block in part.blocks), np.zeros(slots + 1, np.int64)))


def _survey(
    part: Indexed, steps: list[tuple[Edit, Detail]], slots: int, bins: Longs
) -> list[Tally]:
    tallies = [_empty_tally(len(edit.route_cm), detail, len(bins)) for edit, detail in steps]
    nearest: list[list[Ints]] = [[] for _ in steps]
    for block in part.blocks:
        overlaps, before = Overlaps(block, max(len(edit.route_cm) for edit, _ in steps)), None
        for (edit, detail), tally, labels in zip(steps, tallies, nearest, strict=True):
            overlaps.apply(edit)
            if detail == Detail.OBJECTIVE:
                tally.objective_cm += overlaps.objective()
                continue
            now, shared = overlaps.assignment()
            tally.objective_cm += int(now.distance.sum())
            tally.moved += now.moved_since(before)
            _count(now.nearest, shared, block.length_cm, bins, tally.served, tally.lengths)
            before = now
            if detail == Detail.HISTOGRAMS:
                labels.append(now.nearest)
    for tally, labels in zip(tallies, nearest, strict=True):
        if labels:
            tally.trips_on = (_edge_histograms(part, labels, (len(tally.lengths), slots)),)
    return tallies


def _edge_histograms(
    part: Indexed, nearest: list[Ints], shape: tuple[int, int]
) -> tuple[Longs, Ints]:
    trips_on = np.zeros(shape, np.int32)
    for block, labels in zip(part.blocks, nearest, strict=True):
        _count_edges(block.starts, block.trips, labels, trips_on)
    cells = np.flatnonzero(trips_on != 0)
    return cells, trips_on.ravel()[cells]


def _empty_tally(routes: int, detail: Detail, bins: int) -> Tally:
    tally = Tally(np.zeros((routes + 1, 3), np.int64))
    if detail == Detail.HISTOGRAMS:
        tally.lengths = np.zeros((routes, bins, 2), np.int64)
    return tally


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
    for slot in range(len(starts) - 1):
        for at in range(np.uint64(starts[slot]), np.uint64(starts[slot + 1])):
            trips_on[np.uint32(nearest[trips[at]]), slot] += 1
