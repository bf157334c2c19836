"""What became of the routes when trips were appended to the dataset."""

from functools import partial

import dash_leaflet as dl
import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, State, html
from dash.development.base_component import Component

from ....core.drawing.captions import counted, route_rows
from ....core.drawing.mercator import on_map
from ....core.routes.changes import Change
from ....core.routes.solution import Route
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ....core.workspace.store.datasets import Dataset
from ...shell.wiring import callback, workspace
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ..parts import route_line
from ..state import ON_TAB, SOURCE, Shown, final_query

WATCH = JobWatch("routes", "changes")
SWITCH, LIST, LAYER = "routes-update", "routes-changes", "routes-before"

SOURCE_PARAMS = ("dataset", "revision", "updated-from", "run")


def layout(dataset: Dataset, query: RouteQuery) -> Component:
    batch = dataset.batches_at(query.revision)[-1]
    switch = dmc.Switch(
        id=SWITCH,
        label=f"Update the routes with the {counted(batch.size, 'trip')} appended last",
        description="Off, routes are found afresh. On, they continue from those before, "
        "whose old courses are dashed on the map.",
        checked=query.updated_from is not None,
        mb="sm",
    )
    return html.Div([switch, WATCH.layout(), html.Div(id=LIST)])


def layer() -> Component:
    group: Component = dl.LayerGroup(id=LAYER)
    return group


@callback(
    Output(SOURCE, "data"),
    Input(SWITCH, "checked"),
    State(SOURCE, "data"),
    prevent_initial_call=True,
)
def choose(update: bool, source: Params) -> Params:
    query = RouteQuery.from_params(source)
    revision = query.revision or workspace().datasets.get(query.dataset).revision
    afresh = [pair for pair in source if pair[0] != "updated-from"]
    return [*afresh, ("updated-from", str(revision - 1))] if update else afresh


@callback(
    Output(WATCH.status, "data"),
    Output(LIST, "children"),
    Output(LAYER, "children"),
    Input(ON_TAB["Changes"], "data"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def show(shown: Shown | None, tick: Tick) -> tuple[object, object, object]:
    query = final_query(shown)
    if query is None or query.updated_from is None:
        return None, None, []
    service = workspace().routes
    job = follow(tick, query, partial(service.changes, query))
    status = status_of(job)
    if job.result is None:
        return status, None, []
    network = service.network(query.dataset)
    courses = [
        on_map(network, network.line_of(np.array(change.before.edges)))
        for change in job.result
        if change.before and change.kind != "same"
    ]
    dashed = dl.Polyline(positions=courses, className="map-before", interactive=False)
    return status, _lines(query, job.result), [dashed]


def _lines(query: RouteQuery, changes: list[Change]) -> list[Component]:
    service = workspace().routes
    solution = service.solve(query)
    rows = route_rows(solution, service.names(query, solution.routes))
    gone = [change.before for change in changes if change.before and not change.after]
    return [
        *(
            route_line(row, html.Span(_verdict(one)))
            for row, one in zip(rows, changes, strict=False)
        ),
        *map(_dropped, gone, service.names(query, gone)),
    ]


def _dropped(route: Route, name: str) -> Component:
    """A new route may have taken over its number, and so its name."""
    size = f"{route.length_m / 1000:.1f} km, {counted(route.trips, 'trip')}"
    return html.P(f"Dropped: the former {name} ({size})", className="hint")


def _verdict(change: Change) -> str:
    if not (change.before and change.after):
        return "new"
    kept = min(change.shared, 0.99)  # a small change must not be rounded away
    course = "same" if change.kind == "same" else f"rerouted, {kept:.0%} kept"
    return f"{course} · {change.after.trips - change.before.trips:+,} trips"
