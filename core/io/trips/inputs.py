"""Open any input as tables with known column roles, and read those in batches of rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import polars as pl

from ...errors import InputError
from ...progress import report
from ..formats import GIS_FILES, SHAPEFILE_PARTS, TABLES, TRIP_FILES, FileFormat, by_name, format_of
from ..options import ReadOptions
from ..sources import SourceFile, list_sources
from ..tables.columns import known_names, text, trimmed
from ..tables.stacking import stack
from ..tables.table import Table, is_frame, open_table
from .column_names import hemisphere_columns
from .roles import ROLES, detect_columns, names_trips, names_vehicles
from .shapes import GEOMETRY, feature_table
from .split_times import dated_times

_FILE_FORMATS = [one for one in TABLES + GIS_FILES + TRIP_FILES if one.holds != "network"]
# Small files are joined up to this many rows, so that a folder reads as fast as one table.
_JOINED_ROWS = 100_000
_COMPARED = 10


@dataclass(frozen=True)
class InputTable:
    table: Table
    format: str  # what a row is: "fixes", "lines", "matched" or "ends"
    roles: dict[str, str]
    trip_name: str  # the id of its trip, if it has no id column
    crs: str | None = None  # as the file declares it
    is_recording: bool = False  # from one of the `TRIP_FILES`, which may run on through stops
    hemispheres: dict[str, str] = field(default_factory=dict)  # their column, for `x` and `y`

    @property
    def id_is_vehicle(self) -> bool:
        return names_vehicles(self.roles.get("id", ""))

    @property
    def holds_logs(self) -> bool:
        """Whether an id may cover several trips, with stops between them."""
        if self.format == "fixes":
            return not names_trips(self.roles.get("id", ""))
        return self.is_recording or self.id_is_vehicle


@dataclass(frozen=True)
class RowBatch:
    # A column per role, named for it. `id` is always there, as text, and so is `file`, which
    # numbers the files and sheets.
    cells: pl.DataFrame
    rows: pl.DataFrame  # the same rows as the file has them
    used: frozenset[str]  # the columns of `rows` that are not the trip's own
    crs: str | None
    position_column: str  # the name of `y`, or of `line`, which may tell a unit or an order

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: Any) -> "RowBatch":
        return replace(self, cells=self.cells[rows], rows=self.rows[rows])

    @property
    def trip_table(self) -> pl.DataFrame:
        own = (column for column in self.rows if column.name not in self.used)
        return beside([self.cells["id"].alias("trip_id")], list(own))


def beside(first: list[pl.Series], others: list[pl.Series]) -> pl.DataFrame:
    """One table. A column of `others` whose name is taken gets "_2" added."""
    columns: dict[str, pl.Series] = {}
    for column in first + others:
        name = column.name
        while name in columns:
            name += "_2"
        columns[name] = column
    return pl.DataFrame(columns)


def open_inputs(source: Any, options: ReadOptions) -> tuple[list[InputTable], list[str]]:
    """The tables to read, and the names of the files that hold no trips."""
    if hasattr(source, "to_point_gdf"):
        source = _moving_points(source)
    if is_frame(source):
        table, crs = feature_table(source) if hasattr(source, "crs") else (open_table(source), None)
        return [replace(_detected(table, options, alone=True), crs=crs)], []
    everything = list_sources(source)
    files = [file for file in everything if _may_hold_trips(file)]
    files = files or everything[:1]
    kept = {file.name for file in files}
    skipped = [
        one.name for one in everything if one.name not in kept and one.suffix not in SHAPEFILE_PARTS
    ]
    opened, known = [], ["id", *known_names(ROLES, options.columns)]
    for done, file in enumerate(files):
        report("Opening files", done, len(files))
        opened.append(open_rows(file, everything, options, known))
    # Files with the same columns mean the same, and the fullest of the first few shows it best.
    alike = defaultdict(list)
    for table, _ in opened:
        alike[table.columns].append(table)
    detected = {
        columns: _detected(max(tables[:_COMPARED], key=_head_size), options, len(files) == 1)
        for columns, tables in alike.items()
    }
    inputs = [
        replace(
            detected[table.columns],
            table=table,
            trip_name=name,
            crs=crs,
            is_recording=bool(_trip_format(file, options)),
        )
        for file, (table, crs), name in zip(files, opened, _trip_names(files), strict=True)
    ]
    if odd := next((one for one in inputs if one.format != inputs[0].format), None):
        raise InputError(
            f"{files[0].name} and {odd.table.name} hold trips in different formats "
            f"({inputs[0].format} and {odd.format}). Import each format on its own."
        )
    return inputs, skipped


def _detected(table: Table, options: ReadOptions, alone: bool) -> InputTable:
    format, roles = detect_columns(table, options, alone)
    return InputTable(table, format, roles, "0", hemispheres=hemisphere_columns(table, roles))


def batches_of(inputs: Sequence[InputTable], max_rows: int | None = None) -> Iterator[RowBatch]:
    return joined(_batches(inputs, max_rows), inputs[0].format)


def joined(batches: Iterable[RowBatch], format: str) -> Iterator[RowBatch]:
    """The same rows, with small batches that are alike made one."""
    waiting: list[RowBatch] = []
    count = 0
    for batch in batches:
        if waiting and (count >= _JOINED_ROWS or not _alike(waiting[0], batch)):
            yield join(waiting)
            waiting, count = [], 0
        waiting.append(batch)
        # A line is worth many rows.
        count += len(batch) * (1 if format == "fixes" else 50)
    if waiting:
        yield join(waiting)


def join(batches: Sequence[RowBatch]) -> RowBatch:
    cells, rows = stack([one.cells for one in batches]), stack([one.rows for one in batches])
    return replace(batches[0], cells=cells, rows=rows)


def _alike(one: RowBatch, other: RowBatch) -> bool:
    return (one.used, one.crs, one.cells.schema) == (other.used, other.crs, other.cells.schema)


def _batches(inputs: Sequence[InputTable], max_rows: int | None) -> Iterator[RowBatch]:
    count = file = 0
    for one in inputs:
        first = count
        for rows in one.table.batches(None if max_rows is None else max_rows - count):
            report("Reading rows", count)
            if len(rows):
                yield _batch(one, rows, count - first, file, several=len(inputs) > 1)
            count += len(rows)
        file += 1 + len(one.table.later_sheets)
        if max_rows is not None and count >= max_rows:
            return


def _batch(one: InputTable, rows: pl.DataFrame, first: int, file: int, several: bool) -> RowBatch:
    cells = {role: rows[name] for role, name in sorted(one.roles.items())}
    if "id" in cells:
        # A stray space must not part a fix from its trip.
        ids = (trimmed if one.format == "fixes" else text)(cells.pop("id"))
    elif one.format == "fixes":
        ids = pl.repeat(one.trip_name, len(rows), eager=True)
    else:
        ids = pl.int_range(first, first + len(rows), eager=True).cast(pl.String)
        ids = f"{one.trip_name}/" + ids if several else ids
    for axis, name in one.hemispheres.items():
        cells[f"{axis} hemisphere"] = trimmed(rows[name]).str.head(1).str.to_uppercase()
    if "date" in cells:
        cells["time"] = dated_times(cells.pop("date"), cells["time"], rows)
    cells["file"] = pl.repeat(file, len(rows), dtype=pl.UInt32, eager=True)
    if later := one.table.later_sheets:
        sheets = np.searchsorted(later, np.arange(first, first + len(rows)), "right")
        cells["file"] += pl.Series(sheets, dtype=pl.UInt32)
    own = {"vehicle"} if one.format == "fixes" else {"time", "date"}
    if "time" in cells and cells["time"].dtype.is_nested():
        own = set()
    used = frozenset(name for role, name in one.roles.items() if role not in own) | {GEOMETRY}
    used |= set(one.hemispheres.values())
    position = one.roles.get("y") or one.roles.get("line", "")
    return RowBatch(pl.DataFrame({"id": ids, **cells}), rows, used, one.crs, position)


def open_rows(
    file: SourceFile, neighbours: Sequence[SourceFile], options: ReadOptions, known: Iterable[str]
) -> tuple[Table, str | None]:
    """A trip file, GIS file or table as a table, and the coordinate system that it declares."""
    if format := _trip_format(file, options):
        return format.read(file), None
    if format_of(file, GIS_FILES):
        return feature_table(file, neighbours)
    return open_table(file, known), None


def _trip_format(file: SourceFile, options: ReadOptions) -> FileFormat | None:
    return by_name(TRIP_FILES).get(options.format or "") or format_of(file, TRIP_FILES)


def _may_hold_trips(file: SourceFile) -> bool:
    suffix = file.suffix
    is_known = not suffix or any(format.has_suffix(suffix) for format in _FILE_FORMATS)
    return is_known and bool(file.head().strip())


def _head_size(table: Table) -> int:
    return len(table.head)


def _trip_names(files: Sequence[SourceFile]) -> list[str]:
    """A file's stem, with its folders where two files have the same stem."""
    stems = Counter(file.stem for file in files)
    names = [
        file.stem if stems[file.stem] == 1 else str(PurePosixPath(file.name).with_suffix(""))
        for file in files
    ]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name}/{n}" for n, name in enumerate(names, 1)]


def _moving_points(trajectories: Any) -> Any:
    """A MovingPandas Trajectory or TrajectoryCollection as a GeoDataFrame of points."""
    import pandas as pd

    def points_of(one: Any) -> Any:
        # MovingPandas keeps the clock times and their zone apart.
        points = one.to_point_gdf()
        times = points.index.tz_localize(one.df_orig_tz, ambiguous=[True] * len(points))
        return points.reset_index(drop=True).assign(trip_id=one.id, timestamp=times)

    parts = [points_of(one) for one in getattr(trajectories, "trajectories", [trajectories])]
    if not parts:
        raise InputError("The collection has no trajectories.")
    return pd.concat(parts, ignore_index=True)
