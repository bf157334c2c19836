"""The API's readers. They all take the fields of `ReadOptions`, so one set of keywords serves."""

import warnings
from collections.abc import Mapping
from dataclasses import fields
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from ..arrays import Ragged
from ..errors import InputError
from ..io import networks, tracks, trips
from ..io.networks import NetworkFile
from ..io.on_roads import KEPT_ROADS_NOTE, WALKS_NOTE, read_on_roads
from ..io.options import ReadOptions, Understood
from ..roads.matching import match_trips
from ..roads.network import RoadNetwork
from ..roads.trips import GpsTrips, MatchedTrips
from ..tracks.tracks import Tracks
from ..workspace.store.datasets import count_reasons

Columns = Mapping[str, str | int | None]

# On another network hardly any path is connected, so a few tell.
_CHECKED_PATHS = 1000
_WALK_WARNINGS = {
    WALKS_NOTE: "The trips look like walks, so the roads were read for travel on foot. "
    'If they were driven, read the network with mode="car".',
    KEPT_ROADS_NOTE: "The trips look like walks, but this network has one-way roads. "
    'If they were walked, read it with mode="foot".',
}


def read_network(
    source: Any,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    crs: Any = None,
    time_zone: str | ZoneInfo | None = None,
    date_order: str | None = None,
    interval: float | None = None,
    network_columns: Columns | None = None,
    mode: str = "car",
    two_way: bool | None = None,
) -> RoadNetwork:
    """Read a road network.

    Parameters
    ----------
    source : path, list of paths, DataFrame, GeoDataFrame or OSMnx graph
        The roads. A network that is read already is returned as it is.
    crs : int, str or pyproj.CRS, optional
        Of coordinates that state none.
    network_columns : dict, optional
        The column for each role that is not recognised, such as ``{"id": "link"}``.
    mode : {"car", "bus", "bike", "foot"}, default="car"
        Whose rules apply to the roads.
    two_way : bool, optional
        Whether a road with no one-way rule can be travelled both ways.
    format, columns, time_zone, date_order, interval
        Not used here. See `read_trips`.

    Returns
    -------
    RoadNetwork
        Its length is its number of directed edges.

    Examples
    --------
    >>> from pathlens.core import read_network
    >>> read_network("data/demo/coquimbo-roads.parquet").time_zone
    'America/Santiago'
    """
    return _roads(source, _options(locals())).network


def read_trips(
    source: Any,
    network: Any = None,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    crs: Any = None,
    time_zone: str | ZoneInfo | None = None,
    date_order: str | None = None,
    interval: float | None = None,
    network_columns: Columns | None = None,
    mode: str | None = None,
    two_way: bool | None = None,
) -> GpsTrips | MatchedTrips:
    """Read raw or matched trips. A warning says if rows were set aside.

    Parameters
    ----------
    source : path, list of paths, DataFrame, GeoDataFrame or MovingPandas collection
        The trips. Those that are read already are returned as they are.
    network : optional
        The roads, in any form that `read_network` takes. Lists of edges need them.
    format : str, optional
        The file's format, if it is not recognised.
    columns : dict, optional
        The column for each role that is not recognised, by name or by position from 1, such as
        ``{"id": "taxi"}``.
    crs : int, str or pyproj.CRS, optional
        Of coordinates that state none.
    time_zone : str or ZoneInfo, optional
        Of times with no offset. By default, that of the data's place.
    date_order : {"day-first", "month-first"}, optional
        For dates that could be read both ways.
    interval : float, optional
        Seconds between the fixes of a polyline.
    network_columns, mode, two_way
        For the network. See `read_network`. With no `mode`, walks are matched as on foot.

    Returns
    -------
    GpsTrips or MatchedTrips
        Its `table` has a row for each trip, with the id and the file's own columns.

    Examples
    --------
    >>> import pandas as pd
    >>> from pathlens.core import read_trips
    >>> fixes = pd.DataFrame({"cab": "A", "lon": [-8.610, -8.611], "lat": [41.150, 41.151]})
    >>> read_trips(fixes, columns={"id": "cab"}).table["trip_id"].to_list()
    ['A']
    """
    options = _options(locals())
    if isinstance(source, GpsTrips | MatchedTrips):
        return source
    if network is None:
        file = trips.read_trips(source, None, options)
        _warn_of(file.rejected, stacklevel=3)
        return file.trips
    return _on_roads(source, network, options, stacklevel=3)[1]


def read_tracks(
    source: Any,
    *,
    format: str | None = None,
    columns: Columns | None = None,
    crs: Any = None,
    time_zone: str | ZoneInfo | None = None,
    date_order: str | None = None,
    interval: float | None = None,
    network_columns: Columns | None = None,
    mode: str = "car",
    two_way: bool | None = None,
) -> Tracks:
    """Read the tracks of a fixed camera. A warning says if rows were set aside.

    Parameters
    ----------
    source : path, list of paths or DataFrame
        The tracks. Those that are read already are returned as they are.
    format, columns, time_zone, date_order
        See `read_trips`.
    crs, interval, network_columns, mode, two_way
        Not used here.

    Returns
    -------
    Tracks
        With the `ids` and the `points` of the tracks.

    Examples
    --------
    >>> import pandas as pd
    >>> from pathlens.core import read_tracks
    >>> rows = pd.DataFrame({"track_id": 7, "frame": [1, 2], "x": [10, 14], "y": [50, 50]})
    >>> read_tracks(rows).ids.to_list()
    ['7']
    """
    if isinstance(source, Tracks):
        return source
    file = tracks.read_tracks(source, _options(locals()))
    _warn_of(file.rejected, stacklevel=3)
    return file.tracks


def match(
    source: Any,
    network: Any,
    *,
    scheduler: str | None = None,
    format: str | None = None,
    columns: Columns | None = None,
    crs: Any = None,
    time_zone: str | ZoneInfo | None = None,
    date_order: str | None = None,
    interval: float | None = None,
    network_columns: Columns | None = None,
    mode: str | None = None,
    two_way: bool | None = None,
) -> MatchedTrips:
    """Match GPS trips to the roads, so that each becomes a path of edges.

    Parameters
    ----------
    source, network
        In any form that `read_trips` and `read_network` take.
    scheduler : str, optional
        The address of a Dask scheduler to work on, or "local".
    format, columns, crs, time_zone, date_order, interval, network_columns, mode, two_way
        See `read_trips` and `read_network`.

    Returns
    -------
    MatchedTrips
        With a `table` and `paths`. Trips with no path are in `set_aside`, with the reason.

    Examples
    --------
    >>> from pathlens.core import match, read_network
    >>> network = read_network("data/demo/coquimbo-roads.parquet")
    >>> trips = match("data/demo/coquimbo-trips.parquet", network)
    >>> bool(network.is_path(trips.pieces[0]))
    True
    """
    return match_on_roads(source, network, _options(locals()), scheduler)[1]


def match_on_roads(
    source: Any, network: Any, options: ReadOptions, scheduler: str | None
) -> tuple[RoadNetwork, MatchedTrips]:
    """`match`, with the network that the paths belong to."""
    if isinstance(source, MatchedTrips):
        return _network_under(source.pieces, _roads(network, options)), source
    roads, found = _on_roads(source, network, options, stacklevel=4)
    if isinstance(found, GpsTrips):
        found = match_trips(roads, found, scheduler=scheduler)
    return roads, found


def _roads(source: Any, options: ReadOptions) -> NetworkFile:
    if isinstance(source, RoadNetwork):
        return NetworkFile(source, Understood("pathlens"), is_kept=not options.mode)
    return networks.read_network(source, options)


def _on_roads(
    source: Any, network: Any, options: ReadOptions, stacklevel: int
) -> tuple[RoadNetwork, GpsTrips | MatchedTrips]:
    roads, (file,) = read_on_roads(source, _roads(network, options), options)
    _warn_of(file.rejected, stacklevel + 1)
    for note in (*roads.understood.notes, *file.understood.notes):
        if note in _WALK_WARNINGS:
            warnings.warn(_WALK_WARNINGS[note], stacklevel=stacklevel)
    return roads.network, file.trips


def _network_under(paths: Ragged, roads: NetworkFile) -> RoadNetwork:
    """Paths are positions in their own network, and compiled code checks no bounds."""
    if _lie_on(roads.network, paths):
        return roads.network
    if roads.on_foot and _lie_on(walked := roads.on_foot().network, paths):
        return walked
    raise InputError(
        "These trips were matched to another network. Give that one, or match the trips again."
    )


def _lie_on(network: RoadNetwork, paths: Ragged) -> bool:
    sample = range(0, len(paths), len(paths) // _CHECKED_PATHS + 1)
    fit = paths.values.max(initial=0) < len(network)
    return bool(fit and all(network.is_path(paths[row]) for row in sample))


def _options(keywords: Mapping[str, Any]) -> ReadOptions:
    """A reader's keywords as options. A CRS, a ZoneInfo or a column's position becomes text."""
    given = {field.name: keywords[field.name] for field in fields(ReadOptions)}
    for name in ("crs", "time_zone"):
        given[name] = str(given[name]) if given[name] else None
    for name in ("columns", "network_columns"):
        given[name] = {role: "" if c is None else str(c) for role, c in (given[name] or {}).items()}
    return ReadOptions(**given)


def _warn_of(rejected: pl.DataFrame, stacklevel: int) -> None:
    if reasons := count_reasons(rejected):
        listed = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
        warnings.warn(f"Rows were set aside ({listed}).", stacklevel=stacklevel)
