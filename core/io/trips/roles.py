"""Detect the role of each column of a table of trips, and so whether a row is a fix or a trip."""

import re

import polars as pl

from ...errors import AmbiguousInputError, InputError
from ..formats import TRIP_FILES, by_name
from ..options import ReadOptions
from ..tables.columns import Roles, find_columns, flags, numbers, require, text
from ..tables.dialect import plain_name
from ..tables.table import Table
from ..tables.times import holds_spreadsheet_days
from .column_names import hemisphere_columns, name_endings, nested_columns, position_column
from .headerless import roles_from_cells, time_column
from .shapes import GEOMETRY, holds_points
from .split_times import lacks_date, only_dates, time_of_day_column

_LARGEST_FLEET = 100_000
_ROWS_OF_SOME_TRIPS = 20_000
_FIXES_OF_A_SHORT_TRIP = 5


def _ids(*things: str) -> tuple[str, ...]:
    return tuple(f"{thing} {end}".strip() for end in ("id", "no", "number", "") for thing in things)


def _spellings(*axes: str) -> tuple[str, ...]:
    units = ("e7", "e6", "deg", "degrees", "dd", "semicircles", "n/s", "e/w")
    return tuple(f"{axis} {unit}" for axis in axes for unit in units)


def _at(places: tuple[str, ...], axes: tuple[str, ...]) -> tuple[str, ...]:
    pairs = [(place, axis) for axis in axes for place in places]
    return tuple(" ".join(pair[::step]) for step in (1, -1) for pair in pairs)


_STARTS = ("origin", "pickup", "start", "from", "start station", "pickup centroid", "orig", "o",
           "source", "src", "departure")  # fmt: skip
_ENDS = ("destination", "dropoff", "end", "to", "end station", "dropoff centroid", "dest", "d",
         "target", "dst", "arrival", "drop")  # fmt: skip
_XS, _YS = ("longitude", "lon", "lng", "long", "x"), ("latitude", "lat", "y")
_CLOCKS = ("datetime", "time", "timestamp")
PLACE_ROLES = ("from_x", "from_y", "to_x", "to_y")

# Of a table that has only the two ends of each trip.
_END_ROLES: Roles = {
    "from_x": _at(_STARTS, _XS),
    "from_y": _at(_STARTS, _YS),
    "to_x": _at(_ENDS, _XS),
    "to_y": _at(_ENDS, _YS),
    "end_time": (*_at((*_ENDS, "tpep dropoff", "lpep dropoff", "trip end", "stop"), _CLOCKS),
                 "ended at", "ended", "end date"),
    "count": ("count", "trips", "trip count", "n trips", "num trips", "number of trips", "journeys",
              "rides", "flow", "volume", "demand", "weight", "n"),
}  # fmt: skip
_START_TIMES = (*_at((*_STARTS, "tpep pickup", "lpep pickup", "trip start"), _CLOCKS),
                "started at", "start date")  # fmt: skip

_TRACE_ROLES: Roles = {
    "id": (*_ids("trip", "trajectory", "traj", "track", "journey", "ride", "trace"), "tid"),
    "vehicle": (
        *_ids("vehicle", "veh", "taxi", "cab", "bus", "car", "truck", "bike", "device", "driver"),
        "device tag",
        *("user id", "uid", "object id", "unit id", "plate", "imei"),
    ),
    "x": ("longitude", "lon", "lng", "long", "x", "easting", "gps lon", "gps longitude",
          "location long", "shape pt lon", "x coord", "utm x", "position long", "gps lng",
          "gps long", "gps e", *_spellings("longitude", "lon", "lng", "long")),
    "y": ("latitude", "lat", "y", "northing", "gps lat", "gps latitude",
          "location lat", "shape pt lat", "y coord", "utm y", "position lat", "gps n",
          *_spellings("latitude", "lat")),
    "time": ("timestamp", "datetime", "time", "t", "ts", "gps time", "gps timestamp", "time utc",
             "timestamp utc", "utc", "local time", "unix time", "epoch", "timestamp ms", "time ms",
             "recorded at", "tst", "seconds", "coord times", "times", "timestamps",
             "start time", "started", "start", "departure"),
    "date": ("date",),
    "order": ("sequence", "seq", "point index", "point order", "shape pt sequence"),
    "occupied": ("occupied", "is occupied", "occupancy", "hired", "has passenger"),
    "line": ("polyline", "geometry", "geom", "wkt", "the geom", "shape", "coordinates"),
    "edges": ("edges", "edge ids", "cpath", "link ids"),
}  # fmt: skip
ROLES: Roles = {**_TRACE_ROLES, **_END_ROLES}

# What a receiver logs with each fix. No such column tells one trip from another.
_MEASUREMENTS = ("speed", "head", "bearing", "course", "direction", "angle", "ele", "alt",
                 "acc", "hdop", "vdop", "pdop", "sat", "dist", "height", "odo",
                 "mileage", "index", "valid", "rcr")  # fmt: skip
_TRIP_NAME = r"(?:trip|(?<!over)ride|journey|booking|order|job)(?:u?u?id|no|nr|num|number|ref)?$"
_ROUNDED = r"^\d[.,]\d{1,5}E\+\d\d$"


def detect_columns(table: Table, options: ReadOptions, alone: bool) -> tuple[str, dict[str, str]]:
    """The format and the column of each role, for a table that is `alone` or one file of many."""
    given = ({"line": GEOMETRY} if GEOMETRY in table.columns else {}) | options.columns
    format = None if options.format in by_name(TRIP_FILES) else options.format
    if format == "ends" or (not format and _has_only_ends(table, given)):
        return "ends", _end_roles(table, given)
    given = {role: name for role, name in given.items() if role not in _END_ROLES}
    found = _roles_by_name(table, given)
    format = format or _format_of(table, found, options.columns)
    if format == "fixes":
        roles = _fix_roles(table, found, given, alone)
    else:
        main = "edges" if format == "matched" else "line"
        require(table, found, [main])
        if "id" not in given and "id" not in found and "vehicle" in found:
            found["id"] = _plain_id(table) or found["vehicle"]
        roles = {role: name for role, name in found.items() if role in ("id", "time", "date", main)}
    if "id" in roles:
        _check_ids(table.head[roles["id"]], table.name)
    return format, roles


def names_trips(column: str) -> bool:
    """Whether the ids in a column of this name are those of single trips, and not of logs."""
    return bool(re.search(_TRIP_NAME, plain_name(column)))


def names_vehicles(column: str) -> bool:
    return any(plain_name(name) in name_endings(column) for name in ROLES["vehicle"])


def _has_only_ends(table: Table, given: dict[str, str]) -> bool:
    found = find_columns(table, ROLES, given)
    if any(given.get(role) for role in PLACE_ROLES):
        return True
    return {*PLACE_ROLES} <= found.keys() and not {"x", "line", "edges"} & found.keys()


def _end_roles(table: Table, given: dict[str, str]) -> dict[str, str]:
    found = find_columns(table, {**ROLES, "time": (*_START_TIMES, *ROLES["time"])}, given)
    require(table, found, PLACE_ROLES)
    _find_time(table.head, found, given)
    if "id" not in given and "id" not in found and (plain_id := _plain_id(table)):
        found["id"] = plain_id
    if "id" in found:
        _check_ids(table.head[found["id"]], table.name)
    wanted = ("id", "time", "date", *_END_ROLES)
    return {role: name for role, name in found.items() if role in wanted}


def _format_of(table: Table, found: dict[str, str], given: dict[str, str]) -> str:
    if given.get("x"):
        return "fixes"
    if "edges" in found and not given.get("line"):
        return "matched"
    if "line" in found:
        cells = table.head[found["line"]]
        if not holds_points(cells) and (cells.count() or "x" not in found):
            return "lines"
    return "fixes"


def _check_ids(ids: pl.Series, name: str) -> None:
    if ids.dtype == pl.String and len(rounded := ids.filter(ids.str.contains(_ROUNDED))):
        raise InputError(
            f"The ids in {name} look like {rounded[0]}: a spreadsheet has rounded them, and "
            "different trips may now share one. Use the file as it was before."
        )


def _plain_id(table: Table) -> str | None:
    return next((name for name in table.columns if plain_name(name) == "id"), None)


def _roles_by_name(table: Table, given: dict[str, str]) -> dict[str, str]:
    found = find_columns(table, _TRACE_ROLES, given)
    if not table.has_header:
        return roles_from_cells(table.head, found, given)
    if any("." in name or "/" in name for name in table.columns):
        missing = {role: _TRACE_ROLES[role] for role in _TRACE_ROLES if role not in found | given}
        found |= nested_columns(table, missing, found)
    if not {"x", "y", "line", "edges"} & {*found, *given} and (
        name := position_column(table, found)
    ):
        found["line"] = name
    plain_id = _plain_id(table)
    if "id" not in given and plain_id and not {"id", "vehicle"} & found.keys():
        found["id"] = plain_id
    _find_time(table.head, found, given)
    if "occupied" in found and "occupied" not in given:
        cells = table.head[found["occupied"]]
        if flags(cells).count() < cells.count():
            del found["occupied"]
    return found


def _find_time(head: pl.DataFrame, found: dict[str, str], given: dict[str, str]) -> None:
    """Settle the `time` among the roles `found`, and the `date` if it is only a time of day."""

    def free() -> list[pl.Series]:
        return [column for column in head if column.name not in found.values()]

    def free_dates() -> str | None:
        return next((column.name for column in free() if only_dates(column)), None)

    if "time" not in given and "time" not in found:
        name = time_column(free()) or found.pop("date", None)
        name = name or (time_of_day_column(free()) and free_dates())
        if name := name or _spreadsheet_days(free()):
            found["time"] = name
    if "time" not in found or not lacks_date(head[found["time"]]):
        found.pop("date", None)
    elif "date" not in given and "date" not in found and (dates := free_dates()):
        found["date"] = dates
    is_date = "time" in found and "date" not in given and only_dates(head[found["time"]])
    if is_date and (clock := time_of_day_column(free())):
        found["date"], found["time"] = found["time"], clock


def _spreadsheet_days(columns: list[pl.Series]) -> str | None:
    days = (column.name for column in columns if holds_spreadsheet_days(column))
    return next((name for name in days if not _is_measurement(name)), None)


def _fix_roles(
    table: Table, found: dict[str, str], given: dict[str, str], alone: bool
) -> dict[str, str]:
    by_shape = "line" in found and ("line" in given or not {"x", "y"} <= found.keys())
    require(table, found, () if by_shape else ("x", "y"))
    surplus = ("edges", "x", "y") if by_shape else ("edges", "line")
    roles = {role: name for role, name in found.items() if role not in surplus}
    used = {*found.values(), *hemisphere_columns(table, roles).values()}
    unused = [name for name in table.columns if name not in used]
    if not table.has_header and not {"time", "order"} & {*roles, *given}:
        _ask(
            "time",
            table,
            [name for name in unused if numbers(table.head[name], small=True).count()],
        )
    if "id" in given:
        return {role: name for role, name in roles.items() if role != "vehicle" or role in given}
    if "id" not in roles and "vehicle" in roles:
        roles["id"] = _trips_of_vehicles(table, roles["vehicle"], unused) or roles.pop("vehicle")
    if "id" in roles and _counts_rows(table, roles):
        del roles["id"]
    if "id" not in roles and len(named := list(filter(names_trips, unused))) == 1:
        rows = table.read(_ROWS_OF_SOME_TRIPS)
        if rows[named[0]].n_unique() * _FIXES_OF_A_SHORT_TRIP <= len(rows):
            roles["id"] = named[0]
    if "id" not in roles and alone:
        _ask("id", table, [name for name in unused if not _is_measurement(name)])
    return roles


def _trips_of_vehicles(table: Table, vehicle: str, unused: list[str]) -> str | None:
    """The column that tells each vehicle's trips apart, if there is one."""
    names = [name for name in unused if not _is_measurement(name)]
    if not names:
        return None
    rows = table.read(_ROWS_OF_SOME_TRIPS)
    several = rows[vehicle].n_unique() > 1
    # Whether each value is one vehicle's only, for the columns that divide the vehicles' fixes.
    is_own = {
        name: rows.n_unique([vehicle, name]) == rows[name].n_unique()
        for name in names
        if _divides(rows, vehicle, name)
    }
    if sure := [name for name, own in is_own.items() if own and names_trips(name)]:
        return sure[0]
    if doubtful := [name for name, own in is_own.items() if (own and several) or names_trips(name)]:
        raise AmbiguousInputError(
            f"In {table.name}, each {vehicle} has several values of {doubtful[0]}. If these are "
            f"its trips, give --column id={doubtful[0]} --column vehicle={vehicle}; if not, give "
            f"--column id={vehicle}.",
            "columns",
        )
    return None


def _divides(rows: pl.DataFrame, vehicle: str, name: str) -> bool:
    """Whether the column parts some vehicle's fixes into groups of the size of trips."""
    values = rows[name]
    if values.dtype.is_nested() or values.dtype == pl.Object or values.null_count() > len(rows) / 2:
        return False
    sizes = pl.DataFrame({"vehicle": rows[vehicle], "value": values}).to_struct().unique_counts()
    return bool(
        len(sizes) > rows[vehicle].n_unique()
        and 2 * (sizes >= _FIXES_OF_A_SHORT_TRIP).sum() > len(sizes)
        and not only_dates(values)
        and not text(values).str.contains(r"^-?\d+[.,]\d+$|\d:\d\d").any()
    )


def _is_measurement(name: str) -> bool:
    return plain_name(name).startswith(_MEASUREMENTS)


def _ask(role: str, table: Table, candidates: list[str]) -> None:
    """Ask which column has the role, if any might. Doing without it could mix up trips."""
    if candidates:
        raise AmbiguousInputError(
            f"No column of {table.name} is clearly the {role}; those left are "
            f"{', '.join(candidates)[:300]}. Name it, as in --column {role}={candidates[0]}, "
            f"or say that there is none with --column {role}=",
            "columns",
        )


def _counts_rows(table: Table, roles: dict[str, str]) -> bool:
    """Whether a column called "id" numbers the fixes, not the trips."""
    head = table.head
    if plain_name(roles["id"]) != "id" or len(head) < 3:
        return False
    in_turn = "time" in roles and head[roles["time"]].n_unique() > len(head) / 2
    steps = numbers(head[roles["id"]], small=True).diff()[1:]
    if not (in_turn and steps.eq_missing(1).all()):
        return False
    # A fleet that reports in turn counts up too, but then begins again.
    ids = table.read(_LARGEST_FLEET)[roles["id"]].drop_nulls()
    return ids.n_unique() > len(ids) / 2
