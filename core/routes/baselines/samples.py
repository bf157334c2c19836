"""How a costly method chooses the trips that it works on."""

import numpy as np

from ...arrays import Ragged
from ..measures.medoids import distinct_rows
from ..solution import TooFewRoutesError


def head_with_distinct(trips: Ragged, size: int, k: int) -> Ragged:
    """The first `size` trips, or as many more as it takes to hold k different paths."""
    distinct = distinct_rows(trips, np.arange(len(trips)), k)
    if len(distinct) < k:
        raise TooFewRoutesError(f"Only {len(distinct):,} trips differ, so k cannot be {k:,}.")
    return trips.slice(0, min(max(size, int(distinct[-1]) + 1), len(trips)))
