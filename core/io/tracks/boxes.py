"""A position and a box, from any of the usual ways to write them."""

from collections.abc import Collection, Mapping

import polars as pl

from ..tables.columns import numbers, text

BOX = ("left", "top", "width", "height")
# Each set of roles gives a position. A file may have a box as well as a point.
BOX_FORMS = (BOX, ("left", "top", "right", "bottom"), ("x_centre", "y_centre", "width", "height"))
POINT_FORMS = (("x", "y"), ("x_centre", "y_centre"))

_DECIMAL = pl.Decimal(38, 24)
_EXACT = (1e-7, 1e13)  # the sizes of which it holds all 17 digits


def geometry_roles(found: Collection[str]) -> tuple[str, ...]:
    """Those of the roles found that make up a whole point or box."""
    point, box = (
        next((form for form in forms if all(role in found for role in form)), ())
        for forms in (POINT_FORMS, BOX_FORMS)
    )
    return tuple(dict.fromkeys(point + box))


def geometry(cells: Mapping[str, pl.Series]) -> pl.DataFrame:
    """`x` and `y`, then the `BOX` if there is one. With no point given, it is the box's centre."""
    values = {role: _coordinates(column) for role, column in cells.items()}
    columns = dict(values)
    for start, end, size, centre, point in (
        ("left", "right", "width", "x_centre", "x"),
        ("top", "bottom", "height", "y_centre", "y"),
    ):
        if end in values:
            columns[size] = decimal_sum(_all_digits(cells[end], values[end]), -values[start])
        elif size in values and start not in values:
            columns[start] = decimal_sum(values[centre], -values[size] / 2)
        if point not in values:
            columns[point] = (
                values[centre] if centre in values else middle(values[start], columns[size])
            )
    table = pl.DataFrame({name: columns[name] for name in ("x", "y", *BOX) if name in columns})
    # Formats that know only boxes hold points as boxes of no size.
    if has_boxes(table) and not (table["width"].ne(0).any() or table["height"].ne(0).any()):
        return table.drop(BOX)
    return table


def has_boxes(rows: pl.DataFrame) -> bool:
    return tuple(rows.columns[rows.columns.index("y") + 1 :][:4]) == BOX


def middle(start: pl.Series, size: pl.Series) -> pl.Series:
    return decimal_sum(start, size / 2)


def decimal_sum(a: pl.Series, b: pl.Series) -> pl.Series:
    """a + b as on paper: 591.37 − 536.35 is 55.02, where floats give 55.01999999999998."""
    return decimal_sum_text(a, b).cast(pl.Float64)


def decimal_sum_text(a: pl.Series, b: pl.Series) -> pl.Series:
    """Every digit of the sum, so that taking `a` away again gives exactly `b`."""
    exact = (_as_decimal(a) + _as_decimal(b)).cast(pl.String)
    rough = a.cast(pl.Float64) + b.cast(pl.Float64)
    return exact.str.strip_chars_end("0").str.strip_suffix(".").fill_null(rough.cast(pl.String))


def _coordinates(column: pl.Series) -> pl.Series:
    # By way of text, a Float32 0.1 stays 0.1.
    return numbers(text(column) if column.dtype == pl.Float32 else column)


def _all_digits(cells: pl.Series, values: pl.Series) -> pl.Series:
    """The numbers as text, with the digits that a float has no room for."""
    written = text(cells)
    is_plain = (written.cast(pl.Float64, strict=False) == values).fill_null(False)
    return written.zip_with(is_plain, values.cast(pl.String))


def _as_decimal(values: pl.Series) -> pl.Series:
    decimals = values.cast(pl.String).cast(_DECIMAL, strict=False)
    size = values.cast(pl.Float64).abs()
    return pl.select(pl.when((size == 0) | size.is_between(*_EXACT)).then(decimals)).to_series()
