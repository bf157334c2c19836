"""More fixes than memory should hold, kept in temporary files and handed back group by group."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import BufferedRandom
from itertools import pairwise
from typing import Any

import numpy as np

from ....arrays import Array, starts_of
from ....errors import PathlensError
from ....parallel.threads import map_threads
from ....progress import report


class Spill:
    """Rows are written in runs. Each run is then sorted by group, so a group is a slice of each."""

    def __init__(self, files: ExitStack) -> None:
        self._files = files
        self._columns: dict[str, _Column] = {}
        self._run_starts = [0]

    def __len__(self) -> int:
        return self._run_starts[-1]

    def add(self, columns: Mapping[str, Array]) -> None:
        for name, rows in columns.items():
            if name not in self._columns:
                file = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                self._columns[name] = _Column(file, np.dtype((rows.dtype, rows.shape[1:])))
            self._columns[name].write(len(self), rows)
        self._run_starts.append(len(self) + len(columns["trip"]))

    def groups(self, group_of_trip: Array, count: int) -> Iterator[dict[str, Array]]:
        """The columns of each group in turn. Rows of one trip keep their order."""
        cuts = [self._sort(*run, group_of_trip, count) for run in pairwise(self._run_starts)]
        for group in range(count):
            spans = [(run[group], run[group + 1]) for run in cuts]
            yield {name: column.read(spans) for name, column in self._columns.items()}

    def _sort(self, start: int, stop: int, group_of_trip: Array, count: int) -> Array:
        """Returns where each group of this run starts, and where the last one ends."""
        report("Sorting fixes", start, len(self))
        groups = group_of_trip.take(self._columns["trip"].read([(start, stop)]))
        if (groups[1:] < groups[:-1]).any():
            order = np.argsort(groups, kind="stable")
            map_threads(lambda column: column.reorder(start, order), self._columns.values())
            groups = groups[order]
        return np.asarray(start + groups.searchsorted(np.arange(count + 1, dtype=groups.dtype)))


@dataclass(frozen=True)
class _Column:
    file: BufferedRandom
    row: np.dtype[Any]

    def read(self, spans: Sequence[tuple[int, int]]) -> Array:
        """The rows from each start to its stop, end to end."""
        ends = starts_of([stop - start for start, stop in spans])
        rows = np.empty(ends[-1], self.row)
        for (start, _), part in zip(spans, np.split(rows, ends[1:-1]), strict=True):
            self.file.seek(start * self.row.itemsize)
            self.file.readinto(part.data)
        return rows

    def write(self, start: int, rows: Array) -> None:
        self.file.seek(start * self.row.itemsize)
        self.file.write(np.ascontiguousarray(rows).data)

    def reorder(self, start: int, order: Array) -> None:
        self.write(start, self.read([(start, start + len(order))]).take(order, axis=0))


@contextmanager
def spilling() -> Iterator[Spill]:
    """The files have no names, so they are gone even after a crash."""
    try:
        with ExitStack() as files:
            yield Spill(files)
    except OSError as error:
        raise PathlensError(
            f"Cannot sort the fixes in {tempfile.gettempdir()}: {error.strerror}. "
            "Make room there, or name another folder in TMPDIR."
        ) from error
