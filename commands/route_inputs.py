"""The trips that a command works on: from files, or from a dataset."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError
from ..core.workspace.route_query import RouteQuery
from . import options
from .options import PATH
from .terminal import notice, tell_losses

if TYPE_CHECKING:
    from ..core.analysis.routes.analysis import RouteAnalysis
    from ..core.analysis.routes.trip_data import TripData
    from ..core.io.exports.report import ReportFacts
    from ..core.routes.solution import Route, Solution
    from ..core.workspace import Workspace
    from ..core.workspace.importing.trip_reading import ImportCounts

_AREAS = ("starts_in", "ends_in", "passes", "keep_out")
_WKT = re.compile(r"\s*(MULTI)?POLYGON[ Z]*\(", re.I)

choosing_trips = options.together(
    click.argument("files", nargs=-1, type=PATH, metavar="[TRIPS]..."),
    click.option("--pin", multiple=True, type=PATH, help="Lines that stay; k more are found."),
)


@dataclass(frozen=True)
class ChosenTrips:
    """Trips from files or a dataset. For a dataset, saved runs and route names are used."""

    workspace: "Workspace"
    query: RouteQuery
    analysis: "RouteAnalysis"
    solve: Callable[[], "Solution"]
    names: Callable[[Sequence["Route"]], list[str]]
    report_facts: Callable[[], "ReportFacts"]
    began: float
    match_s: float = 0
    loaded: float = field(default_factory=time.perf_counter)

    def seconds(self) -> dict[str, float]:
        spent = {
            "load": self.loaded - self.began - self.match_s,
            "match": self.match_s,
            "cluster": time.perf_counter() - self.loaded,
        }
        return {stage: round(seconds, 3) for stage, seconds in spent.items()}


@contextmanager
def chosen_trips(files: tuple[Path, ...], given: dict[str, Any]) -> Iterator[ChosenTrips]:
    from ..core.analysis.routes.analysis import RouteAnalysis
    from ..core.io.exports.report import ReportFacts
    from ..core.routes.names import route_names

    options.check_one_source(files, given)
    query = RouteQuery.from_params(params_with_areas(given))
    workspace, began = options.open_workspace(), time.perf_counter()
    if not files:
        service = workspace.routes
        query = _with_pins(query, service.data(query.dataset), given["pin"])
        solve, facts = partial(service.solve, query), partial(service.report_facts, query)
        names = partial(service.names, query.dataset)
        yield ChosenTrips(workspace, query, service.analysis(query), solve, names, facts, began)
        return
    with opened_files(workspace, files, given) as (data, counts):
        query = _with_pins(query, data, given["pin"])
        analysis = RouteAnalysis(data, query.filter, query.settings, workspace.cache)
        yield ChosenTrips(
            workspace,
            query,
            analysis,
            solve=lambda: analysis.solve(query.k, query.capacity),
            names=lambda routes: route_names(data.network, routes, {}),
            report_facts=lambda: ReportFacts(filter=query.filter),
            began=began,
            match_s=counts.match_s,
        )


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
    return {
        name: Path(text) for name in _AREAS if (text := given.get(name)) and not _WKT.match(text)
    }


def params_with_areas(given: dict[str, Any]) -> list[tuple[str, str]]:
    """The options as a query's params, with the files of areas read."""
    from ..core.io.geo.geodata import read_area

    areas = {name: read_area(file).wkt for name, file in area_files(given).items()}
    return options.query_params(given | areas)


def _with_pins(query: RouteQuery, data: "TripData", files: tuple[Path, ...]) -> RouteQuery:
    from ..core.io.geo.geodata import read_lines
    from ..core.roads.matching import match_lines

    pinned = match_lines(data.network, [line for file in files for line in read_lines(file)])
    return replace(
        query, settings=replace(query.settings, pinned=(*query.settings.pinned, *pinned))
    )
