"""The decoder's chains of links as paths of whole edges, without the stubs that rounding adds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Longs, Ragged, starts_of
from ...compiled import kernel
from ..graph import RoadGraph
from .model import NONE
from .viterbi import OPENS_PIECE, SAME_EDGE

CUT_NOISES = 6.0  # a path that stops this far short of its journey's end was cut
LONGEST_STUB_M = 200.0  # more than this is a real visit, however long the edge


@dataclass(frozen=True, eq=False)
class TracedPaths:
    """Legal paths. A way that took forbidden edges is a path before them and one after."""

    paths: Ragged
    first_fix: Ints  # of each path: the first on it or, failing that, the last before it
    last_fix: Ints
    metres: Floats  # of each path, from its first fix to its last
    forbidden_m: Floats  # driven on forbidden edges since the path before
    resumes: Bools  # whether the way from the path before is known: it was on such edges
    forbidden: Ints  # the graph's forbidden edges of which at least half was driven
    forbidden_fix: Ints  # the last fix before each


class _Visits(NamedTuple):
    """Each time that a way runs along an edge."""

    edge: Ints
    first_fix: Ints  # the one at the link that enters it or, failing that, the last before it
    last_fix: Ints  # on it or before it
    earliest: Array  # the offsets of its fixes; infinite if it has none
    latest: Array
    driven: Floats  # metres
    turns: Bools  # whether the way turns round on it
    is_stub: Bools

    @classmethod
    def of(cls, graph: RoadGraph, links: Array) -> "tuple[_Visits, Longs]":
        """The visits, and where each way's start."""
        kinds = (np.int32,) * 3 + (np.float32,) * 2 + (np.float64, bool, bool)
        visits = cls(*(np.empty(len(links), kind) for kind in kinds))
        starts = np.empty(len(links) + 1, np.int64)
        starts = starts[: _gather(links, visits, starts) + 1]
        _measure(graph.edges, visits, starts)
        return cls._make(column[: starts[-1]] for column in visits), starts


def trace_paths(graph: RoadGraph, links: Array, journeys: Ragged) -> TracedPaths:
    """At a cut or a U-turn, an edge counts only if half of it was driven."""
    visits, starts = _Visits.of(graph, links)
    first, last, turns, stub = starts[:-1], starts[1:] - 1, visits.turns, visits.is_stub
    opening, closing = visits.first_fix[first], visits.last_fix[last]
    journey = np.searchsorted(journeys.starts, opening, side="right") - 1
    loose_start = turns[first] | _apart(journeys.values, opening, journeys.starts[journey])
    loose_end = turns[last - 1] | _apart(journeys.values, closing, journeys.starts[journey + 1] - 1)

    kept = ~_spurs(turns & stub, first, last)
    for end, loose in ((first, loose_start), (last, loose_end)):
        kept[end] &= ~(loose & stub[end] & (np.add.reduceat(kept, first) > 1))

    legal = visits.edge < len(graph.network)
    changes = legal != np.roll(legal, 1)
    changes[first] = True
    runs = np.append(np.flatnonzero(changes), len(legal))
    metres = np.add.reduceat(visits.driven, runs[:-1])
    kept &= legal
    ends = starts_of(kept)[runs]
    run = np.flatnonzero(np.diff(ends))
    way = np.searchsorted(first, runs[run], side="right")
    against = ~legal & ~stub
    return TracedPaths(
        Ragged(np.append(ends[run], ends[-1]), visits.edge[kept]),
        visits.first_fix[runs[run]],
        visits.last_fix[runs[run + 1] - 1],
        metres[run],
        np.where(first[way - 1] == runs[run], 0, metres[run - 1]),
        np.diff(way, prepend=-1) == 0,
        visits.edge[against],
        visits.first_fix[against],
    )


@kernel
def _gather(links: Array, visits: _Visits, starts: Longs) -> int:
    """Fill in the visits' edges, fixes and offsets, and the ways' `starts`. Returns their count."""
    ways, count, fix, entered = 0, 0, NONE, NONE
    earliest = latest = np.float32(0)
    for link in links:
        if link.kind == OPENS_PIECE:
            starts[ways], ways = count, ways + 1
        is_new, has_fix, fix = link.kind != SAME_EDGE, link.fix != NONE, max(fix, link.fix)
        far, count = np.float32(np.inf), count + is_new
        earliest = min(far if is_new else earliest, link.offset if has_fix else far)
        latest = max(-far if is_new else latest, link.offset if has_fix else -far)
        visit, entered = np.uint64(count - 1), fix if is_new else entered
        visits.edge[visit], visits.first_fix[visit], visits.last_fix[visit] = (
            link.edge,
            entered,
            fix,
        )
        visits.earliest[visit], visits.latest[visit] = earliest, latest
    starts[ways] = count
    return ways


@kernel
def _measure(edges: Array, visits: _Visits, starts: Longs) -> None:
    """Fill in how far each visit went along its edge."""
    for way in range(len(starts) - 1):
        last, undriven_before = starts[way + 1] - 1, visits.earliest[starts[way]]
        for visit in range(starts[way], last + 1):
            edge, undriven = edges[visits.edge[visit]], np.float32(0)
            visits.turns[visit] = turns = visit < last and edge.reverse == visits.edge[visit + 1]
            if visit == last:
                undriven = edge.length - visits.latest[visit]
            elif turns:
                turned_at = max(visits.latest[visit], edge.length - visits.earliest[visit + 1])
                undriven = edge.length - turned_at if turned_at > -np.inf else undriven
            visits.driven[visit] = driven = np.float64(edge.length) - undriven - undriven_before
            visits.is_stub[visit] = driven < min(edge.length / 2, LONGEST_STUB_M)
            undriven_before = undriven


def _apart(fixes: Array, one: Array, other: Array) -> Bools:
    metres = np.hypot(*(fixes[axis][one] - fixes[axis][other] for axis in "xy"))
    return np.asarray(metres > CUT_NOISES * fixes["noise"][one])


def _spurs(shallow: Bools, first: Array, last: Array) -> Bools:
    """Both edges of each shallow U-turn inside a path. Without them the path is still connected."""
    outward = shallow.copy()
    outward[first] = outward[last - 1] = False
    outward &= ~np.roll(outward, 1)
    return outward | np.roll(outward, 1)
