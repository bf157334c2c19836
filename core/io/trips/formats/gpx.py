"""GPX 1.0 and 1.1: each track and each route is a trip. Waypoints are not."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from .... import limits
from ....errors import InputError
from ...parsed_files import parsed_once
from ...sources import SourceFile
from ...tables.table import Table, frame_table
from ...xml_files import xml_elements

_DETAILS = ("name", "type", "desc")
_COLUMNS = {"coordinates": pl.String(), "time": pl.List(pl.String)}


@parsed_once
def read_gpx(source: SourceFile) -> Table:
    """A row per trip."""
    trips = pl.DataFrame(list(_trips(source)), _COLUMNS | dict.fromkeys(_DETAILS, pl.String()))
    if trips.is_empty():
        raise InputError(f"{source.name} has no track or route.")
    ids = recording_ids(trips["name"], source)
    details = [name for name in _DETAILS if trips[name].count()]
    return frame_table(source.name, trips.select(ids.alias("trip_id"), *_COLUMNS, *details))


def recording_ids(names: pl.Series, source: SourceFile) -> pl.Series:
    """The trips' names if all have their own, or else the file's name and a number."""
    if not (names.has_nulls() or names.is_duplicated().any()):
        return names
    numbered = [f"{source.stem}/{n + 1}" for n in range(len(names))]
    return pl.Series([source.stem] if len(names) == 1 else numbered)


def _trips(source: SourceFile) -> Iterator[dict[str, Any]]:
    points: list[str] = []
    times: list[str | None] = []
    for element in xml_elements(source, "GPX"):
        if element.tag in ("trkpt", "rtept"):
            x, y = (element.get(axis, "").replace(",", ".") or "nan" for axis in ("lon", "lat"))
            points.append(f"[{x},{y}]")
            times.append(_with_offset(element.findtext("time", "").strip()))
            limits.FIXES_PER_TRIP.check(len(points), source.name)
            element.clear()
        elif element.tag in ("trk", "rte"):
            details = {name: element.findtext(name, "").strip() or None for name in _DETAILS}
            yield {"coordinates": f"[{','.join(points)}]", "time": times, **details}
            points, times = [], []
            element.clear()
    if element.tag != "gpx":  # the root ends last
        raise InputError(f"{source.name} is XML but not GPX.")


def _with_offset(time: str) -> str | None:
    """GPX times are UTC even where the writer left out the Z."""
    if not time:
        return None
    return time if time[-1] in "zZ" or "+" in time or "-" in time[11:] else f"{time}Z"
