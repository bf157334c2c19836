"""Plans of 0, 1, 2… new lines, each grown from the one before."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ... import limits
from ...arrays import Longs
from ...errors import InputError
from ...progress import one_step
from .bus_roads import BusRoads
from .riders import RiderCounter
from .ridership import Ridership
from .search.line_search import FULL, Candidate, Effort, LineSearch
from .search.smoothing import likely_trips
from .settings import BusLine, LineSettings


@dataclass(frozen=True)
class Plan:
    """New lines, and their riders together with pinned lines and today's network."""

    lines: tuple[BusLine, ...]  # those found, of which each keeps its place as k grows
    trips: int  # too long to walk
    riders: int
    existing_riders: int

    @property
    def share(self) -> float:
        return self.riders / max(self.trips, 1)


def check_k(k: int) -> None:
    if k < 0:
        raise InputError("The number of new lines (k) must be 0 or more.")
    limits.LINES.check(k, f"k = {k:,}")


class LinePlanner:
    """The plan for a k is the same whichever were asked for before. For one thread at a time."""

    def __init__(
        self,
        roads: BusRoads,
        ridership: Ridership,
        settings: LineSettings,
        effort: Effort = FULL,
    ) -> None:
        if not ridership.trips:
            raise InputError(
                f"No trip is too long to walk: none ends {2 * settings.walk_m:,.0f} m or more from "
                "its start. Shorten the walk, or choose other trips."
            )
        self.roads, self.ridership, self.settings = roads, ridership, settings
        self._effort = effort
        self._plans: list[Plan] = []
        self._found: list[Candidate] = []
        self._is_exhausted = False

    def plan(self, k: int) -> Plan:
        """k lines beside the pinned ones, or fewer if no further line would carry anyone."""
        check_k(k)
        if not k:
            return self.scored(())
        while len(self._plans) < k and not self._is_exhausted:
            with one_step("Searching for lines", len(self._plans), k):
                self._add_line()
        plans = self._plans[:k]
        return plans[-1] if plans else self._without_new_lines()

    def scored(self, lines: tuple[BusLine, ...]) -> Plan:
        """The plan of these lines on this planner's trips."""
        ridership = self.ridership
        riders = np.count_nonzero(ridership.carried([*self.settings.pinned_lines, *lines]))
        existing = np.count_nonzero(ridership.on_existing)
        return Plan(lines, ridership.trips, int(riders), int(existing))

    @cached_property
    def shuffled_rows(self) -> Longs:
        """The trips that are too long to walk. The search sees the first ones."""
        rows = self.ridership.demand.shuffled(self.settings.seed)
        return rows[self.ridership.counter.can_ride[rows]]

    def _add_line(self) -> None:
        search = self._search
        # Seeded afresh for each line, so that a cancelled search resumes to the same result.
        rng = np.random.default_rng([self.settings.seed, len(self._found)])
        new = search.new_line(self._found, rng) if search else None
        if search is None or new is None:
            self._is_exhausted = True
            return
        riders_before = self._plans[-1].riders if self._plans else 0
        grown = [*self._found, new]
        # What is better for likely trips may be worse for the real ones, whose riders never fall.
        for found in (search.revisited(grown, rng), grown):
            plan = self.scored(tuple(map(search.bus_line, found)))
            if plan.riders >= riders_before:
                break
        self._found = found
        self._plans.append(plan)

    @cached_property
    def _search(self) -> LineSearch | None:
        """None if no trip is left that a new line could reach."""
        ridership, settings, effort = self.ridership, self.settings, self._effort
        if not ridership.left_out(settings.pinned_lines).any():
            return None
        seen = ridership.demand.take(self.shuffled_rows[: effort.likely_trips])
        likely = likely_trips(
            seen, effort.likely_trips, settings.walk_m, np.random.default_rng(settings.seed)
        )
        counter = RiderCounter(likely, settings.walk_m)
        pinned = [course for line in settings.pinned_lines for course in ridership.courses(line)]
        waiting = counter.can_ride & ~counter.carried([*ridership.existing, *pinned])
        waiting &= likely.apart_m <= settings.max_length_m + 2 * settings.walk_m
        roads = scipy.spatial.KDTree(self.roads.network.flat_lines.values)
        for ends in (likely.origins, likely.destinations):
            to_road = roads.query(ends[waiting], distance_upper_bound=2 * settings.walk_m)[0]
            waiting[waiting] = np.isfinite(to_road)
        rows = np.flatnonzero(waiting)[: effort.searched_trips]
        return LineSearch(self.roads, likely.take(rows), settings, effort) if len(rows) else None

    def _without_new_lines(self) -> Plan:
        plan, settings = self.scored(()), self.settings
        if not self.ridership.left_out(settings.pinned_lines).any():
            return plan
        kind = "loop" if settings.shape == "loop" else "line"
        area = " that keeps out of the area" if settings.keep_out else ""
        raise InputError(
            f"No {kind} of {settings.min_length_m:,.0f} to {settings.max_length_m:,.0f} m{area} "
            "was found that would add a rider. Widen these limits, or lengthen the walk."
        )
