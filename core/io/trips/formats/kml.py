"""KML and KMZ: each track or line is a trip, and timed points are fixes. No link is followed.

GDAL's reader is not used, because it drops the times of a track and may open other files.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self
from xml.etree.ElementTree import Element

import polars as pl

from ....errors import InputError
from ....progress import report
from ...parsed_files import parsed_once
from ...sources import SourceFile, zip_members
from ...tables.columns import find_columns
from ...tables.table import Table, frame_table
from ...xml_files import xml_elements
from ..roles import ROLES
from .gpx import TIME_SEPARATOR, listed_times, recording_ids


@dataclass(slots=True)
class _Placemark:
    """Points and times are kept joined: a text for each would take four times the memory."""

    shape: str  # "Track", "LineString" or "Point"
    size: int
    line: str  # as JSON lists it: [[lon,lat],[lon,lat,height]]
    ends: tuple[str, ...]  # the longitude and latitude of the first point, and of the last
    times: str | None  # of each point of a track; otherwise the start alone
    details: dict[str, str | None]  # its name and its extended data
    folders: list[str] = field(default_factory=list)  # outermost first

    @classmethod
    def of(
        cls, shape: str, points: list[str], times: list[str], details: dict[str, str | None]
    ) -> Self:
        ends = tuple(axis for at in (0, -1) for axis in f"{points[at]},".split(",")[:2])
        line, joined = f"[[{'],['.join(points)}]]", TIME_SEPARATOR.join(times) or None
        return cls(shape, len(points), line, ends, joined, details)


@parsed_once
def read_kml(source: SourceFile) -> Table:
    """A row per track and line or, where the file is mostly timed points, a row per point."""
    is_zip = source.head(2) == b"PK"
    files = [one for one in zip_members(source) if one.suffix == ".kml"] if is_zip else [source]
    marks = [mark for file in files for mark in _placemarks(file)]
    # Loggers often draw a track a second time, as a plain line.
    tracked = {mark.ends for mark in marks if mark.shape == "Track"}
    trips = [
        mark
        for mark in marks
        if mark.shape == "Track" or (mark.shape == "LineString" and mark.ends not in tracked)
    ]
    fixes = [mark for mark in marks if mark.shape == "Point" and mark.times]
    if not tracked and 2 * len(fixes) > sum(trip.size for trip in trips):
        return frame_table(source.name, _fix_rows(fixes, source))
    if not trips:
        raise InputError(
            f"{source.name} has no track, line or point with a time. "
            "If it only links to other files, give those: pathlens follows no links."
        )
    return frame_table(source.name, _trip_rows(trips, source, timed=bool(tracked)))


def _trip_rows(trips: list[_Placemark], source: SourceFile, timed: bool) -> pl.DataFrame:
    rows = _details(trips)
    if "id" not in find_columns(frame_table(source.name, rows), ROLES, {}):
        rows = rows.with_columns(trip_id=recording_ids(rows["name"], source))
    if timed:
        # A line among tracks has a time for its first point only.
        times = [
            one.times
            if one.shape == "Track"
            else (one.times or "") + TIME_SEPARATOR * (one.size - 1)
            for one in trips
        ]
        rows = rows.with_columns(timestamp=listed_times(pl.Series(times, dtype=pl.String)))
    else:
        rows = rows.with_columns(pl.Series("start_time", [one.times for one in trips], pl.String))
    lines = pl.Series("geometry", [trip.line for trip in trips])
    return _filled(rows.with_columns(lines))


def _fix_rows(fixes: list[_Placemark], source: SourceFile) -> pl.DataFrame:
    """Points belong together by their data, by names that repeat, or else by their folder."""
    rows = _details(fixes)
    if not {"id", "vehicle"} & find_columns(frame_table(source.name, rows), ROLES, {}).keys():
        folders = pl.Series(["/".join(fix.folders) or source.stem for fix in fixes])
        names = rows["name"]
        groups = (folders + "/" + names).n_unique()
        are_ids = not names.has_nulls() and folders.n_unique() < groups <= len(names) / 2
        rows = rows.with_columns(track_id=names if are_ids else folders)
    return _filled(
        rows.with_columns(
            timestamp=pl.Series([fix.times for fix in fixes]),
            longitude=pl.Series([fix.ends[0] for fix in fixes]),
            latitude=pl.Series([fix.ends[1] or None for fix in fixes], dtype=pl.String),
        )
    )


def _details(marks: list[_Placemark]) -> pl.DataFrame:
    records = [mark.details | {"folder": "/".join(mark.folders) or None} for mark in marks]
    names = dict.fromkeys(name for record in records for name in record)
    return pl.DataFrame(records, dict.fromkeys(names, pl.String))


def _filled(rows: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column for column in rows if column.count()])


def _placemarks(source: SourceFile) -> Iterable[_Placemark]:
    marks: dict[Element, _Placemark] = {}
    for element in xml_elements(source, "KML"):
        if element.tag == "Placemark":
            report("Reading placemarks")
            if mark := _placemark(element):
                marks[element] = mark
            element.clear()
        elif element.tag == "Folder":
            name = _text(element.find("name")) or str(len(marks))
            for inside in marks.keys() & element.iter("Placemark"):
                marks[inside].folders.insert(0, name)
    if element.tag not in ("kml", "Document", "Folder"):  # the root ends last
        raise InputError(f"{source.name} is XML but not KML.")
    return marks.values()


def _placemark(element: Element) -> _Placemark | None:
    """The parts of a MultiTrack or MultiGeometry are joined. Other shapes give None."""
    details = {"name": _text(element.find("name"))}
    details |= {one.get("name", ""): _text(one.find("value")) for one in element.iter("Data")}
    details |= {one.get("name", ""): _text(one) for one in element.iter("SimpleData")}
    tracks = list(element.iter("Track"))
    if points := [",".join((at.text or "").split()) for one in tracks for at in one.iter("coord")]:
        times = [when.text or "" for track in tracks for when in track.findall("when")]
        return _Placemark.of("Track", [point or "nan,nan" for point in points], times, details)
    start = _text_in(element, "TimeStamp", "when") or _text_in(element, "TimeSpan", "begin")
    for shape in ("LineString", "Point"):
        listed = " ".join(part.findtext("coordinates", "") for part in element.iter(shape))
        if points := " ".join(listed.split()).replace(" ,", ",").replace(", ", ",").split():
            return _Placemark.of(shape, points, [start], details)
    return None


def _text_in(element: Element, child: str, grandchild: str) -> str:
    """Two plain searches are several times as quick as one for a path."""
    found = element.find(child)
    return "" if found is None else found.findtext(grandchild, "").strip()


def _text(element: Element | None) -> str | None:
    return None if element is None else (element.text or "").strip() or None
