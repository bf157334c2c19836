"""Turning, joining and cutting lines of (lon, lat) points."""

import numpy as np
import polars as pl
import shapely

from ...arrays import Array, Bools, Floats, Longs, Ragged, starts_of

_TOUCH_DEGREES = 5e-6  # about half a metre: rounding, or a careless click in a GIS
_STEPS_PER_DEGREE = 10**7  # OpenStreetMap's precision


def unwrap(lonlat: Floats) -> Floats:
    """Longitudes relative to the first, so that the 180th meridian is no gap."""
    return np.column_stack([(lonlat[:, 0] - lonlat[0, 0] + 180) % 360 - 180, lonlat[:, 1]])


def reverse(lines: Ragged, turn: Bools) -> Ragged:
    owners, points = lines.owners, np.arange(len(lines.values))
    mirrored = (lines.starts[:-1] + lines.starts[1:] - 1)[owners] - points
    return Ragged(lines.starts, lines.values.take(np.where(turn[owners], mirrored, points), axis=0))


def place_numbers(lonlat: Floats) -> Longs:
    """A number for each point, from 0, which points at the same place share."""
    lon, lat = np.rint(unwrap(lonlat) * _STEPS_PER_DEGREE).astype(np.int64).T
    return np.unique(lon * (180 * _STEPS_PER_DEGREE + 1) + lat, return_inverse=True)[1]


def join_ends(lines: Ragged) -> tuple[Longs, Longs]:
    """The node at which each line starts and ends. Ends that touch are one node."""
    ends = np.r_[lines.firsts, lines.lasts]
    place = place_numbers(ends)
    points = np.asarray(shapely.points(unwrap(ends)[np.unique(place, return_index=True)[1]]))
    one, other = shapely.STRtree(points).query(points, "dwithin", _TOUCH_DEGREES)
    node = np.arange(len(points))
    while (node[one] != node[other]).any():
        np.minimum.at(node, one, node[other])
        node = node[node]
    return node[place[: len(lines)]], node[place[len(lines) :]]


def orient(lines: Ragged, tail: Longs, head: Longs) -> Ragged:
    """Turn lines that were drawn from head to tail. A node is where most of its lines end."""
    first, last = place_numbers(np.r_[lines.firsts, lines.lasts]).reshape(2, -1)
    span = 2 * len(lines)
    pairs = [tail * span + first, head * span + last, tail * span + last, head * span + first]
    _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    votes = counts[pair].reshape(4, -1)
    return reverse(lines, votes[2] + votes[3] > votes[0] + votes[1])


def fuse(parts: Ragged, rows: Longs, *, across_gaps: bool) -> tuple[Ragged, Longs]:
    """Make one line of the parts of a row that follow on from each other."""
    follows = rows[1:] == rows[:-1]
    if follows.any() and not across_gaps:
        tail, head = join_ends(parts)
        follows &= tail[1:] == head[:-1]
    opens = np.r_[True, ~follows]
    return Ragged(parts.starts[np.r_[opens, True]], parts.values), rows[opens]


def is_inner(lines: Ragged) -> Bools:
    """For each point, whether it is neither end of its line."""
    inner = np.ones(len(lines.values), bool)
    inner[lines.starts[:-1]] = inner[lines.starts[1:] - 1] = False
    return inner


def cut_at_junctions(nodes: Ragged) -> tuple[Ragged, Longs]:
    """Cut rows of node numbers wherever a node is shared.

    Gives the pieces, as positions in `nodes.values`, and the row that each came from.
    """
    _, node, uses = np.unique(nodes.values, return_inverse=True, return_counts=True)
    cuts = is_inner(nodes) & (uses[node] > 1)
    opens, closes = cuts.copy(), cuts.copy()
    opens[nodes.starts[:-1]] = closes[nodes.starts[1:] - 1] = True
    first, last = np.flatnonzero(opens), np.flatnonzero(closes)
    positions = np.repeat(np.arange(len(cuts)), cuts + 1)
    return Ragged(starts_of(last - first + 1), positions), nodes.owners[first].astype(np.int64)


def piece_ids(ids: pl.Series, rows: Array) -> pl.Series:
    """The id of each piece's row, with #0, #1 and so on where the row has several pieces."""
    piece = np.arange(len(rows)) - np.searchsorted(rows, rows)
    pieces = pl.DataFrame({"id": ids[rows], "piece": piece, "cut": np.bincount(rows)[rows] > 1})
    return pieces.select(
        pl.when("cut").then(pl.format("{}#{}", "id", "piece")).otherwise("id")
    ).to_series()
