"""What a run of any route method gives."""

from dataclasses import dataclass

from ..arrays import Floats, Ints
from ..errors import InputError

Path = tuple[int, ...]  # positions of the network's edges, in travel order

UNSERVED = -1
_LEFTOVER_SHARE = 1 / 3  # of the mean length of its trips


class TooFewRoutesError(InputError):
    """The method has fewer than k routes to give, so a sweep over k ends here."""


@dataclass(frozen=True)
class Route:
    edges: Path
    length_m: float
    trips: int  # trips that are nearest to it and share road with it
    travel_m: float  # the whole length of those trips
    covered_m: float  # the part of that length which lies on the route
    key: int  # stays with the route as k changes, and picks its number and colour
    pinned: bool = False
    # Vector-field k-means only: (lon, lat, east, north) arrows of the cluster's flow.
    arrows: tuple[tuple[float, float, float, float], ...] = ()
    found_as: int | None = None  # its first key, if it has been renumbered

    @property
    def row(self) -> int:
        """Its place in the order of the search, which settles ties. Pinned routes come first."""
        return self.key if self.found_as is None else self.found_as

    @property
    def is_leftover(self) -> bool:
        """Whether it is a stub that wins trips only by being short, as EBD lets one do."""
        is_short = self.length_m * self.trips < _LEFTOVER_SHARE * self.travel_m
        return is_short and not self.pinned


@dataclass(frozen=True)
class Iteration:
    objective: float  # in the unit of the run's own measure
    moved: int


@dataclass(frozen=True)
class Solution:
    routes: tuple[Route, ...]  # those that cover most travel first
    objective_m: float  # the EBD of every trip to its nearest route, whatever the method
    trips: int
    unserved: int
    travel_m: float
    history: tuple[Iteration, ...] = ()
    sample_size: int | None = None  # set when the routes were found on only this many trips

    @property
    def coverage(self) -> float:
        """The share of all travel that lies on its own route."""
        return sum(route.covered_m for route in self.routes) / self.travel_m


@dataclass(frozen=True, eq=False)
class Membership:
    route: Ints  # for each trip, an index into `Solution.routes`, or UNSERVED
    distance_m: Floats  # EBD to the nearest route, served or not
