"""A card on the map about the selected routes, or about the road that was clicked."""

from functools import partial

import dash_leaflet as dl
from dash import Input, Output, State, html
from dash.development.base_component import Component

from ....core.analysis.routes.trip_groups import road_at
from ....core.drawing.spots import aimed_at
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ...shell.wiring import callback, clientside, workspace
from ...widgets.icons import icon_button
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ..state import BASE_QUERY, MAP, ROAD, SHOWN, Shown, final_query, indices_of
from . import road_card, route_card

WATCH = JobWatch("routes", "detail")
CARD, BODY, CLOSE, LAYER = "routes-card", "routes-card-body", "routes-card-close", "routes-trips"


def layout() -> Component:
    close = icon_button("close", "Close", id=CLOSE, size="sm", className="card-close")
    parts = [html.Div(id=BODY), WATCH.layout(), close]
    card = html.Section(parts, id=CARD, hidden=True, className="stage-card floating result")
    hint = "Click a route or a road. Shift-click adds routes; right-click asks the road beneath."
    return html.Div([card, html.P(hint, className="stage-hint hint")])


def layer() -> Component:
    group: Component = dl.LayerGroup(id=LAYER)
    return group


@callback(
    Output(ROAD, "data", allow_duplicate=True),
    Output(MAP.selected, "data", allow_duplicate=True),
    Input(MAP.clicked, "data"),
    State(BASE_QUERY, "data"),
    prevent_initial_call=True,
)
def pick_road(click: dict[str, float], base: Params) -> tuple[list[int], list[int]]:
    shown, reach_m = workspace().routes.analysis(RouteQuery.from_params(base)), click["reach_m"]
    place = aimed_at(shown.network, shown.density(), click["lon"], click["lat"], reach_m)
    return road_at(shown.network, *place, reach_m), []


@callback(
    Output(WATCH.status, "data"),
    Output(CARD, "hidden"),
    Output(BODY, "children"),
    Output(LAYER, "children"),
    Input(SHOWN, "data"),
    Input(MAP.selected, "data"),
    Input(ROAD, "data"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def show(shown: Shown | None, keys: list[int], road: list[int], tick: Tick) -> tuple[object, ...]:
    service, query = workspace().routes, final_query(shown)
    routes = indices_of(service.solve(query), keys) if query and keys else []
    if query is None or not (routes or road):
        return None, True, None, []
    about, picked = (route_card, routes) if routes else (road_card, road)
    request = (query, bool(routes), tuple(picked))
    job = follow(tick, request, partial(about.trips, service, query, picked))
    status, group = status_of(job), job.result
    if group is None:
        return status, False, None, []
    return status, False, about.card(query, picked, group), about.layers(query, picked, group)


clientside(
    "routes.clear",
    Input(CLOSE, "n_clicks"),
    State(MAP.selected, "id"),
    State(ROAD, "id"),
    prevent_initial_call=True,
)
clientside(
    "routes.forgetRoad",
    Input(MAP.selected, "data"),
    State(ROAD, "data"),
    State(ROAD, "id"),
    prevent_initial_call=True,
)
