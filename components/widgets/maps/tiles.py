"""Map tiles of a dataset's own roads, drawn on the server and kept by the browser."""

import threading
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode

import dash_leaflet as dl
from dash.development.base_component import Component
from flask import Response, abort, request

from ....core.drawing.roads import TILE_PIXELS, RoadLayer
from ....core.workspace.params import Params
from ....core.workspace.workspace import Workspace
from ...shell.wiring import endpoints, workspace

MAX_ZOOM = 19
# Twice a screen's pixels keeps roads crisp between whole zoom levels and on dense screens.
SHARPNESS = 2
KEPT_LAYERS, KEPT_TILES = 8, 400

TileSource = Callable[[Workspace, Params], RoadLayer]

_sources: dict[str, TileSource] = {}
_building = threading.Lock()  # a map asks for a dozen tiles of a new layer at once


def tile_source(source: TileSource) -> Callable[[Params], str]:
    """Turn `source(workspace, params) -> RoadLayer` into `source(params) -> URL of its tiles`.

    Tiles are cached by URL, so `params` must change whenever the picture does.
    """
    name = source.__name__
    _sources[name] = source
    return lambda params: f"/tiles/{name}/{{z}}/{{x}}/{{y}}.png?{urlencode(params)}"


def tile_layer(url: str, **props: object) -> Component:
    layer: Component = dl.TileLayer(
        url=url,
        tileSize=TILE_PIXELS,
        zoomOffset=-1,
        maxZoom=MAX_ZOOM,
        updateWhenZooming=False,
        **{"zIndex": 3, **props},
    )
    return layer


@endpoints.get("/tiles/<name>/<int:zoom>/<int:x>/<int:y>.png")
def tile(name: str, zoom: int, x: int, y: int) -> Response:
    if name not in _sources or zoom > MAX_ZOOM or max(x, y) >= 2**zoom:
        abort(404)
    png = _tile(workspace(), name, request.query_string.decode("latin-1"), zoom, x, y)
    return Response(png, mimetype="image/png", headers={"Cache-Control": "private, max-age=86400"})


@lru_cache(KEPT_TILES)
def _tile(served: Workspace, name: str, query: str, zoom: int, x: int, y: int) -> bytes:
    with _building:
        layer = _layer(served, name, query)
    return layer.tile(zoom, x, y, SHARPNESS)


@lru_cache(KEPT_LAYERS)
def _layer(served: Workspace, name: str, query: str) -> RoadLayer:
    return _sources[name](served, parse_qsl(query))
