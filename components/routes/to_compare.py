"""The way from the run on the map to the Compare screen."""

from dash import Input, State

from ...core.workspace.params import Params
from ..compare.view import compare_link
from ..shell import address
from ..shell.wiring import callback
from .state import BASE_QUERY, K, query_of

BUTTON = "routes-compare"


@callback(
    Input(BUTTON, "n_clicks"),
    State(BASE_QUERY, "data"),
    State(K, "value"),
    prevent_initial_call=True,
)
def open_compare(_: int, analysis: Params, k: int) -> None:
    address.go(compare_link(query_of(analysis, k).to_params()))
