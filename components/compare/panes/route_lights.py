"""The trips of the picked route, lit on the map of every pane that has them."""

import dash_leaflet as dl
import numpy as np
from dash import ALL, Input, Output, State
from dash.development.base_component import Component
from flask import abort

from ....core.drawing.mercator import on_map
from ....core.drawing.roads import RoadLayer
from ....core.records import digest_of
from ....core.workspace.compared import LineResult, TripResult, pane_result
from ....core.workspace.params import Params
from ....core.workspace.workspace import Workspace
from ...shell.wiring import callback, clientside, workspace
from ...widgets.line_search import params_of
from ...widgets.maps.density import fixed
from ...widgets.maps.road_map import RoadMap
from ...widgets.maps.tiles import tile_layer, tile_source
from ..state import MATCHED, PICK, PaneQueries, Picked, picked, results_of
from ..view import LETTERS, read_pane, write_pane
from .frame import Pane, whereabouts
from .on_map import SCREEN

TAKERS = "compare-takers"  # a store: for each pane, the keys of its lit routes

# A route in another pane is lit when it takes this share of the picked trips.
LIT_SHARE = 0.1

_maps = RoadMap(SCREEN, ALL)


@callback(
    Output(_maps.overlay, "children"),
    Output(Pane(SCREEN, ALL).light, "children"),
    Output(TAKERS, "data"),
    Input(PICK, "data"),
    Input(MATCHED, "data"),
    State(_maps.overlay, "id"),
    prevent_initial_call=True,
)
def light(pick: str | None, matched: PaneQueries | None, maps: list[object]) -> tuple[object, ...]:
    results = results_of(matched)
    chosen = picked(results, pick)
    lights = [
        (_layers(result, chosen), whereabouts(result, chosen), _takers(result, chosen))
        if isinstance(result, TripResult) and chosen
        else ([], None, [])
        for result in map(results.get, LETTERS[: len(maps)])
    ]
    return tuple(map(list, zip(*lights, strict=True))) or ([], [], [])


def _takers(result: TripResult, pick: Picked) -> list[int | None]:
    spread = result.clustering.spread(pick.members)
    least = LIT_SHARE * sum(size for _, size in spread)
    return [cluster.key for cluster, size in spread if size >= least]


def _layers(result: TripResult, pick: Picked) -> list[Component]:
    """The trips as shading, and in the other panes the route itself as a dashed line."""
    assert isinstance(pick.result, TripResult)
    network, routes = workspace().routes.network(result.query.dataset), pick.result.routes
    params = [
        *_fixed(pick.result),
        ("version", digest_of([route.edges for route in routes])),
        ("picked", str(pick.cluster.key)),
        ("within", write_pane(_fixed(result))),
    ]
    courses = [
        on_map(network, network.line_of(np.array(route.edges)))
        for route in routes
        if route.key == pick.cluster.key and result is not pick.result
    ]
    course = dl.Polyline(positions=courses, className="map-picked", interactive=False)
    return [tile_layer(picked_trips(params)), course]


def _fixed(result: TripResult) -> Params:
    if isinstance(result, LineResult):
        return params_of(workspace().lines.fixed(result.query))
    return fixed(result.query)


@tile_source
def picked_trips(served: Workspace, params: Params) -> RoadLayer:
    given = dict(params)
    origin = pane_result(served, params).clustering
    result = pane_result(served, read_pane(given["within"], given["dataset"]))
    assert isinstance(result, TripResult)
    cluster = next((one for one in origin.clusters if str(one.key) == given["picked"]), None)
    if cluster is None:
        abort(404)
    network = served.routes.network(given["dataset"])
    return RoadLayer.of(network, result.density(origin.members(cluster)), cluster.colour)


clientside(
    "compare.pickOnMaps",
    Output(_maps.selected, "data"),
    Input(_maps.selected, "data"),
    Input(_maps.clicked, "data"),
    Input(TAKERS, "data"),
    State(PICK, "data"),
    State(PICK, "id"),
    prevent_initial_call=True,
)
