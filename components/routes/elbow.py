"""The elbow plot and the k slider, as one control: the slider is the plot's x axis."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from ...core.analysis.routes.analysis import RouteAnalysis
from ...core.analysis.routes.elbow import suggested_k
from ...core.drawing.palette import ACCENT
from ...core.quality.indices import Validity
from ...core.routes.solution import Solution
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ..shell.wiring import callback, clientside, workspace
from ..widgets.charts import Figure, chart, figure
from ..widgets.controls.fields import Number
from ..widgets.controls.route_settings import slider_end
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from .state import ADVANCED, BASE_QUERY, SETTLED, K
from .tabs import quality

WATCH = JobWatch("routes", "elbow")
PLOT, GRAPH = "routes-elbow", "routes-elbow-graph"
SUGGEST, SUGGESTED = "routes-suggest", "routes-suggested"
BEYOND_END = "routes-beyond-end"  # changes when a suggestion takes k past the slider's end

HEIGHT = "100%"
# assets/routes/routes.css lines the slider up with these margins.
MARGIN = {"l": 36, "r": 14, "t": 6, "b": 0}


def layout(query: RouteQuery, max_k: int) -> Component:
    title = [
        html.Strong("Number of routes (k)"),
        html.Div("The curve is the detour per trip (EBD), in km", className="hint"),
    ]
    suggest = dmc.Button(id=SUGGEST, variant="light", size="compact-xs", display="none")
    slider = dmc.Slider(
        id=K,
        value=query.k,
        min=1,
        max=max_k,
        marks=_marks(max_k),
        disabled=query.capacity is not None,
        labelAlwaysOn=True,
        thumbLabel="Number of routes",
        size="sm",
    )
    return html.Div(
        [
            html.Div([html.Div(title), suggest], className="elbow-title"),
            html.Div([html.Div(id=PLOT), WATCH.layout()], className="elbow-plot"),
            slider,
            dcc.Store(SUGGESTED),
            dcc.Store(BEYOND_END),
        ],
        className="elbow",
    )


def _marks(max_k: int) -> list[dict[str, object]]:
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200) if max_k <= 7 * step)
    return [{"value": k, "label": str(k)} for k in sorted({1, *range(step, max_k + 1, step)})]


@callback(
    Output(K, "max"),
    Output(K, "marks"),
    Output(K, "disabled"),
    Input(ADVANCED.max_k, "value"),
    Input(ADVANCED.value, "data"),
    Input(BEYOND_END, "data"),
    State(K, "value"),
    prevent_initial_call=True,
)
def fit_slider(max_k: Number, advanced: Params, _: object, k: int) -> tuple[int, object, bool]:
    end = slider_end(max_k, k)
    return end, _marks(end), "capacity" in dict(advanced)


@callback(
    Output(WATCH.status, "data"),
    Output(PLOT, "children"),
    Output(SUGGESTED, "data"),
    Input(BASE_QUERY, "data"),
    Input(SETTLED, "data"),
    Input(K, "max"),
    Input(quality.CURVES, "value"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def draw(
    params: Params, settled: Params | None, max_k: int, indices: list[str], tick: Tick
) -> tuple[object, object, int | None]:
    """Draw the elbow point by point, starting once the map has its routes."""
    query = RouteQuery.from_params(params)
    if params != settled or query.capacity or query.updated_from:
        workspace().jobs.forget(tick["key"])
        return None, html.P(_why_no_curve(query), className="hint"), None
    analysis = workspace().routes.analysis(query)
    job = follow(
        tick, (analysis.key, max_k, bool(indices)), partial(_curve, analysis, max_k, indices)
    )
    status = status_of(job)
    curve, scores, suggested = job.result or (analysis.known_curve(max_k), [], None)
    plot = chart(_figure(curve, scores, indices, suggested, max_k), HEIGHT, id=GRAPH)
    return status, plot if len(curve) > 1 else None, suggested


def _why_no_curve(query: RouteQuery) -> str:
    if query.capacity:
        return "The capacity under Advanced decides k."
    return "Updated routes have no curve." if query.updated_from else ""


def _curve(
    analysis: RouteAnalysis, max_k: int, indices: Sequence[str]
) -> tuple[list[Solution], list[Validity], int]:
    curve = analysis.elbow(max_k)
    return curve, analysis.validity(curve) if indices else [], suggested_k(analysis)


def _figure(
    curve: list[Solution],
    scores: list[Validity],
    indices: Sequence[str],
    suggested: int | None,
    max_k: int,
) -> Figure:
    detours = [point.objective_m / point.trips / 1000 for point in curve]
    line = {
        "x0": 1,
        "y": detours,
        "customdata": [point.coverage for point in curve],
        "mode": "lines",
        "line": {"color": ACCENT, "width": 2},
        "hovertemplate": "k = %{x}: %{y:.2f} km, covers %{customdata:.0%}<extra></extra>",
    }
    traces = [line, *(_index_trace(name, scores) for name in indices if scores)]
    if suggested and suggested <= len(curve):
        ring = {"size": 9, "color": "white", "line": {"color": ACCENT, "width": 2}}
        point = {"x": [suggested], "y": [detours[suggested - 1]], "cliponaxis": False}
        traces.append({**point, "mode": "markers", "marker": ring, "hoverinfo": "skip"})
    return figure(
        traces,
        margin=MARGIN,
        hovermode="x",
        xaxis={"range": [1, max_k], "visible": False},
        yaxis={"nticks": 5, "ticklabelstandoff": 4},
        yaxis2={"overlaying": "y", "visible": False, "fixedrange": True, "range": [-0.1, 1.05]},
    )


def _index_trace(name: str, scores: list[Validity]) -> dict[str, Any]:
    """Indices differ in unit, so each is stretched to the plot's height. Hover gives values."""
    values = [score.values[name] for score in scores]
    known = [value for value in values if value is not None] or [0]
    low, span = min(known), float(np.ptp(known)) or 1
    return {
        "x0": 1,
        "y": [None if value is None else (value - low) / span for value in values],
        "yaxis": "y2",
        "customdata": values,
        "mode": "lines",
        "line": {"color": quality.COLOURS[name], "width": 1.5},
        "hovertemplate": f"{quality.TITLES[name]}: %{{customdata:,.3~r}}<extra></extra>",
    }


clientside(
    "routes.offerSuggestion",
    Output(SUGGEST, "children"),
    Output(SUGGEST, "display"),
    Input(SUGGESTED, "data"),
    prevent_initial_call=True,
)
clientside(
    "routes.takeSuggestion",
    Output(K, "value"),
    Output(BEYOND_END, "data"),
    Input(SUGGEST, "n_clicks"),
    State(SUGGESTED, "data"),
    State(K, "max"),
    prevent_initial_call=True,
)
clientside("routes.takePoint", Input(GRAPH, "clickData"), State(K, "id"), prevent_initial_call=True)
