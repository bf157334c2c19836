"""OSRM and Valhalla as map matchers.

Their wheels need Python 3.12, so this file imports nothing of pathlens and runs as a program of its
own: `python routing_engines.py JOB.json RESULT.json`, with osrm-bindings, pyvalhalla and osmium.

A job holds `roads`, each [edge, reverse edge or -1, tail, head, points], and `cases`, each with
`noise` and `trips` of [lon, lat] points. The result holds, for each case and engine, the paths
that each setting gave.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import count, pairwise
from pathlib import Path
from typing import Any

# Each engine is told the true noise times each of these, and is scored by its best.
NOISE_FACTORS = (0.6, 1, 2)
MOST_NOISE_M = 50  # told more, OSRM takes seconds for a trip

Points = list[list[float]]
Matcher = Callable[[Points, float], list[int]]


class OsmRoads:
    """The roads as an OpenStreetMap file of one class, and the way back to their edges."""

    def __init__(self, roads: list[Any], path: Path) -> None:
        import osmium

        self.path = path
        self.edge_of_step: dict[tuple[int, int], int] = {}
        self.edges_of_way: dict[int, tuple[int, int]] = {}
        fresh = count(max(max(road[2:4]) for road in roads) + 2)
        places, ways = {}, []
        for way, (edge, reverse, tail, head, points) in enumerate(roads, 1):
            nodes = [tail + 1, *(next(fresh) for _ in points[1:-1]), head + 1]
            places.update(zip(nodes, points, strict=True))
            self.edges_of_way[way] = reverse, edge
            self.edge_of_step |= dict.fromkeys(pairwise(nodes), edge)
            if reverse >= 0:
                self.edge_of_step |= dict.fromkeys(pairwise(nodes[::-1]), reverse)
            tags = {"highway": "tertiary", "oneway": "no" if reverse >= 0 else "yes"}
            ways.append(osmium.osm.mutable.Way(id=way, nodes=nodes, tags=tags))
        with osmium.SimpleWriter(str(path)) as writer:
            for node in sorted(places):
                writer.add_node(osmium.osm.mutable.Node(id=node, location=tuple(places[node])))
            for one in ways:
                writer.add_way(one)


def _run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True, capture_output=True)


def osrm_matcher(roads: OsmRoads) -> Matcher:
    import osrm

    graph = roads.path.with_name("roads.osrm")
    profile = next(Path(osrm.__file__).parent.rglob("car.lua"))
    _run(sys.executable, "-m", "osrm", "extract", "-p", profile, roads.path)
    _run(sys.executable, "-m", "osrm", "contract", graph)
    engine = osrm.OSRM(str(graph))

    def match(points: Points, noise: float) -> list[int]:
        request = osrm.MatchParameters(
            coordinates=[(lon, lat) for lon, lat in points],
            radiuses=[noise] * len(points),
            annotations=["nodes"],
            overview="false",
            gaps="ignore",
        )
        edges = []
        for matching in engine.Match(request)["matchings"]:
            for leg in matching["legs"]:
                steps = pairwise(map(int, leg["annotation"]["nodes"]))
                edges += [roads.edge_of_step.get(step, -1) for step in steps]
        return edges

    return match


def valhalla_matcher(roads: OsmRoads) -> Matcher:
    import valhalla

    tiles, settings = roads.path.with_name("tiles"), roads.path.with_name("valhalla.json")
    tiles.mkdir()
    config = valhalla.get_config(tile_extract="", tile_dir=str(tiles))
    config["mjolnir"].update(hierarchy=False, shortcuts=False)
    config["meili"]["default"].update(breakage_distance=10_000)
    config["service_limits"]["trace"].update(max_search_radius=200, max_gps_accuracy=200)
    settings.write_text(json.dumps(config))
    _run(Path(valhalla.__file__).parent / "bin/valhalla_build_tiles", "-c", settings, roads.path)
    engine = valhalla.Actor(str(settings))

    def match(points: Points, noise: float) -> list[int]:
        radius = min(max(3 * noise, 50), 200)
        request = {
            "shape": [{"lon": lon, "lat": lat} for lon, lat in points],
            "costing": "auto",
            "shape_match": "map_snap",
            "trace_options": {"gps_accuracy": min(2 * noise, 200), "search_radius": radius},
            "filters": {"attributes": ["edge.way_id", "edge.forward"], "action": "include"},
        }
        found = engine.trace_attributes(request)["edges"]
        return [roads.edges_of_way[edge["way_id"]][edge["forward"]] for edge in found]

    return match


def path_of(match: Matcher, points: Points, noise: float) -> list[int]:
    """Each edge counts once, which spares the engines their false loops."""
    try:
        return [edge for edge in dict.fromkeys(match(points, noise)) if edge >= 0]
    except RuntimeError:  # how both say that they found no path
        return []


def main(job_file: str, result_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    with tempfile.TemporaryDirectory() as folder:
        roads = OsmRoads(job["roads"], Path(folder) / "roads.osm.pbf")
        engines = {"OSRM": osrm_matcher(roads), "Valhalla": valhalla_matcher(roads)}
        results = [
            {
                name: [
                    [path_of(match, trip, noise) for trip in case["trips"]]
                    for noise in {min(n * case["noise"], MOST_NOISE_M) for n in NOISE_FACTORS}
                ]
                for name, match in engines.items()
            }
            for case in job["cases"]
        ]
    Path(result_file).write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
