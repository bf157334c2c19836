"""Read a road network from files, DataFrames or a graph."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...errors import AmbiguousInputError, InputError
from ...progress import report
from ...roads.network import RoadNetwork
from ..formats import NETWORK_FILES, format_of
from ..geo.features import features_of
from ..options import ReadOptions, Understood
from ..sources import PathLike, SourceFile, list_sources
from ..tables.table import is_frame, open_table
from . import files, graphs
from .edge_tables import read_edges
from .network_table import NetworkTable, edges_then_nodes, open_network_table
from .roads import Roads, Way, to_network

_DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class NetworkFile:
    network: RoadNetwork
    understood: Understood
    on_foot: "Callable[[], NetworkFile] | None" = None  # reads it for walks, if no mode was given
    is_kept: bool = False  # read earlier, as for a dataset, so its rules are settled


def read_network(source: Any, options: ReadOptions = _DEFAULTS) -> NetworkFile:
    """Read a path, a DataFrame or GeoDataFrame, a pair of either, or an OSMnx graph.

    A pair is an edge table and a node table, in any order.
    """
    report("Reading roads")
    items = list(source) if isinstance(source, list | tuple) else [source]
    if hasattr(source, "is_directed"):
        roads, understood = graphs.read_graph(source, options)
    elif all(isinstance(item, str | os.PathLike) for item in items):
        roads, understood = _read_files(items, options)
    elif len(items) <= 2 and all(map(is_frame, items)):
        tables = [_of_frame(item) for item in items]
        roads, understood = read_edges(*edges_then_nodes(tables, options), options)
    else:
        raise InputError(
            "Give the network as a path, a DataFrame, a GeoDataFrame or an OSMnx graph."
        )
    if (roads.ways == Way.CLOSED).all():
        raise InputError("Every road of the network is closed in both directions.")
    on_foot = None if options.mode else partial(read_network, source, replace(options, mode="foot"))
    return NetworkFile(to_network(roads), understood, on_foot)


def _read_files(paths: Sequence[PathLike], options: ReadOptions) -> tuple[Roads, Understood]:
    sources = list_sources(paths)
    first, *others = files.choose(sources)
    if (
        len(paths) > 1
        and others
        and all(_is_whole(one, sources, options) for one in (first, *others))
    ):
        raise AmbiguousInputError(
            f"{first.name} and {others[0].name} each hold a whole network. Give only one of them.",
            "network",
        )
    if format := format_of(first, NETWORK_FILES):
        roads, understood = format.read(first, options)
        return roads, understood
    tables = [open_network_table(first, sources, options)]
    if not tables[0].has_lines(options):
        others = others or files.node_table_beside(paths)
        tables += [open_network_table(other, sources, options) for other in others]
    return read_edges(*edges_then_nodes(tables, options), options)


def _is_whole(source: SourceFile, beside: Sequence[SourceFile], options: ReadOptions) -> bool:
    if format_of(source, NETWORK_FILES):
        return True
    return not files.names_nodes(source) and open_network_table(source, beside, options).has_lines(
        options
    )


def _of_frame(frame: Any) -> NetworkTable:
    if getattr(frame, "active_geometry_name", None) is None:
        return NetworkTable("DataFrame", open_table(frame))
    return NetworkTable.of_features("The GeoDataFrame", features_of(frame))
