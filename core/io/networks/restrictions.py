"""OpenStreetMap's turn restrictions, and the runs of edges that they ban."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

from ...arrays import Longs, Ragged
from ...roads.network import RoadNetwork

Run = tuple[int, ...]

_KEYS = ("restriction:bus", "restriction:psv", "restriction:motor_vehicle", "restriction")
_BUS_TYPES = {"restriction", *_KEYS}


class Tags(Protocol):
    def get(self, key: str, /) -> str | None: ...


@dataclass(frozen=True)
class Restriction:
    """Ways and nodes are OpenStreetMap's ids. It goes via one node, or via some ways."""

    kind: str  # such as "no_left_turn" or "only_straight_on"
    from_way: int
    via_node: int | None
    via_ways: tuple[int, ...]
    to_way: int


def restriction_for_buses(tags: Tags) -> str | None:
    """The kind of restriction that a relation puts on buses at all hours, if any."""
    exempt = {word.strip() for word in (tags.get("except") or "").split(";")}
    if tags.get("type") not in _BUS_TYPES or exempt & {"bus", "psv"}:
        return None
    kind = next(filter(None, map(tags.get, _KEYS)), "")
    return kind if kind.startswith(("no_", "only_")) and not kind.endswith("_on_red") else None


def restrictions_of(kind: str, members: Sequence[tuple[str, str, int]]) -> list[Restriction]:
    """`members` are (role, type, id). A "no_entry" or "no_exit" has several ways in or out."""

    def ids(role: str, of_type: str) -> tuple[int, ...]:
        return tuple(ref for *which, ref in members if which == [role, of_type])

    node, ways = next(iter(ids("via", "n")), None), ids("via", "w")
    pairs = product(ids("from", "w"), ids("to", "w"))
    return [Restriction(kind, source, node, ways, target) for source, target in pairs]


def banned_turns(network: RoadNetwork, heads: Longs, restrictions: Sequence[Restriction]) -> Ragged:
    """`heads` is the id of the node at which each edge ends. An incomplete rule bans nothing."""
    if not restrictions:
        return Ragged.of([])
    way_of = [int(edge_id.partition("#")[0]) for edge_id in network.edge_ids]
    edges_of = defaultdict(list)
    for edge, way in enumerate(way_of):
        edges_of[way].append(edge)
    banned: set[Run] = set()
    for rule in restrictions:
        firsts = [edge for edge in edges_of[rule.from_way] if rule.via_node in (None, heads[edge])]
        runs = [run for edge in firsts for run in _runs(network, way_of, rule, (edge,))]
        if rule.kind.startswith("no_"):
            banned.update(runs)
        else:
            begun = {run[:size] for run in runs for size in range(1, len(run))}
            ways_on = {(*run, edge) for run in begun for edge in _onward(network, run)}
            banned.update(ways_on - begun - set(runs))
    return Ragged.of(sorted(banned))


def _runs(network: RoadNetwork, way_of: list[int], rule: Restriction, run: Run) -> Iterator[Run]:
    """The runs of edges that start so and make the restriction's turn."""
    is_through = {way_of[edge] for edge in run[1:]} == set(rule.via_ways)
    for edge in _onward(network, run):
        turns_back = network.head[edge] == network.tail[run[-1]]
        if way_of[edge] == rule.to_way and is_through:
            # On one way that runs on through the node, only the kind tells a U-turn from going on.
            if rule.from_way != rule.to_way or turns_back == rule.kind.endswith("u_turn"):
                yield (*run, edge)
        elif way_of[edge] in rule.via_ways and not turns_back and edge not in run:
            yield from _runs(network, way_of, rule, (*run, edge))


def _onward(network: RoadNetwork, run: Run) -> list[int]:
    return list(network.out_edges[network.head[run[-1]]].tolist())
