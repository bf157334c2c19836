"""The ways from the grid and from an open cell to the Compare screen."""

from dataclasses import replace

from dash import Input, State

from ...core.errors import InputError
from ...core.tracks.grouping.grid import most_different
from ...core.workspace.params import Params
from ...core.workspace.track_query import TrackQuery
from ..compare.view import compare_link
from ..shell import address
from ..shell.wiring import callback, workspace
from .state import DATASET, GRID_SETTINGS, SHOWN, shown_query

CELL, GRID = "tracks-compare", "tracks-grid-compare"
COMPARED_CELLS = 3


@callback(Input(CELL, "n_clicks"), State(SHOWN, "data"), prevent_initial_call=True)
def compare_cell(_: int, shown: Params | None) -> None:
    address.go(compare_link(shown_query(shown).to_params()))


@callback(
    Input(GRID, "n_clicks"),
    State(DATASET, "data"),
    State(GRID_SETTINGS.value, "data"),
    prevent_initial_call=True,
)
def compare_most_different(_: int, dataset: str, settings: Params) -> None:
    query = TrackQuery.from_params([("dataset", dataset), *settings])
    if not (cells := workspace().tracks.finished_cells(query)):
        raise InputError("Wait for the first cells, then compare them.")
    picked = most_different(cells, COMPARED_CELLS)
    queries = (replace(query, w=cell.w, alpha=cell.alpha) for cell in picked)
    address.go(compare_link(*(one.to_params() for one in queries)))
