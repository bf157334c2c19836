"""The riders of new lines among one set of trips, beside today's network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ...arrays import Bools, Longs
from ...parallel.threads import map_threads
from ...roads.network import RoadNetwork
from .demand import Demand
from .riders import Course, RiderCounter, Rides
from .settings import BusLine, Path

REMEMBERED_LINES = 128


class Ridership:
    """Remembers each line's riders, so that a changed plan costs only the lines that changed."""

    def __init__(
        self, network: RoadNetwork, demand: Demand, walk_m: float, existing: Sequence[Course] = ()
    ) -> None:
        self.network, self.demand, self.existing = network, demand, existing
        self.counter = RiderCounter(demand, walk_m)
        self.rides = lru_cache(REMEMBERED_LINES)(self._rides)
        self.riders = lru_cache(REMEMBERED_LINES)(self._riders)

    @property
    def trips(self) -> int:
        """How many are too long to walk."""
        return self.counter.trips

    @cached_property
    def on_existing(self) -> Bools:
        """Whether today's network carries each trip."""
        return self.counter.carried(self.existing)

    def on_line(self, line: BusLine) -> Bools:
        riding = np.zeros(len(self.demand), bool)
        for rides in self.rides(line):
            riding[rides.rows] = True
        return riding

    def carried(self, lines: Sequence[BusLine]) -> Bools:
        """Whether each trip rides one of these lines or today's network."""
        riding = self.on_existing.copy()
        for directions in map_threads(self.rides, lines):
            for rides in directions:
                riding[rides.rows] = True
        return riding

    def left_out(self, lines: Sequence[BusLine]) -> Bools:
        """Whether each trip is too long to walk and has no line."""
        return self.counter.can_ride & ~self.carried(lines)

    def courses(self, line: BusLine) -> list[Course]:
        return [Course.on_roads(self.network, path) for path in line.directions]

    def _rides(self, line: BusLine) -> tuple[Rides, ...]:
        return tuple(self.counter.rides(course) for course in self.courses(line))

    def _riders(self, line: BusLine) -> Longs:
        return np.flatnonzero(self.on_line(line))


@dataclass(frozen=True)
class CorridorRiders:
    """The trips that could ride some one-way routes from door to door."""

    trips: int  # too long to walk
    riders: int
    by_route: tuple[int, ...]  # a trip that could ride several counts for each
    walk_m: float

    @property
    def share(self) -> float:
        return self.riders / max(self.trips, 1)


def corridor_riders(
    network: RoadNetwork, demand: Demand, paths: Sequence[Path], walk_m: float
) -> CorridorRiders:
    counter, riding = RiderCounter(demand, walk_m), np.zeros(len(demand), bool)
    courses = [Course.on_roads(network, path) for path in paths]
    rides = map_threads(counter.rides, courses, "Counting riders")
    for one in rides:
        riding[one.rows] = True
    by_route = tuple(len(one.rows) for one in rides)
    return CorridorRiders(counter.trips, int(riding.sum()), by_route, float(walk_m))
