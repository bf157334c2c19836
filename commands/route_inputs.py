"""The trips that a command works on: from files, or from a dataset."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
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
    from ..core.roads.network import RoadNetwork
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
    loaded: float
    match_s: float = 0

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
    from ..core.routes.changes import renumbered
    from ..core.routes.names import route_names

    options.check_one_source(files, given)
    query = RouteQuery.from_params(params_with_areas(given))
    workspace, began = options.open_workspace(), time.perf_counter()
    if not files:
        service = workspace.routes
        network, loaded = service.data(query.dataset).network, time.perf_counter()
        query = _with_pins(query, network, given, service.solve)
        solve, facts = partial(service.solve, query), partial(service.report_facts, query)
        analysis, names = service.analysis(query), partial(service.names, query)
        yield ChosenTrips(workspace, query, analysis, solve, names, facts, began, loaded)
        return
    with opened_files(workspace, files, given) as (data, counts):
        loaded = time.perf_counter()
        analysis_with = cache(partial(RouteAnalysis, data, query.filter, cache=workspace.cache))

        def solution_of(asked: RouteQuery) -> "Solution":
            found = analysis_with(asked.settings).solve(asked.k, asked.capacity)
            return renumbered(found, asked.numbers)

        query = _with_pins(query, data.network, given, solution_of)
        yield ChosenTrips(
            workspace,
            query,
            analysis_with(query.settings),
            solve=partial(solution_of, query),
            names=lambda routes: route_names(data.network, routes, {}, query.line_names),
            report_facts=lambda: ReportFacts(filter=query.filter),
            began=began,
            loaded=loaded,
            match_s=counts.match_s,
        )


@contextmanager
def opened_files(
    workspace: "Workspace", files: tuple[Path, ...], given: dict[str, Any]
) -> Iterator[tuple["TripData", "ImportCounts"]]:
    from ..core.drawing.captions import counted
    from ..core.io.networks import read_network
    from ..core.workspace.importing.import_report import remarks_on_match
    from ..core.workspace.importing.loose_files import open_trips
    from ..core.workspace.store.datasets import count_reasons

    if not given["network"]:
        raise InputError("Give the road network of these trips with --network.")
    reading = options.read_options(given)
    roads = read_network(given["network"], reading)
    with open_trips(workspace, files, roads, reading) as (data, counts, of_roads):
        for note in (*of_roads.notes, *counts.understood.notes):
            notice(note)
        if counts.split:
            logs, trips = counted(counts.split, "log"), counts.split + counts.added
            notice(f"Splitting {logs} at stops gave {trips:,} trips.")
        tell_losses(counts.cut, count_reasons(counts.left_out))
        for remark in remarks_on_match(
            counts.error, counts.bridged, counts.wrong_way, counts.matched
        ):
            notice(remark)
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


def _with_pins(
    query: RouteQuery,
    network: "RoadNetwork",
    given: dict[str, Any],
    solve: Callable[[RouteQuery], "Solution"],
) -> RouteQuery:
    if not given["pin"]:
        return query
    from ..core.analysis.routes.pins import read_pins
    from ..core.workspace.routes import repinned

    added = read_pins(network, given["pin"], query.line_names)
    for note in added.notes:
        notice(note)
    pins = query.pins | added.names
    shows_routes = "k" in given  # the elbow does not, so it needs no numbers
    return repinned(network, query, pins, solve) if shows_routes else query.with_pins(pins)
