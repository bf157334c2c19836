"""GeoJSON, read without GDAL: no link is followed, and ids and dates stay as they are written."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import msgspec
import numpy as np
import polars as pl
import shapely

from ...arrays import Floats
from ...errors import InputError
from ..parsed_files import parsed_once
from ..sources import SourceFile
from ..tables.times import EARLIEST_UNIX_TIME
from .coordinates import WGS84
from .features import GeoFeatures, column_of

_GEOJSON_START = re.compile(
    rb'[^{\[]*\{(?:\s*"(?:geometry|geometries|properties|coordinates|bbox|crs)"'
    rb'|[^{]*"(?:features"\s*:|type"\s*:\s*"(?:Feature|Geometry|Multi|Point|LineString|Polygon)))'
)
_NEXT_RECORD = re.compile(rb"\}\s*\n\s*\{")


def is_geojson(source: SourceFile) -> bool:
    """Whether a .json file is one GeoJSON object, and not records."""
    head = source.head(2**20)
    return bool(_GEOJSON_START.match(head)) and not _NEXT_RECORD.search(head)


def read_geojson(source: SourceFile, **_: object) -> GeoFeatures:
    features = _parse_file(source)
    return replace(features, geometry=features.geometry.copy())  # readers mend shapes in place


@parsed_once
def _parse_file(source: SourceFile) -> GeoFeatures:
    content = source.read()
    try:
        document = msgspec.json.decode(content)
    except msgspec.DecodeError:  # it is quicker, but takes no NaN and no byte-order mark
        document = json.loads(content)
    return parse_geojson(document, source.name)


def parse_geojson(document: Mapping[str, Any], name: str) -> GeoFeatures:
    if document["type"] == "FeatureCollection":
        features = document["features"]
    else:
        features = [document if document["type"] == "Feature" else {"geometry": document}]
    records = [
        ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
        for feature in features
    ]
    keys = dict.fromkeys(key for record in records for key in record)
    table = pl.DataFrame([column_of(key, [row.get(key) for row in records]) for key in keys])
    with np.errstate(invalid="ignore"):  # the readers set aside positions that are not numbers
        geometry = np.array([_shape(feature.get("geometry")) for feature in features], object)
    return GeoFeatures("GeoJSON", table, geometry, _crs(document.get("crs"), name))


def _shape(geometry: dict[str, Any] | None) -> shapely.Geometry | None:
    if not geometry:
        return None
    if geometry["type"] == "LineString":
        points = _flat(geometry["coordinates"])
        points = points[[0, 0]] if len(points) == 1 else points  # a trip of one fix
        return cast(shapely.LineString, shapely.linestrings(points))
    if geometry["type"] == "MultiLineString":
        geometry = geometry | {
            "coordinates": [_flat(line).tolist() for line in geometry["coordinates"]]
        }
    elif geometry["type"] == "Point":
        geometry = geometry | {"coordinates": geometry["coordinates"][:2]}
    return shapely.geometry.shape(geometry)


def _flat(positions: list[list[Any]]) -> Floats:
    """Without heights and measures. A Unix time that ends every position is kept, as z."""
    points = _as_rows(positions)
    is_timed = points.shape[1] > 2 and points[:, -1].max(initial=0) > EARLIEST_UNIX_TIME
    return points[:, [0, 1, -1]] if is_timed else points[:, :2]


def _as_rows(positions: list[list[Any]]) -> Floats:
    """Positions of unequal length, or with text, give x, y and their last number. Null is NaN."""
    with suppress(ValueError):
        if (points := np.array(positions)).ndim == 2 and points.dtype.kind in "if":
            return points.astype(float, copy=False)
    filled = (position or [None, None] for position in positions)
    rows = [(x, y, _last_number(more)) for x, y, *more in filled]
    return np.array(rows, float).reshape(-1, 3)


def _last_number(values: list[Any]) -> float:
    try:
        return float(values[-1])
    except (IndexError, TypeError, ValueError):
        return np.nan


def _crs(member: dict[str, Any] | None, file_name: str) -> str | None:
    name = str(member["properties"].get("name")) if member else "CRS84"
    if name.endswith("CRS84"):
        return WGS84 if member else None
    if code := re.search(r"EPSG\b.*\b(\d+)$", name, re.IGNORECASE):
        return f"EPSG:{code[1]}"
    raise InputError(
        f"The coordinate system of {file_name} is a link or an unknown name, and pathlens follows "
        "no links. Save the file in WGS 84, or with an EPSG code."
    )
