"""Does EBD suit these trips? It ignores the order of edges, which is harmless only while trips
that share roads take them in the same order (§4.2 of the paper)."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ragged
from ..roads.network import RoadNetwork
from .measures import MEASURES, lengths_cm

# The sample is as many trips as fit both limits, so that day-long logs cost no more than rides.
_MOST_TRIPS = 300
_MOST_EDGES = 15_000
_EDGES_PER_TRIP = 500  # LORS is quadratic for a bus that drives one loop all day
_WATCHED_EDGES = 128

# The paper's Porto rides agree for 92% of pairs; at 80%, a fifth of overlaps are overstated.
_LOW_AGREEMENT = 0.8
# Edges taken in no fixed order give 0.5 to 0.75, by how often they are seen together.
_LOW_PROBABILITY = 0.85
_ADVICE = (
    "These trips often take the same roads in different orders, as day-long vehicle logs do. "
    "Split them into single journeys for clearer routes, or use the LORS measure."
)


@dataclass(frozen=True)
class Suitability:
    """Both figures are 1 when the sample shows no two trips that share road."""

    lors_agreement: float  # the share of overlapping pairs whose LORS equals their intersection
    successive_probability: float  # Eq. 3, averaged over edge pairs by how often they occur
    pairs: int  # the overlapping pairs in the sample
    advice: str | None


def ebd_suitability(network: RoadNetwork, trips: Ragged) -> Suitability:
    rng = np.random.default_rng(0)
    rows = rng.choice(len(trips), min(len(trips), _MOST_TRIPS), replace=False)
    heads = Ragged.of(trips[row][:_EDGES_PER_TRIP] for row in rows)
    sample = heads.slice(0, int(np.sum(heads.starts[1:] <= _MOST_EDGES)))
    if len(sample) < 2:
        return Suitability(1.0, 1.0, 0, None)
    agreement, pairs = _lors_agreement(network, sample)
    probability = _successive_probability(sample, len(network), rng)
    is_low = agreement < _LOW_AGREEMENT or probability < _LOW_PROBABILITY
    return Suitability(agreement, probability, pairs, _ADVICE if is_low else None)


def _lors_agreement(network: RoadNetwork, trips: Ragged) -> tuple[float, int]:
    # With each trip's edges sorted, LORS is the intersection: an import compiles one kernel only.
    unordered = Ragged(trips.starts, trips.values[np.lexsort((trips.values, trips.owners))])
    lors, ebd = (MEASURES["lors"].raw_table(network, paths, paths) for paths in (trips, unordered))
    lengths = lengths_cm(network, trips)
    overlapping = np.triu(ebd < np.maximum.outer(lengths, lengths), 1)
    pairs = int(overlapping.sum())
    return float(np.mean((lors == ebd)[overlapping])) if pairs else 1.0, pairs


def _successive_probability(trips: Ragged, edge_count: int, rng: np.random.Generator) -> float:
    """Estimate Eq. 3 on random pairs of edges. Pairs seen once always give 1, so are left out."""
    watched = np.unique(rng.choice(trips.values, _WATCHED_EDGES))
    column = np.full(edge_count, -1)
    column[watched] = np.arange(len(watched))
    seen = np.flatnonzero(column[trips.values] >= 0)
    first_use = np.full((len(trips), len(watched)), np.nan)
    np.fmin.at(first_use, (trips.owners[seen], column[trips.values[seen]]), seen)
    before = (first_use[:, :, None] < first_use[:, None, :]).sum(axis=0)
    together = before + before.T
    repeated = together > 1
    if not repeated.any():
        return 1.0
    return float(np.maximum(before, before.T)[repeated].sum() / together[repeated].sum())
