"""Loading the trips, counting them, and drawing the sample to search on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
import polars as pl

from ...arrays import Array, Longs, Ragged
from ...errors import InputError
from ...parallel.parts import Parts
from ...roads.network import RoadNetwork
from ..solution import Path
from .evaluation import Evaluator
from .partitions import LoadedTrips, Loader, gather, load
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
    parts = load(loaders, network, seed)
    fingerprints = _sorted_fingerprints(parts)
    draw = Draw.of(fingerprints, SAMPLE_TRIPS, seed)
    sample = Sample.of(network, _paths_with(draw.fingerprints, parts), draw.fingerprints, given)
    return SampledTrips(len(fingerprints), draw.distinct, sample, Evaluator(parts, sample.uses))


def draw_paths(network: RoadNetwork, loaders: Parts[Loader], size: int, seed: int) -> Ragged:
    """Draw up to `size` trips: the same ones, whatever their order and partition."""
    parts = load(loaders, network, seed)
    return _paths_with(evenly_spaced(_sorted_fingerprints(parts), size), parts)


def _sorted_fingerprints(parts: Parts[LoadedTrips]) -> Array:
    fingerprints = np.concatenate(
        [np.empty(0, np.uint64), *parts.each(attrgetter("fingerprints"), "Loading trips")]
    )
    if len(fingerprints) == 0:
        raise InputError("There are no trips to find routes for.")
    return pl.Series(fingerprints).sort().to_numpy()  # NumPy's sort is slow on some processors


def _paths_with(fingerprints: Array, parts: Parts[LoadedTrips]) -> Ragged:
    wanted, places = np.unique(fingerprints, return_inverse=True)
    picked = parts.each(partial(_pick, wanted=wanted), "Sampling trips")
    part_of, row_of = np.empty((2, len(wanted)), np.int64)
    for part, (found, _) in enumerate(picked):
        part_of[found], row_of[found] = part, np.arange(len(found))
    return gather([paths for _, paths in picked], part_of[places], row_of[places])


def _pick(part: LoadedTrips, wanted: Array) -> tuple[Longs, Ragged]:
    """Find the places in `wanted` (sorted) of this part's fingerprints, and a trip for each."""
    # Few trips share their low bits with a wanted one, which spares searching for the others.
    likely = np.zeros(_FILTER_SIZE, bool)
    likely[_low_bits(wanted)] = True
    rows = np.flatnonzero(likely.take(_low_bits(part.fingerprints)))
    rows = rows[part.fingerprints[rows].argsort()]  # the search is quicker in order
    places = wanted.searchsorted(part.fingerprints[rows]).clip(max=len(wanted) - 1)
    is_wanted = wanted[places] == part.fingerprints[rows]
    found, first = np.unique(places[is_wanted], return_index=True)
    return found, gather([part.paths], np.zeros_like(first), rows[is_wanted][first])


def _low_bits(fingerprints: Array) -> Longs:
    return fingerprints.view(np.int64) & (_FILTER_SIZE - 1)
