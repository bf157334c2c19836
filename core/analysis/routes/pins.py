"""From the lines of a file to pinned paths, with a note of whatever did not carry over."""

import os
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path as FilePath

import numpy as np
import shapely

from ...arrays import Bools, Floats
from ...errors import InputError
from ...io.formats import TRIP_FILES
from ...io.geo.geodata import Shapes, read_lines
from ...io.trips.reader import read_trips
from ...roads.matching import match_line
from ...roads.network import RoadNetwork
from ...roads.trips import GpsTrips
from ...routes.solution import Path

SAME_POINT_DEGREES = 2e-7  # exports round to seven decimals
BESIDE_M = 60.0  # a line this near to a road follows it
WORTH_SAYING_M = 100.0  # less comes from rounding a line to whole edges


@dataclass(frozen=True)
class Pins:
    names: dict[Path, str] = field(default_factory=dict)  # of each path, in the order given
    notes: list[str] = field(default_factory=list)


def read_pins(
    network: RoadNetwork, sources: Iterable[Shapes], pinned: Container[Path] = ()
) -> Pins:
    """Match each line to the roads. `pinned` are the paths of lines that are pinned already."""
    pins = Pins()
    for source in sources:
        title = FilePath(source).name if isinstance(source, str | os.PathLike) else "the shapes"
        lines = _lines_of(network, source, title)
        paths = [_path_of(network, lonlat) for _, lonlat in lines]
        if not any(paths):
            raise InputError(
                f"No line of {title} follows the roads of this network. Draw it along them."
            )
        names = [name for name, _ in lines]
        for name in dict.fromkeys(name for name in names if names.count(name) > 1):
            pins.notes.append(f"“{name}” in {title} is {names.count(name)} separate lines.")
        for (name, lonlat), path in zip(lines, paths, strict=True):
            if not path:
                faults = ["It does not follow the roads of this network, and was not pinned."]
            elif path in pinned or path in pins.names:
                faults = ["A line on the same roads is pinned already."]
            else:
                pins.names[path], faults = name, _differences(network, lonlat, path)
            if faults:
                pins.notes.append(f"“{name}” in {title}: {' '.join(faults)}")
    return pins


def _lines_of(network: RoadNetwork, source: Shapes, title: str) -> list[tuple[str, Floats]]:
    if any(format.has_suffix(FilePath(title).suffix.lower()) for format in TRIP_FILES):
        tracks = read_trips(source, network).trips
        assert isinstance(tracks, GpsTrips)
        names = tracks.table.get_column("name", default=tracks.table["trip_id"])
        return list(zip(names.fill_null(tracks.table["trip_id"]), tracks.fixes, strict=True))
    try:
        return read_lines(source)
    except InputError as error:
        raise InputError(error if title in str(error) else f"Cannot pin {title}. {error}") from None


def _path_of(network: RoadNetwork, lonlat: Floats) -> Path:
    """The path that the line follows, which is empty if it follows none."""
    try:
        return _exact_path(network, lonlat) or tuple(match_line(network, lonlat).tolist())
    except InputError:
        return ()


def _exact_path(network: RoadNetwork, lonlat: Floats) -> Path:
    """The path whose own points these are, as in an export. Matching could round its ends."""
    if len(lonlat) < 2:
        return ()
    firsts = np.flatnonzero(_are_same(network.lines.firsts, lonlat[0]))
    to_try: list[tuple[Path, int, int]] = [((), 0, edge) for edge in firsts.tolist()]
    tried = set()
    while to_try:
        path, at, edge = to_try.pop()
        shape = network.lines[edge][1:]
        ahead = lonlat[at + 1 : at + 1 + len(shape)]
        if (at, edge) in tried or len(ahead) < len(shape) or not _are_same(ahead, shape).all():
            continue
        tried.add((at, edge))
        path, at = (*path, edge), at + len(shape)
        if at == len(lonlat) - 1:
            return path
        to_try += [(path, at, onward) for onward in network.out_edges[network.head[edge]].tolist()]
    return ()


def _are_same(these: Floats, those: Floats) -> Bools:
    return np.asarray((np.abs(these - those) < SAME_POINT_DEGREES).all(axis=-1))


def _differences(network: RoadNetwork, lonlat: Floats, path: Path) -> list[str]:
    drawn, matched = (
        shapely.LineString(network.to_metres(points))
        for points in (lonlat, network.line_of(np.array(path)))
    )
    sentences = []
    if (lost := _metres_away(drawn, matched)) >= WORTH_SAYING_M:
        whole = _km(drawn.length)
        sentences.append(
            f"{_km(lost)} of its {whole} do not follow this network, and are left out."
        )
    if (added := _metres_away(matched, drawn)) >= WORTH_SAYING_M:
        sentences.append(f"The route strays from it for {_km(added)} to keep to the roads.")
    return [*sentences, f"The pinned route is {_km(matched.length)} long."] if sentences else []


def _metres_away(line: shapely.LineString, other: shapely.LineString) -> float:
    """How much of the line does not run beside the other."""
    return float(line.difference(other.buffer(BESIDE_M)).length)


def _km(metres: float) -> str:
    return f"{metres / 1000:,.1f} km"
