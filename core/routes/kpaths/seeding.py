"""Seeding: choosing the path that a new route starts from."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from ...arrays import Bools, Floats, Ints, Longs, Ragged, starts_of
from ...roads.network import RoadNetwork
from ..assignment.ebd_index import FAR, IndexAssigner, InvertedIndex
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
            stretches = _busy_stretches(trips, sample.encoded.trips_on, settings.seed)
            trips = Ragged.join([stretches, trips])
        lengths_cm = np.add.reduceat(sample.uses.length_cm[trips.values], trips.starts[:-1])
        paths: dict[Path, None] = {}
        for edges, is_allowed in zip(trips, search.lengths.holds(lengths_cm), strict=True):
            if path := tuple(edges.tolist()) if is_allowed else search.fit(edges, sample.whole):
                paths[path] = None
            if len(paths) == CANDIDATES:
                break
        self.paths = list(paths)
        self.index = InvertedIndex.of(sample.uses.encode(Ragged.of(self.paths)))
        self.assigner = IndexAssigner(sample.uses, self.index)
        self._number = {path: number for number, path in enumerate(self.paths)}

    def free(self, routes: Sequence[Path]) -> Bools:
        """Mark the candidates that are not among `routes`."""
        free = np.ones(len(self.paths), bool)
        free[[self._number[route] for route in routes if route in self._number]] = False
        return free

    def alike(self, path: Path) -> Bools:
        """Mark the candidates that are much like `path`."""
        overlaps = self.assigner.overlaps([path])
        return (overlaps.distances() < ALIKE * overlaps.longer()).ravel()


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
    def addition(self, routes: Sequence[Path]) -> Path:
        """Choose a candidate that is not among `routes`."""

    def extra_routes(self, routes: Sequence[Path], count: int) -> list[Path]:
        """Choose up to `count` candidates, unlike each other, that might beat some route."""


class RandomSeeder:
    """Chooses any trip, at random (§5.1)."""

    def __init__(self, sample: Sample, candidates: Candidates, seed: int) -> None:
        self._candidates, self._rng = candidates, np.random.default_rng(seed)

    def addition(self, routes: Sequence[Path]) -> Path:
        odds = self._odds(routes) * self._candidates.free(routes)
        return self._candidates.paths[self._rng.choice(len(odds), p=odds / odds.sum())]

    def extra_routes(self, routes: Sequence[Path], count: int) -> list[Path]:
        return []

    def _odds(self, routes: Sequence[Path]) -> Floats:
        return np.ones(len(self._candidates.paths))


class SpreadSeeder(RandomSeeder):
    """k-means++ for plain distances: a trip's odds are its EBD to the nearest route."""

    def _odds(self, routes: Sequence[Path]) -> Floats:
        return self._candidates.assigner(routes).distance + 1.0


class GreedySeeder:
    """Chooses the candidate that lowers the objective most, on the first `SCORING_TRIPS`."""

    def __init__(self, sample: Sample, candidates: Candidates, seed: int) -> None:
        scoring = sample.first(max(SCORING_TRIPS, len(sample) // 4))
        self._candidates = candidates
        self._scoring = IndexAssigner(sample.uses, scoring.index)
        self._table = AdditionTable(scoring.encoded, candidates.index, sample.uses.length_cm)
        self._wait = np.zeros(len(candidates.paths), np.int64)  # trials until each is tried

    def addition(self, routes: Sequence[Path]) -> Path:
        return self._candidates.paths[self._objectives(routes).argmin()]

    def extra_routes(self, routes: Sequence[Path], count: int) -> list[Path]:
        objectives, chosen = self._objectives(routes), list[Path]()
        self._wait -= 1
        for _ in range(count):
            objectives[self._wait > 0] = FAR
            if objectives[best := objectives.argmin()] < FAR:
                chosen.append(self._candidates.paths[best])
                self._wait[self._candidates.alike(chosen[-1])] = WAIT_TRIALS
        return chosen

    def _objectives(self, routes: Sequence[Path]) -> Ints:
        objectives = self._table.added(self._scoring(routes).distance)
        return np.where(self._candidates.free(routes), objectives, FAR)


SEEDERS: dict[str, Callable[[Sample, Candidates, int], Seeder]] = {
    "greedy": GreedySeeder,
    "random": RandomSeeder,
    "k-means++": SpreadSeeder,
}
