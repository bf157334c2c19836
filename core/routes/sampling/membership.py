"""Which route each trip belongs to."""

from functools import partial
from itertools import chain

import numpy as np

from ...arrays import Ints, Ragged
from ...parallel.parts import spread
from ...roads.network import CM_PER_M, RoadNetwork
from ..assignment.ebd_index import Overlaps, OverlapUpdate, OverlapUpdater
from ..assignment.edge_uses import EdgeUses
from ..solution import UNSERVED, Membership, Solution
from .evaluation import index_blocks
from .partitions import Loader, Trips, loaders_of
from .results import routes_of


def assign_trips(
    network: RoadNetwork, trips: Trips, solution: Solution, scheduler: str | None = None
) -> Membership:
    """Give each trip its nearest route by EBD, whichever method found the routes."""
    routes = routes_of(solution)
    uses = EdgeUses.covering(network.length_cm, Ragged.of(routes))
    work = partial(_assign, uses=uses, update=OverlapUpdater(uses).update_to(routes))
    with spread(loaders_of(trips), scheduler) as loaders:
        blocks = loaders.each(work, "Assigning trips")
    row, distance_cm, shared = np.hstack([np.empty((3, 0), np.int32), *chain(*blocks)])
    place = np.argsort([route.row for route in solution.routes]).astype(np.int32)
    return Membership(np.where(shared > 0, place[row], UNSERVED), distance_cm / CM_PER_M)


def _assign(loader: Loader, uses: EdgeUses, update: OverlapUpdate) -> list[Ints]:
    blocks = []
    for index in index_blocks(loader(), uses):
        overlaps = Overlaps(index, len(update.route_cm))
        overlaps.apply(update)
        assignment, shared = overlaps.assignment()
        blocks.append(np.stack([assignment.nearest, assignment.distance, shared]))
    return blocks
