"""A row for each route. Hover and selection are shared with the map; a double click renames."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import dash_ag_grid as dag
from dash import Input, Output, State, html
from dash.development.base_component import Component

from ....core.drawing.captions import route_rows
from ....core.errors import InputError
from ....core.routes.solution import Solution
from ...shell.wiring import callback, clientside, workspace
from ...widgets.widget import attributes
from ..state import MAP, RENAMED, SHOWN, Shown, final_query, indices_of

GRID = "routes-table"


def _figure(field: str, title: str, shape: str, width: int, hint: str) -> dict[str, Any]:
    return {
        "field": field,
        "headerName": title,
        "headerTooltip": hint,
        "type": "numericColumn",
        "width": width,
        "valueFormatter": {"function": f"d3.format('{shape}')(params.value)"},
    }


COLUMNS = [
    {
        "field": "number",
        "headerName": "#",
        "width": 44,
        "cellClass": "route-row-number",
        "cellStyle": {"function": "routeColour(params.data)"},
    },
    {
        "field": "name",
        "headerName": "Route",
        "flex": 1,
        "editable": True,
        "wrapText": True,
        "tooltipField": "name",
        "cellClassRules": {"route-row-pinned": "params.data.pinned"},
    },
    _figure("trips", "Trips", ",", 66, "Trips that it serves"),
    _figure("share", "Share", ".1%", 52, "Its share of all trips"),
    _figure("length_km", "km", ".1f", 42, "Its length"),
    _figure("covers", "Covers", ".0%", 64, "How much of its trips’ distance lies on it"),
]


def layout() -> Component:
    grid = dag.AgGrid(
        id=GRID,
        columnDefs=COLUMNS,
        defaultColDef={"resizable": False, "suppressMovable": True, "minWidth": 30},
        getRowId="'' + params.data.key",
        eventListeners={
            "selectionChanged": ["routeRowsSelected(params)"],
            "cellClicked": ["routeCellClicked(params)"],
            "cellDoubleClicked": ["routeCellDoubleClicked(params)"],
        },
        dashGridOptions={
            "rowSelection": {
                "mode": "multiRow",
                "checkboxes": False,
                "headerCheckbox": False,
                "enableClickSelection": True,
            },
            "context": {"selected": MAP.selected},
            "rowHeight": 36,
            "headerHeight": 30,
            "animateRows": False,
            "ensureDomOrder": True,
            "suppressOverlays": ["loading", "noRows"],
            "stopEditingWhenCellsLoseFocus": True,
            "tooltipShowDelay": 500,
        },
        style={"height": "100%"},
    )
    return html.Div(grid, className="routes-table result", **attributes(data_rows_of=MAP.name))


def rows(solution: Solution, names: Sequence[str]) -> list[dict[str, Any]]:
    return [asdict(row) for row in route_rows(solution, names)]


def rename(shown: Shown | None, key: int, name: str) -> float:
    """Give the route its name, and return a new value for `RENAMED`."""
    if (query := final_query(shown)) is None:
        raise InputError("These routes are only a first picture. Name them once they are final.")
    service = workspace().routes
    solution = service.solve(query)
    for index in indices_of(solution, [key]):
        service.rename(query, solution.routes[index], name)
    return time.time()


@callback(
    Output(RENAMED, "data"),
    Input(GRID, "cellValueChanged"),
    State(SHOWN, "data"),
    prevent_initial_call=True,
)
def rename_in_table(edits: list[dict[str, Any]], shown: Shown | None) -> float:
    return rename(shown, edits[-1]["data"]["key"], edits[-1]["data"]["name"] or "")


clientside(
    "routes.selectRows",
    Output(GRID, "selectedRows"),
    Input(MAP.selected, "data"),
    Input(GRID, "rowData"),
    State(GRID, "id"),
    prevent_initial_call=True,
)
