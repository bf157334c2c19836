"""An array that grows at its end without ever being held twice."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .arrays import Array


class GrowingArray:
    """Collects rows in a bytearray, which grows in place. Joining parts would double the memory.

    While all rows are one `constant` value, they take no memory.
    """

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._dtype = dtype
        self._row_shape = row_shape
        self._bytes = bytearray()
        self._constant: Array = np.empty(0, dtype)

    def add(self, rows: ArrayLike) -> None:
        rows, before = np.asarray(rows), self._constant
        if not self._bytes and is_constant(rows) and (before[:1] == rows[0]).all():
            self._constant = constant(rows[0].astype(self._dtype), len(before) + len(rows))
            return
        for part in (before, rows):
            self._bytes += np.ascontiguousarray(part, self._dtype).ravel().data
        self._constant = before[:0]

    def take(self) -> Array:
        """Return all the rows and forget them, so that the caller can free them."""
        content, self._bytes = self._bytes, bytearray()
        same, self._constant = self._constant, self._constant[:0]
        return (
            same if len(same) else np.frombuffer(content, self._dtype).reshape(-1, *self._row_shape)
        )


def constant(value: ArrayLike, count: int) -> Array:
    """A read-only column of one value, which takes no memory."""
    return np.broadcast_to(value, count)


def is_constant(column: Array) -> bool:
    """Whether `constant` made it."""
    return column.strides == (0,) and len(column) > 0 and not column.flags.writeable
