"""A pane of tracks: its sliders for w and alpha, its choices, and its scene."""

from dash import MATCH, Input, Output, html, no_update
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.tracks.grouping.grid import ALPHA_RANGE, ALPHAS
from ....core.workspace.compared import TrackResult
from ....core.workspace.params import Params
from ....core.workspace.starting_queries import starting_track_queries
from ....core.workspace.store.datasets import Dataset
from ....core.workspace.track_query import TrackQuery
from ...shell.wiring import callback, clientside, workspace
from ...widgets.controls.cell_sliders import CellSliders
from ...widgets.controls.track_settings import TrackAdvanced
from ...widgets.job_watch import Tick, follow, status_of
from ...widgets.maps.scene import SceneView, dataset_source
from ...widgets.phrases import track_cell, track_choices
from .frame import Pane, title_of

SCREEN = "compare-tracks"


def starting_queries(dataset: Dataset, first: Params | None) -> list[Params]:
    query = TrackQuery.from_params(first) if first else None
    return [one.to_params() for one in starting_track_queries(workspace(), query, dataset.id)]


def variation(params: Params) -> Params:
    """A query near this one, for a new pane."""
    query = TrackQuery.from_params(params)
    doubled = 2 * (query.alpha or ALPHAS[-1])
    is_on_slider = doubled <= ALPHA_RANGE[1]
    return query.at(query.w, doubled if is_on_slider else doubled / 4).to_params()


def layout(dataset: Dataset, index: int, count: int, params: Params) -> Component:
    query = workspace().tracks.spelled_out(TrackQuery.from_params(params))
    pane = Pane(SCREEN, index)
    sliders = CellSliders(SCREEN, index).layout(query, pane.query, pane.shown, hints=False)
    scene = SceneView(SCREEN, index).layout(dataset_source(dataset.id), attribution=dataset.credit)
    return pane.layout(query.to_params(), count, sliders, scene)


def settings(dataset: Dataset, index: int, params: Params) -> list[Component]:
    chosen = workspace().tracks.spelled_out(TrackQuery.from_params(params)).settings
    return [html.H3("Advanced"), TrackAdvanced(SCREEN, index).layout(chosen)]


_pane, _sliders = Pane(SCREEN, MATCH), CellSliders(SCREEN, MATCH)
_pane.marks_outdated()

clientside(
    "compare.trackQuery",
    Output(_pane.query, "data"),
    Input(_sliders.value, "data"),
    Input(TrackAdvanced(SCREEN, MATCH).value, "data"),
    prevent_initial_call=True,
)


@callback(
    Output(_pane.watch.status, "data"),
    Output(_pane.title, "children"),
    Output(_pane.summary, "children"),
    Output(SceneView(SCREEN, MATCH).groups, "data"),
    Output(_pane.shown, "data"),
    Output(_sliders.found, "data"),
    Input(_pane.query, "data"),
    Input(_pane.watch.tick, "data"),
)
def show(params: Params, tick: Tick) -> tuple[object, ...]:
    query = TrackQuery.from_params(params)
    result = TrackResult(workspace(), query)
    job = follow(tick, query, lambda: result.cell)
    status, cell = status_of(job), job.result
    phrases = [*track_choices(query.settings), *(track_cell(query) or ["Suggested"])]
    title = title_of(query.to_params(), phrases)
    if cell is None:
        # The groups of an earlier query must not pass for this one's.
        earlier = no_update if status["state"] == "running" else None
        return status, title, earlier, earlier, earlier, no_update
    summary = html.Strong(counted(cell.group_count, "group"))
    colours = cell.colour_keys[cell.groups].tolist()
    return status, title, summary, colours, params, [cell.w, cell.alpha]
