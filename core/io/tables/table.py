"""Open a file or a DataFrame as a table that is read in batches.

Cells of text files and workbooks stay text, so that ids keep their zeros and digits. An empty
cell is null, and empty rows are dropped. `columns.py` turns text into numbers.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from ... import limits
from ...errors import InputError
from ..formats import CSV, TABLES, format_of
from ..sources import BLOCK_BYTES, SourceFile, not_utf8
from .dialect import SAMPLE_ROWS, plain_name

if TYPE_CHECKING:
    import pandas as pd

Frame: TypeAlias = "pl.DataFrame | pd.DataFrame"

HEAD_BYTES = 2**16
BATCH_ROWS = 500_000


@dataclass(frozen=True)
class Table:
    """A table that has been looked at but not yet read."""

    name: str
    columns: tuple[str, ...]  # "1", "2", … where there is no header
    has_header: bool
    load: Callable[[int], Iterable[pl.DataFrame]]  # given the bytes to read at a time
    later_sheets: tuple[int, ...] = ()  # the first row of each, in a workbook of several

    @cached_property
    def head(self) -> pl.DataFrame:
        """The first rows."""
        return next(self.batches(SAMPLE_ROWS))

    def batches(self, max_rows: int | None = None) -> Iterator[pl.DataFrame]:
        """The rows in parts of bounded size. There is at least one part, which may be empty.

        Later parts of JSON Lines may have more columns, and other types.
        """
        count = 0
        with _parsing(self.name):
            for batch in self.load(BLOCK_BYTES if max_rows is None else HEAD_BYTES):
                if len(batch):
                    yield _plain(batch if max_rows is None else batch.head(max_rows - count))
                count += len(batch)
                limits.ROWS.check(count, self.name)
                if count and max_rows is not None and count >= max_rows:
                    return
        if not count:
            yield pl.DataFrame(schema=dict.fromkeys(self.columns, pl.String))

    def read(self, max_rows: int | None = None) -> pl.DataFrame:
        return pl.concat(self.batches(max_rows), how="diagonal_relaxed")


def open_table(source: "SourceFile | Frame", known: Iterable[str] = ()) -> Table:
    """Find a table's columns. `known` names, in any spelling, tell its header from a title."""
    if not isinstance(source, SourceFile):
        return frame_table("The DataFrame", as_polars(source))
    names = {plain_name(name) for name in known if not name.isdigit()}
    with _parsing(source.name):
        table: Table = (format_of(source, TABLES) or CSV).read(source, names)
    return table


def is_frame(source: object) -> bool:
    """Whether it is a polars or pandas DataFrame, without importing pandas."""
    return hasattr(source, "shape") and hasattr(source, "columns")


def as_polars(frame: Frame) -> pl.DataFrame:
    """A named pandas index becomes a column. Geometry and columns of mixed types become text."""
    if isinstance(frame, pl.DataFrame):
        return frame
    import pandas as pd

    plain = pd.DataFrame(frame)
    levels = [name for name in plain.index.names if name is not None and name not in plain.columns]
    plain = plain.reset_index(level=levels) if levels else plain
    if len({str(name) for name in plain.columns}) < len(plain.columns):
        raise InputError("The DataFrame has two columns of one name. Rename one of them.")

    def convert(name: str, column: "pd.Series") -> pl.Series:
        try:
            return pl.from_pandas(column).alias(name)
        except (TypeError, ValueError, OverflowError, NotImplementedError):
            cells = zip(column, column.isna(), strict=True)
            return pl.Series(
                name, [None if empty else str(cell) for cell, empty in cells], pl.String
            )

    return pl.DataFrame([convert(str(name), column) for name, column in plain.items()])


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0][:200]
        if "utf-8" in cause.lower():
            raise not_utf8(name) from error
        raise InputError(
            f"Cannot read {name} as a table: it is damaged, or a quote is out of place ({cause})."
        ) from error


def _plain(rows: pl.DataFrame) -> pl.DataFrame:
    """Arrow's extension types, such as GeoParquet's geometry, as the values they wrap."""
    if not any(isinstance(dtype, pl.BaseExtension) for dtype in rows.dtypes):
        return rows
    return pl.DataFrame(
        column.ext.storage() if isinstance(column.dtype, pl.BaseExtension) else column
        for column in rows
    )


def frame_table(name: str, frame: pl.DataFrame, has_header: bool = True) -> Table:
    return Table(name, tuple(frame.columns), has_header, lambda _: frame.iter_slices(BATCH_ROWS))
