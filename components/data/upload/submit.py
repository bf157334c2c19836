"""The foot of the form: the dataset's name, and the import with its progress."""

from contextlib import suppress
from typing import TypedDict

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.errors import InputError
from ....core.workspace.importing.preview import Preview
from ....core.workspace.importing.upload_import import import_upload
from ....core.workspace.importing.uploads import Upload
from ....core.workspace.store.datasets import Dataset
from ...routes.state import PATH as ROUTES_PATH
from ...shell import address
from ...shell.messages import notify
from ...shell.wiring import callback, workspace
from ...widgets.job_watch import JobWatch, Tick, follow, status_of
from .. import early_routes
from ..state import PATH, UPLOAD, import_key, is_importing, report_link, upload_of
from ..wording import losses
from .choices import answers, choice_id

WATCH = JobWatch("data", "import")
FIELDS, NAME, START, DISCARD = "data-fields", "data-name", "data-start", "data-discard"
READY = "data-ready"  # a store of `Readiness`
BUSY = "data-busy"  # a store: whether the import is running


class Readiness(TypedDict):
    is_ready: bool
    appends: bool
    name: str


def layout(upload: Upload) -> Component:
    name = dmc.TextInput(
        id=NAME,
        value="",
        persistence=upload.id,  # adding files builds the screen anew
        persistence_type="session",
        placeholder=upload.draft.name,
        size="sm",
        flex=1,
        className="data-choice",
        label="Name of the dataset",
    )
    buttons = [
        dmc.Button("Discard", id=DISCARD, variant="default"),
        dmc.Button("Import", id=START, disabled=True),
    ]
    row = dmc.Group([name, *buttons], gap="xs", align="end", justify="end", wrap="nowrap")
    return html.Div(
        [WATCH.layout(), row, dcc.Store(READY), dcc.Store(BUSY, data=False)],
        className="data-submit",
    )


def readiness(seen: Preview) -> Readiness:
    draft = seen.draft
    return Readiness(is_ready=seen.is_ready, appends=bool(draft.appends_to), name=draft.name)


@callback(
    Output(START, "children"),
    Output(START, "disabled"),
    Output(NAME, "placeholder"),
    Output(NAME, "display"),
    Output(FIELDS, "disabled"),
    Output(DISCARD, "disabled"),
    Input(READY, "data"),
    Input(BUSY, "data"),
    prevent_initial_call=True,
)
def offer(ready: Readiness | None, is_busy: bool) -> tuple[object, ...]:
    if ready is None:
        return no_update, True, no_update, no_update, is_busy, is_busy
    verb, display = ("Append", "none") if ready["appends"] else ("Import", "block")
    return verb, is_busy or not ready["is_ready"], ready["name"], display, is_busy, is_busy


@callback(
    Output(WATCH.tick, "data"),
    Input(START, "n_clicks"),
    Input(NAME, "n_submit"),
    State(START, "disabled"),
    State(choice_id(ALL), "value"),
    State(choice_id(ALL), "id"),
    State(WATCH.tick, "data"),
    State(UPLOAD, "data"),
)
def start(
    _clicks: int,
    _submits: int,
    is_barred: bool,
    values: list[str | None],
    ids: list[dict[str, str]],
    tick: Tick,
    upload_id: str,
) -> object:
    """Follow the upload's import job: on Import, or on arrival if it has one already."""
    jobs, key = workspace().jobs, import_key(upload_id)
    if ctx.triggered_id and not is_barred:
        # A field that was left for this very click has not been heard from yet.
        upload_of(upload_id).correct(answers(ids, values))
        if not is_importing(upload_id):
            jobs.forget(key)
    elif jobs.get(key) is None:
        return no_update
    return Tick(key=key, count=tick["count"] + 1)


@callback(
    Output(WATCH.status, "data"),
    Output(BUSY, "data"),
    Input(WATCH.tick, "data"),
    State(NAME, "value"),
    State(BUSY, "data"),
    State(early_routes.SHOWN, "data", allow_optional=True),
    State(UPLOAD, "data"),
    prevent_initial_call=True,
)
def run(
    tick: Tick, name: str, was_busy: bool, shown: str | None, upload_id: str
) -> tuple[object, object]:
    if tick["key"] != import_key(upload_id):
        return no_update, no_update
    served = workspace()
    job = follow(tick, upload_id, lambda: import_upload(served, Upload(served, upload_id), name))
    status = status_of(job)
    if job.result:
        _show(job.result, with_routes=bool(shown))
    elif shown is not None:  # else the preview has yet to be drawn
        early_routes.show_provisional(upload_id, shown)
    is_busy = status["state"] in ("running", "done")
    return status, no_update if is_busy == was_busy else is_busy


def _show(dataset: Dataset, *, with_routes: bool) -> None:
    """A new dataset opens on its report. One that has grown opens on what changed."""
    if dataset.revision == 1:
        address.go(report_link(dataset.id, with_routes=with_routes))
        return
    batch = dataset.batches[-1]
    more = f" Set aside: {losses(batch)}. The Data screen says why." if batch.set_aside else ""
    held = f" The dataset held {batch.repeated:,} more already." if batch.repeated else ""
    notify(f"Appended {counted(batch.size, dataset.kind.removesuffix('s'))}.{held}{more}")
    address.go(_changes_link(dataset))


def _changes_link(dataset: Dataset) -> str:
    if dataset.kind == "tracks":
        review = [("step", "review"), ("kind", "doubtful"), ("recording", "last")]
        return address.link("/tracks", [("dataset", dataset.id), *review])
    changes = [("dataset", dataset.id), ("updated-from", str(dataset.revision - 1))]
    return address.link(ROUTES_PATH, changes)


@callback(Input(DISCARD, "n_clicks"), State(UPLOAD, "data"), prevent_initial_call=True)
def discard(_: int, upload_id: str) -> None:
    workspace().jobs.forget(import_key(upload_id))
    with suppress(InputError):  # another tab was quicker
        upload_of(upload_id).discard()
    address.go(PATH)
