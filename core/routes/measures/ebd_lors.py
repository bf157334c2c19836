"""Measures of the road that two paths share: EBD and LORS."""

import numpy as np

from ...arrays import Floats, Ints, Longs
from ...compiled import kernel


@kernel
def ebd_table(
    length_cm: Ints,
    starts: Longs,
    edges: Ints,
    rows: Longs,
    other_starts: Longs,
    other_edges: Ints,
    out: Floats,
) -> None:
    """max(|A|, |B|) − |A ∩ B| (Eq. 4) in centimetres, an edge counting as often as both use it."""
    unmatched = np.zeros(len(length_cm), np.int32)
    matched = np.empty(len(other_edges) + 1, np.int32)
    for other in range(len(other_starts) - 1):
        other_length = 0
        for at in range(other_starts[other], other_starts[other + 1]):
            unmatched[other_edges[at]] += 1
            other_length += length_cm[other_edges[at]]
        for use in range(len(rows)):
            length = shared = found = 0
            for at in range(starts[rows[use]], starts[rows[use] + 1]):
                edge = np.uint32(edges[np.uint64(at)])  # unsigned: no check for a negative index
                length += length_cm[edge]
                if unmatched[edge]:
                    unmatched[edge] -= 1
                    shared += length_cm[edge]
                    matched[found] = edge
                    found += 1
            for at in range(found):
                unmatched[matched[at]] += 1
            out[use, other] = max(length, other_length) - shared
        for at in range(other_starts[other], other_starts[other + 1]):
            unmatched[other_edges[at]] = 0


@kernel
def lors_table(
    length_cm: Ints,
    starts: Longs,
    edges: Ints,
    rows: Longs,
    other_starts: Longs,
    other_edges: Ints,
    out: Floats,
) -> None:
    """max(|A|, |B|) − LORS(A, B) in centimetres; LORS (Eq. 2) is the road shared in one order.

    Only the cells of Eq. 2 where two edges are equal are visited. `best[p]` is the LORS of A so
    far and B's first p edges; it is filled up to `reach`, and level from there on.
    """
    last_use = np.zeros(len(length_cm), np.int32)  # places in B count from 1; 0 is none
    use_before = np.empty(len(other_edges) + 1, np.int32)
    best = np.zeros(len(other_edges) + 1, np.int64)
    for other in range(len(other_starts) - 1):
        other_length = 0
        for at in range(other_starts[other], other_starts[other + 1]):
            place = at - other_starts[other] + 1
            use_before[place] = last_use[other_edges[at]]
            last_use[other_edges[at]] = place
            other_length += length_cm[other_edges[at]]
        for use in range(len(rows)):
            length = reach = 0
            for at in range(starts[rows[use]], starts[rows[use] + 1]):
                edge = np.uint32(edges[np.uint64(at)])
                length += length_cm[edge]
                place = last_use[edge]
                while place:
                    while reach < place:
                        best[reach + 1] = best[reach]
                        reach += 1
                    shared = best[place - 1] + length_cm[edge]
                    later = place
                    while later <= reach and best[later] < shared:
                        best[later] = shared
                        later += 1
                    place = use_before[place]
            out[use, other] = max(length, other_length) - best[reach]
        for at in range(other_starts[other], other_starts[other + 1]):
            last_use[other_edges[at]] = 0
