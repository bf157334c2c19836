"""A camera's scene with its tracks, coloured by group. `assets/widgets/scene.js` draws them."""

import base64
import json
from typing import TypedDict

import dash_leaflet as dl
from dash import MATCH, Input, State, dcc, html
from dash.development.base_component import Component
from flask import Response

from ....core.drawing.tracks import COLOURS, SPEED_STEPS, Sketch, to_jpeg
from ...shell.wiring import clientside, endpoints, workspace
from ..icons import icon_button
from ..widget import Part, Widget, attributes

_KEPT_S = 86_400  # a picture's URL changes with its content
NO_GROUP, NO_GROUP_COLOUR = -1, "#8d96a6"


class SceneSource(TypedDict):
    """Where the browser finds a `Sketch`."""

    tracks: str
    backdrop: str
    size: tuple[float, float]
    shape: tuple[int, int, int]  # tracks, points of an outline, steps of a speed profile


class SceneView(Widget):
    """It fills its parent, which must have a height. Tracks are known by their index."""

    groups = Part()  # `data`: the group of each track; with None, all have one colour
    lit = Part()  # `data`: tracks to pick out, while the rest fade
    clicked = Part()  # `data`: {track, group, adding} of a click; both None beside the tracks
    fit = Part()

    def layout(
        self, source: SceneSource, *, attribution: str = "", linked: bool = True
    ) -> Component:
        """`linked` scenes of one dataset move as one, and the URL holds their view."""
        leaflet = dl.MapContainer(
            dl.ZoomControl(position="bottomright"),
            crs="Simple",
            center=[0, 0],
            zoom=0,
            minZoom=-4,
            maxZoom=5,
            zoomSnap=0,
            zoomDelta=0.5,
            zoomControl=False,
            doubleClickZoom=False,
            boxZoom=False,
            trackViewport=False,
        )
        fit = icon_button("fit", "Show everything", id=self.fit, variant="default", size=30)
        colours = {"palette": COLOURS, "grey": NO_GROUP_COLOUR}
        settings = {"source": source, "linked": linked, "credit": attribution, **colours}
        return html.Div(
            [
                leaflet,
                html.Div(fit, className="map-tools"),
                *(dcc.Store(part) for part in (self.groups, self.lit, self.clicked)),
            ],
            className="road-map scene",
            **attributes(data_scene=json.dumps({**settings, "id": self.clicked})),
        )


def dataset_source(dataset_id: str) -> SceneSource:
    sketch, folder = workspace().tracks.sketch(dataset_id), f"/scenes/{dataset_id}"
    version = workspace().tracks.version(dataset_id).digest
    return _source(sketch, f"{folder}/tracks", f"{folder}/backdrop.jpg?v={version}")


def inline_source(sketch: Sketch) -> SceneSource:
    """For a few tracks that are in no dataset yet. They travel with the layout."""
    tracks, backdrop = (
        base64.b64encode(part).decode() for part in (sketch.to_bytes(), to_jpeg(sketch.backdrop))
    )
    return _source(sketch, f"data:;base64,{tracks}", f"data:image/jpeg;base64,{backdrop}")


def _source(sketch: Sketch, tracks: str, backdrop: str) -> SceneSource:
    count, points, _ = sketch.outlines.shape
    shape = count, points, SPEED_STEPS
    return SceneSource(tracks=tracks, backdrop=backdrop, size=sketch.size, shape=shape)


def lasting_picture(jpeg: bytes) -> Response:
    """A response that the browser may keep."""
    headers = {"Cache-Control": f"private, max-age={_KEPT_S}"}
    return Response(jpeg, mimetype="image/jpeg", headers=headers)


@endpoints.get("/scenes/<dataset>/tracks")
def send_outlines(dataset: str) -> Response:
    """Send the tracks' outlines, uncached: their layout must match this release's `shape`."""
    content = workspace().tracks.sketch(dataset).to_bytes()
    return Response(content, mimetype="application/octet-stream")


@endpoints.get("/scenes/<dataset>/backdrop.jpg")
def send_backdrop(dataset: str) -> Response:
    return lasting_picture(to_jpeg(workspace().tracks.sketch(dataset).backdrop))


_any = SceneView(MATCH, MATCH)
clientside("scene.group", Input(_any.groups, "data"), State(_any.groups, "id"))
clientside("scene.light", Input(_any.lit, "data"), State(_any.lit, "id"))
clientside(
    "scene.fit", Input(_any.fit, "n_clicks"), State(_any.fit, "id"), prevent_initial_call=True
)
