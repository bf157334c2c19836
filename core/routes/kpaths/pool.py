"""Routes that the search has refined, kept so that they can be swapped back in."""

from collections.abc import Sequence

import numpy as np

from ..assignment.ebd_index import FAR, Overlaps
from ..sampling.sample import Sample
from ..solution import Path
from .swaps import SwapTable


class RoutePool:
    """Holds `size` routes besides the pinned. New ones replace those least worth swapping in."""

    def __init__(self, sample: Sample, size: int, pinned: int) -> None:
        size, self._pinned = size + pinned, pinned
        self._table = SwapTable(sample.encoded.length_cm, size)
        self._distances = np.zeros((size, len(sample)), np.int16)
        self._paths: list[Path] = [()] * size
        self._best_swap = np.full(size, FAR)  # the objective that it gave; FAR for a vacant place

    def add(self, routes: Sequence[Path], overlaps: Overlaps) -> None:
        """Put the routes in the pool, given the sample's overlaps with them."""
        if new := {route: row for row, route in enumerate(routes) if route not in self._paths}:
            wanted = np.array([path in routes for path in self._paths])
            places = np.lexsort((-self._best_swap, wanted))[: len(new)]
            distances = self._table.rounded(overlaps.distances(list(new.values())))
            self._table.put(places, distances)
            self._distances[places], self._best_swap[places] = distances, 0
            for place, route in zip(places, new, strict=True):
                self._paths[place] = route

    def improve(self, routes: Sequence[Path]) -> list[Path]:
        """From these routes of the pool, make the best swap while one lowers the objective."""
        chosen = np.array([self._paths.index(route) for route in routes])
        while True:
            objective = self._table.follow(self._distances, chosen)
            swapped = self._table.swapped()[self._pinned : len(chosen)]
            swapped[:, self._best_swap == FAR] = FAR
            self._best_swap = swapped.min(axis=0)
            if swapped.min() >= objective:
                return [self._paths[place] for place in chosen]
            row, place = divmod(int(swapped.argmin()), len(self._paths))
            chosen[self._pinned + row] = place
