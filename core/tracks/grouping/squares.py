"""Work on a square matrix of distances: a few rows at a time, on all cores."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array
from ...parallel.threads import map_chunks

_ROWS_PER_CHUNK = 64  # they stay in the cache from one step to the next


def filled_by_rows(table: Array, values_of: Callable[[slice], Array]) -> Array:
    """Set `table[rows] = values_of(rows)` throughout, and return the table."""

    def fill(start: int, stop: int) -> None:
        table[start:stop] = values_of(slice(start, stop))

    map_chunks(fill, len(table), _ROWS_PER_CHUNK)
    return table


def nearest_columns(square: Array, count: int) -> Array:
    """Find the columns of each row's least values, ascending. Ties go to the earlier column."""

    def nearest(rows: slice) -> Array:
        left, columns = square[rows].copy(), []
        for _ in range(count):  # for so few, several times faster than partitioning the rows
            columns.append(left.argmin(axis=1))
            left[np.arange(len(left)), columns[-1]] = np.inf
        return np.column_stack(columns)

    return filled_by_rows(np.empty((len(square), count), np.intp), nearest)
