"""Which route each trip belongs to."""

from functools import partial
from itertools import chain

import numpy as np

from ...arrays import Ints, Ragged
from ...parallel.parts import spread
from ...roads.network import CM_PER_M, RoadNetwork
from ..results import routes_of
from ..sampling.evaluation import index_blocks
from ..sampling.partitions import Loader, Trips, loaders_of
from ..solution import UNSERVED, Membership, Solution
from .ebd_index import Edit, Editor, Overlaps
from .edge_uses import Slots


def assign_trips(
    network: RoadNetwork, trips: Trips, solution: Solution, scheduler: str | None = None
) -> Membership:
    """By EBD, whichever method found the routes."""
    routes = routes_of(solution)
    slots = Slots.covering(network.length_cm, Ragged.of(routes))
    work = partial(_assign, slots=slots, edit=Editor(slots).edit_to(routes))
    with spread(loaders_of(trips), scheduler) as loaders:
        blocks = loaders.each(work, "Assigning trips")
    row, distance_cm, shared = np.hstack([np.empty((3, 0), np.int32), *chain(*blocks)])
    place = np.argsort([route.key for route in solution.routes]).astype(np.int32)
    return Membership(np.where(shared > 0, place[row], UNSERVED), distance_cm / CM_PER_M)


def _assign(loader: Loader, slots: Slots, edit: Edit) -> list[Ints]:
    blocks = []
    for index in index_blocks(loader(), slots):
        overlaps = Overlaps(index, len(edit.route_cm))
        overlaps.apply(edit)
        assignment, shared = overlaps.assignment()
        blocks.append(np.stack([assignment.nearest, assignment.distance, shared]))
    return blocks
