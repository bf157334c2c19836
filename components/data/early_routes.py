"""Routes on the Data screen: provisional ones during a long import, then the real ones."""

from functools import partial

from dash import Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from ...core.drawing.captions import counted
from ...core.routes.names import route_names
from ...core.workspace.importing.provisional import ProvisionalRoutes, provisional_routes
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.starting_queries import possible_k
from ..shell.wiring import callback, workspace
from ..widgets.job_watch import JobWatch, Tick, follow, status_of
from ..widgets.maps.road_map import drawn_routes
from .state import DATASET, MAP

WATCH = JobWatch("data", "routes")
PROVISIONAL, FINAL = "data-provisional", "data-final"  # the captions
SHOWN = "data-provisional-shown"  # a store: names the routes on the map, or is "" for none


def provisional_layout() -> list[Component]:
    caption = html.Div(id=PROVISIONAL, className="data-routes floating", role="status")
    return [caption, dcc.Store(SHOWN, data="")]


def show_provisional(upload_id: str, shown: str) -> None:
    """From a callback: bring the map up to date with the upload's import."""
    latest = provisional_routes(upload_id)
    if (name := _name(latest) if latest else "") == shown:
        return
    set_props(SHOWN, {"data": name})
    set_props(PROVISIONAL, {"children": _caption(latest) if latest else []})
    set_props(MAP.routes, {"data": _drawn(latest) if latest else []})


def _name(found: ProvisionalRoutes) -> str:
    return f"{found.solution.trips} {found.rows_read} {found.is_of_all_rows}"


def _caption(found: ProvisionalRoutes) -> list[Component]:
    routes, trips = counted(len(found.solution.routes), "route"), found.solution.trips
    rows = counted(found.rows_read, "row")
    source = (
        f"The sample is of all {rows}."
        if found.is_of_all_rows
        else f"The sample is of the first {rows}, which may not be typical."
    )
    return [
        html.H3([html.Mark("Provisional"), f"{routes} from a sample of {counted(trips, 'trip')}"]),
        html.P(f"{source} The real routes follow the import.", className="hint"),
    ]


def _drawn(found: ProvisionalRoutes) -> list[dict[str, object]]:
    routes = found.solution.routes
    drawn = drawn_routes(found.network, routes, route_names(found.network, routes, {}))
    return [route | {"note": f"Provisional · {route['note']}"} for route in drawn]


def final_layout() -> Component:
    parts = [html.H3("Routes from all the trips", id=FINAL), WATCH.layout()]
    return html.Div(parts, className="data-routes floating")


@callback(
    Output(WATCH.status, "data"),
    Output(MAP.routes, "data"),
    Output(FINAL, "children"),
    Input(WATCH.tick, "data"),
    State(DATASET, "data"),
)
def show_final(tick: Tick, dataset: str) -> tuple[object, ...]:
    """The routes that the Routes screen opens with."""
    service = workspace().routes
    query = RouteQuery(dataset, possible_k(workspace(), dataset, RouteQuery(dataset).k))
    job = follow(tick, query, partial(service.solve, query))
    status = status_of(job)
    if (found := job.result) is None:
        return status, no_update, no_update
    routes = drawn_routes(
        service.network(dataset), found.routes, service.names(query, found.routes)
    )
    title = f"{counted(len(routes), 'route')} from all {counted(found.trips, 'trip')}"
    return status, routes, title
