"""A cluster's members as a bit for each trip, so that two clusters are quick to compare."""

import numpy as np

from ...arrays import Ints, Longs
from ...compiled import inner_kernel, kernel

WORD = 64  # trip t is bit t % WORD of word t // WORD


def no_members(trips: int, clusters: int) -> Longs:
    """A row of bits for each cluster, with none set."""
    return np.zeros((clusters, -(-trips // WORD)), np.int64)


class Members:
    """Each cluster's members now, and when its route was chosen."""

    def __init__(self, trips: int) -> None:
        self._nearest = np.full(trips, -1, np.int32)
        self.now, self.then = no_members(trips, 0), no_members(trips, 0)

    def make_room(self, clusters: int) -> None:
        if clusters > len(self.now):
            more = no_members(len(self._nearest), clusters)
            self.now, self.then = np.vstack([self.now, more]), np.vstack([self.then, more])

    def follow(self, nearest: Ints, clusters: int) -> Longs:
        """Update to an assignment. Returns two rows: the clusters' sizes, and their turnover.

        The turnover is how many trips are members either now or then, but not both.
        """
        counts = np.empty((2, clusters), np.int64)
        _follow(nearest, self._nearest, self.now, self.then, counts)
        return counts


@inner_kernel
def count_bits(word: int) -> int:
    count = 0
    while word:  # compiled to one instruction
        word &= word - 1
        count += 1
    return count


@inner_kernel
def first_trip(word: int, bits: int) -> int:
    """The trip of the lowest of these bits, in that word of a row."""
    return WORD * word + count_bits((bits & -bits) - 1)


@kernel
def _follow(nearest: Ints, before: Ints, now: Longs, then: Longs, counts: Longs) -> None:
    for word in range(now.shape[1]):
        moved = 0
        for bit in range(min(WORD, len(nearest) - WORD * word)):
            at = np.uint64(WORD * word + bit)
            moved |= (nearest[at] != before[at]) << bit
        while moved:
            trip = first_trip(word, moved)
            now[before[trip], word] &= ~(moved & -moved)  # if it had none, the bit is set nowhere
            now[nearest[trip], word] |= moved & -moved
            before[trip] = nearest[trip]
            moved &= moved - 1
    for row in range(counts.shape[1]):
        size = turnover = 0
        for word in range(now.shape[1]):
            size += count_bits(now[row, word])
            turnover += count_bits(now[row, word] ^ then[row, word])
        counts[0, row], counts[1, row] = size, turnover
