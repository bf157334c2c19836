"""The graph of mended tracks, from that of the tracks as their files had them.

A mend changes a track or two, so the distances among the others are kept. So are the scene and the
sample, and a mend does not stir the suggestions for tracks that are nothing like it.
"""

from collections.abc import Collection

import numpy as np

from ...arrays import Array, Ragged
from ..grouping.grid import suggested_block_size
from ..grouping.sample import SAMPLE_SIZE, TrackSample
from ..hmm.sequences import ends_of
from ..scene import Scene, distinct
from ..tracks import Tracks
from .graph import SETTINGS, TrackGraph

# Past this many touched tracks for each node, a new graph takes no longer.
_MOST_TOUCHED = 1 / 6


def is_worth_mending(original: Tracks, touched: Collection[str]) -> bool:
    return len(touched) <= _MOST_TOUCHED * min(len(original), SAMPLE_SIZE)


def mended_graph(
    graph: TrackGraph, original: Tracks, tracks: Tracks, touched: Collection[str]
) -> TrackGraph:
    """`graph` is of the `original` tracks, from which only those with `touched` ids differ.

    Each touched track becomes a node, and so does the twin of a node that has gone.
    """
    now = _indices_now(original, tracks, touched)
    kept = np.flatnonzero(now[graph.tracks] >= 0)
    if not len(kept):
        return TrackGraph.of(tracks)
    renumbered, nodes = np.full(len(graph), -1, np.int32), np.full(len(tracks), -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    nodes[now[now >= 0]] = renumbered[graph.nodes[now >= 0]]
    stays_outside = now[graph.outside] >= 0
    outside = now[graph.outside[stays_outside]]

    scene = Scene.of(original)
    joining = np.setdiff1d(np.flatnonzero(nodes < 0), outside)
    fresh, which = distinct(scene.paths(tracks.take(joining)))
    nodes[joining] = len(kept) + which
    firsts = now[graph.tracks[kept]]
    paths = Ragged.join([scene.paths(tracks.take(firsts)), fresh])
    firsts = np.r_[firsts, joining[np.unique(which, return_index=True)[1]]].astype(np.int32)
    sample = TrackSample.whole(SETTINGS, scene, paths)
    metric = sample.metric(suggested_block_size(original))
    square = _bordered(graph.square[kept][:, kept], sample.distances_from(fresh, metric))

    neighbours = renumbered[graph.outside_neighbours[stays_outside]]
    distances = graph.outside_distances[stays_outside]
    bereft = (neighbours < 0).any(axis=1)
    placed = sample.nearest_to(scene.paths(tracks.take(outside[bereft])), metric)
    neighbours[bereft], distances[bereft] = placed
    nodes[outside] = neighbours[:, 0]
    return TrackGraph(firsts, square, ends_of(paths), nodes, outside, neighbours, distances)


def _indices_now(original: Tracks, tracks: Tracks, touched: Collection[str]) -> Array:
    """Of each original track, or -1 if it was touched. Mends keep the order of the others."""
    before, same = (np.flatnonzero(~each.ids.is_in(list(touched))) for each in (original, tracks))
    now = np.full(len(original), -1, np.int32)
    now[before] = same
    return now


def _bordered(inner: Array, last_rows: Array) -> Array:
    """The symmetric matrix that begins with `inner`, and has zeros on its diagonal."""
    square = np.pad(inner, (0, len(last_rows)))
    square[len(inner) :], square[:, len(inner) :] = last_rows, last_rows.T
    np.fill_diagonal(square, 0)
    return square
