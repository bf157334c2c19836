"""The share of riders to expect among trips that the search has not seen."""

from functools import cached_property

import numpy as np

from ...errors import InputError
from .planner import LinePlanner, Plan
from .ridership import Ridership
from .search.line_search import FULL

FEWEST_TRIPS = 40
# With fewer trips the figure is noisy, so each half in turn is held out.
_ENOUGH_FOR_ONE_HALF = 5_000


class HeldOutScore:
    """Lines are chosen on one half of the trips and scored on the other.

    Lines chosen on all the trips tend to do a little better than that. Where the trips are so many
    that the search saw under half of them, its own lines are scored on the rest.
    """

    def __init__(self, planner: LinePlanner) -> None:
        self._planner = planner

    def share(self, plan: Plan) -> float | None:
        """The share to expect of one of the planner's plans; None if the trips are too few."""
        planner, rows = self._planner, self._planner.shuffled_rows
        k = len(plan.lines)
        if not plan.lines:
            return plan.share
        if len(rows) >= 2 * FULL.likely_trips:
            riding = planner.ridership.carried([*planner.settings.pinned_lines, *plan.lines])
            return float(np.mean(riding[rows[FULL.likely_trips :]]))
        if not (plans := self.plans_of_halves(k, 1 if len(rows) >= _ENOUGH_FOR_ONE_HALF else 2)):
            return None
        others = self._halves[::-1]
        scores = [other.scored(own.lines) for own, other in zip(plans, others, strict=False)]
        share = sum(score.riders for score in scores) / sum(score.trips for score in scores)
        return min(share, plan.share)  # by luck, the searches on halves may find better lines

    def plans_of_halves(self, k: int, count: int = 2) -> list[Plan]:
        """The plan of each of two random halves of the trips; none if they are too few."""
        if len(self._planner.shuffled_rows) < FEWEST_TRIPS:
            return []
        try:
            return [half.plan(k) for half in self._halves[:count]]
        except InputError:  # the few trips that a line can reach all lie in the other half
            return []

    @cached_property
    def _halves(self) -> list[LinePlanner]:
        planner = self._planner
        whole, settings = planner.ridership, planner.settings
        riderships = (
            Ridership(whole.network, whole.demand.take(half), settings.walk_m, whole.existing)
            for half in np.array_split(planner.shuffled_rows, 2)
        )
        return [LinePlanner(planner.roads, ridership, settings) for ridership in riderships]
