"""The trips that use one road: where they come from, and where they go."""

from functools import partial

import dash_leaflet as dl
from dash import html, remount
from dash.development.base_component import Component
from werkzeug.datastructures import MultiDict

from ....core.analysis.routes.trip_groups import TripGroup, road_trips
from ....core.drawing.mercator import on_map
from ....core.drawing.palette import ACCENT
from ....core.drawing.roads import RoadLayer
from ....core.drawing.spots import Spots, hot_spots, spot_names
from ....core.errors import InputError
from ....core.roads.network import RoadNetwork
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ....core.workspace.routes import RouteService
from ....core.workspace.workspace import Workspace
from ...shell.wiring import workspace
from ...widgets.maps.density import fixed
from ...widgets.maps.tiles import tile_layer, tile_source
from ...widgets.panel import facts
from ..parts import crossing_marks, hours_chart, off_map_note

LISTED_SPOTS = 3
LARGEST_RADIUS = 16  # pixels


def trips(service: RouteService, query: RouteQuery, edges: list[int]) -> TripGroup:
    analysis = service.analysis(query)
    if not all(0 <= edge < len(analysis.network) for edge in edges):
        raise InputError("The network has no such road.")
    return road_trips(analysis, edges)


def card(query: RouteQuery, edges: list[int], group: TripGroup) -> list[Component | None]:
    service = workspace().routes
    network = service.network(query.dataset)
    title = html.H2(network.names[edges[0]] or f"Road {network.edge_ids[edges[0]]}")
    if not group.count:
        return [title, html.P("No trip uses this road.", className="hint")]
    share = group.count / service.solve(query).trips
    starts, ends = _ends(network, group)
    named = partial(spot_names, network, seen_from=network.lines[edges[0]][0])
    return [
        title,
        facts(trips_use_it=f"{group.count:,}", of_all_trips=f"{share:.1%}"),
        _places("They come from", "map-start", named(starts), starts, group.count),
        _places("They go to", "map-end", named(ends), ends, group.count),
        off_map_note(group),
        hours_chart(group.by_hour, ACCENT),
    ]


def layers(query: RouteQuery, edges: list[int], group: TripGroup) -> list[Component]:
    network = workspace().routes.network(query.dataset)
    lines = [on_map(network, network.lines[edge]) for edge in edges]
    road = dl.Polyline(positions=lines, className="map-road", interactive=False)
    if not group.count:
        return [road]
    url = users([*fixed(query), *(("road", str(edge)) for edge in edges)])
    starts, ends = _ends(network, group)
    most = max(starts.trips[0], ends.trips[0])
    circles = [
        dl.CircleMarker(
            center=centre,
            radius=max(LARGEST_RADIUS * float(count / most) ** 0.5, 2.5),
            className=kind,
            interactive=False,
        )
        for kind, spots in (("map-end", ends), ("map-start", starts))
        for centre, count in zip(on_map(network, spots.lonlat), spots.trips, strict=True)
    ]
    # Leaflet takes a shape's class only when it is made, so each road gets shapes of its own.
    return [
        remount(dl.LayerGroup([tile_layer(url), *circles, road])),
        crossing_marks(network, group),
    ]


@tile_source
def users(served: Workspace, params: Params) -> RoadLayer:
    service, query = served.routes, RouteQuery.from_params(params)
    group = trips(service, query, MultiDict(params).getlist("road", int))
    return RoadLayer.of(service.network(query.dataset), group.density, ACCENT)


def _ends(network: RoadNetwork, group: TripGroup) -> tuple[Spots, Spots]:
    return hot_spots(network, group.starts), hot_spots(network, group.ends)


def _places(title: str, kind: str, names: list[str], spots: Spots, total: int) -> Component:
    rows = [
        html.Div(
            [html.Span(name, className="route-name"), html.Span(f"{count / total:.0%}")],
            className="route-item",
        )
        for name, count in zip(names[:LISTED_SPOTS], spots.trips, strict=False)
    ]
    return html.Div([html.H3([html.Span(className=f"spot {kind}"), title]), *rows])
