"""Write paths through a network as CSV, GeoJSON, GeoParquet, GPX or GeoPackage, in batches."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
import shapely
from pyproj import CRS

from ...arrays import Array, Longs, Ragged, starts_of
from ...errors import PathlensError
from ...parallel.ahead import one_ahead
from ...progress import report
from ...roads.network import RoadNetwork
from ...roads.trips import cut_at
from ..atomic import replacing
from ..tables.spreadsheets import flatten, write_csv

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

# A batch's lines then take some tens of megabytes, however long the paths are.
_EDGES_PER_BATCH = 250_000
_DECIMALS = 7  # of a degree: about a centimetre
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ZONED_TIMES = pl.selectors.datetime(time_zone="*")


@dataclass(frozen=True, eq=False)
class PathRows:
    table: pl.DataFrame  # a row per path
    paths: Ragged
    chosen: Longs  # those to write
    breaks: Ragged | None = None  # as in `MatchedTrips`


@dataclass(frozen=True, eq=False)
class PathPieces:
    """The geometry of some rows."""

    pieces: Ragged
    counts: Array  # how many of them each row has


@dataclass(frozen=True, eq=False)
class Layer:
    """A named table of paths, in one or more parts. It can be iterated only once."""

    name: str
    network: RoadNetwork
    parts: Iterable[PathRows]
    count: int  # of the rows chosen, or 0 if that is not known
    in_pieces: bool = False  # some path has several, so every row is a MultiLineString

    @property
    def geometry_type(self) -> str:
        return "MultiLineString" if self.in_pieces else "LineString"

    def batches(self) -> Iterator[tuple[pl.DataFrame, PathPieces]]:
        """Rows with their `edges` as text, and their lines. An empty part has one batch."""
        done = 0
        for part in self.parts:
            batch = np.cumsum(part.paths.sizes[part.chosen]) // _EDGES_PER_BATCH
            edges = free_name("edges", part.table.columns)
            for rows in np.split(part.chosen, np.flatnonzero(np.diff(batch)) + 1):
                report(f"Writing {self.name}", done, self.count)
                paths = part.paths.take(rows)
                text = join_texts(self.network.edge_ids, paths, " ").alias(edges)
                breaks = None if part.breaks is None else part.breaks.take(rows)
                counts = np.ones(len(rows), np.int64) if breaks is None else breaks.sizes + 1
                yield part.table[rows].hstack([text]), PathPieces(cut_at(paths, breaks), counts)
                done += len(rows)

    def wkb(self, lines: PathPieces) -> Any:
        from .wkb import linestring_wkb, multilinestring_wkb

        pieces = linestring_wkb(self.network, lines.pieces)
        return multilinestring_wkb(pieces, lines.counts) if self.in_pieces else pieces

    def shapes(self, lines: PathPieces) -> Array:
        return np.asarray(shapely.from_wkb(np.array(self.wkb(lines).to_pylist(), object)))

    def to_frame(self) -> "GeoDataFrame":
        from geopandas import GeoDataFrame

        tables, shapes = zip(*((t, self.shapes(p)) for t, p in self.batches()), strict=True)
        frame, name = pl.concat(tables).to_pandas(), _geometry_name(tables[0])
        frame[name] = np.concatenate(shapes)
        return GeoDataFrame(frame, geometry=name, crs=4326)


def _geometry_name(table: pl.DataFrame) -> str:
    return free_name("geometry", table.columns)


def free_name(name: str, taken: Iterable[str]) -> str:
    """Prefix the name until it differs from all those taken, in any letter case."""
    folded = {other.casefold() for other in taken}
    while name.casefold() in folded:
        name = f"pathlens_{name}"
    return name


def join_texts(texts: pl.Series, paths: Ragged, separator: str) -> pl.Series:
    """Join the texts of each path's edges. One long text is split, as that is faster."""
    if not len(paths):
        return texts.clear()
    picks = paths.values.astype(np.uint32)
    picks[paths.starts[1:] - 1] += len(texts)
    whole = pl.concat([texts + separator, texts + "\n"], rechunk=True).gather(picks).str.join("")
    return whole.str.split("\n").explode().head(len(paths))


def write_table(path: Path, layer: Layer) -> None:
    write_csv(one_ahead(table for table, _ in layer.batches()), path)


def write_wkt_table(path: Path, layer: Layer) -> None:
    def with_wkt(table: pl.DataFrame, lines: PathPieces) -> pl.DataFrame:
        wkt = shapely.to_wkt(layer.shapes(lines), rounding_precision=_DECIMALS)
        return table.hstack([pl.Series(_geometry_name(table), wkt.tolist(), pl.String)])

    write_csv((with_wkt(*batch) for batch in layer.batches()), path)


def write_geojson(path: Path, layer: Layer) -> None:
    """Write a feature for each row.

    The text is joined here because, on city trips, GDAL takes 11 times as long and shapely twice.
    """
    coordinates, separator = _Coordinates(layer.network), "\n"
    geometry = f',"geometry":{{"type":"{layer.geometry_type}","coordinates":['
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for table, lines in layer.batches():
            if len(table):
                properties = flatten(table).to_struct().struct.json_encode()
                points = coordinates.of(lines.pieces)
                if layer.in_pieces:
                    of_rows = Ragged(starts_of(lines.counts), np.arange(len(points)))
                    points = join_texts("[" + points + "]", of_rows, ",")
                features = (
                    '{"type":"Feature","properties":' + properties + geometry + points + "]}}"
                )
                file.write(separator + features.str.join(",\n").item())
                separator = ",\n"
        file.write("\n]}\n")


class _Coordinates:
    """Formats paths as GeoJSON coordinates. Each edge is formatted once, on first use."""

    def __init__(self, network: RoadNetwork) -> None:
        self._lines = network.lines
        self._place = np.full(len(network), -1, np.int32)  # in the two series
        self._firsts = self._onward = pl.Series(dtype=pl.String)

    def of(self, paths: Ragged) -> pl.Series:
        if len(new := np.unique(paths.values[self._place[paths.values] < 0])):
            self._add(new)
        placed = replace(paths, values=self._place[paths.values])
        return self._firsts[placed.firsts] + "," + join_texts(self._onward, placed, ",")

    def _add(self, edges: Array) -> None:
        self._place[edges] = len(self._firsts) + np.arange(len(edges))
        lines = self._lines.take(edges)
        lon, lat = (pl.Series(axis).round(_DECIMALS).cast(pl.String) for axis in lines.values.T)
        points = "[" + lon + "," + lat + "]"
        later = np.delete(np.arange(len(points)), lines.starts[:-1])
        onward = join_texts(points, Ragged(starts_of(lines.sizes - 1), later), ",")
        self._firsts = pl.concat([self._firsts, points[lines.starts[:-1]]], rechunk=True)
        self._onward = pl.concat([self._onward, onward], rechunk=True)


def write_geoparquet(path: Path, layer: Layer) -> None:
    import pyarrow.parquet as pq

    tables = (_to_arrow(layer, *batch) for batch in layer.batches())
    first = next(tables)
    column = {
        "encoding": "WKB",
        "geometry_types": [layer.geometry_type],
        "crs": CRS(4326).to_json_dict(),
    }
    name = first.column_names[-1]
    geo = json.dumps({"version": "1.1.0", "primary_column": name, "columns": {name: column}})
    schema = first.schema.with_metadata({"geo": geo})
    with (
        replacing(path) as temporary,
        temporary.open("wb") as file,
        pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=False) as writer,
    ):
        for table in chain([first], tables):
            writer.write_table(table)


def write_gpx(path: Path, layer: Layer) -> None:
    """Write a track for each row, with the row's `name`."""
    from pyogrio import raw

    tables, shapes = zip(*((t, layer.shapes(lines)) for t, lines in layer.batches()), strict=True)
    names = pl.concat(tables)["name"].str.replace_all(_NOT_XML, " ")
    raw.write(
        content := io.BytesIO(),
        shapely.to_wkb(shapely.transform(np.concatenate(shapes), lambda xy: xy.round(_DECIMALS))),
        [names.to_numpy()],
        ["name"],
        driver="GPX",
        geometry_type=layer.geometry_type,
        crs="EPSG:4326",
        dataset_options={"CREATOR": "pathlens"},
        layer_options={"FORCE_GPX_TRACK": "YES"},
    )
    with replacing(path) as temporary:
        temporary.write_bytes(content.getvalue())


def write_geopackage(path: Path, *layers: Layer) -> None:
    with replacing(path) as temporary:
        plain = temporary.with_name("layers.gpkg")  # GDAL reads meaning into names such as a!b
        try:
            for layer in layers:
                _add_layer(plain, layer)
        except RuntimeError as error:
            raise PathlensError(f"Cannot write {path}: {error}") from error
        plain.replace(temporary)


def _add_layer(path: Path, layer: Layer) -> None:
    """Add the layer as one stream, so that GDAL commits once and builds its index in bulk."""
    from pyarrow import RecordBatchReader
    from pyogrio import write_arrow

    def to_arrow(table: pl.DataFrame, lines: PathPieces) -> Any:
        # GeoPackage has UTC only, and GDAL would drop any other zone.
        table = flatten(table).with_columns(_ZONED_TIMES.dt.convert_time_zone("UTC"))
        table.columns = _distinct(table.columns)
        return _to_arrow(layer, table, lines)

    tables, stopped_by = starmap(to_arrow, layer.batches()), list[BaseException]()
    first = next(tables)

    def stream() -> Iterator[Any]:
        try:
            for table in chain([first], tables):
                yield from table.to_batches()
        except BaseException as error:  # GDAL would turn even Cancel into an error of its own
            stopped_by.append(error)

    *columns, geometry = first.column_names
    write_arrow(
        RecordBatchReader.from_batches(first.schema, stream()),
        path,
        layer=layer.name,
        driver="GPKG",
        geometry_name=geometry,
        geometry_type=layer.geometry_type,
        crs="EPSG:4326",
        layer_options={
            "FID": free_name("fid", columns),
            "GEOMETRY_NAME": free_name("geom", columns),
        },
    )
    if stopped_by:
        raise stopped_by[0]


def _distinct(names: Sequence[str]) -> list[str]:
    """Make the names differ in more than letter case: `a` and `A` become `a` and `A_`."""
    chosen: dict[str, str] = {}
    for name in names:
        while name.casefold() in chosen:
            name += "_"
        chosen[name.casefold()] = name
    return list(chosen.values())


def _to_arrow(layer: Layer, table: pl.DataFrame, lines: PathPieces) -> Any:
    """Convert the rows to Arrow, with their WKB as the last column."""
    arrow = table.to_arrow(compat_level=pl.CompatLevel.oldest())
    return arrow.append_column(_geometry_name(table), layer.wkb(lines))
