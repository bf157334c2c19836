"""An array that grows at its end without ever being held twice."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .arrays import Array


class GrowingArray:
    """Collects rows in a bytearray, which grows in place. Joining parts would double the memory."""

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._dtype = dtype
        self._row_shape = row_shape
        self._bytes = bytearray()

    def add(self, rows: ArrayLike) -> None:
        self._bytes += np.ascontiguousarray(rows, self._dtype).ravel().data

    def take(self) -> Array:
        """Return all the rows and forget them, so that the caller can free them."""
        content, self._bytes = self._bytes, bytearray()
        return np.frombuffer(content, self._dtype).reshape(-1, *self._row_shape)
