"""A row for each new line. A double click renames it."""

import time
from typing import Any

from dash import html
from dash.development.base_component import Component

from ....core.drawing.palette import colour_of
from ....core.routes.lines.figures import PlanFigures
from ....core.workspace.line_query import LineQuery
from ...shell.wiring import workspace
from ..frames import table
from ..frames.table import figure_column, name_column
from ..state import Shown
from .state import MAP, RENAMED, SHOWN, key_of, query_to, selected_lines

GRID = "lines-table"

COLUMNS = [
    name_column("Line"),
    figure_column("riders", "Riders", ",", 66, "Trips that could ride it from door to door"),
    figure_column("only", "Only it", ",", 62, "Riders that no other line carries, new or today’s"),
    figure_column("length_km", "km", ".1f", 42, "Its length one way, or once round a loop"),
    figure_column("minutes", "min", ".0f", 52, "Its running time, from the trips’ own speeds"),
]


def layout() -> list[Component]:
    empty = html.P("No new line yet. Slide k, or draw one.", className="hint lines-empty")
    return [table.layout(GRID, MAP, COLUMNS), empty]


def rows(query: LineQuery, plan: PlanFigures, is_preview: bool) -> list[dict[str, Any]]:
    """A preview has counted only a sample, so its rows have no riders."""
    edited = {edit.number for edit in query.edits}
    return [
        {
            "key": key_of(line.number),
            "number": line.number,
            "colour": colour_of(key_of(line.number)),
            "name": line.name,
            "riders": None if is_preview else line.riders,
            "only": None if is_preview else line.only_riders,
            "length_km": line.length_m / 1000,
            "minutes": line.running_s and line.running_s / 60,
            "pinned": line.number in query.pinned_numbers,
            "is_edited": line.number in edited,
        }
        for line in plan.lines
    ]


def rename(shown: Shown | None, key: int, name: str) -> float:
    """Give the line its name, and return a new value for `RENAMED`."""
    service, query = workspace().lines, query_to("name", shown)
    for line in selected_lines(service.solve(query), [key]):
        service.rename(query.dataset, line.line, name)
    return time.time()


table.renames_with(GRID, rename, SHOWN, RENAMED)
table.select_with(GRID, MAP)
