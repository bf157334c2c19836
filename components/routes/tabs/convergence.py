"""How the run settled: its objective, and the trips that moved, by iteration."""

from dash import Input, Output, html
from dash.development.base_component import Component

from ....core.drawing.palette import ACCENT
from ...shell.wiring import callback, workspace
from ...widgets.charts import AXIS, chart, figure
from ..state import ON_TAB, Shown, final_query

PLOT = "routes-convergence"


def layout() -> Component:
    hint = "The line is the objective at each iteration; bars are trips that changed route."
    return html.Div([html.H3("Convergence"), html.P(hint, className="hint"), html.Div(id=PLOT)])


@callback(Output(PLOT, "children"), Input(ON_TAB["Advanced"], "data"), prevent_initial_call=True)
def draw(shown: Shown | None) -> Component | None:
    if (query := final_query(shown)) is None:
        return None
    if not (history := workspace().routes.solve(query).history):
        return html.P("This run had no iterations.", className="hint")
    moved = {
        "type": "bar",
        "x0": 1,
        "y": [step.moved for step in history],
        "marker": {"color": "rgba(130,140,160,0.35)"},
        "hovertemplate": "%{y:,} trips moved<extra></extra>",
    }
    objective = {
        "x0": 1,
        "y": [step.objective for step in history],
        "yaxis": "y2",
        "mode": "lines+markers",
        "line": {"color": ACCENT},
        "hovertemplate": "Objective %{y:,.0f}<extra></extra>",
    }
    plot = figure(
        [moved, objective],
        hovermode="x",
        margin={"l": 56, "r": 40, "t": 8, "b": 24},
        xaxis={"dtick": 1 + len(history) // 12},
        yaxis={"side": "right", "showgrid": False, "nticks": 4},
        yaxis2={**AXIS, "overlaying": "y", "side": "left", "nticks": 4, "tickmode": "auto"},
    )
    return chart(plot, 150)
