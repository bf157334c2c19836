"""A network and the trips on it, which are loaded only when something needs them.

On one machine the trips are one part, which stays in memory. With a scheduler each file is a part,
loaded by the worker that has a question about it, so no process holds them all.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from ...arrays import Array, Longs, Ragged, starts_of
from ...io import storage
from ...parallel.parts import spread
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips
from ...routes.filtering import passing
from ...routes.filters import TripFilter
from ...routes.sampling.partitions import Trips
from ...routes.traffic import trips_per_edge

Answer = TypeVar("Answer")
Load = Callable[[], MatchedTrips]


@dataclass(frozen=True, eq=False)
class TripData:
    """In every method, `rows` are ascending indices among all the trips, or None for all."""

    network: RoadNetwork
    digest: str  # of the network and the trips, for cache keys
    parts: Sequence[Load]
    sizes: Sequence[int]
    unmatched: Callable[[], MatchedTrips | None]  # loads the trips with no path
    stated_time_zone: str | None = None
    scheduler: str | None = None  # where the route methods run
    are_on_workers: bool = False  # whether that scheduler's workers load the parts

    @classmethod
    def in_memory(
        cls,
        network: RoadNetwork,
        digest: str,
        trips: MatchedTrips,
        zone: str | None = None,
        scheduler: str | None = None,
    ) -> Self:
        parts, sizes = [lambda: trips], [len(trips)]
        return cls(network, digest, parts, sizes, lambda: trips.unmatched, zone, scheduler)

    @classmethod
    def stored(
        cls,
        network: RoadNetwork,
        digest: str,
        files: Sequence[Path],
        zone: str | None,
        scheduler: str | None,
    ) -> Self:
        sizes = [storage.count_trips(file) for file in files]
        unmatched = partial(storage.load_unmatched, files)
        if not scheduler:
            whole = _once(partial(storage.load_trips, files))
            return cls(network, digest, [whole], [sum(sizes)], unmatched, zone)
        columns = storage.columns_of(files)
        parts = [partial(storage.load_trips, [file], columns) for file in files]
        return cls(network, digest, parts, sizes, unmatched, zone, scheduler, are_on_workers=True)

    def __len__(self) -> int:
        return sum(self.sizes)

    @property
    def time_zone(self) -> str:
        return self.stated_time_zone or self.network.time_zone

    def ask(
        self,
        question: Callable[[MatchedTrips, Array], Answer],
        stage: str,
        rows: Array | None = None,
    ) -> list[Answer]:
        """Call `question(part, its rows)` for each part that has any, where the part is loaded."""
        with spread(self._shares(rows), self.scheduler if self.are_on_workers else None) as shares:
            return shares.each(partial(_Share.answer, question=question), stage)

    def take(self, rows: Array) -> MatchedTrips:
        """Load these trips into this process. There must be at least one."""
        return MatchedTrips.join(self.ask(MatchedTrips.take, "Loading trips", rows))

    def paths(self, rows: Array | None = None) -> Trips:
        """The trips' paths or, for Dask workers, a function that loads each part's."""
        loaders = [share.paths for share in self._shares(rows)]
        return loaders if self.are_on_workers or not loaders else loaders[0]()

    def load_parts(self, rows: Array | None = None) -> Iterator[MatchedTrips]:
        """Load the trips into this process one part after another, to write them out."""
        return (share.trips() for share in self._shares(rows))

    def unmatched_passing(self, chosen: TripFilter) -> MatchedTrips | None:
        """The trips with no path that pass the filter. None if every trip has a path."""
        if not (lost := self.unmatched()):
            return None
        return lost.take(np.flatnonzero(passing(chosen, self.network, lost, self.time_zone)))

    def density(self, rows: Array | None = None) -> Longs:
        """Trips on each edge."""
        count = partial(_density, edge_count=len(self.network))
        return sum(self.ask(count, "Counting trips", rows), np.zeros(len(self.network), np.int64))

    def _shares(self, rows: Array | None) -> list["_Share"]:
        if rows is None or len(rows) == len(self):
            return [_Share(load, None) for load in self.parts]
        chosen = np.zeros(len(self), bool)
        chosen[rows] = True
        by_part = zip(self.parts, np.split(chosen, starts_of(self.sizes)[1:-1]), strict=True)
        return [_Share(load, np.packbits(some)) for load, some in by_part if some.any()]


@dataclass(frozen=True, eq=False)
class _Share:
    """Some trips of one part, in a form that is small enough to send to a worker."""

    load: Load
    chosen: Array | None  # a bit for each trip; None for all

    def answer(self, question: Callable[[MatchedTrips, Array], Answer]) -> Answer:
        trips = self.load()
        return question(trips, np.arange(len(trips)) if self.chosen is None else self._rows)

    def trips(self) -> MatchedTrips:
        return self.load() if self.chosen is None else self.load().take(self._rows)

    def paths(self) -> Ragged:
        return self.load().paths if self.chosen is None else self.load().paths.take(self._rows)

    @property
    def _rows(self) -> Array:
        assert self.chosen is not None
        return np.flatnonzero(np.unpackbits(self.chosen).view(bool))


def _density(trips: MatchedTrips, rows: Array, edge_count: int) -> Longs:
    return trips_per_edge(trips.paths, rows, edge_count)


def _once(load: Load) -> Load:
    """A function that calls `load` only once, even from several threads."""
    lock, loaded = threading.Lock(), list[MatchedTrips]()

    def kept() -> MatchedTrips:
        with lock:
            if not loaded:
                loaded.append(load())
            return loaded[0]

    return kept
