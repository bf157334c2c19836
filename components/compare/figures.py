"""One table of figures, with a column for each pane."""

from collections.abc import Sequence
from functools import partial
from itertools import repeat

from dash import Input, Output, html
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.quality.indices import Validity
from ...core.workspace.compared import LineResult, RouteResult, Score, TrackResult, validity_scores
from ..shell.wiring import callback
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from .panes.frame import badge
from .state import SHOWN, PaneQueries, results_of

WATCH = JobWatch("compare-findings", "figures")
TABLE = "compare-figures"

# The other figures are ready at once, and should not wait for the indices.
PATIENCE_S = 0.05
DIRECTIONS = {True: " ↑", False: " ↓", None: ""}


def layout() -> Component:
    return html.Div([html.Div(id=TABLE, className="result"), WATCH.layout()])


@callback(
    Output(WATCH.status, "data"),
    Output(TABLE, "children"),
    Input(SHOWN, "data"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def show(shown: PaneQueries, tick: Tick) -> tuple[object, object]:
    if not (lettered := results_of(shown)):
        return None, None
    results = tuple(one for one in lettered.values() if not isinstance(one, LineResult))
    letters = [html.Th(badge(letter), scope="col") for letter in lettered]
    table = [
        html.Thead(html.Tr([html.Th("Figures", scope="col"), *letters])),
        html.Tbody(_rows([result.scores() for result in lettered.values()])),
    ]
    if not results:  # bus lines are no clustering, so they have no validity indices
        return None, html.Table(table, className="figures")
    job = follow(tick, results, partial(_measure, results), PATIENCE_S)
    status, measured = status_of(job), job.result
    table.append(html.Tbody(_rows(list(map(validity_scores, results, measured or repeat(None))))))
    note = measured and html.P(_note(results, measured), className="hint")
    return status, [html.Table(table, className="figures"), note]


def _measure(results: Sequence[RouteResult | TrackResult]) -> list[Validity]:
    return [result.validity() for result in results]


def _rows(columns: list[list[Score]]) -> list[Component]:
    return [_row(scores) for scores in zip(*columns, strict=True)]


def _row(scores: Sequence[Score]) -> Component:
    first = scores[0]
    best = None
    if first.higher_is_better is not None and len(set(map(str, scores))) > 1:
        values = [score.value for score in scores if score.value is not None]
        best = max(values) if first.higher_is_better else min(values)
    cells = [
        html.Td(html.Strong(str(score)) if best is not None and score.value == best else str(score))
        for score in scores
    ]
    title = first.title + DIRECTIONS[first.higher_is_better]
    return html.Tr([html.Th(title, title=first.reading, scope="row"), *cells])


def _note(results: Sequence[RouteResult | TrackResult], measured: Sequence[Validity]) -> str:
    sampled = [
        one.sample_size
        for result, one in zip(results, measured, strict=True)
        if one.sample_size < result.size
    ]
    sample = f"on a sample of {counted(max(sampled), results[0].member)}, " if sampled else ""
    return (
        f"The best is bold. The last seven rows are measured {sample}{results[0].yardstick}. "
        "Point at a row to learn how to read it."
    )
