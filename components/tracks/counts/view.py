"""How the counts are laid out, and how they follow their controls."""

from functools import partial

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.errors import MissingTimingError
from ....core.tracks.counts import Timeline, interval_seconds
from ....core.workspace.params import Params
from ....core.workspace.track_query import TrackQuery
from ....core.workspace.workspace import Workspace
from ...shell import address
from ...shell.messages import empty_state
from ...shell.screen import View
from ...shell.wiring import callback, workspace
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ...widgets.maps.scene import dataset_source
from ...widgets.panel import tabs
from .. import filters, navigation
from ..filters import Filter
from ..parts import labelled_bar, moved_camera_notes
from ..state import DATASET, EVERY, FILTER, PATH, SCENE, TIMED
from . import export, figures, recordings
from .figures import Counted

WATCH = JobWatch("tracks", "counts")
HEADLINE, CHART, TABLES, COVER = "counts-headline", "counts-chart", "counts-tables", "counts-cover"
CELL = "counts-cell"  # params: the cell, which the URL keeps

INTERVALS = {
    "1min": "1 minute",
    "5min": "5 minutes",
    "15min": "15 minutes",
    "30min": "30 minutes",
    "1h": "1 hour",
    "1d": "1 day",
}
USUAL_INTERVAL = "15min"


def layout(view: View, query: TrackQuery) -> list[Component]:
    dataset, params = query.dataset, list(view.params.items(multi=True))
    controls = [
        _interval(view.params.get("every")),
        filters.layout(dataset, params, by_recording=False),
    ]
    pages: dict[str, list[Component]] = {
        "Count": [html.Div(controls, className="fields")],
        "Recordings": [recordings.layout(dataset)],
    }
    panel = [
        navigation.layout(query, "counts"),
        html.Div(html.H2("Counting"), id=HEADLINE, className="headline result"),
        tabs("counts-tab", pages, "Count" if _is_timed(dataset) else "Recordings"),
        html.Div(
            [navigation.add_recording(dataset), export.layout(dataset)], className="panel-foot"
        ),
    ]
    scene = SCENE.layout(dataset_source(dataset), attribution=view.dataset.credit)
    stage = [
        html.Div(id=CHART, className="counts-chart result"),
        html.Div(scene, className="counts-scene"),
        html.Div(id=TABLES, className="counts-tables result", tabIndex=0),
        html.Div(id=COVER, className="counts-cover"),
        html.Div(WATCH.layout(), className="stage-progress floating"),
        dcc.Store(CELL, data=query.to_params()),
    ]
    return [html.Div(panel, className="panel"), html.Div(stage, className="stage counts-stage")]


def _interval(chosen: str | None) -> Component:
    control: Component = dmc.Select(
        id=EVERY,
        label="Interval",
        data=[{"value": value, "label": title} for value, title in INTERVALS.items()],
        value=chosen if chosen in INTERVALS else USUAL_INTERVAL,
        allowDeselect=False,
        size="xs",
    )
    return control


def _is_timed(dataset: str) -> bool:
    try:
        Timeline.of(workspace().tracks.tracks(dataset))
    except MissingTimingError:
        return False
    return True


def _count(served: Workspace, dataset: str, every: str, chosen: Filter) -> Counted:
    service = served.labelling
    only = service.track_filter(dataset, chosen.classes, chosen.since, chosen.until)
    counts = service.counts(dataset, interval_seconds(every), only)
    kept = only.keeps(served.tracks.tracks(dataset))
    return Counted(counts, service.labels(dataset), kept, served.datasets.get(dataset).time_zone)


WATCH.marks_outdated(Input(EVERY, "value"), Input(FILTER, "data"), Input(TIMED, "data"))


@callback(
    Output(WATCH.status, "data"),
    Output(HEADLINE, "children"),
    Output(COVER, "children"),
    Output(CHART, "children"),
    Output(TABLES, "children"),
    Input(EVERY, "value"),
    Input(FILTER, "data"),
    Input(TIMED, "data"),
    Input(WATCH.tick, "data"),
    State(DATASET, "data"),
)
def show(
    every: str, params: Params, timed: str | None, tick: Tick, dataset: str
) -> tuple[object, ...]:
    if not _is_timed(dataset):
        done = {"state": "done", "text": "", "share": None}
        return done, html.H2("No counts yet"), _ask_for_timing(), None, None
    chosen = Filter.from_params(params)
    job = follow(tick, (every, chosen, timed), partial(_count, workspace(), dataset, every, chosen))
    status, found = status_of(job), job.result
    if found is None:
        return status, *[no_update] * 4
    headline = [
        html.H2(f"{counted(found.counts.total, 'track')} counted"),
        chosen.note(dataset),
        html.P(found.advice),
        labelled_bar(found.kinds) if found.kinds else None,
        *moved_camera_notes(dataset),
    ]
    if not found.counts.total:
        cover = empty_state("info", "No track passes the filter", "Widen it, in the panel.")
        return status, headline, cover, None, None
    chart = figures.by_interval(found, INTERVALS[every])
    # As an Output, the scene would call this in the other steps too.
    set_props(SCENE.groups, {"data": found.colour_keys})
    set_props(SCENE.lit, {"data": None if found.kept.all() else found.kept.nonzero()[0].tolist()})
    return status, headline, None, chart, figures.tables(found)


def _ask_for_timing() -> Component:
    text = (
        "Counts by interval need each recording's frame rate and, if there are several, when each "
        "began. Fill in the marked fields under Recordings."
    )
    return empty_state("info", "When was this recorded?", text)


@callback(
    address.remembered(),
    Input(HEADLINE, "children"),  # not the filter, which the other steps have too
    State(EVERY, "value"),
    State(FILTER, "data"),
    State(CELL, "data"),
    prevent_initial_call=True,
)
def write_url(_: object, every: str, chosen: Params, cell: Params) -> dict[str, str]:
    interval = [] if every == USUAL_INTERVAL else [("every", every)]
    params = [
        *TrackQuery.from_params(cell).to_params(),
        ("step", "counts"),
        *interval,
        *Filter.from_params(chosen).to_params(),
    ]
    return address.remember(address.link(PATH, params), replace=True)
