"""Routes, their trips and matched trips as tables and files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
import polars as pl

from ...arrays import Longs, Ragged
from ...drawing.captions import number_of
from ...errors import InputError
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ...routes.filters import TripCounts
from ...routes.lines.ridership import CorridorRiders
from ...routes.solution import UNSERVED, Membership, Solution
from ..trips.matched import END_COLUMNS, OFF_MAP_COLUMNS
from . import layers
from .layers import Layer, PathRows, free_name

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

Export = TypeVar("Export")


@dataclass(frozen=True, eq=False)
class RouteExport:
    """The routes to export. Their trips are loaded in parts, and only by formats that hold them."""

    network: RoadNetwork
    trips: Callable[[], Iterable[MatchedTrips]]
    membership_of: Callable[[MatchedTrips], Membership]
    density: Callable[[], Longs]  # trips on each edge
    solution: Solution
    names: Sequence[str]  # of every route in the solution
    selected: Sequence[int]  # indices into `solution.routes`
    counts: Callable[[], TripCounts]
    riders: Callable[[], CorridorRiders]
    time_zone: str = "UTC"

    def __post_init__(self) -> None:
        count = len(self.solution.routes)
        if unknown := [route for route in self.selected if not 0 <= route < count]:
            raise InputError(f"There is no route {unknown[0]}. Choose from 0 to {count - 1}.")

    def routes_frame(self) -> "GeoDataFrame":
        return self.routes_layer().to_frame()

    def trips_frame(self) -> "GeoDataFrame":
        return self.trips_layer().to_frame()

    def assignments(self) -> Iterator[pl.DataFrame]:
        """A row for every matched trip, selected or not. An unserved trip has no route."""
        return map(self._assignments_of, self.trips())

    def routes_layer(self) -> Layer:
        routes = self.solution.routes
        table = pl.DataFrame(
            {
                "route": np.arange(len(routes)),
                "number": np.array([number_of(route) for route in routes], np.int64),
                "name": pl.Series(self.names, dtype=pl.String),
                "trips": np.array([route.trips for route in routes], np.int64),
                "length_m": np.round([route.length_m for route in routes], 2),
                "travel_m": np.round([route.travel_m for route in routes], 2),
                "covered_m": np.round([route.covered_m for route in routes], 2),
                "pinned": np.array([route.pinned for route in routes], bool),
            }
        )
        paths = Ragged.of(route.edges for route in routes)
        rows = PathRows(table, paths, np.unique(self.selected).astype(np.int64))
        return Layer("routes", self.network, [rows], len(rows.chosen))

    def trips_layer(self) -> Layer:
        """The trips that belong to the selected routes."""
        known = [
            (part.is_timed, part.records is not None, part.breaks is not None)
            for part in self.trips()
        ]
        are_timed, have_fixes, are_cut = map(any, zip(*known, strict=True))
        parts = (self._members_among(part, are_timed, have_fixes, are_cut) for part in self.trips())
        count = sum(self.solution.routes[route].trips for route in set(self.selected))
        return Layer("trips", self.network, parts, count, are_cut)

    def _members_among(
        self, trips: MatchedTrips, with_times: bool, with_ends: bool, with_pieces: bool
    ) -> PathRows:
        _, route, distance = self._assignments_of(trips)
        ours = [route, pl.Series("route_name", self.names, pl.String).gather(route), distance]
        if with_times:
            ours.insert(0, _iso_times(pl.Series("start_time", trips.started, nan_to_null=True)))
        if with_times and with_ends:
            ours.append(_iso_times(pl.Series("end_time", trips.ended, nan_to_null=True)))
        if with_ends:
            ours += _ends(self.network, trips)
        if with_pieces:
            ours.append(pl.Series("pieces", trips.piece_counts))
        own = trips.table
        table = own.hstack([column.alias(free_name(column.name, own.columns)) for column in ours])
        members = np.isin(route.fill_null(UNSERVED).to_numpy(), self.selected)
        return PathRows(table, trips.paths, np.flatnonzero(members), trips.breaks)

    def _assignments_of(self, trips: MatchedTrips) -> pl.DataFrame:
        membership = self.membership_of(trips)
        return pl.DataFrame(
            {
                "trip_id": trips.table["trip_id"],
                "route": pl.Series(membership.route).replace(UNSERVED, None),
                "distance_m": membership.distance_m.round(2),
            }
        )


@dataclass(frozen=True)
class ExportFormat(Generic[Export]):
    title: str
    write: Callable[[Path, Export], None]


def _of(
    write: Callable[..., None], *parts: Callable[[RouteExport], Layer]
) -> Callable[[Path, RouteExport], None]:
    return lambda path, export: write(path, *(part(export) for part in parts))


_ROUTES, _TRIPS = RouteExport.routes_layer, RouteExport.trips_layer

ROUTE_FORMATS = {
    ".geojson": ExportFormat("GeoJSON", _of(layers.write_geojson, _ROUTES)),
    ".gpkg": ExportFormat("GeoPackage", _of(layers.write_geopackage, _ROUTES, _TRIPS)),
    ".parquet": ExportFormat("GeoParquet", _of(layers.write_geoparquet, _ROUTES)),
    ".csv": ExportFormat("CSV", _of(layers.write_wkt_table, _ROUTES)),
    ".gpx": ExportFormat("GPX", _of(layers.write_gpx, _ROUTES)),
}
TRIP_FORMATS = {
    ".csv": ExportFormat("CSV", _of(layers.write_table, _TRIPS)),
    ".parquet": ExportFormat("GeoParquet", _of(layers.write_geoparquet, _TRIPS)),
    ".geojson": ExportFormat("GeoJSON", _of(layers.write_geojson, _TRIPS)),
    ".gpkg": ExportFormat("GeoPackage", _of(layers.write_geopackage, _TRIPS)),
}


def check_target(path: Path, formats: Mapping[str, ExportFormat[Export]]) -> ExportFormat[Export]:
    """Return the format for the path's extension, or raise. Call it before long work."""
    if path.suffix.lower() not in formats:
        raise InputError(f"Cannot tell the format of {path.name}. End it in {', '.join(formats)}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return formats[path.suffix.lower()]


def write_export(path: Path, export: Export, formats: Mapping[str, ExportFormat[Export]]) -> None:
    check_target(path, formats).write(path, export)


def write_matches(path: Path, network: RoadNetwork, trips: Iterable[MatchedTrips]) -> None:
    """`trip_id,edges` as CSV, with a row for each piece of a trip that was cut."""
    layers.write_table(path, Layer("matched trips", network, map(_piece_rows, trips), 0))


def _piece_rows(trips: MatchedTrips) -> PathRows:
    ids = trips.table.select("trip_id")[np.repeat(np.arange(len(trips)), trips.piece_counts)]
    return PathRows(ids, trips.pieces, np.arange(len(ids)))


def _ends(network: RoadNetwork, trips: MatchedTrips) -> list[pl.Series]:
    places = np.hstack([trips.origins(network), trips.destinations(network)]).round(7)
    return [
        *(pl.Series(name, axis) for name, axis in zip(END_COLUMNS, places.T, strict=True)),
        pl.Series("driven_m", trips.driven_m(network).round(2)),
        *(pl.Series(name, trips.recorded[name].copy()) for name in OFF_MAP_COLUMNS),
    ]


def _iso_times(seconds: pl.Series) -> pl.Series:
    moments = (seconds * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
    return moments.dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
