"""Seeding: choosing the path that a new route starts from."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Longs, Ragged, starts_of
from ...roads.network import RoadNetwork
from ..assignment.ebd_index import FAR, IndexAssigner, InvertedIndex
from ..assignment.edge_uses import edges_of
from ..sampling.sample import Sample
from ..settings import RouteSettings
from ..solution import Path
from .cpep import PathSearch
from .swaps import AdditionTable

CANDIDATES = 2048  # more than the largest k, so that one is always left
SCORING_TRIPS = 4096  # or a quarter of the sample, if that is more
# Paths are alike if their EBD is below this share of the longer. Lloyd's loop leads from one to
# the other, so trying both would waste a trial.
ALIKE = 0.4
WAIT_TRIALS = 6  # trials before an extra route, or one like it, is tried again


class Candidates:
    """Different paths to start a route from, cut or extended to an allowed length."""

    def __init__(
        self, network: RoadNetwork, sample: Sample, search: PathSearch, settings: RouteSettings
    ) -> None:
        # The last trips, since the scoring trips come first and would favour their own.
        trips = network.connected_pieces(sample.paths.take(sample.distinct_rows[-CANDIDATES:]))
        if settings.seeding == "greedy":
            trips_on = sample.encoded.trips_on[sample.uses.first_use]
            stretches = _busy_stretches(trips, trips_on, settings.seed)
            trips = Ragged.join([stretches, trips])
        lengths_cm = np.add.reduceat(sample.uses.edge_cm[trips.values], trips.starts[:-1])
        rows: dict[bytes, Ints] = {}
        for edges, is_allowed in zip(trips, search.lengths.holds(lengths_cm), strict=True):
            fitted = edges if is_allowed else np.array(search.fit(edges, sample.whole), edges.dtype)
            if len(fitted):
                rows[fitted.tobytes()] = fitted
            if len(rows) == CANDIDATES:
                break
        self._paths = Ragged.of(rows.values())
        self._number = {edges: number for number, edges in enumerate(rows)}
        self.index = InvertedIndex.of(sample.uses.encode(self._paths))
        self.assigner = IndexAssigner(sample.uses, self.index)
        self._alike: dict[int, Bools] = {}

    def __len__(self) -> int:
        return len(self._paths)

    def __getitem__(self, number: int) -> Path:
        return tuple(self._paths[number].tolist())

    def free(self, routes: Sequence[Path]) -> Bools:
        """Mark the candidates that are not among `routes`."""
        free = np.ones(len(self) + 1, bool)
        free[[self._number.get(edges_of(route)[0].tobytes(), -1) for route in routes]] = False
        return free[:-1]

    def alike(self, number: int) -> Bools:
        """Mark the candidates that are much like this one."""
        if number not in self._alike:
            overlaps = self.assigner.overlaps([self[number]])
            self._alike[number] = (overlaps.distances() < ALIKE * overlaps.longer()).ravel()
        return self._alike[number]


def _busy_stretches(trips: Ragged, trips_on: Longs, seed: int) -> Ragged:
    """Cut off each trip's quiet ends, which no good route has, at a random level of traffic."""
    traffic, firsts, owners = trips_on[trips.values], trips.starts[:-1], trips.owners
    level = np.random.default_rng(seed).random(len(trips)) * np.maximum.reduceat(traffic, firsts)
    busy = np.flatnonzero(traffic >= level[owners])
    begin, end = busy[busy.searchsorted(firsts)], busy[busy.searchsorted(trips.starts[1:]) - 1] + 1
    place = np.arange(len(traffic))
    is_kept = (begin[owners] <= place) & (place < end[owners])
    return Ragged(starts_of(end - begin), trips.values[is_kept])


class Seeder(Protocol):
    """`distance` is the EBD from each trip of the sample to the nearest of the `routes`."""

    def addition(self, routes: Sequence[Path], distance: Array) -> Path:
        """Choose a candidate that is not among `routes`."""

    def extra_routes(self, routes: Sequence[Path], distance: Array, count: int) -> list[Path]:
        """Choose up to `count` candidates, unlike each other, that might beat some route."""


class RandomSeeder:
    """Chooses any trip, at random (§5.1)."""

    def __init__(self, sample: Sample, candidates: Candidates, seed: int) -> None:
        self._candidates, self._rng = candidates, np.random.default_rng(seed)

    def addition(self, routes: Sequence[Path], distance: Array) -> Path:
        odds = self._odds(routes) * self._candidates.free(routes)
        return self._candidates[self._rng.choice(len(odds), p=odds / odds.sum())]

    def extra_routes(self, routes: Sequence[Path], distance: Array, count: int) -> list[Path]:
        return []

    def _odds(self, routes: Sequence[Path]) -> Floats:
        return np.ones(len(self._candidates))


class SpreadSeeder(RandomSeeder):
    """k-means++ for plain distances: a trip's odds are its EBD to the nearest route."""

    def _odds(self, routes: Sequence[Path]) -> Floats:
        return self._candidates.assigner(routes).distance + 1.0


class GreedySeeder:
    """Chooses the candidate that lowers the objective most, on the first `SCORING_TRIPS`."""

    def __init__(self, sample: Sample, candidates: Candidates, seed: int) -> None:
        scoring = sample.first(max(SCORING_TRIPS, len(sample) // 4))
        self._candidates = candidates
        self._table = AdditionTable(scoring.encoded, candidates.index, sample.uses.length_cm)
        self._wait = np.zeros(len(candidates), np.int64)  # trials until each is tried

    def addition(self, routes: Sequence[Path], distance: Array) -> Path:
        return self._candidates[self._best(self._table.added(distance), routes)]

    def extra_routes(self, routes: Sequence[Path], distance: Array, count: int) -> list[Path]:
        objectives, chosen = self._table.added(distance), list[Path]()
        self._wait -= 1
        for _ in range(count):
            objectives[self._wait > 0] = FAR
            if objectives[best := self._best(objectives, routes)] < FAR:
                chosen.append(self._candidates[best])
                self._wait[self._candidates.alike(best)] = WAIT_TRIALS
        return chosen

    def _best(self, objectives: Ints, routes: Sequence[Path]) -> int:
        """The best candidate that is no route yet. One that is gains nothing, so is seldom met."""
        if self._candidates[int(objectives.argmin())] in routes:
            objectives[~self._candidates.free(routes)] = FAR
        return int(objectives.argmin())


SEEDERS: dict[str, Callable[[Sample, Candidates, int], Seeder]] = {
    "greedy": GreedySeeder,
    "random": RandomSeeder,
    "k-means++": SpreadSeeder,
}
