"""The share of trips that could ride, for each number of new lines."""

from dataclasses import replace
from functools import partial

from dash import Input, Output, State, no_update
from dash.development.base_component import Component

from ....core.limits import LINES
from ....core.routes.lines.settings import DEFAULT_MAX_K
from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ...shell.wiring import callback, workspace
from ...widgets.controls.fields import Number, number, number_input, refusal
from ...widgets.glimpses import Asked, Glimpse, glimpse_source
from ...widgets.job_watch import Tick, follow, status_of
from ...widgets.line_search import glimpse_lines
from ..frames.k_control import marks
from .state import MAP, QUERY, SETTLED, SLIDER_END, K


def layout(count: int, end: int) -> Component:
    hint = "The curve is the share of trips that could ride, without edits"
    return K.layout(
        "Number of new lines", hint, count, (0, end), MAP.follows(lines_by_count, QUERY)
    )


@glimpse_source
def lines_by_count(asked: Asked) -> Glimpse | None:
    """The slider counts the pinned and edited lines too."""
    query = LineQuery.from_params(asked.params).with_edits_pinned()
    k = max(asked.k - len(query.settings.pinned), 0)
    return glimpse_lines(replace(query, k=k), asked.is_wanted)


def end_field(end: int) -> Component:
    return number_input(
        SLIDER_END, "Slider up to", end, " lines", placeholder="", allowDecimal=False
    )


def slider_end(asked: Number, count: int = 0) -> int:
    return int(min(max(number(asked) or DEFAULT_MAX_K, count, 2), LINES.most))


@callback(
    Output(K.slider, "max"),
    Output(K.slider, "marks"),
    Output(SLIDER_END, "error"),
    Input(SLIDER_END, "value"),
    Input(K.slider, "value"),
    State(K.slider, "max"),
    prevent_initial_call=True,
)
def fit_slider(asked: Number, count: int, before: int) -> tuple[object, ...]:
    """A line that is drawn or pinned may take the count past the slider's end."""
    end = slider_end(asked, count)
    is_taken = number(asked) in (None, slider_end(asked))
    error = None if is_taken else refusal(f"Give 2 to {LINES.most}.")
    return (no_update, no_update, error) if end == before else (end, marks((0, end)), error)


@callback(
    Output(K.watch.status, "data"),
    Output(K.plot, "children"),
    Input(SETTLED, "data"),
    Input(K.slider, "max"),
    Input(K.watch.tick, "data"),
    prevent_initial_call=True,
)
def draw(settled: Params | None, end: int, tick: Tick) -> tuple[object, object]:
    """Draw the curve point by point, starting once the map has its lines."""
    if settled is None:
        workspace().jobs.forget(tick["key"])
        return None, None
    query = LineQuery.from_params(settled)
    analysis, pins = workspace().lines.analysis(query), len(query.settings.pinned)
    most = max(end - pins, 0)
    job = follow(tick, (analysis.key, most), partial(analysis.curve, most))
    shares = {
        "x0": pins,
        "y": [plan.share for plan in job.result or analysis.known_curve(most)],
        "hovertemplate": "k = %{x}: %{y:.0%} could ride<extra></extra>",
    }
    return status_of(job), K.curve(shares, [], (0, end), None, tickformat=".0%")
