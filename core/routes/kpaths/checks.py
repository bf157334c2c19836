"""Checking the search's steps on all the trips, so that the objective never rises with k."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..sampling.evaluation import Evaluator, RouteTotals
from ..solution import Iteration, Path


@dataclass(frozen=True)
class Step:
    routes: tuple[Path, ...]
    history: tuple[Iteration, ...]  # on the sample


class StepChecks:
    """Takes the steps in order of k, and scores them on other cores while the search goes on."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._under_way: deque[tuple[Sequence[Step], Callable[[], list[RouteTotals]]]] = deque()
        self._passed: list[tuple[Step, RouteTotals]] = []
        self._begun = 0

    def begin(self, steps: Sequence[Step], first_wanted: int) -> None:
        """Begin on the steps that are new. Routes get their trips counted from `first_wanted`."""
        if new := steps[self._begun :]:
            uncounted = first_wanted - 1 - self._begun
            totals = self._evaluator.begin([step.routes for step in new], uncounted)
            self._under_way.append((new, totals))
            self._begun = len(steps)

    def results(self, ks: range) -> list[tuple[Step, RouteTotals]]:
        """The step that stands at each k, with its trips counted."""
        while len(self._passed) < ks[-1]:
            self._finish_oldest()
        if rows := [k - 1 for k in ks if not self._passed[k - 1][1].is_counted]:
            steps = [self._passed[row][0] for row in rows]
            counts = self._evaluator.count(*(step.routes for step in steps))
            for row, step, totals in zip(rows, steps, counts, strict=True):
                self._passed[row] = step, totals
        return self._passed[ks[0] - 1 : ks[-1]]

    def _finish_oldest(self) -> None:
        steps, wait = self._under_way[0]
        passed = list(self._passed)  # so that Cancel leaves nothing half done
        for step, totals in zip(steps, wait(), strict=True):
            is_worse = passed and totals.objective_cm > passed[-1][1].objective_cm
            passed.append(self._added_only(passed[-1][0], step) if is_worse else (step, totals))
        self._passed = passed
        self._under_way.popleft()

    def _added_only(self, before: Step, misled: Step) -> tuple[Step, RouteTotals]:
        """For when the sample misled: adding a route and moving none cannot raise the objective."""
        kept = before.routes
        added = next((route for route in misled.routes[::-1] if route not in kept), kept[-1])
        step = Step((*kept, added), misled.history[:1])
        return step, self._evaluator.count(step.routes)[0]
