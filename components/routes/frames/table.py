"""A table of routes or lines. It shares hover and selection with the map."""

from typing import Any

import dash_ag_grid as dag
from dash import Input, Output, State, html
from dash.development.base_component import Component

from ...shell.wiring import callback, clientside
from ...widgets.maps.road_map import RoadMap
from ...widgets.widget import attributes
from ..state import Rename, Shown

Column = dict[str, Any]

NUMBER = {
    "field": "number",
    "headerName": "#",
    "width": 44,
    "cellClass": "route-row-number",
    "cellStyle": {"function": "routeColour(params.data)"},
}


def name_column(title: str) -> Column:
    """A double click renames. A row with `pinned` or `is_leftover` says so before its name."""
    return {
        "field": "name",
        "headerName": title,
        "flex": 1,
        "editable": True,
        "wrapText": True,
        "tooltipField": "name",
        "cellClassRules": {
            "route-row-pinned": "params.data.pinned",
            "route-row-edited": "params.data.is_edited",
            "route-row-leftover": "params.data.is_leftover",
        },
    }


def figure_column(field: str, title: str, shape: str, width: int, hint: str) -> Column:
    text = f"params.value === null ? '–' : d3.format('{shape}')(params.value)"
    return {
        "field": field,
        "headerName": title,
        "headerTooltip": hint,
        "type": "numericColumn",
        "width": width,
        "valueFormatter": {"function": text},
    }


def layout(id: str, road_map: RoadMap, columns: list[Column]) -> Component:
    """Each row needs a `key`, a `number` and a `colour`."""
    grid = dag.AgGrid(
        id=id,
        columnDefs=[NUMBER, *columns],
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
            "context": {"selected": road_map.selected},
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
    return html.Div(grid, className="routes-table result", **attributes(data_rows_of=road_map.name))


def renames_with(id: str, rename: Rename, shown: str, renamed: str) -> None:
    """Save a name that is typed in the table, and tell the store `renamed`."""

    @callback(
        Output(renamed, "data"),
        Input(id, "cellValueChanged"),
        State(shown, "data"),
        prevent_initial_call=True,
    )
    def save(edits: list[dict[str, Any]], result: Shown | None) -> float:
        return rename(result, edits[-1]["data"]["key"], edits[-1]["data"]["name"] or "")


def select_with(id: str, road_map: RoadMap) -> None:
    """Keep the table's selection the same as the map's."""
    clientside(
        "routes.selectRows",
        Output(id, "selectedRows"),
        Input(road_map.selected, "data"),
        Input(id, "rowData"),
        State(id, "id"),
        prevent_initial_call=True,
    )
