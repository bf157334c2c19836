"""Edge and length histograms (§5.3.1), which give a route's cost without reading any trip."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array, Ints, Longs
from ...compiled import inner_kernel, kernel, prefetch
from .edge_uses import EncodedTrips
from .members import WORD, count_bits, first_trip, no_members

LENGTH_BINS = 512
_AHEAD = 6  # trips whose runs are on their way from memory


class ClusterHistograms(NamedTuple):
    """One cluster's histograms, with the lengths accumulated."""

    trips_on: Ints  # EH: for each edge use
    bins: Longs  # the upper end of each length bin; the last is open
    shorter: Longs  # row i: the number and total length of the trips in the first i bins
    taken: int  # EH is 0 from this edge use on
    busiest: int  # the most that it is

    def excess(self, length_cm: Array) -> Longs:
        """ALH (Eq. 13): Σ max(0, |μ| − |T|), but for the few trips in the bin that |μ| cuts."""
        trips, total = self.shorter[self.bins.searchsorted(length_cm, "right")].T
        return np.asarray(trips * length_cm - total)

    def cost(self, uses: Ints, use_cm: Ints) -> int:
        """Eq. 12 less its constant ‖G‖: ALH[|μ|] − Σ EH(e)."""
        return _cost(self, uses, use_cm)


@dataclass(frozen=True, eq=False)
class CountableTrips:
    """Trips in the form that is quickest to count: runs of edge uses, and length bins."""

    starts: Longs
    runs: Array  # trip t is runs[starts[t]:starts[t + 1]]: each run's first use, and its last + 1
    length_cm: Ints
    bin_of: Longs
    bins: Longs  # with about as many different lengths each
    taken: int  # no trip has an edge use from this one on

    @classmethod
    def of(cls, trips: EncodedTrips) -> Self:
        starts = np.zeros(len(trips) + 1, np.int64)
        runs = np.empty(2 * len(trips.uses.values) + 2, np.uint32)
        _find_runs(trips.uses.starts, trips.uses.values, starts, runs)
        runs = runs[: starts[-1]].copy()
        lengths, ranks = np.unique(trips.length_cm, return_inverse=True)
        ends = lengths[:: -ceil(len(lengths) / LENGTH_BINS)][::-1].astype(np.int64)
        bins, bin_of = np.append(ends, np.iinfo(np.int32).max), ends.searchsorted(lengths)[ranks]
        return cls(starts, runs, trips.length_cm, bin_of, bins, int(runs.max()))


class _Tally(NamedTuple):
    members: Longs  # the trips that it counts
    rises: Ints  # EH(e) − EH(e − 1), which a run changes only at its ends
    lengths: Longs  # LH: for each bin, the number of trips and their total length

    @classmethod
    def empty(cls, trips: CountableTrips) -> Self:
        rises = np.zeros(trips.taken + 1, np.int32)
        lengths = np.zeros((len(trips.bins), 2), np.int64)
        return cls(no_members(len(trips.length_cm), 1)[0], rises, lengths)


class RunningHistograms:
    """The histograms of several clusters whose trips change. Only the changes are counted."""

    def __init__(self, trips: CountableTrips, use_count: int) -> None:
        self._trips, self._moved = trips, np.empty(len(trips.length_cm), np.uint32)
        self._tallies: dict[int, _Tally] = {}
        self._trips_on = np.zeros(use_count, np.int32)
        self._shorter = np.zeros((len(trips.bins) + 1, 2), np.int64)

    def of(self, row: int, members: Longs) -> ClusterHistograms:
        """The histograms of a cluster that now has these `members`, until the next call."""
        trips, trips_on, shorter = self._trips, self._trips_on, self._shorter
        if row not in self._tallies:
            self._tallies[row] = _Tally.empty(trips)
        busiest = _move_trips(
            trips.starts, trips.runs, trips.length_cm, trips.bin_of,
            members, *self._tallies[row], self._moved, trips_on, shorter,
        )  # fmt: skip
        return ClusterHistograms(trips_on, trips.bins, shorter, trips.taken, busiest)


@inner_kernel
def weigh(trips_on: Ints, uses: Ints, use_cm: Ints) -> tuple[int, int]:
    """A path's length, and its weight Σ EH(e)·|e|."""
    length = weight = 0
    for use in uses:
        length += use_cm[use]
        weight += np.int64(trips_on[use]) * use_cm[use]
    return length, weight


@inner_kernel
def shorter_than(cluster: ClusterHistograms, length_cm: int) -> tuple[int, int]:
    """The number of trips in the bins up to this length, and ALH: what they lack of it."""
    low, high = 0, len(cluster.bins)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if cluster.bins[middle] <= length_cm else (low, middle)
    return cluster.shorter[low, 0], cluster.shorter[low, 0] * length_cm - cluster.shorter[low, 1]


@kernel
def _cost(cluster: ClusterHistograms, uses: Ints, use_cm: Ints) -> int:
    length, weight = weigh(cluster.trips_on, uses, use_cm)
    return shorter_than(cluster, length)[1] - weight


@kernel
def _find_runs(starts: Longs, uses: Array, run_starts: Longs, runs: Array) -> None:
    """Fill in `starts` and `runs` of `CountableTrips`. It has no branch to mispredict."""
    end = np.uint64(0)
    for trip in range(len(starts) - 1):
        following = -1
        for at in range(np.uint64(starts[trip]), np.uint64(starts[trip + 1])):
            runs[end] = uses[at]  # stays only if it opens a run
            end += np.uint64(2 * (uses[at] != following))
            runs[end - np.uint64(1)] = following = uses[at] + np.int64(1)
        run_starts[trip + 1] = end


@inner_kernel
def _forget_if_quicker(members: Longs, counted: Longs, rises: Ints, lengths: Longs) -> None:
    """Start again from no trips if more have left than stayed."""
    stayed = left = 0
    for word in range(len(members)):
        stayed += count_bits(counted[word] & members[word])
        left += count_bits(counted[word] & ~members[word])
    if left > stayed:
        for word in range(len(counted)):
            counted[word] = 0
        for use in range(len(rises)):
            rises[use] = 0
        for place in range(len(lengths)):
            lengths[place, 0] = lengths[place, 1] = 0


@kernel
def _move_trips(
    starts: Longs,
    runs: Array,
    length_cm: Ints,
    bin_of: Longs,
    members: Longs,
    counted: Longs,
    rises: Ints,
    lengths: Longs,
    moved: Array,
    trips_on: Ints,
    shorter: Longs,
) -> int:
    """HistogramUpdate of Algorithm 1, from the trips `counted` so far to the `members`.

    Sums the result into `trips_on` and `shorter`, and returns the most trips on one edge.
    """
    _forget_if_quicker(members, counted, rises, lengths)
    count = 0
    for word in range(len(members)):
        bits, counted[word] = members[word] ^ counted[word], members[word]
        while bits:
            moved[count] = first_trip(word, bits)
            bits, count = bits & (bits - 1), count + 1
    for place in range(count):
        trip = moved[place]
        if place + _AHEAD < count:
            prefetch(runs, starts[moved[place + _AHEAD]])
            prefetch(runs, starts[moved[place + _AHEAD] + 1] - 1)
        step = 2 * (members[trip // WORD] >> trip % WORD & 1) - 1
        for run in range(np.uint64(starts[trip] // 2), np.uint64(starts[trip + 1] // 2)):
            rises[runs[run + run]] += step
            rises[runs[run + run + np.uint64(1)]] -= step
        lengths[bin_of[trip], 0] += step
        lengths[bin_of[trip], 1] += step * length_cm[trip]
    trips = busiest = 0
    for use in range(len(rises) - 1):
        trips_on[use] = trips = trips + rises[use]
        busiest = trips if trips > busiest else busiest
    trips = total = 0
    for place in range(len(lengths)):
        trips, total = trips + lengths[place, 0], total + lengths[place, 1]
        shorter[place + 1, 0], shorter[place + 1, 1] = trips, total
    return busiest
