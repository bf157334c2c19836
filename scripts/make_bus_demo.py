"""Build the demo's simulated bus network, which leaves some of its taxi trips without a line.

python -m scripts.make_bus_demo
"""

import json
from pathlib import Path

import numpy as np
import shapely

from pathlens.core import read_network
from pathlens.core.routes.lines.bus_roads import BusRoads
from pathlens.core.routes.lines.editing import draw_line

DEMO = Path(__file__).parents[1] / "data" / "demo"
TOLERANCE_DEGREES = 3e-5  # about three metres

# The (lon, lat) that each line passes. No real line is meant.
LINES = {
    "A Las Compañías – La Serena": [
        (-71.2350, -29.8700),
        (-71.2490, -29.9040),
        (-71.2580, -29.9125),
    ],
    "B La Serena – Coquimbo": [(-71.2490, -29.9040), (-71.2590, -29.9270), (-71.3375, -29.9530)],
    "C Coquimbo – South": [(-71.3360, -29.9480), (-71.3365, -29.9600), (-71.3400, -29.9920)],
    "D La Serena – Tierras Blancas": [
        (-71.2490, -29.9040),
        (-71.2400, -29.9380),
        (-71.2720, -29.9730),
    ],
}


def main() -> None:
    network = read_network(DEMO / "coquimbo-roads.parquet")
    roads, features = BusRoads.of(network, np.zeros(len(network), np.int64)), []
    for name, points in LINES.items():
        for path in draw_line(roads, points).directions:
            shape = shapely.LineString(network.line_of(np.array(path))).simplify(TOLERANCE_DEGREES)
            lonlat = shapely.get_coordinates(shape).round(5).tolist()
            geometry = {"type": "LineString", "coordinates": lonlat}
            properties = {"name": f"{name} (simulated)"}
            features.append({"type": "Feature", "properties": properties, "geometry": geometry})
    collection = {"type": "FeatureCollection", "features": features}
    text = json.dumps(collection, ensure_ascii=False, separators=(",", ":"))
    (DEMO / "coquimbo-buses.geojson").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
