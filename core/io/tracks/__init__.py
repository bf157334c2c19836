"""Camera tracks and their labels, from tables and from the formats of trackers and annotators."""

from .detection import FORMATS, looks_like_tracks
from .labels import fitting_labels, labels_in, read_labels
from .reader import TrackFile, read_tracks

__all__ = [
    "FORMATS",
    "TrackFile",
    "fitting_labels",
    "labels_in",
    "looks_like_tracks",
    "read_labels",
    "read_tracks",
]
