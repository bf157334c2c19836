"""From a file of trips, raw or matched, to paths on the network."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from ...analysis.cache import Cache
from ...arrays import Ragged
from ...io import storage
from ...io.options import Understood
from ...io.trips import TripFile
from ...parallel.ahead import meanwhile, one_ahead
from ...records import digest_of_content
from ...roads.matching import match_batches
from ...roads.network import RoadNetwork
from ...roads.trips import GpsTrips, MatchedTrips, nothing_set_aside, source_ids


@dataclass(eq=False)
class ImportCounts:
    """What has become of a file's trips so far: `read + added == matched + lost`."""

    understood: Understood = field(default_factory=lambda: Understood("matched"))
    read: int = 0  # trips or logs in the file
    split: int = 0  # logs that gave several trips
    added: int = 0  # the trips that they gave, beyond one each
    matched: int = 0
    lost: int = 0  # trips that became no path
    cut: int = 0  # matched trips whose paths are in several pieces
    bridged: int = 0  # matched trips whose paths go round a short gap
    wrong_way: int = 0  # matched trips that drove against a one-way rule
    path_m: float = 0  # of the trips that were matched from fixes
    wrong_m: float = 0  # the length that those paths are expected to miss or add
    left_out: pl.DataFrame = field(default_factory=nothing_set_aside)  # trips and rows, and why
    match_s: float = 0

    @property
    def error(self) -> float | None:
        """The estimated length missed plus length added, over the length of the paths."""
        return self.wrong_m / self.path_m if self.path_m else None

    def add(self, trips: MatchedTrips, file: TripFile | None = None) -> None:
        found = len(trips) + len(trips.set_aside)
        self.read += found
        if file and isinstance(file.trips, GpsTrips) and (added := found - len(file.trips)):
            self.read, self.added = self.read - added, self.added + added
            self.split += _logs_split(file.trips, trips)
        self.matched += len(trips)
        self.lost += len(trips.set_aside)
        self.cut += int((trips.piece_counts > 1).sum())
        self.bridged += int(np.count_nonzero(trips.recorded["bridges"]))
        if trips.conflicts:
            is_one_way = trips.conflicts.values[:, 2] >= 0
            self.wrong_way += len(np.unique(trips.conflicts.owners[is_one_way]))
        self.path_m += float(np.nansum(trips.recorded["path_m"], dtype=float))
        self.wrong_m += float(np.nansum(trips.recorded["wrong_m"], dtype=float))
        left_out = [self.left_out, trips.set_aside, *([file.rejected] if file else [])]
        self.left_out = pl.concat(left_out, how="diagonal_relaxed")
        self.understood = file.understood if file else self.understood


def _logs_split(gps: GpsTrips, trips: MatchedTrips) -> int:
    """How many ids have more trips than they had rows."""
    found = pl.concat([part.source_ids for part in (trips, trips.unmatched) if part])
    before, after = source_ids(gps.table["trip_id"]).value_counts(), found.value_counts()
    return len(after.join(before, on=after.columns, how="anti"))


@contextmanager
def matched_whole(
    unread: Iterator[TripFile], network: RoadNetwork, counts: ImportCounts, cache: Cache
) -> Iterator[tuple[MatchedTrips, str]]:
    """The trips of one batch, and a digest of it. A new match is cached during the block."""
    (file,) = unread
    began, digest = time.perf_counter(), digest_of_content(network, file.trips)
    if isinstance(file.trips, MatchedTrips):
        counts.add(file.trips, file)
        yield file.trips, digest
        return
    stored = cache.read(("matched", digest))
    parts = [] if stored else list(match_batches(network, file.trips.batches()))
    file = _without_fixes(file)  # which makes room for joining
    trips = _recalled(stored) if stored else MatchedTrips.join(parts)
    counts.match_s = time.perf_counter() - began
    counts.add(trips, file)
    with meanwhile(lambda: None if stored else _remember(cache, digest, trips)) as remembered:
        yield trips, digest
        remembered()


def match_in_batches(
    unread: Iterator[TripFile],
    network: RoadNetwork,
    counts: ImportCounts,
    scheduler: str | None,
    earlier: Iterable[Ragged] = (),
) -> Iterator[MatchedTrips]:
    """One batch is matched while the next is read, and the caller stores the one before."""
    files = one_ahead(unread)
    first = next(files)
    are_raw, waiting = isinstance(first.trips, GpsTrips), deque[TripFile]()

    def in_turn(files: Iterator[TripFile]) -> Iterator[Any]:
        for file in files:
            waiting.append(_without_fixes(file))
            yield file.trips

    batches = in_turn(chain(iter([first]), files))
    del first  # its fixes are large
    if are_raw:
        batches = one_ahead(match_batches(network, batches, scheduler=scheduler, earlier=earlier))
    began = time.perf_counter()
    for trips in batches:
        counts.match_s += time.perf_counter() - began if are_raw else 0
        counts.add(trips, waiting.popleft())
        yield trips
        began = time.perf_counter()


def _without_fixes(file: TripFile) -> TripFile:
    """What counting needs of a batch. Matching may read every batch before it returns one."""
    if not isinstance(gps := file.trips, GpsTrips):
        return file
    nothing = Ragged(np.zeros(len(gps) + 1, np.int64), np.empty((0, 2)))
    return replace(file, trips=GpsTrips(gps.table.select("trip_id"), nothing, np.empty(0)))


def _remember(cache: Cache, digest: str, trips: MatchedTrips) -> None:
    table = storage.trips_as_table(MatchedTrips.join([p for p in (trips, trips.unmatched) if p]))
    reasons = trips.set_aside["reason"]
    table = table.with_columns(pl.concat([reasons.clear(len(trips)), reasons]))
    cache.write(("matched", digest), storage.as_parquet(table))
    cache.release()


def _recalled(stored: bytes) -> MatchedTrips:
    table = pl.read_parquet(stored)
    return storage.trips_from_table(table).setting_aside(table["reason"].drop_nulls())
