"""Roads from OpenStreetMap's .osm and .osm.pbf files."""

from array import array

import numpy as np
import osmium
import polars as pl

from ...arrays import Bools, Floats, Longs, Ragged, starts_of
from ...errors import InputError
from ...progress import report
from ..sources import Source
from .lines import cut_at_junctions, piece_ids
from .osm_rules import Mode, mode_named, way_for
from .roads import Roads, Way

_WAYS_PER_REPORT = 10_000


def read_osm(source: Source, mode: str) -> tuple[Roads, list[str]]:
    """Ways are cut at junctions. An edge's id is its way's, with #0, #1… if the way was cut."""
    rules = mode_named(mode)
    try:
        with source.on_disk() as path:
            file = osmium.io.File(str(path.resolve()), "pbf" if source.suffix == ".pbf" else "osm")
            ways, nodes, points = _read_ways(file, rules)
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
    )
    notes = [f"Roads and one-way rules are those for travel by {mode}."]
    if cut_short := len(np.unique(nodes.owners[~known])):
        notes.append(f"{cut_short:,} ways have nodes outside the file, and were cut there.")
    return roads, notes


def _read_ways(file: osmium.io.File, mode: Mode) -> tuple[pl.DataFrame, Ragged, Floats]:
    """The open ways, the ids of their nodes, and where those lie: NaN if the file lacks them."""
    report("Reading roads")
    locations = osmium.NodeLocationsForWays(osmium.index.create_map("flex_mem"))
    locations.ignore_errors()
    # Nodes get a pass of their own, since ways may come first.
    with osmium.io.Reader(file, osmium.osm.NODE) as reader:
        osmium.apply(reader, locations)
    highways = osmium.FileProcessor(file, osmium.osm.WAY)
    highways.with_filter(osmium.filter.KeyFilter("highway")).with_filter(locations)
    rows, refs, places = [], array("q"), array("d")
    for count, way in enumerate(highways):
        assert isinstance(way, osmium.osm.Way)
        if count % _WAYS_PER_REPORT == 0:
            report("Reading roads", count)
        tags = dict(way.tags)
        if (direction := way_for(tags, mode)) != Way.CLOSED:
            rows.append((way.id, tags.get("name", tags.get("ref")), int(direction), len(way.nodes)))
            for node in way.nodes:
                place = node.location
                refs.append(node.ref)
                places.extend((place.lon, place.lat) if place.valid() else (np.nan, np.nan))
    schema = {"id": pl.Int64, "name": pl.String, "way": pl.Int8, "size": pl.Int64}
    ways = pl.DataFrame(rows, schema, orient="row")
    nodes, points = Ragged(starts_of(ways["size"]), np.array(refs)), np.reshape(places, (-1, 2))
    if (drawn := nodes.values < 0).any():
        points[drawn] = _places_of_drawn_nodes(file, nodes.values[drawn])
    return ways, nodes, points


def _places_of_drawn_nodes(file: osmium.io.File, refs: Longs) -> Floats:
    """Editors give new nodes negative ids, which osmium's index leaves out."""
    places = {
        node.id: (node.lon, node.lat)
        for node in osmium.FileProcessor(file, osmium.osm.NODE)
        if isinstance(node, osmium.osm.Node) and node.id < 0
    }
    return np.array([places.get(ref, (np.nan, np.nan)) for ref in refs.tolist()])


def _known_stretches(nodes: Ragged, known: Bools) -> tuple[Ragged, Longs]:
    """Runs of two or more known nodes, as positions in `nodes.values`, and the way of each."""
    kept = np.flatnonzero(known)
    ways = nodes.owners[kept].astype(np.int64)
    opens = np.flatnonzero((np.diff(kept, prepend=-2) > 1) | (np.diff(ways, prepend=-1) > 0))
    runs = Ragged(np.r_[opens, len(kept)], kept)
    long = np.flatnonzero(runs.sizes > 1)
    return runs.take(long), ways[opens[long]]
