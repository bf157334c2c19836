"""Read features, lines or an area from any GIS file, with a clear error if it is damaged."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl
import shapely
from shapely.errors import ShapelyError

from ...arrays import Array, Floats
from ...errors import InputError
from ..formats import GIS_FILES, format_of, list_titles
from ..sources import Paths, SourceFile, list_sources
from ..tables.columns import text
from .coordinates import WGS84, to_lonlat
from .features import GeoFeatures, features_of, lines_of
from .geojson import parse_geojson

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

# Files, parsed GeoJSON or a GeoDataFrame.
Shapes: TypeAlias = "Paths | Mapping[str, Any] | GeoDataFrame"

_WIDEST_GAP_M = 250.0  # between parts of one line, such as where a roundabout is missing
_METRES_PER_DEGREE = 111_195
_LINE_NAMES = ("name", "route_name", "route_short_name", "route_long_name", "ref", "line", "route")


def read_features(
    file: Path | SourceFile,
    *,
    beside: Sequence[SourceFile] = (),
    kind: str = "LineString",
    layer: str | None = None,
) -> GeoFeatures:
    """Read a GIS file: the layer called `layer`, or else the only one with this `kind` of shape.

    `beside` holds the other files of its archive, among which a Shapefile finds its parts.
    """
    source = file if isinstance(file, SourceFile) else list_sources(file)[0]
    if not (format := format_of(source, GIS_FILES)):
        raise _not_geodata(source.name)
    with _explaining(source.name):
        features: GeoFeatures = format.read(source, beside=beside, kind=kind, layer=layer)
    return features


def read_lines(source: Shapes) -> list[tuple[str, Floats]]:
    """The name and (lon, lat) points of each line, such as a bus line.

    Parts of a feature that follow on from each other, even across a small gap, make one line.
    """
    features = _read_shapes(source, "LineString", "routes")
    shapes = _in_degrees(features)
    in_parts = shapely.get_num_geometries(shapes) > 1
    shapes[in_parts] = [_chained(shape) for shape in shapes[in_parts]]
    lines, rows = lines_of(shapes)
    if not len(lines):
        raise InputError("There is no line among the shapes. Give LineString features.")
    columns = {column.name.lower(): column for column in features.table}
    names = next((text(columns[name]) for name in _LINE_NAMES if name in columns), None)
    return [
        ((None if names is None else names[row]) or f"Line {row + 1}", line)
        for row, line in zip(rows.tolist(), lines, strict=True)
    ]


def read_area(source: Shapes) -> shapely.Polygon | shapely.MultiPolygon:
    """All the polygons as one shape, in (lon, lat). An outline that crosses itself is mended."""
    parts = shapely.get_parts(shapely.get_parts(_in_degrees(_read_shapes(source, "Polygon"))))
    polygons = parts[shapely.get_type_id(parts) == shapely.GeometryType.POLYGON]
    area = shapely.union_all(shapely.make_valid(polygons, method="structure", keep_collapsed=False))
    if area.is_empty or not isinstance(area, shapely.Polygon | shapely.MultiPolygon):
        raise InputError("There is no area among the shapes. Give a Polygon feature.")
    return area


def _read_shapes(source: Shapes, kind: str, layer: str | None = None) -> GeoFeatures:
    if isinstance(source, Mapping):
        with _explaining("The GeoJSON"):
            return parse_geojson(source, "the GeoJSON")
    if not isinstance(source, str | os.PathLike | Sequence):
        return features_of(source)
    files = list_sources(source)
    found = [file for file in files if format_of(file, GIS_FILES)]
    if not found:
        raise _not_geodata(files[0].name)
    if len(found) > 1:
        raise InputError(f"Give one file of shapes, not both {found[0].name} and {found[1].name}.")
    return read_features(found[0], beside=files, kind=kind, layer=layer)


def _in_degrees(features: GeoFeatures) -> Array:
    shapes = shapely.transform(features.geometry, lambda xy: to_lonlat(xy, features.crs or WGS84))
    if not (np.abs(shapely.get_coordinates(shapes)) <= (360, 90)).all():
        raise InputError("The shapes are not in longitude and latitude. Save them in WGS 84.")
    return shapes


def _chained(shape: shapely.Geometry) -> shapely.Geometry:
    """Join a line's parts, keeping their order if they already follow on from each other."""
    parts, _ = lines_of(np.array([shape]))
    if not len(parts):
        return shape
    if np.array_equal(parts.firsts[1:], parts.lasts[:-1]):
        return shapely.LineString(np.delete(parts.values, parts.starts[1:-1], axis=0))
    if (_metres_between(parts.lasts[:-1], parts.firsts[1:]) <= _WIDEST_GAP_M).all():
        return shapely.LineString(parts.values)
    merged, _ = lines_of(np.array([shapely.line_merge(shape)]))
    return shapely.MultiLineString(_gaps_closed(list(merged)))


def _gaps_closed(lines: list[Floats]) -> list[Floats]:
    """Join lines wherever one ends near the start of another, the narrowest gap first."""
    while len(lines) > 1:
        starts, ends = (np.array([line[place] for line in lines]) for place in (0, -1))
        gaps = _metres_between(ends[:, None], starts[None])
        np.fill_diagonal(gaps, np.inf)
        before, after = divmod(int(gaps.argmin()), len(lines))
        if gaps[before, after] > _WIDEST_GAP_M:
            break
        lines[before] = np.r_[lines[before], lines[after]]
        del lines[after]
    return lines


def _metres_between(these: Floats, those: Floats) -> Floats:
    """For (lon, lat) points that are near each other."""
    east, north = np.moveaxis(those - these, -1, 0) * _METRES_PER_DEGREE
    return np.asarray(np.hypot(east * np.cos(np.radians(these[..., 1])), north))


def _not_geodata(name: str) -> InputError:
    return InputError(f"{name} is not a {list_titles(GIS_FILES)} file.")


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        AttributeError,  # this and the next four: JSON of another shape than the format's
        ArithmeticError,
        LookupError,
        TypeError,
        ValueError,
        OSError,
        RuntimeError,  # GDAL's and PROJ's errors
        UnboundLocalError,  # pyogrio's, for a .prj that is not UTF-8
        ShapelyError,
        sqlite3.Error,
        pl.exceptions.PolarsError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise InputError(f"{name} is damaged, or not what its name says ({cause}).") from error
