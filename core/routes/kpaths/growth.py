"""k = 1, 2, … as one chain, so that a single k is the very point of an elbow that never rises.

Link k is link k − 1 with a route added and improved on the sample. Its objective on all the trips,
F(k), is never above F(k − 1). The result at k is link k refined once more on the histograms of all
the trips, and is kept only if its objective lies between F(k) and F(k + 1).
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...parallel.threads import core_reserved
from ...progress import report
from ...roads.network import CM_PER_M, RoadNetwork
from ..assignment.ebd_index import IndexAssigner
from ..results import scaled_history, solution_of
from ..sampling.drawing import Census
from ..sampling.evaluation import Detail, Tally
from ..settings import RouteSettings
from ..solution import Iteration, Solution
from .histograms import Cluster
from .lloyd import Path
from .refinement import RouteChooser
from .search import Search

# Shares of a long search at which the links so far are checked. The first check indexes the trips.
# Each starts its overlaps afresh, so there are few.
CHECKED_AT = (0, 0.45, 0.75)
LONG_SEARCH = 10  # links


@dataclass(frozen=True)
class Link:
    routes: tuple[Path, ...]
    history: tuple[Iteration, ...]  # on the sample


class Chain:
    def __init__(self, network: RoadNetwork, census: Census, settings: RouteSettings) -> None:
        self._network, self._settings = network, settings
        self._sample, self._surveyor = census.sample, census.surveyor
        self._search: Search | None = None
        self._found: list[Link] = []  # by the search
        self._links: list[Link] = []  # those checked on all the trips
        self._objectives: list[int] = []
        self._members = IndexAssigner(self._sample.slots, self._sample.index)

    def reach(self, k: int) -> int:
        """Search as far as k. Returns less if no different route is left to add."""
        # The search keeps one core busy, so the others check its links in the meantime. Whatever
        # fails there is done again, and raised, by `solve`.
        first, count = len(self._found), k - len(self._found)
        checks = {first + int(share * count) for share in CHECKED_AT if count >= LONG_SEARCH}
        with ThreadPoolExecutor(1) as checker, core_reserved() if checks else nullcontext():
            while (found := len(self._found)) < k:
                report("Finding routes", found, k)
                if not self._grow():
                    return found
                if found in checks:
                    checker.submit(self._check, found + 1, range(0))
        return k

    def _grow(self) -> bool:
        search, self._search = self._search, None  # one that is stopped in mid-step is of no use
        if search is None:
            search = Search(self._network, self._sample, self._settings)
            for routes in [self._settings.pinned, *(link.routes for link in self._found)][:-1]:
                search.grow(routes)
        routes = self._found[-1].routes if self._found else self._settings.pinned
        if grows := search.can_grow(routes):
            fit = search.grow(routes)
            self._found.append(Link(fit.routes, fit.history))
        self._search = search
        return grows

    def solve(self, ks: range) -> list[Solution]:
        tallies = self._check(self.reach(ks[-1] + 1), ks)
        refined = [self._refined(self._links[k - 1].routes, tallies[k]) for k in ks]
        pairs = [(self._links[k - 1].routes, routes) for k, routes in zip(ks, refined, strict=True)]
        counts = self._surveyor.survey(
            [(routes, Detail.COUNTS) for pair in pairs for routes in pair]
        )
        return [
            self._result(k, tallies[k], routes, tally)
            for k, routes, tally in zip(ks, refined, counts[1::2], strict=True)
        ]

    def _check(self, last: int, wanted: range) -> dict[int, Tally]:
        """Measure the links up to `last` on all the trips. Returns the `wanted` histograms."""
        known = len(self._links)
        ks = [k for k in range(1, last + 1) if k > known or k in wanted]
        links = [*self._links, *self._found[known:last]]
        details = {k: Detail.HISTOGRAMS if k in wanted else Detail.OBJECTIVE for k in ks}
        surveyed = self._surveyor.survey([(links[k - 1].routes, details[k]) for k in ks])
        tallies = dict(zip(ks, surveyed, strict=True))
        for k in range(known + 1, last + 1):
            link = links[k - 1]
            if self._links and tallies[k].objective_cm > self._objectives[-1]:
                # The sample misled. Adding a route and moving none cannot raise the objective.
                kept = self._links[-1].routes
                added = next((route for route in link.routes[::-1] if route not in kept), kept[-1])
                link = Link((*kept, added), link.history[:1])
                (tallies[k],) = self._surveyor.survey([(link.routes, details[k])])
            self._links.append(link)
            self._objectives.append(tallies[k].objective_cm)
        return tallies

    @cached_property
    def _chooser(self) -> RouteChooser:
        return RouteChooser(self._network, self._sample, self._settings, self._surveyor.trips_on())

    def _refined(self, routes: Sequence[Path], tally: Tally) -> list[Path]:
        histograms = tally.histograms(len(self._sample.slots))
        nearest = self._members(routes).nearest
        refined = list(routes)
        for row in range(len(self._settings.pinned), len(routes)):
            cluster = Cluster.of(histograms, row, self._sample.bins)
            refined[row] = self._chooser.choose(
                routes[row], cluster, np.flatnonzero(nearest == row)
            )
        return refined

    def _result(self, k: int, before: Tally, refined: Sequence[Path], after: Tally) -> Solution:
        link, pinned = self._links[k - 1], len(self._settings.pinned)
        history = scaled_history(link.history, before)
        floor = self._objectives[k] if k < len(self._objectives) else 0
        if not floor <= after.objective_cm < before.objective_cm:
            return solution_of(self._network, link.routes, before, pinned, history)
        history.append(Iteration(after.objective_cm / CM_PER_M, after.moved))
        return solution_of(self._network, refined, after, pinned, history)
