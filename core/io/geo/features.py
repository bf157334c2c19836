"""A table with a shape for each row, whichever format it came from."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import shapely

from ...arrays import Array, Longs, Ragged, starts_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(frozen=True, eq=False)
class GeoFeatures:
    format: str
    table: pl.DataFrame  # a row per feature; has no columns where the features have none
    geometry: Array  # shapely objects; None where a feature has no geometry
    crs: str | None  # None where the file does not say
    layer: str | None = None


def features_of(frame: "GeoDataFrame") -> GeoFeatures:
    """Convert a GeoDataFrame. Values of mixed type, such as OSMnx's lists of names, become text."""
    plain = frame.drop(columns=frame.geometry.name)
    if any(frame.index.names):
        plain = plain.reset_index(drop=any(name in plain for name in frame.index.names))
    table = pl.DataFrame(
        column_of(str(name), values.where(values.notna(), None).tolist())
        if values.dtype == object
        else pl.from_pandas(values).alias(str(name))
        for name, values in plain.items()
    )
    crs = frame.crs.to_string() if frame.crs else None
    return GeoFeatures("GeoDataFrame", table, np.asarray(frame.geometry.array), crs)


def lines_of(geometry: Array) -> tuple[Ragged, Longs]:
    """The points of every line, and the feature that each is part of. Other shapes are left out."""
    parts, rows = shapely.get_parts(geometry, return_index=True)
    is_line = shapely.get_type_id(parts) == shapely.GeometryType.LINESTRING
    is_line &= ~shapely.is_empty(parts)
    sizes = shapely.get_num_coordinates(parts[is_line])
    return Ragged(starts_of(sizes), shapely.get_coordinates(parts[is_line])), rows[is_line]


def column_of(name: str, values: list[Any]) -> pl.Series:
    """Make a column. Values of one plain type keep it; any others become JSON text."""
    kinds = set(map(type, values)) - {type(None)}
    fits = kinds != {int} or max(map(abs, filter(None, values)), default=0) < 2**63
    if kinds in ({int}, {float}, {bool}, {str}) and fits:
        return pl.Series(name, values)
    texts = [
        value
        if value is None or isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, default=str)
        for value in values
    ]
    return pl.Series(name, texts, pl.String)
