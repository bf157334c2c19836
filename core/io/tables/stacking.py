"""Concatenate the tables of several files, though they spell or type a column differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from .columns import text
from .spreadsheets import flatten


def stack(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The rows of all tables. A column keeps the name that it has in the first table with it."""
    if any(table.schema != tables[0].schema for table in tables):
        tables = _with_common_types(_with_common_names(tables))
    return pl.concat(tables, how="diagonal_relaxed")


def conformed(table: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """One of the tables that `stack` joined, with the columns and types of the `whole`."""
    _, named = _with_common_names([whole, table])
    typed = pl.DataFrame([_as(column, whole.schema[column.name]) for column in named])
    return pl.concat([whole.clear(), typed], how="diagonal")


def column_key(name: str) -> str:
    """Normalise a name: "Call Type" equals "call_type", but "speed (mph)" is not "speed (km/h)"."""
    return re.sub(r"[\s_]", "", name.casefold())


def _with_common_names(tables: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    # Names that one table tells apart stay apart in all.
    distinct = {
        key
        for columns in {tuple(table.columns) for table in tables}
        for key, count in Counter(map(column_key, columns)).items()
        if count > 1
    }
    first: dict[str, str] = {}

    def common(name: str) -> str:
        key = column_key(name)
        return name if key in distinct else first.setdefault(key, name)

    return [table.rename({name: common(name) for name in table.columns}) for table in tables]


def _with_common_types(tables: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Give each column one type in all tables. Columns with no values do not affect the choice."""
    filled, first = defaultdict(list), dict[str, pl.DataType]()
    for column in (column for table in tables for column in table):
        first.setdefault(column.name, column.dtype)
        if column.count():
            filled[column.name].append(column)
    types = first | {name: _common_type(columns) for name, columns in filled.items()}
    return [pl.DataFrame([_as(column, types[column.name]) for column in table]) for table in tables]


def _common_type(columns: Sequence[pl.Series]) -> pl.DataType:
    """Text, where no other type holds every value exactly."""
    types = {column.dtype for column in columns}
    if len(types) == 1:
        return types.pop()
    if all(kind.is_integer() or kind.is_float() for kind in types):
        for common in (pl.Int64(), pl.Float64()):
            if all(_fits(column, common) for column in columns):
                return common
    zones = [kind.time_zone for kind in types if isinstance(kind, pl.Datetime)]
    if len(zones) == len(types) and (all(zones) or not any(zones)):
        return pl.Datetime("us", "UTC" if zones[0] else None)
    return pl.String()


def _fits(column: pl.Series, kind: pl.DataType) -> bool:
    return column.cast(kind, strict=False).cast(column.dtype, strict=False).equals(column)


def _as(column: pl.Series, kind: pl.DataType) -> pl.Series:
    if column.dtype == kind:
        return column
    if not column.count():
        return pl.Series(column.name, dtype=kind).clear(len(column))
    if kind == pl.String:
        return text(flatten(column.to_frame()).to_series())
    return column.cast(kind)
