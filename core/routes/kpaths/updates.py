"""Routes after more trips arrive (§7.2), without starting again."""

from collections.abc import Sequence

import numpy as np

from ...parallel.parts import spread
from ...roads.network import CM_PER_M, RoadNetwork
from .. import baselines
from ..assignment.ebd_index import IndexAssigner
from ..finder import SAMPLE_TRIPS, RouteFinder
from ..results import routes_of, scaled_history, solution_of, tally_of
from ..sampling.drawing import Census, take_census
from ..sampling.evaluation import Detail, Surveyor
from ..sampling.partitions import Loader, Parts, Trips, load, loaders_of
from ..sampling.sample import Sample
from ..settings import RouteSettings
from ..solution import Iteration, Solution
from .lloyd import Path
from .search import Search

# Moving a route means counting all the old trips again, so it must gain this share.
WORTH_MOVING = 0.001


def update_routes(
    network: RoadNetwork,
    old_trips: Trips,
    new_trips: Trips,
    before: Solution,
    settings: RouteSettings,
    scheduler: str | None = None,
) -> Solution:
    """As many routes as `before`, under the same keys, for the old and new trips together."""
    old = loaders_of(old_trips)
    everything = [*old, *loaders_of(new_trips)]
    if baselines.is_rival(settings):
        finder = RouteFinder(network, everything, settings, scheduler=scheduler)
        return finder.solve(len(before.routes))
    with spread(everything, scheduler) as loaders:
        census = take_census(network, loaders, SAMPLE_TRIPS, settings.seed, routes_of(before))
        return _update(network, census, loaders.only(slice(len(old), None)), before, settings)


def _update(
    network: RoadNetwork,
    census: Census,
    new: Parts[Loader],
    before: Solution,
    settings: RouteSettings,
) -> Solution:
    routes, pinned = routes_of(before), len(settings.pinned)
    sample, is_whole = census.sample, census.trips <= SAMPLE_TRIPS
    # Routes fit the trips that they were found on too well, so other trips judge them.
    halves = np.array_split(np.arange(len(sample)), 2)
    searched, judges = (sample, sample) if is_whole else map(sample.take, halves)
    fit = Search(network, searched, settings).improve(routes)
    if is_whole or _gain(judges, routes, fit.routes) > WORTH_MOVING:
        surveyor = census.surveyor
        kept, moved = surveyor.survey([(routes, Detail.COUNTS), (fit.routes, Detail.COUNTS)])
        if moved.objective_cm < kept.objective_cm:
            history = scaled_history(fit.history, moved)
            return solution_of(network, fit.routes, moved, pinned, history)
    elif census.trips > before.trips:
        added = load(new, len(network), settings.seed)
        (kept,) = Surveyor(added, sample.slots, sample.bins).survey([(routes, Detail.COUNTS)])
        kept += tally_of(before)
    else:
        return before
    history = [Iteration(kept.objective_cm / CM_PER_M, census.trips - before.trips)]
    return solution_of(network, routes, kept, pinned, history)


def _gain(judges: Sample, before: Sequence[Path], after: Sequence[Path]) -> float:
    assign = IndexAssigner(judges.slots, judges.index)
    return 1 - (assign(after).objective + 1) / (assign(before).objective + 1)
