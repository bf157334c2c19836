"""A grouping's typical tracks, likely mistakes and validity indices."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, starts_of
from ...quality import indices
from ...quality.indices import Validity
from ...tracks.grouping.grid import Cell
from .analysis import TrackAnalysis


def typical_tracks(analysis: TrackAnalysis, cell: Cell) -> Array:
    """For each group, the track nearest to its mean route and speed."""
    profiles, sizes = analysis.hierarchy(cell.w).profiles, np.bincount(cell.groups)
    means = np.stack([np.bincount(cell.groups, column) / sizes for column in profiles.T], axis=1)
    gaps = np.linalg.norm(profiles - means[cell.groups], axis=1)
    nearest_first: Array = np.lexsort((gaps, cell.groups))
    return nearest_first[starts_of(sizes)[:-1]]


def likely_mistakes(
    analysis: TrackAnalysis, cell: Cell, labels: Sequence[str | None], most: int
) -> Array:
    """The tracks that fit worst, worst first.

    A labelled track is held against the others with its label, so it leaves the list once it is put
    right. Any other is held against its group.
    """
    numbers = {label: cell.group_count + n for n, label in enumerate(dict.fromkeys(labels))}
    is_labelled = [label is not None for label in labels]
    kinds = np.where(is_labelled, [numbers[label] for label in labels], cell.groups)
    misfit = analysis.hierarchy(cell.w).misfit(kinds)
    worst = np.argsort(-misfit, kind="stable")[:most]
    return worst[misfit[worst] > 0]


def validity(analysis: TrackAnalysis, cell: Cell) -> Validity:
    sample, distances = analysis.distances(cell.w)
    return Validity(indices.validity(distances, cell.groups[sample]), len(sample))
