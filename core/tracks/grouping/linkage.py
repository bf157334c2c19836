"""From a square matrix of distances to a tree of merges, each with the alpha that allows it."""

from collections import deque
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from ...arrays import Array, Floats, Ints
from .squares import filled_by_rows, nearest_columns

# A small set has few tracks on each path, and more neighbours would pull its paths together.
_SHIFT_NEIGHBOURS, _TRACKS_PER_NEIGHBOUR = 10, 25
# The share of each squared distance that is kept, so that tracks moved to one spot stay apart.
_UNSHIFTED = 0.1
# Condition 2 compares a merge with this many before it.
_RECENT_MERGES = 10
# Distances below this share of the mean are rounding errors between equal sequences.
_NEGLIGIBLE = 1e-4


@dataclass(frozen=True, eq=False)
class Tree:
    merges: Ints  # row i joins two nodes into node `leaves + i`
    alphas: Floats  # the least alpha at which each merge is made; never falls


def smoothed_ward(distances: Array) -> Tree:
    """Ward's linkage after one step of mean shift. A merge is made if it costs at most alpha.

    The default distances have no unit, so one alpha means the same in every scene.
    """
    return Tree(*_agglomerate(mean_shift(distances), "ward"))


def mean_shift(distances: Array) -> Array:
    """The distances after each track moves to the weighted mean of its nearest neighbours.

    That opens the gaps between paths, where Ward's greedy merges would go wrong. One bandwidth
    serves all tracks, so a track that is far from every other stays where it is. For weights A and
    squared distances S, means i and j are G[i, j] - (G[i, i] + G[j, j]) / 2 apart, squared,
    where G = A·S·Aᵀ.
    """
    from scipy.sparse import csr_array

    squares = np.square(distances, dtype=np.float32)
    size = len(squares)
    others = min(_SHIFT_NEIGHBOURS, 1 + size // _TRACKS_PER_NEIGHBOUR, size - 1)
    count = others + 1  # a track is its own nearest
    columns = nearest_columns(squares, count)
    near = np.take_along_axis(squares, columns, axis=1).astype(np.float64)
    weights = np.exp(-near / (np.median(near[:, -1]) + 1e-12))
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(size + 1) * count
    average = csr_array((weights.ravel(), columns.ravel(), starts), squares.shape)
    precise, shifted = squares.astype(np.float64), np.empty(squares.shape)
    filled_by_rows(shifted.T, lambda rows: np.asarray(average @ (average[rows] @ precise).T).T)
    within = shifted.diagonal() / 2

    def apart(rows: slice) -> Array:
        between = np.maximum(shifted[rows] - within - within[rows, None], 0)
        return np.asarray(np.sqrt(between + _UNSHIFTED * squares[rows]))

    return filled_by_rows(shifted, apart)


def conditional_complete(distances: Array) -> Tree:
    """Complete linkage that stops at the first merge to break a condition of section 3.2.

    Each condition bounds a ratio by f = alpha / (0.01·iteration + 1) (Eq. 11), so a merge needs
    alpha ≥ ratio·(0.01·iteration + 1). Merges of equal tracks are free and are not counted: they
    would make both means 0 and forbid every later merge.
    """
    merges, _ = _agglomerate(distances, "complete")
    sizes, within = _mean_distances_within(distances, merges)
    negligible = _NEGLIGIBLE * distances.mean()
    standing: dict[int, float] = {}  # the mean distance within each group that has one
    increases: deque[float] = deque(maxlen=_RECENT_MERGES)
    needed, iteration = np.zeros(len(merges)), 0
    for step, pair in enumerate(merges):
        node = len(distances) + step
        if within[node] <= negligible:
            continue
        increase = max(within[node] - within[pair] @ sizes[pair] / sizes[node], negligible)
        if iteration:
            ratio = max(within[node] / fmean(standing.values()), increase / fmean(increases))
            needed[step] = ratio * (0.01 * iteration + 1)
        for part in pair:
            standing.pop(part, None)
        standing[node] = within[node]
        increases.append(increase)
        iteration += 1
    return Tree(merges, np.maximum.accumulate(needed))


def _agglomerate(distances: Array, preset: Literal["ward", "complete"]) -> tuple[Ints, Floats]:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if len(distances) < 2:
        return np.empty((0, 2), np.int32), np.empty(0)
    table = linkage(squareform(distances, checks=False), preset)
    return table[:, :2].astype(np.int32), table[:, 2]


def _mean_distances_within(distances: Array, merges: Ints) -> tuple[Floats, Floats]:
    """For each node, its number of leaves and the mean distance between two of them."""
    members = [[leaf] for leaf in range(len(distances))]
    totals = [0.0] * len(distances)
    for left, right in merges:
        across = distances[np.ix_(members[left], members[right])].sum(dtype=np.float64)
        totals.append(totals[left] + totals[right] + across)
        members.append(members[left] + members[right])
    sizes = np.array([len(leaves) for leaves in members], float)
    return sizes, totals / np.maximum(sizes * (sizes - 1) / 2, 1)
