"""Exporting the corridors and their trips."""

from dash import State, set_props
from dash.development.base_component import Component

from ...core.errors import InputError
from ...core.io.exports.formats import route_formats
from ...core.io.exports.routes import ROUTE_FORMATS, TRIP_FORMATS
from ..shell.downloads import EXPORT, download_in_background
from ..shell.wiring import callback, workspace
from ..widgets.job_watch import Tick
from .frames.export_menu import ExportMenu, chosen_file
from .state import MAP, SHOWN, Shown, final_query, indices_of
from .tabs import table

MENU = ExportMenu("routes")

SECTIONS = {
    "Routes": {f"routes{suffix}": kind.title for suffix, kind in ROUTE_FORMATS.items()},
    "Their trips": {f"trips{suffix}": kind.title for suffix, kind in TRIP_FORMATS.items()},
    "To show others": {"map.png": "Map as PNG", "report.html": "Report as HTML"},
}


def layout() -> Component:
    return MENU.layout(SECTIONS)


MENU.takes_selection_of(MAP, table.GRID)


@callback(
    MENU.clicks,
    State(EXPORT.tick, "data"),
    State(SHOWN, "data"),
    State(MAP.selected, "data"),
    prevent_initial_call=True,
)
def export(_: list[int], tick: Tick, shown: Shown | None, keys: list[int]) -> None:
    if (query := final_query(shown)) is None:
        raise InputError("Wait for the routes, then export them.")
    service, (stem, suffix) = workspace().routes, chosen_file()
    chosen = service.export(query, indices_of(service.solve(query), keys) or None)
    facts = service.report_facts(query)
    write = (TRIP_FORMATS if stem == "trips" else route_formats(facts))[suffix].write
    name = f"{facts.title} {stem}"
    started = download_in_background(tick, name, suffix, lambda path: write(path, chosen))
    set_props(EXPORT.tick, {"data": started})
