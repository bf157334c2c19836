"""The simulated files that every feature is timed on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import shapely

from pathlens.core.arrays import Ragged
from pathlens.core.io.exports.routes import write_matches
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import MatchedTrips
from pathlens.core.routes.lines.settings import DEFAULT_MAX_LENGTH_M

from .simulate import gps_table, simulate_big_city, simulate_city, simulate_gps, simulate_trips
from .track_files import write_track_files

_TRIPS_PER_BATCH = 100_000


@dataclass(frozen=True)
class Size:
    trips: int
    tracks: int
    big_city: bool = False  # over 150,000 edges, and trips of over 200

    @property
    def longest_line_m(self) -> float:
        """A line must be about as long as the trips, or nobody rides it."""
        return 40_000 if self.big_city else DEFAULT_MAX_LENGTH_M


SIZES = {
    "small": Size(1_500, 200),
    "usual": Size(100_000, 2_000),
    "ten-times": Size(1_000_000, 20_000),
    "big-city": Size(50_000, 0, big_city=True),
}


def write_case(folder: Path, size: Size) -> None:
    """roads.csv, gps.csv, more.csv (1% more trips, matched) and the files of tracks."""
    if size.trips:
        _write_trips(folder, size)
    if size.tracks:
        write_track_files(folder, size.tracks)


def _write_trips(folder: Path, size: Size) -> None:
    count = size.trips + size.trips // 100
    if size.big_city:
        network, paths = simulate_big_city(count)
    else:
        paths = simulate_trips(network := simulate_city(), count)
    _write_network(folder / "roads.csv", network)
    _write_gps(folder / "gps.csv", network, paths.slice(0, size.trips))
    more = paths.slice(size.trips, count)
    ids = pl.DataFrame({"trip_id": [f"new{n}" for n in range(len(more))]})
    write_matches(folder / "more.csv", network, [MatchedTrips(ids, more, np.zeros(len(more)))])


def _write_network(path: Path, network: RoadNetwork) -> None:
    shapes = shapely.linestrings(network.lines.values, indices=network.lines.owners)
    columns = {"from": network.tail, "to": network.head, "name": network.names}
    pl.DataFrame(columns | {"geometry": shapely.to_wkt(shapes, 7).tolist()}).write_csv(path)


def _write_gps(path: Path, network: RoadNetwork, paths: Ragged) -> None:
    with path.open("wb") as file:
        for first in range(0, len(paths), _TRIPS_PER_BATCH):
            batch = paths.slice(first, first + _TRIPS_PER_BATCH)
            fixes = gps_table(simulate_gps(network, batch, seed=first))
            numbered = fixes.with_columns(pl.col("trip_id").cast(pl.Int64) + first)
            numbered.write_csv(file, include_header=not first)
