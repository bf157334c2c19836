"""All the trips, in parts that threads or Dask workers load and hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import Array, Ints, Longs, Ragged, starts_of
from ...compiled import kernel
from ...parallel.parts import Parts
from ...roads.network import RoadNetwork
from ..assignment.edge_uses import unsigned
from .fingerprints import Fingerprinter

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


def load(loaders: Parts[Loader], network: RoadNetwork, seed: int) -> Parts[LoadedTrips]:
    return loaders.then(partial(_load, fingerprint=Fingerprinter.of(network, seed)))


def _load(loader: Loader, fingerprint: Fingerprinter) -> LoadedTrips:
    paths = loader()
    return LoadedTrips(paths, fingerprint(paths))


def gather(parts: Sequence[Ragged], part_of: Longs, row_of: Longs) -> Ragged:
    """Take trips from several parts: several times quicker than `Ragged.join` and `take`."""
    places = [np.flatnonzero(part_of == part) for part in range(len(parts))]
    firsts, sizes = np.empty((2, len(row_of)), np.int64)
    for paths, at in zip(parts, places, strict=True):
        firsts[at] = paths.starts[row_of[at]]
        sizes[at] = paths.starts[row_of[at] + 1] - firsts[at]
    starts = starts_of(sizes)
    edges = np.empty(starts[-1], np.int32)
    for paths, at in zip(parts, places, strict=True):
        _copy_rows(unsigned(paths.values), firsts, at, starts, edges)
    return Ragged(starts, edges)


@kernel
def _copy_rows(source: Array, firsts: Longs, rows: Longs, starts: Longs, edges: Ints) -> None:
    for row in rows:
        first, start = np.uint64(firsts[row]), np.uint64(starts[row])
        for at in range(np.uint64(starts[row + 1] - starts[row])):
            edges[start + at] = source[first + at]
