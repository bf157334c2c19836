"""The cheapest ways from the states of one fix to the candidates of the next.

Detours add up edge by edge, so one A* search from all the states reaches all the candidates, and no
table of shortest paths is needed. Edges are unsigned, which spares Numba a test at each look-up.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Longs, Ragged
from ...compiled import borrowed, inner_kernel
from ..graph import Costs, RoadGraph
from .model import NONE, Record, distance_between, emission_cost, overhang_cost, timing_cost

MOST_CANDIDATES = 24  # roads near a fix
_MOST_STATES = 4 * MOST_CANDIDATES  # two directions of each, and as many states that stay

# A way goes on past a junction only within this share of the beam. The rest of the beam is for
# states that lie far from their fix, and hardly any of those are also reached by a long detour.
_DRIVING_SHARE = 0.55
# A candidate at an edge's very tail needs no way to it: the edge before has one at least as near.
_AT_TAIL_M = 0.05

# `source` is the state of the fix before that this one comes from, by way of the edge `via`.
# `spare` and `waited` are the reach and time left over from fixes at which the state stayed where
# it was. `rival` is the cost of the next best way to it, and it came `late` by so many seconds.
_STATE = np.dtype(
    [(name, "f8") for name in ("cost", "spare", "waited")]
    + [(name, "f4") for name in ("x", "y", "offset", "rival", "late")]
    + [("edge", "u4")]
    + [(name, "i4") for name in ("link", "source", "via", "ignored")]
)
# The best way found to an edge's head. The edge's candidate `place` lies `offset` metres along it,
# pays `emission` for its distance from the fix, and has the new `state`. `reached`, `settled` and
# `wanted` are true while they equal the number of the current search. The `rival` way onto the edge
# comes by `rival_via`. A label, like a state, fills one cache line.
_LABEL = np.dtype(
    [(name, "f8") for name in ("cost", "offset", "emission")]
    + [(name, "f4") for name in ("metres", "seconds", "rival")]
    + [(name, "u2") for name in ("source", "place")]
    + [(name, "u4") for name in ("reached", "settled", "wanted")]
    + [(name, "i4") for name in ("via", "rival_via", "state")]
)
_QUEUED = np.dtype([("key", "f8"), ("edge", "u8")])
# The number of the search, the counts of the arrays' used places, the least cost found, the beam,
# the sum of those two, the cost of a metre of detour, and where the fix's candidates start.
_TALLY = np.dtype(
    [(name, "u4") for name in ("search", "old", "new", "queued")]
    + [(name, "f8") for name in ("best", "beam", "limit", "per_m")]
    + [("first_place", "u8")]
)


class Search(NamedTuple):
    edges: Array
    roads: Array
    turns: Array
    rows: Longs  # where each fix's candidates start
    places: Array  # the candidates
    labels: Array
    queue: Array
    old: Array  # the states of the fix before
    new: Array
    tally: Array
    least_barrier: float  # see `Costs`


def new_search(graph: RoadGraph, costs: Costs, candidates: Ragged) -> Search:
    return Search(
        graph.edges,
        costs.roads,
        costs.turns,
        candidates.starts,
        candidates.values,
        np.zeros(len(graph.edges), _LABEL),
        np.empty(4 * len(graph.edges) + 2 * _MOST_STATES, _QUEUED),
        np.empty(_MOST_STATES, _STATE),
        np.empty(_MOST_STATES, _STATE),
        np.zeros(1, _TALLY),
        float(costs.least_barrier),
    )


@inner_kernel
def narrowed(search: Search, table: int) -> Search:
    """A `new_search` by one table of its costs."""
    return Search(
        borrowed(search.edges),
        borrowed(search.roads[table]),
        borrowed(search.turns[table]),
        borrowed(search.rows),
        borrowed(search.places),
        borrowed(search.labels),
        borrowed(search.queue),
        borrowed(search.old),
        borrowed(search.new),
        borrowed(search.tally),
        search.least_barrier,
    )


@inner_kernel
def find_states(search: Search, index: int, fix: Record, entry: float, beam: float) -> None:
    """Make the new states of a fix: by road, or by opening a piece at the cost `entry`."""
    tally, start, stop = search.tally[0], search.rows[index], search.rows[index + 1]
    tally.search, tally.new, tally.queued = tally.search + 1, 0, 0
    tally.best, tally.beam, tally.limit, tally.per_m = entry, beam, entry + beam, 1 / fix.detour
    if start == stop:
        return
    places, tally.first_place = search.places[start:stop], start
    _want(search, places, fix)
    _set_out(search, fix)
    _drive_on(search, fix, entry)
    if entry <= tally.limit:
        for place in places:
            for onto in (place.edge, search.edges[place.edge].opposite):
                _open_piece(search, np.uint32(onto), entry, fix)


@inner_kernel
def _want(search: Search, places: Array, fix: Record) -> None:
    """Note each candidate in the labels of its road's two directions."""
    number = search.tally[0].search
    for index in range(len(places)):
        place = places[index]
        edge = search.edges[np.uint32(place.edge)]
        emission = fix.weight * emission_cost(math.sqrt(place.squared), fix)
        other_way = edge.opposite, edge.length - place.offset
        for onto, offset in ((place.edge, place.offset), other_way):
            label = search.labels[np.uint32(onto)]
            label.wanted, label.place, label.state = number * (offset > _AT_TAIL_M), index, NONE
            label.offset, label.emission = offset, emission


@inner_kernel
def _set_out(search: Search, fix: Record) -> None:
    """From each old state, drive to the end of its edge. Or turn round, short of that end."""
    tally = search.tally[0]
    for source in range(tally.old):
        state = search.old[source]
        onto, offset, edge = state.edge, np.float64(state.offset), search.edges[state.edge]
        cost = state.cost - distance_between(state, fix) * tally.per_m
        while True:
            road = search.roads[onto]
            at_tail = cost - offset * road.stretch * tally.per_m
            way = np.uint32(source), np.int32(NONE), at_tail, -offset, -offset * road.pace
            _enter(search, onto, way, fix)
            may_turn = (onto == state.edge) & (edge.reverse != NONE)
            if not (may_turn & (state.cost + fix.u_turn < tally.limit)):
                break
            onto, offset = np.uint32(edge.reverse), edge.length - offset
            cost += fix.u_turn + 2 * overhang_cost(offset, fix)


@inner_kernel
def _drive_on(search: Search, fix: Record, entry: float) -> None:
    """A* towards the fix, for as long as a way might be within the beam."""
    tally, rare = search.tally[0], min(fix.u_turn, search.least_barrier * fix.border)
    while tally.queued and search.queue[0].key < min(_driving_limit(tally), entry):
        key = search.queue[0].key
        via = _pop(search.queue, tally)
        edge, label = search.edges[via], search.labels[via]
        if label.settled == tally.search:
            continue
        label.settled = tally.search
        stop = edge.stop_turn if key + rare <= tally.limit else edge.first_rare_turn
        for index in range(np.uint64(edge.first_turn), np.uint64(stop)):
            turn = search.turns[index]
            price = turn.cost + turn.metres * tally.per_m + turn.barrier * fix.border
            price += fix.u_turn * (turn.onto == edge.reverse)
            metres, seconds = np.float64(label.metres), np.float64(label.seconds)
            way = np.uint32(label.source), np.int32(via), label.cost + price, metres, seconds
            _enter(search, np.uint32(turn.onto), way, fix)


@inner_kernel
def _driving_limit(tally: Record) -> float:
    return float(tally.best + _DRIVING_SHARE * tally.beam)


# A way to an edge's tail: its source state, the edge before, and its cost, metres and seconds.
_Way = tuple[np.uint32, np.int32, float, float, float]


@inner_kernel
def _enter(search: Search, onto: np.uint32, way: _Way, fix: Record) -> None:
    """Drive along an edge: past its candidate, if it has one, and to its head."""
    source, via, cost, metres, seconds = way
    tally, edge, label = search.tally[0], search.edges[onto], search.labels[onto]
    road = search.roads[onto]
    per_m = road.stretch * tally.per_m
    arrival = cost + label.offset * per_m
    if (label.wanted == tally.search) & (arrival + label.emission <= tally.limit):
        _arrive(search, onto, way, arrival, fix)
    cost += edge.length * per_m
    squared = (edge.x - fix.x) ** 2 + (edge.y - fix.y) ** 2
    affordable_m = (_driving_limit(tally) - cost) * fix.detour
    if squared > affordable_m * abs(affordable_m):  # most ways end here, so take no root
        return
    metres, ahead = metres + edge.length, math.sqrt(squared)
    if metres + ahead > fix.reach + search.old[source].spare or tally.queued == len(search.queue):
        return
    if label.reached != tally.search:
        label.rival = np.inf
    else:
        is_worse = label.settled == tally.search or label.cost <= cost
        if via != label.via and via != NONE and label.via != NONE and cost < label.rival:
            label.rival, label.rival_via = max(cost, label.cost), via if is_worse else label.via
        if is_worse:
            return
    label.reached, label.cost, label.metres = tally.search, cost, metres
    label.source, label.via, label.seconds = source, via, seconds + edge.length * road.pace
    _push(search.queue, tally, cost + ahead * tally.per_m, onto)


@inner_kernel
def _arrive(search: Search, onto: np.uint32, way: _Way, cost: float, fix: Record) -> None:
    """Offer a way that has this `cost` at the candidate on an edge."""
    source, via, _, metres, seconds = way
    tally, label = search.tally[0], search.labels[onto]
    road, origin = search.roads[onto], search.old[source]
    total = max(cost, origin.cost) + label.emission
    is_possible = 0 <= metres + label.offset <= fix.reach + origin.spare
    if not is_possible or road.barrier * fix.border > tally.beam:
        return
    late = origin.waited + fix.wait - seconds - label.offset * road.pace
    if fix.late:
        total += timing_cost(late, fix)
    state = _state_on(search, onto)
    if (via != state.via) & (via != NONE) & (state.via != NONE):
        state.rival = min(state.rival, max(total, state.cost))
    if total < state.cost:
        state.cost, state.source, state.via, state.late = total, source, via, late
        tally.best = min(tally.best, total)
        tally.limit = tally.best + tally.beam


@inner_kernel
def retime(search: Search, state: Record, fix: Record) -> int:
    """Let a state take the one rival way that best fits its time, which the search could not tell.

    Returns the edge at which that way joins, or NONE.
    """
    unexplained, saving, joining, via = timing_cost(state.late, fix), 0.0, NONE, state.via
    while via != NONE:
        label = search.labels[via]
        dearer = label.rival - label.cost
        if label.via != NONE and dearer + saving < unexplained:
            rival = search.labels[label.rival_via]
            late = state.late + search.labels[label.via].seconds - rival.seconds
            gain = unexplained - dearer - timing_cost(late, fix)
            if gain > saving:
                saving, joining, state.source = gain, via, rival.source
        via = label.via
    state.cost -= saving
    return int(joining)


@inner_kernel
def _open_piece(search: Search, onto: np.uint32, entry: float, fix: Record) -> None:
    """Offer to begin a piece of path at the candidate on an edge."""
    tally, label, road = search.tally[0], search.labels[onto], search.roads[onto]
    barrier = road.barrier * fix.border
    total = entry + label.emission + (road.terminal + barrier + overhang_cost(label.offset, fix))
    if barrier <= tally.beam and total <= tally.limit:
        state = _state_on(search, onto)
        if total <= state.cost:
            state.cost, state.rival, state.source, state.via = total, np.inf, NONE, NONE


@inner_kernel
def _state_on(search: Search, edge: np.uint32) -> Record:
    """The new state at a wanted edge's candidate. It is made when first asked for."""
    tally, label = search.tally[0], search.labels[edge]
    if label.state == NONE:
        state, place = search.new[tally.new], search.places[tally.first_place + label.place]
        state.x, state.y, state.edge, state.offset = place.x, place.y, edge, label.offset
        state.cost = state.rival = np.inf
        state.spare = state.waited = state.ignored = 0
        state.via, label.state, tally.new = NONE, tally.new, tally.new + 1
    return search.new[np.uint32(label.state)]


@inner_kernel
def _push(queue: Array, tally: Record, key: float, edge: np.uint32) -> None:
    hole = tally.queued
    tally.queued += 1
    while hole:
        parent = np.uint32((hole - 1) >> 1)
        if queue[parent].key <= key:
            break
        queue[hole] = queue[parent]
        hole = parent
    queue[hole].key, queue[hole].edge = key, edge


@inner_kernel
def _pop(queue: Array, tally: Record) -> np.uint32:
    tally.queued -= 1
    edge, last = np.uint32(queue[0].edge), tally.queued
    hole, child = np.uint32(0), np.uint32(1)
    while child < last:
        child = np.uint32(child + (queue[np.uint32(child + 1)].key < queue[child].key))
        if queue[child].key >= queue[last].key:
            break
        queue[hole] = queue[child]
        hole, child = child, np.uint32(2 * child + 1)
    queue[hole] = queue[last]
    return edge
