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
from .evidence import Evidence, observe
from .habits import Habits, Punctuality
from .hindsight import corrected, correction, every_other_fix

SAMPLE_FIXES = 120_000
# In each round: how much the costs are shaken, and which half of the fixes is also matched alone.
ROUNDS = ((1.25, None), (0.65, None), (0.3, 0), (0.15, 1), (0.1, 0))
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
    guessed_noise: Floats  # of each, from its own trip alone
    by_half: Array  # the PASSAGEs that every other fix gives, if they were asked for


def study_chunk(graph: RoadGraph, habits: Habits, parity: int | None, chunk: Chunk) -> Lesson:
    journeys = read_chunk(graph, chunk).journeys.fixes
    decoded = decode_by_habits(graph, journeys, habits)
    passages, steps = observe(graph, decoded)
    matched, by_half = np.isfinite(steps["squared"]), passages[:0]
    if parity is not None:
        by_half, _ = observe(
            graph, decode_by_habits(graph, every_other_fix(journeys, parity), habits)
        )
    guesses = journeys.values["noise"]
    return Lesson(passages, steps[matched], guesses[matched], by_half)


Study = Callable[[Habits, int | None, int], list[Lesson]]  # by a parity, in a round of this number


def learn(graph: RoadGraph, sure: Evidence, fixes: int, study: Study) -> Habits:
    """Learn from the `sure` trips and a sample of `fixes`, which `study` matches in each round."""
    if sure.timings > NEGLIGIBLE * fixes:
        nothing = Evidence.none(graph, 1)
        habits = Habits(learnt_costs(graph, sure, nothing, regularity=0))
        habits = _measured(habits, study(habits, None, 0), knows_paces=True)
        return replace(habits, costs=learnt_costs(graph, sure, nothing, habits.regularity))
    folds = int(np.clip(EDGES_IN_ALL_FOLDS // len(graph.edges), *FOLDS))
    habits = Habits(first_costs(graph, folds))
    log_stretch = np.zeros(habits.costs.roads.shape)
    for number, (shake, parity) in enumerate(ROUNDS):
        lessons = study(replace(habits, costs=shaken(habits.costs, shake, number)), parity, number)
        passages = np.concatenate([lesson.passages for lesson in lessons])
        if parity is not None:
            by_half = np.concatenate([lesson.by_half for lesson in lessons])
            log_stretch += correction(habits.costs, passages, by_half)
        guessed = Evidence.none(graph, folds)
        guessed.add(passages)
        habits = _measured(habits, lessons, knows_paces=number > 0)
        costs = learnt_costs(graph, sure, guessed, habits.regularity)
        habits = replace(habits, costs=corrected(costs, log_stretch))
    return habits


def _measured(habits: Habits, lessons: list[Lesson], *, knows_paces: bool) -> Habits:
    """With the GPS error that the lessons show and, if they were matched by paces, punctuality."""
    steps = np.concatenate([lesson.steps for lesson in lessons])
    if not len(steps):
        return habits
    guesses = np.concatenate([lesson.guessed_noise for lesson in lessons])
    squared = steps["squared"].astype(np.float64)
    timed = steps[steps["seconds"] > 0]
    punctuality = Punctuality.of(timed) if knows_paces and len(timed) else None
    return Habits(habits.costs, habits.receivers.refitted(guesses, squared), punctuality)
