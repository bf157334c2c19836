"""Build the route demo: the real streets of Coquimbo and La Serena, and simulated taxi trips.

pip download --no-deps aequilibrae
python scripts/make_route_demo.py aequilibrae-*.whl
python -m scripts.import_route_demo
"""

import argparse
import io
import tempfile
import zipfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import geopandas as gpd
import numpy as np
import polars as pl
import pyarrow.parquet as pq
import shapely
from numpy.random import Generator
from numpy.typing import ArrayLike
from pyproj import Geod
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from pathlens.core.arrays import Bools, Floats, Longs
from pathlens.core.io.networks import read_network
from pathlens.core.roads.network import RoadNetwork

DEMO = Path(__file__).parents[1] / "data" / "demo"
BUILT_UP = shapely.box(-71.37, -30.028, -71.183, -29.859)  # the model also has farmland
TRIPS = 9_000
DRIVERS = 60
MONDAY = datetime(2024, 5, 13, tzinfo=ZoneInfo("America/Santiago")).timestamp()
FIX_INTERVAL_S = 15
NOISE_M = 6
METRES_PER_DEGREE = 111_195
SHORTEST_TRIP_M = 1_500  # as the crow flies
HALF_AS_LIKELY_M = 3_000  # with each such distance more
HOT_SPOT_RADIUS_M = 180
KM_PER_HOUR = {
    "motorway": 70,
    "trunk": 60,
    "primary": 42,
    "secondary": 36,
    "tertiary": 30,
    "unclassified": 24,
    "residential": 19,
    "living_street": 10,
}
SCATTERED_HOMES = 0.25  # the share that follows the population of the model's zones instead
# (lon, lat, appeal)
HOT_SPOTS = {
    "home": [
        (-71.2350, -29.8700, 5),
        (-71.2560, -29.9620, 4),
        (-71.3400, -29.9920, 4),
        (-71.2120, -29.9160, 2),
        (-71.2400, -29.9380, 2),
    ],
    "work": [(-71.2490, -29.9040, 5), (-71.3375, -29.9530, 4), (-71.2720, -29.9730, 1)],
    "shops": [(-71.2580, -29.9125, 3), (-71.3365, -29.9600, 2), (-71.2590, -29.9270, 1)],
    "nightlife": [(-71.2940, -29.9480, 3), (-71.2775, -29.9230, 3), (-71.3360, -29.9480, 2)],
    "airport": [(-71.2030, -29.9170, 1)],
}


@dataclass(frozen=True)
class Flow:
    origin: str
    destination: str
    share: float
    hour: float  # the peak, in local time
    spread: float  # hours
    weekend: float  # how busy a weekend day is beside a weekday
    booked: float  # the share of its trips that are booked by app or telephone


FLOWS = [
    Flow("home", "work", 0.28, 8.0, 0.8, 0.2, 0.7),
    Flow("work", "home", 0.19, 18.2, 1.0, 0.2, 0.3),
    Flow("work", "work", 0.03, 12.5, 2.2, 0.2, 0.3),
    Flow("home", "shops", 0.08, 12.0, 2.0, 1.6, 0.6),
    Flow("shops", "home", 0.09, 17.5, 2.2, 1.6, 0.1),
    Flow("home", "home", 0.05, 14.0, 4.5, 1.2, 0.7),
    Flow("work", "nightlife", 0.06, 21.5, 1.0, 1.5, 0.4),
    Flow("nightlife", "nightlife", 0.05, 23.8, 1.1, 2.5, 0.3),
    Flow("nightlife", "home", 0.09, 2.0, 1.3, 3.0, 0.5),
    Flow("home", "airport", 0.03, 6.0, 1.3, 0.8, 1.0),
    Flow("airport", "nightlife", 0.02, 16.0, 3.0, 1.3, 0.1),
    Flow("airport", "work", 0.03, 10.0, 1.5, 0.4, 0.1),
]


def unpack(wheel: Path) -> tuple[gpd.GeoDataFrame, gpd.GeoDataFrame]:
    """The roads and the zones of AequilibraE's example model."""
    with zipfile.ZipFile(wheel) as files, tempfile.TemporaryDirectory() as folder:
        model = zipfile.ZipFile(io.BytesIO(files.read("aequilibrae/reference_files/coquimbo.zip")))
        database = model.extract("project_database.sqlite", folder)
        links, zones = (gpd.read_file(database, layer=layer) for layer in ("links", "zones"))
    links = links[links["link_type"].isin(KM_PER_HOUR) & links.within(BUILT_UP)]
    links = links[in_largest_part(links["a_node"], links["b_node"])].sort_values("link_id")
    roads = {
        "id": links["link_id"],
        "from_node": links["a_node"],
        "to_node": links["b_node"],
        "oneway": links["direction"] == 1,
        "highway": links["link_type"],
        "name": links["name"],
    }
    lines = shapely.transform(links.geometry, lambda lonlat: lonlat.round(6))
    return gpd.GeoDataFrame(roads, geometry=lines, crs=4326), zones


def in_largest_part(tail: ArrayLike, head: ArrayLike) -> Bools:
    ends = np.unique([tail, head], return_inverse=True)[1].reshape(2, -1)
    size = int(ends.max()) + 1
    graph = csr_array((np.ones(ends.shape[1]), (ends[0], ends[1])), shape=(size, size))
    _, part = connected_components(graph, directed=False)
    return np.asarray(part[ends[0]] == np.bincount(part).argmax())


class City:
    def __init__(self, network: RoadNetwork, speeds: Floats, zones: gpd.GeoDataFrame) -> None:
        self.network, self.seconds = network, network.length_m / speeds
        lonlat = np.zeros((network.node_count, 2))
        lonlat[network.tail], lonlat[network.head] = network.lines.firsts, network.lines.lasts
        self.nodes = network.to_metres(lonlat)
        # Of parallel edges drivers take the quickest.
        by_time = np.argsort(-self.seconds)
        self.edge = {(network.tail[edge], network.head[edge]): edge for edge in by_time}
        self.usable = np.array(list(self.edge.values()))
        _, part = connected_components(self.graph(self.seconds), connection="strong")
        is_street = np.bincount(network.tail, speeds < KM_PER_HOUR["trunk"] / 3.6, len(part)) > 0
        stops = is_street & (part == np.bincount(part).argmax())
        appeal = {kind: self.near(spots, stops) for kind, spots in HOT_SPOTS.items()}
        residents = np.zeros(len(stops))
        for zone, people in zip(zones.geometry, zones["population"], strict=True):
            inside = stops & shapely.contains_xy(zone, *lonlat.T)
            residents[inside] = people / max(inside.sum(), 1)
        self.appeal = {kind: weights / weights.sum() for kind, weights in appeal.items()}
        self.appeal["home"] += SCATTERED_HOMES * (residents / residents.sum() - self.appeal["home"])

    def graph(self, seconds: Floats) -> csr_array:
        ends = self.network.tail[self.usable], self.network.head[self.usable]
        return csr_array((seconds[self.usable], ends), shape=(len(self.nodes),) * 2)

    def near(self, spots: list[tuple[float, float, int]], stops: Bools) -> Floats:
        table = np.array(spots)
        metres = np.linalg.norm(self.nodes[:, None] - self.network.to_metres(table[:, :2]), axis=2)
        weights = np.exp(-metres / HOT_SPOT_RADIUS_M) * stops[:, None]
        return np.asarray(weights / weights.sum(axis=0) @ table[:, 2])

    def draw_path(self, flow: Flow, roads: csr_array, rng: Generator) -> Longs:
        while True:
            start, end = (
                rng.choice(len(self.nodes), p=self.appeal[kind])
                for kind in (flow.origin, flow.destination)
            )
            metres = np.linalg.norm(self.nodes[start] - self.nodes[end])
            if metres > SHORTEST_TRIP_M and rng.random() < 0.5 ** (metres / HALF_AS_LIKELY_M):
                break
        before = dijkstra(roads, indices=[start], return_predecessors=True)[1][0]
        path = []
        while end != start:
            path.append(self.edge[before[end], end])
            end = before[end]
        return np.array(path[::-1])

    def drive(self, path: Longs, pace: float, rng: Generator) -> tuple[Floats, Floats]:
        """The seconds since the start and the noisy (lon, lat) of each fix."""
        line = self.network.line_of(path)
        along = np.r_[0, np.cumsum(Geod(ellps="WGS84").line_lengths(*line.T))]
        passed = np.r_[0, np.cumsum(self.seconds[path] * pace * rng.lognormal(0, 0.3, len(path)))]
        junctions = np.r_[0, np.cumsum(self.network.length_m[path])]
        seconds = np.arange(0, passed[-1], FIX_INTERVAL_S)
        metres = np.interp(seconds, passed, junctions)
        exact = np.column_stack([np.interp(metres, along, axis) for axis in line.T])
        degree = METRES_PER_DEGREE * np.array([np.cos(np.radians(line[0, 1])), 1])
        return seconds, exact + rng.normal(0, NOISE_M, exact.shape) / degree


def draw_start(flow: Flow, rng: Generator) -> tuple[int, float]:
    """Unix seconds, and how much slower than free flow the traffic is then."""
    days = np.array([1] * 5 + [flow.weekend] * 2)
    day, hour = rng.choice(7, p=days / days.sum()), rng.normal(flow.hour, flow.spread) % 24
    rush = (day < 5) * max(np.exp(-((hour - peak) ** 2)) for peak in (8.0, 18.2))
    return int(MONDAY + (day * 24 + hour) * 3600), 1 + 0.35 * rush


def simulate(city: City, rng: Generator) -> pl.DataFrame:
    """A row per fix. Each driver has an idea of their own of which roads are quick."""
    drivers = [
        city.graph(city.seconds * rng.lognormal(0, 0.25, len(city.seconds))) for _ in range(DRIVERS)
    ]
    flows = [FLOWS[n] for n in rng.choice(len(FLOWS), TRIPS, p=[flow.share for flow in FLOWS])]
    starts = sorted(((*draw_start(flow, rng), flow) for flow in flows), key=lambda trip: trip[0])
    trips = []
    for number, (start, pace, flow) in enumerate(starts, 1):
        path = city.draw_path(flow, drivers[rng.integers(len(drivers))], rng)
        seconds, lonlat = city.drive(path, pace, rng)
        is_van = rng.random() < (0.4 if "airport" in (flow.origin, flow.destination) else 0.05)
        calls = ["app", "app", "phone"] if rng.random() < flow.booked else ["rank", "street"]
        trip = {
            "trip_id": f"T{number:04}",
            "time": (start + seconds).astype(np.int64),
            "lon": lonlat[:, 0].round(5),
            "lat": lonlat[:, 1].round(5),
            "call_type": str(rng.choice(calls)),
            "vehicle_class": "van" if is_van else "car",
            "passengers": min(1 + rng.poisson(2.5 if is_van else 0.5), 7 if is_van else 4),
        }
        trips.append(pl.DataFrame(trip))
    time = (pl.col("time") * 1000).cast(pl.Datetime("ms", "UTC"))
    return pl.concat(trips).with_columns(time)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="the aequilibrae wheel")
    roads, zones = unpack(parser.parse_args().wheel)
    packing: dict[str, Any] = {"compression": "zstd", "compression_level": 19}
    roads.to_parquet(
        DEMO / "coquimbo-roads.parquet",
        index=False,
        use_dictionary=["highway", "name"],
        column_encoding=dict.fromkeys(("id", "from_node", "to_node"), "DELTA_BINARY_PACKED"),
        **packing,
    )
    network = read_network(DEMO / "coquimbo-roads.parquet").network
    kinds = roads.set_index("id")["highway"][network.edge_ids.cast(pl.Int64).to_list()]
    city = City(network, kinds.map(KM_PER_HOUR).to_numpy() / 3.6, zones)
    fixes = simulate(city, np.random.default_rng(0))
    pq.write_table(
        fixes.to_arrow(compat_level=pl.CompatLevel.oldest()),
        DEMO / "coquimbo-trips.parquet",
        use_dictionary=[name for name in fixes.columns if name != "time"],
        column_encoding={"time": "DELTA_BINARY_PACKED"},
        **packing,
    )


if __name__ == "__main__":
    main()
