"""The refinement step: a better route for each cluster, from its histograms."""

from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest

import numpy as np

from ...arrays import Array, Bools, Ints, Longs
from ...compiled import kernel
from ...roads.network import RoadNetwork
from ..assignment.histograms import ClusterHistograms, RunningHistograms
from ..assignment.members import Members
from ..lloyd import Assignment
from ..sampling.sample import Sample
from ..settings import RouteSettings
from ..solution import Path
from .cpep import LengthRange, PathSearch

# A cluster keeps its route until this share of its trips has changed: less seldom moves it.
TURNOVER = 0.08
SMALL_CLUSTER = 32  # CPEP seldom needs a member to start from, so only these are scanned for one
_WORTH_BOUNDING = 128  # members: for fewer, the scan's bounds cost more than they save
_MOST_REMEMBERED = 1024  # routes, with a bit for each trip
_NO_MEMBERS = np.empty(0, np.int64)


class RouteChooser:
    """Chooses one cluster's route, as `settings.refine` says."""

    def __init__(self, network: RoadNetwork, sample: Sample, settings: RouteSettings) -> None:
        self._network, self._sample, self._cpep = network, sample, settings.refine == "cpep"
        self.worth_scanning = SMALL_CLUSTER if self._cpep else len(sample)
        self.search = PathSearch(network, sample.uses, LengthRange.of(settings))
        self._allowed = self.search.lengths.holds(sample.encoded.length_cm)

    def choose(self, route: Path, cluster: ClusterHistograms, members: Array) -> Path:
        """Take the best of `route` and `members` (rows of the sample), then improve it by CPEP."""
        if cluster.shorter[-1, 0] == 0:  # no trips
            return route
        if len(members):
            route = self.best_member(route, cluster, members[self._allowed[members]])
        return self.search.improve(route, cluster) if self._cpep else route

    def best_member(self, route: Path, cluster: ClusterHistograms, members: Array) -> Path:
        """The histogram scan of §5.3.2, with the tighter of its two upper bounds."""
        trips = self._sample.encoded
        use_cm, length_cm = self._sample.uses.length_cm, trips.length_cm[members]
        excess, weight = cluster.excess(length_cm), cluster.shorter[-1, 1]
        if len(members) > _WORTH_BOUNDING:
            weight = np.minimum(self._weight[members], most_weight(cluster, use_cm, length_cm))
        best = _scan(
            trips.uses.starts, trips.uses.values, members, excess, excess - weight,
            self.search.cost(route, cluster), cluster.trips_on, use_cm,
        )  # fmt: skip
        if best < 0:
            return route
        if self._network.is_path(self._sample.paths[best]):
            return self._sample.path(best)
        return self.best_member(route, cluster, members[self._is_connected[members]])

    @cached_property
    def _is_connected(self) -> Bools:
        paths = self._sample.paths
        pieces = self._network.connected_pieces(paths)
        return np.asarray(np.diff(pieces.starts.searchsorted(paths.starts)) == 1)

    @cached_property
    def _weight(self) -> Longs:
        """UB1 (Eq. 14) for each trip: no cluster is busier than all the trips together."""
        trips = self._sample.encoded
        weights = (trips.trips_on * self._sample.uses.length_cm)[trips.uses.values]
        return np.add.reduceat(weights, trips.uses.starts[:-1])


def most_weight(cluster: ClusterHistograms, use_cm: Ints, length_cm: Ints) -> Longs:
    """UB2 (Eq. 15) in metres: Σ EH(e) if a path of that length had only the busiest roads."""
    used = np.flatnonzero(cluster.trips_on)
    used = used[np.argsort(-cluster.trips_on[used])]
    cm = np.r_[0, use_cm[used]].astype(np.int64)
    weight = np.cumsum(cm * np.r_[0, cluster.trips_on[used]])
    return np.asarray(np.interp(length_cm, np.cumsum(cm), weight) + 1, np.int64)


class Refiner:
    """Refines the routes of the sample's clusters, skipping those that have hardly changed."""

    def __init__(self, chooser: RouteChooser, sample: Sample, pinned: int) -> None:
        self._chooser, self._pinned, self._members = chooser, pinned, Members(len(sample))
        self._histograms = RunningHistograms(sample.countable, len(sample.uses))
        self._routes: list[Path] = []
        self._chosen_for: dict[Path, Longs] = {}  # each route's members, in case it comes back

    def __call__(
        self, routes: Sequence[Path], assignment: Assignment, turnover: float = TURNOVER
    ) -> list[Path]:
        self._recall(routes)
        now, then = self._members.now, self._members.then
        sizes, moved = self._members.follow(assignment.nearest, len(routes))
        for row in (moved > turnover * sizes).nonzero()[0].tolist():
            if row >= self._pinned:
                scan = sizes[row] <= self._chooser.worth_scanning
                members = (assignment.nearest == row).nonzero()[0] if scan else _NO_MEMBERS
                cluster = self._histograms.of(row, now[row])
                route = self._routes[row] = self._chooser.choose(routes[row], cluster, members)
                then[row] = self._chosen_for[route] = now[row].copy()
        return self._routes.copy()

    def _recall(self, routes: Sequence[Path]) -> None:
        """Look up the members of the routes that have come back since the last call."""
        self._members.make_room(len(routes))
        for row, (route, before) in enumerate(zip_longest(routes, self._routes[: len(routes)])):
            if route is not before:
                self._members.then[row] = self._chosen_for.get(route, 0)
        self._routes = list(routes)
        if len(self._chosen_for) > _MOST_REMEMBERED:
            self._chosen_for.clear()


@kernel
def _scan(
    starts: Longs,
    uses: Array,
    members: Longs,
    excess: Longs,
    bound: Longs,
    least: int,
    trips_on: Ints,
    use_cm: Ints,
) -> int:
    """The member whose cost (Eq. 12) is lowest and below `least`, or -1."""
    best = -1
    for member in range(len(members)):
        if bound[member] >= least:
            continue
        trip, cost = members[member], excess[member]
        for at in range(np.uint64(starts[trip]), np.uint64(starts[trip + 1])):
            cost -= np.int64(trips_on[uses[at]]) * use_cm[uses[at]]
        if cost < least:
            best, least = trip, cost
    return best
