"""The Export menu. Each download is a zip of the tracks and their manifest."""

import zipfile
from pathlib import Path

import dash_mantine_components as dmc
from dash.development.base_component import Component
from flask import request

from ...core.errors import InputError
from ...core.io.exports.tracks import EXTENSIONS
from ..shell.downloads import download_in_background
from ..shell.wiring import endpoints, workspace
from ..widgets.job_watch import Tick
from ..widgets.menu import menu
from ..widgets.widget import attributes
from . import crops
from .labelling.edits import Asked

URL = "/download/tracks"
SCOPES = {"selected": "The selection", "labelled": "All labelled tracks"}
FORMATS = {
    "csv": "CSV",
    "mot": "MOT for TrackEval",
    "mot-zip": "MOT for CVAT",
    "cvat": "CVAT for video",
}


def layout(dataset: str) -> Component:
    items = []
    for scope, title in SCOPES.items():
        items += [dmc.MenuLabel(title), *(_item(scope, format) for format in FORMATS)]
    return menu("download", "Export", [*items, *crops.menu_items(dataset)])


def _item(scope: str, format: str) -> Component:
    """`assets/tracks/open_cell.js` answers the click, as only it knows the selection."""
    item: Component = dmc.MenuItem(
        FORMATS[format],
        rightSection=dmc.Text(f"{scope}{EXTENSIONS[format]}", size="xs", c="dimmed"),
        py=4,
        **attributes(data_export=f"{URL}/{scope}/{format}"),
    )
    return item


@endpoints.post(f"{URL}/<any{tuple(SCOPES)}:scope>/<any{tuple(FORMATS)}:format>")
def send_tracks(scope: str, format: str) -> Tick:
    asked, service = Asked.read(), workspace().tracks
    if not asked.is_current:
        raise InputError("The tracks have changed in another tab. Reload the page.")
    tracks = asked.tracks if scope == "selected" else None

    def write(path: Path) -> None:
        if EXTENSIONS[format] == path.suffix:  # CVAT takes this archive as it is
            service.export(path, asked.query, tracks, format)
            return
        file = path.with_name(scope + EXTENSIONS[format])
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for written in service.export(file, asked.query, tracks, format):
                archive.write(written, written.name)

    name = workspace().datasets.get(asked.query.dataset).name
    tick = request.get_json(force=True)["tick"]
    return download_in_background(tick, f"{name} {scope} {format}", ".zip", write)
