"""How the Routes screen is laid out, and how it reads and writes its URL."""

from dataclasses import replace

from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from ...core.drawing.mercator import corners_of
from ...core.routes.finder import check_k
from ...core.routes.lines.settings import DEFAULT_WALK_M, check_walk
from ...core.routes.settings import DEFAULT_MAX_K
from ...core.routes.solution import Solution
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.starting_queries import possible_k
from ...core.workspace.store.runs import is_about_lines
from ..shell import address
from ..shell.screen import Screen, View
from ..shell.wiring import callback, clientside, workspace
from ..widgets.controls.fields import Number
from ..widgets.controls.line_settings import walk_slider
from ..widgets.controls.route_settings import MAX_K, slider_end
from ..widgets.job_watch import new_tick
from ..widgets.maps.density import density_url, roads_url
from ..widgets.maps.road_map import drawn_routes
from ..widgets.panel import compare_button, tabs
from ..widgets.route_search import search
from . import elbow, export, pins, result, save, to_compare
from .details import card
from .frames.goal_bar import GoalBar
from .lines import screen as lines
from .state import (
    ADVANCED,
    BASE_QUERY,
    FILTERS,
    MAP,
    METHOD,
    ON_TAB,
    PATH,
    PINS,
    RENAMED,
    ROAD,
    SETTLED,
    SHOWN,
    SOURCE,
    TAB,
    WALK,
    K,
    Shown,
    query_of,
)
from .tabs import changes, convergence, quality, table


def layout(view: View) -> Component:
    return (lines.layout if is_about_lines(view.params.items()) else _corridors)(view)


def _corridors(view: View) -> Component:
    query = _query_in(view)
    check_walk(walk_m := view.params.get("walk", DEFAULT_WALK_M, float))
    max_k = slider_end(view.params.get(MAX_K), query.k)
    known = workspace().routes.known(query)  # drawn at once, before any callback has run
    panel = [
        GoalBar("routes").layout(walk_slider(WALK, walk_m)),
        result.headline(query, known),
        elbow.layout(query, max_k),
        _tabs(view, query, max_k),
    ]
    actions = html.Div(
        [compare_button(to_compare.BUTTON), save.FORM.layout(), export.layout()],
        className="stage-actions",
    )
    tick = new_tick()
    if known is None:  # the search runs while the browser builds the screen
        search(tick, query, is_on_map=False, patience_s=0)
    progress = html.Div(result.WATCH.layout(tick=tick), className="stage-progress floating")
    stage = [_map(view, query, known), progress, actions, card.layout()]
    return html.Div(
        [
            html.Div(panel, className="panel"),
            html.Div(stage, className="stage"),
            *_stores(view, query),
        ],
        className="workbench routes",
    )


def _query_in(view: View) -> RouteQuery:
    k = view.params.get("k") or possible_k(workspace(), view.dataset.id, RouteQuery.k)
    query = RouteQuery.from_params([("k", str(k)), *view.params.items(multi=True)])
    check_k(query.k)
    return replace(query, dataset=view.dataset.id)


def _map(view: View, query: RouteQuery, known: Solution | None) -> Component:
    service = workspace().routes
    network, routes = service.network(query.dataset), known.routes if known else ()
    return MAP.layout(
        density_url(query) if known else roads_url(query.dataset),
        corners_of(network, routes),
        routes=drawn_routes(network, routes, service.names(query, routes)),
        k=query.k if known else None,
        selected=view.params.getlist("route", int),
        overlay=[changes.layer(), card.layer()],
        attribution=view.dataset.credit,
    )


def _tabs(view: View, query: RouteQuery, max_k: int) -> Component:
    pages = {
        "Routes": [table.layout(), pins.layout()],
        "Filter": [FILTERS.layout(view.dataset, query.filter)],
        "Quality": [quality.layout()],
        "Advanced": [ADVANCED.layout(query, max_k), convergence.layout()],
        "Changes": [changes.layout(view.dataset, query)],
    }
    was_appended_to = view.dataset.appended_at(query.revision) is not None
    first = "Changes" if query.updated_from and was_appended_to else "Routes"
    return tabs(TAB, pages, first, hidden="" if was_appended_to else "Changes")


def _stores(view: View, query: RouteQuery) -> list[Component]:
    source = [pair for pair in query.to_params() if pair[0] in changes.SOURCE_PARAMS]
    return [
        dcc.Store(SOURCE, data=source),
        dcc.Store(PINS, data=pins.as_params(query)),
        dcc.Store(METHOD, data=query.settings.method),
        dcc.Store(result.NEW_KEYS),
        dcc.Store(ROAD, data=view.params.getlist("road", int)),
        *(dcc.Store(name) for name in (BASE_QUERY, SHOWN, SETTLED, RENAMED, *ON_TAB.values())),
    ]


clientside(
    "routes.join",
    Output(BASE_QUERY, "data"),
    [Input(part, "data") for part in (SOURCE, FILTERS.value, ADVANCED.value, PINS)],
)
clientside(
    "routes.tellOpenTab",
    [Output(store, "data") for store in ON_TAB.values()],
    Input(TAB, "value"),
    Input(SHOWN, "data"),
    [State(store, "data") for store in ON_TAB.values()],
    prevent_initial_call=True,
)


@callback(
    address.remembered(),
    Input(BASE_QUERY, "data"),
    Input(K, "value"),
    Input(ADVANCED.max_k, "value"),
    Input(MAP.selected, "data"),
    Input(ROAD, "data"),
    Input(WALK, "value"),
    State(SHOWN, "data"),
    prevent_initial_call=True,
)
def write_url(
    base: Params,
    k: int,
    max_k: Number,
    selected: list[int],
    road: list[int],
    walk_m: float,
    shown: Shown | None,
) -> dict[str, str]:
    params = query_of(base, k).to_params()
    if slider_end(max_k) != DEFAULT_MAX_K:
        params.append((MAX_K, str(slider_end(max_k))))
    if walk_m != DEFAULT_WALK_M:
        params.append(("walk", f"{walk_m:g}"))
    params += [("route", str(key)) for key in selected] or [("road", str(edge)) for edge in road]
    # On arrival the URL is only spelled out in full, which is no step for Back to undo.
    return address.remember(address.link(PATH, params), replace=shown is None)


SCREEN = Screen("Routes", "routes", layout, kinds=("trips",))
