"""Readers for the API. A source is a path, a list of paths, a DataFrame or a GeoDataFrame.

Keywords are the fields of `ReadOptions`. What is already read passes through unchanged.
"""

import warnings
from typing import Any

import polars as pl

from ..arrays import Ragged
from ..errors import InputError
from ..io import networks, tracks, trips
from ..io.options import ReadOptions
from ..roads.matching import match_trips
from ..roads.network import RoadNetwork
from ..roads.trips import GpsTrips, MatchedTrips
from ..tracks.tracks import Tracks
from ..workspace.store.datasets import count_reasons

# On another network hardly any path is connected, so a few tell.
_CHECKED_PATHS = 1000


def read_network(source: Any, **options: Any) -> RoadNetwork:
    """Roads from a file, a table or an OSMnx graph."""
    if isinstance(source, RoadNetwork):
        return source
    return networks.read_network(source, _options(options)).network


def read_trips(source: Any, network: Any = None, **options: Any) -> GpsTrips | MatchedTrips:
    """Raw or matched trips, also from MovingPandas. Matched ones need their network."""
    if isinstance(source, GpsTrips | MatchedTrips):
        return source
    roads = None if network is None else read_network(network, **options)
    file = trips.read_trips(source, roads, _options(options))
    _warn_of(file.rejected)
    return file.trips


def read_tracks(source: Any, **options: Any) -> Tracks:
    """A fixed camera's tracks."""
    if isinstance(source, Tracks):
        return source
    file = tracks.read_tracks(source, _options(options))
    _warn_of(file.rejected)
    return file.tracks


def match(
    source: Any, network: Any, *, scheduler: str | None = None, **options: Any
) -> MatchedTrips:
    """Trips as paths on the network. Those with no path are in the result's `set_aside`."""
    roads = read_network(network, **options)
    found = read_trips(source, roads, **options)
    if isinstance(found, GpsTrips):
        return match_trips(roads, found, scheduler=scheduler)
    _check_lie_on(roads, found.pieces)
    return found


def _check_lie_on(network: RoadNetwork, paths: Ragged) -> None:
    """Paths are positions in their own network, and compiled code checks no bounds."""
    sample = range(0, len(paths), len(paths) // _CHECKED_PATHS + 1)
    fit = paths.values.max(initial=0) < len(network)
    if not (fit and all(network.is_path(paths[row]) for row in sample)):
        raise InputError(
            "These trips were matched to another network. Give that one, or match the trips again."
        )


def _options(given: dict[str, Any]) -> ReadOptions:
    """Python users write crs=32629, a pyproj CRS, a ZoneInfo, or a position as a number."""
    plain: dict[str, Any] = {
        name: str(given[name]) for name in ("crs", "time_zone") if given.get(name)
    }
    for name in {"columns", "network_columns"} & given.keys():
        plain[name] = {role: "" if c is None else str(c) for role, c in given[name].items()}
    return ReadOptions(**given | plain)


def _warn_of(rejected: pl.DataFrame) -> None:
    if reasons := count_reasons(rejected):
        listed = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
        warnings.warn(f"Rows were set aside ({listed}).", stacklevel=3)
