"""Tracks that go where or how hardly any other does."""

import numpy as np

from ...arrays import Floats
from ..labelling.graph import TrackGraph

# Up to this many tracks that are alike do not vouch for each other: five wrong-way drivers.
_COMPANIONS = 9
# Of a small set, a path that more than this share takes is an ordinary one.
_RARE = 0.02
# A track is unusual from this many times the distance that three in four are within. In a tidy
# scene that is no less than the first of these; in a busy one, no more than the second.
_TIMES_USUAL, _DISTANCES = 2.0, (3.0, 5.5)
_MOST_UNUSUAL = 0.05


def strangeness(graph: TrackGraph) -> Floats:
    """For each track, its distance to the nearest path that many take. Above 1 it is unusual."""
    _, distances = graph.nearest(min(_COMPANIONS, int(_RARE * len(graph))))
    usual, rare = np.quantile(distances, [0.75, 1 - _MOST_UNUSUAL])
    least, most = _DISTANCES
    return np.asarray(distances / np.clip(_TIMES_USUAL * usual, least, max(most, rare)))
