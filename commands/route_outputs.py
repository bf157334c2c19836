"""The files that `pathlens routes` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .options import check_outputs, refuse
from .route_inputs import ChosenTrips, area_files

if TYPE_CHECKING:
    from ..core.routes.solution import Solution

_OUTPUTS = ("output", "assignments", "trips_output")


def check_route_outputs(files: tuple[Path, ...], given: dict[str, Any]) -> None:
    from ..core.io.exports.routes import TRIP_FORMATS, check_target

    inputs = (*files, *given["network"], *given["pin"], *area_files(given).values())
    exports = (given["output"], given["trips_output"])
    check_outputs(inputs, tables=[given["assignments"]], others=exports)
    if not any(exports):
        refuse(given, ["select"], "goes with -o or --trips-output.")
    if given["trips_output"]:
        check_target(given["trips_output"], TRIP_FORMATS)
    if given["output"]:
        from ..core.io.exports.formats import route_formats
        from ..core.io.exports.report import ReportFacts

        check_target(given["output"], route_formats(ReportFacts()))


def write_outputs(
    chosen: ChosenTrips, solution: "Solution", names: Sequence[str], given: dict[str, Any]
) -> None:
    if not any(given[name] for name in _OUTPUTS):
        return
    from ..core.io.exports.formats import route_formats
    from ..core.io.exports.routes import TRIP_FORMATS, write_export
    from ..core.io.tables.spreadsheets import write_csv

    export = chosen.analysis.export(solution, names, given["select"])
    if path := given["output"]:
        write_export(path, export, route_formats(chosen.report_facts()))
    if path := given["trips_output"]:
        write_export(path, export, TRIP_FORMATS)
    if path := given["assignments"]:
        write_csv(export.assignments(), path)
