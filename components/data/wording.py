"""The screen's words for formats and datasets, and readers' messages put into such words."""

import math
from collections.abc import Sequence
from datetime import datetime

from pyproj import CRS

from ...core.drawing.captions import counted
from ...core.errors import AmbiguousInputError, InputError
from ...core.io.formats import FILE_FORMATS, by_name
from ...core.io.geo.coordinates import WGS84
from ...core.workspace.store.datasets import Dataset, ImportBatch
from ..shell.wording import OPTION, for_screen

SYMBOLS = {
    "trips": "routes",
    "network": "layers",
    "lines": "routes",
    "tracks": "tracks",
    "picture": "image",
    "video": "image",
    "labels": "edit",
    "unused": "close",
}
FORMATS = {
    "fixes": "A row per GPS fix",
    "lines": "A line per trip",
    "matched": "Lists of road edges",
    "ends": "A start and an end per row",
    "table": "A row per position",
    **{name: format.title for name, format in by_name(FILE_FORMATS).items()},
}
# What each role of a column is called, by the kind of file.
COLUMNS = {
    "trips": {
        "id": "Trip id",
        "time": "Time",
        "x": "Longitude or x",
        "y": "Latitude or y",
        "line": "Line",
        "edges": "Edge ids",
        "vehicle": "Vehicle",
        "date": "Date, if apart from the time",
        "order": "Order of the fixes",
        "occupied": "Occupied",
        "from_x": "Start longitude or x",
        "from_y": "Start latitude or y",
        "to_x": "End longitude or x",
        "to_y": "End latitude or y",
        "end_time": "End time",
        "count": "Number of trips",
    },
    "tracks": {
        "id": "Track id",
        "frame": "Frame",
        "time": "Time",
        "x": "x",
        "y": "y",
        "x_centre": "Box centre x",
        "y_centre": "Box centre y",
        "left": "Box left",
        "top": "Box top",
        "right": "Box right",
        "bottom": "Box bottom",
        "width": "Box width",
        "height": "Box height",
        "lost": "Lost",
    },
    "network": {
        "id": "Edge id",
        "geometry": "Line",
        "from": "From node",
        "to": "To node",
        "name": "Street name",
        "class": "Road class",
        "oneway": "One-way",
        "two_way": "Two-way",
        "direction": "Direction",
    },
}

DATE_ORDERS = {"day-first": "Day first (31/12)", "month-first": "Month first (12/31)"}


def problem_text(problem: InputError) -> str:
    if _wants_one_network(problem):
        return "These files hold more than one road network."
    return for_screen(problem)


def choices_named(message: object, subject: str) -> list[str]:
    """The keys of the draft's choices that a message asks for, judged by the options it names."""
    if _wants_one_network(message):
        return ["network_file"]
    keys = {
        "column": f"{subject}.{{}}",
        "network-column": "network.{}",
        "format": f"{subject}.format",
        "network": "roads",
    }
    named = OPTION.findall(str(message))
    return [keys.get(option, option.replace("-", "_")).format(role) for option, role in named]


def _wants_one_network(message: object) -> bool:
    return isinstance(message, AmbiguousInputError) and message.option == "network"


def contents(dataset: Dataset) -> str:
    pieces = " and pieces" if dataset.counts_pieces else ""
    return counted(dataset.size, dataset.kind.removesuffix("s")) + pieces


def losses(batch: ImportBatch) -> str:
    counts = {"whole trip": batch.lost, "row": batch.rows_set_aside}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def scene_of(dataset: Dataset) -> str | None:
    return "video" if dataset.video else "picture" if dataset.background else None


def column_name(name: str) -> str:
    """A column's name to show. Those of a file with no header are numbered."""
    return f"Column {name}" if name.isdecimal() else name


def crs_name(crs: str) -> str:
    return "Degrees (WGS 84)" if crs == WGS84 else CRS(crs).name


def day_of(moment: str) -> str:
    day = datetime.fromisoformat(moment).astimezone()
    return f"{day.day} {day:%b %Y}"


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1:,} more files"


def bytes_in_words(size: int) -> str:
    if size < 1e6:
        return f"{math.ceil(size / 1e3)} kB"
    return f"{size / 1e6:.1f} MB" if size < 1e9 else f"{size / 1e9:.1f} GB"
