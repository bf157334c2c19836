"""How one set of routes differs from another, and the numbers that carry over between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from ..errors import InputError
from ..roads.network import RoadNetwork
from .names import pair_up, shared_share
from .solution import Route, Solution

# With less than half its road left, a route is better shown as dropped and another as new.
_STILL_THE_ROUTE_SHARE = 0.5
_HIGHEST_NUMBER = 99_999


@dataclass(frozen=True)
class Change:
    before: Route | None
    after: Route | None
    shared: float  # of the longer one's length

    @property
    def kind(self) -> Literal["same", "rerouted", "new", "dropped"]:
        if self.before and self.after:
            return "same" if self.before.edges == self.after.edges else "rerouted"
        return "new" if self.after else "dropped"


def changes_between(network: RoadNetwork, before: Solution, after: Solution) -> list[Change]:
    """A change for each route of `after`, in its order, then one for each route that is gone."""
    old, new = ([route.edges for route in solution.routes] for solution in (before, after))
    was = pair_up(network, new, old, _STILL_THE_ROUTE_SHARE)
    kept = [
        Change(before.routes[was[i]], route, shared_share(network, old[was[i]], new[i]))
        if i in was
        else Change(None, route, 0)
        for i, route in enumerate(after.routes)
    ]
    gone = [route for i, route in enumerate(before.routes) if i not in was.values()]
    return kept + [Change(route, None, 0) for route in gone]


def numbers_kept(
    network: RoadNetwork, before: Solution, after: Solution, *, fill_gaps: bool = False
) -> tuple[int, ...]:
    """For each row of `after`, the number that its route had `before`, or else a new one.

    With `fill_gaps`, new routes take the numbers of those that are gone.
    """
    changes = changes_between(network, before, after)
    kept = {one.after.row: one.before.key + 1 for one in changes if one.before and one.after}
    first = 1 if fill_gaps else max(route.key for route in before.routes) + 2
    free = (number for number in count(first) if number not in kept.values())
    return tuple(kept.get(row) or next(free) for row in range(len(after.routes)))


def renumbered(solution: Solution, numbers: Sequence[int]) -> Solution:
    """Give each row its number. Rows beyond the list, as at a larger k, count on from it."""
    if not numbers:
        return solution
    if len(set(numbers)) < len(numbers) or not 1 <= min(numbers) <= max(numbers) <= _HIGHEST_NUMBER:
        raise InputError(f"Route numbers must all differ, and run from 1 to {_HIGHEST_NUMBER:,}.")
    keys = [number - 1 for number in numbers]
    keys += range(max(numbers), max(numbers) + len(solution.routes))
    routes = (replace(route, key=keys[route.row], found_as=route.row) for route in solution.routes)
    return replace(solution, routes=tuple(routes))
