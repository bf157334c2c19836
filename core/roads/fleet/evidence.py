"""Counts of what matched trips did. They are whole numbers, so they add up alike in any order."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Floats, Ints, Longs, Ragged
from ...compiled import bare_kernel, borrowed, kernel
from ..graph import RoadGraph
from ..search.model import NONE, Record
from ..search.viterbi import ENTERS_EDGE, OPENS_PIECE, SAME_EDGE, Decoded

UNIT = 1024  # of every count
# An edge at a fix was surely driven. One far from any is the matcher's own guess, and counts less.
GUESS_WEIGHT = 0.25
GUESS_M = 400.0
SHORTEST_TIMED_M = 20.0  # a shorter step says nothing of speed

# How often an edge was driven, and was the first or last of a path; how often it was timed from
# end to end, and the sum over those times of log(seconds per metre).
COUNTS = ("uses", "ends", "timings", "log_paces")
# One trip's way along one edge, which it entered by `turn` on its way to `fix`.
PASSAGE = np.dtype([(name, "i4") for name in ("fold", "edge", "turn", "fix", *COUNTS)])
# The way to a fix from the one matched before it. `usual_s` is the time that it usually takes,
# and `squared` is the fix's distance from its road.
STEP = np.dtype([(name, "f4") for name in ("metres", "seconds", "usual_s", "squared")])


@dataclass(frozen=True, eq=False)
class Evidence:
    """The sums of `PASSAGE`s, with a row for each fold of the fleet."""

    edges: Longs  # (fold, edge, one of COUNTS)
    turns: Longs  # (fold, turn)

    @classmethod
    def none(cls, graph: RoadGraph, folds: int) -> Self:
        edges = np.zeros((folds, len(graph.edges), len(COUNTS)), np.int64)
        return cls(edges, np.zeros((folds, len(graph.turns.values)), np.int64))

    def add(self, passages: Array) -> None:
        _add(passages, self.edges, self.turns)

    def add_paths(self, graph: RoadGraph, paths: Ragged) -> None:
        """Count paths whose fixes are gone, and which therefore say nothing of speed."""
        _add_paths(
            graph.edges,
            graph.turns.values,
            paths.starts,
            paths.values,
            self.edges[0],
            self.turns[0],
        )

    @property
    def timings(self) -> float:
        return float(self.edges[..., COUNTS.index("timings")].sum() / UNIT)


@kernel
def _add_paths(
    edges: Array, turns: Array, starts: Longs, paths: Ints, counts: Longs, taken: Longs
) -> None:
    for trip in range(len(starts) - 1):
        path = paths[starts[trip] : starts[trip + 1]]
        for place, edge in enumerate(path):
            counts[edge, 0] += UNIT
            if place == 0 or place + 1 == len(path):
                counts[edge, 1] += UNIT
            turn = _turn_onto(edge, edges[path[place - 1]], turns) if place else NONE
            if turn != NONE:
                taken[turn] += UNIT


@bare_kernel
def _add(passages: Array, edges: Longs, turns: Longs) -> None:
    for passage in passages:
        fold, edge = passage.fold, passage.edge
        edges[fold, edge, 0] += passage.uses
        edges[fold, edge, 1] += passage.ends
        edges[fold, edge, 2] += passage.timings
        edges[fold, edge, 3] += passage.log_paces
        if passage.turn != NONE:
            turns[fold, passage.turn] += passage.uses


def observe(graph: RoadGraph, decoded: Decoded) -> tuple[Array, Array]:
    """Read the links as `PASSAGE`s, and a `STEP` per fix: NaN where it was not matched."""
    links, waits = decoded.links, decoded.journeys.values["wait"]
    folds, roads = np.repeat(decoded.tables, decoded.journeys.sizes), decoded.costs.roads
    passages = np.zeros(np.count_nonzero(links["kind"] != SAME_EDGE), PASSAGE)
    steps = np.full(len(waits) * STEP.itemsize // 4, np.nan, np.float32).view(STEP)
    _observe(graph.edges, graph.turns.values, roads, links, waits.copy(), folds, passages, steps)
    return passages, steps


@bare_kernel
def _observe(
    edges: Array,
    turns: Array,
    roads: Array,
    links: Array,
    waits: Floats,
    folds: Longs,
    passages: Array,
    steps: Array,
) -> None:
    """A step's time is shared among its edges in proportion to their usual times."""
    edges, turns, links = borrowed(edges), borrowed(turns), borrowed(links)
    roads, passages, steps = borrowed(roads), borrowed(passages), borrowed(steps)
    current, first = -1, 0
    for last in range(len(links)):
        fix = links[last].fix
        if fix == NONE:
            continue
        fold = folds[fix]
        if links[last].kind == OPENS_PIECE:
            current, first = current + 1, last
            passage = passages[current]
            passage.fold, passage.edge, passage.turn = fold, links[last].edge, NONE
            passage.fix, passage.uses, passage.ends = fix, UNIT, UNIT
        step, along = steps[fix], 0.0
        step.metres = step.seconds = step.usual_s = 0
        step.squared = links[last].squared
        for index in range(links[first].fix + 1, fix + 1):
            step.seconds += waits[index]
        for index in range(first, last + 1):
            metres = _driven(edges, links, index, first, last)
            step.metres += metres
            step.usual_s += metres * roads[fold, links[index].edge].pace
        is_timed = step.seconds > 0 and step.metres > SHORTEST_TIMED_M
        for index in range(first, last + 1):
            edge, metres = links[index].edge, _driven(edges, links, index, first, last)
            if index > first and links[index].kind == ENTERS_EDGE:
                current += 1
                passage = passages[current]
                passage.fold, passage.edge, passage.fix = fold, edge, fix
                passage.turn = _turn_onto(edge, edges[links[index - 1].edge], turns)
                seen = math.exp(-min(along, step.metres - along) / GUESS_M)
                passage.uses = UNIT * (GUESS_WEIGHT + (1 - GUESS_WEIGHT) * seen)
            if is_timed and metres > 0:
                share = int(UNIT * min(metres / edges[edge].length, 1))
                pace = roads[fold, edge].pace * step.seconds / step.usual_s
                passages[current].timings += share
                passages[current].log_paces += share * math.log(pace)
            along += metres
        if last + 1 == len(links) or links[last + 1].kind == OPENS_PIECE:
            passages[current].ends = UNIT
        first = last


@bare_kernel
def _driven(edges: Array, links: Array, index: int, first: int, last: int) -> float:
    """The metres that a link adds to the step from the link `first` to the link `last`."""
    link = links[index]
    start = link.offset if index == first else 0.0
    if index == last:
        return float(link.offset - start)
    return float((0.0 if links[index + 1].kind == SAME_EDGE else edges[link.edge].length) - start)


@bare_kernel
def _turn_onto(onto: int, edge: Record, turns: Array) -> int:
    for turn in range(edge.first_turn, edge.stop_turn):
        if turns[turn].onto == onto:
            return turn
    return NONE
