"""How badly each track fits the group that it is in."""

import numpy as np

from ...arrays import Array, Floats
from ...parallel.threads import map_chunks

# More than one, so that two strays in a group do not vouch for each other.
_NEIGHBOURS = 3
_TRACKS_PER_CHUNK = 4096


def misfit(profiles: Array, groups: Array) -> Floats:
    """From 0 to 1: a·a / (a·a + b·mean(a)), where a is a track's distance to its nearest tracks in
    its group, and b to its nearest in any group.

    It is high for a track that is unlike its group, and higher if it is like another. Neighbours
    suit a group merged from several paths, which a centre would not. A track alone scores 0.
    """
    inside = np.zeros(len(groups))
    order = np.argsort(groups, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        inside[members] = _distance_to_neighbours(profiles[members])
    whole = inside**2 + _distance_to_neighbours(profiles) * inside.mean()
    return np.asarray(inside**2 / np.where(whole > 0, whole, 1))


def _distance_to_neighbours(profiles: Array) -> Floats:
    from scipy.spatial import KDTree

    if len(profiles) < 2:
        return np.zeros(len(profiles))
    tree = KDTree(profiles)
    ranks = list(range(2, min(len(profiles), _NEIGHBOURS + 1) + 1))  # the first is the track itself

    def work(start: int, stop: int) -> Floats:
        return np.asarray(np.mean(tree.query(profiles[start:stop], ranks)[0], axis=1))

    return np.concatenate(map_chunks(work, len(profiles), _TRACKS_PER_CHUNK))
