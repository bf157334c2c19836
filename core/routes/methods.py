"""What every route method offers, and which method some settings ask for."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from ..parallel.parts import Parts
from ..roads.network import RoadNetwork
from .baselines.method import BaselineMethod, check_baseline, is_baseline
from .kpaths.method import KPathsMethod
from .sampling.partitions import Loader
from .sampling.sample import Sample
from .sampling.sampled_trips import SampledTrips
from .settings import RouteSettings
from .solution import Path, Solution


class RouteMethod(Protocol):
    """One way of finding routes, bound to a network, its trips and the settings."""

    def solve(self, k: int) -> Solution:
        """Find k routes, or raise `TooFewRoutesError`."""

    def sweep(self, max_k: int) -> Iterator[Solution]:
        """Yield what `solve` gives for k = 1, 2, … up to `max_k`, or until routes run out."""

    def preview(self, k: int) -> Solution:
        """Find up to k rough routes quickly."""

    def paths_at_once(self, k: int) -> Sequence[Path]:
        """Find up to k good routes on the sample, without scoring them on all the trips."""

    def rough_paths(self, sample: Sample, k: int) -> Sequence[Path]:
        """Find up to k rough routes for some of the sampled trips, with none pinned."""

    def update(self, before: Solution, new: Parts[Loader]) -> Solution:
        """Find as many routes as `before`, which was found without the `new` part of the trips."""


def method_for(
    settings: RouteSettings,
) -> Callable[[RoadNetwork, SampledTrips, RouteSettings], RouteMethod]:
    """Return the class of the method, or refuse settings that it cannot honour."""
    if not is_baseline(settings):
        return KPathsMethod
    check_baseline(settings)
    return BaselineMethod
