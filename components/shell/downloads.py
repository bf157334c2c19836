"""Files go to the browser as plain responses, so their size does not matter."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Response, abort, send_file

from ...core.errors import InputError, PathlensError
from ...core.workspace.workspace import Workspace
from . import address
from .wiring import endpoints, workspace

Write = Callable[[Path], object]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder in the workspace that lasts as long as the `with`."""
    with TemporaryDirectory(dir=workspace().scratch()) as folder:
        yield Path(folder)


def download(name: str, suffix: str, write: Write) -> Response:
    """Send what `write(path)` writes. `name` may be a user's text: it never becomes a path."""
    return _written(workspace(), name, suffix, write).send()


def download_in_background(key: str, name: str, suffix: str, write: Write) -> None:
    """From any callback: `download`, written by the job with this key. It outlasts the screen."""
    jobs = workspace().jobs
    if (earlier := jobs.get(key)) and earlier.state == "running":
        raise InputError("Wait for the export in progress, or cancel it.")
    jobs.start(key, object(), partial(_written, workspace(), name, suffix, write))
    address.fetch(f"/download/{key}")


@endpoints.get("/download/<key>")
def send_when_written(key: str) -> Response:
    job = workspace().jobs.get(key) or abort(404)
    job.wait()
    if job.error:
        raise job.error
    is_there = isinstance(job.result, _Written) and job.result.path.exists()
    return job.result.send() if job.result and is_there else Response(status=204)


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
        shown = re.sub(r"[^\w .,()+-]+", "_", name).strip(" .") or "pathlens"
        return _Written(path, shown + suffix, removal.pop_all())


@endpoints.app_errorhandler(PathlensError)
def explain(error: PathlensError) -> Response:
    return Response(str(error), 400, mimetype="text/plain")
