"""What roads and turns cost a fleet, given how it was seen to drive."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from ...arrays import Array, Floats, Longs
from ..graph import NO_EDGE, TURN_M, Costs, RoadGraph
from .evidence import UNIT, Evidence
from .habits import by_regularity

# A road's rarity is the log of how much less it is used than the fleet's busy roads. Every road is
# granted a little use: one trip, and a share of the usual traffic.
BUSY = 2.1  # times the traffic on the road of the usual metre driven
GRANTED_TRIPS = 0.7
GRANTED_SHARE = 0.01
OTHER_WAY = 0.17  # use of a road says a little about its other direction

# The use that a road is granted for its class, against a main road's or one of unknown class.
STANDINGS = {
    "secondary": 0.8,
    "tertiary": 0.6,
    "unclassified": 0.35,
    "residential": 0.25,
    "living_street": 0.1,
    "service": 0.1,
    "track": 0.1,
}

RARITY_STRETCH = 0.11
# The more regular a fleet's times, the better its paces are known. They then explain its choice of
# way, for which turns and junctions otherwise stand in. See `by_regularity`.
PACE_POWERS = (0.12, 0.65)  # a slow road counts as longer
TURNS_M = (18.0, 4.0)  # the detour that turning by one radian is worth
FORK_SHARES = (0.3, 0.1)  # the turns' own shares say the rest
GRANTED_TIMINGS = (2.9, 0.2)  # at the usual pace of its class
FULLY_TIMED = 3.0  # a road timed more often has no more say in that pace
USUAL_PACE = 0.15  # seconds per metre, where nothing was timed

# A turn costs this much of -log(the share of trips that take it). Trips that were not seen are
# expected to go straight on, and onto busy roads.
TURN_WEIGHT = 0.39
GRANTED_TURNS = 4.0
BUSY_POWER = 0.2
U_TURN_ODDS = 0.02
WRONG_WAY_ODDS = 0.05

END_RARITY = 0.17
END_WEIGHT = 0.5
END_SPEED = 2.4  # trips seldom start or end on a fast road
RANK_ENDS = 10.0  # trips that start or end on an edge, for it to count as twice as likely
BUSIEST_RANK = 3.0  # and no edge counts as more than this many times as likely
# A one-way rule that this many trips were seen to break costs half as much to break.
RULE_BREAKERS = 0.45
# The barrier is at its lowest for a fleet that drives this share of its edges the wrong way, and
# at its highest for one that drives a tenth as many so.
BARRIERS = (0.75, 1.7)
WRONG_WAY_SHARE = 0.008

# Before anything is known, the way between sparse fixes is taken to have few turns.
FIRST_TURN_M = 15.0
FIRST_BARRIER = 0.7


def first_costs(graph: RoadGraph, folds: int) -> Costs:
    """The costs for a fleet of which nothing is known yet."""
    roads, turns = _tables(graph, folds)
    roads["stretch"] -= RARITY_STRETCH * np.log(_classes(graph)[1])
    turns["metres"] *= FIRST_TURN_M / TURN_M
    roads["barrier"] *= FIRST_BARRIER
    turns["barrier"] *= FIRST_BARRIER
    return Costs(roads, turns)


def learnt_costs(graph: RoadGraph, sure: Evidence, guessed: Evidence, regularity: float) -> Costs:
    """A table for each fold of `guessed`, from the other folds: no trip confirms its own path."""
    edges = sure.edges[0] + guessed.edges.sum(axis=0)
    turns = sure.turns[0] + guessed.turns.sum(axis=0)
    costs, usual = Costs(*_tables(graph, len(guessed.edges))), _Usual.of(graph, edges, regularity)
    costs.turns["cost"] *= by_regularity(FORK_SHARES, regularity)
    for fold, (own_edges, own_turns) in enumerate(zip(guessed.edges, guessed.turns, strict=True)):
        use = _price_roads(graph, costs.roads[fold], edges - own_edges, usual)
        _price_turns(graph, costs.turns[fold], (turns - own_turns) / UNIT, use, costs.roads[fold])
    costs.turns["metres"] *= by_regularity(TURNS_M, regularity) / TURN_M
    return costs


def shaken(costs: Costs, amount: float, seed: int) -> Costs:
    """Each table stretched at random, so that the folds spread over ways that are nearly as good.

    Otherwise all trips take the one cheapest way, and the next round takes that for a habit.
    """
    roads = costs.roads.copy()
    roads["stretch"] += np.random.default_rng(seed).exponential(amount, roads.shape)
    return Costs(roads, costs.turns)


def _tables(graph: RoadGraph, folds: int) -> tuple[Array, Array]:
    plain = graph.plain_costs
    return plain.roads.repeat(folds, axis=0), plain.turns.repeat(folds, axis=0)


def _classes(graph: RoadGraph) -> tuple[Longs, Floats]:
    """Each edge's class as a number, and its standing."""
    classes = graph.network.classes.extend_constant(None, 1).fill_null("")  # the last is NO_EDGE's
    road = np.r_[np.arange(len(graph.network)), graph.forbidden[:, 2]]
    standing = classes.replace_strict(STANDINGS, default=1.0, return_dtype=pl.Float64)
    return classes.rank("dense").to_numpy().astype(np.int64)[road], standing.to_numpy()[road]


@dataclass(frozen=True, eq=False)
class _Usual:
    """What holds for the fleet as a whole."""

    traffic: float  # the uses of the edge on which the usual metre was driven
    log_pace: float  # of the usual metre
    barrier: float
    class_log_pace: Floats  # for each edge, that of the usual road of its class
    standing: Floats  # of each edge
    regularity: float

    @classmethod
    def of(cls, graph: RoadGraph, counts: Longs, regularity: float) -> Self:
        uses, _, timings, log_paces = counts.T / UNIT
        length, (kind, standing) = graph.edges["length"].astype(np.float64), _classes(graph)
        traffic = (uses**2 * length).sum() / max((uses * length).sum(), 1)
        wrong_way = (uses[len(graph.network) :].sum() + 1) / (uses.sum() + 10 / WRONG_WAY_SHARE)
        barrier = np.interp(np.log10(WRONG_WAY_SHARE / wrong_way), (0, 1), BARRIERS)

        # One metre at the usual pace is added to each mean, so that there always is one.
        guess, weight = np.log(USUAL_PACE), np.minimum(timings, FULLY_TIMED)
        of_metre = ((log_paces * length).sum() + guess) / ((timings * length).sum() + 1)
        weighted = weight * log_paces / np.maximum(timings, 1 / UNIT)
        of_road = (weighted.sum() + of_metre) / (weight.sum() + 1)
        of_class = (np.bincount(kind, weighted) + FULLY_TIMED * of_road) / (
            np.bincount(kind, weight) + FULLY_TIMED
        )
        return cls(
            float(traffic), float(of_metre), float(barrier), of_class[kind], standing, regularity
        )


def _price_roads(graph: RoadGraph, roads: Array, counts: Longs, usual: _Usual) -> Floats:
    """Fill in a table of `ROAD`. Returns each edge's use, with what it is granted."""
    uses, ends, timings, log_paces = counts.T / UNIT
    reverse, granted = graph.edges["reverse"], GRANTED_TRIPS + GRANTED_SHARE * usual.traffic
    use: Floats = uses + OTHER_WAY * uses[reverse] * (reverse != NO_EDGE) + granted * usual.standing
    rarity = np.maximum(np.log((BUSY * usual.traffic + granted) / use), 0)
    assumed = by_regularity(GRANTED_TIMINGS, usual.regularity)
    log_pace = (log_paces + assumed * usual.class_log_pace) / (timings + assumed)
    slowness = np.exp(by_regularity(PACE_POWERS, usual.regularity) * (log_pace - usual.log_pace))
    roads["pace"] = np.exp(log_pace)
    roads["stretch"] = np.maximum((1 + RARITY_STRETCH * rarity) * slowness, 1)
    unlikeliness = np.log(BUSIEST_RANK / np.minimum(1 + ends / RANK_ENDS, BUSIEST_RANK))
    speed = np.maximum(usual.log_pace - log_pace, 0)
    roads["terminal"] = END_RARITY * rarity + END_WEIGHT * unlikeliness + END_SPEED * speed
    roads["barrier"] *= usual.barrier / (1 + uses / (RULE_BREAKERS * granted))
    return use


def _price_turns(graph: RoadGraph, turns: Array, taken: Floats, use: Floats, roads: Array) -> None:
    """Fill in a table of `TURN`."""
    edge, onto = graph.turns.owners, turns["onto"]
    is_u_turn = onto == graph.edges["reverse"][edge]
    odds = np.exp(-turns["metres"] / TURN_M) * use[onto] ** BUSY_POWER
    odds *= np.where(is_u_turn, U_TURN_ODDS, WRONG_WAY_ODDS ** turns["barrier"])
    expected = GRANTED_TURNS * odds / np.bincount(edge, odds)[edge]
    share = (taken + expected) / (np.bincount(edge, taken)[edge] + GRANTED_TURNS)
    turns["cost"] -= TURN_WEIGHT * np.log(share) * ~is_u_turn
    turns["barrier"] *= roads["barrier"][onto]
