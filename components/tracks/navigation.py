"""The steps from tracks to counts, and the way to add a recording and take them again."""

from dataclasses import dataclass

import dash_mantine_components as dmc
from dash import Input, Output, html
from dash.development.base_component import Component

from ...core.workspace.params import Params
from ...core.workspace.track_query import TrackQuery
from ..data.state import review_link, upload_of
from ..shell.address import link
from ..shell.requests import read_request
from ..shell.wiring import callback, endpoints
from ..widgets.icons import icon
from ..widgets.widget import attributes
from .state import PATH, SHOWN, shown_query

LINKS = "tracks-steps"
RECORDINGS = "/tracks/recordings"

# By their name in the URL. The first three are ways to label.
STEPS = {
    "groups": ("Groups", "Label whole groups of like tracks"),
    "gates": ("Gates", "Label tracks by where they enter and leave"),
    "suggest": ("Suggest", "Label a few tracks, and accept suggestions for the rest"),
    "review": ("Review", "Mend doubtful labels and the tracker's faults"),
    "counts": ("Counts", "Count by movement, class and interval"),
}


def layout(query: TrackQuery, current: str) -> Component:
    return html.Nav(
        _links(query, current), id=LINKS, className="tracks-steps", **attributes(aria_label="Steps")
    )


def onward(query: TrackQuery, step: str) -> Component:
    anchor: Component = dmc.Anchor(
        f"Next: {STEPS[step][0]}", href=_url(query, step), underline="never", className="tool"
    )
    return anchor


def add_recording(dataset: str) -> Component:
    """`assets/tracks/recordings.js` answers its click."""
    return html.Button(
        [icon("plus", 14), html.Span("Add a recording")],
        title="Another file from this camera. Its tracks are labelled like these.",
        className="tool add-recording",
        **attributes(data_camera=dataset, data_url=RECORDINGS),
    )


def _url(query: TrackQuery, step: str) -> str:
    """Every step's URL holds the cell, so that Groups opens it again."""
    return link(PATH, [*query.to_params(), *([] if step == "groups" else [("step", step)])])


def _links(query: TrackQuery, current: str) -> list[Component]:
    return [
        dmc.Anchor(
            html.Span(title, title=hint),
            href=_url(query, step),
            underline="never",
            **attributes(aria_current="step" if step == current else "false"),
        )
        for step, (title, hint) in STEPS.items()
    ]


@callback(Output(LINKS, "children"), Input(SHOWN, "data"), prevent_initial_call=True)
def follow_cell(shown: Params | None) -> list[Component]:
    return _links(shown_query(shown), "groups")


@dataclass
class Arrival:
    upload: str
    camera: str


@endpoints.post(RECORDINGS)
def receive_recording() -> dict[str, str]:
    """Give the URL at which the Data screen previews these files, and appends them."""
    arrival = read_request(Arrival)
    upload = upload_of(arrival.upload)
    upload.sort()
    upload.correct({"camera": arrival.camera})
    return {"url": review_link(upload.id)}
