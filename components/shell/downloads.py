"""Files go to the browser as plain responses, so their size does not matter."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from dash import Input, Output, html
from dash.development.base_component import Component
from flask import Response, send_file

from ...core.errors import InputError, PathlensError
from ...core.workspace.workspace import Workspace
from ..widgets.job_watch import PROGRESS_EVERY_S, JobWatch, Status, Tick, new_tick, status_of
from . import address
from .messages import show_error
from .wiring import callback, endpoints, workspace
from .wording import for_screen

Write = Callable[[Path], object]

EXPORT = JobWatch("shell", "export")


def layout() -> Component:
    """The progress of this tab's export, which outlasts a change of screen and a reload."""
    return html.Div(EXPORT.layout("session"), className="export-progress floating")


def safe_name(name: str) -> str:
    """A user's text as the name of a file."""
    return re.sub(r"[^\w .,()+-]+", "_", name).strip(" .") or "pathlens"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder in the workspace that lasts as long as the `with`."""
    with TemporaryDirectory(dir=workspace().scratch()) as folder:
        yield Path(folder)


def download(name: str, suffix: str, write: Write) -> Response:
    """Send what `write(path)` writes. `name` may be a user's text: it never becomes a path."""
    return _written(workspace(), name, suffix, write).send()


def download_in_background(tick: Tick, name: str, suffix: str, write: Write) -> Tick:
    """`download`, written by a job. Takes the data of `EXPORT.tick`, and returns its new data."""
    jobs, started = workspace().jobs, new_tick()
    if (earlier := jobs.get(tick["key"])) and earlier.state == "running":
        raise InputError("Wait for the export in progress, or cancel it.")
    jobs.start(started["key"], None, partial(_written, workspace(), name, suffix, write))
    return started


@callback(Output(EXPORT.status, "data"), Input(EXPORT.tick, "data"))
def follow_export(tick: Tick) -> Status | None:
    jobs = workspace().jobs
    if (job := jobs.get(tick["key"])) is None:
        return None
    if not job.wait(PROGRESS_EVERY_S):
        return {**status_of(job), "text": f"Export: {job.stage}…"}
    if job.error:
        show_error(job.error)
        jobs.forget(tick["key"])
    elif job.result:
        address.fetch(f"/download/{tick['key']}")
    return None


@endpoints.get("/download/<key>")
def send_export(key: str) -> Response:
    """Send a written export, once."""
    jobs = workspace().jobs
    if (job := jobs.get(key)) is None or not isinstance(job.result, _Written):
        return Response(status=204)
    jobs.forget(key)
    return job.result.send()


@dataclass(frozen=True)
class _Written:
    path: Path
    name: str
    removal: ExitStack

    def send(self) -> Response:
        response = send_file(self.path, as_attachment=True, download_name=self.name)
        response.direct_passthrough = False  # else the response is never told that it has closed
        response.call_on_close(self.removal.close)
        return response


def _written(served: Workspace, name: str, suffix: str, write: Write) -> _Written:
    with ExitStack() as removal:
        folder = removal.enter_context(TemporaryDirectory(dir=served.scratch()))
        write(path := Path(folder, f"export{suffix}"))
        return _Written(path, safe_name(name) + suffix, removal.pop_all())


@endpoints.app_errorhandler(PathlensError)
def explain(error: PathlensError) -> Response:
    return Response(for_screen(error), 400, mimetype="text/plain")
