"""Files dropped anywhere on the screen, or picked. `assets/data/` sends them in pieces."""

from typing import TypedDict

import dash_mantine_components as dmc
from dash import Input, Output, dcc, html
from dash.development.base_component import Component
from flask import request

from ....core.errors import InputError
from ....core.io.formats import GIS_FILES, NETWORK_FILES, TABLES, TRIP_FILES, list_titles
from ....core.workspace.importing.uploads import Upload
from ...shell import address
from ...shell.wiring import callback, endpoints, workspace
from ...widgets.icons import icon
from ...widgets.widget import attributes
from ..state import is_importing, review_link, upload_of

ARRIVED = "data-arrived"

FORMATS = {
    "routes": (
        "GPS trips and their roads",
        f"Trips as {list_titles(TABLES + TRIP_FILES + GIS_FILES)}. "
        f"Roads as {list_titles(GIS_FILES + TABLES + NETWORK_FILES)}; "
        "if you have none, pathlens can download them.",
    ),
    "tracks": (
        "Tracks from a fixed camera",
        "CSV, Parquet, MOT, CVAT or OpenTrafficCam. Add a picture of the scene, its video or "
        "known labels if you have them.",
    ),
}


class Arrival(TypedDict):
    upload: str
    append_to: str | None


def layout(is_under_review: bool) -> list[Component]:
    """The cover shown while files hover, and the progress of sending them."""
    cancel = dmc.Button("Cancel", id="data-sending-cancel", size="compact-xs", variant="default")
    sending = [
        html.Div([html.Span(role="status"), cancel], className="job-line"),
        html.Div(html.Div(), className="job-bar"),
    ]
    effect = "add these files" if is_under_review else "make a new dataset"
    return [
        html.Div([icon("upload", 32), f"Drop to {effect}"], className="data-cover"),
        html.Div(sending, id="data-sending", className="job job-running floating"),
        dcc.Store(ARRIVED),
    ]


def pick_button(label: str, what: str = "files", append_to: str = "", **props: object) -> Component:
    """Opens the browser's dialog for "files" or a "folder"."""
    data = attributes(data_pick=what, data_append_to=append_to)
    button: Component = dmc.Button(label, **{"size": "xs", "variant": "default", **props}, **data)
    return button


def invitation() -> Component:
    kinds = [
        html.Div([html.H3([icon(symbol), title]), html.P(text, className="hint")])
        for symbol, (title, text) in FORMATS.items()
    ]
    buttons = [
        pick_button("Choose files", variant="filled", size="sm"),
        pick_button("Choose a folder", "folder", size="sm"),
    ]
    lines = [
        dmc.ThemeIcon(icon("upload", 28), variant="light", size=60, radius="xl"),
        html.H2("Drop your files here"),
        html.P("Several at once and in any order, zipped or not. You see a preview first."),
        dmc.Group(buttons, gap="xs"),
        html.Div(kinds, className="data-formats"),
    ]
    return html.Div(lines, className="data-invitation")


@endpoints.post("/uploads")
def begin() -> str:
    return Upload.begin(workspace(), request.args.get("size", 0, int)).id


@endpoints.put("/uploads/<upload_id>")
def receive(upload_id: str) -> str:
    try:
        upload = upload_of(upload_id)
    except InputError:  # discarded, or imported without this file
        return "unwanted"
    offset, size = (request.args.get(key, 0, int) for key in ("offset", "size"))
    upload.receive(request.args["name"], offset, request.stream, size)
    return ""


@endpoints.post("/uploads/<upload_id>/join")
def join(upload_id: str) -> str:
    """The files join the upload under review if they can. Returns the id of the one they are in."""
    try:
        review = upload_of(request.args["review"])
    except InputError:
        return upload_id
    if is_importing(review.id):
        return upload_id
    review.take(upload_of(upload_id))
    return review.id


@endpoints.delete("/uploads/<upload_id>")
def cancel(upload_id: str) -> str:
    """The body may list the only files that are to go."""
    names = request.get_json(force=True, silent=True)
    if isinstance(names, list):
        upload_of(upload_id).remove(map(str, names))
    else:
        upload_of(upload_id).discard()
    return ""


@callback(
    Input(ARRIVED, "data"),
    running=[(Output("data-sending", "aria-busy"), "true", "false")],
    prevent_initial_call=True,
)
def arrive(arrival: Arrival) -> None:
    """Review the files, of which large tables may still be arriving."""
    upload = upload_of(arrival["upload"])
    upload.sort()
    if dataset := arrival["append_to"]:
        is_camera = workspace().datasets.get(dataset).kind == "tracks"
        upload.correct({"camera": dataset} if is_camera else {"roads": dataset, "append": "yes"})
    address.go(review_link(upload.id))
