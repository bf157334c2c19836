"""How good the routes are: the validity indices, and how often each route comes back."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import dash_mantine_components as dmc
from dash import Input, Output, html
from dash.development.base_component import Component

from ....core.analysis.routes.analysis import RouteAnalysis
from ....core.drawing.captions import RouteRow, counted, route_rows
from ....core.drawing.palette import colour_of
from ....core.quality.indices import INDICES, Index, Validity
from ....core.routes.solution import Solution
from ...shell.wiring import callback, workspace
from ...widgets.job_watch import JobWatch, Status, Tick, follow, status_of
from ...widgets.widget import attributes
from ..parts import route_line
from ..state import ON_TAB, Shown, final_query

Answer = TypeVar("Answer")

WATCH, RESAMPLING = JobWatch("routes", "quality"), JobWatch("routes", "stability")
CURVES = "routes-curves"  # `value`: the indices that the elbow plot shows too
SAMPLE, STABILITY = "routes-sample", "routes-stability"

TITLES = {index.name: index.title for index in INDICES}
# From the second colour on: the first is too like the elbow's own.
COLOURS = {index.name: colour_of(number) for number, index in enumerate(INDICES, 1)}


def layout() -> Component:
    return html.Div(
        [
            WATCH.layout(),
            html.H3("Validity indices"),
            html.P(["Tick one to draw it over k. ", html.Span(id=SAMPLE)], className="hint"),
            dmc.CheckboxGroup([_index_row(index) for index in INDICES], id=CURVES, value=[]),
            html.H3("Stability"),
            html.P("How often each route comes back on resampled trips.", className="hint"),
            RESAMPLING.layout(),
            html.Div(id=STABILITY),
        ]
    )


def _index_row(index: Index) -> Component:
    box = dmc.Checkbox(
        value=index.name,
        label=index.title,
        description=index.reading,
        color=COLOURS[index.name],
        size="xs",
    )
    return html.Div([box, html.Strong(id=f"routes-{index.name}")], className="index-row")


@callback(
    Output(WATCH.status, "data"),
    Output(SAMPLE, "children"),
    [Output(f"routes-{index.name}", "children") for index in INDICES],
    Input(ON_TAB["Quality"], "data"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def measure(shown: Shown | None, tick: Tick) -> tuple[object, ...]:
    status, solution, scores = _asked(
        shown, tick, lambda analysis, one: analysis.validity([one])[0]
    )
    if not (solution and scores):
        return status, None, *["–"] * len(INDICES)
    scope = "a sample of" if scores.sample_size < solution.trips else "all"
    sample = f"On {scope} {counted(scores.sample_size, 'trip')}."
    return status, sample, *(_value(index, scores) for index in INDICES)


@callback(
    Output(RESAMPLING.status, "data"),
    Output(STABILITY, "children"),
    Input(ON_TAB["Quality"], "data"),
    Input(RESAMPLING.tick, "data"),
    prevent_initial_call=True,
)
def resample(shown: Shown | None, tick: Tick) -> tuple[object, object]:
    """Show each route's stability. It is slow, so it has a job apart from the indices."""
    status, solution, shares = _asked(shown, tick, RouteAnalysis.stability)
    if not (solution and shares and (query := final_query(shown))):
        return status, None
    rows = route_rows(solution, workspace().routes.names(query, solution.routes))
    return status, [_stability_row(row, share) for row, share in zip(rows, shares, strict=True)]


def _asked(
    shown: Shown | None, tick: Tick, question: Callable[[RouteAnalysis, Solution], Answer]
) -> tuple[Status | None, Solution | None, Answer | None]:
    """Ask the question in a job, but only while the tab is open, since it is slow."""
    if (query := final_query(shown)) is None:
        workspace().jobs.forget(tick["key"])
        return None, None, None
    service = workspace().routes
    solution = service.solve(query)
    job = follow(tick, query, partial(question, service.analysis(query), solution))
    return status_of(job), solution, job.result


def _value(index: Index, scores: Validity) -> str:
    if (value := scores.values[index.name]) is None:
        return "–"
    if index.is_distance:
        return f"{value:,.0f} m"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _stability_row(row: RouteRow, share: float) -> Component:
    meter = html.Meter(value=str(share), **attributes(aria_label="Stability"))
    return route_line(row, meter, html.Strong(f"{share:.0%}"))
