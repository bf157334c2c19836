"""The tracks that are compared pair by pair, and how any other track finds the nearest of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Ints, Ragged
from ...parallel.threads import map_chunks, map_threads, thread_count
from ..hmm.sequences import profiles
from ..scene import GRAIN, Scene, distinct
from ..settings import TrackSettings
from ..tracks import Tracks
from .distances import Metric, Term, shared_terms

# Time and memory grow with the square of this.
SAMPLE_SIZE = 3000
# This share of the sample goes to paths that a random draw missed, in so many rounds.
_RARE_SHARE, _RARE_ROUNDS = 0.2, 6
# A track outside the sample is scored against this many sampled ones with the closest profiles.
_SHORTLIST = 16
_PATHS_PER_CHUNK = 1024
_PATHS_AGAINST_ALL = 32  # to a chunk, when each is measured against the whole sample


@dataclass(frozen=True, eq=False)
class Shortlisted:
    """Some paths outside the sample, each with the sampled paths that may be nearest to it."""

    paths: Ragged
    shortlists: Array  # for each, the sampled paths with the closest profiles
    shared: dict[str, Array]  # its distances to those, by shared term


@dataclass(frozen=True, eq=False)
class TrackSample:
    """The sampled tracks, with the terms of their distance that every block size shares."""

    settings: TrackSettings
    scene: Scene
    paths: Ragged  # the different paths of all the tracks
    which: Ints  # the path of each track
    profiles: Array  # of each path
    picked: Array  # the sampled paths, which become the leaves
    shared: dict[str, Term]

    @classmethod
    def of(cls, tracks: Tracks, settings: TrackSettings, size: int = SAMPLE_SIZE) -> Self:
        scene = Scene.of(tracks)
        paths, which = distinct(scene.paths(tracks))
        outlines = profiles(paths)
        picked = draw_sample(outlines, size, settings.seed)
        shared = shared_terms(paths.take(picked), settings)
        return cls(settings, scene, paths, which, outlines, picked, shared)

    @classmethod
    def whole(cls, settings: TrackSettings, scene: Scene, paths: Ragged) -> Self:
        """The sample of all these paths, in their order."""
        each, shared = np.arange(len(paths), dtype=np.int32), shared_terms(paths, settings)
        return cls(settings, scene, paths, each, profiles(paths), each, shared)

    def metric(self, w: float) -> Metric:
        return Metric(self.paths.take(self.picked), self.scene.block(w), self.settings, self.shared)

    def leaves(self, metric: Metric) -> Ints:
        """For each track, its own place in the sample or that of the nearest sampled track."""
        leaves = np.empty(len(self.paths), np.int32)
        leaves[self.picked] = np.arange(len(self.picked))
        leaves[self.rest] = self.nearest_to_rest(metric)[0][:, 0]
        return leaves[self.which]

    def nearest_to_rest(self, metric: Metric) -> tuple[Array, Array]:
        """For each path of `rest`, some sampled paths, nearest first, and its distances to them."""
        return _nearest(metric, self._rest_shortlisted)

    def nearest_to(self, paths: Ragged, metric: Metric) -> tuple[Array, Array]:
        """The same for any other paths."""
        return _nearest(metric, self.shortlisted(paths, profiles(paths)) if len(paths) else [])

    def distances_from(self, paths: Ragged, metric: Metric) -> Array:
        """A row for each of these paths, and a column for each sampled one."""
        distances = np.empty((len(paths), len(self.picked)), np.float32)

        def measure(start: int, stop: int) -> None:
            everyone = np.tile(np.arange(len(self.picked)), (stop - start, 1))
            distances[start:stop] = metric.to_known(paths.slice(start, stop), everyone, {})

        map_chunks(measure, len(paths), _PATHS_AGAINST_ALL, "Comparing tracks")
        return distances

    def shortlisted(self, paths: Ragged, outlines: Array) -> list[Shortlisted]:
        """Shortlist sampled paths for each path, by its profile in `outlines`."""
        if not len(paths):
            return []
        from scipy.spatial import KDTree

        tree = KDTree(self.profiles[self.picked])
        ranks = list(range(1, min(_SHORTLIST, len(self.picked)) + 1))

        def chunk(start: int, stop: int) -> Shortlisted:
            some = paths.slice(start, stop)
            lists = np.asarray(tree.query(outlines[start:stop], ranks)[1])
            shared = {name: term.to_known(some, lists) for name, term in self.shared.items()}
            return Shortlisted(some, lists, shared)

        return map_chunks(chunk, len(paths), _PATHS_PER_CHUNK, "Shortlisting tracks")

    @cached_property
    def rest(self) -> Array:
        """The paths outside the sample."""
        return np.setdiff1d(np.arange(len(self.paths)), self.picked)

    @cached_property
    def _rest_shortlisted(self) -> list[Shortlisted]:
        return self.shortlisted(self.paths.take(self.rest), self.profiles[self.rest])


def draw_sample(outlines: Array, size: int, seed: int) -> Array:
    """The indices of `size` paths, given all their profiles, in ascending order.

    Most are drawn evenly. The others are drawn by the fourth power of their distance from those
    drawn before, so a path that few tracks take is sampled, and stray tracks do not crowd it out.
    """
    if len(outlines) <= size:
        return np.arange(len(outlines))
    from scipy.spatial import KDTree

    rng = np.random.default_rng(seed)
    per_round = math.ceil(size * _RARE_SHARE / _RARE_ROUNDS)
    latest = rng.permutation(len(outlines))[: max(size - per_round * _RARE_ROUNDS, 1)]
    picked, gaps = latest, np.full(len(outlines), np.inf)
    while len(picked) < size:
        gaps = np.minimum(gaps, KDTree(outlines[latest]).query(outlines, workers=thread_count())[0])
        chances = (gaps + GRAIN) ** 4
        chances[picked] = 0
        count = min(per_round, size - len(picked))
        latest = rng.choice(len(outlines), count, replace=False, p=chances / chances.sum())
        picked = np.concatenate([picked, latest])
    return np.sort(picked)


def _nearest(metric: Metric, chunks: Sequence[Shortlisted]) -> tuple[Array, Array]:
    """For each of the paths: its shortlist, nearest first, and its distances to those."""
    if not chunks:
        return np.empty((0, 1), np.int32), np.empty((0, 1), np.float32)

    def measure(chunk: Shortlisted) -> Array:
        return metric.to_known(chunk.paths, chunk.shortlists, chunk.shared)

    apart = np.concatenate(map_threads(measure, chunks, "Placing tracks"))
    shortlists = np.concatenate([chunk.shortlists for chunk in chunks], dtype=np.int32)
    order = apart.argsort(axis=1, kind="stable")
    return np.take_along_axis(shortlists, order, axis=1), np.take_along_axis(apart, order, axis=1)


def place_tracks(
    new: Tracks, known: Tracks, groups: ArrayLike, w: float, settings: TrackSettings
) -> Array:
    """The group of each new track: that of the nearest of the known tracks, which have `groups`."""
    sample = TrackSample.of(known, settings)
    paths = sample.scene.paths(replace(new, from_side=known.is_seen_from_side))
    leaves = sample.nearest_to(paths, sample.metric(w))[0][:, 0]
    _, track_of_path = np.unique(sample.which, return_index=True)
    return np.asarray(groups)[track_of_path[sample.picked[leaves]]]


def sample_distances(
    tracks: Tracks, w: float, settings: TrackSettings, most: int = 1000
) -> tuple[Array, Array]:
    """The indices of at most `most` different tracks, and the square matrix of their distances."""
    sample = TrackSample.of(tracks, settings, most)
    _, track_of_path = np.unique(sample.which, return_index=True)
    return track_of_path[sample.picked], sample.metric(w).square().astype(np.float64)
