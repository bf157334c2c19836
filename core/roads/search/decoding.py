"""From the raw fixes of a chunk to the likeliest ways through them."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Bools, Longs, Ragged
from ..fixes.chunks import Chunk
from ..fixes.journeys import Journeys, split_into_journeys
from ..fleet.habits import Habits
from ..graph import RoadGraph
from .viterbi import Decoded, likeliest_paths
from .ways import MOST_CANDIDATES

FARTHEST_M = 1e8  # the flat frame sends the far side of the Earth to infinity
SEARCH_NOISES = 4.0
LEAST_SEARCH_M = 50.0
# The roads tried for each fix, and how much worse than the best a state may be and be kept.
CLEAR_CANDIDATES, CLEAR_BEAM = 12, 5.5
UNCERTAIN_BEAM = 6.0
CLEAR_AROUND = 4.0  # a clear fix that fits badly casts doubt on this many before and after it


@dataclass(frozen=True, eq=False)
class Reading:
    """The usable fixes of a chunk. A row with only one has none here."""

    usable: Longs  # how many each row has
    used: Ragged  # their places in the chunk, row by row
    journeys: Journeys


def read_chunk(graph: RoadGraph, chunk: Chunk) -> Reading:
    flat = graph.flatten(chunk.lonlat.values)
    used = np.flatnonzero(np.abs(flat[:, 0]) + np.abs(flat[:, 1]) < FARTHEST_M)
    usable = np.diff(np.searchsorted(used, chunk.lonlat.starts))
    used = used[np.repeat(usable > 1, usable)]
    points = Ragged(np.searchsorted(used, chunk.lonlat.starts), flat.take(used, axis=0))
    times, occupied = chunk.times[used], None if chunk.occupied is None else chunk.occupied[used]
    journeys = split_into_journeys(graph.grid, points, times, occupied, chunk.are_logs)
    return Reading(usable, Ragged(points.starts, used), journeys)


def decode_alone(graph: RoadGraph, journeys: Ragged, skipped: Bools | None = None) -> Decoded:
    """Decode rows of `FIX`, each by itself. The `skipped` fixes are given no road."""
    candidates = _near(graph, journeys.values, CLEAR_CANDIDATES, skipped)
    folds = np.zeros(len(journeys), np.int64)
    return likeliest_paths(
        graph, graph.plain_costs, journeys, folds, candidates, CLEAR_BEAM, CLEAR_AROUND
    )


def decode_by_habits(graph: RoadGraph, journeys: Ragged, habits: Habits) -> Decoded:
    """Decode rows of `FIX` by the habits of their fleet."""
    nearest, off_road_m = _near(graph, journeys.values, 1), np.zeros(len(journeys.values))
    off_road_m[nearest.sizes > 0] = np.sqrt(nearest.values["squared"])
    journeys = habits.applied_to(journeys, off_road_m)
    candidates = _near(graph, journeys.values, MOST_CANDIDATES)
    folds = habits.folds(journeys)
    return likeliest_paths(graph, habits.costs, journeys, folds, candidates, UNCERTAIN_BEAM)


def _near(graph: RoadGraph, fixes: Array, most: int, skipped: Bools | None = None) -> Ragged:
    radius = np.maximum(SEARCH_NOISES * fixes["noise"], LEAST_SEARCH_M)
    if skipped is not None:
        radius[skipped] = -1
    return graph.grid.near(np.column_stack([fixes["x"], fixes["y"]]), radius, most)
