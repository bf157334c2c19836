"""One table of figures, with a column for each pane."""

from collections.abc import Sequence
from functools import partial
from itertools import repeat

from dash import Input, Output, html
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.quality.indices import Validity
from ...core.workspace.compared import Score, Side, validity_scores
from ..shell.wiring import callback
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from .panes.frame import badge
from .state import SHOWN, Results, sides_of

WATCH = JobWatch("compare-findings", "figures")
TABLE = "compare-figures"

# The other figures are ready at once, and should not wait for the indices.
PATIENCE_S = 0.05
DIRECTIONS = {True: " ↑", False: " ↓", None: ""}


def layout() -> Component:
    return html.Div([html.Div(id=TABLE), WATCH.layout()])


@callback(
    Output(WATCH.status, "data"),
    Output(TABLE, "children"),
    Input(SHOWN, "data"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def show(shown: Results, tick: Tick) -> tuple[object, object]:
    if not (lettered := sides_of(shown)):
        return None, None
    sides = tuple(lettered.values())
    job = follow(tick, sides, partial(_measure, sides), PATIENCE_S)
    status, measured = status_of(job), job.result
    letters = [html.Th(badge(letter), scope="col") for letter in lettered]
    table = [
        html.Thead(html.Tr([html.Th("Figures", scope="col"), *letters])),
        html.Tbody(_rows([side.scores() for side in sides])),
        html.Tbody(_rows(list(map(validity_scores, sides, measured or repeat(None))))),
    ]
    note = measured and html.P(_note(sides, measured), className="hint")
    return status, [html.Table(table, className="figures"), note]


def _measure(sides: Sequence[Side]) -> list[Validity]:
    return [side.validity() for side in sides]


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


def _note(sides: Sequence[Side], measured: Sequence[Validity]) -> str:
    sampled = [
        one.sample_size
        for side, one in zip(sides, measured, strict=True)
        if one.sample_size < side.size
    ]
    sample = f"on a sample of {counted(max(sampled), sides[0].member)}, " if sampled else ""
    return (
        f"The best is bold. The last seven rows are measured {sample}{sides[0].yardstick}. "
        "Point at a row to learn how to read it."
    )
