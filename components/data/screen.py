"""The Data screen shows an upload under review, or else the datasets and the report of one."""

from contextlib import suppress

from dash import dcc, html
from dash.development.base_component import Component

from ...core.errors import InputError
from ...core.workspace.importing.uploads import Upload
from ..shell.screen import Screen, View
from . import library, match_check, report
from .state import CHECK, ROUTES, UPLOAD, upload_of
from .upload import dropping, review


def layout(view: View) -> Component:
    if upload := _upload_in(view):
        parts = review.layout(upload)
    else:
        parts = [*library.layout(view.chosen), html.Div(_stage(view), className="stage")]
    return html.Div(
        [
            *parts,
            *dropping.layout(bool(upload)),
            dcc.Store(UPLOAD, data=upload.id if upload else None),
        ],
        className="workbench data" if upload else "workbench data data-library",
    )


def _stage(view: View) -> Component:
    if not view.chosen:
        return dropping.invitation()
    if CHECK in view.params:
        return match_check.layout(view.chosen)
    return report.layout(view.chosen, with_routes=ROUTES in view.params)


def _upload_in(view: View) -> Upload | None:
    with suppress(InputError):  # Back leads to uploads that have since been imported
        return upload_of(view.params.get("upload", ""))
    return None


SCREEN = Screen("Data", "data", layout)
