"""CVAT's XML for video, version 1.1, as CVAT's importer reads it."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from ...errors import InputError
from ...tracks.tracks import Tracks
from ..tables.columns import text
from ..tracks.boxes import BOX, decimal_sum_text, has_boxes
from ..tracks.formats.cvat import ESTIMATED, GROUP, ID, NO_LABEL, X, Y
from ..tracks.parsed_file import free_name
from .video_frames import LabelledTracks, numbered, own_points, with_boxes

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {space: f"&#{ord(space)};" for space in "\t\n\r"}  # parsers would change these
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]"
_ROWS_AT_ONCE = 50_000
_FIXED = (ID, GROUP)  # the attributes that are the same in every frame


def write_cvat(path: Path, data: LabelledTracks, frame_shift: int) -> None:
    """Write the tracks with their labels. The id, group and other columns become attributes."""
    tracks, owners = data.tracks, data.tracks.points.owners
    labels = _escaped(data.labels.fill_null(NO_LABEL))
    attributes = _attributes(data)
    frames = tracks.rows["frame"] + frame_shift
    last_frame = int(tracks.frames.max()) + frame_shift
    tag, place = _shapes(tracks)
    occluded = text(tracks.rows.get_column("occluded", default=frames * 0)).eq_missing("1")
    track, frame = pl.col("track"), pl.col("frame")
    ends = track.ne_missing(track.shift(-1))
    rows = pl.DataFrame({"track": numbered(tracks.ids)[owners], "frame": frames}).with_columns(
        label=labels[owners],
        place=place,
        occluded=occluded.cast(pl.Int8),
        starts=track.ne_missing(track.shift()),
        ends=ends,
        # CVAT carries a shape on until it is marked outside, and refuses frames past the video's.
        leaves=(ends | (frame.shift(-1) > frame + 1)) & (frame < last_frame),
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_head(tracks, labels.unique().sort(), attributes, last_frame))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            inner = {
                name: pl.format(
                    '      <attribute name="{}">{}</attribute>\n',
                    pl.lit(name),
                    values[part].fill_null(""),
                )
                for name, values in attributes.items()
            }
            file.writelines(rows[part].select(_element(tag, inner)).to_series())
        file.write("</annotations>\n")


def _element(tag: str, attributes: dict[str, pl.Expr]) -> pl.Expr:
    """A row's shape, with whatever opens or ends its track."""

    def shape(outside: int) -> pl.Expr:
        flags = f'outside="{outside}" occluded="{{}}" keyframe="1" {{}} z_order="0"'
        opening = f'    <{tag} frame="{{}}" {flags}>\n'
        return pl.format(opening, pl.col("frame") + outside, "occluded", "place")

    closing = pl.lit(f"    </{tag}>\n")
    # CVAT takes a track's fixed attributes from its last shape, even one that is outside.
    fixed = [attributes[name] for name in _FIXED]
    return pl.concat_str(
        pl.when("starts").then(pl.format('  <track id="{}" label="{}">\n', "track", "label")),
        shape(outside=0),
        *attributes.values(),
        closing,
        pl.when("leaves").then(pl.concat_str(shape(outside=1), *fixed, closing)),
        pl.when("ends").then(pl.lit("  </track>\n")),
        ignore_nulls=True,
    )


def _shapes(tracks: Tracks) -> tuple[str, pl.Expr]:
    """The element's tag, and its coordinates in each row."""
    left, top, width, height = with_boxes(tracks, "CVAT")
    if not has_boxes(tracks.rows):
        return "points", pl.format('points="{},{}"', pl.lit(left), pl.lit(top))
    corners = (left, top, decimal_sum_text(left, width), decimal_sum_text(top, height))
    return "box", pl.format('xtl="{}" ytl="{}" xbr="{}" ybr="{}"', *map(pl.lit, corners))


def _attributes(data: LabelledTracks) -> dict[str, pl.Series]:
    rows = data.tracks.rows
    columns = {ID: rows["track_id"], GROUP: data.groups[data.tracks.points.owners]}
    if (points := own_points(data.tracks)) is not None:
        columns |= {X: points["x"], Y: points["y"]}
    for column in rows.get_columns()[4 + len(BOX) * has_boxes(rows) :]:
        columns[free_name(column.name, {*columns, X, Y})] = column
    names = _escaped(pl.Series(list(columns)))
    return dict(zip(names, map(_escaped, columns.values()), strict=True))


def _escaped(values: pl.Series) -> pl.Series:
    cells = values.alias("").cast(pl.String)  # polars takes a name such as ^a$ for a pattern
    if len(unfit := cells.filter(cells.str.contains(_NOT_XML))):
        raise InputError(f"XML cannot hold the control character in {unfit[0]!r}. Export as CSV.")
    return cells.str.replace_many(_ESCAPES)


def _picture_size(tracks: Tracks) -> str:
    """The picture's size, which Datumaro needs. If unknown, it is the extent of the boxes."""
    reach = with_boxes(tracks, "CVAT").select(
        x=pl.col("left") + pl.col("width"), y=pl.col("top") + pl.col("height")
    )
    estimate = reach.select(pl.all().max().clip(1, 10**9).ceil().cast(pl.Int64)).row(0)
    width, height = tracks.frame_size or estimate
    mark = "" if tracks.frame_size else f' {ESTIMATED}="1"'
    return f"<original_size{mark}><width>{width}</width><height>{height}</height></original_size>"


def _head(tracks: Tracks, labels: pl.Series, attributes: Collection[str], last_frame: int) -> str:
    declared = "".join(
        f"            <attribute><name>{name}</name><mutable>{name not in _FIXED}</mutable>"
        "<input_type>text</input_type><default_value/><values/></attribute>\n"
        for name in attributes
    )
    listed = "".join(
        f"        <label>\n          <name>{label}</name>\n"
        f"          <attributes>\n{declared}          </attributes>\n        </label>\n"
        for label in labels
    )
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n  <version>1.1</version>\n'
        f"  <meta>\n    <task>\n      <size>{last_frame + 1}</size>\n"
        f"      <mode>interpolation</mode>\n      <labels>\n{listed}      </labels>\n"
        f"      {_picture_size(tracks)}\n    </task>\n  </meta>\n"
    )
