"""A quick look at an upload: how its first rows are understood, or why they are not."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl
from PIL.Image import Image

from ...analysis.cache import Recent
from ...arrays import Floats, Ragged
from ...drawing.world import Place
from ...errors import InputError
from ...io.formats import NETWORK_FILES, format_of
from ...io.networks import files as network_files
from ...io.networks.network_table import EDGE_ROLES
from ...io.options import ReadOptions, Understood
from ...io.sources import list_sources
from ...io.tables.columns import Roles, find_columns, text
from ...io.tables.times import EARLIEST_UNIX_TIME
from ...io.tracks import read_labels, read_tracks
from ...io.tracks.table import ROLES as TRACK_ROLES
from ...io.trips import ROLES as TRIP_ROLES
from ...io.trips import read_trips
from ...io.trips.inputs import batches_of, open_inputs
from ...roads.network import RoadNetwork
from ...roads.trips import GpsTrips, MatchedTrips
from ...tracks.tracks import Tracks
from ..store.datasets import count_reasons
from ..workspace import Workspace
from .drafts import Draft
from .sorting.file_kinds import table_in
from .upload_import import extras_of, paths_of, roads_credit, roads_of, trip_options
from .uploads import Upload

SHOWN_ROWS = 5
# About as many points as a browser draws at once. A row that is a whole trip holds some fifty.
_POINTS, _WHOLE_TRIPS = 20_000, 200
_LONGEST_CELL = 80
_YEAR_9000 = 2.2e11  # calendars end soon after

_previews = Recent["Preview"](8)


@dataclass(frozen=True)
class Loss:
    """The rows that a preview had to set aside."""

    reasons: dict[str, int]  # the most frequent first
    rows_read: int
    is_whole: bool  # whether those are all the rows of the files


@dataclass(frozen=True, eq=False)
class FilePreview:
    """How a file is read. With a `problem`, `understood` holds as much as could be told."""

    understood: Understood = field(default_factory=lambda: Understood(""))
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)  # the first few, as text
    problem: InputError | None = None
    loss: Loss | None = None
    file: str = ""  # the one that `rows` come from


@dataclass(frozen=True, eq=False)
class Preview:
    draft: Draft
    problem: InputError | None = None  # with the files as a whole
    data: FilePreview = field(default_factory=FilePreview)
    roads: FilePreview = field(default_factory=FilePreview)
    network: RoadNetwork | None = None
    credit: str = ""
    trips: Ragged | None = None  # (lon, lat) of the first ones
    began: float | None = None  # the earliest time among them, in Unix seconds
    tracks: Tracks | None = None
    picture: Image | None = None

    @property
    def is_ready(self) -> bool:
        is_whole = self.tracks is not None or (self.trips is not None and self.network is not None)
        return is_whole and not (self.problem or self.data.problem or self.roads.problem)

    @property
    def place(self) -> Place | None:
        """The middle of the first trips, or else of the roads."""
        roads = None if self.network is None else self.network.lines
        lines = roads if self.trips is None else self.trips
        if lines is None or not len(lines.values):
            return None
        lon, lat = np.quantile(lines.values, 0.5, axis=0, method="nearest").tolist()
        return Place(lon, lat)

    @property
    def share_on_network(self) -> float:
        """The share of the first fixes that lie within the network's rectangle."""
        if self.network is None or self.trips is None:
            return 1
        roads, fixes = (self._from_centre(one.values) for one in (self.network.lines, self.trips))
        return float(((fixes >= roads.min(0)) & (fixes <= roads.max(0))).all(axis=1).mean())

    def _from_centre(self, lonlat: Floats) -> Floats:
        assert self.network is not None
        return (lonlat - self.network.centre + 180) % 360 - 180


def preview_of(workspace: Workspace, upload: Upload, draft: Draft) -> Preview:
    def look() -> Preview:
        preview = Preview(draft)
        try:
            draft.check()
        except InputError as error:
            preview = replace(preview, problem=error)
        if draft.subject == "tracks":
            return _with_tracks(_with_extras(preview, workspace, upload), upload)
        return _with_trips(_with_roads(preview, workspace, upload), workspace, upload)

    with upload.parsing_once():
        return _previews.get((upload.folder, draft.version), look)


def _with_roads(preview: Preview, workspace: Workspace, upload: Upload) -> Preview:
    draft = preview.draft
    glance = _glance(paths_of(upload, draft, "network"), EDGE_ROLES, are_roads=True)
    try:
        roads = roads_of(workspace, upload, draft)
    except InputError as error:
        return replace(preview, roads=replace(glance, problem=error))
    if roads is None:
        return preview
    reading = replace(glance, understood=roads.understood)
    credit = roads_credit(workspace, draft, roads)
    return replace(preview, roads=reading, network=roads.network, credit=credit)


def _with_trips(preview: Preview, workspace: Workspace, upload: Upload) -> Preview:
    if not (paths := paths_of(upload, preview.draft, "trips")):
        return preview
    glance, network = _glance(paths, TRIP_ROLES), preview.network
    most = _rows_to_read(glance)
    try:
        options = trip_options(workspace, upload, preview.draft)
        file = read_trips(paths, network, options, max_rows=most)
        loss = _loss(file.rejected, paths, options, most)
    except InputError as error:
        return replace(preview, data=replace(glance, problem=error))
    lines, times = _lines_and_times(file.trips, network)
    zone = file.understood.time_zone or (network.time_zone if network else None)
    data = FilePreview(replace(file.understood, time_zone=zone), glance.rows, loss=loss)
    dated = times[(times > EARLIEST_UNIX_TIME) & (times < _YEAR_9000)]
    began = float(dated.min()) if len(dated) else None
    return replace(preview, data=data, trips=lines, began=began)


def _loss(
    rejected: pl.DataFrame, paths: Sequence[Path], options: ReadOptions, most: int
) -> Loss | None:
    if rejected.is_empty():
        return None
    rows = sum(map(len, batches_of(open_inputs(paths, options)[0], most + 1)))
    return Loss(count_reasons(rejected), min(rows, most), rows <= most)


def _rows_to_read(glance: FilePreview) -> int:
    widest = max((len(cell or "") for row in glance.rows.rows() for cell in row), default=0)
    return _WHOLE_TRIPS if widest >= _LONGEST_CELL else _POINTS


def _lines_and_times(
    trips: GpsTrips | MatchedTrips, network: RoadNetwork | None
) -> tuple[Ragged, Floats]:
    if isinstance(trips, GpsTrips):
        lines, times = trips.fixes, trips.times
    else:
        assert network is not None  # edge ids cannot be read without one
        paths = trips.pieces.slice(0, min(len(trips), _WHOLE_TRIPS))
        lines, times = Ragged.of(map(network.line_of, paths), np.float64), trips.started
    fitting = int(np.searchsorted(lines.starts[1:], _POINTS)) + 1
    return lines.slice(0, min(fitting, len(lines))), times


def _with_extras(preview: Preview, workspace: Workspace, upload: Upload) -> Preview:
    extras, camera = extras_of(upload, preview.draft), preview.draft.appends_to
    try:
        picture = extras.picture() or (workspace.tracks.picture(camera) if camera else None)
        preview = replace(preview, picture=picture)
        if extras.labels:
            read_labels(extras.labels)
    except InputError as error:
        return replace(preview, problem=error)
    return preview


def _with_tracks(preview: Preview, upload: Upload) -> Preview:
    if not (paths := paths_of(upload, preview.draft, "tracks")):
        return preview
    try:
        file = read_tracks(paths, preview.draft.options, max_rows=_POINTS)
    except InputError as error:
        return replace(preview, data=replace(_glance(paths, TRACK_ROLES), problem=error))
    is_table = file.understood.format == "table"
    rows = _glance(paths, TRACK_ROLES).rows if is_table else _as_text(file.tracks.rows)
    return replace(preview, data=FilePreview(file.understood, rows), tracks=file.tracks)


def _glance(paths: Sequence[Path], roles: Roles, *, are_roads: bool = False) -> FilePreview:
    """Read the first table's columns and a few rows, to show even if its reader fails."""
    with suppress(InputError):
        sources = list_sources(paths)
        first = (network_files.choose(sources) if are_roads else sources)[0]
        if format := format_of(first, NETWORK_FILES):
            return FilePreview(Understood(format.title), file=first.name)
        table = table_in(first, sources)
        understood = Understood("", find_columns(table, roles, {}), table.columns)
        return FilePreview(understood, _as_text(table.head), file=first.name)
    return FilePreview()


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    columns = (column for column in rows.head(SHOWN_ROWS) if column.dtype != pl.Binary)
    return pl.DataFrame([text(column).str.slice(0, _LONGEST_CELL) for column in columns])
