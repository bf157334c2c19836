"""Parquet files as tables. Arrow reads them, since a damaged one can make polars panic."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import polars as pl
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from ... import limits
from ...errors import InputError
from ..sources import BLOCK_BYTES, SourceFile
from .table import BATCH_ROWS, Table


def open_parquet(source: SourceFile, known: Collection[str]) -> Table:
    with parquet_file(source) as file:
        limits.ROWS.check(file.metadata.num_rows, source.name)
        columns = tuple(file.schema_arrow.names)

    def load(block_bytes: int) -> Iterator[pl.DataFrame]:
        with parquet_file(source) as file:
            for batch in file.iter_batches(BATCH_ROWS * block_bytes // BLOCK_BYTES):
                batch.validate(full=True)
                yield pl.DataFrame(batch)

    return Table(source.name, columns, True, load)


def is_geo(source: SourceFile) -> bool:
    """Whether the file is GeoParquet."""
    with parquet_file(source) as file:
        return b"geo" in (file.metadata.metadata or {})


@contextmanager
def parquet_file(source: SourceFile) -> Iterator[ParquetFile]:
    try:
        with (
            source.opener() if source.path else pa.BufferReader(source.read()) as content,
            ParquetFile(content) as file,
        ):
            yield file
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{source.name} is not a Parquet file, or it is damaged.") from error
