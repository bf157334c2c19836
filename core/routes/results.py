"""From routes and their tally to the `Solution` that users see."""

from collections.abc import Sequence

import numpy as np

from ..roads.network import CM_PER_M, RoadNetwork
from .kpaths.lloyd import Path
from .sampling.evaluation import TRAVEL_CM, TRIPS, Tally
from .solution import Iteration, Route, Solution


def solution_of(
    network: RoadNetwork,
    routes: Sequence[Path],
    tally: Tally,
    pinned: int,
    history: Sequence[Iteration] = (),
) -> Solution:
    """A route's key is its row in `routes`, whose first `pinned` rows are the pinned ones."""
    described = [
        Route(
            edges=path,
            length_m=int(network.length_cm[list(path)].sum()) / CM_PER_M,
            trips=trips,
            travel_m=travel_cm / CM_PER_M,
            covered_m=covered_cm / CM_PER_M,
            key=row,
            pinned=row < pinned,
        )
        for row, (path, (trips, travel_cm, covered_cm)) in enumerate(
            zip(routes, tally.served[:-1].tolist(), strict=True)
        )
    ]
    return Solution(
        routes=tuple(sorted(described, key=lambda route: -route.covered_m)),
        objective_m=tally.objective_cm / CM_PER_M,
        trips=int(tally.served[:, TRIPS].sum()),
        unserved=int(tally.served[-1, TRIPS]),
        travel_m=int(tally.served[:, TRAVEL_CM].sum()) / CM_PER_M,
        history=tuple(history),
    )


def routes_of(solution: Solution) -> list[Path]:
    """The routes in the rows that they were found in, which settle ties."""
    return [route.edges for route in sorted(solution.routes, key=lambda route: route.key)]


def tally_of(solution: Solution) -> Tally:
    """The counts that `solution_of` was given."""
    routes = sorted(solution.routes, key=lambda route: route.key)
    metres = np.array([(route.travel_m, route.covered_m) for route in routes])
    served = np.column_stack([[route.trips for route in routes], np.rint(metres * CM_PER_M)])
    rest = solution.unserved, round(solution.travel_m * CM_PER_M) - served[:, TRAVEL_CM].sum(), 0
    objective_cm = round(solution.objective_m * CM_PER_M)
    return Tally(np.vstack([served, rest]).astype(np.int64), objective_cm=objective_cm)


def scaled_history(history: Sequence[Iteration], tally: Tally) -> list[Iteration]:
    """A sample's history, scaled to end at the tally of all trips for the same routes."""
    trips = int(tally.served[:, TRIPS].sum()) / history[0].moved
    end = history[-1].objective
    return [
        Iteration(
            (tally.objective_cm + (step.objective - end) * trips) / CM_PER_M,
            round(step.moved * trips),
        )
        for step in history
    ]
