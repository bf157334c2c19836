"""GeoJSON, read without GDAL: no link is followed, and ids and dates stay as they are written."""

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
import shapely

from ...errors import InputError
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
    return parse_geojson(json.loads(source.read()), source.name)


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
    geometry = np.array([_shape(feature.get("geometry")) for feature in features], object)
    return GeoFeatures("GeoJSON", table, geometry, _crs(document.get("crs"), name))


def _shape(geometry: dict[str, Any] | None) -> shapely.Geometry | None:
    if not geometry:
        return None
    if geometry["type"] == "LineString":
        points = _flat(geometry["coordinates"])
        return shapely.LineString(points * 2 if len(points) == 1 else points)  # a trip of one fix
    if geometry["type"] == "MultiLineString":
        geometry = geometry | {"coordinates": [_flat(line) for line in geometry["coordinates"]]}
    elif geometry["type"] == "Point":
        geometry = geometry | {"coordinates": geometry["coordinates"][:2]}
    return shapely.geometry.shape(geometry)


def _flat(positions: list[list[float]]) -> list[list[float]]:
    """Without heights and measures. A Unix time that ends every position is kept, as z."""
    if all(len(one) > 2 and isinstance(one[-1], int | float) for one in positions) and any(
        one[-1] > EARLIEST_UNIX_TIME for one in positions
    ):
        return [[*position[:2], position[-1]] for position in positions]
    return [position[:2] for position in positions]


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
