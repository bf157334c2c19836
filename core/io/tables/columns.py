"""Find a table's columns by their usual names, and convert cells to numbers, ids or flags."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from ...errors import AmbiguousInputError, InputError
from .dialect import plain_name
from .table import Table

# A role's usual column names, the most telling first. Case and punctuation do not count.
Roles = Mapping[str, Sequence[str]]

_GROUPED = r"^[-+]?[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{point}\d+)?$"
_COMMA_GROUPS = _GROUPED.format(group=",", point=r"\.")
_DOT_GROUPS = _GROUPED.format(group=r"\.", point=",")
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y"), True),
    **dict.fromkeys(("0", "0.0", "false", "f", "no", "n"), False),
}


def known_names(roles: Roles, given: Mapping[str, str]) -> list[str]:
    """The names to give `open_table`."""
    return [*given.values(), *(name for names in roles.values() for name in names)]


def find_columns(
    table: Table, roles: Roles, given: Mapping[str, str], option: str = "--column"
) -> dict[str, str]:
    """Role to column, for the roles found. `given` wins; there, "" means "no such column"."""
    if unknown := [role for role in given if role not in roles]:
        raise InputError(f'{option}: "{unknown[0]}" is not one of the roles {", ".join(roles)}.')
    found = {role: _named(table, name, option) for role, name in given.items() if name}
    free: dict[str, str] = {}
    for column in table.columns if table.has_header else ():
        if column not in found.values():
            free.setdefault(plain_name(column), column)
    for role, names in roles.items():
        usual = next((name for name in map(plain_name, names) if name in free), None)
        if role not in given and usual:
            found[role] = free.pop(usual)
    return found


def require(
    table: Table, found: Mapping[str, str], needed: Iterable[str], option: str = "--column"
) -> None:
    if missing := [role for role in needed if role not in found]:
        kind = "NAME" if table.has_header else "POSITION"
        raise AmbiguousInputError(
            f"{table.name} has no column for {' or '.join(missing)}; {_listing(table)}. "
            f"Say which it is with {' '.join(f'{option} {role}={kind}' for role in missing)}.",
            "columns" if option == "--column" else "network_columns",
        )


def numbers(column: pl.Series, *, small: bool = False) -> pl.Series:
    """Float64, null where a cell is not a finite number. Decimal commas are understood.

    `small` says that values are under 1,000, as degrees are, so that "41,150" is not in doubt.
    """
    cells = column if column.dtype.is_numeric() else text(column)
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        values = _with_points(cells, small).cast(pl.Float64, strict=False)
    finite = values.is_finite()
    return values if finite.all() else values.set(~finite.fill_null(False), None)


def text(column: pl.Series) -> pl.Series:
    """Cells as text, for ids. Whole numbers that pandas made floats lose their ".0"."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    return column.cast(pl.String)


def trimmed(column: pl.Series) -> pl.Series:
    """Ids or labels as text, without stray spaces around them; null where nothing is left."""
    cells = text(column).str.strip_chars()
    return cells.replace("", None) if cells.str.len_bytes().min() == 0 else cells


def flags(column: pl.Series) -> pl.Series:
    """Boolean, null where a cell says neither yes nor no."""
    words = text(column).str.strip_chars().str.to_lowercase()
    return words.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)


def _named(table: Table, name: str, option: str) -> str:
    if name in table.columns:
        return name
    if name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return table.columns[int(name) - 1]
    for column in table.columns:
        if plain_name(column) == plain_name(name):
            return column
    raise InputError(f'{option}: {table.name} has no column "{name}"; {_listing(table)}.')


def _listing(table: Table) -> str:
    if table.has_header:
        return f"its columns are {', '.join(table.columns)[:400]}"
    return f"it has {len(table.columns)} columns and no header"


def _with_points(cells: pl.Series, small: bool) -> pl.Series:
    """Numbers as people type them, respelled with a decimal point and no grouping."""
    cells = cells.str.normalize("NFKC").str.strip_chars().str.replace("−", "-", literal=True)
    if small:
        return cells.str.replace(",", ".", literal=True)
    cells = cells.str.replace_all(r"(\d)[ '’](\d{3})", "${1}${2}")
    cells = cells.str.replace_all(r"(\d)[ '’](\d{3})", "${1}${2}")  # matches cannot overlap
    grouped = cells.str.contains(_COMMA_GROUPS)
    if (cells.str.contains(r"^[-+]?[\d.]*,\d+(?:[eE][-+]?\d+)?$") & ~grouped).any():
        plain = cells.str.replace_all(".", "", literal=True)
        return plain.zip_with(cells.str.contains(_DOT_GROUPS), cells).str.replace(",", ".")
    if grouped.any() and not cells.str.contains(r"\d\.\d|,\d{3},").any():
        raise AmbiguousInputError(
            f'In column "{cells.name}", the comma of {cells.filter(grouped)[0]} may mark decimals '
            "or thousands. Save the numbers with a decimal point and no thousands separator."
        )
    return cells.str.replace_all(",", "").zip_with(grouped, cells)
