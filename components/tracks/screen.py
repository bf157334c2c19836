"""The Tracks screen shows the grid, or the cell or the step that its URL names."""

from dataclasses import replace

from dash import Input, Output, dcc, html
from dash.development.base_component import Component

from ...core.workspace.track_query import TrackQuery
from ..shell.screen import Screen, View
from ..shell.wiring import clientside, workspace
from . import cell, grid
from .counts import view as counts
from .guided import view as guided
from .state import AUTHOR, DATASET, IMPORTED, TIMED


def layout(view: View) -> Component:
    asked = replace(TrackQuery.from_params(view.params.items(multi=True)), dataset=view.dataset.id)
    query = workspace().tracks.spelled_out(asked)
    parts = _parts(view, query)
    stores = [dcc.Store(DATASET, data=query.dataset), *map(dcc.Store, (AUTHOR, IMPORTED, TIMED))]
    width, height = workspace().tracks.sketch(query.dataset).size
    return html.Div(
        [*parts, *stores], className="workbench tracks", style={"--aspect": f"{width / height:.4f}"}
    )


def _parts(view: View, query: TrackQuery) -> list[Component]:
    step = view.params.get("step", "")
    if step == "counts":
        return counts.layout(view, query)
    if step in guided.STEPS:
        return guided.layout(view, query, guided.STEPS[step])
    return cell.layout(view, query) if query.names_a_cell else grid.layout(view, query)


clientside("tracks.author", Output(AUTHOR, "data"), Input(DATASET, "data"))

SCREEN = Screen("Tracks", "tracks", layout, kinds=("tracks",))
