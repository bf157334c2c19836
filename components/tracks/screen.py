"""The Tracks screen shows the grid, or the one cell that its URL names."""

from dataclasses import replace

from dash import Input, Output, dcc, html
from dash.development.base_component import Component

from ...core.workspace.track_query import TrackQuery
from ..shell.screen import Screen, View
from ..shell.wiring import clientside, workspace
from . import cell, grid
from .state import AUTHOR, DATASET, IMPORTED


def layout(view: View) -> Component:
    asked = replace(TrackQuery.from_params(view.params.items(multi=True)), dataset=view.dataset.id)
    query = workspace().tracks.spelled_out(asked)
    parts = cell.layout(view, query) if query.names_a_cell else grid.layout(view, query)
    stores = [dcc.Store(DATASET, data=query.dataset), dcc.Store(AUTHOR), dcc.Store(IMPORTED)]
    width, height = workspace().tracks.sketch(query.dataset).size
    return html.Div(
        [*parts, *stores], className="workbench tracks", style={"--aspect": f"{width / height:.4f}"}
    )


clientside("tracks.author", Output(AUTHOR, "data"), Input(DATASET, "data"))

SCREEN = Screen("Tracks", "tracks", layout, kinds=("tracks",))
