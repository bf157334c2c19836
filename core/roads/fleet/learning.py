"""Learning by turns: match a sample of the uncertain trips, count what they did, match again."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import Array, Floats, Longs, starts_of
from ..fingerprints import fingerprints
from ..fixes.chunks import Chunk
from ..graph import RoadGraph
from ..search.decoding import decode_by_habits, read_chunk
from .costs import first_costs, learnt_costs, shaken
from .evidence import Evidence, observe, squared_errors
from .habits import Habits, Punctuality

SAMPLE_FIXES = 120_000
SHAKES = (1.25, 0.65, 0.3, 0.15)  # of the costs in each round
NEGLIGIBLE = (
    30  # with this many edges surely timed for each of its fixes, the sample has nothing to add
)
# Each fold has its own counts and costs, so a large network gets fewer.
FOLDS = (2, 16)
EDGES_IN_ALL_FOLDS = 1_000_000


@dataclass(eq=False)
class Sample:
    """The uncertain trips with the lowest fingerprints: the same ones in any order or batches."""

    chunk: Chunk | None = None
    keys: Longs = field(default_factory=lambda: np.empty(0, np.int64))

    def add(self, chunk: Chunk) -> None:
        """Offer trips that each have a fix."""
        of_fix = fingerprints(np.column_stack([chunk.lonlat.values, chunk.times / 1e6]), 1e6)
        keys = np.r_[self.keys, np.add.reduceat(of_fix, chunk.lonlat.starts[:-1])]
        both = Chunk.join([self.chunk, chunk]) if self.chunk else chunk
        order = np.argsort(keys)
        kept = order[starts_of(both.lonlat.sizes[order])[:-1] < SAMPLE_FIXES]
        self.chunk, self.keys = both.take(kept), keys[kept]


@dataclass(frozen=True, eq=False)
class Lesson:
    """What one match of some trips showed."""

    passages: Array  # of PASSAGE
    steps: Array  # a STEP for each matched fix
    squared: Floats  # the distance of each of those from its road
    guessed_noise: Floats  # of each, from its own trip alone


def study_chunk(graph: RoadGraph, habits: Habits, chunk: Chunk) -> Lesson:
    journeys = read_chunk(graph, chunk).journeys.fixes
    decoded = decode_by_habits(graph, journeys, habits)
    passages, steps = observe(graph, decoded)
    squared = squared_errors(graph, decoded)
    matched = np.isfinite(squared)
    return Lesson(passages, steps[matched], squared[matched], journeys.values["noise"][matched])


def learn(
    graph: RoadGraph, sure: Evidence, fixes: int, study: Callable[[Habits, int], list[Lesson]]
) -> Habits:
    """Learn from the `sure` trips and a sample of `fixes`, which `study` matches in each round."""
    if sure.timings > NEGLIGIBLE * fixes:
        nothing = Evidence.none(graph, 1)
        habits = Habits(learnt_costs(graph, sure, nothing, regularity=0))
        habits = _measured(habits, study(habits, 0), knows_paces=True)
        return replace(habits, costs=learnt_costs(graph, sure, nothing, habits.regularity))
    folds = int(np.clip(EDGES_IN_ALL_FOLDS // len(graph.edges), *FOLDS))
    habits = Habits(first_costs(graph, folds))
    for number, shake in enumerate(SHAKES):
        lessons = study(replace(habits, costs=shaken(habits.costs, shake, number)), number)
        guessed = Evidence.none(graph, folds)
        for lesson in lessons:
            guessed.add(lesson.passages)
        habits = _measured(habits, lessons, knows_paces=number > 0)
        habits = replace(habits, costs=learnt_costs(graph, sure, guessed, habits.regularity))
    return habits


def _measured(habits: Habits, lessons: list[Lesson], *, knows_paces: bool) -> Habits:
    """With the GPS error that the lessons show and, if they were matched by paces, punctuality."""
    steps = np.concatenate([lesson.steps for lesson in lessons])
    if not len(steps):
        return habits
    guesses = np.concatenate([lesson.guessed_noise for lesson in lessons])
    squared = np.concatenate([lesson.squared for lesson in lessons])
    timed = steps[steps["seconds"] > 0]
    punctuality = Punctuality.of(timed) if knows_paces and len(timed) else None
    return Habits(habits.costs, habits.receivers.refitted(guesses, squared), punctuality)
