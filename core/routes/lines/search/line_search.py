"""The search for the lines that add the most riders, on a sample of likely trips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.random import Generator

from ....arrays import Longs
from ....parallel.threads import map_threads
from ..bus_roads import BusRoads
from ..demand import Demand
from ..settings import BusLine, LineSettings
from . import annealing
from .legs import find_legs
from .zones import Waiting, ZonedTrips


@dataclass(frozen=True)
class Round:
    """Each of the best few candidates so far is annealed for some moves."""

    candidates: int
    moves: int
    heat: float


@dataclass(frozen=True)
class Effort:
    hubs: int
    likely_trips: int
    searched_trips: int  # of the likely trips that no line carries yet
    first_candidates: int
    rounds: tuple[Round, ...]  # most starts soon show that they lead nowhere, so fewer go on
    revisited_lines: int  # after each new one


FULL = Effort(
    hubs=350,
    likely_trips=64_000,
    searched_trips=16_000,
    first_candidates=120,
    rounds=(Round(40, 120, 0.12), Round(16, 300, 0.08), Round(6, 800, 0.05), Round(2, 1_200, 0.03)),
    revisited_lines=5,
)
QUICK = Effort(80, 4_000, 4_000, 16, (Round(4, 150, 0.05),), 0)
REVISIT = Round(2, 700, 0.03)
CLOSING = Round(2, 400, 0.05)
_LOOP_SHARES = {"any": 0.25, "two-way": 0.0, "loop": 1.0}  # of the first candidates
_TRIES_PER_LOOP = 3
_USUAL_WINDING = 1.3  # metres of road per straight metre


@dataclass(frozen=True, eq=False)
class Candidate:
    hubs: Longs
    is_loop: bool
    score: float = -np.inf  # stays so if it breaks a rule or has no riders


class LineSearch:
    """Finds and improves lines for some trips."""

    def __init__(
        self, roads: BusRoads, trips: Demand, settings: LineSettings, effort: Effort
    ) -> None:
        network, walk_m = roads.network, settings.walk_m
        self._effort, self._loop_share = effort, _LOOP_SHARES[settings.shape]
        ends = np.r_[trips.origins, trips.destinations]
        self._legs = find_legs(roads, ends, walk_m, settings.max_length_m, effort.hubs)
        self._trips = ZonedTrips.of(trips, walk_m)
        self._all_waiting = self._trips.waiting(np.ones(len(trips), bool))
        self._reach = self._trips.reach(roads, self._legs.step_edge, walk_m)
        hubs = network.flat_nodes[self._legs.node[: len(self._legs.neighbours)]]
        self._hubs = scipy.spatial.KDTree(hubs)
        self._rules = annealing.Rules(
            network.length_m,
            network.tail,
            network.head,
            network.flat_nodes,
            roads.edge_of,
            roads.onward.starts,
            roads.onward.values,
            float(settings.min_length_m),
            float(settings.max_length_m),
        )

    def new_line(self, others: Sequence[Candidate], rng: Generator) -> Candidate | None:
        """The best line found for the trips that the others leave, if any line carries some."""
        waiting = self._left_by(others)
        if not len(waiting.row):
            return None
        first = self._first_candidates(waiting, rng)
        found = self._annealed(first, waiting, Round(len(first), moves=1, heat=0.0), rng)
        for stage in self._effort.rounds:
            found = self._annealed(found, waiting, stage, rng)
        best = found[0]
        if self._loop_share and not best.is_loop:  # a line whose ends lie close may close up
            loops = [Candidate(best.hubs[::step].copy(), is_loop=True) for step in (1, -1)]
            closed = self._annealed(loops, waiting, CLOSING, rng)[0]
            best = closed if closed.score > best.score else best
        return best if np.isfinite(best.score) else None

    def revisited(self, lines: Sequence[Candidate], rng: Generator) -> list[Candidate]:
        """Some of the lines, each improved in turn for the trips that the others leave."""
        lines = list(lines)
        order = rng.permutation(len(lines))
        for n in np.resize(order, min(self._effort.revisited_lines, 2 * len(lines) - 2)):
            waiting = self._left_by(lines[:n] + lines[n + 1 :])
            best = self._annealed([lines[n]] * REVISIT.candidates, waiting, REVISIT, rng)[0]
            if np.isfinite(best.score):
                lines[n] = best
        return lines

    def bus_line(self, line: Candidate) -> BusLine:
        traced = self._traced(line)
        paths = (edges[:size] for edges, size in zip(traced.edges, traced.sizes, strict=True))
        via = self._legs.node[traced.passed[: len(line.hubs) + line.is_loop]]
        directions = tuple(tuple(path.tolist()) for path in paths if len(path))
        return BusLine(directions, tuple(via.tolist()))

    def _first_candidates(self, waiting: Waiting, rng: Generator) -> list[Candidate]:
        """Lines between the ends of waiting trips. A loop also passes a hub off to one side."""
        trips, count = self._trips, self._effort.first_candidates
        # Few such loops keep the rules, since most turn back on themselves, so more are tried.
        loops = round(count * self._loop_share * _TRIES_PER_LOOP)
        apart = (
            trips.centres[trips.origin[waiting.row]] - trips.centres[trips.destination[waiting.row]]
        )
        # A trip too long for a line makes a poor start, though a line may still serve it.
        chances = np.where(np.hypot(*apart.T) * _USUAL_WINDING < self._rules.max_length_m, 1, 0.02)
        size = loops + round(count * (1 - self._loop_share))
        rows = rng.choice(waiting.row, size, p=chances / chances.sum())
        start, end = trips.centres[trips.origin[rows]], trips.centres[trips.destination[rows]]
        aside = (end - start)[:, ::-1] * (1, -1) * rng.uniform(-0.6, 0.6, (len(rows), 1))
        places = np.stack([start, end, (start + end) / 2 + aside], axis=1)
        return [
            Candidate(hubs, is_loop=True) if n < loops else Candidate(hubs[:2], is_loop=False)
            for n, hubs in enumerate(np.asarray(self._hubs.query(places)[1], np.int64))
        ]

    def _annealed(
        self, starts: Sequence[Candidate], waiting: Waiting, stage: Round, rng: Generator
    ) -> list[Candidate]:
        """What becomes of the first few of `starts`, best first."""
        draws = rng.random((stage.candidates, stage.moves, annealing.DRAWS_PER_MOVE))
        problem = self._legs, self._rules, self._reach, waiting

        def anneal(n: int) -> Candidate:
            hubs, is_loop = starts[n].hubs, starts[n].is_loop
            score, hubs = annealing.anneal(hubs, is_loop, stage.heat, draws[n], *problem)
            return Candidate(hubs, is_loop, score)

        found = map_threads(anneal, range(stage.candidates), "Searching for lines")
        return sorted(found, key=lambda candidate: -candidate.score)

    def _traced(self, line: Candidate) -> annealing.Traced:
        traced = annealing.new_traced()
        annealing.trace(line.hubs, line.is_loop, self._legs, self._rules, traced)
        return traced

    def _left_by(self, lines: Sequence[Candidate]) -> Waiting:
        left, marks = np.ones(len(self._trips), bool), annealing.new_marks(self._all_waiting)
        for line in lines:
            traced = self._traced(line)
            annealing.count_riders(traced, self._rules, self._reach, self._all_waiting, marks)
            left &= ~marks.rides
        return self._trips.waiting(left)
