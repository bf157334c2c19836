"""Find the columns that a plain name does not give: nested names, hemispheres and positions."""

import re
from collections.abc import Mapping

import polars as pl

from ..tables.columns import Roles, text
from ..tables.dialect import plain_name
from ..tables.table import Table
from .shapes import holds_points, holds_positions

_HEMISPHERE_NAME = re.compile(
    r"^(?:ns|ew|northsouth|eastwest)$|hemi|(?:lat|lon|lng).*(?:ref|dir|ns|ew)"
)
_SIDES = (r"(?i)^\s*(?:n|s|north|south)\s*$", r"(?i)^\s*(?:e|w|east|west)\s*$")


def name_endings(column: str) -> list[str]:
    """The plain name, and those of its last parts: "trip.id" gives "tripid" and "id"."""
    parts = re.split(r"[./]", column[:200])
    return [plain_name(" ".join(parts[start:])) for start in range(len(parts))]


def nested_columns(table: Table, roles: Roles, found: Mapping[str, str]) -> dict[str, str]:
    """Role to column, for names such as `vehicle.position.latitude` that end in a usual one."""
    free = {name: name_endings(name)[1:] for name in table.columns if name not in found.values()}
    nested = {}
    for role, names in roles.items():
        fitting = ([one for one in free if plain_name(name) in free[one]] for name in names)
        columns = next(filter(None, fitting), [])
        # Of several times, that of the fixes varies most. Two latitudes stay in doubt.
        if len(columns) == 1 or (columns and role == "time"):
            nested[role] = max(columns, key=lambda name: text(table.head[name]).n_unique())
    return nested


def position_column(table: Table, found: Mapping[str, str]) -> str | None:
    """The only column of lines or, with none, the only one of points, whatever its name."""
    free = [cells for cells in table.head if cells.name not in found.values()]
    names = [cells.name for cells in free if holds_positions(cells)]
    names = [name for name in names if not holds_points(table.head[name])] or names
    return names[0] if len(names) == 1 else None


def hemisphere_columns(table: Table, roles: Mapping[str, str]) -> dict[str, str]:
    """The column of N and S, or E and W, that goes with `x` and with `y`.

    A bus's direction has these letters too. So such a column counts only if its name says what it
    is, or if one follows each coordinate.
    """
    if not {"x", "y"} <= roles.keys():
        return {}
    north, east = (
        [cells.name for cells in table.head if _holds(cells, letters)] for letters in _SIDES
    )
    following = dict(zip(table.columns, table.columns[1:], strict=False))
    after = {axis: following.get(roles[axis], "") for axis in "xy"}
    if all(set(after.values()) & set(side) for side in (north, east)):
        return after
    return {
        axis: name
        for axis, names in (("x", east), ("y", north))
        for name in names
        if _HEMISPHERE_NAME.search(plain_name(name))
    }


def holds_hemispheres(cells: pl.Series) -> bool:
    return any(_holds(cells, letters) for letters in _SIDES)


def _holds(cells: pl.Series, letters: str) -> bool:
    return 2 * text(cells).str.contains(letters).sum() > cells.count()
