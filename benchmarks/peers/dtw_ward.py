"""The classic way to cluster tracks: DTW on 32 points resampled by arc length, and Ward linkage."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from pathlens.core.arrays import Array, Floats
from pathlens.core.compiled import kernel
from pathlens.core.parallel.threads import map_threads
from pathlens.core.tracks.tracks import Tracks

POINTS = 32


def dtw_ward(tracks: Tracks, groups: int) -> Array:
    routes = np.array([_resample(points) for points in tracks.points])
    rows = map_threads(lambda row: _dtw(routes[row], routes[row + 1 :]), range(len(routes)))
    return fcluster(linkage(np.concatenate(rows), "ward"), groups, "maxclust")


def _resample(points: Floats) -> Floats:
    arc = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    stops = np.linspace(0, arc[-1], POINTS)
    return np.column_stack([np.interp(stops, arc, column) for column in points.T])


@kernel
def _dtw(route: Floats, others: Floats) -> Floats:
    """The least sum of distances between matched points, from `route` to each of `others`."""
    totals = np.empty(len(others))
    cost = np.full((POINTS + 1, POINTS + 1), np.inf)
    cost[0, 0] = 0
    for index, other in enumerate(others):
        for i in range(POINTS):
            for j in range(POINTS):
                gap = np.sqrt((route[i, 0] - other[j, 0]) ** 2 + (route[i, 1] - other[j, 1]) ** 2)
                cost[i + 1, j + 1] = gap + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
        totals[index] = cost[POINTS, POINTS]
    return totals
