"""GPX 1.0 and 1.1: each track and each route is a trip. Waypoints are not."""

from collections.abc import Iterator

import polars as pl

from .... import limits
from ....errors import InputError
from ...parsed_files import parsed_once
from ...sources import SourceFile
from ...tables.table import Table, frame_table
from ...xml_files import xml_elements

TIME_SEPARATOR = "\0"  # which XML cannot hold
_DETAILS = ("name", "type", "desc")
_COLUMNS = ("coordinates", "time")
_UNZONED = r"^([^+]{0,11}[^+-]*[^zZ+-])$"


@parsed_once
def read_gpx(source: SourceFile) -> Table:
    """A row per trip."""
    trips = pl.DataFrame(list(_trips(source)), dict.fromkeys(_COLUMNS + _DETAILS, pl.String))
    if trips.is_empty():
        raise InputError(f"{source.name} has no track or route.")
    # GPX times are UTC even where the writer left out the Z.
    trips = trips.with_columns(
        listed_times(trips["time"]).list.eval(pl.element().str.replace(_UNZONED, "${1}Z"))
    )
    ids = recording_ids(trips["name"], source)
    details = [name for name in _DETAILS if trips[name].count()]
    return frame_table(source.name, trips.select(ids.alias("trip_id"), *_COLUMNS, *details))


def recording_ids(names: pl.Series, source: SourceFile) -> pl.Series:
    """The trips' names if all have their own, or else the file's name and a number."""
    if not (names.has_nulls() or names.is_duplicated().any()):
        return names
    numbered = [f"{source.stem}/{n + 1}" for n in range(len(names))]
    return pl.Series([source.stem] if len(names) == 1 else numbered)


def listed_times(joined: pl.Series) -> pl.Series:
    """Each trip's times, which `TIME_SEPARATOR` parts. polars is slow to take lists of lists."""
    time = pl.element().str.strip_chars()
    return joined.str.split(TIME_SEPARATOR).list.eval(pl.when(time != "").then(time))


def _trips(source: SourceFile) -> Iterator[dict[str, str | None]]:
    points: list[str] = []
    times: list[str] = []
    for element in xml_elements(source, "GPX"):
        if element.tag in ("trkpt", "rtept"):
            x, y = element.get("lon") or "nan", element.get("lat") or "nan"
            points.append(f"[{x.replace(',', '.')},{y.replace(',', '.')}]")
            times.append(element.findtext("time", ""))
            element.clear()
        elif element.tag in ("trk", "rte"):
            limits.FIXES_PER_TRIP.check(len(points), source.name)
            details = {name: element.findtext(name, "").strip() or None for name in _DETAILS}
            yield details | {
                "coordinates": f"[{','.join(points)}]",
                "time": TIME_SEPARATOR.join(times) if times else None,
            }
            points, times = [], []
            element.clear()
    if element.tag != "gpx":  # the root ends last
        raise InputError(f"{source.name} is XML but not GPX.")
