"""Read roads from a table with a row per road, and perhaps a table of nodes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl
import shapely

from ...arrays import Array, Longs, Ragged
from ...errors import AmbiguousInputError, InputError
from ..geo.features import lines_of
from ..options import ReadOptions, Understood
from ..tables.columns import require, text
from . import one_way, projection
from .network_table import EDGE_ROLES, OPTION, NetworkTable, check_roles
from .node_tables import Nodes, read_nodes
from .osm.rules import USUAL_MODE, Mode, mode_named
from .roads import Roads, Way, looks_directed
from .topology import connect, label

# OSMnx lists the names of the ways that it merged.
_FIRST_OF_LIST = r"""^\[(?:'([^']*)'|"([^"]*)").*\]$"""
_OTHER_WORDS_FOR_MOTORWAY = ["freeway", "expressway", "interstate"]


def read_edges(
    edges: NetworkTable, node_table: NetworkTable | None, options: ReadOptions
) -> tuple[Roads, Understood]:
    check_roles(options)
    mode_name = options.mode or USUAL_MODE
    mode = mode_named(mode_name)
    name, rows, notes = edges.table.name, edges.table.read(), list(edges.notes)
    count = len(rows if edges.geometry is None else edges.geometry)
    if not count:
        raise InputError(f"{name} has no roads.")
    nodes = read_nodes(node_table, options) if node_table else None
    columns = _columns(edges, rows, nodes, options, notes)
    shapes, crs = edges.shapes(rows, columns)
    ends = (rows[columns["from"]], rows[columns["to"]]) if "from" in columns else None
    if nodes and ends:
        shapes, crs = _straight_lines(shapes, nodes.numbered_for(*ends), *ends), crs or nodes.crs
    if shapes is None:
        raise _no_lines(edges)

    lines, row = _lines(shapes, name, notes)
    order_is_guessed = bool(nodes and nodes.order_is_guessed)
    crs = projection.choose_crs(lines, crs, options.crs, name)
    if projection.is_latitude_first(lines.values, crs, order_is_guessed=order_is_guessed):
        lines = replace(lines, values=lines.values[:, ::-1])
        notes.append("Latitude and longitude were swapped.")
    links = connect(projection.in_degrees(lines, crs, name), row, ends, notes)
    links, ids = label(links, rows[columns["id"]] if "id" in columns else None, count, notes)
    names = _names(rows, columns, count)[links.row]
    ways = one_way.stated_ways(rows, columns, count)[links.row]
    classes = _classes(rows, columns, count)[links.row]
    roads = Roads(ids, names, links.lines, links.tail, links.head, ways, classes)
    if mode.is_vehicle:
        roads = _with_default_ways(roads, options.two_way, links.has_node_ids, notes)
    else:
        roads = replace(roads.turned(ways == Way.BACKWARD), ways=np.full_like(ways, Way.BOTH))
    notes += _mode_notes(mode_name, mode)

    if nodes:
        columns |= {role: column for role, column in nodes.columns.items() if role != "geometry"}
    return roads, Understood(edges.format, columns, edges.table.columns, crs, notes=tuple(notes))


def _columns(
    edges: NetworkTable,
    rows: pl.DataFrame,
    nodes: Nodes | None,
    options: ReadOptions,
    notes: list[str],
) -> dict[str, str]:
    given = options.network_columns
    columns = one_way.usable(rows, edges.columns(EDGE_ROLES, options), given)
    if not edges.table.has_header:
        guessed = _by_position(rows, nodes).items()
        columns |= {
            r: name for r, name in guessed if r not in given and name not in columns.values()
        }
        notes.append(_no_header_note(rows.columns, columns))
    if nodes and "geometry" not in columns and edges.geometry is None:
        require(edges.table, columns, ("from", "to"), OPTION)
    if "from" in columns and "to" in columns:
        return columns
    return {role: name for role, name in columns.items() if role not in ("from", "to")}


def _by_position(rows: pl.DataFrame, nodes: Nodes | None) -> dict[str, str]:
    """`id, from, to` or `from, to`: whichever names the nodes, and makes the shorter roads."""
    if nodes is None:
        return {"id": rows.columns[0]} if rows.to_series().n_unique() == rows.n_unique() else {}
    spans = {}
    for roles in (("id", "from", "to"), ("from", "to")):
        if rows.width >= len(roles):
            ends = rows.get_columns()[len(roles) - 2 : len(roles)]
            spans[roles] = nodes.numbered_for(*ends).usual_span(*ends)
    best = min(spans, key=spans.__getitem__, default=())
    return dict(zip(best, rows.columns, strict=False)) if best and spans[best] < np.inf else {}


def _no_header_note(positions: list[str], columns: Mapping[str, str]) -> str:
    role_of = {position: role for role, position in columns.items()}
    roles = ", ".join(role_of.get(position, "unused") for position in positions)
    note = f"The edge table has no header, and its columns were read as: {roles}."
    if len(role_of) < len(positions):
        note += f" Give an unused one a role as in {OPTION} oneway=POSITION."
    return note


def _straight_lines(shapes: Array | None, nodes: Nodes, tail: pl.Series, head: pl.Series) -> Array:
    """Give each row that has no shape a straight line from node to node."""
    points = np.stack([nodes.locate(tail), nodes.locate(head)], axis=1)
    shapes = np.full(len(tail), None) if shapes is None else shapes.copy()
    wanted = shapely.is_missing(shapes) & np.isfinite(points).all(axis=(1, 2))
    shapes[wanted] = shapely.linestrings(points[wanted])
    if shapely.is_missing(shapes).mean() > 1 / 2:
        raise AmbiguousInputError(
            f'Most nodes in columns "{tail.name}" and "{head.name}" are not in {nodes.name}. '
            f"Say which columns name the nodes with {OPTION} from=, to= and node=.",
            "network_columns",
        )
    return shapes


def _no_lines(edges: NetworkTable) -> AmbiguousInputError:
    return AmbiguousInputError(
        f"{edges.table.name} has no column of lines such as LINESTRING (x y, x y); its columns are "
        f"{', '.join(edges.table.columns)[:400]}. Name it with {OPTION} geometry=NAME, or give the "
        "table of its nodes too.",
        "network_columns",
    )


def _lines(shapes: Array, name: str, notes: list[str]) -> tuple[Ragged, Longs]:
    """Every line, and the row that it is part of."""
    in_parts = np.flatnonzero(shapely.get_num_geometries(shapes) > 1)
    merged = np.asarray(shapely.line_merge(shapes[in_parts], directed=True))
    whole = shapely.get_num_geometries(merged) == 1
    shapes = shapes.copy()
    shapes[in_parts[whole]] = merged[whole]
    lines, row = lines_of(shapes)
    if not len(lines):
        raise InputError(
            f"{name} has no lines. Roads must be LineString or MultiLineString features."
        )
    if not (finite := np.isfinite(lines.values).all(axis=1)).all():
        bad = row[lines.owners[finite.argmin()]]
        raise InputError(f"Row {bad + 1} of {name} has a coordinate that is not a number.")
    if len(left_out := np.setdiff1d(np.arange(len(shapes)), row)):
        count, first = len(left_out), left_out[0] + 1
        notes.append(f"Rows with no line or unknown nodes, left out: {count:,}, first row {first}.")
    return lines, row


def _names(rows: pl.DataFrame, columns: Mapping[str, str], count: int) -> pl.Series:
    if "name" not in columns:
        return pl.Series(dtype=pl.String).clear(count)
    names = text(rows[columns["name"]]).alias("name").str.replace(_FIRST_OF_LIST, "$1$2")
    return (
        names.str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)
    )


def _classes(rows: pl.DataFrame, columns: Mapping[str, str], count: int) -> pl.Series:
    if "class" not in columns:
        return pl.Series(dtype=pl.String).clear(count)
    words = text(rows[columns["class"]]).str.replace(_FIRST_OF_LIST, "$1$2").str.to_lowercase()
    words = words.str.strip_chars().str.strip_prefix("highway.").str.replace_all(r"[ -]", "_")
    return words.replace(_OTHER_WORDS_FOR_MOTORWAY, "motorway")


def _mode_notes(name: str, mode: Mode) -> list[str]:
    if not mode.is_vehicle:
        return ["On foot, every road can be travelled both ways, whatever its one-way rule."]
    if mode.lane is None:
        return []
    return [
        f"The file's roads and one-way rules were used as they are. Rules for travel by {name}, "
        "such as contraflow lanes, are read only from .osm and .osm.pbf files."
    ]


def _with_default_ways(
    roads: Roads, two_way: bool | None, by_nodes: bool, notes: list[str]
) -> Roads:
    unruled = roads.ways == one_way.NO_RULE
    if not unruled.any():
        return roads
    rows = "There is no one-way rule, and rows" if unruled.all() else "Rows with no one-way rule"
    if two_way is None and unruled.all() and looks_directed(roads, by_nodes=by_nodes):
        two_way = False
        notes.append(
            "There is no one-way rule, but many roads are listed in both directions, so each row "
            "was taken as one direction. Use --two-way if all can be travelled both ways."
        )
    elif two_way is None:
        two_way = True
        notes.append(f"{rows} were taken as two-way. Use --one-way if each is one direction.")
    return replace(roads, ways=np.where(unruled, Way.BOTH if two_way else Way.FORWARD, roads.ways))
