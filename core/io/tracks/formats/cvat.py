"""CVAT's XML for video, version 1.1."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self
from xml.etree.ElementTree import Element

import polars as pl

from .... import limits
from ....errors import InputError
from ....progress import report
from ...sources import SourceFile
from ...xml_files import xml_elements
from ..boxes import geometry
from ..parsed_file import ParsedFile, free_name, reason_where

Row = dict[str, str | None]

# Attributes in which a pathlens export keeps what CVAT has no place for.
ID, GROUP, X, Y = "pathlens_id", "pathlens_group", "pathlens_x", "pathlens_y"
NO_LABEL = "(no label)"  # CVAT wants a label on every track
ESTIMATED = "pathlens_estimated"  # marks a picture size that the export had to make up
CORNERS = {"left": "xtl", "top": "ytl", "right": "xbr", "bottom": "ybr"}

_OWN_COLUMNS = ("track_id", "frame", *CORNERS.values(), "outside")
_LABEL = "pathlens_label"  # a label in an export, and elsewhere the object's class


def is_cvat(head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<annotations" in head


def read_cvat(source: SourceFile, max_rows: int | None) -> ParsedFile:
    """Read the tracks. Frames count from 0, and shapes marked `outside` are left out."""
    document = _Document(source)
    rows = list(islice(document.rows(), max_rows))
    if not rows:
        raise InputError(f'{source.name} holds no tracks. Export it as "CVAT for video".')
    names = dict.fromkeys([*_OWN_COLUMNS, *(name for row in rows for name in row)])
    limits.COLUMNS.check(len(names), source.name)
    cells = pl.DataFrame(rows, dict.fromkeys(names, pl.String))
    is_export = any(track.exported_id is not None for track in document.tracks)
    ids, notes = _distinct_ids(document.tracks, is_export)
    cells = cells.with_columns(track_id=ids[cells["track_id"].cast(pl.UInt32)])
    columns = {"id": "track_id", "frame": "frame", **CORNERS, "lost": "outside"}
    if is_export:
        cells = cells.with_columns(pl.col(_LABEL).replace(NO_LABEL, None))
        columns["label"] = _LABEL
    else:
        cells = cells.rename({"class": free_name("class", names), _LABEL: "class"}, strict=False)
    if X in names and Y in names:
        cells = _with_every_point(cells)
        columns |= {"x": X, "y": Y}
    reasons = reason_where(cells["outside"] == "1", "marked as outside")
    return ParsedFile(cells, columns, reasons, frame_size=document.frame_size, notes=notes)


@dataclass(frozen=True)
class _Track:
    number: str | None  # CVAT's own, which it hands out anew
    exported_id: str | None  # empty if the track has the attribute but no value in it
    first_frame: int

    @classmethod
    def of(cls, track: Element) -> Self:
        values = [(a.text or "").strip() for a in track.iterfind(f"*/attribute[@name='{ID}']")]
        exported_id = next(filter(None, values), "") if values else None
        frame = track[0].get("frame", "") if len(track) else ""
        return cls(track.get("id"), exported_id, int(frame[:18]) if frame.isdecimal() else 0)


def _distinct_ids(tracks: Sequence[_Track], is_export: bool) -> tuple[pl.Series, tuple[str, ...]]:
    """An id for each track, and notes on those that had to be made up.

    A track drawn in CVAT has no pathlens id, and both parts of one split there have the same.
    """
    ids = [
        (track.exported_id or f"cvat-{track.number}") if is_export else track.number
        for track in tracks
    ]
    added = [id for id, track in zip(ids, tracks, strict=True) if not track.exported_id]
    taken, parts = set(ids), Counter[str | None]()
    split: list[str | None] = []
    # The id stays with the track that was exported under it, and there with its earliest part.
    claims = [(not track.exported_id, track.first_frame) for track in tracks]
    for index in sorted(range(len(ids)), key=claims.__getitem__):
        wanted = ids[index]
        parts[wanted] += 1
        if wanted and parts[wanted] > 1:
            while (free := f"{wanted}-{parts[wanted]}") in taken:
                parts[wanted] += 1
            ids[index] = free
            taken.add(free)
            split.append(free)
    made_up = {"added in CVAT": added if is_export else [], "split or copied in CVAT": split}
    notes = tuple(
        f"Tracks {how} have new ids, such as {new[0]}: {len(new):,}."
        for how, new in made_up.items()
        if new
    )
    return pl.Series(ids, dtype=pl.String), notes


def _with_every_point(cells: pl.DataFrame) -> pl.DataFrame:
    """Give a box that was drawn in CVAT, and so has no point of its own, its centre."""
    centres = geometry({role: cells[name] for role, name in CORNERS.items()})
    return cells.with_columns(
        cells[name].fill_null(centres[axis].cast(pl.String)) for name, axis in ((X, "x"), (Y, "y"))
    )


class _Document:
    """Parsed track by track, so that a long file's tree is never held whole."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.frame_size: tuple[int, int] | None = None
        self.tracks: list[_Track] = []

    def rows(self) -> Iterator[Row]:
        name, tasks, shapes = self.source.name, set(), 0
        for element in xml_elements(self.source, "XML"):
            if element.tag == "original_size" and not element.get(ESTIMATED):
                sides = [element.findtext(side, "").strip() for side in ("width", "height")]
                if all(side.isdecimal() and len(side) < 10 for side in sides):
                    self.frame_size = int(sides[0]), int(sides[1])
            elif element.tag == "track":
                self.tracks.append(track := _Track.of(element))
                shapes += len(element)
                limits.TRACKS.check(len(self.tracks), name)
                limits.TRACK_POINTS.check(shapes, name)
                tasks.add(element.get("task_id"))
                if len(tasks) > 1:
                    raise InputError(
                        f"{name} holds several videos. Export one CVAT task at a time."
                    )
                report("Reading tracks", shapes)
                yield from _track_rows(element, len(self.tracks) - 1, bool(track.exported_id))
                element.clear()


def _track_rows(track: Element, index: int, was_exported: bool) -> Iterator[Row]:
    """Yield a row per shape. For now, its `track_id` is the track's position in the file."""
    for shape in track:
        outside = "1" if _is_outside(shape) else "0"
        if was_exported and outside == "1":
            continue  # added by the export, to end the track
        row: Row = {"track_id": str(index), _LABEL: track.get("label")}
        row |= {"frame": shape.get("frame"), "outside": outside}
        row.update(zip(CORNERS.values(), _corners(shape), strict=True))
        if not was_exported:
            row["occluded"] = shape.get("occluded")
        for attribute in shape.findall("attribute"):
            if (name := attribute.get("name", "attribute")) not in (ID, GROUP):
                row[free_name(name, row)] = attribute.text
        yield row


def _is_outside(shape: Element) -> bool:
    parts = shape.findall("points") if shape.tag == "skeleton" else [shape]
    return all(part.get("outside") == "1" for part in parts)


def _corners(shape: Element) -> list[str | None]:
    """The box around any shape."""
    if shape.tag == "box":
        return [shape.get(corner) for corner in CORNERS.values()]
    try:
        xs, ys = zip(*_outline(shape), strict=True)
    except (KeyError, ValueError):
        return [None] * len(CORNERS)
    return [str(value) for value in (min(xs), min(ys), max(xs), max(ys))]


def _outline(shape: Element) -> list[tuple[float, float]]:
    def values(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    match shape.tag:
        case "ellipse":
            x, y, rx, ry = values("cx", "cy", "rx", "ry")
            return [(x - rx, y - ry), (x + rx, y + ry)]
        case "mask":
            x, y, width, height = values("left", "top", "width", "height")
            return [(x, y), (x + width, y + height)]
        case "cuboid":
            corners = [corner + face for corner in ("tl", "bl", "tr", "br") for face in "12"]
            return [(x, y) for x, y in (values(f"x{at}", f"y{at}") for at in corners)]
        case "skeleton":
            joints = (joint for joint in shape.findall("points") if not _is_outside(joint))
            return [point for joint in joints for point in _outline(joint)]
    pairs = (pair.split(",") for pair in shape.attrib["points"].split(";"))
    return [(float(x), float(y)) for x, y in pairs]
