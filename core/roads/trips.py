"""Trips before and after map matching."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from ..arrays import Array, Bools, Floats, Ragged, starts_of
from .network import RoadNetwork

# No trip pauses for this long. Whatever comes after it under the same id is another trip.
LONGEST_PAUSE_S = 3 * 3600.0

FIXES_AT_A_TIME = 4_000_000  # matching them takes some 200 MB

# What a trip's fixes say of it, on the map or off it.
RECORD = np.dtype(
    [
        ("origin", np.float64, 2),  # (lon, lat) of its first fix
        ("destination", np.float64, 2),
        ("ended", np.float64),  # Unix seconds
        ("driven_m", np.float64),  # from fix to fix
        ("starts_off_map", bool),  # it was well under way where its path begins
        ("ends_off_map", bool),
        ("path_m", np.float32),
        ("wrong_m", np.float32),  # the length that its path is expected to miss or add
        ("bridges", np.int16),  # short gaps that its path goes round by other roads
        ("is_untraced", bool),  # only its ends are known, and its path is the shortest one
    ]
)

_ID_SUFFIX = r"(@\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)?(~\d+)?$"


def nothing_set_aside() -> pl.DataFrame:
    return pl.DataFrame(schema={"trip_id": pl.String, "reason": pl.String})


def blank_records(count: int) -> Array:
    blank = (np.nan, np.nan, np.nan, np.nan, False, False, np.nan, np.nan, 0, False)
    return np.full(count, np.array(blank, RECORD))


def confidence_of(records: Array) -> Floats:
    """From 0 to 1: one less the expected error of each path, as a share of its length."""
    return np.asarray(
        1 - (records["wrong_m"] / np.maximum(records["path_m"], 1)).clip(max=1), float
    )


@dataclass(frozen=True, eq=False)
class GpsTrips:
    """Raw trips, or logs that may each hold several. A row may have no fixes at all."""

    table: pl.DataFrame  # a row per trip: `trip_id` as text, then the file's own columns
    fixes: Ragged  # WGS 84 (lon, lat), in time order
    times: Floats  # Unix seconds of each fix; NaN where the file has none
    occupied: Bools | None = None  # of each fix, where a taxi log says so
    started: Floats | None = None  # of each trip, where the file gives it apart from the fixes
    are_logs: bool = True  # False if the file calls them trips: a stop then does not end one
    are_traced: bool = True  # False if each has only its start and its end as fixes
    own_rows: pl.DataFrame | None = None  # like `table`, for the columns as they change in a log
    own_row: Array | None = None  # of each fix: its row of those, or -1

    def __len__(self) -> int:
        return len(self.fixes)

    def batches(self) -> list["GpsTrips"]:
        """About `FIXES_AT_A_TIME` at a time, in this one's memory. Rows of one id stay together."""
        ids = self.table["trip_id"]
        opens = np.flatnonzero(ids.ne_missing(ids.shift()).to_numpy())
        batch = self.fixes.starts[opens] // FIXES_AT_A_TIME
        cuts = opens[1:][np.diff(batch) > 0].tolist()
        return [self._slice(*ends) for ends in pairwise([0, *cuts, len(self)])]

    def _slice(self, start: int, stop: int) -> "GpsTrips":
        fixes = slice(self.fixes.starts[start], self.fixes.starts[stop])
        return replace(
            self,
            table=self.table[start:stop],
            fixes=self.fixes.slice(start, stop),
            times=self.times[fixes],
            occupied=None if self.occupied is None else self.occupied[fixes],
            started=None if self.started is None else self.started[start:stop],
            own_row=None if self.own_row is None else self.own_row[fixes],
        )


@dataclass(frozen=True, eq=False)
class MatchedTrips:
    """A row per trip. The path of one that the map cuts is its connected pieces, end to end."""

    table: pl.DataFrame  # `trip_id` as text, then the file's own columns
    paths: Ragged  # int32 positions of the network's edges, in travel order
    started: Floats  # Unix seconds; NaN where unknown
    set_aside: pl.DataFrame = field(default_factory=nothing_set_aside)  # trips with no path, why
    breaks: Ragged | None = None  # the places in each path at which a later piece begins
    records: Array | None = None  # `RECORD`; None or blank for trips that came as lists of edges
    unmatched: "MatchedTrips | None" = None  # the trips of `set_aside`; their paths alone are empty
    # Where each trip disagrees with the map, as (from node, to node, edge): it drove that one-way
    # edge the wrong way or, for an edge of -1, went between the nodes where there is no road.
    conflicts: Ragged | None = None
    fixes: Ragged | None = None  # (lon, lat), for a sample of the trips; the other rows are empty

    def __len__(self) -> int:
        return len(self.paths)

    @classmethod
    def of_pieces(
        cls, table: pl.DataFrame, pieces: Ragged, counts: Array, started: Floats
    ) -> "MatchedTrips":
        """Trips that each take the next `counts` of the `pieces`."""
        firsts = starts_of(counts)
        paths = Ragged(pieces.starts[firsts], pieces.values)
        if counts.max(initial=0) <= 1:
            return cls(table, paths, started)
        places = pieces.starts[:-1] - np.repeat(paths.starts[:-1], counts)
        breaks = Ragged(starts_of(np.maximum(counts - 1, 0)), places[places > 0].astype(np.int32))
        return cls(table, paths, started, breaks=breaks)

    @classmethod
    def join(cls, parts: Sequence["MatchedTrips"]) -> Self:
        are_recorded = any(part.records is not None for part in parts)
        unmatched = [part.unmatched for part in parts if part.unmatched]
        return cls(
            pl.concat([part.table for part in parts], how="diagonal_relaxed"),
            parts[0].paths if len(parts) == 1 else Ragged.join([part.paths for part in parts]),
            np.concatenate([part.started for part in parts]),
            pl.concat([part.set_aside for part in parts]),
            _join_rows(parts, [part.breaks for part in parts]),
            np.concatenate([part.recorded for part in parts]) if are_recorded else None,
            cls.join(unmatched) if unmatched else None,
            _join_rows(parts, [part.conflicts for part in parts]),
            _join_rows(parts, [part.fixes for part in parts]),
        )

    def take(self, rows: Array) -> "MatchedTrips":
        return MatchedTrips(
            self.table[rows],
            self.paths.take(rows),
            self.started[rows],
            breaks=None if self.breaks is None else self.breaks.take(rows),
            records=None if self.records is None else self.records[rows],
            conflicts=None if self.conflicts is None else self.conflicts.take(rows),
            fixes=None if self.fixes is None else self.fixes.take(rows),
        )

    def slice(self, start: int, stop: int) -> "MatchedTrips":
        """Consecutive trips, sharing this one's memory."""
        return MatchedTrips(
            self.table[start:stop],
            self.paths.slice(start, stop),
            self.started[start:stop],
            breaks=None if self.breaks is None else self.breaks.slice(start, stop),
            records=None if self.records is None else self.records[start:stop],
            conflicts=None if self.conflicts is None else self.conflicts.slice(start, stop),
            fixes=None if self.fixes is None else self.fixes.slice(start, stop),
        )

    def without(self, dropped: Bools) -> "MatchedTrips":
        """Drop these trips. The record of those that were set aside is kept."""
        kept = self.take(np.flatnonzero(~dropped))
        return replace(kept, set_aside=self.set_aside, unmatched=self.unmatched)

    def setting_aside(self, reasons: pl.Series) -> "MatchedTrips":
        """With the trips whose paths are empty set aside, for one of these `reasons` each."""
        if not (is_lost := self.paths.sizes == 0).any():
            return self
        lost = self.take(np.flatnonzero(is_lost))
        set_aside = lost.table.select("trip_id", reason=reasons)
        return replace(self.take(np.flatnonzero(~is_lost)), set_aside=set_aside, unmatched=lost)

    @property
    def is_timed(self) -> bool:
        return bool(np.isfinite(self.started).any())

    @property
    def recorded(self) -> Array:
        """A `RECORD` for each trip, blank where it came without fixes."""
        blank = np.broadcast_to(blank_records(1), len(self))
        return blank if self.records is None else self.records

    @property
    def ended(self) -> Floats:
        return self.recorded["ended"]

    @property
    def confidence(self) -> Floats:
        """From 0 to 1 for each trip that was matched from fixes, else NaN."""
        return confidence_of(self.recorded)

    @property
    def source_ids(self) -> pl.Series:
        """Each trip's id in its file, which the trips of one log share."""
        return source_ids(self.table["trip_id"])

    @property
    def piece_counts(self) -> Array:
        return self._breaks.sizes + (self.paths.sizes > 0)

    @property
    def pieces(self) -> Ragged:
        """The connected pieces of all the trips, in order."""
        return cut_at(self.paths, self.breaks)

    @property
    def leaves_map(self) -> Bools:
        """Whether some of each trip is missing from its path."""
        ends = self.recorded["starts_off_map"] | self.recorded["ends_off_map"]
        return np.asarray(ends | (self.piece_counts != 1))

    def crossings(self, network: RoadNetwork) -> Array:
        """The junctions at which the paths break off or resume, once for each time."""
        pieces, firsts = self.pieces, starts_of(self.piece_counts)
        resumes, breaks_off = np.ones((2, len(pieces)), bool)
        resumes[firsts[:-1]] = self.recorded["starts_off_map"]
        breaks_off[firsts[1:] - 1] = self.recorded["ends_off_map"]
        entries, exits = (
            network.tail[pieces.firsts[resumes]],
            network.head[pieces.lasts[breaks_off]],
        )
        return np.concatenate([entries, exits])

    def origins(self, network: RoadNetwork, *, flat: bool = False) -> Floats:
        """Each trip's first fix or, where it has none, its path's start.

        As (lon, lat), or in the network's `flat` frame.
        """
        return self._ends("origin", network, flat)

    def destinations(self, network: RoadNetwork, *, flat: bool = False) -> Floats:
        """Like `origins`, for each trip's last fix or its path's end."""
        return self._ends("destination", network, flat)

    def driven_m(self, network: RoadNetwork) -> Floats:
        """The distance along each trip's fixes or, where it has none, along its path."""
        metres: Floats = self.recorded["driven_m"].copy()
        rows = self._unrecorded
        paths = self.paths if len(rows) == len(self) else self.paths.take(rows)
        metres[rows] = np.add.reduceat(network.length_m[paths.values], paths.starts[:-1])
        return metres

    def _ends(self, name: str, network: RoadNetwork, flat: bool) -> Floats:
        places: Floats = self.recorded[name].copy()
        if flat:  # projecting is slow, so the ends of paths are looked up instead
            known = np.flatnonzero(~np.isnan(places[:, 0]))
            places[known] = network.to_metres(places[known])
        lines, rows = network.flat_lines if flat else network.lines, self._unrecorded
        if name == "origin":
            places[rows] = lines.firsts[self.paths.values[self.paths.starts[rows]]]
        else:
            places[rows] = lines.lasts[self.paths.values[self.paths.starts[rows + 1] - 1]]
        return places

    @property
    def _unrecorded(self) -> Array:
        return np.flatnonzero(np.isnan(self.recorded["driven_m"]) & (self.paths.sizes > 0))

    @property
    def _breaks(self) -> Ragged:
        none = Ragged(np.zeros(len(self) + 1, np.int64), np.empty(0, np.int32))
        return none if self.breaks is None else self.breaks


def _join_rows(parts: Sequence[MatchedTrips], rows: Sequence[Ragged | None]) -> Ragged | None:
    """Join the parts' rows, which are empty for a part that has none."""
    if not (given := [some for some in rows if some is not None]):
        return None
    nothing = given[0].values[:0]
    return Ragged.join(
        [
            Ragged(np.zeros(len(part) + 1, np.int64), nothing) if some is None else some
            for part, some in zip(parts, rows, strict=True)
        ]
    )


def cut_at(paths: Ragged, breaks: Ragged | None) -> Ragged:
    """A row for each piece of the paths."""
    if breaks is None:
        return paths
    cuts = paths.starts[breaks.owners] + breaks.values
    return Ragged(np.insert(paths.starts, breaks.owners + 1, cuts), paths.values)


def source_ids(ids: pl.Series) -> pl.Series:
    """Without what `distinct_ids` adds."""
    return ids.str.replace(_ID_SUFFIX, "")


def distinct_ids(ids: pl.Series, started: Floats) -> pl.Series:
    """Trips that share an id get their start added to it, as in `bus1@2024-03-01T09:00:00Z`.

    That does not depend on what else the file holds. Any that still agree are numbered: `bus1~2`.
    """
    if not (shared := ids.is_duplicated()).any():
        return ids
    moments = (pl.Series(started) * 1000).cast(pl.Int64, strict=False)
    known = moments.is_between(0, 250 * 10**12)  # years of four digits
    stamps = moments.set(~known.fill_null(False), None).cast(pl.Datetime("ms"))
    dated = (ids + stamps.dt.to_string("@%Y-%m-%dT%H:%M:%SZ").fill_null("")).zip_with(shared, ids)
    name = pl.col("trip_id")
    numbered = pl.format("{}~{}", name, name.cum_count().over(name))
    unique = pl.when(name.is_duplicated()).then(numbered).otherwise(name)
    return dated.to_frame("trip_id").select(trip_id=unique).to_series()
