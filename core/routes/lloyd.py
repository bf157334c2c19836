"""Lloyd's loop (Algorithm 1). Each method runs it with its own assignment and refinement."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from ..arrays import Array, Ints
from ..progress import report
from .solution import Iteration, Path

MAX_ITERATIONS = 50


class Grouping(Protocol):
    """What the loop needs to know of an assignment step's result."""

    @property
    def objective(self) -> float: ...

    def moved_since(self, before: Self | None) -> int: ...


@dataclass(frozen=True, eq=False)
class Assignment:
    """Each trip's nearest route. EBD ties go to the larger overlap, then to the earlier route."""

    nearest: Ints
    distance: Array  # whole centimetres for EBD

    @cached_property
    def objective(self) -> float:
        return float(self.distance.sum())

    def moved_since(self, before: "Assignment | None") -> int:
        if before is None:
            return len(self.nearest)
        return int(np.count_nonzero(self.nearest != before.nearest))


Centre = TypeVar("Centre")
Groups = TypeVar("Groups", bound=Grouping)

# May keep state between calls. Any of the routes, and their number, may differ from the last call.
Assigner = Callable[[Sequence[Path]], Assignment]


@dataclass(frozen=True, eq=False)
class Outcome(Generic[Centre, Groups]):
    routes: tuple[Centre, ...]
    groups: Groups  # the assignment to exactly these routes
    history: tuple[Iteration, ...]


def lloyd(
    seeds: Sequence[Centre],
    assign: Callable[[Sequence[Centre]], Groups],
    refine: Callable[[Sequence[Centre], Groups], Sequence[Centre]],
    *,
    max_iterations: int = MAX_ITERATIONS,
    stage: str | None = None,
) -> Outcome[Centre, Groups]:
    """Refine and assign in turn for as long as the objective falls, so that it never rises.

    `refine` returns the very object it was given for a route that it leaves as it is.
    """
    routes, groups = tuple(seeds), assign(seeds)
    history = [Iteration(groups.objective, groups.moved_since(None))]
    for iteration in range(max_iterations):
        if stage:
            report(stage, iteration)
        refined = tuple(refine(routes, groups))
        if all(new is old for new, old in zip(refined, routes, strict=True)):
            break
        regrouped = assign(refined)
        if regrouped.objective >= groups.objective:
            break
        history.append(Iteration(regrouped.objective, regrouped.moved_since(groups)))
        routes, groups = refined, regrouped
    return Outcome(routes, groups, tuple(history))
