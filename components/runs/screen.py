"""The list of saved runs: starred ones first, then the newest."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ..shell.messages import empty_state
from ..shell.screen import Screen, View
from ..shell.wiring import workspace
from .card import RunCard


def layout(view: View) -> Component:
    datasets = {dataset.id: dataset for dataset in workspace().datasets.all()}
    if not (runs := workspace().runs.all()):
        text = (
            "“Save run” on Routes or Tracks, or “Keep” on Compare, puts a result here, "
            "with all that is needed to repeat it."
        )
        return empty_state("save", "No saved runs yet", text, dmc.Anchor("Find one", href="/"))
    hint = "Each keeps its result, so it reopens unchanged. Starred runs come first."
    cards = [RunCard("runs", run.id).layout(run, datasets[run.dataset]) for run in runs]
    heading = [html.H2(counted(len(runs), "saved run")), html.P(hint, className="hint")]
    return html.Div([html.Div(heading), *cards], className="runs")


SCREEN = Screen("Runs", "save", layout, keeps_dataset=True)
