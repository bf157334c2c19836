"""A pane of routes: its k slider, its filter and choices, and its map."""

from dataclasses import replace

from dash import MATCH, Input, Output, State, html, no_update
from dash.development.base_component import Component

from ....core.drawing import captions
from ....core.drawing.mercator import corners_of
from ....core.limits import ROUTES
from ....core.routes.finder import check_k
from ....core.routes.solution import Solution
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ....core.workspace.starting_queries import starting_route_queries
from ....core.workspace.store.datasets import Dataset
from ....core.workspace.store.runs import is_about_lines
from ...shell.wiring import callback, workspace
from ...widgets.controls.fields import Number
from ...widgets.controls.filters import Filters
from ...widgets.controls.route_settings import Advanced, slider_end
from ...widgets.job_watch import Tick
from ...widgets.maps.density import density_url, roads_url
from ...widgets.maps.road_map import RoadMap, drawn_routes
from ...widgets.phrases import route_choices
from ...widgets.route_search import search
from . import lines
from .frame import Pane, title_of
from .on_map import SCREEN, Answer, earlier_data, k_slider, trip_phrases

# What a saved run or a link may hold, but no control of a pane changes.
CARRIED = ("dataset", "revision", "updated-from", "pin-path", "pin-name", "numbers", "run")


def starting_queries(dataset: Dataset, first: Params | None) -> list[Params]:
    query = RouteQuery.from_params(first) if first else None
    return [one.to_params() for one in starting_route_queries(workspace(), query, dataset.id)]


def layout(dataset: Dataset, index: int, count: int, params: Params) -> Component:
    pane, query, service = Pane(SCREEN, index), RouteQuery.from_params(params), workspace().routes
    check_k(query.k)
    known = service.known(query)  # drawn at once, before any callback has run
    network, routes = service.network(dataset.id), known.routes if known else ()
    road_map = RoadMap(SCREEN, index).layout(
        density_url(query) if known else roads_url(dataset.id),
        corners_of(network, routes),
        routes=drawn_routes(network, routes, service.names(query, routes)),
        k=query.k if known else None,
        attribution=dataset.credit,
    )
    return pane.layout(query.to_params(), count, _slider(pane, query), road_map)


def _slider(pane: Pane, query: RouteQuery) -> Component:
    return k_slider(
        pane,
        "Routes (k)",
        [one for one in query.to_params() if one[0] in CARRIED],
        value=query.k,
        min=1,
        max=slider_end(None, query.k),
        disabled=query.capacity is not None,
        thumbLabel="Number of routes",
    )


def settings(dataset: Dataset, index: int, params: Params) -> list[Component]:
    query = RouteQuery.from_params(params)
    return [
        html.H3("Filter"),
        Filters(SCREEN, index).layout(dataset, query.filter),
        html.H3("Advanced"),
        Advanced(SCREEN, index).layout(query, slider_end(None, query.k)),
    ]


_pane, _map, _advanced = Pane(SCREEN, MATCH), RoadMap(SCREEN, MATCH), Advanced(SCREEN, MATCH)
_pane.marks_outdated()


@callback(
    Output(_pane.id("k"), "max"),
    Output(_pane.id("k"), "disabled"),
    Input(_advanced.max_k, "value"),
    Input(_advanced.value, "data"),
    State(_pane.id("k"), "value"),
    prevent_initial_call=True,
)
def fit_slider(max_k: Number, advanced: Params, k: int) -> tuple[int, bool]:
    return slider_end(max_k, k), "capacity" in dict(advanced)


OUTPUTS = {
    "status": Output(_pane.watch.status, "data"),
    "title": Output(_pane.title, "children"),
    "summary": Output(_pane.summary, "children"),
    "routes": Output(_map.routes, "data"),
    "k": Output(_map.k, "data"),
    "roads": Output(_map.roads, "url"),
    "drawn": Output(_pane.id("drawn"), "data"),
    "shown": Output(_pane.shown, "data"),
}


@callback(
    output=OUTPUTS,
    inputs=[Input(_pane.query, "data"), Input(_pane.watch.tick, "data")],
    state=[State(_pane.id("drawn"), "data")],
)
def show(params: Params, tick: Tick, drawn: Params | None) -> dict[str, object]:
    answer = (lines.answer if is_about_lines(params) else _answer)(tick, params, drawn)
    outputs: dict[str, object] = dict.fromkeys(OUTPUTS, no_update)
    outputs |= {"status": answer.status, "title": answer.title}
    if answer.picture:
        final = None if answer.is_preview else params
        return outputs | answer.picture | {"k": answer.k, "drawn": params, "shown": final}
    if answer.status["state"] == "running" or drawn == params:
        return outputs
    # The routes of an earlier query must not pass for this one's.
    return outputs | {"routes": [], "k": answer.k, "summary": None, "drawn": None, "shown": None}


def _answer(tick: Tick, params: Params, drawn: Params | None) -> Answer:
    query = RouteQuery.from_params(params)
    state = search(tick, query, is_on_map=drawn == params)
    seed = [f"seed {query.settings.seed}"] if query.settings.seed else []
    title = title_of(query.to_params(), [*route_choices(query), *trip_phrases(query), *seed])
    picture = _picture(query, state.found) if state.found else None
    return Answer(state.status, title, query.k, picture, state.is_preview)


def _picture(query: RouteQuery, solution: Solution) -> dict[str, object]:
    service = workspace().routes
    names = service.names(query, solution.routes)
    return {
        "routes": drawn_routes(service.network(query.dataset), solution.routes, names),
        "roads": density_url(query),
        "summary": [
            html.Strong(captions.coverage_line(solution)),
            html.Div(captions.sample_line(solution), className="hint"),
            html.Div(earlier_data(query), className="hint"),
        ],
    }


def variation(params: Params) -> Params:
    """A query near this one, for a new pane."""
    query = RouteQuery.from_params(params)
    more = min(query.k + max(query.k // 2, 1), ROUTES.most)
    return replace(query, k=more, capacity=None, updated_from=None).to_params()
