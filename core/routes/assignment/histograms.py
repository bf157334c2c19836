"""Edge and length histograms (§5.3.1), which give a route's cost without reading any trip."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array, Ints, Longs
from ...compiled import kernel
from .edge_uses import EncodedTrips

LENGTH_BINS = 512


def length_bins(length_cm: Ints) -> Longs:
    """Upper ends of bins with about as many different lengths each; the last is open."""
    lengths = np.unique(length_cm)[::-1]
    ends = lengths[:: ceil(len(lengths) / LENGTH_BINS)][::-1]
    return np.append(ends.astype(np.int64), np.iinfo(np.int32).max)


@dataclass(frozen=True, eq=False)
class Histograms:
    """EH and LH, with a row for each cluster. The histograms of separate trips can be added."""

    trips_on: Ints  # EH: for each edge use
    lengths: Longs  # LH: for each length bin, the number of trips and their total length

    @classmethod
    def empty(cls, clusters: int, use_count: int, bins: int) -> Self:
        return cls(
            np.zeros((clusters, use_count), np.int32), np.zeros((clusters, bins, 2), np.int64)
        )


class ClusterHistograms(NamedTuple):
    """One cluster's histograms, with the lengths accumulated."""

    trips_on: Ints
    bins: Longs
    shorter: Longs  # row i: the number and total length of the trips in the first i bins

    @classmethod
    def of(cls, histograms: Histograms, row: int, bins: Longs) -> Self:
        shorter = np.zeros((len(bins) + 1, 2), np.int64)
        _accumulate(histograms.lengths[row], shorter)
        return cls(histograms.trips_on[row], bins, shorter)

    def excess(self, length_cm: Array) -> Longs:
        """ALH (Eq. 13): Σ max(0, |μ| − |T|), but for the few trips in the bin that |μ| cuts."""
        trips, total = self.shorter[self.bins.searchsorted(length_cm, "right")].T
        return np.asarray(trips * length_cm - total)

    def cost(self, uses: Ints, use_cm: Ints) -> int:
        """Eq. 12 less its constant ‖G‖: ALH[|μ|] − Σ EH(e)."""
        return _cost(*self, uses, use_cm)


class RunningHistograms:
    """The histograms of one set of trips, changed only for the trips that move."""

    def __init__(self, trips: EncodedTrips, bins: Longs) -> None:
        self._trips, self._bins = trips, bins
        self._bin_of = bins.searchsorted(trips.length_cm)
        self._nearest = np.full(len(trips), -1, np.int32)
        self.histograms = Histograms.empty(0, len(trips.trips_on), len(bins))
        self.sizes = np.zeros(0, np.int64)  # of each cluster

    def follow(self, nearest: Ints, clusters: int) -> Longs:
        """Update to a new assignment. Returns how many trips joined or left each cluster."""
        old = self.histograms
        if clusters > (rows := len(old.trips_on)):
            self.histograms = Histograms.empty(2 * clusters, old.trips_on.shape[1], len(self._bins))
            self.histograms.trips_on[:rows] = old.trips_on
            self.histograms.lengths[:rows] = old.lengths
            self.sizes = np.pad(self.sizes, (0, 2 * clusters - rows))
        turnover = np.zeros(len(self.histograms.trips_on), np.int64)
        _move_trips(
            self._trips.uses.starts, self._trips.uses.values, self._trips.length_cm, self._bin_of,
            (nearest != self._nearest).nonzero()[0], self._nearest, nearest,
            self.histograms.trips_on, self.histograms.lengths, self.sizes, turnover,
        )  # fmt: skip
        return turnover[:clusters]


@kernel
def _accumulate(lengths: Longs, shorter: Longs) -> None:
    trips = total = 0
    for place in range(len(lengths)):
        trips, total = trips + lengths[place, 0], total + lengths[place, 1]
        shorter[place + 1, 0], shorter[place + 1, 1] = trips, total


@kernel
def _cost(trips_on: Ints, bins: Longs, shorter: Longs, uses: Ints, use_cm: Ints) -> int:
    length = weight = below = 0
    for use in uses:
        length += use_cm[use]
        weight += np.int64(trips_on[use]) * use_cm[use]
    while below < len(bins) and bins[below] <= length:
        below += 1
    return int(shorter[below, 0] * length - shorter[below, 1] - weight)


@kernel
def _move_trips(
    starts: Longs,
    uses: Array,
    length_cm: Ints,
    bin_of: Longs,
    moved: Longs,
    before: Ints,
    after: Ints,
    trips_on: Ints,
    lengths: Longs,
    sizes: Longs,
    turnover: Longs,
) -> None:
    """HistogramUpdate of Algorithm 1, for the trips that have `moved` to another cluster."""
    for trip in moved:
        # A trip that had no cluster takes nothing from the first.
        old, leaving, new = max(before[trip], 0), np.int32(before[trip] >= 0), after[trip]
        left, joined = trips_on[old], trips_on[new]
        for at in range(np.uint64(starts[trip]), np.uint64(starts[trip + 1])):
            left[uses[at]] -= leaving
            joined[uses[at]] += 1
        for cluster, trips in ((old, -np.int64(leaving)), (np.int64(new), 1)):
            lengths[cluster, bin_of[trip], 0] += trips
            lengths[cluster, bin_of[trip], 1] += trips * length_cm[trip]
            sizes[cluster] += trips
            turnover[cluster] += trips * trips
        before[trip] = new
