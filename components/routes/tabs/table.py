"""A row for each route. Hover and selection are shared with the map; a double click renames."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from dash.development.base_component import Component

from ....core.drawing.captions import route_rows
from ....core.errors import InputError
from ....core.routes.solution import Solution
from ...shell.wiring import workspace
from ..frames import table
from ..frames.table import figure_column, name_column
from ..state import MAP, RENAMED, SHOWN, Shown, final_query, indices_of

GRID = "routes-table"

COLUMNS = [
    name_column("Route"),
    figure_column("trips", "Trips", ",", 66, "Trips for which it is the nearest route"),
    figure_column("share", "Share", ".1%", 52, "Its share of all trips"),
    figure_column("length_km", "km", ".1f", 42, "Its length"),
    figure_column("covers", "Covers", ".0%", 64, "How much of its trips’ distance lies on it"),
]


def layout() -> Component:
    return table.layout(GRID, MAP, COLUMNS)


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


table.renames_with(GRID, rename, SHOWN, RENAMED)
table.select_with(GRID, MAP)
