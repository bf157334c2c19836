"""Methods whose routes are trips: k-paths under any measure, and k-center under Hausdorff."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Array, Floats, Ragged
from ...progress import report
from ...roads.network import RoadNetwork
from ..assignment.assigners import make_assigner
from ..lloyd import Assignment, Outcome, lloyd
from ..measures import MEASURES, Measure
from ..measures.medoids import Medoids, distinct_rows, path_of
from ..settings import RouteSettings
from ..solution import Path
from .found import BaselineRoutes
from .samples import head_with_distinct

# The sample is as many trips as take this many table cells, some milliseconds, to measure against
# one route: 3,000 trips of 40 edges for the quadratic measures.
_CELLS_PER_ROUTE = 5_000_000
_FEWEST_TRIPS = 300
_MOST_TRIPS = 20_000
_MEDOID_TRIES = 24
# Greedy seeding weighs this many trips, and k more, on a third of the sample.
_SEED_CANDIDATES = 256
_STAGE = "Finding routes"


def k_medoids(
    network: RoadNetwork, trips: Ragged, k: int, settings: RouteSettings
) -> BaselineRoutes:
    measure = MEASURES[settings.measure]
    sample = _sample(trips, k, measure)
    rng = np.random.default_rng(settings.seed)
    rows = _SEEDINGS[settings.seeding](network, sample, k, measure, rng)
    outcome = lloyd(
        [path_of(sample, row) for row in rows],
        make_assigner(network, sample, settings),
        Medoids(network, sample, measure, _MEDOID_TRIES),
        stage=_STAGE,
    )
    return _found(outcome, measure)


class _Radius(Assignment):
    @property
    def objective(self) -> float:
        return float(self.distance.max())


def k_center(
    network: RoadNetwork, trips: Ragged, k: int, settings: RouteSettings
) -> BaselineRoutes:
    """Lowers the largest distance from a trip to its route.

    Farthest-first seeds are within twice the least possible (Gonzalez 1985). Each route then moves
    to the member that shrinks its cluster's radius.
    """
    measure = MEASURES["hausdorff"]
    sample = _sample(trips, k, measure)
    rows = _spread_seeds(network, sample, k, measure, lambda gap: int(gap.argmax()))
    assigner = make_assigner(network, sample, replace(settings, measure="hausdorff"))

    def assign(routes: Sequence[Path]) -> Assignment:
        groups = assigner(routes)
        return _Radius(groups.nearest, groups.distance)

    refine = Medoids(network, sample, measure, _MEDOID_TRIES, lambda table: table.max(axis=0))
    seeds = [path_of(sample, row) for row in rows]
    return _found(lloyd(seeds, assign, refine, stage=_STAGE), measure)


def _sample(trips: Ragged, k: int, measure: Measure) -> Ragged:
    cells = trips.sizes.mean() ** (2 if measure.quadratic else 1)
    size = int(np.clip(_CELLS_PER_ROUTE / cells, _FEWEST_TRIPS, _MOST_TRIPS))
    return head_with_distinct(trips, size, k)


def _found(outcome: Outcome[Path, Assignment], measure: Measure) -> BaselineRoutes:
    history = tuple(
        replace(step, objective=step.objective / measure.per_unit) for step in outcome.history
    )
    return BaselineRoutes(outcome.routes, history, len(outcome.groups.nearest))


def _random_seeds(
    network: RoadNetwork, trips: Ragged, k: int, measure: Measure, rng: np.random.Generator
) -> Array:
    return distinct_rows(trips, rng.permutation(len(trips)), k)


def _greedy_seeds(
    network: RoadNetwork, trips: Ragged, k: int, measure: Measure, rng: np.random.Generator
) -> Array:
    """Add, k times, the candidate that lowers the objective most."""
    candidates = _random_seeds(network, trips, _SEED_CANDIDATES + k, measure, rng)
    scoring = trips.slice(0, min(max(len(trips) // 3, _FEWEST_TRIPS), len(trips)))
    table = measure.raw_table(network, scoring, trips.take(candidates))
    gap = np.full((len(scoring), 1), np.inf)
    chosen: list[int] = []
    for _ in range(k):
        report(_STAGE)
        totals = np.minimum(table, gap).sum(axis=0)
        totals[chosen] = np.inf
        chosen.append(int(totals.argmin()))
        gap = np.minimum(gap, table[:, chosen[-1:]])
    return candidates[chosen]


def _plus_plus_seeds(
    network: RoadNetwork, trips: Ragged, k: int, measure: Measure, rng: np.random.Generator
) -> Array:
    """k-means++, drawing by distance and not its square, as the objective sums distances."""
    return _spread_seeds(
        network, trips, k, measure, lambda gap: int(rng.choice(len(gap), p=gap / gap.sum()))
    )


def _spread_seeds(
    network: RoadNetwork, trips: Ragged, k: int, measure: Measure, pick: Callable[[Floats], int]
) -> Array:
    """From the first trip on, `pick` each seed by the trips' distances to the seeds so far."""
    chosen, gap = [0], np.full(len(trips), np.inf)
    while len(chosen) < k:
        report(_STAGE)
        gap = np.minimum(gap, measure.raw_table(network, trips, trips.take(chosen[-1:]))[:, 0])
        if not gap.any():  # the measure cannot tell the other paths from the seeds
            rest = np.setdiff1d(np.arange(len(trips)), chosen)
            return distinct_rows(trips, np.r_[chosen, rest], k)
        chosen.append(pick(gap))
    return np.array(chosen)


_SEEDINGS = {"greedy": _greedy_seeds, "random": _random_seeds, "k-means++": _plus_plus_seeds}
