"""OSMnx graphs, in memory or as GraphML, as an edge table and a node table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from ..geo.coordinates import WGS84
from ..options import ReadOptions, Understood
from ..sources import SourceFile
from ..tables.table import open_table
from ..xml_files import xml_elements
from .edge_tables import read_edges
from .network_table import NetworkTable
from .roads import Roads

Attributes = Mapping[str, object]

_EDGE_KEYS = ("edge_id", "from", "to", "name", "highway", "oneway", "geometry")
_NODE_KEYS = ("node_id", "x", "y")


def read_graph(graph: Any, options: ReadOptions) -> tuple[Roads, Understood]:
    nodes = [data | {"node_id": node} for node, data in graph.nodes(data=True)]
    edges = [_edge(u, v, data, graph.is_directed()) for u, v, data in graph.edges(data=True)]
    tables = _tables("OSMnx graph", "The graph", edges, nodes, graph.graph.get("crs"))
    return read_edges(*tables, options)


def read_graphml(source: SourceFile, options: ReadOptions) -> tuple[Roads, Understood]:
    keys: dict[str | None, str] = {}
    nodes, ends, crs, directed = [], [], None, True
    for element in xml_elements(source, "GraphML"):
        data = {keys.get(child.get("key"), ""): child.text for child in element}
        if element.tag == "key":
            keys[element.get("id")] = element.get("attr.name", "")
        elif element.tag == "node":
            nodes.append(data | {"node_id": element.get("id")})
            element.clear()
        elif element.tag == "edge":
            ends.append((element.get("source"), element.get("target"), data))
            element.clear()
        elif element.tag == "graph":
            crs, directed = data.get("crs"), element.get("edgedefault") != "undirected"
    edges = [_edge(*edge, directed) for edge in ends]
    return read_edges(*_tables("GraphML", source.name, edges, nodes, crs), options)


def _edge(u: object, v: object, data: Attributes, directed: bool) -> Attributes:
    """An edge's attributes. In an undirected OSMnx graph, `from` and `to` give the direction."""
    ends = {"from": u, "to": v}
    return {**data, **ends, "oneway": True} if directed else {**ends, **data}


def _tables(
    format: str, name: str, edges: Iterable[Attributes], nodes: Iterable[Attributes], crs: object
) -> tuple[NetworkTable, NetworkTable]:
    stated = str(crs).replace("epsg:4326", WGS84) if crs else None

    def table_of(records: Iterable[Attributes], keys: tuple[str, ...]) -> NetworkTable:
        cells = [
            [None if row.get(key) is None else str(row[key]) for key in keys] for row in records
        ]
        frame = pl.DataFrame(cells, dict.fromkeys(keys, pl.String), orient="row")
        frame = frame[[column.name for column in frame if column.count()]]
        return NetworkTable(format, replace(open_table(frame), name=name), crs=stated)

    return table_of(edges, _EDGE_KEYS), table_of(nodes, _NODE_KEYS)
