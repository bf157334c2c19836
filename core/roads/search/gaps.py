"""Where trips went that the map does not allow."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Longs, Ragged
from ...compiled import kernel
from ..graph import NO_EDGE, RoadGraph
from ..network import RoadNetwork
from .bridges import LONGEST_GAP_M
from .model import NONE, distance_between
from .paths import TracedPaths
from .viterbi import Decoded

# A way that passes by this many fixes, and is this much longer than they are, went round a gap.
PASSED_FIXES = 2
ROUND_M = 150.0


@dataclass(frozen=True, eq=False)
class Gaps:
    """Short stretches that were driven, and that the paths do not hold."""

    fix: Longs  # one at each gap
    conflicts: Ints  # a row of `MatchedTrips.conflicts` for each
    wrong_m: Floats  # what is missed there, and what the decoder added to go round it
    is_rounded: Bools  # by the decoder
    before_pieces: Bools  # of each piece that was kept: whether a short gap leads to it

    @classmethod
    def of(
        cls, graph: RoadGraph, decoded: Decoded, steps: Array, traced: TracedPaths, kept: Longs
    ) -> Self:
        """Find them, given each fix's `STEP` and the pieces of `traced` that are `kept`."""
        network, fixes = graph.network, decoded.journeys.values
        odometer = np.zeros(len(fixes), np.int64)
        _read_odometer(fixes, odometer)
        gap_m, is_off_road = _between(traced, kept, decoded.journeys, odometer)
        cut = np.flatnonzero((gap_m <= LONGEST_GAP_M) & is_off_road)
        left, resumed, missed_m = _rounded(len(network), decoded.links, steps, odometer)

        against = traced.forbidden
        breaks_off = np.r_[network.head[traced.paths.lasts[kept[cut - 1]]], _node_at(network, left)]
        resumes = np.r_[network.tail[traced.paths.firsts[kept[cut]]], _node_at(network, resumed)]
        off_road = np.c_[breaks_off, resumes, np.full_like(resumes, NO_EDGE)]
        round_m = missed_m + steps["metres"][resumed["fix"]]
        fix = np.r_[traced.forbidden_fix, traced.first_fix[kept[cut]], resumed["fix"]]
        return cls(
            fix,
            np.r_[graph.forbidden[against - len(network)], off_road],
            np.r_[graph.edges["length"][against], gap_m[cut], round_m],
            np.arange(len(fix)) >= len(against) + len(cut),
            gap_m <= LONGEST_GAP_M,
        )


@kernel
def _read_odometer(fixes: Array, odometer: Longs) -> None:
    """In whole metres, which are exact, and so the same in any chunk."""
    for index in range(1, len(fixes)):
        metres = distance_between(fixes[index - 1], fixes[index])
        odometer[index] = odometer[index - 1] + int(metres + 0.5)


def _node_at(network: RoadNetwork, links: Array) -> Ints:
    """The junction nearest to each link's fix."""
    edges = links["edge"]
    is_early = links["offset"] < network.length_m[edges] / 2
    return np.asarray(np.where(is_early, network.tail[edges], network.head[edges]))


def _between(
    traced: TracedPaths, kept: Longs, journeys: Ragged, odometer: Longs
) -> tuple[Floats, Bools]:
    """The metres to each kept piece from the one before, and whether some were on no road.

    The first piece of a journey lies infinitely far from the one before.
    """
    off_road = odometer[traced.first_fix] - odometer[np.roll(traced.last_fix, 1)]
    off_road[traced.resumes] = 0
    length, forbidden = (np.rint(m).astype(np.int64) for m in (traced.metres, traced.forbidden_m))
    ends = np.cumsum(off_road + forbidden + length)[kept]
    metres = ends - length[kept] - np.roll(ends, 1)
    journey = np.searchsorted(journeys.starts, traced.first_fix[kept], side="right")
    opens = np.diff(journey, prepend=0) != 0
    return np.where(opens, np.inf, metres), np.diff(np.cumsum(~traced.resumes)[kept], prepend=0) > 0


def _rounded(legal: int, links: Array, steps: Array, odometer: Longs) -> tuple[Array, Array, Longs]:
    """The links before and after each gap that the decoder went round, and the gap's metres."""
    at_fixes = np.flatnonzero(links["fix"] != NONE)
    passing = np.flatnonzero(np.diff(links["fix"][at_fixes]) > PASSED_FIXES)
    left, resumed = links[at_fixes[passing]], links[at_fixes[passing + 1]]
    metres = odometer[resumed["fix"]] - odometer[left["fix"]]
    is_gap = (steps["metres"][resumed["fix"]] > metres + ROUND_M) & (metres <= LONGEST_GAP_M)
    is_gap &= np.maximum(left["edge"], resumed["edge"]) < legal
    return left[is_gap], resumed[is_gap], metres[is_gap]
