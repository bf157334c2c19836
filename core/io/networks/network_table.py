"""An edge table or a node table, with the shapes of its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
import shapely

from ...arrays import Array
from ...errors import AmbiguousInputError, InputError
from ..formats import CSV, GIS_FILES, NETWORK_FILES, TABLES, format_of, list_titles
from ..geo.features import GeoFeatures
from ..geo.geodata import read_features
from ..options import ReadOptions
from ..sources import SourceFile
from ..tables.columns import Roles, find_columns, known_names, numbers, trimmed
from ..tables.table import Table, open_table

OPTION = "--network-column"


def _names(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# Not osmid: one OpenStreetMap way makes many edges. OSMnx's from and to, where it writes them,
# are in the order of travel and its u and v are not.
EDGE_ROLES: Roles = {
    "id": _names("edge_id link_id arc_id id eid segment_id road_id fid gid edge link arc"),
    "from": _names(
        "from_node from_node_id start_node start_node_id source_node a_node f_node node_from "
        "node_start node_a node1 from_id source_id from u source src tail start origin a"
    ),
    "to": _names(
        "to_node to_node_id end_node end_node_id target_node b_node t_node node_to "
        "node_end node_b node2 to_id target_id to v target dst head end destination b"
    ),
    "geometry": _names("geometry wkt geom the_geom shape wkb_geometry linestring"),
    "oneway": _names("oneway is_oneway directed"),
    "two_way": _names("two_way is_two_way bidirectional both_ways"),
    "direction": _names("direction dir"),
    "reverse_cost": ("reverse_cost",),
    "junction": ("junction",),
    "name": _names("name street_name road_name street full_name st_name name1 road"),
    "class": _names("highway fclass road_class link_type road_type facility_type class"),
}
NODE_ROLES: Roles = {
    "node": _names("node_id node vertex_id vertex id osmid nid"),
    "x": _names("x lon lng long longitude x_coord easting"),
    "y": _names("y lat latitude y_coord northing"),
}
_SHAPE_ROLE: Roles = {"geometry": EDGE_ROLES["geometry"]}
_LAYER = "layer"
_SHAPE = r"(?i)^\s*(?:(?:SRID=\d+;)?(?:MULTI)?(?:LINESTRING|POINT)|01[0-9a-f]{40,}$)"


@dataclass(frozen=True, eq=False)
class NetworkTable:
    format: str
    table: Table
    geometry: Array | None = None  # None where the shapes, if any, are in a column
    crs: str | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of_features(cls, name: str, features: GeoFeatures) -> Self:
        table = replace(open_table(features.table), name=name)
        notes = (f'The layer "{features.layer}" was read.',) if features.layer else ()
        return cls(features.format, table, features.geometry, features.crs, notes)

    def columns(self, roles: Roles, options: ReadOptions) -> dict[str, str]:
        """Role to column. A column of WKT or WKB is known by its content, whatever its name."""
        given = {role: name for role, name in options.network_columns.items() if role in roles}
        found = find_columns(self.table, roles, given, OPTION)
        if "geometry" not in given:
            named = found.pop("geometry", None)
            if self.geometry is None and (column := self._shape_column(named)):
                found["geometry"] = column
        return found

    def _shape_column(self, named: str | None) -> str | None:
        head = self.table.head
        if named and (_holds_shapes(head[named]) or not head[named].count()):
            return named
        return next((column.name for column in head if _holds_shapes(column)), None)

    def shapes(
        self, rows: pl.DataFrame, columns: Mapping[str, str]
    ) -> tuple[Array | None, str | None]:
        """The shape of each row, if the table has shapes, and the coordinate system it states."""
        if self.geometry is not None or "geometry" not in columns:
            return self.geometry, self.crs
        shapes, crs = _parse_shapes(rows[columns["geometry"]], self.table.name)
        return shapes, self.crs or crs

    def has_lines(self, options: ReadOptions) -> bool:
        """Whether each of the first rows is a line, so that no node table is needed."""
        shapes, _ = self.shapes(self.table.head, self.columns(_SHAPE_ROLE, options))
        return shapes is not None and bool((shapely.get_dimensions(shapes) == 1).all())


def open_network_table(
    source: SourceFile, beside: Sequence[SourceFile], options: ReadOptions
) -> NetworkTable:
    given = options.network_columns
    roles = {**EDGE_ROLES, **NODE_ROLES, _LAYER: ()}
    if format_of(source, GIS_FILES):
        return NetworkTable.of_features(source.name, _read_layer(source, beside, given.get(_LAYER)))
    if source.head().lstrip().startswith(b"<"):
        raise InputError(
            f"{source.name} is XML of a kind that pathlens does not read. Give the roads as "
            f"{list_titles(TABLES + GIS_FILES + NETWORK_FILES)}."
        )
    format = format_of(source, TABLES) or CSV
    return NetworkTable(format.title, open_table(source, known_names(roles, given)))


def _read_layer(source: SourceFile, beside: Sequence[SourceFile], layer: str | None) -> GeoFeatures:
    try:
        features = read_features(source, beside=beside, layer=layer or "edges")
    except AmbiguousInputError as error:
        advice = f"Or name it with {OPTION} {_LAYER}=NAME."
        raise AmbiguousInputError(f"{error} {advice}", "network_columns") from error
    if layer and layer != features.layer:
        raise InputError(f'{source.name} has no layer "{layer}".')
    return features


def check_roles(options: ReadOptions) -> None:
    roles = [*EDGE_ROLES, *NODE_ROLES, _LAYER]
    if unknown := [role for role in options.network_columns if role not in roles]:
        raise InputError(f'{OPTION}: "{unknown[0]}" is not one of the roles {", ".join(roles)}.')


def edges_then_nodes(
    tables: Sequence[NetworkTable], options: ReadOptions
) -> tuple[NetworkTable, NetworkTable | None]:
    """Tell the edge table from the node table. If in doubt, the first is the edge table."""
    edges, *others = sorted(tables, key=lambda candidate: _is_like_nodes(candidate, options))
    return edges, others[0] if others else None


def id_texts(column: pl.Series, separator: str = r"\s") -> pl.Series:
    """Ids as they are written, but for padding and this thousands separator."""
    ids = trimmed(column).alias("id")
    grouped = ids.str.contains(rf"^-?\d{{1,3}}(?:{separator}\d{{3}})+$").fill_null(False)
    return ids.str.replace_all(separator, "").zip_with(grouped, ids) if grouped.any() else ids


def has_fractions(column: pl.Series) -> bool:
    return bool((numbers(column, small=True) % 1 > 0).any())


def _is_like_nodes(candidate: NetworkTable, options: ReadOptions) -> bool:
    given = options.network_columns
    axes = {axis: (given.get(axis, axis), *NODE_ROLES[axis]) for axis in "xy"}
    columns = candidate.columns(axes, ReadOptions())
    shapes, _ = candidate.shapes(candidate.table.head, columns)
    if shapes is not None:
        return bool((shapely.get_dimensions(shapes) == 0).any())
    if candidate.table.has_header:
        return {"x", "y"} <= columns.keys()
    return sum(map(has_fractions, candidate.table.head[:, :3])) >= 2


def _holds_shapes(column: pl.Series) -> bool:
    if column.dtype == pl.Binary:
        return bool(column.bin.starts_with(b"\x01").any())
    return column.dtype == pl.String and bool(column.alias("").str.contains(_SHAPE).any())


def _parse_shapes(column: pl.Series, name: str) -> tuple[Array, str | None]:
    """WKT or WKB, also as PostGIS writes them: with an SRID, or in hexadecimal."""
    code = None
    if column.dtype != pl.Binary:
        column = trimmed(column)
    if column.dtype == pl.Binary or column.str.starts_with("01").any():
        shapes = shapely.from_wkb(column.to_numpy(), on_invalid="ignore")
        code = shapely.get_srid(shapes).max(initial=0)
    else:
        if column.str.starts_with("SRID=").any():
            code = column.str.extract(r"^SRID=(\d+);").drop_nulls().first()
            column = column.str.replace(r"^SRID=\d+;", "")
        with np.errstate(invalid="ignore", over="ignore"):  # a NaN gets a message of its own
            shapes = shapely.from_wkt(column.to_numpy(), on_invalid="ignore")
    if len(bad := np.flatnonzero(shapely.is_missing(shapes) & column.is_not_null().to_numpy())):
        raise InputError(
            f'In row {bad[0] + 1} of {name}, column "{column.name}" is not a whole shape such as '
            f"LINESTRING (x y, x y): {str(column[int(bad[0])])[:80]}"
        )
    return shapes, f"EPSG:{code!s}" if code else None
