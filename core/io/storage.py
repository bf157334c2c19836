"""Networks, trips and tracks as the Parquet files that a workspace keeps."""

import io
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np
import polars as pl

from ..arrays import Ragged, starts_of
from ..errors import WorkspaceError
from ..parallel.threads import map_threads
from ..records import digest_of, digest_of_content, to_json
from ..roads.network import RoadNetwork
from ..roads.trips import RECORD, MatchedTrips, blank_records
from ..tracks.tracks import Recording, Timing, Tracks
from .atomic import replacing
from .tables.stacking import conformed, stack

NETWORK_FILE = "network.parquet"
TRACKS_FILE = "tracks.parquet"

# A file is what one Dask task loads, and what one thread decodes.
TRIPS_PER_FILE = 200_000

_TABLES_OF_TRIPS = {"conflicts": 3, "fixes": 2}  # stored flat, with rows of this width
_OWN_COLUMN = "column:"  # keeps the user's columns apart from ours, whatever they are called
_OWN_COLUMNS = pl.selectors.starts_with(_OWN_COLUMN)


def as_parquet(table: pl.DataFrame, metadata: dict[str, str] | None = None) -> bytes:
    table.write_parquet(buffer := io.BytesIO(), statistics=False, metadata=metadata)
    return buffer.getvalue()


def save_table(path: Path, table: pl.DataFrame, metadata: dict[str, str] | None = None) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(as_parquet(table, metadata))


def load_table(path: Path, columns: pl.Expr | None = None, rows: int | None = None) -> pl.DataFrame:
    try:
        table = pl.scan_parquet(path, glob=False, n_rows=rows)
        return (table if columns is None else table.select(columns)).collect()
    except (OSError, pl.exceptions.PolarsError) as error:
        raise WorkspaceError(f"{path} is missing or damaged. Import the data again.") from error


def save_network(path: Path, network: RoadNetwork) -> None:
    starts, points = network.lines.starts, network.lines.values
    columns = {
        "edge_id": network.edge_ids,
        "name": network.names,
        "class": network.classes,
        "tail": network.tail,
        "head": network.head,
        "length_cm": network.length_cm,
        "lon": _lists(Ragged(starts, points[:, 0])),
        "lat": _lists(Ragged(starts, points[:, 1])),
    }
    banned = to_json([run.tolist() for run in network.banned_turns]).decode()
    save_table(path, pl.DataFrame(columns), {"banned_turns": banned})


def load_network(path: Path) -> RoadNetwork:
    """Format 1 kept no classes and no banned turns."""
    table = load_table(path)
    with path.open("rb") as file:
        banned = pl.read_parquet_metadata(file).get("banned_turns", "[]")
    lon, lat = _ragged(table["lon"]), _ragged(table["lat"])
    return RoadNetwork(
        edge_ids=table["edge_id"],
        names=table["name"],
        tail=table["tail"].to_numpy(writable=True),
        head=table["head"].to_numpy(writable=True),
        lines=Ragged(lon.starts, np.column_stack([lon.values, lat.values])),
        length_cm=table["length_cm"].to_numpy(writable=True),
        classes=table.get_column("class", default=table["name"].clear(len(table)).alias("class")),
        banned_turns=Ragged.of(msgspec.json.decode(banned, type=list[list[int]])),
    )


def trips_as_table(trips: MatchedTrips) -> pl.DataFrame:
    """Convert trips to a table. Breaks and records get columns only if some trip has them."""
    own = trips.table.select(pl.all().name.prefix(_OWN_COLUMN))
    ours = {"started": pl.Series(trips.started), "edges": _lists(trips.paths)}
    if trips.breaks is not None:
        ours["breaks"] = _lists(trips.breaks)
    for name in _TABLES_OF_TRIPS:
        if rows := getattr(trips, name):
            ours[name] = _lists(Ragged(rows.starts * _TABLES_OF_TRIPS[name], rows.values.ravel()))
    if trips.records is not None:
        ours |= {name: pl.Series(trips.records[name].copy()) for name in RECORD.fields or ()}
    return own.with_columns(**ours)


def trips_from_table(table: pl.DataFrame) -> MatchedTrips:
    records = blank_records(len(table)) if "origin" in table.columns else None
    if records is not None:
        for name in set(RECORD.fields or ()) & set(table.columns):
            records[name] = table[name].to_numpy()
    return MatchedTrips(
        own_columns(table),
        _ragged(table["edges"]),
        table["started"].to_numpy(writable=True),
        breaks=_ragged(table["breaks"]) if "breaks" in table.columns else None,
        records=records,
        conflicts=_table_of_each_trip(table, "conflicts"),
        fixes=_table_of_each_trip(table, "fixes"),
    )


def _table_of_each_trip(table: pl.DataFrame, name: str) -> Ragged | None:
    if name not in table.columns:
        return None
    flat, width = _ragged(table[name]), _TABLES_OF_TRIPS[name]
    return Ragged(flat.starts // width, flat.values.reshape(-1, width))


def load_for_review(paths: Sequence[Path]) -> MatchedTrips | None:
    """Only the trips that kept their fixes or disagree with the map, if any were matched here."""

    def load(path: Path) -> MatchedTrips | None:
        if "fixes" not in load_table(path, rows=0).columns:
            return None
        shown = pl.any_horizontal(pl.col(*_TABLES_OF_TRIPS).list.len() > 0)
        wanted = ~_OWN_COLUMNS | pl.selectors.by_name(f"{_OWN_COLUMN}trip_id")
        return trips_from_table(load_table(path, wanted.as_expr()).filter(shown))

    parts = list(filter(None, map_threads(load, paths)))
    return MatchedTrips.join(parts) if parts else None


def own_columns(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(_OWN_COLUMNS).rename(lambda name: name.removeprefix(_OWN_COLUMN))


def save_trips(
    folder: Path, network: RoadNetwork, batches: Iterable[MatchedTrips]
) -> tuple[list[Path], str]:
    """Write trips as they arrive. Returns the files, and a digest of them and the network.

    The trips that were not matched lie beside the first file, for filters to count.
    """
    files: list[Path] = []
    digests, unmatched = [digest_of_content(network)], []
    for trips in batches:
        parts = trips_as_table(trips).iter_slices(TRIPS_PER_FILE)
        named = [(folder / f"trips-{secrets.token_hex(6)}.parquet", part) for part in parts]
        map_threads(lambda job: save_table(*job), named, "Storing trips")
        files += [path for path, _ in named]
        digests.append(digest_of_content(trips))
        unmatched += [trips.unmatched] if trips.unmatched else []
    if files and unmatched:
        save_table(_unmatched_file(files[0]), trips_as_table(MatchedTrips.join(unmatched)))
    return files, digest_of(digests)


def files_of(path: Path) -> list[Path]:
    """The paths of a file of trips and of the files that may accompany it."""
    return [path, _unmatched_file(path)]


def _unmatched_file(path: Path) -> Path:
    return path.with_suffix(".unmatched.parquet")


def load_paths(path: Path) -> Ragged:
    return _ragged(load_table(path, pl.col("edges"))["edges"])


def count_trips(path: Path) -> int:
    return int(load_table(path, pl.len()).item())


def columns_of(paths: Sequence[Path]) -> pl.DataFrame:
    """An empty table with the user's columns of these files, typed as when loaded together."""
    tables = [_load_own_columns(path, rows=0) for path in paths]
    if any(table.schema != tables[0].schema for table in tables):  # the values then decide
        tables = [_load_own_columns(path) for path in paths]
    return stack(tables).clear()


def _load_own_columns(path: Path, rows: int | None = None) -> pl.DataFrame:
    return own_columns(load_table(path, _OWN_COLUMNS, rows))


def load_trips(paths: Sequence[Path], columns: pl.DataFrame | None = None) -> MatchedTrips:
    """Load files of trips. Given the `columns_of` a dataset, any part gets the same columns."""
    parts = map_threads(lambda path: trips_from_table(load_table(path)), paths, "Loading trips")
    table = stack([part.table for part in parts])
    trips = MatchedTrips.join([replace(part, table=pl.DataFrame()) for part in parts])
    return replace(trips, table=table if columns is None else conformed(table, columns))


def load_unmatched(paths: Sequence[Path]) -> MatchedTrips | None:
    """The trips that were set aside when those of these files were matched, if any were."""
    if not (beside := [file for file in map(_unmatched_file, paths) if file.exists()]):
        return None
    trips, columns = load_trips(beside), [_load_own_columns(path, rows=0) for path in paths]
    return replace(trips, table=stack([*columns, trips.table]))


def save_tracks(path: Path, tracks: Tracks) -> None:
    scene = _Scene(
        tracks.y_down, tracks.first_frame, tracks.frame_size, tracks.timing, tracks.recordings
    )
    save_table(path, tracks.rows, {"scene": to_json(scene).decode()})


def load_tracks(path: Path) -> Tracks:
    rows = load_table(path)
    with path.open("rb") as file:
        scene = msgspec.json.decode(pl.read_parquet_metadata(file)["scene"], type=_Scene)
    return Tracks(rows, **msgspec.structs.asdict(scene))


class _Scene(msgspec.Struct):
    y_down: bool
    first_frame: int
    frame_size: tuple[int, int] | None
    timing: Timing = Timing()
    recordings: tuple[Recording, ...] = ()


def _lists(rows: Ragged) -> pl.Series:
    """Build an Arrow list array from buffers. Arrow's other constructors import pandas."""
    import pyarrow as pa

    starts, values = (pa.py_buffer(np.ascontiguousarray(a)) for a in (rows.starts, rows.values))
    kind = pa.from_numpy_dtype(rows.values.dtype)
    flat = pa.Array.from_buffers(kind, len(rows.values), [None, values])
    lists = pa.Array.from_buffers(pa.large_list(kind), len(rows), [None, starts], children=[flat])
    # Given the array itself, polars would import pyarrow.compute, which is slow to load.
    return pl.Series(SimpleNamespace(__arrow_c_array__=lists.__arrow_c_array__))


def _ragged(lists: pl.Series) -> Ragged:
    values = lists.explode(empty_as_null=False).to_numpy(writable=True)
    return Ragged(starts_of(lists.list.len().to_numpy()), values)
