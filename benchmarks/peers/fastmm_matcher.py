"""fastmm, the map matcher that pathlens is measured against."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import fastmm
import numpy as np

from pathlens.core.arrays import Floats, Ragged
from pathlens.core.roads.network import RoadNetwork
from pathlens.core.roads.trips import GpsTrips

from .fastmm_program import SETTING, edges_of

# fastmm is over three times slower on coordinates centred on zero, so it gets UTM-like ones.
OFFSET_M = np.array([500_000.0, 4_500_000.0])
FAR_REACH_M = 1000  # of its table of shortest paths, for real trips, which may be fast or sparse


@dataclass(frozen=True)
class PeerRun:
    paths: Ragged  # a row per trip, with its pieces end to end
    seconds: float  # set-up and matching; projecting fixes and reading results are left out


@contextmanager
def _log_hidden() -> Iterator[None]:
    """fastmm logs from C++ to standard output, where the benchmark's table goes."""
    output = os.dup(1)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(output, 1)
            os.close(output)


@_log_hidden()
def run_fastmm(network: RoadNetwork, gps: GpsTrips, table_reach_m: float = FAR_REACH_M) -> PeerRun:
    lines = [_tuples(line) for line in network.flat_lines]
    began = time.perf_counter()
    roads = fastmm.Network()
    for edge, line in enumerate(lines):
        roads.add_edge(edge, int(network.tail[edge]), int(network.head[edge]), line)
    roads.finalize()
    with tempfile.TemporaryDirectory() as cache:
        mode = fastmm.TransitionMode.SHORTEST
        matcher = fastmm.FastMapMatch(roads, mode, table_reach_m, cache_dir=cache)
    seconds, paths = time.perf_counter() - began, []
    for points in Ragged(gps.fixes.starts, network.to_metres(gps.fixes.values)):
        if not len(points):
            paths.append(np.empty(0, np.int32))
            continue
        trajectory = fastmm.Trajectory.from_xy_tuples(_tuples(points))
        began = time.perf_counter()
        result = matcher.match(trajectory, **SETTING)
        seconds += time.perf_counter() - began
        paths.append(np.array(edges_of(result), np.int32))
    return PeerRun(Ragged.of(paths), seconds)


def _tuples(points: Floats) -> list[tuple[float, float]]:
    return [(x, y) for x, y in (points + OFFSET_M).tolist()]
