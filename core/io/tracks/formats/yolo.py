"""The folder that Ultralytics YOLO writes with `save_txt`: a file for each frame of a video.

A line is a class, a shape in shares of the picture, perhaps a confidence, and a track id if the
box has one. The shape is a box, a box with key points, or an outline.
"""

import re
from collections.abc import Sequence

import polars as pl

from .... import limits
from ....errors import InputError
from ....progress import report
from ....tracks.tracks import SHARES
from ...sources import SourceFile
from ..parsed_file import ParsedFile, reason_where, same_names

_SHARE = rb"-?[01](?:\.\d*)?(?:e-\d+)?|\d\.?\d*e-\d+"
_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*\d+(?:[ \t]+(?:" + _SHARE + rb")){4}(?:\s|$)")
_BOX = ("x_centre", "y_centre", "width", "height")
# A turned box has four corners. A box with key points has more numbers, and always as many.
_CORNERS = 8
_FILES_LOOKED_AT = 50


def is_yolo(files: Sequence[SourceFile]) -> bool:
    filled = [file for file in files if file.size]
    some = filled[:: len(filled) // _FILES_LOOKED_AT + 1]
    fitting = sum(bool(_LINE.match(source.head(256))) for source in some)
    return 2 * fitting > len(some)


def read_yolo(files: Sequence[SourceFile], max_rows: int | None) -> ParsedFile:
    """Frames count from 1, unless there is a file for frame 0."""
    by_frame = sorted((int(re.findall(r"\d+", file.name)[-1]), n) for n, file in enumerate(files))
    frames, lines = [], []
    for done, (frame, number) in enumerate(by_frame):
        report("Reading tracks", done, len(files))
        own = [line for line in files[number].text().splitlines() if line.strip()]
        frames += [frame] * len(own)
        lines += own
        limits.TRACK_POINTS.check(len(lines), files[number].name)
        if max_rows and len(lines) >= max_rows:
            break
    words = pl.Series(lines[:max_rows], dtype=pl.String).str.extract_all(r"\S+")
    cells = _cells(words).with_columns(frame=pl.Series(frames[:max_rows], dtype=pl.Int64))
    if not cells["id"].count():
        raise InputError(
            f"{files[0].name} and the files beside it hold detections with no track ids. "
            'Run YOLO in its "track" mode.'
        )
    return ParsedFile(
        cells,
        same_names("id", "frame", *_BOX),
        reason_where(cells["id"].is_null(), "a detection with no track"),
        first_frame=min(by_frame[0][0], 1),
        frame_size=SHARES,
        notes=("Positions are shares of the picture. With a video or picture they become pixels.",),
    )


def _cells(words: pl.Series) -> pl.DataFrame:
    values = words.list.slice(1).list.eval(pl.element().cast(pl.Float64, strict=False))
    sizes = values.list.len().cast(pl.Int64)
    could_be_id = words.list.last().str.contains(r"^\d+$") & (sizes > len(_BOX))
    widths = sizes.filter(could_be_id)
    # A confidence of 1 looks like an id. Only the other lines tell which it is.
    width = int(widths.mode().max() or 0)  # type: ignore[arg-type]
    is_boxes = width <= len(_BOX) + 2 or (width > _CORNERS + 2 and sizes.n_unique() <= 2)
    if is_boxes:
        is_tracked = could_be_id & (sizes == width)
        is_tracked &= 2 * is_tracked.sum() > (sizes == width).sum()
        shape = {name: values.list.get(n, null_on_oob=True) for n, name in enumerate(_BOX)}
        has_confidence = width == len(_BOX) + 2
    else:
        is_tracked = could_be_id & (sizes % 2 == width % 2)
        corners = (sizes - is_tracked.cast(pl.Int64)) // 2
        shape = _box_around(pl.select(pl.lit(values).list.head(2 * pl.lit(corners))).to_series())
        has_confidence = width % 2 == 0
    cells = pl.DataFrame({**shape, "class": words.list.first()})
    cells = cells.with_columns(id=pl.when(is_tracked).then(words.list.last()))
    if has_confidence:
        return cells.with_columns(
            confidence=words.list.get(-1 - is_tracked.cast(pl.Int64), null_on_oob=True)
        )
    return cells


def _box_around(outlines: pl.Series) -> dict[str, pl.Series]:
    shape: dict[str, pl.Series] = {}
    for axis, (centre, size) in enumerate((_BOX[::2], _BOX[1::2])):
        along = outlines.list.gather_every(2, axis)
        low, high = along.list.min(), along.list.max()
        shape |= {centre: ((low + high) / 2).round(6), size: (high - low).round(6)}
    return shape
