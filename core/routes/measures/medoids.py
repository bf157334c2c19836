"""Refinement for measures that have no histogram form: a cluster's best member (Eq. 10)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...arrays import Array, Floats, Ragged
from ...roads.network import RoadNetwork
from ..lloyd import Assignment
from ..solution import Path
from . import Measure


def path_of(trips: Ragged, row: int) -> Path:
    return tuple(trips[row].tolist())


def distinct_rows(trips: Ragged, rows: Array, most: int) -> Array:
    """The first `most` of `rows` whose paths differ."""
    seen: dict[bytes, int] = {}
    fresh = (row for row in rows if seen.setdefault(trips[row].tobytes(), row) == row)
    return np.fromiter(islice(fresh, most), np.int64)


def total(distances: Floats) -> Floats:
    return np.asarray(distances.sum(axis=0))


@dataclass(frozen=True)
class Medoids:
    """Replaces each route by the best of the `tries` members that are nearest to it.

    Trying every member would take quadratic time. Over the iterations, the route still moves to the
    middle of its cluster.
    """

    network: RoadNetwork
    trips: Ragged
    measure: Measure
    tries: int
    cost: Callable[[Floats], Floats] = total  # of each column of distances from the members

    def __call__(self, routes: Sequence[Path], groups: Assignment) -> list[Path]:
        refined = list(routes)
        for route in np.unique(groups.nearest):
            members = np.flatnonzero(groups.nearest == route)
            refined[route] = self._better(routes[route], members, groups.distance[members])
        return refined

    def _better(self, route: Path, members: Array, distance: Floats) -> Path:
        closest_first = members[np.argsort(distance, kind="stable")]
        tried = distinct_rows(self.trips, closest_first, self.tries)
        table = self.measure.raw_table(self.network, self.trips, self.trips.take(tried), members)
        costs = self.cost(np.column_stack([distance, table]))
        best = int(costs.argmin())
        return path_of(self.trips, tried[best - 1]) if best else route
