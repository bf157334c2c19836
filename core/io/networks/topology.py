"""Connect a network's lines at their nodes, and give each an id."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ...arrays import Longs, Ragged
from . import lines as geometry
from .network_table import id_texts
from .node_tables import node_keys

# Where roads were cut at junctions, hardly any ends on another's inner point. Among whole streets,
# such as OpenStreetMap's ways, about half do.
_UNCUT_SHARE = 0.2
_FEWEST_UNCUT = 10
_STRAY_DEGREES = 1e-3  # about 100 m: wider than any junction
_NO_VALUE = r"(?i)^(?:nan|#?n/?a|null|none|\\n|-|\?)$"


@dataclass(frozen=True, eq=False)
class Links:
    lines: Ragged
    row: Longs  # of the table, in rising order
    tail: Longs
    head: Longs
    has_node_ids: bool

    def take(self, kept: Longs) -> "Links":
        lines = self.lines.take(kept)
        return Links(lines, self.row[kept], self.tail[kept], self.head[kept], self.has_node_ids)


def connect(
    lines: Ragged, row: Longs, ends: tuple[pl.Series, pl.Series] | None, notes: list[str]
) -> Links:
    """Join lines by the node ids of their rows, or else where their ends touch."""
    if ends and (links := _by_node_ids(lines, row, ends)):
        return links
    if ends:
        notes.append(f'Columns "{ends[0].name}" and "{ends[1].name}" do not name all nodes.')
    lines, row = geometry.fuse(lines, row, across_gaps=False)
    places = Ragged(lines.starts, geometry.place_numbers(lines.values))
    stranded = np.isin(np.r_[places.firsts, places.lasts], places.values[geometry.is_inner(places)])
    if stranded.mean() >= _UNCUT_SHARE and stranded.sum() >= _FEWEST_UNCUT:
        pieces, line = geometry.cut_at_junctions(places)
        lines, row = Ragged(pieces.starts, lines.values[pieces.values]), row[line]
        notes.append(
            "Many lines run on through junctions, so all were cut where they share a point."
        )
    tail, head = geometry.join_ends(lines)
    loose = np.count_nonzero(np.bincount(np.r_[tail, head]) == 1) / (2 * len(lines))
    notes.append(f"Lines were joined where their ends touch; {loose:.0%} of the ends touch none.")
    return Links(lines, row, tail, head, has_node_ids=False)


def _by_node_ids(lines: Ragged, row: Longs, ends: tuple[pl.Series, pl.Series]) -> Links | None:
    """Connect lines by node ids. None if ids are missing or name other things, such as streets."""
    lines, row = geometry.fuse(lines, row, across_gaps=True)
    keys = pl.concat([node_keys(column)[row] for column in ends])
    if _has_gaps(keys):
        return None
    nodes = keys.rank("dense").to_numpy().astype(np.int64) - 1
    tail, head = nodes.reshape(2, -1)
    lines = geometry.orient(lines, tail, head)
    points = geometry.unwrap(np.r_[lines.firsts, lines.lasts])
    first_seen = np.unique(nodes, return_index=True)[1]
    stray = np.abs(points - points[first_seen[nodes]]).max(axis=1) > _STRAY_DEGREES
    if stray.sum() > (len(nodes) - len(first_seen)) / 2:
        return None
    return Links(lines, row, tail, head, has_node_ids=True)


def _has_gaps(keys: pl.Series) -> bool:
    """Whether some ids are missing: empty, or a word such as NULL among numbers."""
    words = keys.filter(~keys.str.contains(r"\d"))
    is_numbered = 0 < len(words) < len(keys) / 2
    return keys.has_nulls() or (is_numbered and bool(words.str.contains(_NO_VALUE).all()))


def label(
    links: Links, column: pl.Series | None, count: int, notes: list[str]
) -> tuple[Links, pl.Series]:
    """The links without repeats, and their ids: the column's if it can serve, else their rows."""
    if column is not None:
        piece_ids = geometry.piece_ids(id_texts(column), links.row)
        if (fault := _fault(piece_ids, links)) is None:
            kept = _first_copies(piece_ids, links)
            return links.take(kept), piece_ids[kept]
        notes.append(f'Column "{column.name}" {fault}, so edges are numbered by their row, from 0.')
    return links, geometry.piece_ids(pl.int_range(count, eager=True).cast(pl.String), links.row)


def _fault(ids: pl.Series, links: Links) -> str | None:
    if ids.has_nulls():
        return "has empty cells"
    if ids.str.contains(r"\s").any():
        return "has spaces, which separate the ids in a list of edges"
    low, high = np.sort([links.tail, links.head], axis=0)
    if pl.DataFrame({"id": ids, "low": low, "high": high}).n_unique() > ids.n_unique():
        return "gives one id to several roads"
    return None


def _first_copies(ids: pl.Series, links: Links) -> Longs:
    lines = links.lines
    second, middle = lines.values[[lines.starts[:-1] + 1, lines.starts[:-1] + lines.sizes // 2]]
    table = pl.DataFrame(np.column_stack([links.tail, second, middle])).with_columns(id=ids)
    return np.flatnonzero(table.to_struct().is_first_distinct())
