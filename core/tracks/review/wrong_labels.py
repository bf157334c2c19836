"""Tracks, alone or as a group, that are more like those of another label than of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ..labelling.graph import TrackGraph

_NEAREST = 3
# A part of a label is suspect when its own label is this many times further off than another.
_TIMES_FURTHER = 1.75
# A whole path that got another's label has no tracks of its true label to be near. So for a group
# of this size, this many times its own spacing from the rest, it is enough to be about as far.
_GROUP, _APART, _AS_FAR = 10, 3.0, 0.9
# A part's distances are those of this share of its tracks: the ones on its border.
_BORDER = 0.1
# A label's main body is not held against a few strays: the rest must be this share of the part.
_LEAST_REST = 0.25
# Past this size, a larger group is no more urgent: it is likelier to be its label's main body.
_LARGE = 50
# A label is searched for parts in this many cuts of its tree, from the top.
_CUTS = 12


@dataclass(frozen=True, eq=False)
class Suspect:
    tracks: Array  # the most typical first
    like: int  # the nearest track with another label
    ratio: float  # how many times further off its own label is

    @property
    def weight(self) -> float:
        return float(np.log1p(self.ratio) * np.sqrt(min(len(self.tracks), _LARGE)))


def wrong_labels(graph: TrackGraph, labels: Sequence[str | None]) -> list[Suspect]:
    """`labels` has a label or None for each track. No track is in two of the results."""
    names, numbers = np.unique([label or "" for label in labels], return_inverse=True)
    numbers = np.where(names[numbers] == "", -1, numbers)
    of_nodes = numbers[graph.tracks]
    suspects: list[Suspect] = []
    for label in np.unique(of_nodes[of_nodes >= 0]):
        own, others = of_nodes == label, (of_nodes != label) & (of_nodes >= 0)
        if own.sum() > 1 and others.any():
            for nodes, like, ratio in _odd_parts(
                graph, np.flatnonzero(own), np.flatnonzero(others)
            ):
                members = np.flatnonzero(np.isin(graph.nodes, nodes) & (numbers == label))
                typical_first = np.argsort(members != graph.tracks[nodes[0]], kind="stable")
                suspects.append(Suspect(members[typical_first], int(graph.tracks[like]), ratio))
    # A few tracks that only look wrong because they lie beside a wrong group are left out. Where
    # two groups accuse each other, either may be the wrong one.
    kept, is_listed = [], np.zeros(len(numbers), bool)
    for one in sorted([*suspects, *_odd_outside(graph, numbers)], key=lambda one: -one.weight):
        if not is_listed[one.tracks[0]] and (len(one.tracks) >= _GROUP or not is_listed[one.like]):
            kept.append(one)
            is_listed[one.tracks] = True
    return kept


def _odd_parts(graph: TrackGraph, own: Array, others: Array) -> Iterator[tuple[Array, int, float]]:
    """The worst part of a label's nodes, then the worst of what is left, and so on."""
    within, across = graph.square[np.ix_(own, own)], graph.square[np.ix_(own, others)]
    np.fill_diagonal(within, np.inf)
    to_own = _mean_of_nearest(within, min(_NEAREST, len(own) - 1))
    to_others = _mean_of_nearest(across)
    left = np.ones(len(own), bool)

    def suspicion(part: Array) -> float:
        is_rest = left.copy()
        is_rest[part] = False
        rest = np.flatnonzero(is_rest)
        if len(rest) < _LEAST_REST * len(part) or not left[part].all():
            return 0.0
        gap = _at_border(_mean_of_nearest(within[np.ix_(part, rest)]))
        ratio = gap / _at_border(to_others[part])
        stands_apart = len(rest) >= len(part) >= _GROUP and gap > _APART * np.median(to_own[part])
        return ratio if ratio > (_AS_FAR if stands_apart else _TIMES_FURTHER) else 0.0

    def described(part: Array, ratio: float) -> tuple[Array, int, float]:
        part = part[np.argsort(graph.square[np.ix_(own[part], own[part])].sum(axis=1))]
        return own[part], int(others[across[part[0]].argmin()]), ratio

    # A group goes before its halves. Of the two sides of one cut, the more suspect goes first.
    scored = [(suspicion(part), part) for part in _subtrees(within)]
    scored.sort(key=lambda one: -one[0] * min(len(one[1]), len(own) - len(one[1])) ** 0.5)
    singles = np.flatnonzero(to_own > _TIMES_FURTHER * to_others)[:, None]
    if not (len(singles) or any(ratio for ratio, _ in scored)):
        return
    for part in [*(part for _, part in scored), *singles]:
        if ratio := suspicion(part):
            left[part] = False
            yield described(part, ratio)
            touches_others = to_others[part].min() < _TIMES_FURTHER * np.median(to_own[part])
            if len(part) >= _GROUP and left.sum() >= _GROUP and not touches_others:
                # Two whole paths share the label, and nothing tells which of them owns it.
                yield described(np.flatnonzero(left), _AS_FAR)
                return


def _subtrees(distances: Array) -> list[Array]:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    parts = []
    # Average linkage sets strays apart first, and Ward's linkage large groups.
    for method in ("average", "ward"):
        merges = linkage(squareform(distances, checks=False), method)[:, :2].astype(int)
        members = [[leaf] for leaf in range(len(distances))]
        for left, right in merges.tolist():
            members.append(members[left] + members[right])
        parts += [np.array(members[node]) for node in merges[-_CUTS:].ravel()]
    return parts


def _odd_outside(graph: TrackGraph, numbers: Array) -> Iterator[Suspect]:
    """Tracks outside the sample whose neighbours all have labels, and never theirs."""
    theirs, own = numbers[graph.tracks][graph.outside_neighbours], numbers[graph.outside, None]
    is_odd = (own[:, 0] >= 0) & ((theirs >= 0) & (theirs != own)).all(axis=1)
    for track in graph.outside[is_odd]:
        yield Suspect(np.array([track]), int(graph.tracks[graph.nodes[track]]), _TIMES_FURTHER)


def _at_border(distances: Array) -> float:
    """Their `_BORDER` quantile. On so few values, `np.quantile` takes ten times as long."""
    ranks = np.arange(len(distances))
    return float(np.interp(_BORDER * ranks[-1], ranks, np.sort(distances)))


def _mean_of_nearest(distances: Array, count: int = _NEAREST) -> Array:
    return np.asarray(np.sort(distances, axis=1)[:, :count].mean(axis=1, dtype=np.float64) + 1e-3)
