"""Small GTFS feeds, and a simulated town's trips as the files that a bus planner brings."""

import zipfile

import numpy as np
import polars as pl

from support.bus_lines import node, street, town
from support.towns import MIDNIGHT

AVENUE = [node(3, row) for row in range(14)]


def feed_tables(shift=(0, 0)):
    """Line 7 runs both ways along Street 9, and stops at every fourth junction."""
    lon, lat = (town().junctions[street(9)] + shift).T
    stops = [0, 4, 8, 13]
    return {
        "routes": pl.DataFrame(
            {"route_id": "r", "route_short_name": "7", "route_long_name": "Praça – Harbour"}
        ),
        "trips": pl.DataFrame(
            {"route_id": "r", "trip_id": ["a", "b", "c"], "shape_id": ["east", "west", "east"]}
        ),
        "shapes": pl.DataFrame(
            {
                "shape_id": ["east"] * 14 + ["west"] * 14,
                "shape_pt_lon": np.r_[lon, lon],
                "shape_pt_lat": np.r_[lat, lat],
                "shape_pt_sequence": [*range(14), *range(13, -1, -1)],
            }
        ),
        "stops": pl.DataFrame(
            {
                "stop_id": ["01", "1", "2", "3"],
                "stop_name": ["Praça", "Mill", "School", "Harbour"],
                "stop_lon": lon[stops],
                "stop_lat": lat[stops],
            }
        ),
        "stop_times": pl.DataFrame(
            {
                "trip_id": list("aaaabbbbcccc"),
                "stop_id": ["01", "1", "2", "3"] * 3,
                "stop_sequence": [1, 2, 9, 10, 10, 9, 2, 1, 1, 2, 9, 10],
            }
        ),
    }


def write_feed(path, tables=None, folder=""):
    """A table may also be given as its text."""
    with zipfile.ZipFile(path, "w") as feed:
        for name, table in (tables or feed_tables()).items():
            text = table if isinstance(table, str) else table.write_csv()
            feed.writestr(f"{folder}{name}.txt", text)
    return path


def ends_table(count=300, seed=0):
    """Two thirds of the trips go along Street 9, and the others along Avenue 3."""
    rng, junctions = np.random.default_rng(seed), town().junctions
    on_street = np.arange(count) % 3 > 0
    first, last = (
        junctions[np.where(on_street, rng.choice(street(9), count), rng.choice(AVENUE, count))]
        + rng.normal(0, 2e-4, (count, 2))
        for _ in range(2)
    )
    started = (MIDNIGHT + rng.uniform(0, 7 * 86_400, count)).astype(int)
    columns = ["start_lon", "start_lat", "end_lon", "end_lat"]
    return pl.DataFrame(np.c_[first, last].round(6), columns, orient="row").with_columns(
        start_time=started, end_time=started + 240, fare=rng.integers(3, 9, count)
    )
