"""Which roads a fleet seeks or shuns, learnt by matching its trips again with fixes hidden.

A count of use cannot tell a road that drivers like from one that the matcher likes. A hidden fix
can: where the match misses it, the roads that were taken should cost more, and those that pass the
fix less. This is gradient ascent on the likelihood of the hidden fixes.
"""

import numpy as np

from ...arrays import Array, Floats, Longs, Ragged
from ..fixes.uncertainty import describe_fixes
from ..graph import Costs

RATE = 0.45
GRANTED_TRIPS = 10.0  # that agree, so that one trip's whim changes little


def every_other_fix(journeys: Ragged, parity: int) -> Ragged:
    """Rows of `FIX` with their ends and half of the rest, described as if there were no more."""
    fixes, starts = journeys.values, journeys.starts
    is_kept = (np.arange(len(fixes)) - starts[journeys.owners]) % 2 == parity
    is_kept[starts[:-1]] = is_kept[starts[1:] - 1] = True
    waits = (fixes["wait"] + np.roll(fixes["wait"] * ~is_kept, 1))[is_kept]
    fixes, starts = fixes[is_kept], np.searchsorted(np.flatnonzero(is_kept), starts)
    points = Ragged(starts, np.column_stack([fixes["x"], fixes["y"]]))
    halved = describe_fixes(points, fixes["noise"].copy(), np.where(waits > 0, waits, np.nan))
    halved.values["wait"] = waits
    return halved


def correction(costs: Costs, seen: Array, guessed: Array) -> Floats:
    """The log of what each road's stretch should be multiplied by, in each fold's table.

    The `PASSAGE`s were matched by these costs: the `seen` with all fixes, the `guessed` with half.
    """
    with_all, with_half = (_uses_by_others(costs, passages) for passages in (seen, guessed))
    return np.asarray(RATE * np.log((with_half + GRANTED_TRIPS) / (with_all + GRANTED_TRIPS)))


def _uses_by_others(costs: Costs, passages: Array) -> Longs:
    places = np.ravel_multi_index((passages["fold"], passages["edge"]), costs.roads.shape)
    uses = np.bincount(places, minlength=costs.roads.size).reshape(costs.roads.shape)
    return np.asarray(uses.sum(axis=0) - uses)


def corrected(costs: Costs, log_stretch: Floats) -> Costs:
    roads = costs.roads.copy()
    roads["stretch"] = np.maximum(roads["stretch"] * np.exp(log_stretch), 1)
    return Costs(roads, costs.turns)
