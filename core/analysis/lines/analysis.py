"""Bus lines for one set of trips and settings, for any k. Each search is made once."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import polars as pl

from ...arrays import Ints
from ...drawing.lines import LeftOut, as_routes, left_out_places
from ...errors import InputError
from ...io.exports.lines import LineExport
from ...progress import WAIT_S, holding, one_step, report
from ...records import digest_of, digest_of_content
from ...roads.trips import MatchedTrips
from ...routes.lines.bus_roads import BusRoads
from ...routes.lines.editing import lies_on
from ...routes.lines.existing import ExistingNetwork
from ...routes.lines.figures import PlanFigures, PlanScorer
from ...routes.lines.held_out import HeldOutScore
from ...routes.lines.periods import PERIODS, Period, period_table
from ...routes.lines.planner import LinePlanner, Plan, check_k
from ...routes.lines.riders import Course
from ...routes.lines.ridership import Ridership
from ...routes.lines.search.line_search import QUICK
from ...routes.lines.settings import BusLine, LineEdit, LineSettings
from ..compare.clusterings import road_difference
from ..routes.analysis import RouteAnalysis
from ..routes.trip_demand import TripDemand

PREVIEW_TRIPS = 4_000


class LineAnalysis:
    """`trips` gives the data, the filter and the cache. Its settings for corridors play no part."""

    def __init__(
        self, trips: RouteAnalysis, settings: LineSettings, existing: ExistingNetwork
    ) -> None:
        self.trips, self.network, self.cache = trips, trips.network, trips.cache
        self.settings, self.existing = settings, existing
        self.key = digest_of(
            "lines", trips.data.digest, trips.filter, settings, digest_of_content(existing)
        )
        self._check(settings.pinned_lines)
        self._searching, self._searching_halves = threading.Lock(), threading.Lock()

    def solve(self, k: int, edits: Sequence[LineEdit] = ()) -> PlanFigures:
        """The k lines that add the most riders, after any edits by hand. k = 0 is today's network.

        An edit searches for nothing, and counts the riders of the changed line only.
        """
        found = () if self._replace_all(k, edits) else self.plan(k).lines
        lines = self.settings.numbered(found, edits)
        key = (self.key, "figures", list(lines.items()))
        return self.cache.record(key, PlanFigures, lambda: self.score(lines))

    def known(self, k: int, edits: Sequence[LineEdit] = ()) -> PlanFigures | None:
        """What `solve` gives, if it has been computed."""
        found: Sequence[BusLine] = ()
        if not self._replace_all(k, edits):
            if (plan := self.known_plan(k)) is None:
                return None
            found = plan.lines
        key = (self.key, "figures", list(self.settings.numbered(found, edits).items()))
        return self.cache.known(key, PlanFigures)

    def known_plan(self, k: int) -> Plan | None:
        return self.cache.known((self.key, k), Plan)

    def plan(self, k: int) -> Plan:
        """The lines and their riders, without the figures of each."""
        # While another thread draws the curve, the plan may turn up before the lock is free.
        while (plan := self.known_plan(k)) is None:
            if self._searching.acquire(timeout=WAIT_S):
                try:
                    return self.cache.record((self.key, k), Plan, lambda: self._planner.plan(k))
                finally:
                    self._searching.release()
            report("Searching for lines")  # lets a job that waits be cancelled
        return plan

    def curve(self, max_k: int) -> list[Plan]:
        """`plan(k)` from k = 0. It ends early if no further line would carry anyone."""
        check_k(max_k)
        plans: list[Plan] = []
        for k in range(max_k + 1):  # a line at a time, so that a slider need not wait for all
            with one_step("Drawing the curve", k, max_k):
                if len((plan := self.plan(k)).lines) < k:
                    break
            plans.append(plan)
        return plans

    def known_curve(self, max_k: int) -> list[Plan]:
        """The start of `curve`, as far as it is computed."""
        plans: list[Plan] = []
        while len(plans) <= max_k and (plan := self.known_plan(len(plans))):
            if len(plan.lines) < len(plans):
                break
            plans.append(plan)
        return plans

    def preview(self, k: int) -> PlanFigures:
        """A first picture: a quick search on a sample of the trips, which its counts are of."""
        rows = self.trips.rows
        some = TripDemand.of(self.trips.data, rows[:: len(rows) // PREVIEW_TRIPS + 1])
        ridership = Ridership(self.network, some.demand, self.settings.walk_m, self._courses)
        roads = BusRoads.of(self.network, some.road_use.trips_near_ends, self.settings.keep_out)
        try:
            found = LinePlanner(roads, ridership, self.settings, QUICK).plan(k).lines
        except InputError:  # the full search may yet find a line, and otherwise says why not
            found = ()
        lines = self.settings.numbered(found)
        return PlanScorer(ridership, self.existing, None, some.hours).score(lines)

    def expected_share(self, k: int, edits: Sequence[LineEdit] = ()) -> float | None:
        """The share of other trips like these that would ride; None if the trips are too few.

        Edits by hand change it by as much as they change the share among these trips.
        """
        (share,) = self.cache.record(
            (self.key, "held out", k), tuple[float | None], lambda: (self.held_out(self.plan(k)),)
        )
        if share is None or not edits:
            return share
        return min(max(share + self.solve(k, edits).share - self.plan(k).share, 0), 1)

    def held_out(self, plan: Plan) -> float | None:
        """`expected_share` of a `plan` that was found in these trips."""
        with self._on_halves("Trying the search on held-out trips") as halves:
            return halves.share(plan)

    def shared_by_halves(self, k: int) -> float | None:
        """The share of road that the k lines of two random halves of the trips have in common.

        Two results that share no less than this may differ only by chance. None for too few trips.
        """

        def compute() -> tuple[float | None]:
            with self._on_halves("Searching two halves of the trips") as halves:
                plans = halves.plans_of_halves(k)
            routes = [
                as_routes(self.score(self.settings.numbered(plan.lines)).lines) for plan in plans
            ]
            return (road_difference(self.network, *routes).shared if routes else None,)

        return self.cache.record((self.key, "halves", k), tuple[float | None], compute)[0]

    def score(self, lines: Mapping[int, BusLine]) -> PlanFigures:
        """The figures of any lines, by their numbers, on these trips."""
        self._check(list(lines.values()))
        return self._scorer.score(lines)

    def periods(self, plan: PlanFigures, periods: tuple[Period, ...] = PERIODS) -> pl.DataFrame:
        """The riders of the same lines in each period of the week."""
        return period_table(self.ridership, plan.by_number, self.trips.demand.hours, periods)

    def left_out(self, plan: PlanFigures) -> LeftOut:
        """Where the trips that no line carries start and end."""
        rows = np.flatnonzero(self.ridership.left_out(list(plan.by_number.values())))
        return left_out_places(self.network, self.ridership.demand.take(rows))

    def first_lines(self, plan: PlanFigures) -> Ints:
        """For each of `trips.rows`, the index of the first new line that it could ride.

        The indices after those stand for today's lines, for no line, and for a trip to walk.
        """
        ridership, count = self.ridership, len(plan.lines)
        first = np.select([ridership.on_existing, ridership.counter.can_ride], [0, 1], 2) + count
        for index in reversed(range(count)):
            first[ridership.riders(plan.lines[index].line)] = index
        return np.asarray(first[: len(self.trips.rows)], np.int32)

    def export(
        self,
        plan: PlanFigures,
        k: int,
        expected_share: Callable[[], float | None],
        selected: Sequence[int] | None = None,
    ) -> LineExport:
        """`selected` are line numbers."""
        data, trip_filter = self.trips.data, self.trips.filter

        def trips() -> Iterator[MatchedTrips]:
            yield from data.load_parts(self.trips.rows)
            if (unmatched := data.unmatched_passing(trip_filter)) is not None:
                yield unmatched

        return LineExport(
            network=self.network,
            plan=plan,
            selected=list(plan.by_number) if selected is None else selected,
            existing=self.existing,
            time_zone=data.time_zone,
            trips=trips,
            periods=lambda: self.periods(plan),
            left_out=lambda: self.left_out(plan),
            curve=lambda: self.curve(k),
            expected_share=expected_share,
        )

    @cached_property
    def ridership(self) -> Ridership:
        demand = self.trips.demand.demand
        return Ridership(self.network, demand, self.settings.walk_m, self._courses)

    @cached_property
    def roads(self) -> BusRoads:
        """What the functions of `routes.lines.editing` take."""
        traffic = self.trips.demand.road_use.trips_near_ends
        return BusRoads.of(self.network, traffic, self.settings.keep_out)

    @cached_property
    def _courses(self) -> list[Course]:
        return self.existing.courses(self.network)

    @cached_property
    def _scorer(self) -> PlanScorer:
        trips = self.trips.demand
        return PlanScorer(
            self.ridership, self.existing, trips.road_use.seconds_per_m(), trips.hours
        )

    @cached_property
    def _planner(self) -> LinePlanner:
        return LinePlanner(self.roads, self.ridership, self.settings)

    @cached_property
    def _held_out(self) -> HeldOutScore:
        return HeldOutScore(self._planner)

    @contextmanager
    def _on_halves(self, stage: str) -> Iterator[HeldOutScore]:
        with holding(self._searching_halves, stage), one_step(stage, 0, 0):
            yield self._held_out

    def _replace_all(self, k: int, edits: Sequence[LineEdit]) -> bool:
        """Whether the edits leave none of the lines that a search would find."""
        numbers = {edit.number for edit in edits}
        return 0 < k <= len(edits) and numbers.issuperset(self.settings.free_numbers(k))

    def _check(self, lines: Sequence[BusLine]) -> None:
        if not all(lies_on(self.network, line) for line in lines):
            raise InputError("A pinned or edited line does not follow this network's roads.")
