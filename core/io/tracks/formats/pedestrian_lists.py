"""Text files that list track after track: the Edinburgh Informatics Forum's and UCY's."""

import re

import polars as pl

from .... import limits
from ....errors import InputError
from ...sources import SourceFile
from ..parsed_file import ParsedFile, same_names

_POINT = same_names("id", "frame", "x", "y")


def is_edinburgh(head: bytes) -> bool:
    return bool(re.search(rb"(?:^|\s)(?:TRACK|Properties)\.R\d+ *= *\[", head))


def is_ucy(head: bytes) -> bool:
    commented = rb"\d\s+\S+ (?:the number of splines|Num of control points)"
    bare = rb"\A(?:\d+ *\r?\n){2}-?\d+\.\d+ -?\d+\.\d+ \d+ -?[\d.]+\s"
    return bool(re.search(commented + b"|" + bare, head))


def read_edinburgh(source: SourceFile, max_rows: int | None) -> ParsedFile:
    """A line per track: `TRACK.R1=[[x y frame];[x y frame];…];`"""
    lines = pl.Series("line", source.text().splitlines(), pl.String).str.strip_chars()
    lines = lines.filter(lines.str.starts_with("TRACK."))
    limits.TRACKS.check(len(lines), source.name)
    tracks = lines.str.extract_groups(r"^TRACK\.(?<id>\w+)\s*=\s*\[(?<points>.*\])\s*\]\s*;?$")
    if (broken := lines.filter(tracks.struct["id"].is_null())).len():
        raise InputError(f"{source.name} is cut off or damaged at {broken[0][:40]}")
    points = tracks.struct.unnest().with_columns(pl.col("points").str.split(";")).explode("points")
    limits.TRACK_POINTS.check(len(points), source.name)
    triple = r"^\s*\[\s*(?<x>\S+)\s+(?<y>\S+)\s+(?<frame>\S+?)\s*\]\s*$"
    cells = points[:max_rows].with_columns(pl.col("points").str.extract_groups(triple))
    return ParsedFile(cells.unnest("points"), _POINT)


def read_ucy(source: SourceFile, max_rows: int | None) -> ParsedFile:
    """A count of splines, then for each a count of points and `x y frame gaze` lines.

    Splines have no ids, so they are numbered from 1. Obstacles may follow the last one.
    """
    uncommented = (
        re.split(r"\s[-–—](?:\s|$)", f" {line}")[0] for line in source.text().splitlines()
    )
    lines = filter(None, map(str.split, uncommented))
    rows = []
    try:
        (splines,) = map(int, next(lines))
        limits.TRACKS.check(splines, source.name)
        for spline in range(1, splines + 1):
            (points,) = map(int, next(lines))
            for _ in range(points):
                x, y, frame, gaze = next(lines)
                rows.append((str(spline), frame, x, y, gaze))
    except InputError:
        raise
    except (StopIteration, ValueError) as error:
        raise InputError(
            f"{source.name} is cut off or damaged after {len(rows):,} control points: "
            "its lines do not match its counts of splines and points."
        ) from error
    schema = dict.fromkeys((*_POINT, "gaze"), pl.String)
    note = "Positions are control points, in pixels from the middle of the picture."
    return ParsedFile(
        pl.DataFrame(rows[:max_rows], schema, orient="row"), _POINT, y_down=False, notes=(note,)
    )
