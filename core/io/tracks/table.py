"""Tables with a row per observation, whose columns are known by their names."""

import polars as pl

from ...errors import InputError
from ...tracks.labelling.labels import SOURCES
from ...tracks.tracks import Timing
from ..options import ReadOptions
from ..tables.columns import find_columns, flags, numbers, require, trimmed
from ..tables.dialect import plain_name
from ..tables.table import Table
from .boxes import BOX_FORMS, POINT_FORMS, geometry_roles
from .parsed_file import UNTRACKED, ParsedFile, free_name, gather, reason_where
from .timing import timing_of_frames, timing_of_times


def _names(words: str, prefixes: str = "") -> tuple[str, ...]:
    return tuple(prefix + word for prefix in ("", *prefixes.split()) for word in words.split())


_OF_BOX = "bb bbox box"
ROLES = {
    "id": _names(
        "track_id tracker_id tracking_id track trajectory_id traj_id trajectory object_id obj_id "
        "agent_id vehicle_id person_id pedestrian_id ped_id target_id particle id tid identity"
    ),
    "frame": _names(
        "frame frame_id frame_number frame_num frame_no frame_nr frame_index frame_idx frames"
    ),
    "time": _names("time timestamp t timestamp_ms time_ms time_s seconds datetime ts step"),
    "x": _names("x pos_x x_pos position_x x_position x_px pixel_x x_m x_coord local_x"),
    "y": _names("y pos_y y_pos position_y y_position y_px pixel_y y_m y_coord local_y"),
    "x_centre": _names("x_center center_x x_centre centre_x cx xc centroid_x", _OF_BOX),
    "y_centre": _names("y_center center_y y_centre centre_y cy yc centroid_y", _OF_BOX),
    "left": (*_names("left x_min min_x x1 xtl", _OF_BOX), "bbox_x", "box_x", "bb_x"),
    "top": (*_names("top y_min min_y y1 ytl", _OF_BOX), "bbox_y", "box_y", "bb_y"),
    "right": _names("right x_max max_x x2 xbr", _OF_BOX),
    "bottom": _names("bottom y_max max_y y2 ybr", _OF_BOX),
    "width": _names("width w", _OF_BOX),
    "height": _names("height h", _OF_BOX),
    "lost": _names("lost outside"),
}
# The first and last columns of a pathlens export. Elsewhere "label" is mostly an object's class.
EXPORT_STARTS, EXPORT_ENDS = ("track_id", "frame", "x", "y"), ("group", "label")
LABEL_SOURCE = "label_source"  # before those last, unless every label was given

_NO_UNIT = (
    'Column "{name}" was read as times of no known unit. If it holds a video\'s frame numbers, '
    "say --column frame={name}."
)
_DEGREE_NAMES = {"lat", "latitude", "lon", "lng", "long", "longitude"}
# No picture or camera's ground plan reaches this far, and map projections nearly always do.
_PROJECTED = 20_000


def track_columns(table: Table, options: ReadOptions) -> dict[str, str]:
    """Role to column, for the roles that will be used."""
    found = find_columns(table, ROLES, options.columns)
    clocks = [role for role in ("frame", "time") if role in found]
    clock = [role for role in clocks if role in options.columns] or clocks
    shape = geometry_roles(options.columns.keys() & found.keys())
    if not any(set(form) <= set(shape) for form in BOX_FORMS):
        shape = geometry_roles(found)
    return {role: found[role] for role in ("id", *clock[:1], *shape, "lost") if role in found}


def read_table(
    table: Table, options: ReadOptions, max_rows: int | None, only_id: str | None = None
) -> ParsedFile:
    """Read a table of tracks. If it has no id column, it is one track called `only_id`."""
    columns = track_columns(table, options)
    needed = [] if only_id else ["id"]
    needed += [] if "time" in columns else ["frame"]
    found = find_columns(table, ROLES, options.columns)
    if not geometry_roles(columns):
        needed += max(POINT_FORMS + BOX_FORMS, key=lambda form: len(found.keys() & form))
    require(table, found, needed)
    if len(set(columns.values())) < len(columns):
        raise InputError("--column: one column was given two roles.")
    cells = gather(table.batches(max_rows), columns.get("id"), table.name)
    if "id" not in columns:
        columns["id"] = free_name("track_id", cells.columns)
        cells = cells.with_columns(pl.lit(only_id).alias(columns["id"]))
    accepted = not_given(cells, columns["id"], LABEL_SOURCE)
    if table.columns[:4] == EXPORT_STARTS and table.columns[-2:] == EXPORT_ENDS:
        columns["label"] = "label"
        cells = cells if "group" in columns.values() else cells.drop("group")
        cells = cells.drop(LABEL_SOURCE) if accepted else cells
    reasons = reason_where(
        _is_untracked(cells[columns["id"]]) & ("label" not in columns), UNTRACKED
    )
    if "lost" in columns and (lost := flags(cells[columns["lost"]])).any():
        reasons = reasons.fill_null(reason_where(lost, f"marked as {columns['lost']}"))
    else:
        columns.pop("lost", None)
    timing = _timing(cells, columns, found.get("time"), options)
    notes = (_NO_UNIT.format(name=found["time"]),) if timing.is_time and not timing.rate else ()
    return ParsedFile(
        cells, columns, reasons, y_down=None, timing=timing, notes=notes, accepted=accepted
    )


def not_given(cells: pl.DataFrame, id_column: str, source_column: str) -> frozenset[str]:
    """The ids whose label came from gates or suggestions, if the table has a column that says."""
    if source_column not in cells:
        return frozenset()
    is_made = trimmed(cells[source_column]).is_in(SOURCES[1:])
    return frozenset(trimmed(cells[id_column].filter(is_made)).drop_nulls().unique())


def is_from_camera(table: Table, options: ReadOptions) -> bool:
    """Whether the table holds camera tracks, and not GPS fixes, which may also have x and y."""
    if options.columns.keys() - ROLES.keys():
        return False
    columns = track_columns(table, options)
    shape = geometry_roles(columns)
    if shape != ("x", "y"):
        return bool(shape)
    if "frame" in columns:
        return True
    if options.crs or _DEGREE_NAMES & set(map(plain_name, table.columns)):
        return False
    points = pl.DataFrame({axis: numbers(table.head[columns[axis]]) for axis in shape}).drop_nulls()
    if points.is_empty():
        return False
    xy = points.filter((pl.col("x") != 0) | (pl.col("y") != 0)).to_numpy()
    if not len(xy):
        return True
    reach, spread = abs(xy).max(), (xy.max(axis=0) - xy.min(axis=0)).max()
    # The first rows of a GPS file stay within a city, far from latitude and longitude 0.
    return bool(reach < _PROJECTED and not (1.5 < reach <= 180 and spread < 1))


def _is_untracked(ids: pl.Series) -> pl.Series:
    """Mark the rows with id −1, which trackers give to boxes that they could not follow.

    Among other negative ids, it is an id like the rest.
    """
    ids = trimmed(ids)
    marked = ids.is_in(["-1", "-1.0"])
    return marked & (not (ids.str.starts_with("-") & ~marked).any())


def _timing(
    cells: pl.DataFrame, columns: dict[str, str], time: str | None, options: ReadOptions
) -> Timing:
    if time is None or plain_name(time) == "step":  # steps are counted, as frames are
        return Timing()
    if "frame" not in columns:
        return timing_of_times(cells[time], options)
    frames, times = cells[columns["frame"]], cells[time]
    # An export of tracks that had only times has them in `frame` too.
    if "label" in columns and numbers(frames, small=True).equals(numbers(times, small=True)):
        return timing_of_times(times, options)
    return timing_of_frames(frames, times, options)
