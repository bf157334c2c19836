"""Short gaps, where the map lacks a road or has it one-way, closed by the legal way round."""

import heapq

import numpy as np

from ...arrays import Array, Bools, Floats, Ints, Ragged
from ...compiled import kernel
from ..graph import NO_EDGE, RoadGraph

LONGEST_GAP_M = 600.0  # after more than this, the vehicle has left the map
LONGEST_BRIDGE_M = 1500.0
# A bridge may leave its piece this far before the end, and join the next this far after the start.
# A metre given up counts for less than a metre added, so that a bridge never doubles back.
LONGEST_TRIM_M = 300.0
TRIM_SHARE = 0.5
U_TURN_M = 200.0
_UNREACHED = -2


def bridge_gaps(graph: RoadGraph, pieces: Ragged, follows_gap: Bools) -> tuple[Ragged, Floats]:
    """Join each piece that `follows_gap` to the one before, if there is a short way round.

    Returns the pieces that remain and, for each of the given ones, the metres of the bridge that
    now leads to it, or NaN.
    """
    metres = np.full(len(pieces), np.nan)
    if not follows_gap.any():
        return pieces, metres
    kept = np.ones(len(pieces.values), bool)
    via = np.full(len(graph.edges), _UNREACHED, np.int32)
    places, added, resumed = [], [], 0
    for piece in np.flatnonzero(follows_gap):
        start, cut, stop = pieces.starts[piece - 1 : piece + 2]
        backwards, onwards = pieces.values[max(start, resumed) : cut][::-1], pieces.values[cut:stop]
        way = _way_round(graph.edges, graph.turns.values, backwards.copy(), onwards, via)
        if len(way):
            left, resumed = (
                cut - np.argmax(backwards == way[0]),
                cut + np.argmax(onwards == way[-1]),
            )
            kept[left - 1 : resumed] = False
            places += [resumed] * (len(way) - 1)
            added += way[:-1].tolist()
            metres[piece] = graph.network.length_m[way[1:-1]].sum()
    opens = np.zeros(len(kept), bool)
    opens[pieces.starts[:-1][np.isnan(metres)]] = True
    number = np.cumsum(opens) - 1
    kept, number = np.insert(kept, places, True), np.insert(number, places, number[places])
    starts = np.searchsorted(number[kept], np.arange(opens.sum() + 1))
    return Ragged(starts, np.insert(pieces.values, places, added)[kept]), metres


@kernel
def _way_round(edges: Array, turns: Array, backwards: Ints, onwards: Ints, via: Ints) -> Ints:
    """Search from one of the first edges of `backwards` to one of the first of `onwards`.

    The way includes both, or is empty. `via` comes, and is left, full of `_UNREACHED`.
    """
    trims = _trims(edges, backwards)
    queue = [
        (trims[n], int(np.int64(backwards[n])), int(np.int64(NO_EDGE))) for n in range(len(trims))
    ]
    trims = _trims(edges, onwards)
    reached, least, last = [0][:0], LONGEST_BRIDGE_M, NO_EDGE
    while queue and queue[0][0] < least:  # Dijkstra's algorithm, with costs up to an edge's tail
        cost, edge, before = heapq.heappop(queue)
        if via[edge] != _UNREACHED:
            continue
        via[edge] = before
        reached.append(edge)
        for n in range(len(trims)):
            if onwards[n] == edge and cost + trims[n] < least:
                least, last = cost + trims[n], edge
        cost += 0 if before == NO_EDGE else edges[edge].length
        for turn in turns[edges[edge].first_turn : edges[edge].stop_turn]:
            if not turn.barrier:
                turning = U_TURN_M * (turn.onto == edges[edge].reverse)
                heapq.heappush(queue, (cost + turning, int(np.int64(turn.onto)), edge))
    way = [0][:0]
    while last != NO_EDGE:
        way.append(last)
        last = via[last]
    for edge in reached:
        via[edge] = _UNREACHED
    return np.array(way[::-1], np.int32)


@kernel
def _trims(edges: Array, path: Ints) -> list[float]:
    """The cost of giving up none, one, two and so on of the path's first edges."""
    trims, metres = [0.0], 0.0
    for edge in path[:-1]:
        metres += edges[edge].length
        if metres > LONGEST_TRIM_M:
            break
        trims.append(TRIM_SHARE * metres)
    return trims
