"""GeoPackages and Shapefiles, the only formats that GDAL is asked to open.

GDAL picks its driver from a file's content, and some drivers follow links to other files and
servers. So it is shown only private copies of files that begin as these two formats must.
"""

import re
import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import polars as pl
import shapely

from ...errors import AmbiguousInputError, InputError
from ..formats import SHAPEFILE_PARTS
from ..sources import SourceFile, list_sources
from ..work_folders import work_folder
from .features import GeoFeatures

_SQLITE_START = b"SQLite format 3\0"
_SHAPEFILE_START = b"\0\0\x27\x0a"
_VIRTUAL_TABLES = "SELECT sql FROM sqlite_master WHERE type = 'table' AND rootpage = 0"
_SPATIAL_INDEX = re.compile(r'CREATE VIRTUAL TABLE ("[^"]+"|\w+) USING rtree\s*\([\w, ]*\)', re.I)


def read_geopackage(source: SourceFile, kind: str, layer: str | None, **_: object) -> GeoFeatures:
    _check_start(source, _SQLITE_START, "GeoPackage")
    with work_folder() as folder:
        copy = Path(folder, "copy.gpkg")
        source.copy_to(copy)
        # The latest edits of a file that is still open in a GIS lie beside it.
        if source.path and (edits := Path(f"{source.path}-wal")).is_file():
            shutil.copyfile(edits, f"{copy}-wal")
        with closing(sqlite3.connect(copy)) as database:
            virtual = database.execute(_VIRTUAL_TABLES).fetchall()
        if not all(_SPATIAL_INDEX.fullmatch(sql) for (sql,) in virtual):
            raise InputError(
                f"{source.name} has virtual tables, which can read other files. "
                "Save the layer in a GeoPackage of its own."
            )
        layer = _choose_layer(copy, source.name, kind, layer)
        return _read_layer("GeoPackage", copy, layer)


def read_shapefile(source: SourceFile, beside: Sequence[SourceFile], **_: object) -> GeoFeatures:
    _check_start(source, _SHAPEFILE_START, "Shapefile")
    parts = {part.suffix: part for part in _namesakes(source, beside)} | {".shp": source}
    if missing := [suffix for suffix in (".shx", ".dbf") if suffix not in parts]:
        raise InputError(
            f"{source.name} needs its {' and '.join(missing)} beside it. "
            "Give all the files of the Shapefile, or a zip of them."
        )
    with work_folder() as folder:
        for suffix in parts.keys() & {".shp", *SHAPEFILE_PARTS}:
            parts[suffix].copy_to(Path(folder, f"copy{suffix}"))
        return _read_layer("Shapefile", Path(folder, "copy.shp"), None)


def _namesakes(source: SourceFile, beside: Sequence[SourceFile]) -> list[SourceFile]:
    stem = source.name.rpartition(".")[0]
    found = [other for other in beside if other.name.rpartition(".")[0] == stem]
    for path in source.path.parent.iterdir() if source.path else ():
        if path.stem == source.stem and path.suffix.lower() in SHAPEFILE_PARTS:
            found += list_sources(path)
    return found


def _check_start(source: SourceFile, start: bytes, format: str) -> None:
    if source.head(len(start)) != start:
        raise InputError(f"{source.name} is named like a {format} but is not one.")


def _choose_layer(copy: Path, name: str, kind: str, layer: str | None) -> str:
    from pyogrio import list_layers

    layers = {title: shape for title, shape in list_layers(copy) if shape}
    if layer is not None and layer in layers:
        return layer
    fitting = [title for title, shape in layers.items() if kind in shape]
    fitting = fitting or [title for title, shape in layers.items() if shape == "Unknown"]
    if len(fitting or layers) != 1:
        raise AmbiguousInputError(
            f"{name} has no single layer of {kind} features (it has: {', '.join(layers)}). "
            "Save the layer to use in a file of its own."
        )
    return str(next(iter(fitting or layers)))


def _read_layer(format: str, copy: Path, layer: str | None) -> GeoFeatures:
    from pyogrio import raw

    # Arrow keeps integers exact beside empty cells, but only the plain reader straightens curves.
    about, _, wkb, _ = raw.read(copy, layer=layer, columns=[], force_2d=True)
    encoding = None if about["encoding"] == "UTF-8" else about["encoding"]
    _, columns = raw.read_arrow(copy, layer=layer, read_geometry=False, encoding=encoding)
    columns.validate(full=True)
    shapes = shapely.from_wkb(wkb, on_invalid="ignore")
    return GeoFeatures(format, pl.DataFrame(columns), shapes, about["crs"], layer)
