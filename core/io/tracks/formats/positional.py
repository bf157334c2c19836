"""Tables with no header, known by their shape: MOTChallenge, Stanford Drone and ETH."""

from collections.abc import Sequence

import polars as pl

from ....errors import InputError
from ...tables.columns import flags, numbers, text
from ...tables.dialect import plain_name
from ...tables.table import Table
from ..boxes import BOX
from ..parsed_file import UNTRACKED, ParsedFile, gather, reason_where, same_names

_MOT = ("frame", "id", *BOX, "confidence")
_MOT_HEADER = ("bbleft", "bbtop", "bbwidth", "bbheight")
_MOT_TRUTH = (*_MOT, "class", "visibility")
_MOT_RESULT = (*_MOT, "world_x", "world_y", "world_z")
_CORNERS = ("left", "top", "right", "bottom")
_STANFORD = ("id", *_CORNERS, "frame", "lost", "occluded", "generated", "class")
_ETH = ("frame", "id", "x", "z", "y", "vx", "vz", "vy")
# Of the first rows. The rest may be damaged, and are set aside later.
_MOST = 0.8


def is_mot(table: Table) -> bool:
    if table.has_header:
        names = tuple(map(plain_name, table.columns))
        return names[0].startswith("frame") and names[2:6] == _MOT_HEADER
    if len(table.columns) < len(_MOT):
        return False
    frame, track, *box = _first_rows(table, _MOT[:6])
    sized = ((box[2] >= 0) & (box[3] >= 0)) | ((box[2] == -1) & (box[3] == -1))
    # A GPS log has a Unix time, in seconds or milliseconds, where MOT has a frame or an id.
    timed = (frame >= 1e9) | track.is_between(1e9, 3e9) | track.is_between(1e12, 3e12)
    return _mostly((frame % 1 == 0) & (track % 1 == 0) & sized & ~timed)


def is_sdd(table: Table) -> bool:
    if table.has_header or len(table.columns) < len(_STANFORD):
        return False
    *_, frame, lost, occluded, generated, kind = _first_rows(table, _STANFORD)
    marks = lost.is_between(0, 1) & occluded.is_between(0, 1) & generated.is_between(0, 1)
    return _mostly((frame % 1 == 0) & marks & kind.is_null())


def is_eth(table: Table) -> bool:
    if table.has_header or len(table.columns) != len(_ETH):
        return False
    frame, track, _, z, _, _, vz, _ = _first_rows(table, _ETH)
    return _mostly((frame % 1 == 0) & (track % 1 == 0) & (z == 0) & (vz == 0))


def read_mot(table: Table, max_rows: int | None) -> ParsedFile:
    """Read MOT rows. Frames count from 1. In ground truth, confidence 0 marks a row to ignore."""
    is_truth = len(table.columns) in (len(_MOT_TRUTH) - 1, len(_MOT_TRUTH))
    names: Sequence[str] = _MOT_TRUTH if is_truth else _MOT_RESULT
    if table.has_header:
        names = (*_MOT, *(f"source_{n}" if n in _MOT else n for n in table.columns[len(_MOT) :]))
    cells = _read(table, names, 6, max_rows)
    reasons = reason_where(cells["id"] == "-1", UNTRACKED)
    if "confidence" in cells:
        score = numbers(cells["confidence"], small=True)
        # A tracker's scores are no flags, even if one is 0, or if it writes 0 for all.
        if score.is_in([0.0, 1.0]).all() and (is_truth or score.eq(1).any()):
            reasons = reasons.fill_null(reason_where(score == 0, "marked to be ignored"))
    first_frame = 0 if numbers(cells["frame"]).eq(0).any() else 1
    if "world_y" in cells and numbers(cells["width"]).eq(-1).all():
        on_ground = {**same_names("id", "frame"), "x": "world_x", "y": "world_y"}
        return ParsedFile(cells.drop(BOX), on_ground, reasons, False, first_frame)
    return ParsedFile(cells, same_names("id", "frame", *BOX), reasons, True, first_frame)


def read_sdd(table: Table, max_rows: int | None) -> ParsedFile:
    """Read Stanford Drone rows. Lost objects are left out; occluded and interpolated ones stay."""
    cells = _read(table, _STANFORD, len(_STANFORD) - 1, max_rows)
    reasons = reason_where(flags(cells["lost"]), "marked as lost")
    return ParsedFile(cells, same_names("id", "frame", *_CORNERS, "lost"), reasons)


def read_eth(table: Table, max_rows: int | None) -> ParsedFile:
    """Read ETH rows, in metres on the ground. The height, z, comes before y and is always 0."""
    cells = _read(table, _ETH, len(_ETH), max_rows).drop("z", "vz")
    return ParsedFile(cells, same_names("id", "frame", "x", "y"), y_down=False)


def _first_rows(table: Table, names: Sequence[str]) -> list[pl.Series]:
    return [numbers(table.head[column], small=True) for column in table.columns[: len(names)]]


def _mostly(fits: pl.Series) -> bool:
    return fits.sum() >= _MOST * len(fits) > 0


def _read(table: Table, names: Sequence[str], least: int, max_rows: int | None) -> pl.DataFrame:
    if len(table.columns) < least:
        raise InputError(
            f"{table.name} has {len(table.columns)} columns, but this format has "
            f"{', '.join(names[:least])}. Check --format."
        )
    cells = gather(table.batches(max_rows), table.columns[names.index("id")], table.name)
    extra = [f"column_{n + 1}" for n in range(len(names), cells.width)]
    cells.columns = [*names[: cells.width], *extra]
    return cells.with_columns(_plain_ids(text(cells["id"]).str.strip_chars()))


def _plain_ids(ids: pl.Series) -> pl.Series:
    """Turn ids such as 12.0 or 1.2000000e+01, from programs that save a matrix, into 12."""
    values = numbers(ids, small=True)
    whole = values.cast(pl.Int64, strict=False)
    respelled = ids.str.contains("[.,]") & (whole == values)
    return whole.cast(pl.String).zip_with(respelled.fill_null(False), ids)
