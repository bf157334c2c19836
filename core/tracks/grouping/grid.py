"""The grid of block sizes and alphas that the analyst picks from, and the cell to suggest."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Ints
from ...errors import InputError
from ...parallel.dask import connect, result_of
from ..scene import Scene
from ..settings import TrackSettings
from ..tracks import Tracks
from .hierarchy import Hierarchy, grow
from .presets import PRESET_STEPS
from .sample import TrackSample

# The paper's 5, 10, 20, 40 and 100 pixels, as shares of a picture 640 pixels wide.
_BLOCKS = (1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 6.4)
_SUGGESTED_BLOCK = 1 / 32
ALPHAS = (5.0, 10.0, 20.0, 35.0)
ALPHA_RANGE = (1.0, 100.0)
_MANY_GROUPS = 200  # enough for one sitting


@dataclass(frozen=True, eq=False)
class Cell:
    w: float
    alpha: float
    groups: Ints  # the group of each track

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1

    def members(self, groups: Sequence[int] | None = None) -> list[int]:
        """The indices of the tracks in these groups, or in any."""
        wanted = range(self.group_count) if groups is None else groups
        if unknown := [group for group in wanted if not 0 <= group < self.group_count]:
            last = self.group_count - 1
            raise InputError(f"There is no group {unknown[0]}. Choose from 0 to {last}.")
        members: list[int] = np.flatnonzero(np.isin(self.groups, wanted)).tolist()
        return members


def block_sizes(tracks: Tracks) -> tuple[float, ...]:
    """The grid's values of w, in the tracks' own units."""
    size = Scene.of(tracks).size
    return tuple(size * share for share in _BLOCKS)


def suggested_block_size(tracks: Tracks) -> float:
    """Return the one of `block_sizes` to start from."""
    return Scene.of(tracks).size * _SUGGESTED_BLOCK


def suggested_alpha(hierarchy: Hierarchy, settings: TrackSettings) -> float:
    """The preset's usual alpha. The default's is raised a little if its groups are very many, and
    always stays below the first merge of opposite directions."""
    preset = PRESET_STEPS[settings.preset]
    alpha = preset.suggested_alpha
    if preset.most_alpha is None:
        return alpha
    if hierarchy.leaf_count > _MANY_GROUPS:
        enough = (math.floor(hierarchy.alphas[-_MANY_GROUPS] * 100) + 1) / 100
        alpha = min(max(alpha, enough), preset.most_alpha)
    pure = (math.ceil(hierarchy.least_mixed_alpha(alpha) * 100) - 1) / 100
    return max(min(alpha, pure), ALPHA_RANGE[0])


def build_hierarchies(
    tracks: Tracks, ws: Sequence[float], settings: TrackSettings, *, scheduler: str | None = None
) -> Iterator[tuple[float, Hierarchy]]:
    """Yield each block size with its hierarchy, in the order given."""
    if ws and scheduler:
        yield from _build_on_dask(tracks, ws, settings, scheduler)
    elif ws:
        sample = TrackSample.of(tracks, settings)
        yield from ((w, grow(sample, w)) for w in ws)


def _build_on_dask(
    tracks: Tracks, ws: Sequence[float], settings: TrackSettings, scheduler: str
) -> Iterator[tuple[float, Hierarchy]]:
    bare = Tracks(tracks.rows.select("track_id", "frame", "x", "y"))
    with connect(scheduler) as client:
        sample = client.submit(_compared_sample, bare, settings, pure=False)
        tasks = [client.submit(grow, sample, w, priority=-place) for place, w in enumerate(ws)]
        for done, (w, task) in enumerate(zip(ws, tasks, strict=True)):
            yield w, result_of(task, "Clustering on the workers", done, len(ws))


def _compared_sample(tracks: Tracks, settings: TrackSettings) -> TrackSample:
    """With the distances that all block sizes share, so that no worker measures them again."""
    sample = TrackSample.of(tracks, settings)
    for term in sample.shared.values():
        _ = term.square
    return sample


def most_different(cells: Sequence[Cell], count: int) -> list[Cell]:
    """Choose `count` cells whose groups differ most from each other, in the order given.

    The first pick is the most typical cell, and each later one is the furthest from all before it.
    """
    if count >= len(cells):
        return list(cells)
    apart = np.zeros((len(cells), len(cells)))
    for a, b in combinations(range(len(cells)), 2):
        apart[a, b] = apart[b, a] = _variation_of_information(cells[a].groups, cells[b].groups)
    picked = [int(apart.sum(axis=1).argmin())]
    while len(picked) < count:
        gaps = apart[picked].min(axis=0)
        gaps[picked] = -1
        picked.append(int(gaps.argmax()))
    return [cells[index] for index in sorted(picked[:count])]


def mislabelled(groups: ArrayLike, labels: Array | Sequence[object]) -> int:
    """How many tracks are wrong when each group takes the label of its majority.

    A track whose label is None is not counted.
    """
    pairs = zip(np.asarray(groups).tolist(), np.asarray(labels, object), strict=True)
    counts = Counter(pair for pair in pairs if pair[1] is not None)
    majorities = {group: size for (group, _), size in reversed(counts.most_common())}
    return counts.total() - sum(majorities.values())


def _variation_of_information(a: Ints, b: Ints) -> float:
    """Meilă's distance between two groupings: 2·H(a, b) - H(a) - H(b)."""
    return 2 * _entropy(a.astype(np.int64) * len(b) + b) - _entropy(a) - _entropy(b)


def _entropy(names: Array) -> float:
    shares = np.unique(names, return_counts=True)[1] / len(names)
    return float(-np.sum(shares * np.log(shares)))
