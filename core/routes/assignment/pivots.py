"""The pivot table of §6.2: trips in small, tight nodes, so that one distance bounds them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Floats, Ints, Ragged
from ...progress import report
from ...roads.network import RoadNetwork
from ..lloyd import Assignment, lloyd
from ..measures import Measure
from ..measures.medoids import Medoids, distinct_rows, path_of
from ..solution import Path
from .bounds import SLACK, BoundsAssigner
from .splitting import split_until

# Algorithm 2 uses k for both. Fixed sizes let one table serve every k.
_BRANCHES = 16
_NODE_TRIPS = 64
_MEDOID_TRIES = 8


@dataclass(frozen=True, eq=False)
class PivotTable:
    pivots: Ragged  # a path per node
    node: Ints  # of each trip
    offset: Floats  # each trip's distance to its pivot; a node's largest is the paper's radius


def build_pivot_table(network: RoadNetwork, trips: Ragged, measure: Measure) -> PivotTable:
    """Algorithm 2, with one iteration of k-paths for each split."""
    rng = np.random.default_rng(0)  # the table changes the work done, never the result
    node, offset = np.empty(len(trips), np.int32), np.empty(len(trips))

    def split(rows: Array) -> Iterator[tuple[Path, Array]]:
        report("Building the pivot table")
        part = trips.take(rows)

        def assign(pivots: Sequence[Path]) -> Assignment:
            table = measure.raw_table(network, part, Ragged.of(pivots))
            # Trips that share no road with any pivot tie. Spreading them keeps the splits even.
            nearest = (table + SLACK * rng.random(table.shape)).argmin(axis=1)
            return Assignment(nearest.astype(np.int32), table[np.arange(len(part)), nearest])

        branches = min(_BRANCHES, 2 + 2 * len(rows) // _NODE_TRIPS)
        seeds = [
            path_of(part, row) for row in distinct_rows(part, rng.permutation(len(part)), branches)
        ]
        found = lloyd(
            seeds, assign, Medoids(network, part, measure, _MEDOID_TRIES), max_iterations=1
        )
        offset[rows] = found.groups.distance
        for branch, pivot in enumerate(found.routes):
            yield pivot, rows[found.groups.nearest == branch]

    nodes = split_until(np.arange(len(trips)), split, _NODE_TRIPS)
    for number, (_, rows) in enumerate(nodes):
        node[rows] = number
    return PivotTable(Ragged.of(pivot for pivot, _ in nodes), node, offset)


class PivotAssigner(BoundsAssigner):
    """Adds to the bounds of §5.2 that d(T, μ) ≥ |d(pivot, μ) − d(pivot, T)|.

    This is Eq. 16 with each trip's own distance to its pivot, which is tighter than the radius.
    """

    def __init__(self, network: RoadNetwork, trips: Ragged, measure: Measure) -> None:
        super().__init__(network, trips, measure)
        self.table = build_pivot_table(network, trips, measure)
        self._from_pivots: dict[int, Floats] = {}  # by route

    def _lower_bounds(self, route: int, path: Path) -> Floats:
        self._from_pivots[route] = self._to(path, self.table.pivots)
        by_pivot = np.abs(self._from_pivots[route][self.table.node] - self.table.offset) - SLACK
        return np.maximum(super()._lower_bounds(route, path), by_pivot)

    def _first_guess(self) -> Ints:
        """On the first call, guess the route nearest to each trip's pivot."""
        if self._nearest.any():
            return super()._first_guess()
        from_pivots = [self._from_pivots[route] for route in range(len(self._routes))]
        return np.asarray(np.argmin(from_pivots, axis=0)[self.table.node], np.int32)
