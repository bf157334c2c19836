"""What kind of object each track is: a car, a cyclist, a person."""

import re

import numpy as np
import polars as pl

from .recordings import each_recording
from .tracks import Tracks

# Of tracks whose file names no class.
ANY_CLASS = "all"

# Names before numbers.
_COLUMNS = [
    "classname",
    "objectclass",
    "objecttype",
    "agenttype",
    "vehicletype",
    "vehicleclass",
    "classlabel",
    "categoryname",
    "name",
    "class",
    "category",
    "type",
    "cls",
    "classid",
    "categoryid",
]
# A column called "label" holds classes if it has only such words, and otherwise movements.
_OBJECTS = [
    "person",
    "pedestrian",
    "car",
    "truck",
    "lorry",
    "van",
    "bus",
    "bicycle",
    "bike",
    "biker",
    "cyclist",
    "bicyclist",
    "motorcycle",
    "motorbike",
    "motorcyclist",
    "scooter",
    "tram",
    "train",
    "vehicle",
    "skater",
    "cart",
    "dog",
]


def classes_of(tracks: Tracks) -> list[str]:
    """Each track's commonest class: a detector often changes its mind."""
    column = _class_column(tracks.rows)
    if len(tracks.all_recordings) == 1 or (column and not tracks.rows[column].has_nulls()):
        return _classes_in(tracks, column)
    # Each recording's file may have another name for the column.
    classes = np.full(len(tracks), ANY_CLASS, object)
    for _, members in each_recording(tracks):
        own = tracks.take(members)
        classes[members] = _classes_in(own, _class_column(own.rows))
    return list(classes)


def commonest(tracks: Tracks, column: str) -> list[str | None]:
    """The text that most of each track's rows have in a column."""
    text = pl.col(column).cast(pl.String).str.strip_chars().replace("", None)
    by_track = tracks.rows.group_by("track_id", maintain_order=True)
    return by_track.agg(value=text.drop_nulls().mode().min())["value"].to_list()


def names_objects(column: pl.Series) -> bool:
    words = column.drop_nulls().unique().cast(pl.String).str.strip_chars().str.to_lowercase()
    return len(words) > 0 and words.is_in(_OBJECTS).all()


def _classes_in(tracks: Tracks, column: str | None) -> list[str]:
    if column is None:
        return [ANY_CLASS] * len(tracks)
    return [name or ANY_CLASS for name in commonest(tracks, column)]


def _class_column(rows: pl.DataFrame) -> str | None:
    filled = [name for name in rows.columns if rows[name].count()]
    columns = {re.sub(r"[\W_]", "", name.lower()): name for name in reversed(filled)}
    for plain in (*_COLUMNS, "label"):
        # Ultralytics has a class's name beside its number. Elsewhere a name may be anything.
        is_vague = plain == "label" or (plain == "name" and "class" not in columns)
        name = columns.get(plain)
        if name and (not is_vague or names_objects(rows[name])):
            return name
    return None
