"""OpenTrafficCam's .ottrk files: JSON, usually packed with bzip2."""

import codecs
import io
import json
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from math import inf
from typing import Any

import msgspec
import polars as pl

from ....errors import InputError
from ....tracks.tracks import MOST_FRAMES, Timing
from ...sources import SourceFile
from ..parsed_file import ParsedFile, gather

_FIELDS = ("track-id", "frame", "x", "y", "w", "h")
_KEPT = ("class", "confidence", "occurrence", "interpolated-detection")
_BZIP2 = b"BZh"
_DETECTIONS_AT_ONCE = 100_000
# Python writes these, though JSON has no such numbers.
_NOT_FINITE = re.compile(rb"(?<=[:,\[])\s*(?:NaN|-?Infinity)(?=\s*[,}\]])")


class _Data(msgspec.Struct):
    detections: list[msgspec.Raw]


class _Document(msgspec.Struct):
    """Only the outline is parsed, so that a detection never becomes a Python dictionary."""

    metadata: msgspec.Raw
    data: _Data


def is_ottrk(head: bytes) -> bool:
    names = (b'"otdet_version"', b'"ottrk_version"', b'"track-id"')
    is_json = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return head.startswith(_BZIP2) or (is_json and any(name in head for name in names))


def read_ottrk(source: SourceFile, max_rows: int | None) -> ParsedFile:
    """Read the boxes. x and y are a box's corner, or up to otdet version 1.0 its centre.

    Frames count from 1, but often from the first detection and not from the video's start. Such
    frames are numbered anew by their times, from 0.
    """
    content = _unpacked(source).read().removeprefix(codecs.BOM_UTF8)
    try:
        document = _outline(content)
        metadata, detections = _as_text(document.metadata), document.data.detections[:max_rows]
        starts = range(0, len(detections) or 1, _DETECTIONS_AT_ONCE)
        parts = (_cells(detections[start : start + _DETECTIONS_AT_ONCE]) for start in starts)
        cells = gather(parts, "track-id", source.name)
        centred = metadata.get("otdet_version") == "1.0"
        video = metadata.get("video", {})
        size = (int(float(video.get("width", 0))), int(float(video.get("height", 0))))
        in_pixels = not metadata.get("detection", {}).get("normalized_bbox")
        timing, run = _timing(video), _run(metadata.get("tracking", {}))
        skipped = _frames_skipped(_as_text(detections[0]), timing) if detections else 0
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        pl.exceptions.PolarsError,
    ) as error:
        raise InputError(
            f"{source.name} is not an OpenTrafficCam track file, or it is damaged."
        ) from error
    corner = ("x_centre", "y_centre") if centred else ("left", "top")
    return ParsedFile(
        cells,
        dict(zip(("id", "frame", *corner, "width", "height"), _FIELDS, strict=True)),
        first_frame=0 if skipped else 1,
        frame_size=size if in_pixels and min(size) > 0 else None,
        timing=timing,
        frame_shift=skipped - 1 if skipped else 0,
        run=run,
    )


def _outline(content: bytes) -> _Document:
    try:
        return msgspec.json.decode(content, type=_Document)
    except msgspec.DecodeError:
        return msgspec.json.decode(_NOT_FINITE.sub(b"null", content), type=_Document)


def _as_text(part: msgspec.Raw) -> Any:
    """Parse a part of the document, and leave its numbers as they were written."""
    return json.loads(bytes(part), parse_int=str, parse_float=str)


def _cells(detections: Sequence[msgspec.Raw]) -> pl.DataFrame:
    schema = dict.fromkeys(_FIELDS + _KEPT, pl.String)
    if not detections:
        return pl.DataFrame(schema=schema)
    # JSON holds no NUL, and a line break in it is only a space.
    lines = b"\0".join(detections).translate(bytes.maketrans(b"\n\r\0", b"  \n"))
    cells = pl.read_ndjson(lines, schema=schema)
    return cells.with_columns(pl.col("track-id").str.strip_suffix(".0"))


def _timing(video: Mapping[str, Any]) -> Timing:
    rates = (float(video.get(name) or 0) for name in ("actual_fps", "recorded_fps"))
    rate = next((rate for rate in rates if 0 < rate < inf), None)
    return Timing(rate=rate, start=_unix_time(video.get("recorded_start_date")))


def _run(tracking: Mapping[str, Any]) -> str | None:
    """Identify the tracking run: by its id, or in version 1.0 by its videos' start and end."""
    for names in (
        ("tracking_run_id", "frame_group"),
        ("first_tracked_video_start", "last_tracked_video_end"),
    ):
        if tracking.get(names[0]) is not None:
            return " ".join(str(tracking.get(name)) for name in names)
    return None


def _frames_skipped(detection: Mapping[str, Any], timing: Timing) -> int:
    """How many frames of the video come before the one that the file calls 1."""
    seen = _unix_time(detection.get("occurrence"))
    if seen is None or timing.start is None or not timing.rate:
        return 0
    in_video = round((seen - timing.start) * timing.rate)
    skipped = in_video - (int(float(detection["frame"])) - 1)
    return skipped if in_video >= 0 and abs(skipped) < MOST_FRAMES else 0


def _unix_time(value: str | None) -> float | None:
    """Parse a Unix time, or the date and time in UTC that early versions write."""
    if not value:
        return None
    if ":" in value:
        return datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp()
    return float(value)


def _unpacked(source: SourceFile) -> SourceFile:
    if source.head(len(_BZIP2)) != _BZIP2:
        return source
    return SourceFile(f"{source.name}.bz2", source.size, lambda: io.BytesIO(source.read()))
