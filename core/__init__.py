"""Everything pathlens computes and stores. The names here are its Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api.labelling import Labelling
    from .api.lines import BusLines
    from .api.readers import match, read_network, read_tracks, read_trips
    from .api.routes import KPaths, elbow
    from .api.tracks import TrackClustering
    from .errors import PathlensError
    from .routes.filters import TripFilter
    from .workspace import Workspace

__all__ = [
    "BusLines",
    "KPaths",
    "Labelling",
    "PathlensError",
    "TrackClustering",
    "TripFilter",
    "Workspace",
    "elbow",
    "match",
    "read_network",
    "read_tracks",
    "read_trips",
]

# A name loads its libraries on first use, so that `pathlens --help` loads none.
_MODULES = {
    "BusLines": ".api.lines",
    "KPaths": ".api.routes",
    "Labelling": ".api.labelling",
    "PathlensError": ".errors",
    "TrackClustering": ".api.tracks",
    "TripFilter": ".routes.filters",
    "Workspace": ".workspace",
    "elbow": ".api.routes",
} | dict.fromkeys(("match", "read_network", "read_tracks", "read_trips"), ".api.readers")


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
