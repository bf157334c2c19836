"""Counting trips on roads."""

import numpy as np

from ..arrays import Array, Bools, Ints, Longs, Ragged
from ..compiled import kernel
from ..parallel.threads import map_chunks

_TRIPS_PER_CHUNK = 200_000


def trips_per_edge(paths: Ragged, rows: Array, edge_count: int) -> Longs:
    """How many of the trips in `rows` use each edge. A trip that comes back counts once."""
    picked = rows.astype(np.int64)

    def count(start: int, stop: int) -> Longs:
        counts, last_trip = np.zeros(edge_count, np.int64), np.full(edge_count, -1, np.int64)
        _count(paths.starts, paths.values, picked[start:stop], last_trip, counts)
        return counts

    return sum(map_chunks(count, len(picked), _TRIPS_PER_CHUNK), np.zeros(edge_count, np.int64))


def path_totals(paths: Ragged, per_edge: Array) -> Longs:
    """For each path, the sum of a whole number over its edges: with lengths, its length."""
    weights, totals = per_edge.astype(np.int32), np.empty(len(paths), np.int64)
    map_chunks(
        lambda start, stop: _add_up(
            paths.starts[start:], paths.values, weights, totals[start:stop]
        ),
        len(paths),
        _TRIPS_PER_CHUNK,
    )
    return totals


def trips_using(paths: Ragged, edges: Bools) -> Bools:
    return path_totals(paths, edges) > 0


@kernel
def _count(starts: Longs, edges: Ints, rows: Longs, last_trip: Longs, counts: Longs) -> None:
    for trip in rows:
        for position in range(starts[trip], starts[trip + 1]):
            edge = edges[position]
            counts[edge] += last_trip[edge] != trip
            last_trip[edge] = trip


@kernel
def _add_up(starts: Longs, edges: Ints, weights: Ints, totals: Longs) -> None:
    for trip in range(len(totals)):
        total = 0
        for position in range(starts[trip], starts[trip + 1]):
            total += weights[edges[position]]
        totals[trip] = total
