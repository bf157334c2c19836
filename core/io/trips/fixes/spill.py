"""More fixes than memory should hold, kept in a temporary file and handed back group by group."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import IO

import numpy as np

from ....arrays import Array
from ....errors import PathlensError
from ....progress import report


class Spill:
    """Rows are written in runs. Each run is then sorted by group, so a group is a slice of each."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._record = np.dtype([])
        self._run_starts = [0]

    def __len__(self) -> int:
        return self._run_starts[-1]

    def add(self, columns: Mapping[str, Array]) -> None:
        self._record = np.dtype([(name, a.dtype, a.shape[1:]) for name, a in columns.items()])
        run = np.empty(len(columns["trip"]), self._record)
        for name, column in columns.items():
            run[name] = column
        self._write(len(self), run)
        self._run_starts.append(len(self) + len(run))

    def groups(self, group_of_trip: Array, count: int) -> Iterator[dict[str, Array]]:
        """The columns of each group in turn. Rows of one trip keep their order."""
        cuts = [self._sort(*run, group_of_trip, count) for run in pairwise(self._run_starts)]
        for group in range(count):
            slices = [self._read(run[group], run[group + 1]) for run in cuts]
            names = self._record.names or ()
            yield {name: np.concatenate([rows[name] for rows in slices]) for name in names}

    def _sort(self, start: int, stop: int, group_of_trip: Array, count: int) -> Array:
        """Returns where each group of this run starts, and where the last one ends."""
        report("Sorting fixes", start, len(self))
        run = self._read(start, stop)
        groups = group_of_trip[run["trip"]]
        if (groups[1:] < groups[:-1]).any():
            order = np.argsort(groups, kind="stable")
            self._write(start, run.take(order))
            groups = groups[order]
        return np.asarray(start + groups.searchsorted(np.arange(count + 1)))

    def _read(self, start: int, stop: int) -> Array:
        self._file.seek(start * self._record.itemsize)
        return np.frombuffer(self._file.read((stop - start) * self._record.itemsize), self._record)

    def _write(self, start: int, rows: Array) -> None:
        self._file.seek(start * self._record.itemsize)
        self._file.write(rows.view(np.uint8).data)


@contextmanager
def spilling() -> Iterator[Spill]:
    """The file has no name, so it is gone even after a crash."""
    try:
        with tempfile.TemporaryFile() as file:
            yield Spill(file)
    except OSError as error:
        raise PathlensError(
            f"Cannot sort the fixes in {tempfile.gettempdir()}: {error.strerror}. "
            "Make room there, or name another folder in TMPDIR."
        ) from error
