"""Geometry in a table's column, as points: polylines, GeoJSON, WKT, WKB and GIS features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from ...arrays import Bools, Floats, Ragged, starts_of
from ...errors import InputError
from ..sources import SourceFile
from ..tables.columns import numbers, text
from ..tables.table import Table, frame_table
from .degrees import are_pairs

GEOMETRY = "(geometry)"  # the column that holds a GIS file's shapes

_SAMPLE = 100
_WKT = r"(?i)^\s*(?:multi)?(?:point|line)"
_LISTED_LINE = r"^\s*\[\s*\[[\s\[]*-?\d"
_COORDINATES = r"""["']coordinates["']\s*:\s*(\[[^"'}]*\])"""
# An encoded number ends at its first character below "_". The first point is given in full, so one
# of its numbers is long, as in no word such as NULL.
_NUMBER, _LONG_NUMBER = r"[_-~]{0,6}[?-^]", r"[_-~]{3,6}[?-^]"
_ENCODED = rf"^(?:{_LONG_NUMBER}{_NUMBER}|{_NUMBER}{_LONG_NUMBER})(?:{_NUMBER}{_NUMBER})*$"


def feature_table(source: Any, neighbours: Sequence[SourceFile] = ()) -> tuple[Table, str | None]:
    """A GIS file or GeoDataFrame as a table with WKB geometry, and its coordinate system."""
    import shapely

    from ..geo.features import features_of
    from ..geo.geodata import read_features

    if isinstance(source, SourceFile):
        name, features = source.name, read_features(source, beside=neighbours, layer="trips")
    else:
        name, features = "The GeoDataFrame", features_of(source)
    shapes = pl.Series(GEOMETRY, shapely.to_wkb(features.geometry).tolist(), pl.Binary)
    rows = pl.DataFrame([*features.table, shapes])
    return frame_table(name, rows), features.crs


def holds_shapes(column: pl.Series) -> bool:
    """Whether the cells are WKB or WKT."""
    return column.dtype == pl.Binary or _mostly(_sample(column).str.contains(_WKT))


def holds_points(column: pl.Series) -> bool:
    """Whether the cells are single points rather than lines."""
    if not holds_shapes(column):
        pairs = without_geojson(_sample(column))
        return _mostly(are_pairs(pairs) & ~pairs.str.contains(_LISTED_LINE))
    import shapely

    kinds = shapely.get_type_id(_parse_shapes(column))
    return bool((kinds == shapely.GeometryType.POINT).sum() > (kinds > 0).sum())


def holds_encoded_lines(column: pl.Series) -> bool:
    cells = _sample(column).str.strip_chars()
    return _mostly(cells.filter(cells != "").str.contains(_ENCODED))


def holds_positions(column: pl.Series) -> bool:
    """Whether the cells are lines or points, in any spelling."""
    cells = _sample(column)
    if _mostly(cells.str.contains(_WKT + r"\w*[ ZM]*\(")):
        return True
    is_listed = _mostly(without_geojson(cells).str.contains(_LISTED_LINE))
    return (
        is_listed or holds_encoded_lines(cells) or (not holds_shapes(cells) and holds_points(cells))
    )


def without_geojson(column: pl.Series) -> pl.Series:
    """Cells as text, with each GeoJSON point or line reduced to its coordinates."""
    cells = text(column)
    if not (is_object := cells.str.contains(r"^\s*\{").fill_null(False)).any():
        return cells
    is_object &= ~cells.str.contains(r"""["'](?:Multi)?Polygon["']""").fill_null(False)
    return cells.str.extract(_COORDINATES).fill_null(cells).zip_with(is_object, cells)


def points_of(column: pl.Series) -> Floats:
    """NaN where a cell is not a point."""
    import shapely

    shapes = _parse_shapes(column)
    shapes[shapely.is_empty(shapes)] = None
    return np.column_stack([shapely.get_x(shapes), shapely.get_y(shapes)])


def lines_of(column: pl.Series) -> tuple[Ragged, Bools]:
    """The points of each cell, and the cells that hold something other than a line.

    A point is x and y, then its last further coordinate if it has any: a height or a time.
    """
    if holds_shapes(column):
        return _shape_lines(column)
    if column.dtype.is_nested():
        return _list_lines(column), np.zeros(len(column), bool)
    if holds_encoded_lines(column):
        return _encoded_lines(column)
    cells = without_geojson(column).str.replace_many([" ", "\xa0", "\n", "\r", "\t"], [""])
    whole = cells.str.starts_with("[[") & cells.str.ends_with("]]")
    if cells.str.starts_with("[[[").any():  # lines in several parts
        cells = cells.str.replace_all("]],[[", "],[", literal=True)
    inner = cells.str.strip_chars("[]").set(~whole, None).str.split("],[")
    listed = inner.explode(keep_nulls=False)
    width = 4 if listed.head(_SAMPLE).str.contains(",.*,").any() else 2
    x, y, *further = listed.str.split_exact(",", width - 1).struct.unnest()
    axes = [x, y, further[1].fill_null(further[0])] if further else [x, y]
    points = np.column_stack([numbers(axis, small=True).to_numpy() for axis in axes])
    sizes = inner.list.len().fill_null(0).to_numpy()
    unreadable = ~whole & ~cells.is_in(["[]", ""])
    return Ragged(starts_of(sizes), points), unreadable.fill_null(False).to_numpy()


def _sample(column: pl.Series) -> pl.Series:
    """The first filled cells, as text."""
    return text(column.drop_nulls().head(_SAMPLE))


def _mostly(holds: pl.Series) -> bool:
    return bool(2 * holds.sum() > len(holds))


def _encoded_lines(column: pl.Series) -> tuple[Ragged, Bools]:
    """Decode Google's polylines at five decimals. Those of six come out ten times too large."""
    import polyline

    cells = column.str.strip_chars().fill_null("")
    is_whole = cells.str.contains(_ENCODED)
    lines = [
        np.array(polyline.decode(cell), float).reshape(-1, 2) for cell in cells.set(~is_whole, "")
    ]
    sizes = np.array([len(line) for line in lines])
    return Ragged(starts_of(sizes), np.concatenate(lines)[:, ::-1]), (
        ~is_whole & (cells != "")
    ).to_numpy()


def _parse_shapes(column: pl.Series) -> Any:
    import shapely

    with np.errstate(invalid="ignore", over="ignore"):  # NaN coordinates are dealt with later
        if column.dtype == pl.Binary:
            return shapely.from_wkb(column.to_numpy(), on_invalid="ignore")
        return shapely.from_wkt(text(column).to_numpy(), on_invalid="ignore")


def _shape_lines(column: pl.Series) -> tuple[Ragged, Bools]:
    """Parse WKT or WKB lines. A line's parts are joined; the matcher cuts at the gaps."""
    import shapely

    shapes = _parse_shapes(column)
    is_line = np.isin(shapely.get_dimensions(shapes), (0, 1))
    shapes[~is_line] = None
    has_m = bool(shapely.has_m(shapes).any())
    has_z = not has_m and bool(shapely.has_z(shapes).any())
    points = shapely.get_coordinates(shapes, include_z=has_z, include_m=has_m)
    return Ragged(starts_of(shapely.get_num_coordinates(shapes)), points), ~is_line


def _list_lines(column: pl.Series) -> Ragged:
    try:
        lines = column.cast(pl.List(pl.List(pl.Float64)))
    except pl.exceptions.PolarsError as error:
        raise InputError("The column of lines must hold lists of [x, y] pairs.") from error
    sizes = lines.list.len().fill_null(0).to_numpy()
    pairs = lines.drop_nulls().explode()
    places = (0, 1, -1) if (pairs.list.len() > 2).any() else (0, 1)
    axes = [pairs.list.get(place, null_on_oob=True).to_numpy() for place in places]
    return Ragged(starts_of(sizes), np.column_stack(axes))
