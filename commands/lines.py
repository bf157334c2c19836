"""The command for bus lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError
from ..core.routes.lines.settings import DEFAULT_HEADWAY_MIN
from ..core.workspace.line_query import LineQuery
from . import options
from .options import PATH
from .route_inputs import area_files, choosing_trips, opened_files, params_with_areas
from .routes import common
from .terminal import notice, print_json, print_table, showing_progress

if TYPE_CHECKING:
    from ..core.io.exports.lines import LineExport
    from ..core.io.exports.report import ReportFacts
    from ..core.routes.lines.figures import LineFigures, PlanFigures
    from ..core.workspace import Workspace

_TABLES = ("stops", "periods", "riders")


@dataclass(frozen=True)
class _FoundLines:
    """The same for files and for a dataset, whose saved runs and names it then uses."""

    query: LineQuery
    export: "LineExport"
    report_facts: Callable[[], "ReportFacts"]


@click.command()
@options.query_flags(LineQuery, without=["existing"])
@click.option(
    "--existing",
    multiple=True,
    metavar="FILE",
    help="Today's lines: a GTFS feed, or a file of lines. Repeat to join several.",
)
@options.as_json
@click.option(
    "-o", "--output", type=PATH, help="geojson, zip (GTFS), gpkg, parquet, csv, gpx, png or html."
)
@click.option("--headway", type=float, help="Minutes between buses in GTFS [default: 15].")
@click.option("--stops", type=PATH, help="A CSV of the stops, with boardings and load.")
@click.option("--periods", type=PATH, help="A CSV of the riders in each period of the week.")
@click.option("--riders", type=PATH, help="A CSV of the trips and the lines that each could ride.")
@click.option(
    "--select", metavar="1,3", callback=options.numbers, help="Export these lines, by number."
)
@click.option("--save", metavar="NAME", help="Keep the result as a run of the dataset.")
@choosing_trips
@common
def lines(files: tuple[Path, ...], as_json: bool, **given: Any) -> None:
    """Find the k bus lines that the most trips could ride."""
    from ..core.drawing.lines import shortfall_line

    if given["k"] is None:
        raise InputError(
            "Give the number of new lines with -k. With 0, --existing is scored alone."
        )
    options.check_one_source(files, given)
    _check_outputs(files, given)
    query, workspace = LineQuery.from_params(params_with_areas(given)), options.open_workspace()
    with showing_progress(), _found_lines(workspace, query, files, given) as found:
        plan, expected = found.export.plan, found.export.expected_share()
        _write_outputs(found, given)
        if given["save"]:
            workspace.lines.save_run(given["save"], found.query)
    wanted = found.query.k + len(found.query.settings.pinned)
    if not query.edits and (shortfall := shortfall_line(plan, wanted)):
        notice(shortfall)
    (_print_json if as_json else _print_lines)(plan, expected)


@contextmanager
def _found_lines(
    workspace: "Workspace", query: LineQuery, files: tuple[Path, ...], given: dict[str, Any]
) -> Iterator[_FoundLines]:
    from ..core.analysis.lines.analysis import LineAnalysis
    from ..core.analysis.lines.pins import read_pinned_lines, with_names
    from ..core.analysis.routes.analysis import RouteAnalysis
    from ..core.io.exports.report import ReportFacts
    from ..core.io.geo.gtfs import read_existing
    from ..core.routes.lines.existing import ExistingNetwork
    from ..core.routes.settings import RouteSettings

    if not files:
        service = workspace.lines
        query = replace(query, existing=_kept_existing(workspace, query.dataset, given["existing"]))
        query = service.pin_file(query, *given["pin"])
        export = service.export(query, given["select"])
        yield _FoundLines(query, export, lambda: service.report_facts(query))
        return
    parts = [read_existing(source) for source in dict.fromkeys(given["existing"])]
    existing = ExistingNetwork.join(parts) if parts else ExistingNetwork()
    with opened_files(workspace, files, given) as (data, _):
        if len(parts) > 1:  # together they would pass if only one were of this city
            for part in parts:
                part.courses(data.network)
        trips = RouteAnalysis(data, query.filter, RouteSettings(), workspace.cache)
        pinned = read_pinned_lines(data.network, given["pin"])
        query = query.with_pins(pinned.lines)
        analysis = LineAnalysis(trips, query.settings, existing)
        export = analysis.export(
            with_names(data.network, analysis.solve(query.k, query.edits), pinned.names),
            query.k,
            lambda: analysis.expected_share(query.k, query.edits),
            given["select"],
        )
        yield _FoundLines(query, export, lambda: ReportFacts("Bus lines", filter=query.filter))


def _kept_existing(workspace: "Workspace", dataset: str, sources: tuple[str, ...]) -> str | None:
    """The id of the network that these files, or networks of the dataset, make together."""
    service = workspace.lines
    kept = [
        service.add_existing(dataset, Path(source)).id if Path(source).exists() else source
        for source in sources
    ]
    return service.join_existing(dataset, kept).id if kept else None


def _check_outputs(files: tuple[Path, ...], given: dict[str, Any]) -> None:
    from ..core.io.exports.routes import check_target

    existing = map(Path, given["existing"])
    inputs = (*files, *given["network"], *given["pin"], *existing, *area_files(given).values())
    output = given["output"]
    options.check_outputs(inputs, tables=[given[name] for name in _TABLES], others=[output])
    if not (output and output.suffix.lower() == ".zip"):
        options.refuse(given, ["headway"], "goes with a GTFS feed, as in -o lines.zip.")
    if not (output or given["stops"] or given["riders"]):
        options.refuse(given, ["select"], "goes with -o, --stops or --riders.")
    if output:
        from ..core.io.exports.report import ReportFacts

        check_target(output, _formats(ReportFacts(), given))


def _formats(facts: "ReportFacts", given: dict[str, Any]) -> dict[str, Any]:
    from ..core.io.exports.formats import line_formats

    headway = given["headway"]
    return line_formats(facts, DEFAULT_HEADWAY_MIN if headway is None else headway)


def _write_outputs(found: _FoundLines, given: dict[str, Any]) -> None:
    from ..core.io.exports.routes import write_export
    from ..core.io.tables.spreadsheets import write_csv

    export = found.export
    if path := given["output"]:
        write_export(path, export, _formats(found.report_facts(), given))
    if path := given["stops"]:
        write_csv(export.stops_table(), path)
    if path := given["periods"]:
        write_csv(export.periods(), path)
    if path := given["riders"]:
        write_csv(export.riders_tables(), path)


def _print_json(plan: "PlanFigures", expected: float | None) -> None:
    print_json(
        {
            "trips": plan.trips,
            "riders": plan.riders,
            "existing_riders": plan.existing_riders,
            "share": plan.share,
            "expected_share": expected,
            "walk_m": plan.walk_m,
            "lines": [_as_dict(line) for line in plan.lines],
        }
    )


def _as_dict(line: "LineFigures") -> dict[str, Any]:
    return {
        "number": line.number,
        "name": line.name,
        "loop": line.line.is_loop,
        "riders": line.riders,
        "only_riders": line.only_riders,
        "length_m": line.length_m,
        "riders_by_hour": line.riders_by_hour,
        "directions": [
            {
                "riders": one.riders,
                "length_m": one.length_m,
                "running_s": one.running_s,
                "load": one.load,
                "stops": list(map(asdict, one.stops)),
            }
            for one in line.directions
        ],
    }


def _print_lines(plan: "PlanFigures", expected: float | None) -> None:
    from ..core.drawing.lines import expected_line, headline, riders_line

    header = [">Line", "Name", "Shape", ">Riders", ">Only this line", ">Length (km)", ">Minutes"]
    rows = [
        (
            line.number,
            line.name,
            "loop" if line.line.is_loop else "two-way",
            f"{line.riders:,}",
            f"{line.only_riders:,}",
            f"{line.length_m / 1000:.1f}",
            "" if line.running_s is None else round(line.running_s / 60),
        )
        for line in plan.lines
    ]
    if rows:
        print_table(header, rows)
        click.echo()
    click.echo(f"{headline(plan)}. {riders_line(plan)}")
    if rows:
        click.echo(expected_line(expected))


COMMANDS = (lines,)
