"""Which tracks are alike: a graph that joins each sampled track to its nearest by HMM distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from ...arrays import Array, Floats, Ints
from ..grouping.grid import suggested_block_size
from ..grouping.sample import SAMPLE_SIZE, TrackSample
from ..grouping.squares import nearest_columns
from ..hmm.sequences import ends_of
from ..settings import TrackSettings
from ..tracks import Tracks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The ends weigh half what they do in grouping, so a track that was found late keeps its label.
SETTINGS = TrackSettings(weights=(6, 2, 2, 1))
# A small set has few tracks on each path, so it gets fewer: so many times the root of its size.
_NEIGHBOURS, _NEIGHBOURS_PER_ROOT = 20, 1.2
# A track's furthest neighbour weighs exp(-_FALL) of its nearest.
_FALL = 6.0
# What is left of a link that only one of its two tracks makes. Such links bridge separate paths.
_ONE_SIDED = 0.1
# Distances have no unit. Beyond this one, links fade out in any scene, however few its tracks.
_FAR = 3.0
_WEAKEST_LINK = 1e-5


@dataclass(frozen=True, eq=False)
class TrackGraph:
    """The nodes are the different tracks, or a sample of them. Only arrays, so it can be stored."""

    tracks: Ints  # the track that stands for each node
    square: Array  # the distances between the nodes
    ends: Floats  # (nodes, 2, 2): where each starts and ends, as shares of the scene
    nodes: Ints  # of each track: its own node or, outside the sample, the nearest
    outside: Ints  # the tracks outside the sample
    outside_neighbours: Ints  # for each of those, some nodes, nearest first
    outside_distances: Array

    @classmethod
    def of(cls, tracks: Tracks, size: int = SAMPLE_SIZE) -> Self:
        sample = TrackSample.of(tracks, SETTINGS, size)
        metric = sample.metric(suggested_block_size(tracks))
        neighbours, distances = sample.nearest_to_rest(metric)
        nodes = np.empty(len(sample.paths), np.int32)
        nodes[sample.picked], nodes[sample.rest] = np.arange(len(sample.picked)), neighbours[:, 0]
        outside = np.flatnonzero(np.isin(sample.which, sample.rest)).astype(np.int32)
        rows = np.searchsorted(sample.rest, sample.which[outside])
        firsts = np.unique(sample.which, return_index=True)[1][sample.picked].astype(np.int32)
        return cls(
            firsts,
            metric.square(),
            ends_of(sample.paths.take(sample.picked)),
            nodes[sample.which],
            outside,
            neighbours[rows],
            distances[rows],
        )

    def __len__(self) -> int:
        return len(self.tracks)

    @cached_property
    def sizes(self) -> Array:
        """How many tracks each node stands for."""
        return np.bincount(self.nodes, minlength=len(self))

    @cached_property
    def neighbours(self) -> Array:
        """Of each node, nearest first. A node that is alone is its own neighbour."""
        others = self.square + np.diag(np.full(len(self), np.inf, np.float32))
        count = min(_NEIGHBOURS, round(_NEIGHBOURS_PER_ROOT * len(self) ** 0.5), len(self) - 1)
        return nearest_columns(others, max(count, 1))

    @cached_property
    def distances(self) -> Floats:
        """From each node to its `neighbours`."""
        return np.take_along_axis(self.square, self.neighbours, axis=1).astype(np.float64)

    @cached_property
    def links(self) -> "csr_array":
        """The symmetric weights between nodes. Those of one node add up to about 1, or less."""
        chosen = self._weights(self.neighbours, self.distances)
        mutual = chosen.multiply(chosen.T).sqrt()
        links: csr_array = (
            _ONE_SIDED * (chosen + chosen.T) / 2 + (1 - _ONE_SIDED) * mutual
        ).tocsr()
        links.data[links.data < _WEAKEST_LINK] = 0
        links.eliminate_zeros()
        return links

    def between_ends(self, rows: Array, columns: Array) -> Floats:
        """The distance between two nodes' starts, plus that between their ends."""
        return np.asarray(np.add(*self._start_and_end_distances(rows, columns)))

    def between_further_ends(self, rows: Array, columns: Array) -> Floats:
        """The distance between two nodes' starts or that between their ends, whichever is more."""
        return np.asarray(np.maximum(*self._start_and_end_distances(rows, columns)))

    def to_tracks(self, values: Floats) -> Floats:
        """A row for each track from a row for each node. Outside the sample, a weighted mean."""
        rows = values[self.nodes]
        rows[self.outside] = self._outside_weights @ values
        return rows

    def nearest(self, rank: int = 0) -> tuple[Array, Floats]:
        """For each track, its nearest other node, or a later one, and its distance to that."""
        inner, outer = (
            min(rank, n.shape[1] - 1) for n in (self.neighbours, self.outside_neighbours)
        )
        nodes, distances = self.neighbours[self.nodes, inner], self.distances[self.nodes, inner]
        nodes[self.outside] = self.outside_neighbours[:, outer]
        distances[self.outside] = self.outside_distances[:, outer]
        return nodes, distances

    def _start_and_end_distances(self, rows: Array, columns: Array) -> tuple[Floats, Floats]:
        from scipy.spatial.distance import cdist

        starts, ends = (cdist(self.ends[rows, end], self.ends[columns, end]) for end in (0, 1))
        return starts, ends

    @cached_property
    def _outside_weights(self) -> "csr_array":
        return self._weights(self.outside_neighbours, self.outside_distances.astype(np.float64))

    def _weights(self, neighbours: Array, distances: Floats) -> "csr_array":
        from scipy.sparse import csr_array

        beyond = distances - distances[:, :1]
        weights = np.exp(-_FALL * beyond / (beyond[:, -1:] + 1e-3))
        weights /= weights.sum(axis=1, keepdims=True)
        weights *= np.exp(-np.square(np.maximum(distances - _FAR, 0)))
        starts = np.arange(len(weights) + 1) * weights.shape[1]
        return csr_array((weights.ravel(), neighbours.flatten(), starts), (len(weights), len(self)))
