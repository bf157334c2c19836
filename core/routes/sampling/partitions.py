"""All the trips, in parts that threads or Dask workers hold. Work goes to the parts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from ...arrays import Array, Ragged
from ...parallel.threads import map_threads
from .sample import fingerprints

Loader = Callable[[], Ragged]
Trips = Ragged | Sequence[Loader]

Part = TypeVar("Part")
Result = TypeVar("Result")

PART_TRIPS = 2**17


class Parts(ABC, Generic[Part]):
    """`work` must not change a part: a cluster rebuilds a lost part by running it again."""

    @abstractmethod
    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        """Bring back the result for each part."""

    @abstractmethod
    def then(self, work: Callable[[Part], Result], stage: str) -> "Parts[Result]":
        """Leave each result where its part is, as a new part."""

    @abstractmethod
    def only(self, some: slice) -> "Parts[Part]":
        """Some of these parts."""


@dataclass(frozen=True)
class ThreadParts(Parts[Part]):
    parts: Sequence[Part]

    def each(self, work: Callable[[Part], Result], stage: str) -> list[Result]:
        return map_threads(work, self.parts, stage)

    def then(self, work: Callable[[Part], Result], stage: str) -> "ThreadParts[Result]":
        return ThreadParts(self.each(work, stage))

    def only(self, some: slice) -> "ThreadParts[Part]":
        return ThreadParts(self.parts[some])


def loaders_of(trips: Trips) -> Sequence[Loader]:
    if not isinstance(trips, Ragged):
        return trips
    parts = (trips.slice(first, first + PART_TRIPS) for first in range(0, len(trips), PART_TRIPS))
    return [partial(Ragged, part.starts, part.values) for part in parts]


@dataclass(frozen=True, eq=False)
class Loaded:
    paths: Ragged
    prints: Array

    def __sizeof__(self) -> int:
        """Dask reads this to keep work beside its data and workers within their memory."""
        return self.paths.values.nbytes + self.paths.starts.nbytes + self.prints.nbytes


def load(loaders: Parts[Loader], edge_count: int, seed: int) -> Parts[Loaded]:
    return loaders.then(partial(_load, edge_count=edge_count, seed=seed), "Loading trips")


def _load(loader: Loader, edge_count: int, seed: int) -> Loaded:
    paths = loader()
    return Loaded(paths, fingerprints(paths, edge_count, seed))
