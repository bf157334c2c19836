"""Routes after more trips arrive (§7.2), without starting again."""

from collections.abc import Sequence

import numpy as np

from ...parallel.parts import Parts
from ...roads.network import CM_PER_M, RoadNetwork
from ..assignment.ebd_index import IndexAssigner
from ..sampling.evaluation import Evaluator
from ..sampling.partitions import Loader, load
from ..sampling.results import routes_of, scaled_history, solution_of, totals_of
from ..sampling.sample import Sample
from ..sampling.sampled_trips import SampledTrips
from ..settings import RouteSettings
from ..solution import Iteration, Path, Solution
from .search import SampleSearch

# Moving a route means counting all the old trips again, so it must gain this share.
WORTH_MOVING = 0.001


def resume_search(
    network: RoadNetwork,
    trips: SampledTrips,
    new: Parts[Loader],
    before: Solution,
    settings: RouteSettings,
) -> Solution:
    """Improve the routes of `before`, under the same keys, for `trips` that include `new` ones."""
    routes, pinned = routes_of(before), len(settings.pinned)
    sample, is_whole = trips.sample, trips.is_whole
    # Routes fit the trips that they were found on too well, so held-out trips score them.
    halves = np.array_split(np.arange(len(sample)), 2)
    searched, held_out = (sample, sample) if is_whole else map(sample.take, halves)
    fit = SampleSearch(network, searched, settings).improve(routes)
    if is_whole or _gain(held_out, routes, fit.routes) > WORTH_MOVING:
        kept, moved = trips.evaluator.count(routes, fit.routes)
        if moved.objective_cm < kept.objective_cm:
            history = scaled_history(fit.history, moved)
            return solution_of(network, fit.routes, moved, pinned, history)
    elif trips.count > before.trips:
        added = load(new, network, settings.seed)
        (kept,) = Evaluator(added, sample.uses).count(routes)
        kept += totals_of(before)
    else:
        return before
    history = [Iteration(kept.objective_cm / CM_PER_M, trips.count - before.trips)]
    return solution_of(network, routes, kept, pinned, history)


def _gain(held_out: Sample, before: Sequence[Path], after: Sequence[Path]) -> float:
    assign = IndexAssigner(held_out.uses, held_out.index)
    return 1 - (assign(after).objective + 1) / (assign(before).objective + 1)
