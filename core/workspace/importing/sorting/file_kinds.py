"""What a file holds, guessed from its name and its first rows. The user can correct a guess."""

import re
from collections.abc import Sequence
from itertools import chain

from ....errors import InputError
from ....io.formats import (
    FILE_FORMATS,
    GIS_FILES,
    NETWORK_FILES,
    SHAPEFILE_PARTS,
    TRACK_FOLDERS,
    format_of,
)
from ....io.networks.network_table import EDGE_ROLES
from ....io.options import ReadOptions
from ....io.sources import SourceFile
from ....io.tables.columns import find_columns, known_names
from ....io.tables.table import Table
from ....io.tracks.box_cells import with_box_columns
from ....io.tracks.detection import recognise
from ....io.tracks.table import ROLES as TRACK_ROLES
from ....io.tracks.table import is_from_camera
from ....io.trips import ROLES as TRIP_ROLES
from ....io.trips.inputs import open_rows
from ....io.trips.roles import PLACE_ROLES
from ....io.trips.shapes import GEOMETRY, holds_points
from ..drafts import Kind

_NOT_DATA = ".md .pdf .doc .docx .pptx .html .ini .py .ipynb .qgz .exe"
_PAPERWORK = re.compile("(.*[-_ ])?(readme|licen[cs]e|copying|copyright)", re.I)
_WORDS: dict[Kind, re.Pattern[str]] = {
    "labels": re.compile("label", re.I),
    "trips": re.compile("trip|traj|gps|ride|trace|track", re.I),
    "network": re.compile("edge|link|node|vert(ex|ices)|road|street|network", re.I),
}
_TRIP_SIGNS = {"id": TRIP_ROLES["id"], "polyline": ("polyline",), "edges": TRIP_ROLES["edges"]}
_TRIP_ENDS = {role: TRIP_ROLES[role] for role in PLACE_ROLES}
_TRACK_ID, _LABEL = {"id": TRACK_ROLES["id"]}, {"label": ("label",)}
_CLOCKS = {"time": ("time", "timestamp", "datetime", "t"), "frame": TRACK_ROLES["frame"]}


def kind_by_name(name: str) -> Kind | None:
    return next((kind for kind, words in _WORDS.items() if words.search(name)), None)


def kind_by_suffix(suffix: str) -> Kind | None:
    if suffix in _NOT_DATA.split():
        return "unused"
    if suffix in SHAPEFILE_PARTS:
        return "network"
    return next((format.holds for format in FILE_FORMATS if format.has_suffix(suffix)), None)


def guess_kind(source: SourceFile, beside: Sequence[SourceFile]) -> Kind:
    """`beside` holds the files among which a Shapefile finds its parts."""
    if _PAPERWORK.fullmatch(source.stem):
        return "unused"
    if kind := kind_by_suffix(source.suffix):
        return kind
    named = kind_by_name(source.stem)
    try:
        return _by_content(source, beside, named)
    except InputError:  # its reader will say what is wrong
        is_gis = any(format.has_suffix(source.suffix) and not format.test for format in GIS_FILES)
        return named or ("network" if is_gis else "trips")


def table_in(source: SourceFile, beside: Sequence[SourceFile]) -> Table:
    """The file's rows, whichever kind it is."""
    usual = (known_names(roles, {}) for roles in (TRIP_ROLES, TRACK_ROLES, EDGE_ROLES))
    return open_rows(source, beside, ReadOptions(), chain(*usual))[0]


def _by_content(source: SourceFile, beside: Sequence[SourceFile], named: Kind | None) -> Kind:
    if format_of(source, NETWORK_FILES):
        return "network"
    if any(format.accepts([source]) for format in TRACK_FOLDERS):
        return "tracks"
    if not format_of(source, GIS_FILES) and recognise(source).format != "table":
        return "tracks"
    return _by_columns(table_in(source, beside), named)


def _by_columns(table: Table, named: Kind | None) -> Kind:
    clocks, signs = (find_columns(table, roles, {}) for roles in (_CLOCKS, _TRIP_SIGNS))
    road = find_columns(table, EDGE_ROLES, {})
    shapes = GEOMETRY if GEOMETRY in table.columns else road.get("geometry")
    if len(find_columns(table, _TRIP_ENDS, {})) == len(_TRIP_ENDS) and not (
        shapes or named == "network"
    ):
        return "trips"
    if named == "network" and not (clocks or signs):
        return "network"
    if not shapes and is_from_camera(with_box_columns(table), ReadOptions()):
        return "tracks"
    if clocks or signs.keys() - {"id"}:
        return "trips"
    has_ends = {"from", "to"} <= road.keys()
    is_list = table.has_header and len(table.columns) == 2 and find_columns(table, _TRACK_ID, {})
    if not (shapes or has_ends) and (
        is_list or named == "labels" or find_columns(table, _LABEL, {})
    ):
        return "labels"
    has_lines = shapes and not holds_points(table.head[shapes])
    is_like_roads = has_lines or has_ends
    return "network" if is_like_roads and not signs and named != "trips" else "trips"
