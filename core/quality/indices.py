"""The seven validity indices of the k-paths paper (its Table 7), from distances alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Floats, starts_of


@dataclass(frozen=True)
class Validity:
    values: dict[str, float | None]  # by `Index.name`; None where an index is not defined
    sample_size: int


class _Clusters:
    """The sums that the indices share. Labels that no member has are left out."""

    def __init__(
        self, distances: Floats, labels: Array, to_centre: Floats | None, between: Floats | None
    ) -> None:
        used, self.label, self.sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.n, self.k = len(labels), len(used)
        order, starts = np.argsort(self.label, kind="stable"), starts_of(self.sizes)
        members = np.split(order, starts[1:-1])
        self.sums = np.empty((self.n, self.k))  # from each member to all those of each cluster
        self.diameter, self.separation = 0.0, np.inf
        for cluster, rows in enumerate(members):
            block, inside = distances[rows], self.label == cluster
            self.sums[:, cluster] = block.sum(axis=0)
            self.diameter = max(self.diameter, block[:, inside].max())
            self.separation = block.min(axis=0)[~inside].min(initial=self.separation)
        self.own_sums = self.sums[np.arange(self.n), self.label]
        if to_centre is None or between is None:
            medoids = [rows[self.own_sums[rows].argmin()] for rows in members]
            self.to_centre, self.between = distances[:, medoids], distances[medoids][:, medoids]
        else:
            self.to_centre, self.between = to_centre[:, used], between[used][:, used]

    @cached_property
    def to_own_centre(self) -> Floats:
        return self.to_centre[np.arange(self.n), self.label]

    @cached_property
    def variance(self) -> float:
        return float(np.sum(self.to_own_centre**2) / (self.n - self.k))


def _average_distance(c: _Clusters) -> float:
    return float(c.own_sums.sum() / np.sum(c.sizes * (c.sizes - 1)))


def _silhouette(c: _Clusters) -> float:
    """The mean of (b − a) / max(a, b), where a member alone in its cluster counts as 0."""
    own = c.own_sums / (c.sizes[c.label] - 1)
    other = np.where(c.label[:, None] == np.arange(c.k), np.inf, c.sums / c.sizes).min(axis=1)
    return float(np.nan_to_num((other - own) / np.maximum(own, other)).mean())


def _calinski_harabasz(c: _Clusters) -> float:
    """Spread between clusters over spread within them, about the medoid of all the data.

    The paper's Table 7 has the degrees of freedom upside down.
    """
    from_middle = c.to_centre[c.sums.sum(axis=1).argmin()]
    return float(np.sum(c.sizes * from_middle**2) / (c.k - 1) / c.variance)


def _davies_bouldin(c: _Clusters) -> float:
    spread = np.bincount(c.label, c.to_own_centre) / c.sizes
    likeness = np.add.outer(spread, spread) / c.between
    np.fill_diagonal(likeness, 0)
    return float(likeness.max(axis=1).mean())


@dataclass(frozen=True)
class Index:
    name: str
    title: str
    reading: str
    higher_is_better: bool
    compute: Callable[[_Clusters], float]
    is_distance: bool = False  # otherwise a ratio, which needs two clusters or more


INDICES = (
    Index(
        "maximum_diameter",
        "Maximum diameter",
        "The distance between the two most unlike members of any one cluster. Lower is tighter.",
        higher_is_better=False,
        compute=lambda c: c.diameter,
        is_distance=True,
    ),
    Index(
        "squared_distance",
        "Squared distance",
        "The root mean square distance from a member to its cluster’s centre. Lower is tighter.",
        higher_is_better=False,
        compute=lambda c: c.variance**0.5,
        is_distance=True,
    ),
    Index(
        "average_distance",
        "Average distance",
        "The mean distance between two members of the same cluster. Lower is tighter.",
        higher_is_better=False,
        compute=_average_distance,
        is_distance=True,
    ),
    Index(
        "silhouette",
        "Silhouette",
        "From −1 to 1. Near 1, members clearly belong where they are; near 0, clusters blend.",
        higher_is_better=True,
        compute=_silhouette,
    ),
    Index(
        "dunn",
        "Dunn",
        "The narrowest gap between clusters over the widest cluster. Higher is better; "
        "one odd member can decide it.",
        higher_is_better=True,
        compute=lambda c: np.divide(c.separation, c.diameter),
    ),
    Index(
        "calinski_harabasz",
        "Calinski-Harabasz",
        "Spread between clusters over spread within them. Higher is better; look for a peak.",
        higher_is_better=True,
        compute=_calinski_harabasz,
    ),
    Index(
        "davies_bouldin",
        "Davies-Bouldin",
        "How much each cluster overlaps the one most like it. Lower is better; look for a dip.",
        higher_is_better=False,
        compute=_davies_bouldin,
    ),
)


def validity(
    distances: Floats,
    labels: Array,
    to_centre: Floats | None = None,
    between_centres: Floats | None = None,
) -> dict[str, float | None]:
    """Every index, from the square matrix of distances between members.

    `to_centre[member, label]` and `between_centres[label, label]` give the clusters' centres.
    Without them, a cluster's centre is its medoid.
    """
    values: dict[str, float | None] = dict.fromkeys(index.name for index in INDICES)
    if not len(labels):
        return values
    clusters = _Clusters(distances, labels, to_centre, between_centres)
    with np.errstate(divide="ignore", invalid="ignore"):
        for index in INDICES:
            if index.is_distance or 1 < clusters.k < clusters.n:
                value = float(index.compute(clusters))
                values[index.name] = value if np.isfinite(value) else None
    return values
