"""The first look at the trips: how many there are, and the sample to search on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
import polars as pl

from ...arrays import Array, Ragged
from ...errors import InputError
from ...roads.network import RoadNetwork
from ..kpaths.lloyd import Path
from .evaluation import Surveyor
from .partitions import Loaded, Loader, Parts, load
from .sample import Draw, Sample, evenly_spaced

_STAGE = "Sampling trips"
_SIEVE = 2**20


@dataclass(frozen=True, eq=False)
class Census:
    trips: int
    distinct: int
    sample: Sample
    surveyor: Surveyor


def take_census(
    network: RoadNetwork, loaders: Parts[Loader], size: int, seed: int, given: Sequence[Path]
) -> Census:
    """Draw a sample of about `size` trips, with slots for the `given` routes too."""
    parts = load(loaders, len(network), seed)
    prints = _sorted_prints(parts)
    draw = Draw.of(prints, size, seed)
    sample = Sample.of(network, _paths_with(draw.prints, parts), draw.prints, given)
    return Census(len(prints), draw.distinct, sample, Surveyor(parts, sample.slots, sample.bins))


def draw_paths(network: RoadNetwork, loaders: Parts[Loader], size: int, seed: int) -> Ragged:
    """Up to `size` trips: the same ones, whatever their order and partition."""
    parts = load(loaders, len(network), seed)
    return _paths_with(evenly_spaced(_sorted_prints(parts), size), parts)


def _sorted_prints(parts: Parts[Loaded]) -> Array:
    prints = np.concatenate([np.empty(0, np.uint64), *parts.each(attrgetter("prints"), _STAGE)])
    if len(prints) == 0:
        raise InputError("There are no trips to find routes for.")
    return pl.Series(prints).sort().to_numpy()  # NumPy's sort is slow on some processors


def _paths_with(prints: Array, parts: Parts[Loaded]) -> Ragged:
    picked = parts.each(partial(_pick, wanted=np.unique(prints)), _STAGE)
    found, paths = zip(*picked, strict=True)
    known, rows = np.unique(np.concatenate(found), return_index=True)
    return Ragged.join(paths).take(rows[known.searchsorted(prints)])


def _pick(part: Loaded, wanted: Array) -> tuple[Array, Ragged]:
    """The fingerprints among `wanted` (sorted) that this part has, and a trip for each."""
    # Few trips share their low bits with a wanted one, which spares searching for the others.
    likely = np.zeros(_SIEVE, bool)
    likely[wanted & (_SIEVE - 1)] = True
    rows = np.flatnonzero(likely[part.prints & (_SIEVE - 1)])
    nearest = wanted[wanted.searchsorted(part.prints[rows]).clip(max=len(wanted) - 1)]
    rows = rows[nearest == part.prints[rows]]
    found, first = np.unique(part.prints[rows], return_index=True)
    return found, part.paths.take(rows[first])
