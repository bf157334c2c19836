"""Files dropped anywhere on the screen, or picked. `assets/data/` sends them in pieces."""

from typing import TypedDict

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component
from flask import request

from ....core.io.formats import GIS_FILES, NETWORK_FILES, TABLES, TRIP_FILES, list_titles
from ....core.workspace.importing.uploads import Upload
from ...shell import address
from ...shell.wiring import callback, endpoints, workspace
from ...widgets.icons import icon
from ...widgets.widget import attributes
from ..state import UPLOAD, is_importing, review_link, upload_of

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
    name, offset = request.args["name"], request.args.get("offset", 0, int)
    upload_of(upload_id).receive(name, offset, request.stream)
    return ""


@endpoints.delete("/uploads/<upload_id>")
def cancel(upload_id: str) -> str:
    upload_of(upload_id).discard()
    return ""


@callback(
    Input(ARRIVED, "data"),
    State(UPLOAD, "data"),
    running=[(Output("data-sending", "aria-busy"), "true", "false")],
    prevent_initial_call=True,
)
def arrive(arrival: Arrival, under_review: str | None) -> None:
    """The files join the upload under review, or start a review of their own."""
    upload = upload_of(arrival["upload"])
    if under_review and not is_importing(under_review):
        upload, arrived = upload_of(under_review), upload
        upload.take(arrived)
    upload.sort()
    if dataset := arrival["append_to"]:
        is_camera = workspace().datasets.get(dataset).kind == "tracks"
        upload.correct({"camera": dataset} if is_camera else {"roads": dataset, "append": "yes"})
    address.go(review_link(upload.id))
