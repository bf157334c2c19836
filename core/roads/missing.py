"""Roads that the map may lack: from each dead end to the junctions that lie just ahead of it.

Maps leave out closed streets and bus lanes, and lines drawn by hand often stop short of a junction.
"""

import numpy as np

from ..arrays import Floats, Ints
from .network import RoadNetwork
from .search.candidates import SegmentGrid

LONGEST_M = 200.0
LEAST_COSINE = 0.8  # of the angle between the dead end and the missing road
MOST_JUNCTIONS = 3  # for each dead end: the nearest may well be another dead end
_NEAREST_ROADS = 24


def missing_roads(network: RoadNetwork, reverse: Ints, grid: SegmentGrid) -> Ints:
    """A row for each, with the nodes at its two ends. `reverse` is that of each edge."""
    nodes, headings = _dead_ends(network, reverse)
    places = network.flat_nodes[nodes]
    near = grid.near(places, np.full(len(nodes), LONGEST_M), _NEAREST_ROADS)
    roads = near.values["edge"]
    pairs = np.tile(near.owners, 2), np.r_[network.tail[roads], network.head[roads]]
    shape = len(nodes), network.node_count
    end, junction = np.unravel_index(np.unique(np.ravel_multi_index(pairs, shape)), shape)

    move = network.flat_nodes[junction] - places[end]
    metres, along = np.hypot(*move.T), (move * headings[end]).sum(axis=1)
    is_ahead = along > LEAST_COSINE * metres * np.hypot(*headings.T)[end]
    found = np.flatnonzero(is_ahead & (metres <= LONGEST_M))
    found = found[np.lexsort((metres[found], end[found]))]
    found = found[np.arange(len(found)) - np.searchsorted(end[found], end[found]) < MOST_JUNCTIONS]
    return np.unique(np.sort(np.c_[nodes[end[found]], junction[found]]), axis=0).astype(np.int32)


def _dead_ends(network: RoadNetwork, reverse: Ints) -> tuple[Ints, Floats]:
    """The nodes that only one road meets, and the direction in which it arrives at each."""
    lines, roads = network.flat_lines, np.flatnonzero(reverse < np.arange(len(network)))
    nodes = np.r_[network.tail[roads], network.head[roads]]
    first, last = lines.starts[roads], lines.starts[roads + 1] - 1
    is_dead = np.bincount(nodes)[nodes] == 1
    end, before = np.r_[first, last][is_dead], np.r_[first + 1, last - 1][is_dead]
    return nodes[is_dead], lines.values[end] - lines.values[before]
