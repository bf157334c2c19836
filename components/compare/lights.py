"""What a pick lights in every pane. The browser gets enough to do that without the server.

Only the shading of a route's trips is asked for, as tiles: the browser never holds the trips.
"""

from collections.abc import Callable, Mapping

import dash_leaflet as dl
import numpy as np
from dash import ALL, Input, Output, State
from dash.development.base_component import Component
from flask import abort

from ...core.analysis.compare.clusterings import shared_flows
from ...core.drawing.roads import RoadLayer
from ...core.records import digest_of
from ...core.workspace.compared import LineResult, PaneResult, TrackResult, TripResult, pane_result
from ...core.workspace.params import Params
from ...core.workspace.workspace import Workspace
from ..shell.wiring import clientside, workspace
from ..widgets.line_search import params_of
from ..widgets.maps.density import fixed
from ..widgets.maps.road_map import RoadMap
from ..widgets.maps.scene import SceneView
from ..widgets.maps.tiles import tile_layer, tile_source
from .panes import on_map, tracks
from .panes.frame import Pane
from .state import PICK
from .view import LETTERS, read_pane, write_pane

LIGHTS = "compare-lights"  # a store: from `lights`
TAKERS = "compare-takers"  # a store: for each pane, the keys of its lit routes

# For two panes' letters: rows of a cluster of the first, one of the second, and their members.
Overlaps = dict[tuple[str, str], list[list[int]]]


def overlaps(results: Mapping[str, PaneResult]) -> Overlaps:
    """The slow part of `lights`, for a job."""
    found: Overlaps = {}
    for first, a in results.items():
        for second, b in results.items():
            links = shared_flows(a.clustering, b.clustering)
            found[first, second] = np.c_[links.source, links.target, links.count].tolist()
    return found


def lights(results: Mapping[str, PaneResult], shared: Overlaps) -> list[object]:
    """The `Panes` of assets/compare/lights.js."""

    def each(of: Callable[[str], object]) -> list[object]:
        return [of(letter) if letter in results else None for letter in LETTERS]

    def pane(letter: str) -> dict[str, object]:
        result = results[letter]
        clustering = result.clustering
        common = {
            "member": result.member,
            "keys": [cluster.key for cluster in clustering.clusters],
            "titles": [cluster.title for cluster in clustering.clusters],
            "flows": each(lambda other: shared[letter, other]),
        }
        if isinstance(result, TrackResult):
            return common | {"clusterOf": clustering.cluster_of.tolist()}
        return common | {
            "shading": each(lambda other: _shading(result, results[other])),
            "course": dl.Polyline(positions=[], className="map-picked", interactive=False),
        }

    return each(pane)


def _shading(origin: TripResult, within: PaneResult) -> Component:
    """The browser adds the `picked` key to its URL."""
    assert isinstance(within, TripResult)
    params = [
        *_fixed(origin),
        ("version", digest_of([route.edges for route in origin.routes])),
        ("within", write_pane(_fixed(within))),
    ]
    return tile_layer(picked_trips(params))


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


_maps, _scenes = RoadMap(on_map.SCREEN, ALL), SceneView(tracks.SCREEN, ALL)
_pick = Input(PICK, "data"), Input(LIGHTS, "data")

clientside(
    "lights.lightMaps",
    Output(_maps.overlay, "children"),
    Output(Pane(on_map.SCREEN, ALL).light, "children"),
    Output(TAKERS, "data"),
    *_pick,
    State(_maps.routes, "id"),
    prevent_initial_call=True,
)
clientside(
    "lights.lightScenes",
    Output(_scenes.lit, "data"),
    Output(Pane(tracks.SCREEN, ALL).light, "children"),
    *_pick,
    State(_scenes.lit, "id"),
    prevent_initial_call=True,
)
clientside(
    "lights.pickInScene",
    Input(_scenes.clicked, "data"),
    State(LIGHTS, "data"),
    State(PICK, "data"),
    State(PICK, "id"),
    prevent_initial_call=True,
)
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
