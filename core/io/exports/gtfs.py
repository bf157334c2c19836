"""New lines as a GTFS feed."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from gtfs_parquet import Feed, write_gtfs

from ...drawing.palette import colour_of
from ...errors import InputError
from ...roads.network import RoadNetwork
from ...routes.lines.figures import (
    SECONDS_AT_STOP,
    DirectionFigures,
    LineFigures,
    seconds_to_stops,
)
from ..atomic import replacing
from .lines import LineExport

USUAL_M_PER_S = 6.0  # between stops, where no trip has a duration
FIRST_BUS, LAST_BUS = timedelta(hours=6), timedelta(hours=22)
_BUS = 3
_AGENCY, _URL = "Proposed lines", "https://example.org"  # GTFS requires an address
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def check_headway(minutes: float) -> None:
    if not 1 <= minutes <= 240:
        raise InputError("The headway is the minutes between two buses, from 1 to 240.")


def write_feed(path: Path, export: LineExport, headway_min: float) -> None:
    """Every line runs daily from `FIRST_BUS` to `LAST_BUS`, for a year from today."""
    network, lines = export.network, export.lines
    if not lines:
        raise InputError("There is no new line to put in a GTFS feed. Ask for at least one.")
    runs = [(line, side, one) for line in lines for side, one in enumerate(line.directions)]
    ids = [f"{line.number}-{side}" for line, side, _ in runs]
    calls = pl.concat(_calls(trip, one) for trip, (*_, one) in zip(ids, runs, strict=True))
    place = ["stop_name", "stop_lon", "stop_lat"]
    stops = calls.select(place).unique(maintain_order=True).with_row_index("stop_id", 1)
    first_day, last_day = date.today(), date.today() + timedelta(days=365)
    feed = Feed(
        agency=_row(
            agency_id="1", agency_name=_AGENCY, agency_url=_URL, agency_timezone=export.time_zone
        ),
        calendar=_row(
            service_id="daily", **dict.fromkeys(_DAYS, 1), start_date=first_day, end_date=last_day
        ),
        routes=pl.concat(map(_route, lines)),
        trips=pl.DataFrame(
            {
                "route_id": [line.number for line, *_ in runs],
                "service_id": "daily",
                "trip_id": ids,
                "trip_headsign": [_one_line(one.stops[-1].name) for *_, one in runs],
                "direction_id": [side for _, side, _ in runs],
                "shape_id": ids,
            }
        ),
        stops=stops,
        stop_times=calls.join(stops, on=place, maintain_order="left").drop(place),
        frequencies=pl.DataFrame({"trip_id": ids}).with_columns(
            start_time=FIRST_BUS, end_time=LAST_BUS, headway_secs=round(headway_min * 60)
        ),
        shapes=pl.concat(
            _shape(network, trip, one) for trip, (*_, one) in zip(ids, runs, strict=True)
        ),
    )
    with replacing(path) as temporary:
        write_gtfs(feed, temporary)


def _row(**cells: object) -> pl.DataFrame:
    return pl.DataFrame([cells])


def _one_line(name: str) -> str:
    return " ".join(name.split())


def _route(line: LineFigures) -> pl.DataFrame:
    return _row(
        route_id=line.number,
        agency_id="1",
        route_short_name=f"N{line.number}",
        route_long_name=_one_line(line.name),
        route_type=_BUS,
        route_color=colour_of(line.number - 1).removeprefix("#").upper(),
    )


def _calls(trip: str, direction: DirectionFigures) -> pl.DataFrame:
    stops = direction.stops
    along = np.array([stop.along_m for stop in stops])
    arrivals = np.array(direction.seconds_to_stop or seconds_to_stops(along / USUAL_M_PER_S))
    waits = np.r_[0, np.full(len(stops) - 2, SECONDS_AT_STOP), 0]
    arrival, departure = (
        [FIRST_BUS + timedelta(seconds=second) for second in seconds]
        for seconds in (arrivals, arrivals + waits)
    )
    return pl.DataFrame(
        {
            "trip_id": trip,
            "arrival_time": arrival,
            "departure_time": departure,
            "stop_sequence": range(1, len(stops) + 1),
            "shape_dist_traveled": along.round(2),
            "timepoint": 0,
            "stop_name": [_one_line(stop.name) for stop in stops],
            "stop_lon": [stop.lon for stop in stops],
            "stop_lat": [stop.lat for stop in stops],
        }
    )


def _shape(network: RoadNetwork, trip: str, direction: DirectionFigures) -> pl.DataFrame:
    edges = np.array(direction.edges)
    steps = np.hypot(*np.diff(network.flat_lines.take(edges).values, axis=0).T)
    lon, lat = network.lines.take(edges).values.round(7).T
    points = pl.DataFrame(
        {
            "shape_id": trip,
            "shape_pt_lat": lat,
            "shape_pt_lon": lon,
            "shape_dist_traveled": np.r_[0, np.cumsum(steps)].round(2),
        }
    )
    moved = points.unique("shape_dist_traveled", keep="first", maintain_order=True)
    return moved.with_row_index("shape_pt_sequence", 1)
