"""How good the groups are: the validity indices."""

from dash import Input, Output, html
from dash.development.base_component import Component

from ...core.analysis.tracks.inspection import validity
from ...core.drawing.captions import counted
from ...core.quality.indices import INDICES, Index, Validity
from ...core.workspace.params import Params
from ..shell.wiring import callback, workspace
from ..widgets.controls.cell_sliders import short
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from .state import REGROUPED, SHOWN, TAB, shown_query

WATCH = JobWatch("tracks", "quality")
SCORES = "tracks-scores"


def layout() -> Component:
    return html.Div([WATCH.layout(), html.Div(id=SCORES, tabIndex=0)])


@callback(
    Output(WATCH.status, "data"),
    Output(SCORES, "children"),
    Input(TAB, "value"),
    Input(SHOWN, "data"),
    Input(REGROUPED, "data"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def measure(tab: str, shown: Params | None, edit: int | None, tick: Tick) -> tuple[object, ...]:
    """Show the validity indices, but only while the tab is open, since they are slow."""
    if tab != "Quality" or shown is None:
        workspace().jobs.forget(tick["key"])
        return None, None
    service, query = workspace().tracks, shown_query(shown)
    job = follow(
        tick, (query, edit), lambda: validity(service.analysis(query), service.cell(query))
    )
    return status_of(job), job.result and _rows(job.result)


def _rows(scores: Validity) -> list[Component]:
    note = f"On {counted(scores.sample_size, 'track')}, by the distance that made these groups."
    return [html.P(note, className="hint"), *(_row(index, scores) for index in INDICES)]


def _row(index: Index, scores: Validity) -> Component:
    value = scores.values[index.name]
    words = html.Div([index.title, html.P(index.reading, className="hint")])
    shown = html.Strong("–" if value is None else short(value))
    return html.Div([words, shown], className="index-row")
