"""A cell of the grid: its picture, its counts, and the link that opens it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component
from flask import Response, request

from ...core.drawing.captions import counted
from ...core.drawing.tracks import to_jpeg
from ...core.workspace.track_query import TrackQuery
from ...core.workspace.tracks import EditedCell
from ..shell.address import link
from ..shell.wiring import endpoints, workspace
from ..widgets.maps.scene import dataset_source, lasting_picture
from ..widgets.widget import attributes
from .parts import LabelOfEach, cell_name, mislabelled_count
from .state import PATH

THUMBNAIL = "/tracks/thumbnail.jpg"


@dataclass(frozen=True)
class Thumbnails:
    query: TrackQuery  # the dataset and settings
    labels: LabelOfEach

    def href(self, w: float | None, alpha: float | None) -> str:
        return link(PATH, replace(self.query, w=w, alpha=alpha).to_params())

    def finished(
        self, cell: EditedCell, *, tag: str | None = None, is_named: bool = False
    ) -> Component:
        params = replace(self.query, w=cell.w, alpha=cell.alpha).to_params()
        # The browser keeps pictures, so the URL must change whenever the groups do.
        tracks = workspace().tracks.version(self.query.dataset).digest
        version = ("v", f"{tracks}-{zlib.crc32(cell.colour_keys[cell.groups].tobytes())}")
        name = cell_name(self.query.dataset, cell.w, cell.alpha)
        wrong = mislabelled_count(cell, self.labels)
        counts = [
            html.Strong(counted(cell.group_count, "group")),
            None if wrong is None else html.Span(f"{wrong:,} mislabelled"),
        ]
        parts = [
            html.Img(src=link(THUMBNAIL, [*params, version]), alt=name),
            html.Span(tag, className="thumbnail-tag") if tag else None,
            html.Div(counts, className="thumbnail-counts"),
            html.P(name, className="hint", **attributes(aria_hidden="true")) if is_named else None,
        ]
        return self._link(parts, cell.w, cell.alpha, "suggested" if tag else "")

    def waiting(self, w: float, alpha: float | None) -> Component:
        """The placeholder for a cell that is not computed yet. A click still opens the cell."""
        name = "Suggested cell" if alpha is None else cell_name(self.query.dataset, w, alpha)
        parts = [
            html.Img(src=dataset_source(self.query.dataset)["backdrop"], alt=name),
            html.Div("…", className="thumbnail-counts"),
        ]
        return self._link(parts, w, alpha, "waiting")

    def _link(
        self, parts: Sequence[Component | None], w: float, alpha: float | None, kind: str
    ) -> Component:
        anchor: Component = dmc.Anchor(
            parts, href=self.href(w, alpha), underline="never", className=f"thumbnail {kind}"
        )
        return anchor


@endpoints.get(THUMBNAIL)
def send_thumbnail() -> Response:
    service, query = workspace().tracks, TrackQuery.from_params(request.args.items())
    cell = service.cell(query)
    picture = service.sketch(query.dataset).thumbnail(cell.colour_keys[cell.groups])
    return lasting_picture(to_jpeg(picture))
