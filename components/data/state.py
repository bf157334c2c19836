"""What the parts of the Data screen share. The browser holds an upload's id, never its content.

files → dropping.py → VERSION ⇄ the form's choices; VERSION → review.py → the form and the preview
"""

from ...core.workspace.importing.uploads import Upload
from ..shell.address import link
from ..shell.wiring import workspace
from ..widgets.maps.road_map import RoadMap

PATH = "/data"
CHECK = "check"  # the param that shows a dataset's match in place of its report
ROUTES = "routes"  # the param that draws a dataset's routes beside its report

MAP = RoadMap("data")

# Stores.
UPLOAD = "data-upload"  # the id of the upload under review, or None
VERSION = "data-version"  # of its draft
DATASET = "data-dataset"  # the id of the dataset whose report is shown


def upload_of(upload_id: str) -> Upload:
    return Upload(workspace(), upload_id)


def import_key(upload_id: str) -> str:
    """The key of an upload's import job. It names no tab, so a reload finds the job again."""
    return f"import {upload_id}"


def import_state(upload_id: str) -> str | None:
    """The state of the upload's import job, if it has one."""
    job = workspace().jobs.get(import_key(upload_id))
    return job.state if job else None


def is_importing(upload_id: str) -> bool:
    return import_state(upload_id) == "running"


def review_link(upload_id: str) -> str:
    return link(PATH, [("upload", upload_id)])


def report_link(dataset_id: str, *, with_routes: bool = False) -> str:
    return link(PATH, [("dataset", dataset_id), *[(ROUTES, "shown")] * with_routes])


def check_link(dataset_id: str) -> str:
    return link(PATH, [("dataset", dataset_id), (CHECK, "match")])
