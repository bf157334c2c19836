"""Choose the files of a folder or archive that hold the network."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from ...errors import AmbiguousInputError
from ..formats import SHAPEFILE_EXTRAS, SHAPEFILE_PARTS
from ..sources import PathLike, SourceFile, list_sources, stored_in

_NODE_WORDS = re.compile("node|vertex|vertices|junction|intersection", re.I)
# The most telling first.
_EDGE_NAMES = [
    re.compile(pattern, re.I)
    for pattern in (
        "edge|link|(?<![a-z])arc(?=s?(?![a-z]))",
        "road|street|segment|network",
        r"\.(osm|pbf|graphml|shp|gpkg|geojson)$",
    )
]
_SIDECARS = {*SHAPEFILE_PARTS, *SHAPEFILE_EXTRAS, ".csvt", ".gpkg-wal", ".gpkg-shm"}


def is_osm_xml(source: SourceFile) -> bool:
    return b"<osm" in source.head()


def names_nodes(source: SourceFile) -> bool:
    return _is_node_table(source.file_name)


def choose(sources: Sequence[SourceFile]) -> list[SourceFile]:
    """Pick the file of the roads, then that of the nodes if there is one, by their names."""
    sources = [source for source in sources if source.suffix not in _SIDECARS] or sources
    if len(sources) == 1:
        return list(sources)
    nodes = [source for source in sources if names_nodes(source)]
    edges = [source for source in sources if source not in nodes]
    for pattern in _EDGE_NAMES:
        edges = [source for source in edges if pattern.search(source.file_name)] or edges
    if len(sources) == 2:
        return sorted(sources, key=lambda source: source not in edges)
    if len(edges) != 1:
        names = ", ".join(source.name for source in (edges or sources)[:3])
        raise AmbiguousInputError(
            f"{len(edges or sources)} files could be the network, such as {names}. "
            "Give one network: its file, or its edge table and its node table. "
            "A path may lead into an archive, as in maps.zip/north.",
            "network",
        )
    return edges + (nodes if len(nodes) == 1 else [])


def candidates(names: Sequence[str]) -> list[str]:
    """Those of these files that could each hold the roads of a network."""
    return [name for name in names if not (_is_sidecar(name) or _is_node_table(name))]


def with_companions(chosen: str, names: Sequence[str]) -> list[str]:
    """One of the `candidates`, its Shapefile's parts, and the node table most like it in name."""
    tables = [name for name in names if _is_node_table(name) and not _is_sidecar(name)]
    mains = [chosen, *get_close_matches(chosen, tables, n=1, cutoff=0)]
    stems = {name.rpartition(".")[0] for name in mains}
    return mains + [n for n in names if _is_sidecar(n) and n.rpartition(".")[0] in stems]


def _is_sidecar(name: str) -> bool:
    return name.lower().endswith(tuple(_SIDECARS))


def _is_node_table(name: str) -> bool:
    return bool(_NODE_WORDS.search(PurePosixPath(name).name))


def node_table_beside(paths: Sequence[PathLike]) -> list[SourceFile]:
    """For a lone edges.csv or map.arcs, the nodes.csv or map.nodes in the same folder."""
    path = Path(paths[0])
    for word in ("node", "vertice"):
        name = _EDGE_NAMES[0].sub(word, path.name).lower()
        for other in _files_beside(path) if name != path.name.lower() else ():
            if other.name.lower() == name:
                return list_sources(other)
    return []


def _files_beside(path: Path) -> list[Path]:
    if path.exists():
        return [other for other in path.parent.iterdir() if other.is_file()]
    members = (stored_in(path).parent / member.name for member in list_sources(path.parent))
    return [other for other in members if other.parent == path.parent]
