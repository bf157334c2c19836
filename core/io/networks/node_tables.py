"""Node tables: where the nodes are that an edge table names."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import shapely

from ...arrays import Floats
from ...errors import InputError
from ..options import ReadOptions
from ..tables.columns import numbers, require
from .network_table import NODE_ROLES, OPTION, NetworkTable, has_fractions, id_texts

# Extracts lack a few nodes at their border. A column that misses more is not about these nodes.
_NAMED_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Nodes:
    name: str
    ids: pl.Series
    points: Floats  # in the file's coordinates
    columns: dict[str, str]
    crs: str | None
    order_is_guessed: bool  # nothing said which column is x and which is y

    def locate(self, ids: pl.Series) -> Floats:
        """NaN for an id that is not in the table."""
        known = self.ids.is_first_distinct() & self.ids.is_not_null()
        rows = node_keys(ids).replace_strict(
            self.ids.filter(known), known.arg_true(), default=len(self.ids)
        )
        return np.vstack([self.points, [np.nan, np.nan]]).take(rows.to_numpy(), axis=0)

    def usual_span(self, tail: pl.Series, head: pl.Series) -> float:
        """The median distance between these pairs; infinite if they are not pairs of nodes."""
        spans = np.hypot(*(self.locate(tail) - self.locate(head)).T)
        return float(np.nanmedian(spans)) if np.isfinite(spans).mean() >= _NAMED_SHARE else np.inf

    def numbered_for(self, tail: pl.Series, head: pl.Series) -> "Nodes":
        """Number nodes that have no id from 0, or from 1 if edges name the last and never 0."""
        used = pl.concat([node_keys(tail), node_keys(head)])
        if "node" in self.columns or "0" in used or str(len(self.ids)) not in used:
            return self
        return replace(self, ids=pl.int_range(1, len(self.ids) + 1, eager=True).cast(pl.String))


def node_keys(column: pl.Series) -> pl.Series:
    """Normalise node ids. A GIS may write node 12 as 12.0 in one column and not in the other."""
    keys = id_texts(column, r"[,\s]").str.normalize("NFKC").str.replace(r"^(-?\d+)\.0+$", "$1")
    if len(rounded := keys.filter(keys.str.contains(r"^\d(\.\d+)?[eE]\+\d+$"))):
        raise InputError(
            f'Column "{column.name}" has a node id that a spreadsheet has rounded: '
            f"{rounded[0]}. Save the ids as text."
        )
    return keys


def read_nodes(node_table: NetworkTable, options: ReadOptions) -> Nodes:
    rows, columns = node_table.table.read(), node_table.columns(NODE_ROLES, options)
    shapes, crs = node_table.shapes(rows, columns)
    guessed = shapes is None and not node_table.table.has_header and "x" not in columns
    if guessed:
        columns = _by_position(rows) | columns
    first = rows.columns[0] if rows.width and node_table.table.has_header else None
    if first and first not in columns.values() and "node" not in options.network_columns:
        columns.setdefault("node", first)
    if shapes is None:
        require(node_table.table, columns, ("x", "y"), OPTION)
        points = np.column_stack([numbers(rows[columns[axis]], small=True) for axis in "xy"])
    else:
        points = np.column_stack([shapely.get_x(shapes), shapely.get_y(shapes)])
    if not len(points):
        raise InputError(f"{node_table.table.name} has no nodes.")
    ids = rows[columns["node"]] if "node" in columns else pl.int_range(len(points), eager=True)
    nodes = Nodes(node_table.table.name, node_keys(ids), points, columns, crs, guessed)
    _check_one_place_each(nodes)
    return nodes


def _by_position(rows: pl.DataFrame) -> dict[str, str]:
    """`id, x, y`, or `x, y` where the first column cannot be an id."""
    has_id = rows.width > 2 and not has_fractions(rows.to_series())
    return dict(zip(("node", "x", "y") if has_id else ("x", "y"), rows.columns, strict=False))


def _check_one_place_each(nodes: Nodes) -> None:
    x, y = nodes.points.T
    ids = (
        pl.DataFrame({"id": nodes.ids, "x": x, "y": y})
        .unique(maintain_order=True)["id"]
        .drop_nulls()
    )
    if len(twice := ids.filter(ids.is_duplicated())):
        raise InputError(
            f"{nodes.name} puts node {twice[0]} in two places. Mend the file, or say which column "
            f"has the ids with {OPTION} node=NAME."
        )
