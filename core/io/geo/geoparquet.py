"""GeoParquet with WKB geometry.

`geopandas.read_parquet` is not used: it refuses a whole file for one trip of a single fix, and
importing it doubles the time to read a city's roads.
"""

import json

import polars as pl
import shapely

from ...errors import InputError
from ..sources import SourceFile
from ..tables.parquet import parquet_file
from .coordinates import WGS84
from .features import GeoFeatures


def read_geoparquet(source: SourceFile, **_: object) -> GeoFeatures:
    with parquet_file(source) as file:
        arrow, about = file.read(), json.loads(file.metadata.metadata[b"geo"])
    arrow.validate(full=True)
    name = about["primary_column"]
    if about["columns"][name]["encoding"] != "WKB":
        raise InputError(f"Save {source.name} with WKB geometry, which is GeoParquet's default.")
    crs = about["columns"][name].get("crs", WGS84)
    if isinstance(crs, dict):
        crs = "{authority}:{code}".format_map(crs["id"]) if "id" in crs else json.dumps(crs)
    shapes = shapely.from_wkb(arrow[name].to_pylist(), on_invalid="ignore")
    return GeoFeatures("GeoParquet", pl.DataFrame(arrow.drop_columns(name)), shapes, crs)
