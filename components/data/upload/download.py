"""Roads from OpenStreetMap. A dialog says what would be sent, and only its button sends it."""

from dataclasses import replace
from functools import partial

import dash_mantine_components as dmc
from dash import Input, Output, State, ctx, html, no_update, set_props
from dash.development.base_component import Component

from ....core.workspace.importing.upload_import import download_roads, plan_roads
from ...shell.wiring import callback, workspace
from ...widgets.controls.fields import field
from ...widgets.icons import icon
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from ..parts import dialog
from ..state import UPLOAD, VERSION, upload_of

PLANNING, FETCHING = JobWatch("data", "plan"), JobWatch("data", "download")
OPEN, DIALOG, PLAN, AGREE, MODE = (
    f"data-osm-{part}" for part in ("open", "dialog", "plan", "agree", "mode")
)
MODES = {"car": "Car", "bus": "Bus", "bike": "Bike", "foot": "Foot"}


def button() -> Component:
    opener: Component = dmc.Button(
        "Download from OpenStreetMap…",
        id=OPEN,
        leftSection=icon("download"),
        variant="default",
        size="xs",
    )
    return opener


def layout() -> Component:
    modes = [{"value": mode, "label": label} for mode, label in MODES.items()]
    content = [
        html.P(id=PLAN),
        PLANNING.layout(),
        field(
            "Roads for travel by", dmc.SegmentedControl(id=MODE, data=modes, value="car", size="xs")
        ),
        html.P("The dataset will credit OpenStreetMap contributors (ODbL).", className="hint"),
        FETCHING.layout(),
        dmc.Group(dmc.Button("Download roads", id=AGREE, disabled=True, size="xs"), justify="end"),
    ]
    return dialog(DIALOG, "Download roads from OpenStreetMap", content)


@callback(
    Output(DIALOG, "opened"),
    Input(OPEN, "n_clicks", allow_optional=True),
    prevent_initial_call=True,
)
def open_dialog(clicks: int | None) -> object:
    return True if clicks else no_update


@callback(
    Output(PLANNING.status, "data"),
    Output(PLAN, "children"),
    Output(AGREE, "disabled"),
    Output(AGREE, "n_clicks"),
    Input(DIALOG, "opened"),
    Input(PLANNING.tick, "data"),
    State(UPLOAD, "data"),
    prevent_initial_call=True,
)
def plan(opened: bool, tick: Tick, upload_id: str) -> tuple[object, str, bool, int]:
    """Plan the download. Each time the dialog opens, consent is asked for again."""
    if not opened:
        workspace().jobs.forget(tick["key"])
        return None, "", True, 0
    job = follow(tick, upload_id, partial(plan_roads, upload_of(upload_id)))
    status = status_of(job)
    if job.result is None:
        meanwhile = "Working out the area that all the trips cover. Nothing is sent yet."
        return status, meanwhile, True, 0
    return None, job.result.description, False, 0


@callback(
    Output(FETCHING.status, "data"),
    Input(AGREE, "n_clicks"),
    Input(FETCHING.tick, "data"),
    State(PLANNING.tick, "data"),
    State(MODE, "value"),
    State(UPLOAD, "data"),
    prevent_initial_call=True,
)
def fetch(agreed: int, tick: Tick, planning: Tick, mode: str, upload_id: str) -> object:
    # The plan comes from the server's own job, so a request cannot name another server or area.
    jobs = workspace().jobs
    planned = jobs.get(planning["key"])
    if not (agreed and planned and planned.result):
        jobs.forget(tick["key"])
        return None
    upload = upload_of(upload_id)
    if ctx.triggered_id == AGREE and (last := jobs.get(tick["key"])) and last.state != "running":
        jobs.forget(tick["key"])
    job = follow(
        tick, upload_id, partial(download_roads, upload, replace(planned.result, mode=mode))
    )
    if (status := status_of(job))["state"] == "done":
        set_props(DIALOG, {"opened": False})
        set_props(VERSION, {"data": upload.draft.version})
    return status
