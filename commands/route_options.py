"""The options of `routes` and `elbow`, and the trips that they choose."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError
from ..core.routes.settings import CHOICES
from . import options
from .options import PATH, together
from .terminal import notice, tell_losses

if TYPE_CHECKING:
    from ..core.analysis.routes.analysis import RouteAnalysis
    from ..core.analysis.routes.trip_data import TripData
    from ..core.workspace import Workspace
    from ..core.workspace.importing.trip_reading import ImportCounts
    from ..core.workspace.route_query import RouteQuery

_AREAS = ("starts_in", "ends_in", "passes")
_WKT = re.compile(r"\s*(MULTI)?POLYGON[ Z]*\(", re.I)

choosing_trips = together(
    click.argument("files", nargs=-1, type=PATH, metavar="[TRIPS]..."),
    options.from_dataset,
    click.option("--revision", metavar="N", help="The dataset as it was after N imports."),
    click.option("--hours", metavar="7-10", help="Trips that start from 7:00 to 9:59, local time."),
    click.option("--weekdays", metavar="mon-fri"),
    click.option("--dates", metavar="FIRST..LAST", help="Such as 2024-03-01..2024-03-31."),
    click.option(
        "--trip-length", metavar="MIN..MAX", help="In metres; either end may be left out."
    ),
    click.option("--where", multiple=True, metavar="COLUMN=VALUE", help="Repeat to allow more."),
    click.option("--starts-in", metavar="AREA", help="A file of polygons, or WKT."),
    click.option("--ends-in", metavar="AREA"),
    click.option("--passes", metavar="AREA"),
)
choosing_method = together(
    *(click.option(f"--{name}", type=click.Choice(values)) for name, values in CHOICES.items()),
    click.option("--seed", metavar="S"),
    click.option("--min-length", metavar="M", help="The shortest route, in metres."),
    click.option("--max-length", metavar="M", help="The longest route, in metres."),
    click.option("--pin", multiple=True, type=PATH, help="Lines that stay; k more are found."),
    click.option("--pin-path", multiple=True, hidden=True),  # how a saved run states its pins
)


@dataclass(frozen=True)
class Chosen:
    workspace: "Workspace"
    query: "RouteQuery"
    analysis: "RouteAnalysis"
    began: float
    loaded: float
    match_s: float

    def seconds(self) -> dict[str, float]:
        spent = {
            "load": self.loaded - self.began - self.match_s,
            "match": self.match_s,
            "cluster": time.perf_counter() - self.loaded,
        }
        return {stage: round(seconds, 3) for stage, seconds in spent.items()}


@contextmanager
def chosen_trips(files: tuple[Path, ...], given: dict[str, Any]) -> Iterator[Chosen]:
    from ..core.analysis.routes.analysis import RouteAnalysis

    options.check_one_source(files, given)
    query, workspace, began = _query(given), options.open_workspace(), time.perf_counter()
    if not files:
        query = _with_pins(query, workspace.routes.data(query.dataset), given["pin"])
        yield Chosen(
            workspace, query, workspace.routes.analysis(query), began, time.perf_counter(), 0
        )
        return
    with opened_files(workspace, files, given) as (data, counts):
        query = _with_pins(query, data, given["pin"])
        analysis = RouteAnalysis(data, query.filter, query.settings, workspace.cache)
        yield Chosen(workspace, query, analysis, began, time.perf_counter(), counts.match_s)


@contextmanager
def opened_files(
    workspace: "Workspace", files: tuple[Path, ...], given: dict[str, Any]
) -> Iterator[tuple["TripData", "ImportCounts"]]:
    from ..core.drawing.captions import counted
    from ..core.io.networks import read_network
    from ..core.workspace.importing.loose_files import open_trips
    from ..core.workspace.store.datasets import count_reasons

    if not given["network"]:
        raise InputError("Give the road network of these trips with --network.")
    reading = options.read_options(given)
    roads = read_network(given["network"], reading)
    with open_trips(workspace, files, roads.network, reading) as (data, counts):
        for note in (*roads.understood.notes, *counts.understood.notes):
            notice(note)
        if counts.split:
            logs, trips = counted(counts.split, "log"), counts.split + counts.added
            notice(f"Splitting {logs} at stops gave {trips:,} trips.")
        tell_losses(counts.cut, count_reasons(counts.left_out))
        yield data, counts


def area_files(given: dict[str, Any]) -> dict[str, Path]:
    """The areas that are given as files, not as WKT."""
    return {name: Path(text) for name in _AREAS if (text := given[name]) and not _WKT.match(text)}


def _query(given: dict[str, Any]) -> "RouteQuery":
    from ..core.io.geo.geodata import read_area
    from ..core.workspace.route_query import RouteQuery

    areas = {name: read_area(file).wkt for name, file in area_files(given).items()}
    return RouteQuery.from_params(options.query_params(given | areas))


def _with_pins(query: "RouteQuery", data: "TripData", files: tuple[Path, ...]) -> "RouteQuery":
    from ..core.io.geo.geodata import read_lines
    from ..core.roads.matching import match_lines

    pinned = match_lines(data.network, [line for file in files for line in read_lines(file)])
    return replace(
        query, settings=replace(query.settings, pinned=(*query.settings.pinned, *pinned))
    )
