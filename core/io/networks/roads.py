"""Roads as a file lists them, and how they become directed edges."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import polars as pl

from ...arrays import Array, Bools, Floats, Longs, Ragged
from ...roads.network import RoadNetwork
from .lines import reverse, unwrap
from .restrictions import Restriction, banned_turns

# In a directed file a quarter or more of the rows are also listed the other way. Among centre
# lines only a rare pair of parallel roads is.
_DIRECTED_SHARE = 0.1
_SAME_PLACE_DEGREES = 2e-5  # about two metres


class Way(IntEnum):
    """The directions in which a road may be travelled, relative to how it is drawn."""

    CLOSED = 0
    FORWARD = 1
    BACKWARD = 2
    BOTH = 3


@dataclass(frozen=True, eq=False)
class Roads:
    ids: pl.Series
    names: pl.Series
    lines: Ragged  # WGS 84
    tail: Longs
    head: Longs
    ways: Array  # a `Way` for each road
    classes: pl.Series
    restrictions: tuple[Restriction, ...] = ()

    def take(self, rows: Longs) -> "Roads":
        lines = self.lines.take(rows)
        return Roads(
            self.ids[rows],
            self.names[rows],
            lines,
            self.tail[rows],
            self.head[rows],
            self.ways[rows],
            self.classes[rows],
            self.restrictions,
        )

    def turned(self, turn: Bools) -> "Roads":
        return replace(
            self,
            lines=reverse(self.lines, turn),
            tail=np.where(turn, self.head, self.tail),
            head=np.where(turn, self.tail, self.head),
        )


def to_network(roads: Roads) -> RoadNetwork:
    """The open roads in their order, then the reverse of each two-way road that lacks one."""
    roads = roads.turned(roads.ways == Way.BACKWARD).take(np.flatnonzero(roads.ways != Way.CLOSED))
    lacking = np.flatnonzero((roads.ways == Way.BOTH) & ~has_twin(roads))
    rows = np.r_[np.arange(len(roads.ways)), lacking]
    edges = roads.take(rows).turned(np.arange(len(rows)) >= len(roads.ways))
    tail, head = np.unique([edges.tail, edges.head], return_inverse=True)[1].reshape(2, -1)
    network = RoadNetwork.build(
        edges.lines, tail, head, edge_ids=edges.ids, names=edges.names, classes=edges.classes
    )
    return replace(network, banned_turns=banned_turns(network, edges.head, roads.restrictions))


def looks_directed(roads: Roads, *, by_nodes: bool) -> bool:
    """Whether many roads are listed both ways: between the same nodes, or along the same line."""
    span = max(roads.tail.max(), roads.head.max()) + 1
    listed = (
        np.isin(roads.head * span + roads.tail, roads.tail * span + roads.head)
        if by_nodes
        else has_twin(roads)
    )
    return bool(np.mean(listed & (roads.tail != roads.head)) >= _DIRECTED_SHARE)


def has_twin(roads: Roads) -> Bools:
    """Whether the same road is listed the other way too.

    Nodes alone cannot tell, because of parallel roads and loops. So the point a third of the way
    along one must also be two thirds of the way along the other.
    """
    early, late = _points_along(roads.lines, (1 / 3, 2 / 3))
    these = pl.DataFrame({"a": roads.tail, "b": roads.head, "x": early[0], "y": early[1]})
    others = pl.DataFrame({"a": roads.head, "b": roads.tail, "u": late[0], "v": late[1]})
    apart = (pl.col("x") - pl.col("u")).abs() + (pl.col("y") - pl.col("v")).abs()
    pairs = these.with_row_index().join(others.unique(), on=["a", "b"])
    found = np.zeros(len(these), bool)
    found[pairs.filter(apart < _SAME_PLACE_DEGREES)["index"].to_numpy()] = True
    return found


def _points_along(lines: Ragged, shares: tuple[float, ...]) -> list[tuple[Floats, Floats]]:
    points = unwrap(lines.values)
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    measured = Ragged(lines.starts, along)
    places = [measured.firsts * (1 - share) + measured.lasts * share for share in shares]
    return [
        (np.interp(at, along, points[:, 0]), np.interp(at, along, points[:, 1])) for at in places
    ]
