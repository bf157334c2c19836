"""Loading the trips, counting them, and drawing the sample to search on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
import polars as pl

from ...arrays import Array, Ragged
from ...errors import InputError
from ...parallel.parts import Parts
from ...roads.network import RoadNetwork
from ..solution import Path
from .evaluation import Evaluator
from .partitions import LoadedTrips, Loader, load
from .sample import Draw, Sample, evenly_spaced

SAMPLE_TRIPS = 2**15
_FILTER_SIZE = 2**20


@dataclass(frozen=True, eq=False)
class SampledTrips:
    """A set of trips: a sample to search on, and an evaluator that scores routes on them all."""

    count: int
    distinct: int  # different paths
    sample: Sample
    evaluator: Evaluator

    @property
    def is_whole(self) -> bool:
        """Whether the sample holds every trip."""
        return self.count <= SAMPLE_TRIPS


def sample_trips(
    network: RoadNetwork, loaders: Parts[Loader], seed: int, given: Sequence[Path]
) -> SampledTrips:
    """Load the trips and draw their sample. The `given` paths can be used as routes on it too."""
    parts = load(loaders, len(network), seed)
    fingerprints = _sorted_fingerprints(parts)
    draw = Draw.of(fingerprints, SAMPLE_TRIPS, seed)
    sample = Sample.of(network, _paths_with(draw.fingerprints, parts), draw.fingerprints, given)
    return SampledTrips(len(fingerprints), draw.distinct, sample, Evaluator(parts, sample.uses))


def draw_paths(network: RoadNetwork, loaders: Parts[Loader], size: int, seed: int) -> Ragged:
    """Draw up to `size` trips: the same ones, whatever their order and partition."""
    parts = load(loaders, len(network), seed)
    return _paths_with(evenly_spaced(_sorted_fingerprints(parts), size), parts)


def _sorted_fingerprints(parts: Parts[LoadedTrips]) -> Array:
    fingerprints = np.concatenate(
        [np.empty(0, np.uint64), *parts.each(attrgetter("fingerprints"), "Loading trips")]
    )
    if len(fingerprints) == 0:
        raise InputError("There are no trips to find routes for.")
    return pl.Series(fingerprints).sort().to_numpy()  # NumPy's sort is slow on some processors


def _paths_with(fingerprints: Array, parts: Parts[LoadedTrips]) -> Ragged:
    picked = parts.each(partial(_pick, wanted=np.sort(fingerprints)), "Sampling trips")
    found, paths = zip(*picked, strict=True)
    known, rows = np.unique(np.concatenate(found), return_index=True)
    return Ragged.join(paths).take(rows[known.searchsorted(fingerprints)])


def _pick(part: LoadedTrips, wanted: Array) -> tuple[Array, Ragged]:
    """Find the fingerprints among `wanted` (sorted) that this part has, and a trip for each."""
    # Few trips share their low bits with a wanted one, which spares searching for the others.
    likely = np.zeros(_FILTER_SIZE, bool)
    likely[wanted & (_FILTER_SIZE - 1)] = True
    rows = np.flatnonzero(likely[part.fingerprints & (_FILTER_SIZE - 1)])
    nearest = wanted[wanted.searchsorted(part.fingerprints[rows]).clip(max=len(wanted) - 1)]
    rows = rows[nearest == part.fingerprints[rows]]
    found, first = np.unique(part.fingerprints[rows], return_index=True)
    return found, part.paths.take(rows[first])
