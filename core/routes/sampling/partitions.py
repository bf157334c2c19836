"""All the trips, in parts that threads or Dask workers load and hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ...arrays import Array, Ragged
from ...parallel.parts import Parts
from .sample import fingerprints_of

Loader = Callable[[], Ragged]
Trips = Ragged | Sequence[Loader]

PART_TRIPS = 2**16


def loaders_of(trips: Trips) -> Sequence[Loader]:
    """Split trips into parts, with a function that loads each."""
    if not isinstance(trips, Ragged):
        return trips
    parts = (trips.slice(first, first + PART_TRIPS) for first in range(0, len(trips), PART_TRIPS))
    return [partial(Ragged, part.starts, part.values) for part in parts]


@dataclass(frozen=True, eq=False)
class LoadedTrips:
    paths: Ragged
    fingerprints: Array

    def __sizeof__(self) -> int:
        """Tell Dask the size, so that it keeps work beside its data and within memory."""
        return self.paths.values.nbytes + self.paths.starts.nbytes + self.fingerprints.nbytes


def load(loaders: Parts[Loader], edge_count: int, seed: int) -> Parts[LoadedTrips]:
    return loaders.then(partial(_load, edge_count=edge_count, seed=seed))


def _load(loader: Loader, edge_count: int, seed: int) -> LoadedTrips:
    paths = loader()
    return LoadedTrips(paths, fingerprints_of(paths, edge_count, seed))
