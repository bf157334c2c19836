"""What `pathlens match` does, as a program of fastmm's that uses nothing of pathlens.

python fastmm_program.py EDGES GPS OUTPUT CACHE PROCESSES

EDGES has a row per directed edge, and GPS has each trip's fixes together and in order. fastmm's
table of shortest paths is kept in the folder CACHE.
"""

import gc
import multiprocessing
import os
import sys
from itertools import groupby, pairwise

import fastmm
import numpy as np
import polars as pl
import shapely
from pyproj import Proj

# The most accurate setting found for 15 s between fixes and 8 m of noise. A table that reaches
# farther is slower, and no more accurate.
TABLE_REACH_M = 300
SETTING = {
    "max_candidates": 8,
    "candidate_search_radius": 50,
    "gps_error": 25,
    "reverse_tolerance": 50,
}
TRIPS_PER_TASK = 500


def edges_of(result: fastmm.SplitMatchResult) -> list[int]:
    steps = (step for piece in result.subtrajectories for step in piece.segments)
    return [edge for edge, _ in groupby(edge.edge_id for step in steps for edge in step.edges)]


def match_task(first: int) -> list[str]:
    bounds = starts[first : first + TRIPS_PER_TASK + 1]
    x, y = utm(*lonlat[bounds[0] : bounds[-1]].T)
    points = list(zip(x.tolist(), y.tolist(), strict=True))
    trips = (points[start:stop] for start, stop in pairwise(bounds - bounds[0]))
    results = (matcher.match(fastmm.Trajectory.from_xy_tuples(trip), **SETTING) for trip in trips)
    return [" ".join(map(str, edges_of(result))) for result in results]


def take_a_core() -> None:
    """Linux may otherwise leave forked processes on one core."""
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        number = int(multiprocessing.current_process().name.rpartition("-")[2])
        os.sched_setaffinity(0, [cores[number % len(cores)]])


if __name__ == "__main__":  # forked processes share these names
    gc.disable()  # the points are tuples by the million, and none is in a cycle
    edges_file, gps_file, output, cache, processes = sys.argv[1:]
    edges = pl.read_csv(edges_file, columns=["shape", "start_node", "end_node"])
    roads = shapely.from_wkt(edges["shape"].to_numpy())
    shapes, edge_of = shapely.get_coordinates(roads, return_index=True)
    utm = Proj(proj="utm", zone=int(shapes[0, 0] + 180) // 6 + 1, south=shapes[0, 1] < 0)
    lines = np.split(np.column_stack(utm(*shapes.T)), np.flatnonzero(np.diff(edge_of)) + 1)
    roads = fastmm.Network()
    for edge, (line, (_, tail, head)) in enumerate(zip(lines, edges.iter_rows(), strict=True)):
        roads.add_edge(edge, tail, head, list(map(tuple, line.tolist())))
    roads.finalize()
    mode = fastmm.TransitionMode.SHORTEST
    matcher = fastmm.FastMapMatch(roads, mode, TABLE_REACH_M, cache_dir=cache)

    gps = pl.read_csv(gps_file, columns=["trip_id", "lon", "lat"])
    runs, lonlat = gps["trip_id"].rle().struct.unnest(), gps.select("lon", "lat").to_numpy()
    starts, tasks = np.r_[0, runs["len"].cum_sum()], range(0, len(runs), TRIPS_PER_TASK)
    if int(processes) == 1:
        parts = list(map(match_task, tasks))
    else:
        with multiprocessing.get_context("fork").Pool(int(processes), take_a_core) as pool:
            parts = pool.map(match_task, tasks, 1)
    paths = [path for part in parts for path in part]
    pl.DataFrame({"trip_id": runs["value"], "edges": paths}).write_csv(output)
