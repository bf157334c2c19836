"""Trips before and after map matching."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from ..arrays import Array, Bools, Floats, Ragged


def nothing_set_aside() -> pl.DataFrame:
    return pl.DataFrame(schema={"trip_id": pl.String, "reason": pl.String})


@dataclass(frozen=True, eq=False)
class GpsTrips:
    """Raw trips. A trip may have any number of fixes, even none."""

    table: pl.DataFrame  # a row per trip: `trip_id` as text, then the file's own columns
    fixes: Ragged  # WGS 84 (lon, lat), in time order
    times: Floats  # Unix seconds of each fix; NaN where the file has none
    occupied: Bools | None = None  # of each fix, where a taxi log says so

    def __len__(self) -> int:
        return len(self.fixes)


@dataclass(frozen=True, eq=False)
class MatchedTrips:
    """Trips as connected paths. A trip that was cut has a row per piece, under one `trip_id`."""

    table: pl.DataFrame  # a row per path: `trip_id` as text, then the file's own columns
    paths: Ragged  # int32 positions of the network's edges, in travel order; never empty
    started: Floats  # Unix seconds; NaN where unknown
    set_aside: pl.DataFrame = field(default_factory=nothing_set_aside)  # trips with no path

    def __len__(self) -> int:
        return len(self.paths)

    @classmethod
    def join(cls, parts: Sequence["MatchedTrips"]) -> Self:
        return cls(
            pl.concat([part.table for part in parts], how="diagonal_relaxed"),
            Ragged.join([part.paths for part in parts]),
            np.concatenate([part.started for part in parts]),
            pl.concat([part.set_aside for part in parts]),
        )

    @property
    def is_timed(self) -> bool:
        return bool(np.isfinite(self.started).any())

    def take(self, rows: Array) -> "MatchedTrips":
        return MatchedTrips(self.table[rows], self.paths.take(rows), self.started[rows])
