"""A card on the map about the selected routes, or about the road that was clicked."""

from functools import partial

import dash_leaflet as dl
from dash import Input, Output, State
from dash.development.base_component import Component

from ....core.analysis.routes.trip_groups import road_at
from ....core.drawing.spots import aimed_at
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ...shell.wiring import callback, clientside, workspace
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ..frames.card import MapCard
from ..state import BASE_QUERY, MAP, ROAD, SHOWN, WALK, Shown, final_query, indices_of
from . import road_card, route_card

WATCH = JobWatch("routes", "detail")
CARD = MapCard("routes")
LAYER = "routes-trips"


def layout() -> Component:
    hint = "Click a route or a road. Shift-click adds routes; right-click asks the road beneath."
    return CARD.layout(hint, WATCH.layout())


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
    Output(CARD.box, "hidden"),
    Output(CARD.body, "children"),
    Output(LAYER, "children"),
    Input(SHOWN, "data"),
    Input(MAP.selected, "data"),
    Input(ROAD, "data"),
    Input(WALK, "value"),
    Input(WATCH.tick, "data"),
    prevent_initial_call=True,
)
def show(
    shown: Shown | None, keys: list[int], road: list[int], walk_m: float, tick: Tick
) -> tuple[object, ...]:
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
    card = (
        route_card.card(query, routes, group, walk_m)
        if routes
        else road_card.card(query, road, group)
    )
    return status, False, card, about.layers(query, picked, group)


CARD.closes_by_emptying(MAP.selected, ROAD)
clientside(
    "routes.forgetRoad",
    Input(MAP.selected, "data"),
    State(ROAD, "data"),
    State(ROAD, "id"),
    prevent_initial_call=True,
)
