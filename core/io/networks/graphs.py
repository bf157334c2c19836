"""OSMnx graphs, in memory or as GraphML, as an edge table and a node table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import polars as pl
from defusedxml.ElementTree import ParseError, iterparse

from ...errors import InputError
from ..geo.coordinates import WGS84
from ..sources import Source
from ..tables.table import open_table
from .network_table import Sheet

Attributes = Mapping[str, object]

_EDGE_KEYS = ("edge_id", "from", "to", "name", "oneway", "geometry")
_NODE_KEYS = ("node_id", "x", "y")


def of_graph(graph: Any) -> tuple[Sheet, Sheet]:
    nodes = [data | {"node_id": node} for node, data in graph.nodes(data=True)]
    edges = [_edge(u, v, data, graph.is_directed()) for u, v, data in graph.edges(data=True)]
    return _sheets("OSMnx graph", "The graph", edges, nodes, graph.graph.get("crs"))


def read_graphml(source: Source) -> tuple[Sheet, Sheet]:
    keys: dict[str | None, str] = {}
    nodes, edges, crs, directed = [], [], None, True
    try:
        with source.on_disk() as path:
            for _, element in iterparse(path):
                tag = element.tag.rpartition("}")[2]
                data = {keys.get(child.get("key"), ""): child.text for child in element}
                if tag == "key":
                    keys[element.get("id")] = element.get("attr.name", "")
                elif tag == "node":
                    nodes.append(data | {"node_id": element.get("id")})
                    element.clear()
                elif tag == "edge":
                    edges.append((element.get("source"), element.get("target"), data))
                    element.clear()
                elif tag == "graph":
                    crs, directed = data.get("crs"), element.get("edgedefault") != "undirected"
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{source.name} is not valid GraphML, or it declares XML entities ({error})."
        ) from error
    return _sheets("GraphML", source.name, [_edge(*edge, directed) for edge in edges], nodes, crs)


def _edge(u: object, v: object, data: Attributes, directed: bool) -> Attributes:
    """An undirected OSMnx graph keeps the order of travel in `from` and `to`."""
    ends = {"from": u, "to": v}
    return {**data, **ends, "oneway": True} if directed else {**ends, **data}


def _sheets(
    format: str, name: str, edges: Iterable[Attributes], nodes: Iterable[Attributes], crs: object
) -> tuple[Sheet, Sheet]:
    stated = str(crs).replace("epsg:4326", WGS84) if crs else None

    def sheet(records: Iterable[Attributes], keys: tuple[str, ...]) -> Sheet:
        cells = [
            [None if row.get(key) is None else str(row[key]) for key in keys] for row in records
        ]
        frame = pl.DataFrame(cells, dict.fromkeys(keys, pl.String), orient="row")
        frame = frame[[column.name for column in frame if column.count()]]
        return Sheet(format, replace(open_table(frame), name=name), crs=stated)

    return sheet(edges, _EDGE_KEYS), sheet(nodes, _NODE_KEYS)
