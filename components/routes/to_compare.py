"""The way from the run on the map to the Compare screen."""

from dash import Input, State

from ...core.workspace.params import Params
from ..compare.view import compare_link
from ..shell import address
from ..shell.wiring import callback
from .state import STUDY, K, query_of

BUTTON = "routes-compare"


@callback(
    Input(BUTTON, "n_clicks"), State(STUDY, "data"), State(K, "value"), prevent_initial_call=True
)
def open_compare(_: int, study: Params, k: int) -> None:
    address.go(compare_link(query_of(study, k).to_params()))
