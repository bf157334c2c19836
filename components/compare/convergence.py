"""How quickly the routes of each pane settled."""

from dash import Input, Output, html
from dash.development.base_component import Component

from ...core.workspace.compared import RouteResult
from ..shell.wiring import callback
from ..widgets.charts import chart, figure
from .state import MATCHED, PANE_COLOURS, PaneQueries, results_of
from .view import LETTERS

PLOT = "compare-convergence"


def layout() -> Component:
    return html.Div(id=PLOT, className="result")


@callback(Output(PLOT, "children"), Input(MATCHED, "data"), prevent_initial_call=True)
def draw(matched: PaneQueries | None) -> list[Component]:
    """Plot each objective relative to its last value, since they differ in unit and size."""
    lines = [
        {
            "name": letter,
            "x0": 1,
            "y": [step.objective / history[-1].objective - 1 for step in history],
            "customdata": [step.moved for step in history],
            "mode": "lines+markers",
            "line": {"color": PANE_COLOURS[LETTERS.index(letter)]},
            "hovertemplate": f"{letter}: %{{y:.2%}}, %{{customdata:,}} trips moved<extra></extra>",
        }
        for letter, result in results_of(matched).items()
        if isinstance(result, RouteResult)
        and len(history := result.solution.history) > 1
        and history[-1].objective
    ]
    if not lines:
        return []
    axes = {"xaxis": {"tickformat": "d", "tick0": 1}, "yaxis": {"tickformat": "~%", "nticks": 4}}
    legend = {"orientation": "h", "x": 1, "y": 1, "xanchor": "right", "yanchor": "top"}
    hint = "The objective at each iteration, above where it ended."
    plot = figure(lines, hovermode="x", showlegend=True, legend=legend, **axes)
    return [html.H3("Convergence"), html.P(hint, className="hint"), chart(plot, 150)]
