"""Detect the roles of columns from their cells, where names are missing or unusual."""

import polars as pl

from ..tables.columns import numbers, text
from ..tables.times import EARLIEST_UNIX_TIME
from .column_names import holds_hemispheres
from .degrees import signed_degrees
from .split_times import lacks_date

_LINE = r"^\s*(?:\[\s*[\[\]]|(?i:(?:multi)?linestring))"
_DATE_AND_TIME = r"^\s*\w+[-/. ]\w+[-/. ]\d+[T ]\d\d?:\d\d"
_UNIX_YEARS = (9.4e8, 4.1e9)  # 2000 to 2100
_CLOCK = r"\d:\d\d|\d[-/.]\w+[-/.]\d"


def roles_from_cells(
    head: pl.DataFrame, found: dict[str, str], given: dict[str, str]
) -> dict[str, str]:
    """Roles for a table with no header, such as `x y t`, `id,time,lon,lat` or `id<TAB>edges`."""
    roles = dict(found)

    def free() -> list[pl.Series]:
        return [column for column in head if column.name not in roles.values()]

    def offer(role: str, candidates: list[pl.Series]) -> None:
        if candidates and role not in roles and role not in given:
            roles[role] = candidates[0].name

    offer("line", [column for column in free() if _mostly(column.str.contains(_LINE))])
    if not {"line", "edges"} & roles.keys():
        pair = _coordinates([column for column in free() if not holds_hemispheres(column)])
        offer("x", pair[:1])
        offer("y", pair[1:])
    if head.width == 2 and not {"x", "line"} & roles.keys():
        offer("edges", free()[-1:])
    clocks = [column for column in free() if _mostly(column.str.contains(_CLOCK))]
    if len(clocks) > 1 and lacks_date(clocks[1]):
        offer("date", [clocks.pop(0)])
    offer("time", clocks)
    offer("time", [column for column in free() if _is_unix_time(column)])
    if "x" in roles and head.width < 5:
        offer("time", [column for column in free()[::-1] if _counts_up(column, head["1"])])
    offer("id", [column for column in free() if column.name == "1"])
    return roles


def _mostly(holds: pl.Series) -> bool:
    return 2 * holds.sum() > holds.count()


def _coordinates(columns: list[pl.Series]) -> list[pl.Series]:
    """The first two neighbours that look like degrees, or else like projected metres."""
    values = [
        signed_degrees(column.set(column.str.contains(_CLOCK).fill_null(False), None))[0]
        for column in columns
    ]
    sized = [value.abs() < EARLIEST_UNIX_TIME for value in values]
    fractional = [value % 1 != 0 for value in values]
    in_degrees = [(value % 1 != 0) & (value.abs() <= 360) for value in values]
    in_metres = [value.abs() > 10_000 if len(columns) > 2 else value.clear() for value in values]
    for telling in (in_degrees, fractional, in_metres):
        fits = [
            len(sign) > 0 and _mostly(size.fill_null(False)) and _mostly(sign)
            for size, sign in zip(sized, telling, strict=True)
        ]
        for first in range(len(columns) - 1):
            if fits[first] and fits[first + 1]:
                return columns[first : first + 2]
    return []


def _is_unix_time(column: pl.Series) -> bool:
    """Whether the column holds Unix times after 2000. Repeats in the first column are ids."""
    values = numbers(column, small=True).fill_null(0)
    fits = values.is_between(*_UNIX_YEARS) | (values / 1000).is_between(*_UNIX_YEARS)
    return _mostly(fits) and (column.name != "1" or _mostly(values.is_first_distinct()))


def _counts_up(column: pl.Series, ids: pl.Series) -> bool:
    """Whether the column rises from nearly every row of a trip to the next, as seconds do."""
    steps = numbers(column, small=True).diff()
    if (same_trip := ids == ids.shift()).any() and column.name != ids.name and _are_whole(ids):
        steps = steps.filter(same_trip)
    return _mostly(steps > 0) and 10 * (steps < 0).sum() <= steps.count()


def _are_whole(cells: pl.Series) -> bool:
    return not (numbers(cells, small=True) % 1 != 0).any()


def time_column(columns: list[pl.Series]) -> str | None:
    """The column of dates and times with the most different ones, whatever its name."""
    clocks = [
        column for column in columns if _mostly(text(column.alias("")).str.contains(_DATE_AND_TIME))
    ]
    return max(clocks, key=pl.Series.n_unique).name if clocks else None
