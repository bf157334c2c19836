"""The graph of mended tracks, from that of the tracks before the latest mends.

A mend changes a track or two, so the distances among the others are kept. So are the scene and the
sample, and a mend does not stir the suggestions for tracks that are nothing like it.
"""

import numpy as np
import polars as pl

from ...arrays import Array, Ragged
from ..grouping.grid import suggested_block_size
from ..grouping.sample import SAMPLE_SIZE, TrackSample
from ..hmm.sequences import ends_of
from ..scene import Scene, distinct
from ..tracks import Tracks
from .graph import SETTINGS, TrackGraph

# After so many mends the graph is made anew, which bounds the work that each one takes.
MENDS_PER_GRAPH = 64
# Where the graph is of a sample, a mended track is only placed beside it, which costs far less.
_MENDED_SHARE = 1 / 16


def mends_per_graph(tracks: int) -> int:
    return int(tracks * _MENDED_SHARE) if tracks > SAMPLE_SIZE else MENDS_PER_GRAPH


def is_mendable(original: Tracks, tracks: Tracks) -> bool:
    """Whether few enough tracks have changed to build on the graph of the original ones."""
    changed = np.count_nonzero(_indices_now(original, tracks) < 0)
    most = 2 * mends_per_graph(len(original))  # a join changes two
    return bool(changed <= min(most, len(original) // 2))


def mended_graph(graph: TrackGraph, original: Tracks, tracks: Tracks) -> TrackGraph:
    """Each track that has changed becomes a node, and so does the twin of a node that has gone.

    If some tracks lie outside the sample, these join them instead.
    """
    now = _indices_now(original, tracks)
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
    added, joining = (joining, joining[:0]) if len(outside) else (joining[:0], joining)
    fresh, which = distinct(scene.paths(tracks.take(joining)))
    nodes[joining] = len(kept) + which
    firsts = now[graph.tracks[kept]]
    paths = Ragged.join([scene.paths(tracks.take(firsts)), fresh])
    firsts = np.r_[firsts, joining[np.unique(which, return_index=True)[1]]].astype(np.int32)
    sample = TrackSample.whole(SETTINGS, scene, paths)
    metric = sample.metric(suggested_block_size(original))
    square = _bordered(graph.square[kept][:, kept], sample.distances_from(fresh, metric))

    outside, more_rows = np.r_[outside, added].astype(np.int32), ((0, len(added)), (0, 0))
    neighbours = renumbered[graph.outside_neighbours[stays_outside]]
    neighbours = np.pad(neighbours, more_rows, constant_values=-1)
    distances = np.pad(graph.outside_distances[stays_outside], more_rows)
    bereft = (neighbours < 0).any(axis=1)
    placed = sample.nearest_to(scene.paths(tracks.take(outside[bereft])), metric)
    neighbours[bereft], distances[bereft] = placed
    nodes[outside] = neighbours[:, 0]
    return TrackGraph(firsts, square, ends_of(paths), nodes, outside, neighbours, distances)


def _indices_now(original: Tracks, tracks: Tracks) -> Array:
    """Of each original track, or -1 if it has gone or has other rows."""
    before, now = _summaries(original), _summaries(tracks).with_row_index()
    found = before.join(now, before.columns, "left", maintain_order="left")["index"]
    return found.cast(pl.Int32).fill_null(-1).to_numpy()


def _summaries(tracks: Tracks) -> pl.DataFrame:
    points = tracks.points
    x, y = np.add.reduceat(points.values, points.starts[:-1]).T
    return pl.DataFrame({"id": tracks.ids, "size": points.sizes, "x": x, "y": y})


def _bordered(inner: Array, last_rows: Array) -> Array:
    """The symmetric matrix that begins with `inner`, and has zeros on its diagonal."""
    square = np.pad(inner, (0, len(last_rows)))
    square[len(inner) :], square[:, len(inner) :] = last_rows, last_rows.T
    np.fill_diagonal(square, 0)
    return square
