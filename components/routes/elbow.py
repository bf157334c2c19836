"""The elbow plot and the k slider, as one control: the slider is the plot's x axis."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from dash import Input, Output, State, html
from dash.development.base_component import Component

from ...core.analysis.routes.analysis import RouteAnalysis
from ...core.analysis.routes.elbow import suggested_k
from ...core.quality.indices import Validity
from ...core.routes.solution import Solution
from ...core.workspace.jobs import Job
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ..shell.wiring import callback, workspace
from ..widgets.controls.fields import Number
from ..widgets.controls.route_settings import slider_end
from ..widgets.job_watch import PATIENCE_S, Tick, follow, status_of
from ..widgets.route_search import ROUTE_GLIMPSES
from .frames.k_control import marks
from .state import ADVANCED, BASE_QUERY, K_CONTROL, MAP, SETTLED, K
from .tabs import quality

WATCH = K_CONTROL.watch
STATE = [State(WATCH.tick, "data"), State(K, "max"), State(quality.CURVES, "value")]

Curve = tuple[list[Solution], list[Validity], int]  # and the k to suggest


def layout(query: RouteQuery, max_k: int) -> Component:
    hint, is_off = "The curve is the detour per trip (EBD), in km", query.capacity is not None
    leads = MAP.follows(ROUTE_GLIMPSES, BASE_QUERY)
    return K_CONTROL.layout("Number of routes", hint, query.k, (1, max_k), leads, is_off=is_off)


@callback(
    Output(K, "max"),
    Output(K, "marks"),
    Output(K, "disabled"),
    Input(ADVANCED.max_k, "value"),
    Input(ADVANCED.value, "data"),
    Input(K_CONTROL.beyond_end, "data"),
    State(K, "value"),
    prevent_initial_call=True,
)
def fit_slider(max_k: Number, advanced: Params, _: object, k: int) -> tuple[int, object, bool]:
    end = slider_end(max_k, k)
    return end, marks((1, end)), "capacity" in dict(advanced)


@callback(
    Output(WATCH.status, "data"),
    Output(K_CONTROL.plot, "children"),
    Output(K_CONTROL.suggested, "data"),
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
    if params != settled or _why_no_curve(query):
        workspace().jobs.forget(tick["key"])
        return None, html.P(_why_no_curve(query), className="hint"), None
    analysis = workspace().routes.analysis(query)
    job = _follow(tick, analysis, max_k, indices, PATIENCE_S)
    status = status_of(job)
    curve, scores, suggested = job.result or (analysis.known_curve(max_k), [], None)
    return status, _plot(curve, scores, indices, suggested, max_k), suggested


def begin(query: RouteQuery, tick: Tick, max_k: int, indices: list[str]) -> None:
    """Start on the curve while the browser draws the routes. The rest are the values of `STATE`."""
    if not _why_no_curve(query):
        _follow(tick, workspace().routes.analysis(query), max_k, indices, patience_s=0)


def _follow(
    tick: Tick, analysis: RouteAnalysis, max_k: int, indices: list[str], patience_s: float
) -> Job[Curve]:
    request = (analysis.key, max_k, bool(indices))
    return follow(tick, request, partial(_curve, analysis, max_k, indices), patience_s)


def _why_no_curve(query: RouteQuery) -> str:
    if query.capacity:
        return "The capacity under Advanced decides k."
    return "Updated routes have no curve." if query.updated_from else ""


def _curve(analysis: RouteAnalysis, max_k: int, indices: Sequence[str]) -> Curve:
    curve = analysis.elbow(max_k)
    return curve, analysis.validity(curve) if indices else [], suggested_k(analysis)


def _plot(
    curve: list[Solution],
    scores: list[Validity],
    indices: Sequence[str],
    suggested: int | None,
    max_k: int,
) -> Component | None:
    detours = [point.objective_m / point.trips / 1000 for point in curve]
    line = {
        "x0": 1,
        "y": detours,
        "customdata": [point.coverage for point in curve],
        "hovertemplate": "k = %{x}: %{y:.2f} km, covers %{customdata:.0%}<extra></extra>",
    }
    others = [_index_trace(name, scores) for name in indices if scores]
    return K_CONTROL.curve(line, others, (1, max_k), suggested)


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
