"""A 64-bit number for each trip: equal for equal paths, and near for trips with near ends.

Trips taken at even steps of this order are a stratified sample. It finds routes as good as a plain
random sample of twice the size would.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Longs, Ragged
from ...compiled import kernel
from ...roads.network import RoadNetwork
from ..assignment.edge_uses import unsigned

_HALVINGS = 5  # of the map each way, for the cells that trips start and end in
_CELL_BITS = 4 * _HALVINGS  # the highest of a fingerprint; the rest are a hash of the path
_JUNCTIONS_TO_DIVIDE = 2048


@dataclass(frozen=True, eq=False)
class Fingerprinter:
    cells: Array  # of each edge: its column and row, interleaved in bits 0 and 1 of every four
    seed: int

    @classmethod
    def of(cls, network: RoadNetwork, seed: int) -> Self:
        """Divide the map into columns and rows that have about as many junctions each."""
        junctions, shares = network.junctions, np.arange(1, 2**_HALVINGS) / 2**_HALVINGS
        borders = np.quantile(junctions[:: len(junctions) // _JUNCTIONS_TO_DIVIDE + 1], shares, 0)
        # A number's binary digits, read as hexadecimal, lie four bits apart.
        spaced = np.array([int(f"{number:b}", 16) for number in range(2**_HALVINGS)], np.uint32)
        x, y = (spaced[borders[:, way].searchsorted(junctions[:, way])] for way in range(2))
        return cls((x | y << 1)[network.tail], seed)

    def __call__(self, trips: Ragged) -> Array:
        rng = np.random.default_rng(self.seed)
        keys = rng.integers(2**64, size=len(self.cells), dtype=np.uint64)
        order = rng.integers(2**_CELL_BITS, dtype=np.uint64)  # each seed has its order of the cells
        fingerprints, starts = np.empty(len(trips), np.uint64), trips.starts.astype(np.int64)
        _fingerprint(starts, unsigned(trips.values), keys, self.cells, order, fingerprints)
        return fingerprints


@kernel
def _fingerprint(
    starts: Longs, edges: Array, keys: Array, cells: Array, order: np.uint64, fingerprints: Array
) -> None:
    for trip in range(len(fingerprints)):
        start, stop, mixed = np.uint64(starts[trip]), np.uint64(starts[trip + 1]), np.uint64(0)
        for at in range(start, stop):
            mixed = ((mixed << np.uint64(5)) | (mixed >> np.uint64(59))) + keys[edges[at]]
        ends = order
        if start < stop:
            ends ^= cells[edges[start]] | cells[edges[stop - np.uint64(1)]] << np.uint32(2)
        fingerprints[trip] = ends << np.uint64(64 - _CELL_BITS) | mixed >> np.uint64(_CELL_BITS)
