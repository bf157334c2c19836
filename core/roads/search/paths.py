"""The decoder's chains of links as paths of whole edges, without the stubs that rounding adds."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Ragged, starts_of
from ..graph import RoadGraph
from .viterbi import NONE, OPENS_PIECE, SAME_EDGE

CUT_NOISES = 6.0  # a path that stops this far short of its journey's end was cut
LONGEST_STUB_M = 200.0  # more than this is a real visit, however long the edge


@dataclass(frozen=True, eq=False)
class TracedPaths:
    """Legal paths. A way that ran against a one-way rule is a path before it and one after."""

    paths: Ragged
    first_fix: Ints  # of each path: the first on it or, failing that, the last before it
    last_fix: Ints
    metres: Floats  # of each path, from its first fix to its last
    wrong_way_m: Floats  # driven against one-way rules since the path before
    resumes: Bools  # whether the way from the path before is known: it was against such a rule
    wrong_way: Ints  # the one-way edges of which at least half was driven the wrong way
    wrong_way_fix: Ints  # the last fix before each


def trace_paths(graph: RoadGraph, links: Array, journeys: Ragged) -> TracedPaths:
    """At a cut or a U-turn, an edge counts only if half of it was driven."""
    entering = np.flatnonzero(links["kind"] != SAME_EDGE)
    opening = np.flatnonzero(links["kind"] == OPENS_PIECE)
    fixes = Ragged(np.append(opening, len(links)), links["fix"])
    paths = Ragged(np.searchsorted(entering, fixes.starts), links["edge"][entering])
    first, last = paths.starts[:-1], paths.starts[1:] - 1
    length = graph.edges["length"][paths.values]
    turns = graph.edges["reverse"][paths.values] == np.roll(paths.values, -1)
    turns[last] = False

    offsets = np.where(links["fix"] == NONE, np.nan, links["offset"])
    on_edge = Ragged(np.append(entering, len(links)), offsets)
    driven = _driven(paths, length, turns, on_edge)
    stub = driven < np.minimum(length / 2, LONGEST_STUB_M)
    journey = journeys.owners[fixes.firsts]
    loose_start = turns[first] | _apart(journeys.values, fixes.firsts, journeys.starts[journey])
    loose_end = turns[last - 1] | _apart(
        journeys.values, fixes.lasts, journeys.starts[journey + 1] - 1
    )

    kept = ~_spurs(turns & stub, first, last)
    for end, loose in ((first, loose_start), (last, loose_end)):
        kept[end] &= ~(loose & stub[end] & (np.add.reduceat(kept, first) > 1))

    legal = paths.values < len(graph.network)
    changes = legal != np.roll(legal, 1)
    changes[first] = True
    runs = np.append(np.flatnonzero(changes), len(legal))
    metres = np.add.reduceat(driven, runs[:-1])
    kept &= legal
    ends = starts_of(kept)[runs]
    run = np.flatnonzero(np.diff(ends))
    way = np.searchsorted(first, runs[run], side="right")
    latest_fix = np.maximum.accumulate(links["fix"])
    against = ~legal & ~stub
    return TracedPaths(
        Ragged(np.append(ends[run], ends[-1]), paths.values[kept]),
        latest_fix[entering[runs[run]]],
        latest_fix[on_edge.starts[runs[run + 1]] - 1],
        metres[run],
        np.where(first[way - 1] == runs[run], 0, metres[run - 1]),
        np.diff(way, prepend=-1) == 0,
        graph.edges["opposite"][paths.values[against]],
        latest_fix[entering[against]],
    )


def _driven(paths: Ragged, length: Array, turns: Bools, offsets: Ragged) -> Floats:
    """The metres driven on each edge of `paths`, given the `offsets` of its fixes along it."""
    first, last = paths.starts[:-1], paths.starts[1:] - 1
    earliest = np.fmin.reduceat(offsets.values, offsets.starts[:-1])
    latest = np.fmax.reduceat(offsets.values, offsets.starts[:-1])
    turned_at = np.fmax(latest, length - np.roll(earliest, -1))
    beyond_turn = np.where(turns, np.nan_to_num(length - turned_at), 0)
    driven: Floats = length.astype(np.float64) - beyond_turn - np.roll(beyond_turn, 1)
    driven[first] -= earliest[first]
    driven[last] -= length[last] - latest[last]
    return driven


def _apart(fixes: Array, one: Array, other: Array) -> Bools:
    metres = np.hypot(*(fixes[axis][one] - fixes[axis][other] for axis in "xy"))
    return np.asarray(metres > CUT_NOISES * fixes["noise"][one])


def _spurs(shallow: Bools, first: Array, last: Array) -> Bools:
    """Both edges of each shallow U-turn inside a path. Without them the path is still connected."""
    outward = shallow.copy()
    outward[first] = outward[last - 1] = False
    outward &= ~np.roll(outward, 1)
    return outward | np.roll(outward, 1)
