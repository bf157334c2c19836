"""Roads from OpenStreetMap's .osm and .osm.pbf files."""

import mmap
import re
from array import array
from itertools import islice
from pathlib import Path

import numpy as np
import osmium
import polars as pl

from ....arrays import Bools, Floats, Longs, Ragged, starts_of
from ....errors import InputError
from ....progress import report
from ...geo.coordinates import WGS84
from ...options import ReadOptions, Understood
from ...sources import SourceFile
from ..lines import cut_at_junctions, piece_ids
from ..restrictions import Restriction, restriction_for_buses, restrictions_of
from ..roads import Roads, Way
from .rules import USUAL_MODE, Mode, mode_named, way_for

_ITEMS_PER_REPORT = 10_000
_NOWHERE = (np.nan, np.nan)
_WAY_COLUMNS = {
    "position": pl.Int64,  # among all the ways of the file
    "id": pl.Int64,
    "name": pl.String,
    "class": pl.String,
    "way": pl.Int8,
    "size": pl.Int64,
}
_MARKED_FOR_DELETION = re.compile(rb"""<way(?=[^>]*\saction=["']delete["'])[^>]*\sid=["'](-?\d+)""")


def read_osm(source: SourceFile, options: ReadOptions) -> tuple[Roads, Understood]:
    """Read the roads, cut at junctions. An edge's id is its way's, with #0, #1… if it was cut."""
    mode = options.mode or USUAL_MODE
    rules = mode_named(mode)
    try:
        with source.on_disk() as path:
            is_xml = source.suffix != ".pbf"
            file = osmium.io.File(str(path.resolve()), "osm" if is_xml else "pbf")
            ways, nodes, points = _read_ways(file, rules, _deleted_ways(path) if is_xml else set())
            restrictions = _read_restrictions(file)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise InputError(f"{source.name} is not a valid OpenStreetMap file ({error}).") from error
    known = ~np.isnan(points[:, 0])
    stretches, way_of_stretch = _known_stretches(nodes, known)
    if not len(stretches):
        raise InputError(f"{source.name} has no roads that are open to travel by {mode}.")
    pieces, stretch = cut_at_junctions(Ragged(stretches.starts, nodes.values[stretches.values]))
    pieces, rows = Ragged(pieces.starts, stretches.values[pieces.values]), way_of_stretch[stretch]
    roads = Roads(
        ids=piece_ids(ways["id"].cast(pl.String), rows),
        names=ways["name"][rows],
        lines=Ragged(pieces.starts, points[pieces.values]),
        tail=nodes.values[pieces.firsts],
        head=nodes.values[pieces.lasts],
        ways=ways["way"].to_numpy()[rows],
        classes=ways["class"][rows],
        restrictions=restrictions,
    )
    notes = [f"Roads and one-way rules are those for travel by {mode}."]
    if cut_short := len(np.unique(nodes.owners[~known])):
        notes.append(f"{cut_short:,} ways have nodes outside the file, and were cut there.")
    if options.two_way is not None:
        notes.append("--one-way and --two-way were not used: every way has its own rule.")
    return roads, Understood("OpenStreetMap", crs=WGS84, notes=tuple(notes))


def _deleted_ways(path: Path) -> set[int]:
    """The ids of the ways that JOSM marked as deleted. osmium does not read that mark."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as xml:
        return set(map(int, _MARKED_FOR_DELETION.findall(xml)))


def _read_ways(
    file: osmium.io.File, mode: Mode, deleted: set[int]
) -> tuple[pl.DataFrame, Ragged, Floats]:
    """The open ways, the ids of their nodes, and where those lie: NaN if the file lacks them.

    Joined extracts and histories list a way several times. Only its newest version counts, which
    may be deleted or no longer a road.
    """
    report("Reading roads")
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    # Nodes get a pass of their own, since ways may come first.
    with osmium.io.Reader(file, osmium.osm.NODE) as reader:
        osmium.apply(reader, locations)
    ids, versions, rows, refs, places = array("q"), array("q"), [], array("q"), array("d")
    for count, way in enumerate(osmium.FileProcessor(file, osmium.osm.WAY).with_filter(locations)):
        assert isinstance(way, osmium.osm.Way)
        if count % _ITEMS_PER_REPORT == 0:
            report("Reading roads", count)
        ids.append(way.id)
        versions.append(way.version)
        if "highway" not in way.tags or way.deleted or way.id in deleted:
            continue
        tags = dict(islice(way.tags, len(way.tags)))  # running off the end is slow in osmium
        if (direction := way_for(tags, mode)) != Way.CLOSED:
            name = tags.get("name", tags.get("ref"))
            rows.append((count, way.id, name, tags["highway"], int(direction), len(way.nodes)))
            for node in way.nodes:
                place = node.location
                refs.append(node.ref)
                places.extend((place.lon, place.lat) if place.valid() else _NOWHERE)
    ways = pl.DataFrame(rows, _WAY_COLUMNS, orient="row")
    newest, has_history = _newest(np.array(ids), np.array(versions))
    current = np.flatnonzero(np.isin(ways["position"].to_numpy(), newest))
    kept = Ragged(starts_of(ways["size"]), np.arange(len(refs))).take(current)
    nodes = Ragged(kept.starts, np.array(refs)[kept.values])
    points = np.reshape(places, (-1, 2))[kept.values]
    # osmium's index knows nothing of versions, nor of the negative ids that editors give new nodes.
    if (unsure := (nodes.values < 0) | has_history).any():
        points[unsure] = _newest_places(file, nodes.values[unsure])
    return ways[current], nodes, points


def _read_restrictions(file: osmium.io.File) -> tuple[Restriction, ...]:
    """The turn restrictions that bind a bus, each in its newest version."""
    newest: dict[int, tuple[int, list[Restriction]]] = {}
    for relation in osmium.FileProcessor(file, osmium.osm.RELATION):
        assert isinstance(relation, osmium.osm.Relation)
        kind = None if relation.deleted else restriction_for_buses(relation.tags)
        if (kind or relation.id in newest) and relation.version >= newest.get(relation.id, (0,))[0]:
            members = [(one.role, one.type, one.ref) for one in relation.members]
            newest[relation.id] = relation.version, restrictions_of(kind, members) if kind else []
    return tuple(one for _, found in newest.values() for one in found)


def _newest(ids: Longs, versions: Longs) -> tuple[Longs, bool]:
    """The position of each id's highest version, and whether any id has several versions."""
    order = np.lexsort((versions, ids))
    is_last = np.ones(len(ids), bool)
    is_last[:-1] = np.diff(ids[order]) != 0
    return order[is_last], bool(np.diff(versions[order])[~is_last[:-1]].any())


def _newest_places(file: osmium.io.File, refs: Longs) -> Floats:
    wanted = refs.tolist()
    versions, places = dict.fromkeys(wanted, 0), dict.fromkeys(wanted, _NOWHERE)
    for count, node in enumerate(osmium.FileProcessor(file, osmium.osm.NODE)):
        assert isinstance(node, osmium.osm.Node)
        if count % _ITEMS_PER_REPORT == 0:
            report("Reading junctions", count)
        if node.id in versions and node.version >= versions[node.id]:
            versions[node.id] = node.version
            places[node.id] = (node.lon, node.lat) if node.location.valid() else _NOWHERE
    return np.array([places[ref] for ref in wanted])


def _known_stretches(nodes: Ragged, known: Bools) -> tuple[Ragged, Longs]:
    """Runs of two or more known nodes, as positions in `nodes.values`, and the way of each."""
    kept = np.flatnonzero(known)
    ways = nodes.owners[kept].astype(np.int64)
    opens = np.flatnonzero((np.diff(kept, prepend=-2) > 1) | (np.diff(ways, prepend=-1) > 0))
    runs = Ragged(np.r_[opens, len(kept)], kept)
    long = np.flatnonzero(runs.sizes > 1)
    return runs.take(long), ways[opens[long]]
