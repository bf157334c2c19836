"""Frequent edges: the paper's form of TRACLUS on a road network (§7.3.1).

The network is already the partition into segments, and grouping keeps the edges that more trips
use than the average edge. Here the kept edges are also joined into paths, to compare as routes.
"""

import numpy as np

from ...arrays import Bools, Ints, Longs, Ragged
from ...progress import report
from ...roads.network import RoadNetwork
from ..settings import RouteSettings
from ..solution import Path, TooFewRoutesError
from .found import BaselineRoutes


def frequent_edges(
    network: RoadNetwork, trips: Ragged, k: int, settings: RouteSettings
) -> BaselineRoutes:
    """Find the k paths of frequent edges with most travel. If too few, go on to rarer edges."""
    uses = np.bincount(trips.values, minlength=len(network))
    paths: list[Path] = []
    while len(paths) < k and uses.any():
        frequent = uses >= uses[uses > 0].mean()
        joined = _join_edges(network, uses, frequent.copy())
        travel = uses * network.length_cm
        paths += sorted(joined, key=lambda path: -travel[list(path)].sum())
        uses[frequent] = 0
    if len(paths) < k:
        raise TooFewRoutesError(
            f"The roads in use join into only {len(paths):,} paths of frequent edges, "
            f"so k cannot be {k:,}."
        )
    return BaselineRoutes(tuple(paths[:k]), (), len(trips))


def _join_edges(network: RoadNetwork, uses: Longs, free: Bools) -> list[Path]:
    """Join the `free` edges into paths, following the busiest both ways, to no junction twice."""

    def follow(edge: int, joining: Ragged, far_end: Ints, visited: set[int]) -> list[int]:
        taken = []
        while onward := [
            other
            for other in joining[far_end[edge]].tolist()
            if free[other] and far_end[other] not in visited
        ]:
            edge = max(onward, key=lambda other: uses[other])
            taken.append(edge)
            visited.add(far_end[edge])
        return taken

    joined = []
    for edge in np.argsort(-uses, kind="stable")[: free.sum()].tolist():
        if free[edge]:
            report("Joining frequent edges")
            visited = {network.tail[edge], network.head[edge]}
            ahead = follow(edge, network.out_edges, network.head, visited)
            behind = follow(edge, network.in_edges, network.tail, visited)
            joined.append((*behind[::-1], edge, *ahead))
            free[list(joined[-1])] = False
    return joined
