"""The likeliest path through a journey's fixes: the hidden Markov model of Newson and Krumm (2009).

Costs are negative log probabilities. A state is a place on an edge. It pays for its distance from
the fix, and for the detour on the way there: road distance less straight distance. Detours add up
edge by edge, so one A* search from all the states of a fix reaches all the candidates of the next,
and no table of shortest paths is needed.

A fleet's `Costs` make some roads and turns dearer, and a state pays for arriving much earlier or
later than is usual. Driving against a one-way rule is possible, at a high cost.

There are two more ways to explain a fix. A state may stay where it is, which absorbs jitter and
outliers. Or the vehicle may be off the network, which cuts the journey.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array, Longs, Ragged
from ...compiled import bare_kernel, borrowed
from ..graph import Costs, RoadGraph

Record = Any  # one item of a structured array, whose fields Numba reads as attributes


OFF_ROAD = 7.0  # of each fix taken off the network
OUTLIER = 12.0  # of ignoring a fix
IGNORED_RUN_M = 100.0  # ignoring the next fix too costs OUTLIER again for each such distance
GAUSSIAN_NOISES = 2.0  # GPS errors larger than this are far commoner than a Gaussian's
# A path is made of whole edges. The part that was not driven costs half its most at this length.
OVERHANG_M = 100.0
# States worse than the best by more than the beam are given up. If a fix costs more than DOUBT, its
# journey is decoded again with the wide beam, beyond which cutting is cheaper anyway. The beam is
# wide around that fix and at the journey's start, where a bad fit does not show. It is wide
# throughout if the fix is noisier than PRECISE_M, or if that pass doubts yet another fix.
DOUBT = 9.0
WIDE_BEAM = 40.0
PRECISE_M = 11.0
_PASSES = 3

FIX = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("noise", "f8"),  # the scale, in metres, of the distance from the road
        ("detour", "f8"),  # the scale, in metres, of the detour since the fix before
        ("step", "f8"),  # metres from the fix before
        ("reach", "f8"),  # the farthest that the vehicle can have driven since
        ("weight", "f8"),  # below 1 where fixes are so close that they share their error
        ("border", "f8"),  # the cost of leaving the network here, and of entering it
        ("u_turn", "f8"),  # the cost of having turned round since the fix before
        ("trust", "f8"),  # below 1 for a spike, which is cheaper to ignore
        ("overhang", "f8"),  # the most that the part of an edge that was not driven can cost
        ("toll", "f8"),  # what driving here from the fix before usually costs; so does not driving
        ("wait", "f8"),  # seconds since the fix before
        ("early", "f8"),  # 1 / the seconds by which a vehicle may beat the usual time; 0 if unknown
        ("late", "f8"),  # the same for taking longer
    ]
)

# A path is a chain of links. `fix` is the one matched `offset` metres along the edge, or NONE.
# `margin` is how much more the next best way to the same place costs.
LINK = np.dtype(
    [(name, "i4") for name in ("edge", "fix", "kind", "before")]
    + [(name, "f4") for name in ("offset", "margin")]
)
OPENS_PIECE, ENTERS_EDGE, SAME_EDGE = range(3)
NONE = -1

# `source` is the state of the fix before that this one comes from, by way of the edge `via`.
# `spare` and `waited` are the reach and time left over from fixes at which the state stayed where
# it was. `rival` is the cost of the next best way to it.
_STATE = np.dtype(
    [(name, "f8") for name in ("cost", "x", "y", "offset", "emission", "spare", "waited", "rival")]
    + [(name, "i4") for name in ("edge", "link", "source", "via", "ignored")],
    align=True,
)
# The best way found to an edge's head, and the edge's place among the new states. `reached`,
# `settled` and `wanted` are true while they equal the number of the current search.
_LABEL = np.dtype(
    [(name, "f8") for name in ("cost", "rival", "metres", "seconds")]
    + [(name, "i4") for name in ("source", "via", "reached", "settled", "wanted", "state")]
)
_QUEUED = np.dtype([("key", "f8"), ("edge", "i8")])
# The number of the search, the counts of the arrays' used places, the least cost found, the
# beams, how far around a doubted fix the beam is wide, and the cost of a metre of detour.
_TALLY = np.dtype(
    [(name, "i8") for name in ("search", "old", "new", "queued", "links")]
    + [(name, "f8") for name in ("best", "beam", "narrow_beam", "around", "per_m")]
)
MOST_CANDIDATES = 24  # roads near a fix
_MOST_STATES = 4 * MOST_CANDIDATES  # two directions of each, and as many states that stay
_LINKS_PER_FIX = 32  # a first guess
_OUT_OF_ROOM = -2


class _Work(NamedTuple):
    edges: Array
    roads: Array
    turns: Array
    labels: Array
    queue: Array
    links: Array
    old: Array  # the states of the fix before
    new: Array
    tally: Array
    wide_from: Array  # of each fix: the first pass in which it has the wide beam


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
    fixes, room = journeys.values, _LINKS_PER_FIX * (len(journeys.values) + _MOST_STATES)
    while True:
        work = _Work(
            graph.edges,
            costs.roads,
            costs.turns,
            np.zeros(len(graph.edges), _LABEL),
            np.empty(4 * len(graph.edges) + 2 * _MOST_STATES, _QUEUED),
            np.empty(room, LINK),
            np.empty(_MOST_STATES, _STATE),
            np.empty(_MOST_STATES, _STATE),
            np.zeros(1, _TALLY),
            np.full(len(fixes), _PASSES, np.int8),
        )
        work.tally["narrow_beam"], work.tally["around"] = beam, around
        paths = np.empty(room, LINK)
        first = _decode_all(
            work, journeys.starts, tables, fixes, candidates.starts, candidates.values, paths
        )
        if first != _OUT_OF_ROOM:
            return Decoded(paths[first:], costs, journeys, tables, candidates)
        room *= 4


@bare_kernel
def _decode_all(
    whole: _Work,
    starts: Longs,
    tables: Longs,
    fixes: Array,
    rows: Longs,
    places: Array,
    paths: Array,
) -> int:
    """Fill `paths` from its end, and return the first place used."""
    fixes, rows, places = borrowed(fixes), borrowed(rows), borrowed(places)
    first = len(paths)
    for journey in range(len(starts) - 2, -1, -1):
        work = _Work(
            borrowed(whole.edges),
            borrowed(whole.roads[tables[journey]]),
            borrowed(whole.turns[tables[journey]]),
            borrowed(whole.labels),
            borrowed(whole.queue),
            borrowed(whole.links),
            borrowed(whole.old),
            borrowed(whole.new),
            borrowed(whole.tally),
            borrowed(whole.wide_from),
        )
        start, stop = starts[journey], starts[journey + 1]
        for number in range(_PASSES):
            link, is_doubtful = _decode(work, start, stop, fixes, rows, places, number)
            if not is_doubtful:
                break
        while link != NONE:
            if link == _OUT_OF_ROOM or first == 0:
                return _OUT_OF_ROOM
            first -= 1
            paths[first] = work.links[link]
            link = work.links[link].before
    return first


@bare_kernel
def _decode(
    work: _Work, start: int, stop: int, fixes: Array, rows: Longs, places: Array, number: int
) -> tuple[int, bool]:
    """One pass of Viterbi's recursion over a journey.

    Returns the last link of its best path, and whether a fix with the narrow beam fitted badly.
    """
    tally = work.tally[0]
    tally.old = tally.links = 0
    is_doubtful = False
    on_road, on_link, off_road, off_link, unstarted = np.inf, NONE, 0.0, NONE, 0.0
    for index in range(start, stop):
        fix, wide = fixes[index], work.wide_from[index] <= number
        tally.beam = WIDE_BEAM if wide else tally.narrow_beam
        if on_road + fix.border < off_road:
            off_road, off_link = on_road + fix.border, on_link
        off_road, unstarted = off_road + fix.toll, unstarted + fix.toll
        entry, entry_link = off_road + fix.border, off_link
        if unstarted < entry:  # every fix so far was an outlier
            entry, entry_link = unstarted, NONE
        _propose(work, places, rows[index], rows[index + 1], fix, entry)
        if tally.new:
            _connect(work, fix, entry)
        if not wide and tally.best - on_road > fix.weight * DOUBT + fix.toll:
            is_doubtful = True
            around = np.inf if number or fix.noise > PRECISE_M else tally.around
            before = _widen(work, fixes, index, start, around, number + 1)
            after = _widen(work, fixes, index, stop - 1, around, number + 1)
            if before and after:
                break
            _widen(work, fixes, start, stop - 1, around, number + 1)
        if not _link(work, index, entry_link):
            return _OUT_OF_ROOM, False
        _stay(work, fix)
        on_road, on_link = _advance(work, fix)
        off_road += fix.weight * OFF_ROAD
        unstarted += fix.weight * fix.trust * OUTLIER
    return on_link if on_road < off_road or off_link == NONE else off_link, is_doubtful


@bare_kernel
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


@bare_kernel
def _timing(late: float, fix: Record) -> float:
    """Of arriving `late` seconds after the usual time: Student's t, as a vehicle may have stood."""
    z = late * (fix.late if late > 0 else -fix.early)
    return math.log1p(z * z)


@bare_kernel
def _emission(distance: float, fix: Record) -> float:
    """z² / 2 for z = distance / noise (their Eq. 1), but linear far out, as GPS errors are."""
    z: float = distance / fix.noise
    return z * z / 2 if z < GAUSSIAN_NOISES else GAUSSIAN_NOISES * (z - GAUSSIAN_NOISES / 2)


@bare_kernel
def _overhang(metres: float, fix: Record) -> float:
    return float(fix.overhang * metres / (metres + OVERHANG_M))


@bare_kernel
def _distance(place: Record, fix: Record) -> float:
    return math.sqrt((place.x - fix.x) ** 2 + (place.y - fix.y) ** 2)


@bare_kernel
def _propose(work: _Work, places: Array, start: int, stop: int, fix: Record, entry: float) -> None:
    """A new state for each direction of each candidate, at the cost of opening a piece there."""
    tally = work.tally[0]
    tally.search, tally.new, tally.queued, tally.best = tally.search + 1, 0, 0, entry
    for index in range(start, stop):
        place = places[index]
        road = work.edges[place.edge]
        emission = fix.weight * _emission(math.sqrt(place.squared), fix)
        other_way = road.opposite, road.length - place.offset
        for edge, offset in ((place.edge, place.offset), other_way):
            state, label, costs = work.new[tally.new], work.labels[edge], work.roads[edge]
            if costs.barrier * fix.border > tally.beam:
                continue
            opening = costs.terminal + costs.barrier * fix.border + _overhang(offset, fix)
            state.x, state.y, state.edge, state.offset = place.x, place.y, edge, offset
            state.cost, state.emission, state.rival = entry + emission + opening, emission, np.inf
            state.source, state.spare, state.waited, state.ignored = NONE, 0, 0, 0
            label.wanted, label.state = tally.search, tally.new
            tally.new += 1


@bare_kernel
def _connect(work: _Work, fix: Record, entry: float) -> None:
    """Give each new state its cheapest way from an old one, by A* towards the fix."""
    tally = work.tally[0]
    tally.per_m = 1 / fix.detour
    for slot in range(tally.old):
        state, source = work.old[slot], np.int32(slot)
        edge, cost = work.edges[state.edge], state.cost - _distance(state, fix) * tally.per_m
        _leave(work, state.edge, source, cost, state.offset, fix)
        # The vehicle may also turn round where it is, short of the edge's head.
        if edge.reverse != NONE and state.cost + fix.u_turn < tally.best + tally.beam:
            cost += fix.u_turn + 2 * _overhang(edge.length - state.offset, fix)
            _leave(work, edge.reverse, source, cost, edge.length - state.offset, fix)
    while tally.queued and work.queue[0].key < min(tally.best + tally.beam, entry):
        key = work.queue[0].key
        via = np.int32(_pop(work.queue, tally))
        edge, label = work.edges[via], work.labels[via]
        if label.settled == tally.search:
            continue
        label.settled = tally.search
        for index in range(edge.first_turn, edge.stop_turn):
            turn = work.turns[index]
            price = turn.cost + turn.metres * tally.per_m + turn.barrier * fix.border
            price += fix.u_turn if turn.onto == edge.reverse else 0
            if key + price <= tally.best + tally.beam:
                cost = label.cost + price
                _enter(work, turn.onto, via, label.source, cost, label.metres, label.seconds, fix)


@bare_kernel
def _leave(
    work: _Work, edge: np.int32, source: np.int32, cost: float, offset: float, fix: Record
) -> None:
    """Set out from `offset` metres along an edge."""
    road = work.roads[edge]
    cost -= offset * road.stretch * work.tally[0].per_m
    _enter(work, edge, np.int32(NONE), source, cost, -offset, -offset * road.pace, fix)


@bare_kernel
def _enter(
    work: _Work,
    onto: np.int32,
    via: np.int32,
    source: np.int32,
    cost: float,
    metres: float,
    seconds: float,
    fix: Record,
) -> None:
    """Drive along an edge whose tail lies `metres` and `seconds` from the source state."""
    tally, edge, label = work.tally[0], work.edges[onto], work.labels[onto]
    road, origin = work.roads[onto], work.old[source]
    reach, per_m = fix.reach + origin.spare, road.stretch * tally.per_m
    if label.wanted == tally.search:
        state = work.new[label.state]
        total = max(cost + state.offset * per_m, origin.cost) + state.emission
        if 0 <= metres + state.offset <= reach and total < state.rival:
            if fix.late:
                total += _timing(origin.waited + fix.wait - seconds - state.offset * road.pace, fix)
            if via != state.via and via != NONE and state.via != NONE and state.source != NONE:
                state.rival = min(state.rival, max(total, state.cost))
            if total < state.cost:
                state.cost, state.source, state.via = total, source, via
                tally.best = min(tally.best, total)
    metres, cost = metres + edge.length, cost + edge.length * per_m
    ahead = _distance(edge, fix)
    key = cost + ahead * tally.per_m
    if key > tally.best + tally.beam or metres + ahead > reach or tally.queued == len(work.queue):
        return
    if label.reached != tally.search:
        label.rival = np.inf
    else:
        if via != label.via and via != NONE and label.via != NONE:
            label.rival = min(label.rival, max(cost, label.cost))
        if label.settled == tally.search or label.cost <= cost:
            return
    label.reached, label.cost, label.metres = tally.search, cost, metres
    label.source, label.via, label.seconds = source, via, seconds + edge.length * road.pace
    _push(work.queue, tally, key, onto)


@bare_kernel
def _link(work: _Work, index: int, entry_link: int) -> bool:
    """Keep the new states within the beam, each linked to its past. False when out of room."""
    tally = work.tally[0]
    proposed, tally.new = tally.new, 0
    for slot in range(proposed):
        state = work.new[slot]
        if state.cost > tally.best + tally.beam:
            continue
        state.link, edge, via = tally.links, state.edge, state.via
        margin = state.rival - state.cost
        while True:
            if tally.links == len(work.links):
                return False
            link = work.links[tally.links]
            tally.links += 1
            link.edge, link.fix, link.kind, link.before = edge, NONE, ENTERS_EDGE, tally.links
            link.margin = margin
            if state.source == NONE or via == NONE:
                break
            label = work.labels[via]
            edge, via, margin = via, label.via, label.rival - label.cost
        if state.source == NONE:
            link.kind, link.before = OPENS_PIECE, entry_link
        else:
            source = work.old[state.source]
            link.kind, link.before = SAME_EDGE if edge == source.edge else ENTERS_EDGE, source.link
        work.links[state.link].fix, work.links[state.link].offset = index, state.offset
        work.new[tally.new] = state
        tally.new += 1
    return True


@bare_kernel
def _stay(work: _Work, fix: Record) -> None:
    """Add the old states that may have stayed where they were, in place of the worst if need be."""
    tally = work.tally[0]
    for source in range(tally.old):
        state = work.old[source]
        if state.cost > tally.best + tally.beam:
            continue
        ignoring = fix.trust * OUTLIER * (1 + state.ignored * fix.step / IGNORED_RUN_M)
        emission = _emission(_distance(state, fix), fix)
        state.cost += fix.weight * min(emission, ignoring) + fix.toll
        if emission > ignoring:
            state.waited += fix.wait
        elif fix.late:
            state.cost += _timing(fix.wait, fix)
        state.ignored, state.spare = emission > ignoring, state.spare + fix.reach
        if state.cost > tally.best + tally.beam:
            continue
        if tally.new < len(work.new):
            work.new[tally.new] = state
            tally.new += 1
            continue
        worst = 0
        for slot in range(tally.new):
            if work.new[slot].cost > work.new[worst].cost:
                worst = slot
        if state.cost < work.new[worst].cost:
            work.new[worst] = state


@bare_kernel
def _advance(work: _Work, fix: Record) -> tuple[float, int]:
    """The new states become the old. Returns the cost and link of the best piece that ends here."""
    tally, best, link = work.tally[0], np.inf, NONE
    tally.old = tally.new
    for slot in range(tally.new):
        state = work.old[slot] = work.new[slot]
        cost = state.cost + _overhang(work.edges[state.edge].length - state.offset, fix)
        cost += work.roads[state.edge].terminal
        if cost < best:
            best, link = cost, state.link
    return best, link


@bare_kernel
def _push(queue: Array, tally: Record, key: float, edge: np.int32) -> None:
    hole = tally.queued
    tally.queued += 1
    while hole and queue[(hole - 1) >> 1].key > key:
        queue[hole] = queue[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    queue[hole].key, queue[hole].edge = key, edge


@bare_kernel
def _pop(queue: Array, tally: Record) -> int:
    tally.queued -= 1
    edge: int = queue[0].edge
    last, hole, child = tally.queued, 0, 1
    while child < last:
        child += queue[child + 1].key < queue[child].key
        if queue[child].key >= queue[last].key:
            break
        queue[hole] = queue[child]
        hole, child = child, 2 * child + 1
    queue[hole] = queue[last]
    return edge
