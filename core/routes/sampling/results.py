"""From routes and their totals to the `Solution` that users see."""

from collections.abc import Sequence

import numpy as np

from ...roads.network import CM_PER_M, RoadNetwork
from ..solution import Iteration, Path, Route, Solution
from .evaluation import TRAVEL_CM, TRIPS, RouteTotals


def solution_of(
    network: RoadNetwork,
    routes: Sequence[Path],
    totals: RouteTotals,
    pinned: int,
    history: Sequence[Iteration] = (),
) -> Solution:
    """Build the result. A route's key is its row in `routes`, where the `pinned` come first."""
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
            zip(routes, totals.served[:-1].tolist(), strict=True)
        )
    ]
    return Solution(
        routes=tuple(sorted(described, key=lambda route: -route.covered_m)),
        objective_m=totals.objective_cm / CM_PER_M,
        trips=int(totals.served[:, TRIPS].sum()),
        unserved=int(totals.served[-1, TRIPS]),
        travel_m=int(totals.served[:, TRAVEL_CM].sum()) / CM_PER_M,
        history=tuple(history),
    )


def routes_of(solution: Solution) -> list[Path]:
    """List the routes in the order that they were found in, which settles ties."""
    return [route.edges for route in sorted(solution.routes, key=lambda route: route.row)]


def totals_of(solution: Solution) -> RouteTotals:
    """Recover the totals that `solution_of` was given."""
    routes = sorted(solution.routes, key=lambda route: route.row)
    metres = np.array([(route.travel_m, route.covered_m) for route in routes])
    served = np.column_stack([[route.trips for route in routes], np.rint(metres * CM_PER_M)])
    rest = solution.unserved, round(solution.travel_m * CM_PER_M) - served[:, TRAVEL_CM].sum(), 0
    objective_cm = round(solution.objective_m * CM_PER_M)
    return RouteTotals(np.vstack([served, rest]).astype(np.int64), objective_cm=objective_cm)


def scaled_history(history: Sequence[Iteration], totals: RouteTotals) -> list[Iteration]:
    """Scale a sample's history so that it ends at the objective of all the trips."""
    trips = int(totals.served[:, TRIPS].sum()) / history[0].moved
    end = history[-1].objective
    return [
        Iteration(
            (totals.objective_cm + (step.objective - end) * trips) / CM_PER_M,
            round(step.moved * trips),
        )
        for step in history
    ]
