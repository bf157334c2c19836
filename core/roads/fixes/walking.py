"""Whether the speeds of some trips show plainly that they were walked."""

import numpy as np

from ..network import RoadNetwork
from ..trips import GpsTrips
from .legs import SHORTEST_DRIVE_M

# Speed is measured over strides in which a walker goes much farther than a parked receiver strays.
STRIDE_S = 300.0
LONGEST_STRIDE_S = 3 * STRIDE_S  # after a longer silence, a vehicle may have stood for most of it
# Half of the way must be gone at a walk, and nearly all of it no faster than a run.
WALK_M_S, RUN_M_S = 2.2, 4.0
SHARES = (0.5, 0.9)
WILD_M = 6000.0  # a stride to a wild fix weighs no more than one of a fast car
LEAST_STRIDES = 10  # fewer may be one car in one jam
JUDGED_TRIPS = 2000


def are_walks(network: RoadNetwork, gps: GpsTrips) -> bool:
    """False unless the trips have times, and go at the pace of people on foot."""
    lonlat = gps.fixes.slice(0, min(len(gps), JUDGED_TRIPS))
    trip, times = lonlat.owners, gps.times[: len(lonlat.values)]
    opens = np.diff(trip, prepend=-1) != 0
    strides = np.floor(times / STRIDE_S)
    ends = np.flatnonzero(opens | np.roll(opens, -1) | (np.diff(strides, prepend=np.nan) > 0))
    with np.errstate(invalid="ignore"):  # the far side of the Earth is infinitely far
        metres = np.hypot(*np.diff(network.to_metres(lonlat.values[ends]), axis=0).T)
    seconds = np.diff(times[ends])
    counted = ~opens[ends[1:]] & (seconds > 0) & (seconds <= LONGEST_STRIDE_S)
    counted &= metres > SHORTEST_DRIVE_M
    if counted.sum() < LEAST_STRIDES:
        return False
    speeds, weights = metres[counted] / seconds[counted], np.minimum(metres[counted], WILD_M)
    usual, fast = np.quantile(speeds, SHARES, weights=weights, method="inverted_cdf")
    return bool(usual <= WALK_M_S and fast <= RUN_M_S)
