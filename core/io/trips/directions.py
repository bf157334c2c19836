"""Which way a trip went along roads whose two directions have one id."""

import numpy as np

from ...arrays import Array, Ints, Longs, Ragged, starts_of
from ...compiled import kernel
from ...errors import InputError
from ...parallel.threads import map_chunks
from ...roads.network import RoadNetwork

_MOST_EDGES_PER_ID = 63  # the bits of a mask
_TRIPS_AT_A_TIME = 20_000


def choose_directions(network: RoadNetwork, code_of_edge: Array, trips: Ragged) -> None:
    """Replace the codes in `trips` by edges of those codes, connected wherever that can be."""
    counts = np.bincount(code_of_edge)
    edges = np.argsort(code_of_edge, kind="stable").astype(np.int32)
    first = starts_of(counts)
    if counts.max() > _MOST_EDGES_PER_ID:
        crowded = network.edge_ids[int(edges[first[counts.argmax()]])]
        raise InputError(
            f"{counts.max()} edges of the network have the id {crowded}, so ids do not say "
            "where a trip went. Name another id column with --network-column id=NAME."
        )
    tail, head = network.tail[edges], network.head[edges]

    def work(start: int, stop: int) -> None:
        part = trips.slice(start, stop)
        reached = np.zeros(len(part.values), np.int64)
        _connect(part.starts, part.values, first, tail, head, reached)
        part.values[:] = edges[part.values]

    map_chunks(work, len(trips), _TRIPS_AT_A_TIME)


@kernel
def _connect(
    starts: Longs, path: Ints, first: Longs, tail: Ints, head: Ints, reached: Longs
) -> None:
    """Code c stands for the candidates `first[c]` to `first[c + 1]`.

    Forwards, `reached` gets a bit for each candidate that a connected path arrives at, and all
    bits where none does. Backwards, each code becomes a reached candidate that leads to the next.
    """
    for trip in range(len(starts) - 1):
        for at in range(starts[trip], starts[trip + 1]):
            here = first[path[at]]
            if at > starts[trip]:
                before = first[path[at - 1]]
                for a in range(first[path[at - 1] + 1] - before):
                    for b in range(first[path[at] + 1] - here):
                        if reached[at - 1] >> a & 1 and head[before + a] == tail[here + b]:
                            reached[at] |= 1 << b
            if reached[at] == 0:
                reached[at] = -1
        onward = -1
        for at in range(starts[trip + 1] - 1, starts[trip] - 1, -1):
            here, chosen = first[path[at]], -1
            for b in range(first[path[at] + 1] - here):
                if reached[at] >> b & 1 and (
                    chosen < 0 or head[here + b] == onward != head[chosen]
                ):
                    chosen = here + b
            path[at], onward = chosen, tail[chosen]
