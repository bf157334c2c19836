"""Taking the lines elsewhere: to a file, to a saved run, or to Compare."""

from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl
from dash import Input, Output, State, ctx, html, set_props
from dash.development.base_component import Component

from ....core.drawing.captions import counted, filter_phrases
from ....core.errors import InputError
from ....core.io.exports.formats import line_formats
from ....core.io.exports.gtfs import check_headway
from ....core.io.exports.lines import LineExport
from ....core.io.tables.spreadsheets import write_csv
from ....core.routes.lines.settings import DEFAULT_HEADWAY_MIN
from ....core.workspace.params import Params
from ....core.workspace.store.runs import Run
from ...compare.view import compare_link
from ...shell import address
from ...shell.downloads import EXPORT, download_in_background
from ...shell.wiring import callback, workspace
from ...widgets.controls.fields import Number, number, number_input, refusal
from ...widgets.job_watch import Tick
from ...widgets.panel import compare_button
from ...widgets.save_run import SaveRun
from ..frames.export_menu import ExportMenu, chosen_file
from ..state import Shown
from . import periods, table
from .state import MAP, QUERY, SHOWN, query_to, selected_lines

MENU, FORM = ExportMenu("lines"), SaveRun("lines")
COMPARE, HEADWAY = "lines-compare", "lines-headway"

TABLES: dict[str, Callable[[LineExport], pl.DataFrame | Iterable[pl.DataFrame]]] = {
    "stops": LineExport.stops_table,
    "periods": lambda export: export.periods(),
    "trips": LineExport.riders_tables,
}
SECTIONS = {
    "Lines": {
        "gtfs.zip": "GTFS feed",
        "lines.geojson": "GeoJSON",
        "lines.gpkg": "GeoPackage",
        "lines.parquet": "GeoParquet",
        "lines.csv": "CSV",
        "lines.gpx": "GPX",
    },
    "Riders": {"stops.csv": "By stop", "periods.csv": "By period", "trips.csv": "By trip"},
    "To show others": {"map.png": "Map as PNG", "report.html": "Report as HTML"},
}


def layout() -> Component:
    headway = number_input(
        HEADWAY, "With a bus every", DEFAULT_HEADWAY_MIN, " min", placeholder="", persistence=True
    )
    menu = MENU.layout(SECTIONS, {"gtfs.zip": html.Div(headway, className="line-headway")})
    return html.Div([compare_button(COMPARE), FORM.layout(), menu], className="stage-actions")


MENU.takes_selection_of(MAP, table.GRID)


@callback(
    MENU.clicks,
    Input(periods.DOWNLOAD, "n_clicks"),
    State(EXPORT.tick, "data"),
    State(SHOWN, "data"),
    State(MAP.selected, "data"),
    State(HEADWAY, "value"),
    prevent_initial_call=True,
)
def export(
    _items: object, _clicks: int, tick: Tick, shown: Shown | None, keys: list[int], headway: Number
) -> None:
    service, query = workspace().lines, query_to("export", shown)
    stem, suffix = ("periods", ".csv") if ctx.triggered_id == periods.DOWNLOAD else chosen_file()
    numbers = [line.number for line in selected_lines(service.solve(query), keys)]
    chosen, facts = service.export(query, numbers or None), service.report_facts(query)
    formats = line_formats(facts, number(headway) or 0 if stem == "gtfs" else DEFAULT_HEADWAY_MIN)

    def write(path: Path) -> None:
        if stem in TABLES:
            write_csv(TABLES[stem](chosen), path)
        else:
            formats[suffix].write(path, chosen)

    started = download_in_background(tick, f"{facts.title} {stem}", suffix, write)
    set_props(EXPORT.tick, {"data": started})


@callback(Output(HEADWAY, "error"), Input(HEADWAY, "value"))
def mark_headway(minutes: Number) -> str | None:
    try:
        check_headway(number(minutes) or 0)
    except InputError as error:
        return refusal(error)
    return None


def save(name: str, shown: Shown | None) -> Run:
    service, query = workspace().lines, query_to("save", shown)
    size = counted(len(service.solve(query).lines), "bus line")
    return service.save_run(name or ", ".join([size, *filter_phrases(query.filter)[:3]]), query)


FORM.saves_with(save, SHOWN)


@callback(Input(COMPARE, "n_clicks"), State(QUERY, "data"), prevent_initial_call=True)
def open_compare(_: int, params: Params) -> None:
    address.go(compare_link(params))
