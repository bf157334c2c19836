"""Groups for one set of tracks. The API, the commands and the screens all get them here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...errors import InputError
from ...io.exports.tracks import write_tracks
from ...records import digest_of
from ...tracks.grouping import grid
from ...tracks.grouping.grid import Cell
from ...tracks.grouping.hierarchy import Hierarchy
from ...tracks.grouping.sample import sample_distances
from ...tracks.settings import TrackSettings
from ...tracks.tracks import Tracks
from ..cache import Cache, Recent, from_npz, to_npz

# Sliders stop only at these few values of w, but a URL or a script may ask for any.
_TREES_IN_MEMORY = 8


class TrackAnalysis:
    """One set of tracks under one choice of settings, for any w and alpha."""

    def __init__(
        self,
        tracks: Tracks,
        digest: str,
        settings: TrackSettings,
        cache: Cache,
        scheduler: str | None = None,
    ) -> None:
        self.tracks, self.settings = tracks, settings
        self.cache, self.key = cache, digest_of(digest, settings)
        self._scheduler = scheduler
        self._trees = Recent[Hierarchy](_TREES_IN_MEMORY)
        self._distances = Recent[tuple[Array, Array]](1)

    @cached_property
    def block_sizes(self) -> tuple[float, ...]:
        return grid.block_sizes(self.tracks)

    @cached_property
    def suggested_w(self) -> float:
        return grid.suggested_block_size(self.tracks)

    def known(self, w: float) -> Hierarchy | None:
        """The hierarchy for this w if it is in memory or cached, else None."""
        if tree := self._trees.known(w):
            return tree
        stored = self.cache.read((self.key, float(w)))
        return None if stored is None else self._trees.keep(w, Hierarchy(**from_npz(stored)))

    def hierarchy(self, w: float) -> Hierarchy:
        ((_, tree),) = self._hierarchies([w])
        return tree

    def cell(
        self, w: float | None = None, alpha: float | None = None, clusters: int | None = None
    ) -> Cell:
        """The groups for this w and alpha. What is not given is chosen from the data."""
        if alpha is not None and clusters is not None:
            raise InputError("Give either alpha or a number of clusters, not both.")
        w = self.suggested_w if w is None else w
        tree = self.hierarchy(w)
        if clusters is not None:
            groups, merges = tree.cut_into(clusters), tree.leaf_count - clusters
            return Cell(w, float(tree.alphas[merges - 1]) if merges else 0.0, groups)
        alpha = grid.suggested_alpha(tree, self.settings) if alpha is None else alpha
        return Cell(w, alpha, tree.cut(alpha))

    def grid(self) -> Iterator[Cell]:
        """Every cell, as it finishes; those of the suggested w first."""
        ws = sorted(self.block_sizes, key=lambda w: w != self.suggested_w)
        for w, tree in self._hierarchies(ws):
            yield from (Cell(w, alpha, tree.cut(alpha)) for alpha in grid.ALPHAS)

    def distances(self, w: float) -> tuple[Array, Array]:
        """The indices of a sample of the tracks, and the square matrix of their distances."""
        return self._distances.get(w, lambda: sample_distances(self.tracks, w, self.settings))

    def export(
        self,
        path: Path,
        cell: Cell,
        tracks: Sequence[int] | None,
        labels: Mapping[str, str],
        manifest: Mapping[str, object],
        format: str | None = None,
        sources: Mapping[str, str] | None = None,
    ) -> list[Path]:
        """Write the tracks with these indices, or with None all labelled tracks, and a manifest."""
        if tracks is None:
            tracks = self.tracks.ids.is_in(list(labels)).arg_true().to_list()
        rows = np.unique(tracks).astype(int)
        parameters = {"version": version("pathlens"), "w": cell.w, "alpha": cell.alpha}
        return write_tracks(
            path,
            self.tracks.take(rows),
            groups=cell.groups[rows],
            labels=labels,
            manifest={**manifest, **parameters, **asdict(self.settings)},
            format=format,
            sources=sources,
        )

    def _hierarchies(self, ws: list[float]) -> Iterator[tuple[float, Hierarchy]]:
        known = {w: tree for w in ws if (tree := self.known(w))}
        yield from known.items()
        missing = [w for w in ws if w not in known]
        for w, tree in grid.build_hierarchies(
            self.tracks, missing, self.settings, scheduler=self._scheduler
        ):
            self.cache.write((self.key, float(w)), to_npz(vars(tree)))
            yield w, self._trees.keep(w, tree)
