"""What kind of object each track is: a car, a cyclist, a person."""

import re

import polars as pl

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
    if (column := _class_column(tracks.rows)) is None:
        return [ANY_CLASS] * len(tracks)
    return [name or ANY_CLASS for name in commonest(tracks, column)]


def commonest(tracks: Tracks, column: str) -> list[str | None]:
    """The text that most of each track's rows have in a column."""
    text = pl.col(column).cast(pl.String).str.strip_chars().replace("", None)
    by_track = tracks.rows.group_by("track_id", maintain_order=True)
    return by_track.agg(value=text.drop_nulls().mode().min())["value"].to_list()


def names_objects(column: pl.Series) -> bool:
    words = column.drop_nulls().unique().cast(pl.String).str.strip_chars().str.to_lowercase()
    return len(words) > 0 and words.is_in(_OBJECTS).all()


def _class_column(rows: pl.DataFrame) -> str | None:
    columns = {re.sub(r"[\W_]", "", name.lower()): name for name in reversed(rows.columns)}
    for plain in (*_COLUMNS, "label"):
        # Ultralytics has a class's name beside its number. Elsewhere a name may be anything.
        is_vague = plain == "label" or (plain == "name" and "class" not in columns)
        name = columns.get(plain)
        if name and rows[name].count() and (not is_vague or names_objects(rows[name])):
            return name
    return None
