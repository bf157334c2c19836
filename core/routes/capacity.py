"""k from capacity (§6.2.2): routes are split until none has more trips than it can carry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from .. import limits
from ..arrays import Array
from ..errors import InputError
from ..progress import report
from .assignment.ebd_index import IndexAssigner
from .assignment.splitting import split_until
from .sampling.evaluation import TRIPS, Evaluator, RouteTotals
from .sampling.sample import Sample
from .solution import Path


@dataclass(frozen=True, eq=False)
class CapacityPlanner:
    capacity: int
    sample: Sample
    find: Callable[[Sample, int], Sequence[Path]]  # up to that many routes for some trips

    def plan(
        self, evaluator: Evaluator, trips: int, pinned: Sequence[Path]
    ) -> tuple[list[Path], RouteTotals]:
        """Split full routes and count all the trips again, until no route is over capacity."""
        routes = list(dict.fromkeys([*pinned, *self._divide(np.arange(len(self.sample)), trips)]))
        while True:
            limits.ROUTES.check(
                len(routes) - len(pinned), f"The result at capacity {self.capacity:,}"
            )
            (totals,) = evaluator.count(routes)
            loads = totals.served[:-1, TRIPS]
            if loads.max() <= self.capacity:
                return routes, totals
            routes = self._relieve(routes, loads, len(pinned))

    def _relieve(self, routes: list[Path], loads: Array, pinned: int) -> list[Path]:
        """Split each route that is over capacity. Raises if none can be split."""
        relieved = list(routes)
        for row, members in enumerate(_served(self.sample, routes)):
            if loads[row] > self.capacity:
                parts = self._divide(members, int(loads[row]))
                new = [part for part in dict.fromkeys(parts) if part not in relieved]
                if len(new) > 1 and row >= pinned and routes[row] not in parts:
                    relieved[row] = new.pop(0)
                relieved += new
        if len(relieved) == len(routes):
            raise InputError(
                f"{loads.max():,} trips are too alike to be shared between routes. "
                f"Ask for a capacity of at least {loads.max():,}."
            )
        return relieved

    def _divide(self, members: Array, load: int) -> list[Path]:
        """Find routes for these trips of the sample, which stand for `load` of all the trips."""
        most = max(1, len(members) * self.capacity // load)

        def split(rows: Array) -> Iterator[tuple[Path, Array]]:
            report("Splitting full routes")
            part = self.sample.take(rows)
            routes = self.find(part, ceil(len(rows) / most))
            return zip(routes, (rows[served] for served in _served(part, routes)), strict=True)

        return [route for route, _ in split_until(members, split, most)] if len(members) else []


def _served(sample: Sample, routes: Sequence[Path]) -> list[Array]:
    """List, for each route, the rows of the sample that it serves."""
    assignment, shared = IndexAssigner(sample.uses, sample.index).overlaps(routes).assignment()
    nearest = np.where(shared > 0, assignment.nearest, -1)
    return [np.flatnonzero(nearest == row) for row in range(len(routes))]
