"""CSV files in which text stays text when a spreadsheet opens them.

A cell that would run as a formula gets an apostrophe in front, and so does a cell that looks as if
it had been given one. Reading takes one off again, so every value comes back as it was.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import polars as pl

from ..atomic import replacing

Table = TypeVar("Table", pl.DataFrame, pl.LazyFrame)

_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@])"
# Signed numbers, lists of them such as the edges "-12 -13#0", and a lone sign can call nothing.
_NUMBER = r"[+-]?[0-9.][0-9.,#_]*(?:[eE][+-]?[0-9]+)?"
_HARMLESS = rf"^'* *(?:[+-]|{_NUMBER}(?: +{_NUMBER})*) *$"


def write_csv(table: pl.DataFrame | pl.LazyFrame | Iterable[pl.DataFrame], path: Path) -> None:
    """Write a table, or its batches, whole or not at all. A name ending in .gz is compressed."""
    batches = [table] if isinstance(table, pl.DataFrame | pl.LazyFrame) else table
    with replacing(path) as temporary, temporary.open("wb") as file:
        for number, batch in enumerate(batches):
            rows = flatten(batch.lazy()).with_columns(_escape(pl.col(pl.String)))
            _rename(rows, _escape(pl.first())).sink_csv(
                file,
                include_header=number == 0,
                compression="gzip" if path.suffix.lower() == ".gz" else "uncompressed",
                check_extension=False,
            )


def flatten(table: Table) -> Table:
    """Turn to text the columns that CSV, GeoJSON or GeoPackage has no exact type for."""
    return table.with_columns(
        pl.col(pl.Categorical, pl.Enum, pl.Decimal, pl.UInt64, pl.Int128, pl.Null).cast(pl.String),
        pl.col(pl.Binary).bin.encode("hex"),
        pl.col(pl.Duration).dt.to_string("iso"),
        *(
            pl.when(pl.nth(position).is_not_null()).then(_json(pl.nth(position))).alias(name)
            for position, (name, kind) in enumerate(table.collect_schema().items())
            if kind.is_nested()
        ),
    )


def unescape(text: pl.Expr) -> pl.Expr:
    """The values of a text column as they were before `write_csv`."""
    return pl.when(_is_formula(text, "'")).then(text.str.slice(1)).otherwise(text)


def unescape_table(table: pl.DataFrame) -> pl.DataFrame:
    """The inverse of `write_csv`, for the header and every text column."""
    marked = [
        pl.nth(position)
        for position, column in enumerate(table)
        if column.dtype == pl.String and column.alias("").str.starts_with("'").any()
    ]
    return _rename(table.lazy().with_columns(map(unescape, marked)), unescape(pl.first())).collect()


def _json(column: pl.Expr) -> pl.Expr:
    return pl.struct(v=column).struct.json_encode().str.strip_prefix('{"v":').str.head(-1)


def _escape(text: pl.Expr) -> pl.Expr:
    return pl.when(_is_formula(text)).then(text.str.replace("^", "'")).otherwise(text)


def _is_formula(text: pl.Expr, prefix: str = "") -> pl.Expr:
    begins_so = text.str.contains(f"^{prefix}{_FORMULA}")
    # Only those cells are read to their end: lists of edges are long.
    return begins_so & ~pl.when(begins_so).then(text).str.contains(_HARMLESS)


def _rename(rows: pl.LazyFrame, change: pl.Expr) -> pl.LazyFrame:
    names = pl.Series(rows.collect_schema().names(), dtype=pl.String)
    changed = names.to_frame().select(change).to_series()
    return rows.rename(dict(zip(names, changed, strict=True)))
