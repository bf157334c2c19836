"""Where a new route starts from."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import numpy as np

from ...arrays import Bools, Floats, Ints, Longs, Ragged
from ...roads.network import RoadNetwork
from ..assignment.ebd_index import FAR, IndexAssigner, InvertedIndex
from ..sampling.sample import Sample
from ..settings import RouteSettings
from .cpep import PathSearch
from .lloyd import Path
from .swaps import SwapTable

CANDIDATES = 2048  # more than the largest k, so that one is always left
JUDGES = 8192
# Paths are alike if their EBD is below this share of the longer. Lloyd's loop leads from one to
# the other, so trying both would waste a trial.
ALIKE = 0.4
REST = 6  # turns before a challenger, or one like it, is tried again


class Candidates:
    """Different paths to start a route from, cut or extended to an allowed length."""

    def __init__(
        self, network: RoadNetwork, sample: Sample, search: PathSearch, settings: RouteSettings
    ) -> None:
        def fitted(edges: Ints) -> Path:
            if search.lengths.holds(sample.slots.length_cm[edges].sum()):
                return tuple(edges.tolist())
            return search.fit(edges, sample.whole)

        # The last trips, since the judges come first and would favour their own.
        trips = list(
            network.connected_pieces(sample.paths.take(sample.distinct_rows[-CANDIDATES:]))
        )
        if settings.seeding == "greedy":
            trips = [*_trunks(trips, sample.encoded.trips_on, settings.seed), *trips]
        paths: dict[Path, None] = {}
        for path in filter(None, map(fitted, trips)):
            paths[path] = None
            if len(paths) == CANDIDATES:
                break
        self.paths = list(paths)
        self.encoded = sample.slots.encode(Ragged.of(self.paths))
        self.assigner = IndexAssigner(sample.slots, InvertedIndex.of(self.encoded))
        self._number = {path: number for number, path in enumerate(self.paths)}

    def free(self, routes: Sequence[Path]) -> Bools:
        free = np.ones(len(self.paths), bool)
        free[[self._number[route] for route in routes if route in self._number]] = False
        return free

    def alike(self, path: Path) -> Bools:
        overlaps = self.assigner.overlaps([path])
        return (overlaps.distances() < ALIKE * overlaps.longer()).ravel()


def _trunks(trips: Sequence[Ints], trips_on: Longs, seed: int) -> Iterator[Ints]:
    """Each trip without its quiet ends, which no good route has, cut to a random depth."""
    depths = np.random.default_rng(seed).random(len(trips))
    for edges, depth in zip(trips, depths, strict=True):
        traffic = trips_on[edges]
        (busy,) = (traffic >= depth * traffic.max()).nonzero()
        yield edges[busy[0] : busy[-1] + 1]


class Seeder(Protocol):
    def addition(self, routes: Sequence[Path]) -> Path:
        """A candidate that is none of `routes`."""

    def challengers(self, routes: Sequence[Path], count: int) -> list[Path]:
        """Up to `count` candidates, unlike each other, that might do better than some route."""


class RandomSeeder:
    """Any trip (§5.1)."""

    def __init__(self, sample: Sample, candidates: Candidates, seed: int) -> None:
        self._candidates, self._rng = candidates, np.random.default_rng(seed)

    def addition(self, routes: Sequence[Path]) -> Path:
        odds = self._odds(routes) * self._candidates.free(routes)
        return self._candidates.paths[self._rng.choice(len(odds), p=odds / odds.sum())]

    def challengers(self, routes: Sequence[Path], count: int) -> list[Path]:
        return []

    def _odds(self, routes: Sequence[Path]) -> Floats:
        return np.ones(len(self._candidates.paths))


class SpreadSeeder(RandomSeeder):
    """k-means++ for plain distances: a trip's odds are its EBD to the nearest route."""

    def _odds(self, routes: Sequence[Path]) -> Floats:
        return self._candidates.assigner(routes).distance + 1.0


class GreedySeeder:
    """Facility location: the candidate that lowers the objective of some judging trips most."""

    def __init__(self, sample: Sample, candidates: Candidates, seed: int) -> None:
        judges = sample.take(np.arange(min(JUDGES, len(sample))))
        self._candidates = candidates
        self._judges = IndexAssigner(sample.slots, judges.index)
        self._table = SwapTable.of(judges.encoded, candidates.encoded, sample.slots.length_cm)
        self._rest = np.zeros(len(candidates.paths), np.int64)  # turns until each may challenge

    def addition(self, routes: Sequence[Path]) -> Path:
        return self._candidates.paths[self._objectives(routes).argmin()]

    def challengers(self, routes: Sequence[Path], count: int) -> list[Path]:
        objectives, chosen = self._objectives(routes), list[Path]()
        self._rest -= 1
        for _ in range(count):
            objectives[self._rest > 0] = FAR
            if objectives[best := objectives.argmin()] < FAR:
                chosen.append(self._candidates.paths[best])
                self._rest[self._candidates.alike(chosen[-1])] = REST
        return chosen

    def _objectives(self, routes: Sequence[Path]) -> Ints:
        # For an addition, all the routes are as one that is each trip's nearest.
        nearest = self._table.rounded(self._judges(routes).distance)
        self._table.follow(nearest[None], np.arange(1))
        return np.where(self._candidates.free(routes), self._table.added(), FAR)


SEEDERS: dict[str, Callable[[Sample, Candidates, int], Seeder]] = {
    "greedy": GreedySeeder,
    "random": RandomSeeder,
    "k-means++": SpreadSeeder,
}
