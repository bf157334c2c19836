"""The quality of routes. It is judged by EBD whatever found them, so any two runs compare."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Bools, Ragged
from ..parallel.parts import spread
from ..progress import one_step, report
from ..roads.network import RoadNetwork
from ..routes.assignment.bounds import PlainAssigner
from ..routes.finder import RouteFinder
from ..routes.measures import MEASURES, lengths_cm
from ..routes.sampling.partitions import Trips, loaders_of
from ..routes.sampling.sampled_trips import draw_paths
from ..routes.settings import RouteSettings
from ..routes.solution import Solution
from .indices import Validity, validity

VALIDITY_TRIPS = 1_000
RESAMPLES = 10
RESAMPLE_TRIPS = 20_000
# A route has come back when a new one shares this much of the longer of the two.
SAME_ROUTE_OVERLAP = 0.75

_EBD = MEASURES["ebd"]


def route_validity(
    network: RoadNetwork,
    trips: Trips,
    solutions: Sequence[Solution],
    settings: RouteSettings,
    scheduler: str | None = None,
) -> list[Validity]:
    """The indices of each solution, all on one sample, so that they make curves over k.

    As in the objective, an unserved trip counts with the route that is nearest by length.
    """
    sample = _sample(network, trips, VALIDITY_TRIPS, settings.seed, scheduler)
    distances = _EBD.table(network, sample, sample)
    assign = PlainAssigner(network, sample, _EBD)
    found: list[Validity] = []
    for solution in solutions:
        report("Measuring quality", len(found), len(solutions))
        paths = [route.edges for route in solution.routes]
        routes = Ragged.of(paths)
        to_route, between = (_EBD.table(network, side, routes) for side in (sample, routes))
        values = validity(distances, assign(paths).nearest, to_route, between)
        found.append(Validity(values, len(sample)))
    return found


def route_stability(
    network: RoadNetwork,
    trips: Trips,
    solution: Solution,
    settings: RouteSettings,
    scheduler: str | None = None,
) -> tuple[float, ...]:
    """For each route, the share of bootstrap resamples in which a new search finds it again."""
    pool = _sample(network, trips, RESAMPLES * RESAMPLE_TRIPS, settings.seed, scheduler)
    routes = Ragged.of(route.edges for route in solution.routes)
    k = sum(not route.pinned for route in solution.routes)
    rng = np.random.default_rng(settings.seed)
    returns = []
    for number in range(RESAMPLES):
        resample = pool.take(rng.integers(len(pool), size=min(len(pool), RESAMPLE_TRIPS)))
        finder = RouteFinder(network, resample, replace(settings, seed=settings.seed + number + 1))
        with one_step("Resampling trips", number, RESAMPLES):
            returns.append(_among(network, routes, Ragged.of(finder.paths_at_once(k))))
    return tuple(np.mean(returns, axis=0).tolist())


def _sample(
    network: RoadNetwork, trips: Trips, size: int, seed: int, scheduler: str | None
) -> Ragged:
    with spread(loaders_of(trips), scheduler) as loaders:
        return draw_paths(network, loaders, size, seed)


def _among(network: RoadNetwork, routes: Ragged, others: Ragged) -> Bools:
    longer = np.maximum.outer(lengths_cm(network, routes), lengths_cm(network, others))
    alike = _EBD.raw_table(network, routes, others) <= (1 - SAME_ROUTE_OVERLAP) * longer
    return np.asarray(alike.any(axis=1))
