"""Geometry in a table's column, as points: JSON polylines, WKT, WKB and GIS features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from ...arrays import Bools, Floats, Ragged, starts_of
from ...errors import InputError
from ..sources import SourceFile
from ..tables.columns import numbers, text
from ..tables.table import Table, frame_table

GEOMETRY = "(geometry)"  # the column that holds a GIS file's shapes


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


def holds_points(column: pl.Series) -> bool:
    """Whether the cells are single points rather than lines."""
    if column.dtype == pl.Binary or _is_wkt(column):
        import shapely

        kinds = shapely.get_type_id(_parse_shapes(column))
        return bool((kinds == shapely.GeometryType.POINT).sum() > (kinds > 0).sum())
    return False


def points_of(column: pl.Series) -> Floats:
    """NaN where a cell is not a point."""
    import shapely

    shapes = _parse_shapes(column)
    shapes[shapely.is_empty(shapes)] = None
    return np.column_stack([shapely.get_x(shapes), shapely.get_y(shapes)])


def lines_of(column: pl.Series) -> tuple[Ragged, Bools]:
    """The points of each cell, and the cells that hold something other than a line."""
    if column.dtype == pl.Binary or _is_wkt(column):
        return _shape_lines(column)
    if column.dtype.is_nested():
        return _list_lines(column), np.zeros(len(column), bool)
    cells = text(column).str.replace_many([" ", "\n", "\r", "\t"], [""])
    whole = cells.str.starts_with("[[") & cells.str.ends_with("]]")
    inner = cells.str.strip_chars("[]").set(~whole, None).str.split("],[")
    pairs = inner.explode(keep_nulls=False).str.split_exact(",", 1).struct.unnest()
    points = np.column_stack([numbers(axis, small=True).to_numpy() for axis in pairs])
    sizes = inner.list.len().fill_null(0).to_numpy()
    return Ragged(starts_of(sizes), points), (~whole & ~cells.is_in(["[]", ""])).fill_null(
        False
    ).to_numpy()


def _is_wkt(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return False
    starts = column.drop_nulls().head(100).str.head(30)
    return bool(2 * starts.str.contains(r"(?i)^\s*(?:multi)?(?:point|line)").sum() > len(starts))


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
    lines = Ragged(starts_of(shapely.get_num_coordinates(shapes)), shapely.get_coordinates(shapes))
    return lines, ~is_line


def _list_lines(column: pl.Series) -> Ragged:
    try:
        lines = column.cast(pl.List(pl.List(pl.Float64)))
    except pl.exceptions.PolarsError as error:
        raise InputError("The column of lines must hold lists of [x, y] pairs.") from error
    sizes = lines.list.len().fill_null(0).to_numpy()
    pairs = lines.drop_nulls().explode()
    axes = [pairs.list.get(axis, null_on_oob=True).to_numpy() for axis in (0, 1)]
    return Ragged(starts_of(sizes), np.column_stack(axes))
