"""GPX 1.0 and 1.1: each track and each route is a trip. Waypoints are not."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError

import polars as pl
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from ... import limits
from ...errors import InputError
from ..sources import Source
from ..tables.table import Table, frame_table

_TRIPS = ("trk", "rte")
_FIXES = ("trkpt", "rtept")
_DETAILS = ("name", "type", "desc")


@dataclass
class _Trip:
    details: dict[str, str] = field(default_factory=dict)
    points: list[str] = field(default_factory=list)
    times: list[str | None] = field(default_factory=list)


class _Collector:
    """Takes the parser's events, so that no tree of the whole file is built."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.trips: list[_Trip] = []
        self.inside = [""]
        self.text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition("}")[2]
        if len(self.inside) == 1 and tag != "gpx":
            raise InputError(f"{self.name} is XML but not GPX.")
        if tag in _TRIPS and len(self.inside) == 2:
            self.trips.append(_Trip())
        elif tag in _FIXES and self._in_trip():
            x, y = (attributes.get(axis, "").replace(",", ".") for axis in ("lon", "lat"))
            self.trips[-1].points.append(f"[{x or 'nan'},{y or 'nan'}]")
            self.trips[-1].times.append(None)
            limits.FIXES_PER_TRIP.check(len(self.trips[-1].times), self.name)
        self.inside.append(tag)
        self.text = []

    def data(self, text: str) -> None:
        self.text.append(text)

    def end(self, _: str) -> None:
        tag, text = self.inside.pop(), "".join(self.text).strip()
        if not text or not self._in_trip():
            return
        if tag == "time" and self.inside[-1] in _FIXES:
            # GPX times are UTC even where the writer left out the Z.
            has_offset = text[-1] in "zZ" or any(sign in text[11:] for sign in "+-")
            self.trips[-1].times[-1] = text if has_offset else f"{text}Z"
        elif tag in _DETAILS and len(self.inside) == 3:
            self.trips[-1].details[tag] = text

    def _in_trip(self) -> bool:
        return len(self.inside) > 2 and self.inside[2] in _TRIPS


def gpx_table(source: Source) -> Table:
    """A trip's id is its name, or else the file's; a number is added where that is not enough."""
    trips = _parse(source)
    if not trips:
        raise InputError(f"{source.name} has no track or route.")
    names = [trip.details.get("name") for trip in trips]
    if None in names or len(set(names)) < len(names):
        numbered = [f"{source.stem}/{n}" for n in range(1, len(trips) + 1)]
        names = [source.stem] if len(trips) == 1 else [*numbered]
    details = [key for key in _DETAILS if any(key in trip.details for trip in trips)]
    columns = [
        pl.Series("trip_id", names),
        pl.Series("coordinates", [f"[{','.join(trip.points)}]" for trip in trips]),
        pl.Series("time", [trip.times for trip in trips], pl.List(pl.String)),
        *(pl.Series(key, [trip.details.get(key) for trip in trips], pl.String) for key in details),
    ]
    return frame_table(source.name, pl.DataFrame(columns))


def _parse(source: Source) -> list[_Trip]:
    collector = _Collector(source.name)
    parser = XMLParser(target=collector)
    total = 0
    try:
        for block in source.blocks():
            total += len(block)
            limits.WHOLE_FILE_BYTES.check(max(total, source.size), source.name)
            parser.feed(block if total > len(block) else block.lstrip())
        parser.close()
    except DefusedXmlException as error:
        raise InputError(
            f"{source.name} declares XML entities, which can pull in other files. Remove them."
        ) from error
    except InputError:
        raise
    except (ParseError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        raise InputError(f"{source.name} is not valid GPX ({error}).") from error
    return collector.trips
