"""The road network laid out for the matcher's searches."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Ints
from .candidates import SegmentGrid, cut_for_grid, steps_along
from .network import CM_PER_M, RoadNetwork

NO_EDGE = -1

# (x, y) is the edge's head. `start` and `end` are its unit directions, and `bend` is how much it
# turns in between, in radians. The edges that may follow it are `onward[first_onward:stop_onward]`,
# and `reverse` is the same road the other way.
EDGE = np.dtype(
    [(name, "f4") for name in ("length", "x", "y", "start_x", "start_y", "end_x", "end_y", "bend")]
    + [(name, "i4") for name in ("first_onward", "stop_onward", "reverse")]
)


@dataclass(frozen=True, eq=False)
class RoadGraph:
    network: RoadNetwork
    edges: Array  # of EDGE
    onward: Ints
    grid: SegmentGrid

    @classmethod
    def of(cls, network: RoadNetwork) -> Self:
        lines, leaving = network.flat_lines, network.out_edges
        edges = np.empty(len(network), EDGE)
        edges["length"] = np.add.reduceat(steps_along(lines), lines.starts[:-1])
        edges["x"], edges["y"] = lines.lasts.T
        for end, point in (("start", lines.starts[:-1]), ("end", lines.starts[1:] - 2)):
            move = lines.values[point + 1] - lines.values[point]
            edges[f"{end}_x"], edges[f"{end}_y"] = move.T / np.maximum(np.hypot(*move.T), 1e-9)
        edges["first_onward"] = leaving.starts[network.head]
        edges["stop_onward"] = leaving.starts[network.head + 1]
        edges["reverse"] = reverse_edges(network)
        segments = cut_for_grid(lines)
        same = segments["edge"][1:] == segments["edge"][:-1]
        angle = np.hypot(np.diff(segments["dx"]), np.diff(segments["dy"]))
        edges["bend"] = np.bincount(segments["edge"][1:], angle * same, len(edges))
        one_direction = edges["reverse"][segments["edge"]] < segments["edge"]
        return cls(network, edges, leaving.values, SegmentGrid.of(segments[one_direction]))


def reverse_edges(network: RoadNetwork) -> Ints:
    """For each edge, the one that runs along the same line the other way, or `NO_EDGE`."""
    tail, head, lines = network.tail, network.head, network.flat_lines
    ends = np.minimum(tail, head).astype(np.int64) * network.node_count + np.maximum(tail, head)
    centimetres = np.rint(lines.values @ (CM_PER_M, CM_PER_M * np.pi)).astype(np.int64)
    shape = np.add.reduceat(centimetres, lines.starts[:-1])  # the same in either direction
    order = np.lexsort((tail, shape, ends))
    one, other = order[:-1], order[1:]
    paired = (ends[one] == ends[other]) & (shape[one] == shape[other])
    paired &= (tail[one] == head[other]) & (
        lines.values[lines.starts[one] + 1] == lines.values[lines.starts[other + 1] - 2]
    ).all(axis=1)
    paired[1:] &= ~paired[:-1]
    reverse = np.full(len(network), NO_EDGE, np.int32)
    reverse[one[paired]], reverse[other[paired]] = other[paired], one[paired]
    return reverse
