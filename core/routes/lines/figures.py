"""The figures of a plan, and those on each line's card."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...arrays import Array, Floats
from ...roads.network import RoadNetwork
from .existing import ExistingNetwork
from .periods import HOURS_IN_WEEK, count_by_hour
from .ridership import REMEMBERED_LINES, Ridership
from .settings import BusLine, Path
from .stops import Stop, stops_of

SECONDS_AT_STOP = 20


@dataclass(frozen=True)
class DirectionFigures:
    edges: Path
    length_m: float
    riders: int
    stops: tuple[Stop, ...]
    load: tuple[int, ...]  # the riders on board from each stop to the next
    seconds_to_stop: tuple[float, ...] | None  # from the start; None if no trip has a duration

    @property
    def running_s(self) -> float | None:
        return self.seconds_to_stop[-1] if self.seconds_to_stop else None


@dataclass(frozen=True)
class LineFigures:
    number: int  # from 1. It stays with the line as k changes.
    name: str
    line: BusLine
    riders: int
    only_riders: int  # whom no other line carries, new or existing
    riders_by_hour: tuple[int, ...] | None  # by the local hour of their start, if trips have times
    directions: tuple[DirectionFigures, ...]

    @property
    def direction_names(self) -> tuple[str, ...]:
        return ("loop",) if self.line.is_loop else ("out", "back")

    @property
    def running_s(self) -> float | None:
        """Of its slower direction, if the trips have durations."""
        return max(direction.running_s or 0 for direction in self.directions) or None

    @property
    def length_m(self) -> float:
        """Of its longer direction, or once round a loop."""
        return max(direction.length_m for direction in self.directions)


@dataclass(frozen=True)
class PlanFigures:
    lines: tuple[LineFigures, ...]
    trips: int  # too long to walk
    riders: int  # of new and existing lines together
    existing_riders: int
    walk_m: float
    is_timed: bool  # whether any trip has a start time

    @property
    def share(self) -> float:
        return self.riders / max(self.trips, 1)

    @property
    def by_number(self) -> dict[int, BusLine]:
        return {one.number: one.line for one in self.lines}

    @property
    def total_m(self) -> float:
        """Of every direction of every new line."""
        return sum(one.length_m for line in self.lines for one in line.directions)


class PlanScorer:
    """Works out the figures of any lines. It remembers each line's own, so an edit is quick."""

    def __init__(
        self,
        ridership: Ridership,
        existing: ExistingNetwork,
        seconds_per_m: Floats | None,
        hours: Array,
    ) -> None:
        """`seconds_per_m` is by edge, and `hours` is each trip's hour of the week."""
        self._ridership, self._existing = ridership, existing
        self._seconds_per_m, self._hours = seconds_per_m, hours
        self._is_timed = bool(hours.min() < HOURS_IN_WEEK)
        self._alone = lru_cache(REMEMBERED_LINES)(self._figures_alone)

    def score(self, lines: Mapping[int, BusLine]) -> PlanFigures:
        """`lines` are by their numbers."""
        ridership = self._ridership
        choices = ridership.on_existing.astype(np.int16)
        for line in lines.values():
            choices[ridership.riders(line)] += 1
        uses, figures = Counter[str](), []
        for number, line in lines.items():
            alone = self._alone(number, line)
            uses[alone.name] += 1
            name = alone.name if uses[alone.name] == 1 else f"{alone.name} ({uses[alone.name]})"
            only = int(np.count_nonzero(choices[ridership.riders(line)] == 1))
            figures.append(replace(alone, name=name, only_riders=only))
        return PlanFigures(
            lines=tuple(figures),
            trips=ridership.trips,
            riders=int(np.count_nonzero(choices)),
            existing_riders=int(np.count_nonzero(ridership.on_existing)),
            walk_m=ridership.counter.walk_m,
            is_timed=self._is_timed,
        )

    def _figures_alone(self, number: int, line: BusLine) -> LineFigures:
        ridership = self._ridership
        riders, stops = ridership.riders(line), stops_of(ridership, line, number, self._existing)
        directions = tuple(
            _direction(ridership.network, path, len(rides.rows), its_stops, self._seconds_per_m)
            for path, rides, its_stops in zip(
                line.directions, ridership.rides(line), stops, strict=True
            )
        )
        by_hour = count_by_hour(self._hours, riders).reshape(7, 24).sum(axis=0)
        return LineFigures(
            number=number,
            name=_name(number, line, stops[0]),
            line=line,
            riders=len(riders),
            only_riders=len(riders),
            riders_by_hour=tuple(by_hour.tolist()) if self._is_timed else None,
            directions=directions,
        )


def seconds_to_stops(driving_s: Floats) -> tuple[float, ...]:
    """Arrivals, given the driving time to each stop: the bus also waits at those in between."""
    waits = np.maximum(np.arange(len(driving_s)) - 1, 0)
    return tuple(np.round(driving_s + SECONDS_AT_STOP * waits).tolist())


def _direction(
    network: RoadNetwork,
    path: Path,
    riders: int,
    stops: tuple[Stop, ...],
    seconds_per_m: Floats | None,
) -> DirectionFigures:
    metres, seconds = network.length_m[list(path)], None
    if seconds_per_m is not None:
        reached_m, reached_s = (
            np.r_[0, np.cumsum(steps)] for steps in (metres, metres * seconds_per_m[list(path)])
        )
        seconds = seconds_to_stops(np.interp([s.along_m for s in stops], reached_m, reached_s))
    load = np.cumsum([stop.boardings - stop.alightings for stop in stops[:-1]]).tolist()
    return DirectionFigures(
        path, round(float(metres.sum()), 2), riders, stops, tuple(load), seconds
    )


def _name(number: int, line: BusLine, stops: tuple[Stop, ...]) -> str:
    """After the named stops nearest to its ends or, for a loop, to its start and its far side."""
    half = len(stops) // 2
    ends = stops[:half], stops[half:] if line.is_loop else stops[half:][::-1]
    names = [next((stop.name for stop in end if stop.is_named), "") for end in ends]
    if not all(names):
        return f"{'Loop' if line.is_loop else 'Line'} {number}"
    streets = [name.partition(" / ")[0] for name in names]
    return " – ".join(streets if streets[0] != streets[1] else names) + " loop" * line.is_loop
