"""The Export menu. It takes the selected routes, or all of them when none is selected."""

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, html, set_props
from dash.development.base_component import Component

from ...core.errors import InputError
from ...core.io.exports.formats import route_formats
from ...core.io.exports.routes import ROUTE_FORMATS, TRIP_FORMATS
from ..shell.downloads import EXPORT, download_in_background
from ..shell.wiring import callback, clientside, workspace
from ..widgets.job_watch import Tick
from ..widgets.menu import menu
from .state import MAP, SHOWN, Shown, final_query, indices_of
from .tabs import table

SCOPE, TAKE_ALL = "routes-export-scope", "routes-export-all"

SECTIONS = {
    "Routes": {f"routes{suffix}": kind.title for suffix, kind in ROUTE_FORMATS.items()},
    "Their trips": {f"trips{suffix}": kind.title for suffix, kind in TRIP_FORMATS.items()},
    "To show others": {"map.png": "Map as PNG", "report.html": "Report as HTML"},
}


def layout() -> Component:
    # Naming a route selects it, so the button itself says when only a selection would be taken.
    label = html.Span("Export", id=SCOPE)
    take_all = dmc.MenuItem(
        "Export all routes instead",
        id=TAKE_ALL,
        closeMenuOnClick=False,
        c="var(--mantine-color-anchor)",
        display="none",
    )
    items = [take_all]
    for section, files in SECTIONS.items():
        items.append(dmc.MenuLabel(section))
        items += [_item(file, title) for file, title in files.items()]
    return menu("download", label, items)


def _item(file: str, title: str) -> Component:
    name = dmc.Text(file, size="xs", c="dimmed")
    item: Component = dmc.MenuItem(
        title, id={"export": file.replace(".", "/")}, rightSection=name, py=4
    )
    return item


clientside(
    "routes.sayScope",
    Output(SCOPE, "children"),
    Output(TAKE_ALL, "display"),
    Input(MAP.selected, "data"),
    Input(table.GRID, "rowData"),
    prevent_initial_call=True,
)
clientside(
    "routes.clear",
    Input(TAKE_ALL, "n_clicks"),
    State(MAP.selected, "id"),
    prevent_initial_call=True,
)


@callback(
    Input({"export": ALL}, "n_clicks"),
    State(EXPORT.tick, "data"),
    State(SHOWN, "data"),
    State(MAP.selected, "data"),
    prevent_initial_call=True,
)
def export(_: list[int], tick: Tick, shown: Shown | None, keys: list[int]) -> None:
    if (query := final_query(shown)) is None:
        raise InputError("Wait for the routes, then export them.")
    service, (stem, extension) = workspace().routes, ctx.triggered_id["export"].split("/")
    chosen = service.export(query, indices_of(service.solve(query), keys) or None)
    facts = service.report_facts(query)
    write = (TRIP_FORMATS if stem == "trips" else route_formats(facts))[f".{extension}"].write
    name = f"{facts.title} {stem}"
    started = download_in_background(tick, name, f".{extension}", lambda path: write(path, chosen))
    set_props(EXPORT.tick, {"data": started})
