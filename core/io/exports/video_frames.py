"""Convert tracks to what MOT and CVAT need: numbered objects, with a box in each frame."""

from dataclasses import dataclass

import polars as pl

from ...errors import InputError
from ...tracks.tracks import MOST_FRAMES, Tracks
from ..tracks.boxes import BOX, has_boxes, middle

# What other programs read back as the same id: no leading zero, and within 32 bits.
_PLAIN_NUMBER = r"^(?:0|[1-9][0-9]{0,8})$"


@dataclass(frozen=True, eq=False)
class LabelledTracks:
    tracks: Tracks
    groups: pl.Series  # a value per track
    labels: pl.Series  # the same, and null where there is none
    sources: pl.Series  # where each label came from


def frame_shift(tracks: Tracks, first_frame: int, format: str) -> int:
    """What to add to frames to name the same pictures, when counting from `first_frame`."""
    frames = tracks.rows["frame"]
    if len(tracks.recordings) > 1:
        raise InputError(
            f"{format} holds one video, but these tracks come from {len(tracks.recordings)} "
            "recordings. Export them as CSV, or select those of one recording."
        )
    if not tracks.counts_frames or not frames.is_between(tracks.first_frame, MOST_FRAMES).all():
        raise InputError(
            f"{format} needs a video's frame numbers, but these tracks have times from "
            f"{frames.min()!s} to {frames.max()!s}. Export them as CSV, or import them with "
            "their video. If the times are frame numbers, import them with --column frame=NAME."
        )
    return first_frame - tracks.first_frame


def numbered(ids: pl.Series, least: int = 0, most: int = 2**31 - 1) -> pl.Series:
    """The ids as numbers in a range: themselves, or 17 for "R17", or failing that 1, 2, …"""
    digits = ids.str.replace(r"^[^0-9]*0*([0-9])", "$1")
    are_plain = digits.str.contains(_PLAIN_NUMBER).all() and digits.is_unique().all()
    if are_plain and digits.cast(pl.Int64).is_between(least, most).all():
        return digits
    return pl.int_range(1, len(ids) + 1, eager=True).cast(pl.String).alias(ids.name)


def with_boxes(tracks: Tracks, format: str) -> pl.DataFrame:
    """The box of each row. A point is a box of no size."""
    if not has_boxes(tracks.rows):
        return tracks.rows.select(left="x", top="y", width=0, height=0)
    boxes = tracks.rows.select(BOX)
    if any(boxes.null_count().row(0)):
        raise InputError(f"Some rows have no box, which {format} cannot mix. Export them as CSV.")
    return boxes


def own_points(tracks: Tracks) -> pl.DataFrame | None:
    """x and y, where the tracks have boxes and these are not simply their centres."""
    rows = tracks.rows
    axes = (("x", "left", "width"), ("y", "top", "height"))
    if not has_boxes(rows) or all(middle(rows[a], rows[b]).equals(rows[at]) for at, a, b in axes):
        return None
    return rows.select("x", "y")
