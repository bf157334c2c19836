"""The likeliest path through a journey's fixes, by Viterbi's recursion over the costs of model.py.

A state is a place on an edge, reached by road from a state of the fix before (ways.py). There are
two more ways to explain a fix. A state may stay where it is, which absorbs jitter and outliers. Or
the vehicle may be off the network, which cuts the journey.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Longs, Ragged
from ...compiled import borrowed, inner_kernel, kernel
from ..graph import Costs, RoadGraph
from .model import (
    IGNORED_RUN_M,
    NONE,
    OFF_ROAD,
    OUTLIER,
    Record,
    distance_between,
    emission_cost,
    overhang_cost,
    timing_cost,
)
from .ways import MOST_CANDIDATES, Search, find_states, narrowed, new_search, retime

# States worse than the best by more than the beam are given up. If a fix costs more than DOUBT, its
# journey is decoded again with the wide beam, beyond which cutting is cheaper anyway. The beam is
# wide around that fix and at the journey's start, where a bad fit does not show. It is wide
# throughout if the fix is noisier than PRECISE_M, or if that pass doubts yet another fix.
DOUBT = 9.0
WIDE_BEAM = 40.0
PRECISE_M = 11.0
_PASSES = 3

# A path is a chain of links. `fix` is the one matched `offset` metres along the edge, or NONE.
# `margin` is how much more the next best way to the same place costs, and `squared` is the place's
# distance from the fix.
LINK = np.dtype(
    [(name, "i4") for name in ("edge", "fix", "kind", "before")]
    + [(name, "f4") for name in ("offset", "margin", "squared")]
)
OPENS_PIECE, ENTERS_EDGE, SAME_EDGE = range(3)

_LINKS_PER_FIX = 32  # a first guess
_OUT_OF_ROOM = -2


class _Work(NamedTuple):
    links: Array  # of every state that was kept in this pass
    wide_from: Array  # of each fix: the first pass in which it has the wide beam
    narrow_beam: float
    around: float


@dataclass(frozen=True, eq=False)
class Decoded:
    """The `LINK`s of some journeys in travel order, and what they were found from."""

    links: Array
    costs: Costs
    journeys: Ragged  # rows of FIX
    tables: Longs  # the table of the costs that each journey goes by
    candidates: Ragged  # a row per fix


def likeliest_paths(
    graph: RoadGraph,
    costs: Costs,
    journeys: Ragged,
    tables: Longs,
    candidates: Ragged,
    beam: float,
    around: float = np.inf,
) -> Decoded:
    """Decode with a narrow `beam`, but for `around` independent fixes each side of a doubt."""
    fixes = journeys.values
    room = _LINKS_PER_FIX * (len(fixes) + 4 * MOST_CANDIDATES)
    while True:
        search, paths = new_search(graph, costs, candidates), np.empty(room, LINK)
        wide_from = np.full(len(fixes), _PASSES, np.int8)
        work = _Work(np.empty(room, LINK), wide_from, float(beam), float(around))
        first = _decode_all(search, work, journeys.starts, tables, fixes, paths)
        if first != _OUT_OF_ROOM:
            return Decoded(paths[first:], costs, journeys, tables, candidates)
        room *= 4


@kernel
def _decode_all(
    whole: Search, work: _Work, starts: Longs, tables: Longs, fixes: Array, paths: Array
) -> int:
    """Fill `paths` from its end, and return the first place used."""
    work = _Work(borrowed(work.links), borrowed(work.wide_from), work.narrow_beam, work.around)
    fixes, first = borrowed(fixes), len(paths)
    for journey in range(len(starts) - 2, -1, -1):
        search = narrowed(whole, tables[journey])
        start, stop = starts[journey], starts[journey + 1]
        for number in range(_PASSES):
            link, is_doubtful = _decode(search, work, fixes, start, stop, number)
            if not is_doubtful:
                break
        while link != NONE:
            if link == _OUT_OF_ROOM or first == 0:
                return _OUT_OF_ROOM
            first -= 1
            paths[first] = work.links[link]
            link = work.links[link].before
    return first


@inner_kernel
def _decode(
    search: Search, work: _Work, fixes: Array, start: int, stop: int, number: int
) -> tuple[int, bool]:
    """One pass over a journey.

    Returns the last link of its best path, and whether a fix with the narrow beam fitted badly.
    """
    tally = search.tally[0]
    tally.old = links = 0
    is_doubtful = False
    on_road, on_link, off_road, off_link, unstarted = np.inf, NONE, 0.0, NONE, 0.0
    for index in range(start, stop):
        fix, wide = fixes[index], work.wide_from[index] <= number
        if on_road + fix.border < off_road:
            off_road, off_link = on_road + fix.border, on_link
        off_road, unstarted = off_road + fix.toll, unstarted + fix.toll
        entry, entry_link = off_road + fix.border, off_link
        if unstarted < entry:  # every fix so far was an outlier
            entry, entry_link = unstarted, NONE
        find_states(search, index, fix, entry, WIDE_BEAM if wide else work.narrow_beam)
        if not wide and tally.best - on_road > fix.weight * DOUBT + fix.toll:
            is_doubtful = True
            around = np.inf if number or fix.noise > PRECISE_M else work.around
            before = _widen(work, fixes, index, start, around, number + 1)
            after = _widen(work, fixes, index, stop - 1, around, number + 1)
            if before and after:
                break
            _widen(work, fixes, start, stop - 1, around, number + 1)
        links = _link(search, work.links, links, index, fix, entry_link)
        if links == _OUT_OF_ROOM:
            return _OUT_OF_ROOM, False
        _stay(search, fix)
        on_road, on_link = _advance(search, fix)
        off_road += fix.weight * OFF_ROAD
        unstarted += fix.weight * fix.trust * OUTLIER
    return on_link if on_road < off_road or off_link == NONE else off_link, is_doubtful


@inner_kernel
def _widen(work: _Work, fixes: Array, index: int, end: int, weight: float, number: int) -> bool:
    """From the pass `number` on, give the wide beam to fixes of this `weight` from `index` on.

    They lie towards `end`. Returns whether they reach it.
    """
    while True:
        work.wide_from[index] = min(work.wide_from[index], number)
        if index == end or weight <= 0:
            return index == end
        weight -= fixes[index].weight
        index += 1 if index < end else -1


@inner_kernel
def _link(search: Search, links: Array, used: int, index: int, fix: Record, entry_link: int) -> int:
    """Keep the new states within the beam, each linked to its past. Returns the links now used."""
    tally = search.tally[0]
    found, tally.new = tally.new, 0
    for slot in range(found):
        state = search.new[slot]
        if state.cost > tally.limit:
            continue
        state.link, edge, via = used, state.edge, state.via
        joining = retime(search, state, fix) if fix.late else NONE
        margin, matched = state.rival - state.cost, index
        squared = (state.x - fix.x) ** 2 + (state.y - fix.y) ** 2
        while True:
            if used == len(links):
                return _OUT_OF_ROOM
            link = links[np.uint32(used)]
            used += 1
            link.edge, link.fix, link.kind, link.before = edge, matched, ENTERS_EDGE, used
            link.offset, link.margin, link.squared = state.offset, margin, squared
            if via == NONE:
                break
            edge, label = np.uint32(via), search.labels[np.uint32(via)]
            margin, matched = label.rival - label.cost, NONE
            if via == joining:
                via, joining = label.rival_via, NONE
            else:
                via = label.via
        if state.source == NONE:
            link.kind, link.before = OPENS_PIECE, entry_link
        else:
            source = search.old[np.uint32(state.source)]
            link.kind, link.before = SAME_EDGE if edge == source.edge else ENTERS_EDGE, source.link
        search.new[tally.new] = state
        tally.new += 1
    return used


@inner_kernel
def _stay(search: Search, fix: Record) -> None:
    """Add the old states that may have stayed where they were, in place of the worst if need be."""
    tally, new, run = search.tally[0], search.new, fix.step / IGNORED_RUN_M
    for source in range(tally.old):
        state = search.old[source]
        ignoring = fix.trust * OUTLIER * (1 + state.ignored * run)
        emission = emission_cost(distance_between(state, fix), fix)
        cost = state.cost + (fix.weight * min(emission, ignoring) + fix.toll)
        if cost > tally.limit:
            continue
        if emission > ignoring:
            state.waited += fix.wait
        elif fix.late:
            cost += timing_cost(fix.wait, fix)
            if cost > tally.limit:
                continue
        state.cost, state.ignored, state.spare = cost, emission > ignoring, state.spare + fix.reach
        if tally.new < len(new):
            new[tally.new] = state
            tally.new += 1
            continue
        worst = 0
        for slot in range(1, len(new)):
            if new[slot].cost > new[worst].cost:
                worst = slot
        if cost < new[worst].cost:
            new[worst] = state


@inner_kernel
def _advance(search: Search, fix: Record) -> tuple[float, int]:
    """The new states become the old. Returns the cost and link of the best piece that ends here."""
    tally, best, link = search.tally[0], np.inf, NONE
    tally.old = tally.new
    for slot in range(tally.new):
        state = search.old[slot] = search.new[slot]
        cost = state.cost + overhang_cost(search.edges[state.edge].length - state.offset, fix)
        cost += search.roads[state.edge].terminal
        best, link = min(best, cost), state.link if cost < best else link
    return best, link
