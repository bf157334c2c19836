"""Improving one line by simulated annealing, while the other lines stay as they are.

A line is a list of hubs, joined by legs each way. A move adds, drops or replaces a hub.
The score is

    log(riders) − LENGTH_WEIGHT × log(metres) − COST_WEIGHT × log(cost ÷ metres)

so a line grows, turns or takes a back street only for enough new riders, in a town of any size.
"""

from typing import NamedTuple

import numpy as np

from ....arrays import Array, Bools, Floats, Ints, Longs
from ....compiled import kernel
from .legs import Legs
from .zones import Reach, Waiting

MOST_HUBS = 12
MOST_EDGES = 8_192  # in one direction
DRAWS_PER_MOVE = 4

LENGTH_WEIGHT = 0.03
COST_WEIGHT = 0.06
# The search may stray outside the length range at this price, though no result does.
OUT_OF_RANGE_WEIGHT = 4.0
# Between any two of its points, a line is at most this much longer than the straight way.
WINDING, WINDING_SLACK_M = 3.0, 150.0
# A loop may be long and narrow, so points of it that are far apart along it may wind more.
LOOP_WINDING, LOOP_SIDE_M = 7.0, 1_200.0
# The way back stays this near to the way out.
WAY_BACK_M = 500.0


class Rules(NamedTuple):
    """What the kernels need to know of the roads and the settings."""

    length_m: Floats  # of each edge
    tail: Ints
    head: Ints
    places: Floats  # of each node
    edge_of: Ints  # this and the next two are those of `BusRoads`
    onward_starts: Longs
    onward: Ints
    min_length_m: float
    max_length_m: float


class Traced(NamedTuple):
    """Room for the directions of one line."""

    edges: Ints  # by direction
    sizes: Longs
    leg_of: Ints  # each edge
    passed: Longs  # the hubs of the first direction, which may be opposites
    metres: Floats
    cost: Floats


class Marks(NamedTuple):
    """Room for counting riders."""

    boards_at: Array  # by zone; NaN outside a count
    alights_at: Array
    boarded: Ints  # the zones that have a `boards_at`
    rides: Bools  # by waiting trip


@kernel
def new_traced() -> Traced:
    edges, leg_of = np.empty((2, MOST_EDGES), np.int32), np.empty((2, MOST_EDGES), np.int32)
    passed = np.zeros(MOST_HUBS + 2, np.int64)
    return Traced(edges, np.zeros(2, np.int64), leg_of, passed, np.zeros(2), np.zeros(2))


@kernel
def new_marks(waiting: Waiting) -> Marks:
    zones = len(waiting.starts) - 1
    boards, alights = np.full(zones, np.nan, np.float32), np.full(zones, np.nan, np.float32)
    return Marks(boards, alights, np.empty(zones, np.int32), np.zeros(len(waiting.row), np.bool_))


@kernel
def trace(hubs: Longs, is_loop: bool, legs: Legs, rules: Rules, line: Traced) -> bool:
    """Fill `line` with the edges through these hubs. False if a leg is missing."""
    count, costs, opposite = len(hubs), legs.cost, legs.opposite
    line.sizes[1] = line.metres[1] = line.cost[1] = 0
    for direction in range(1 if is_loop else 2):
        edges, size, metres, cost = line.edges[direction], 0, 0.0, 0.0
        final, step = (count if is_loop else count - 1), (1 if direction else -1)
        # Legs are read backwards, so the direction is too.
        at = 0 if direction else final
        here = hubs[at % count]
        for leg in range(final):
            if direction == 0:
                line.passed[at] = here
            at += step
            source = hubs[at]
            if leg < final - 1:
                other, earlier = opposite[source], hubs[at + step]
                by_source = min(costs[earlier, source], costs[opposite[earlier], source])
                by_other = min(costs[earlier, other], costs[opposite[earlier], other])
                if by_other + costs[other, here] < by_source + costs[source, here]:
                    source = other
            cost += costs[source, here]
            piece = legs.last_step[source, here]
            while piece >= 0 and size < MOST_EDGES:
                edges[size], line.leg_of[direction, size] = legs.step_edge[piece], leg
                metres += rules.length_m[edges[size]]
                piece, size = legs.step_before[piece], size + 1
            here = source
        if cost == np.inf or size == MOST_EDGES:
            return False
        for n in range(size // 2):
            last, leg_of = size - 1 - n, line.leg_of[direction]
            edges[n], edges[last] = edges[last], edges[n]
            leg_of[n], leg_of[last] = leg_of[last], leg_of[n]
        line.sizes[direction], line.metres[direction], line.cost[direction] = size, metres, cost
    line.passed[0] = hubs[0]
    return True


@kernel
def count_riders(line: Traced, rules: Rules, reach: Reach, waiting: Waiting, marks: Marks) -> int:
    """How many waiting trips ride the line. `marks.rides` says which."""
    boards_at, alights_at, boarded, rides = marks
    rides[:] = False
    riders = 0
    for direction in range(2):
        edges, along, zones = line.edges[direction, : line.sizes[direction]], 0.0, 0
        for edge in edges:
            for n in range(reach.entered_starts[edge], reach.entered_starts[edge + 1]):
                alights_at[np.uint32(reach.entered[n])] = along + reach.entered_at_m[n]
            for n in range(reach.left_starts[edge], reach.left_starts[edge + 1]):
                zone = np.uint32(reach.left[n])
                if np.isnan(boards_at[zone]):
                    boards_at[zone], boarded[zones] = along + reach.left_at_m[n], zone
                    zones += 1
            along += rules.length_m[edge]
        for origin in boarded[:zones]:
            start, boards_at[origin] = boards_at[origin], np.nan
            first, stop = np.uint64(waiting.starts[origin]), np.uint64(waiting.starts[origin + 1])
            for trip in range(first, stop):
                ride = alights_at[np.uint32(waiting.destination[trip])] - start
                is_new = (ride >= 0) & (ride <= waiting.longest_ride_m[trip]) & ~rides[trip]
                rides[trip] |= is_new
                riders += is_new
        alights_at[:] = np.nan
    return riders


@kernel
def _obeys_turns(edges: Ints, rules: Rules) -> bool:
    state = edges[0]
    for edge in edges[1:]:
        for turn in range(rules.onward_starts[state], rules.onward_starts[state + 1]):
            if rules.edge_of[rules.onward[turn]] == edge:
                state = rules.onward[turn]
                break
        else:
            return False
    return True


@kernel
def _corners(edges: Ints, rules: Rules) -> Floats:
    """Rows for x, y and metres along, with a column for each node of a path."""
    corners = np.zeros((3, len(edges) + 1))
    for n in range(len(edges) + 1):
        node = rules.head[edges[n - 1]] if n else rules.tail[edges[0]]
        corners[0, n], corners[1, n] = rules.places[node, 0], rules.places[node, 1]
        if n:
            corners[2, n] = corners[2, n - 1] + rules.length_m[edges[n - 1]]
    return corners


@kernel
def _winds(corners: Floats, leg_of: Ints, is_loop: bool) -> bool:
    """Whether a direction meets itself or doubles back.

    A single leg may double back, since it is the best way there is, as round a bay or up a hill.
    """
    x, y, along, count = corners[0], corners[1], corners[2], len(leg_of)
    round_trip = along[-1] if is_loop else np.inf
    for one in range(count):
        # With no branch and no index that could be negative, several pairs are tested at once.
        winds, stop = False, count + 1 - (is_loop and one == 0)
        for other in range(np.uint64(one + 1), np.uint64(stop)):
            squared = (x[one] - x[other]) ** 2 + (y[one] - y[other]) ** 2
            between = along[other] - along[one]
            between = min(between, round_trip - between)
            most = LOOP_WINDING if is_loop & (between > LOOP_SIDE_M) else WINDING
            is_long = max(between - WINDING_SLACK_M, 0.0) ** 2 > most**2 * squared
            winds |= (squared == 0) | (is_long & (leg_of[one] != leg_of[other - np.uint64(1)]))
        if winds:
            return True
    return False


@kernel
def _stays_beside(these: Floats, those: Floats) -> bool:
    """Whether every node of one direction lies near the other direction."""
    count = those.shape[1] - 1
    at = count - 1
    for n in range(these.shape[1]):
        for _ in range(count):
            east, north = those[0, at + 1] - those[0, at], those[1, at + 1] - those[1, at]
            x, y = these[0, n] - those[0, at], these[1, n] - those[1, at]
            share = min(max((x * east + y * north) / (east**2 + north**2 + 1e-9), 0), 1)
            if (x - share * east) ** 2 + (y - share * north) ** 2 <= WAY_BACK_M**2:
                break
            at = at - 1 if at else count - 1
        else:
            return False
    return True


@kernel
def _is_well_shaped(line: Traced, is_loop: bool, rules: Rules) -> bool:
    out, back = line.edges[0, : line.sizes[0]], line.edges[1, : line.sizes[1]]
    if not _obeys_turns(out, rules):
        return False
    there = _corners(out, rules)
    if is_loop:
        closes = _obeys_turns(np.array([out[-1], out[0]]), rules)
        return closes and not _winds(there, line.leg_of[0, : len(out)], is_loop)
    home = _corners(back, rules)
    return (
        _obeys_turns(back, rules)
        and _stays_beside(there, home)
        and _stays_beside(home, there)
        and not _winds(there, line.leg_of[0, : len(out)], is_loop)
        and not _winds(home, line.leg_of[1, : len(back)], is_loop)
    )


@kernel
def _move(hubs: Longs, is_loop: bool, draws: Floats, neighbours: Longs, moved: Longs) -> int:
    """Write the hubs after a random move into `moved`, and return how many they are."""
    count, kind = len(hubs), draws[0]
    at = int(draws[1] * count)
    near = neighbours[hubs[at], int(draws[2] ** 2 * neighbours.shape[1])]
    for n in range(count):
        moved[n] = hubs[n]
    if is_loop and kind < 0.1:  # another terminus, and perhaps the other way round
        for n in range(count):
            moved[n] = hubs[(at + (n if draws[2] < 0.5 else -n)) % count]
        return count
    if kind < 0.5:
        moved[at] = near
        return count
    if kind < 0.65:
        for n in range(at, count - 1):
            moved[n] = hubs[n + 1]
        return count - 1
    if kind > 0.85:  # further afield
        near = neighbours[near, int(draws[2] * 4096) % neighbours.shape[1]]
    at += int(draws[1] * count * 2) % 2
    for n in range(at, count):
        moved[n + 1] = hubs[n]
    moved[at] = near
    return count + 1


@kernel
def anneal(
    start: Longs,
    is_loop: bool,
    heat: float,
    draws: Floats,
    legs: Legs,
    rules: Rules,
    reach: Reach,
    waiting: Waiting,
) -> tuple[float, Longs]:
    """The best score found, and its hubs. The score is −inf if no line kept the rules.

    There is a row of `draws`, uniform from 0 to 1, for each move. `heat` is the loss of score that
    is readily accepted at first. It falls to nothing.
    """
    line, marks = new_traced(), new_marks(waiting)
    hubs, best = start.copy(), start.copy()
    moved, score, best_score = np.empty(MOST_HUBS + 1, np.int64), -np.inf, -np.inf
    for move in range(len(draws)):
        tried = (
            moved[: _move(hubs, is_loop, draws[move], legs.neighbours, moved)] if move else start
        )
        if not (2 <= len(tried) <= MOST_HUBS and trace(tried, is_loop, legs, rules, line)):
            continue
        if not _is_well_shaped(line, is_loop, rules):  # most are not, and counting costs more
            continue
        metres = line.metres[0] + line.metres[1]
        shortest = line.metres[0] if is_loop else min(line.metres[0], line.metres[1])
        too_long = max(line.metres[0], line.metres[1]) / rules.max_length_m - 1
        out_of_range = max(too_long, 1 - shortest / max(rules.min_length_m, 1), 0)
        riders = count_riders(line, rules, reach, waiting, marks)
        new_score = (
            np.log(riders + 0.5)
            - LENGTH_WEIGHT * np.log(metres)
            - COST_WEIGHT * np.log((line.cost[0] + line.cost[1]) / metres)
            - OUT_OF_RANGE_WEIGHT * out_of_range
            - 1e-3 * len(tried)  # a hub that changes nothing is dropped
        )
        least = score + heat * (1 - move / len(draws)) * np.log(draws[move, 3])
        if new_score >= least:
            hubs, score = tried.copy(), new_score
            if score > best_score and out_of_range == 0 and riders > 0:
                best, best_score = hubs, score
    return best_score, best if best_score > -np.inf else hubs
