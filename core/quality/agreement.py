"""How far two clusterings of the same members agree. Any label, even UNSERVED, is a cluster."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Longs
from ..errors import InputError


@dataclass(frozen=True, eq=False)
class Flows:
    """The links of a Sankey chart, largest first."""

    source: Longs  # a label of the first clustering
    target: Longs  # a label of the second
    count: Longs  # the members that have both; never 0


def flows(a: Array, b: Array) -> Flows:
    """Count the members of each pair of clusters. `a` and `b` hold each member's label."""
    if len(a) != len(b):
        raise InputError("Only runs on the same trips or tracks can be compared member by member.")
    low_a, low_b = int(a.min(initial=0)), int(b.min(initial=0))
    width = int(b.max(initial=0)) - low_b + 1
    links, count = np.unique((a.astype(np.int64) - low_a) * width + b - low_b, return_counts=True)
    order = np.argsort(-count, kind="stable")
    source, target = np.divmod(links[order], width)
    return Flows(source + low_a, target + low_b, count[order])


def adjusted_rand(a: Array, b: Array) -> float:
    """1 for the same clusters under any names, about 0 for unrelated ones (Hubert and Arabie)."""
    links = flows(a, b)
    in_both = _pairs(links.count)
    in_a, in_b = (
        _pairs(np.bincount(side - side.min(initial=0), links.count))
        for side in (links.source, links.target)
    )
    if in_a == in_b == in_both:
        return 1.0
    by_chance = in_a * in_b / _pairs(np.array([len(a)]))
    return (in_both - by_chance) / ((in_a + in_b) / 2 - by_chance)


def _pairs(sizes: Array) -> float:
    return float(np.sum(sizes * (sizes - 1.0)) / 2)
