"""How an open cell is laid out, and how its groups are found."""

from dataclasses import replace
from functools import partial

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html, no_update, remount
from dash.development.base_component import Component

from ...core.workspace.params import Params
from ...core.workspace.track_query import TrackQuery
from ...core.workspace.tracks import EditedCell
from ...core.workspace.workspace import Workspace
from ..shell.address import link
from ..shell.screen import View
from ..shell.wiring import callback, workspace
from ..widgets.controls.track_settings import TrackAdvanced
from ..widgets.icons import icon
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from ..widgets.maps.scene import dataset_source
from ..widgets.panel import compare_button, tabs
from ..widgets.widget import attributes
from . import export, filters, navigation, quality, save, to_compare
from .labelling import gallery, known_labels, summary
from .parts import picture_note
from .state import PATH, REGROUPED, SCENE, SHOWN, SLIDERS, TAB

WATCH = JobWatch("tracks", "cell")
ADVANCED = TrackAdvanced("tracks", "cell")
BACK, CONTROLS = "tracks-back", "tracks-controls"


def layout(view: View, query: TrackQuery) -> list[Component]:
    back = dmc.Anchor([icon("back", 14), "All cells"], id=BACK, href=_grid_url(query))
    panel = [
        navigation.layout(query, "groups"),
        html.Div(back, className="tracks-back"),
        summary.headline(),
        html.Div(_sliders(query), id=CONTROLS, className="sections"),
        _tabs(view, query),
    ]
    actions = [compare_button(to_compare.CELL), save.FORM.layout(), export.layout(query.dataset)]
    scene = [
        SCENE.layout(dataset_source(query.dataset), attribution=view.dataset.credit),
        html.Div(WATCH.layout(), className="stage-progress floating"),
        html.Div(actions, className="stage-actions"),
    ]
    stage = [html.Div(scene, className="stage"), *gallery.layout(view.dataset)]
    return [
        html.Div(panel, className="panel"),
        html.Div(stage, className="cell-stage", **attributes(data_mode=gallery.GROUPS)),
        dcc.Store(SHOWN),
        dcc.Store(REGROUPED),
    ]


def _sliders(query: TrackQuery) -> Component:
    return SLIDERS.layout(query, SLIDERS.value, SHOWN)


def _tabs(view: View, query: TrackQuery) -> Component:
    pages: dict[str, list[Component | None]] = {
        "Labels": [summary.label_list(), known_labels.layout(), picture_note(view.dataset)],
        "Filter": [filters.layout(query.dataset, list(view.params.items(multi=True)))],
        "Quality": [quality.layout()],
        "Advanced": [ADVANCED.layout(query.settings)],
    }
    return tabs(TAB, pages, "Labels")


def _grid_url(query: TrackQuery) -> str:
    return link(PATH, TrackQuery(query.dataset, settings=query.settings).to_params())


def _prepare(served: Workspace, query: TrackQuery) -> EditedCell:
    """Also prepares the suggestions, so that the first label does not wait for them."""
    cell = served.tracks.cell(query)
    served.labelling.suggested(query.dataset)
    return cell


WATCH.marks_outdated(Input(SLIDERS.value, "data"))


@callback(
    Output(WATCH.status, "data"),
    Output(SHOWN, "data"),
    Output(SLIDERS.found, "data"),
    Input(SLIDERS.value, "data"),
    Input(WATCH.tick, "data"),
)
def find_groups(params: Params, tick: Tick) -> tuple[object, ...]:
    query = TrackQuery.from_params(params)
    job = follow(tick, query, partial(_prepare, workspace(), query))
    status = status_of(job)
    if status["state"] != "done" or job.result is None:
        return status, no_update, no_update
    found = [job.result.w, job.result.alpha] if None in (query.w, query.alpha) else no_update
    return status, query.to_params(), found


@callback(
    Output(CONTROLS, "children"),
    Output(BACK, "href"),
    Input(ADVANCED.value, "data"),
    State(SLIDERS.value, "data"),
    prevent_initial_call=True,
)
def change_settings(settings: Params, params: Params) -> tuple[Component, str]:
    chosen = TrackQuery.from_params(settings).settings
    query = replace(TrackQuery.from_params(params), settings=chosen, run=None)
    return remount(_sliders(query)), _grid_url(query)
