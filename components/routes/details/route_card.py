"""The trips of the selected routes: their density, a sample of them, and their hours."""

import dash_leaflet as dl
import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, html, no_update
from dash.development.base_component import Component
from werkzeug.datastructures import MultiDict

from ....core.analysis.routes.trip_groups import TripGroup, route_trips
from ....core.drawing.captions import LEFTOVER_NOTE, RouteRow, counted, route_rows
from ....core.drawing.mercator import on_map
from ....core.drawing.palette import ACCENT, colour_of
from ....core.drawing.roads import RoadLayer
from ....core.records import digest_of
from ....core.routes.solution import Solution
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ....core.workspace.routes import RouteService
from ....core.workspace.workspace import Workspace
from ...shell.wiring import callback, workspace
from ...widgets.icons import icon
from ...widgets.maps.density import fixed
from ...widgets.maps.tiles import tile_layer, tile_source
from ...widgets.panel import facts
from .. import pins
from ..parts import crossing_marks, hours_chart, name_field, off_map_note, renames_with
from ..state import PINS, RENAMED, SHOWN, Shown, final_query
from ..tabs import table


def trips(service: RouteService, query: RouteQuery, routes: list[int]) -> TripGroup:
    return route_trips(service.analysis(query), service.solve(query), routes)


def card(
    query: RouteQuery, routes: list[int], group: TripGroup, walk_m: float
) -> list[Component | None]:
    service = workspace().routes
    solution = service.solve(query)
    picked = [solution.routes[index] for index in routes]
    row = route_rows(solution, service.names(query, solution.routes))[routes[0]]
    covers = sum(route.covered_m for route in picked) / (sum(r.travel_m for r in picked) or 1)
    is_one = len(routes) == 1
    name = name_field({"rename": row.key}, row.number, row.colour, row.name, "Name of the route")
    riders = service.analysis(query).riders(solution, walk_m).by_route[routes[0]]
    rides = f"{counted(riders, 'trip')} could ride it from door to door."
    return [
        name if is_one else html.H2(f"{len(routes)} routes"),
        facts(
            trips=f"{group.count:,}",
            long=f"{sum(route.length_m for route in picked) / 1000:.1f} km",
            of_their_distance=f"{covers:.0%}",
        ),
        html.P(rides, className="hint") if is_one else None,
        html.P(LEFTOVER_NOTE, className="hint") if is_one and row.is_leftover else None,
        off_map_note(group),
        hours_chart(group.by_hour, _colour(solution, routes)),
        html.P(
            f"Shading: all these trips. Thin lines: {group.sample_size} of them.",
            className="hint",
        ),
        _pin_button(row, routes[0]) if is_one else None,
    ]


def layers(query: RouteQuery, routes: list[int], group: TripGroup) -> list[Component]:
    service = workspace().routes
    network, solution = service.network(query.dataset), service.solve(query)
    # An index means another route if a later release finds others, but a tile's URL must not.
    version = ("routes", digest_of([route.edges for route in solution.routes]))
    url = members([*fixed(query), version, *(("member-of", str(index)) for index in routes)])
    sample = [on_map(network, network.line_of(path)) for path in group.sample]
    lines = dl.Polyline(positions=sample, className="map-sample", interactive=False)
    return [tile_layer(url), lines, crossing_marks(network, group)]


@tile_source
def members(served: Workspace, params: Params) -> RoadLayer:
    service, query = served.routes, RouteQuery.from_params(params)
    routes = MultiDict(params).getlist("member-of", int)
    density = trips(service, query, routes).density
    return RoadLayer.of(
        service.network(query.dataset), density, _colour(service.solve(query), routes)
    )


def _colour(solution: Solution, routes: list[int]) -> str:
    return colour_of(solution.routes[routes[0]].key) if len(routes) == 1 else ACCENT


def _pin_button(row: RouteRow, index: int) -> Component:
    button: Component = dmc.Button(
        "Unpin" if row.pinned else "Pin this route",
        id={"pin": index},
        leftSection=icon("pin", 14),
        variant="default",
        size="compact-xs",
    )
    return button


renames_with(table.rename, "rename", SHOWN, RENAMED)


@callback(
    Output(PINS, "data", allow_duplicate=True),
    Output(pins.NOTES, "children", allow_duplicate=True),
    Input({"pin": ALL}, "n_clicks"),
    State(SHOWN, "data"),
    prevent_initial_call=True,
)
def pin_or_unpin(clicks: list[int | None], shown: Shown | None) -> tuple[object, object]:
    if not any(clicks) or (query := final_query(shown)) is None:
        return no_update, no_update
    service = workspace().routes
    route = service.solve(query).routes[ctx.triggered_id["pin"]]
    others = {path: name for path, name in query.pins.items() if path != route.edges}
    pinned = others if route.pinned else {**others, route.edges: ""}
    return pins.as_params(service.repinned(query, pinned)), None if route.pinned else no_update
