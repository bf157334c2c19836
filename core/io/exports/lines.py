"""Bus lines, their stops and their riders as tables and files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ...arrays import Ragged
from ...drawing.lines import LeftOut
from ...errors import InputError
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ...routes.lines.demand import Demand
from ...routes.lines.existing import ExistingNetwork
from ...routes.lines.figures import LineFigures, PlanFigures
from ...routes.lines.planner import Plan
from ...routes.lines.ridership import Ridership
from ..atomic import replacing
from ..trips.matched import END_COLUMNS
from . import layers
from .layers import Layer, PathRows, free_name

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

_DIRECTION_COLUMNS = {
    "line": pl.Int64,
    "name": pl.String,
    "direction": pl.String,
    "riders": pl.Int64,
    "line_riders": pl.Int64,
    "only_riders": pl.Int64,
    "length_m": pl.Float64,
    "running_min": pl.Float64,
    "stops": pl.Int64,
}
_STOP_COLUMNS = {
    "line": pl.Int64,
    "direction": pl.String,
    "stop": pl.Int64,
    "name": pl.String,
    "along_m": pl.Float64,
    "boardings": pl.Int64,
    "alightings": pl.Int64,
    "load": pl.Int64,
    "lon": pl.Float64,
    "lat": pl.Float64,
}


@dataclass(frozen=True, eq=False)
class LineExport:
    """The lines to export. What is a function here is computed only for formats that show it."""

    network: RoadNetwork
    plan: PlanFigures
    selected: Sequence[int]  # line numbers
    existing: ExistingNetwork
    time_zone: str
    trips: Callable[[], Iterable[MatchedTrips]]
    periods: Callable[[], pl.DataFrame]
    left_out: Callable[[], LeftOut]
    curve: Callable[[], Sequence[Plan]]  # from k = 0
    expected_share: Callable[[], float | None]

    def __post_init__(self) -> None:
        if unknown := [number for number in self.selected if number not in self.plan.by_number]:
            numbers = ", ".join(map(str, self.plan.by_number))
            raise InputError(f"There is no line {unknown[0]}. Choose from {numbers}.")

    @property
    def lines(self) -> list[LineFigures]:
        return [line for line in self.plan.lines if line.number in self.selected]

    def lines_layer(self) -> Layer:
        """A row for each direction."""
        rows = [
            (
                *(line.number, line.name, side, one.riders, line.riders, line.only_riders),
                *(one.length_m, one.running_s and round(one.running_s / 60, 1), len(one.stops)),
            )
            for line in self.lines
            for side, one in zip(line.direction_names, line.directions, strict=True)
        ]
        table = pl.DataFrame(rows, _DIRECTION_COLUMNS, orient="row")
        paths = Ragged.of(one.edges for line in self.lines for one in line.directions)
        return Layer(
            "lines", self.network, [PathRows(table, paths, np.arange(len(rows)))], len(rows)
        )

    def stops_table(self) -> pl.DataFrame:
        """A row for each stop of each direction. `load` is those on board as the bus leaves."""
        rows = [
            asdict(stop) | {"line": line.number, "direction": side, "stop": n, "load": load}
            for line in self.lines
            for side, one in zip(line.direction_names, line.directions, strict=True)
            for n, (stop, load) in enumerate(zip(one.stops, (*one.load, 0), strict=True), 1)
        ]
        return pl.DataFrame(rows, _STOP_COLUMNS)

    def stops_frame(self) -> "GeoDataFrame":
        from geopandas import GeoDataFrame, points_from_xy

        table = self.stops_table()
        places = points_from_xy(table["lon"], table["lat"])
        return GeoDataFrame(table.drop("lon", "lat").to_pandas(), geometry=places, crs=4326)

    def riders_tables(self) -> Iterator[pl.DataFrame]:
        """A row for every trip, with its own columns, its ends and the lines that it could ride."""
        courses = self.existing.courses(self.network)
        for trips in self.trips():
            demand = Demand.of(self.network, trips)
            ridership = Ridership(self.network, demand, self.plan.walk_m, courses)
            ends = np.hstack([trips.origins(self.network), trips.destinations(self.network)])
            ours = {
                **dict(zip(END_COLUMNS, ends.round(7).T, strict=True)),
                "too_long_to_walk": ridership.counter.can_ride,
                "rides": ridership.carried(list(self.plan.by_number.values())),
                "rides_existing": ridership.on_existing,
                **{f"line_{one.number}": ridership.on_line(one.line) for one in self.lines},
            }
            own = trips.table.columns
            columns = [pl.Series(free_name(n, own), c, nan_to_null=True) for n, c in ours.items()]
            yield trips.table.hstack(columns)


def write_geopackage(path: Path, export: LineExport) -> None:
    """With a layer of lines and one of stops."""
    with replacing(path) as temporary:
        plain = temporary.with_name("plan.gpkg")  # GDAL reads meaning into names such as a!b
        layers.write_geopackage(plain, export.lines_layer())
        export.stops_frame().to_file(plain, layer="stops", geometry_type="Point")
        plain.replace(temporary)
