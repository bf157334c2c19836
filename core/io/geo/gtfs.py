"""Today's network, from a GTFS feed or any file of lines."""

import os
from collections.abc import Sequence

import numpy as np
import polars as pl
from gtfs_parquet.parse import parse_gtfs_file

from ...arrays import Ragged, starts_of
from ...errors import InputError
from ...progress import report
from ...routes.lines.existing import ExistingNetwork
from ..sources import SourceFile, list_sources
from .geodata import Shapes, read_lines

_NEEDED = {
    "shapes.txt": ("shape_id", "shape_pt_lon", "shape_pt_lat", "shape_pt_sequence"),
    "stop_times.txt": ("trip_id", "stop_id", "stop_sequence"),
    "stops.txt": ("stop_id", "stop_lon", "stop_lat"),
    "trips.txt": ("route_id", "trip_id"),
    "routes.txt": ("route_id",),
}
_OPTIONAL = {
    "stops.txt": ("stop_name",),
    "trips.txt": ("shape_id",),
    "routes.txt": ("route_short_name", "route_long_name"),
}


def read_existing(source: "Shapes | ExistingNetwork") -> ExistingNetwork:
    """Each shape of a feed, or each line of a GIS file, is one direction of a line."""
    if isinstance(source, ExistingNetwork):
        return source
    report("Reading today's lines")
    files = list_sources(source) if isinstance(source, str | os.PathLike | Sequence) else []
    feeds: dict[str, dict[str, SourceFile]] = {}  # by the folder or archive that holds each
    for file in files:
        if (name := file.file_name.lower()) in _NEEDED:
            feeds.setdefault(file.name.rpartition("/")[0], {})[name] = file
    if feeds:
        return ExistingNetwork.join([_read_feed(name, feed) for name, feed in feeds.items()])
    names, lines = zip(*read_lines(source), strict=True)
    return ExistingNetwork(names, Ragged.of(lines, np.float64))


def is_feed(files: Sequence[SourceFile]) -> bool:
    """Whether these files, such as those of an archive, are a GTFS feed."""
    return {"routes.txt", "trips.txt"} <= {file.file_name.lower() for file in files}


def _read_feed(name: str, files: dict[str, SourceFile]) -> ExistingNetwork:
    """Trips that have no shape run straight from stop to stop."""
    shapes, trips = _table(files, "shapes.txt"), _table(files, "trips.txt")
    stops = _placed(_table(files, "stops.txt"), "stop_lon", "stop_lat")
    points = _placed(shapes, "shape_pt_lon", "shape_pt_lat").sort("shape_pt_sequence")
    shaped = points.group_by("shape_id").agg("lon", "lat")
    if trips["shape_id"].count():
        routes_of_shapes = trips.select("shape_id", "route_id").unique()
        shaped = shaped.join(routes_of_shapes, on="shape_id")
    else:
        shaped = shaped.with_columns(route_id="shape_id")
    unshaped = trips.join(shaped, on="shape_id", how="anti")
    directions = shaped.select("route_id", "lon", "lat")
    if len(unshaped):
        calls = _table(files, "stop_times.txt")
        directions = pl.concat([directions, _stop_patterns(unshaped, calls, stops)])
    directions = (
        directions.filter(pl.col("lon").list.len() > 1)
        .join(_route_names(_table(files, "routes.txt")), on="route_id", how="left")
        .select(pl.coalesce("name", "route_id", pl.lit("Line")), "lon", "lat")
        .sort("name", "lon", "lat")
    )
    if not len(directions):
        raise InputError(
            f"{name or 'The feed'} does not say where its lines run. A GTFS feed needs shapes.txt, "
            "or else trips.txt, stop_times.txt and stops.txt, with ids that agree."
        )
    lonlat = directions.select("lon", "lat").explode("lon", "lat").to_numpy(order="c")
    named = stops.drop_nulls("stop_name").sort("stop_id")
    return ExistingNetwork(
        tuple(directions["name"]),
        Ragged(starts_of(directions["lon"].list.len().to_numpy()), lonlat),
        tuple(named["stop_name"].str.strip_chars()),
        named.select("lon", "lat").to_numpy(order="c"),
    )


def _stop_patterns(trips: pl.DataFrame, calls: pl.DataFrame, stops: pl.DataFrame) -> pl.DataFrame:
    """Each route's distinct sequences of stops."""
    placed = calls.join(stops.unique("stop_id"), on="stop_id").sort("stop_sequence")
    by_trip = placed.group_by("trip_id").agg("lon", "lat")
    return trips.join(by_trip, on="trip_id").select("route_id", "lon", "lat").unique()


def _route_names(routes: pl.DataFrame) -> pl.DataFrame:
    parts = pl.col("route_short_name", "route_long_name").str.strip_chars().replace("", None)
    name = pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)
    return routes.select("route_id", name=name).unique("route_id", keep="first")


def _placed(table: pl.DataFrame, lon: str, lat: str) -> pl.DataFrame:
    """The rows that have a position. Some feeds write 0,0 for one that is unknown."""
    x, y = pl.col("lon"), pl.col("lat")
    is_known = (x.abs() <= 360) & (y.abs() <= 90) & ((x != 0) | (y != 0))
    return table.with_columns(lon=pl.col(lon).cast(float), lat=pl.col(lat).cast(float)).filter(
        is_known
    )


def _table(files: dict[str, SourceFile], name: str) -> pl.DataFrame:
    """The columns that matter, with no rows if the feed lacks the file."""
    needed, optional = _NEEDED[name], _OPTIONAL.get(name, ())
    content = files[name].text().strip() if name in files else ""
    try:
        table: pl.DataFrame = parse_gtfs_file((content or ",".join(needed)).encode(), name)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{files[name].name} is damaged ({cause}).") from error
    for column in needed:
        if column not in table.columns:
            raise InputError(f"{files[name].name} has no column {column}, which GTFS requires.")
        if name == "shapes.txt" and table[column].has_nulls():
            row = table[column].is_null().arg_true()[0] + 2
            raise InputError(f"{files[name].name} is damaged: row {row:,} has no usable {column}.")
    absent = [pl.lit(None, pl.String).alias(one) for one in optional if one not in table.columns]
    return table.with_columns(absent).select(*needed, *optional)
