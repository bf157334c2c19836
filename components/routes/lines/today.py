"""Today's network, and the trips that no line carries."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
import shapely
from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ....core.analysis.lines.analysis import LineAnalysis
from ....core.drawing.captions import counted
from ....core.drawing.lines import END_COLOUR, EXISTING_COLOUR, START_COLOUR, EndCounts
from ....core.drawing.mercator import on_map
from ....core.roads.network import RoadNetwork
from ....core.routes.lines.figures import PlanFigures
from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ...shell.messages import notify
from ...shell.wiring import callback, clientside, workspace
from ...widgets.file_picker import ChosenFile, FilePicker, on_disk
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ...widgets.line_search import line_count
from ..state import Shown
from .state import EXISTING, FILTERS, QUERY, SHOWN, SHOWS_LEFT_OUT, K, final_query

PICKER = FilePicker("lines", "today")
WATCH = JobWatch("lines", "left-out")
INVITATION = "Choose or drop a GTFS feed, or a file of lines"
DELETE, KEY = "lines-existing-delete", "lines-existing-key"
# Stores, which assets/routes/lines/today.js draws.
LINES, LEFT_OUT = "lines-today", "lines-left-out"

SIMPLIFIED_DEGREES = 3e-5  # about 3 m


def layout(query: LineQuery) -> Component:
    select = dmc.Select(
        id=EXISTING,
        label="Today’s lines",
        data=_choices(query.dataset),
        value=query.existing,
        placeholder="None",
        nothingFoundMessage="This dataset has none yet.",
        clearable=True,
        clearButtonProps={"aria-label": "Plan without today’s lines"},
        size="xs",
        flex=1,
    )
    delete = dmc.Button("Delete", id=DELETE, variant="default", size="xs")
    hint = (
        "New lines are those that add the most riders to today’s. At k = 0 these are scored alone."
    )
    return html.Div(
        [
            html.Div(PICKER.layout("upload", INVITATION), className="line-drop"),
            dmc.Group([select, delete], align="end", gap="xs"),
            html.P(hint, className="hint"),
            dcc.Store(LINES),
            dcc.Store(LEFT_OUT),
        ],
        className="fields",
    )


def legend(shows_left_out: bool) -> Component:
    switch = dmc.Switch(
        id=SHOWS_LEFT_OUT, label="Trips that no line carries", checked=shows_left_out, size="xs"
    )
    ends = [
        html.Span([html.Span(className=f"spot left-out-{end}", style={"--spot": colour}), end])
        for end, colour in (("start", START_COLOUR), ("end", END_COLOUR))
    ]
    line = html.Span(className="line-key", style={"background": EXISTING_COLOUR})
    today = html.Div([line, "Today’s lines"], id=KEY, hidden=True)
    parts = [today, switch, html.Div(ends, className="left-out-key"), WATCH.layout()]
    return html.Div(parts, className="line-legend floating")


def _choices(dataset: str) -> list[dict[str, str]]:
    return [
        {"value": kept.id, "label": f"{kept.name} · {counted(kept.lines, 'line')}"}
        for kept in workspace().lines.existing_networks(dataset)
    ]


@callback(
    Output(EXISTING, "data"),
    Output(EXISTING, "value"),
    Output(K.slider, "value", allow_duplicate=True),
    Output(SHOWS_LEFT_OUT, "checked"),
    Input(PICKER.file, "data"),
    State(QUERY, "data"),
    running=[(Output(PICKER.words, "children"), "Reading the lines…", INVITATION)],
    prevent_initial_call=True,
)
def add(file: ChosenFile, params: Params) -> tuple[object, ...]:
    """Keep the file's lines with the dataset, and show whom they leave out."""
    query = LineQuery.from_params(params)
    with on_disk(file) as path:
        kept = workspace().lines.add_existing(query.dataset, path)
    notify(f"Read {counted(kept.lines, 'line')} from {kept.name}. Slide k to add new ones.")
    pins = line_count(query) - query.with_edits_pinned().k
    return _choices(query.dataset), kept.id, pins, True


@callback(
    Output(EXISTING, "data", allow_duplicate=True),
    Output(EXISTING, "value", allow_duplicate=True),
    Input(DELETE, "n_clicks"),
    State(EXISTING, "value"),
    State(FILTERS.dataset, "data"),
    prevent_initial_call=True,
)
def delete(_: int, existing: str, dataset: str) -> tuple[object, None]:
    workspace().lines.delete_existing(dataset, existing)
    notify("Deleted from this dataset. Your own file is untouched.")
    return _choices(dataset), None


@callback(
    Output(LINES, "data"),
    Output(KEY, "hidden"),
    Output(DELETE, "disabled"),
    Input(EXISTING, "value"),
    State(FILTERS.dataset, "data"),
)
def draw_lines(existing: str | None, dataset: str) -> tuple[object, bool, bool]:
    today = workspace().lines.existing(dataset, existing or None)
    network = workspace().routes.network(dataset)
    shapes = (shapely.LineString(one).simplify(SIMPLIFIED_DEGREES) for one in today.directions)
    courses = (on_map(network, shapely.get_coordinates(shape)) for shape in shapes)
    lines = list(zip(today.names, courses, strict=True))
    return {"colour": EXISTING_COLOUR, "lines": lines}, not existing, not existing


@callback(
    Output(WATCH.status, "data"),
    Output(LEFT_OUT, "data"),
    Input(SHOWN, "data"),
    Input(SHOWS_LEFT_OUT, "checked"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def draw_left_out(shown: Shown | None, is_wanted: bool, tick: Tick) -> tuple[object, object]:
    if (query := final_query(shown)) is None or not is_wanted:
        return None, []
    service = workspace().lines
    job = follow(tick, query, partial(_left_out, service.analysis(query), service.solve(query)))
    return status_of(job), no_update if job.state == "running" else job.result or []


def _left_out(analysis: LineAnalysis, plan: PlanFigures) -> list[dict[str, Any]]:
    found, network = analysis.left_out(plan), analysis.network
    return [
        {"colour": END_COLOUR, "isFilled": True, "places": _places(network, found.ends)},
        {"colour": START_COLOUR, "isFilled": False, "places": _places(network, found.starts)},
    ]


def _places(network: RoadNetwork, ends: EndCounts) -> list[tuple[list[float], int]]:
    return list(zip(on_map(network, ends.lonlat), ends.trips.tolist(), strict=True))


clientside("lines.showToday", Input(LINES, "data"), prevent_initial_call=True)
clientside("lines.showLeftOut", Input(LEFT_OUT, "data"), prevent_initial_call=True)
