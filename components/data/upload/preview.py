"""The first trips on the map, or the first tracks in their scene, above the file's first rows."""

import secrets
from contextlib import suppress
from io import BytesIO

import dash_leaflet as dl
import numpy as np
from dash import html
from dash.development.base_component import Component
from flask import Response

from ....core.arrays import Ragged
from ....core.drawing.captions import counted
from ....core.drawing.mercator import corners_of, project, to_latlon
from ....core.drawing.roads import INK, RoadLayer
from ....core.drawing.tracks import Sketch
from ....core.drawing.world import Place, land
from ....core.errors import InputError
from ....core.workspace.importing.preview import FilePreview, Preview
from ....core.workspace.importing.upload_import import roads_of
from ....core.workspace.importing.uploads import Upload
from ....core.workspace.params import Params
from ....core.workspace.workspace import Workspace
from ...shell.messages import empty_state
from ...shell.wiring import endpoints
from ...widgets.maps.scene import SceneView, inline_source
from ...widgets.maps.tiles import tile_source
from ...widgets.widget import attributes
from ..early_routes import provisional_layout
from ..state import MAP
from ..wording import COLUMNS, column_name

SCENE = SceneView("data")
WORLD = "/world.png"
STRAY_SHARE = 0.03  # of the fixes on each side, which the first view may leave out


def layout(seen: Preview, upload_id: str) -> Component:
    if seen.tracks is not None:
        view = _scene(Sketch.of(seen.tracks, seen.picture), seen.picture is not None)
    elif seen.trips is not None or seen.network is not None:
        view = _map(seen, upload_id)
    else:
        text = "The panel says what is needed to read these files."
        view = [empty_state("data", "No preview yet", text)]
    of_roads = seen.roads.problem or seen.data.rows.is_empty()
    rows = _rows(seen.roads, "network") if of_roads else _rows(seen.data, seen.draft.subject)
    locator = [_locator(seen.place)] if seen.place else []
    return html.Div([html.Div(view + locator, className="stage"), rows], className="data-preview")


def _scene(sketch: Sketch, has_picture: bool) -> list[Component]:
    caption = f"A preview of the first rows: {counted(len(sketch.outlines), 'track')}"
    if has_picture and not sketch.is_on_picture:
        caption += ". They are not in the picture’s pixels, so it is not shown."
    return [SCENE.layout(inline_source(sketch), linked=False), _caption(caption)]


def _map(seen: Preview, upload_id: str) -> list[Component]:
    # Tiles are cached by their URL, and each correction may move the roads.
    url = uploaded_roads([("upload", upload_id), ("drawn", secrets.token_hex(4))])
    if seen.trips is None:
        assert seen.network is not None
        return [MAP.layout(url, corners_of(seen.network), attribution=seen.credit, linked=False)]
    middle = seen.network.centre[0] if seen.network else seen.trips.values[0, 0]
    points = project(seen.trips.values, middle)
    lines = Ragged(seen.trips.starts, to_latlon(points).round(5))
    positions = [line.tolist() for line in lines if len(line)]
    trips = dl.Polyline(positions=positions, className="data-trips", interactive=False)
    corners = np.quantile(points, [STRAY_SHARE, 1 - STRAY_SHARE], axis=0)
    return [
        MAP.layout(url, corners, overlay=[trips], attribution=seen.credit, linked=False),
        _caption(f"A preview of the first rows: {counted(len(lines), 'trip')}"),
        *provisional_layout(),
    ]


def _locator(place: Place) -> Component:
    """A map of the world with a dot on the data, as streets look alike anywhere."""
    dot = {"left": f"{(place.lon + 180) / 360:.1%}", "top": f"{(90 - place.lat) / 180:.1%}"}
    world = [html.Div(style={"maskImage": f"url({WORLD})"}), html.Span(style=dot)]
    words = html.Figcaption([html.Strong(place.region), html.Div(place.position, className="hint")])
    return html.Figure([html.Div(world, className="data-world"), words], className="floating")


@endpoints.get(WORLD)
def send_world() -> Response:
    land().save(picture := BytesIO(), "png", transparency=0)
    return Response(picture.getvalue(), mimetype="image/png")


def _caption(text: str) -> Component:
    return html.P(text, className="data-caption floating")


def _rows(reading: FilePreview, kind: str) -> Component | None:
    if reading.rows.is_empty():
        return None
    roles = {name: COLUMNS[kind].get(role) for role, name in reading.understood.columns.items()}
    heads = [
        html.Th(
            [column_name(name), html.Mark(roles[name]) if roles.get(name) else None], scope="col"
        )
        for name in reading.rows.columns
    ]
    body = [html.Tr([html.Td(cell) for cell in row]) for row in reading.rows.rows()]
    return html.Div(
        html.Table([html.Thead(html.Tr(heads)), html.Tbody(body)]),
        className="data-rows",
        role="region",
        tabIndex=0,
        **attributes(aria_label="The first rows"),
    )


@tile_source
def uploaded_roads(served: Workspace, params: Params) -> RoadLayer:
    with suppress(InputError):  # the panel says why there are none
        upload = Upload(served, dict(params).get("upload", ""))
        if roads := roads_of(served, upload, upload.draft):
            return RoadLayer.of(roads.network)
    return RoadLayer(np.empty((0, 6)), 0.5, INK)
