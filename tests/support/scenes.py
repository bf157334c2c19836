"""Small simulated camera scenes."""

import numpy as np
import polars as pl
from hypothesis import strategies as st

from pathlens.core.tracks.grouping.hierarchy import grow
from pathlens.core.tracks.grouping.sample import TrackSample
from pathlens.core.tracks.tracks import Tracks

# Start, corner, end and number of points: a lane, the next lane, the first one backwards, the first
# one at a third of the speed, and a turn.
PATHS = [
    ((0, 200), (300, 200), (600, 200), 20),
    ((0, 230), (300, 230), (600, 230), 20),
    ((600, 200), (300, 200), (0, 200), 20),
    ((0, 200), (300, 200), (600, 200), 60),
    ((0, 200), (300, 200), (300, 500), 20),
]


NAMES = ["west to east", "outer lane", "east to west", "slow", "west to south"]


def tracks_of(paths, frames=None):
    sizes = [len(path) for path in paths]
    x, y = np.concatenate(paths).astype(float).T
    frame = np.concatenate(frames or [np.arange(size) for size in sizes])
    ids = np.repeat(np.arange(len(paths)), sizes).astype(str)
    return Tracks(pl.DataFrame({"track_id": ids, "frame": frame, "x": x, "y": y}))


def junction(each=12, seed=0):
    """Tracks in whole pixels, and which of `PATHS` each follows."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(PATHS)), each))
    paths = []
    for *corners, count in (PATHS[label] for label in labels):
        along = np.linspace(0, 2, count)
        line = np.column_stack([np.interp(along, [0, 1, 2], axis) for axis in np.array(corners).T])
        paths.append(np.rint(line + rng.normal(0, 3, 2) + rng.normal(0, 1, line.shape)))
    return tracks_of(paths), labels


# Few places and few points, so that still, one-point and equal tracks all turn up.
_places = st.tuples(st.sampled_from([0, 1, 7, 300]), st.sampled_from([0, 2, 450]))
awkward_tracks = st.lists(st.lists(_places, min_size=1, max_size=7), min_size=1, max_size=9).map(
    tracks_of
)


def build_hierarchy(tracks, w, settings):
    return grow(TrackSample.of(tracks, settings), w)


def traffic(each=12, seed=0, prefix=""):
    """`junction` on one clock: a track begins every ten frames. The labels are text."""
    tracks, labels = junction(each, seed)
    later = pl.col("frame") + 10 * pl.col("track_id").cast(pl.Int64)
    rows = tracks.rows.with_columns(later, track_id=pl.lit(prefix) + pl.col("track_id"))
    return Tracks(rows), [NAMES[label] for label in labels]


def moved(tracks, x, y):
    return tracks.with_rows(tracks.rows.with_columns(pl.col("x") + x, pl.col("y") + y))
