"""Array types shared by every algorithm."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

_ROWS_PER_GATHER = 1024  # so that the temporary index array of `Ragged.take` stays in cache


def starts_of(sizes: ArrayLike) -> Longs:
    """Where each row starts, and the last one ends, when rows of these sizes lie end to end."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(firsts: Longs, sizes: Longs) -> Longs:
    """The indices of ranges of these sizes, end to end."""
    starts = starts_of(sizes)
    return np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])


@dataclass(frozen=True, eq=False)
class Ragged:
    """Rows of unequal length in one array: row i is `values[starts[i]:starts[i + 1]]`."""

    starts: Longs
    values: Array

    @classmethod
    def of(cls, rows: Iterable[ArrayLike], dtype: DTypeLike = np.int32) -> Self:
        arrays = [np.asarray(row, dtype) for row in rows]
        values = np.concatenate(arrays) if arrays else np.empty(0, dtype)
        return cls(starts_of([len(row) for row in arrays]), values)

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> Self:
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(starts_of(sizes), np.concatenate([part.values for part in parts]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.starts[row] : self.starts[row + 1]]

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))

    @property
    def sizes(self) -> Longs:
        return np.diff(self.starts)

    @property
    def firsts(self) -> Array:
        return self.values[self.starts[:-1]]

    @property
    def lasts(self) -> Array:
        return self.values[self.starts[1:] - 1]

    @property
    def owners(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    def slice(self, start: int, stop: int) -> "Ragged":
        """Consecutive rows, sharing this one's memory."""
        starts = self.starts[start : stop + 1]
        return Ragged(starts - starts[0], self.values[starts[0] : starts[-1]])

    def take(self, rows: ArrayLike) -> "Ragged":
        """The rows with these indices, in their order."""
        picked = np.asarray(rows, np.int64)
        sizes = self.starts[picked + 1] - self.starts[picked]
        starts = starts_of(sizes)
        values = np.empty((starts[-1], *self.values.shape[1:]), self.values.dtype)
        shift = self.starts[picked] - starts[:-1]
        for first in range(0, len(picked), _ROWS_PER_GATHER):
            last = min(first + _ROWS_PER_GATHER, len(picked))
            source = np.repeat(shift[first:last], sizes[first:last])
            source += np.arange(starts[first], starts[last])
            values[starts[first] : starts[last]] = self.values.take(source, axis=0)
        return Ragged(starts, values)
