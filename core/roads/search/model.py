"""What the matcher knows of a fix, and what it costs to explain one.

Costs are negative log probabilities in the hidden Markov model of Newson and Krumm (2009). A place
on a road pays for its distance from the fix, and for the detour on the way there: road distance
less straight distance. A fleet's `Costs` make some roads and turns dearer, and a way pays for
arriving much earlier or later than is usual. Driving against a one-way rule costs a great deal.
"""

import math
from typing import Any

import numpy as np

from ...compiled import inner_kernel

Record = Any  # one item of a structured array, whose fields Numba reads as attributes
NONE = -1

OFF_ROAD = 7.0  # of each fix taken off the network
OUTLIER = 12.0  # of ignoring a fix
IGNORED_RUN_M = 100.0  # ignoring the next fix too costs OUTLIER again for each such distance
GAUSSIAN_NOISES = 2.0  # GPS errors larger than this are far commoner than a Gaussian's
# A path is made of whole edges. The part that was not driven costs half its most at this length.
OVERHANG_M = 100.0

FIX = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("noise", "f8"),  # the scale, in metres, of the distance from the road
        ("detour", "f8"),  # the scale, in metres, of the detour since the fix before
        ("step", "f8"),  # metres from the fix before
        ("reach", "f8"),  # the farthest that the vehicle can have driven since
        ("weight", "f8"),  # below 1 where fixes are so close that they share their error
        ("border", "f8"),  # the cost of leaving the network here, and of entering it
        ("u_turn", "f8"),  # the cost of having turned round since the fix before
        ("trust", "f8"),  # below 1 for a spike, which is cheaper to ignore
        ("overhang", "f8"),  # the most that the part of an edge that was not driven can cost
        ("toll", "f8"),  # what driving here from the fix before usually costs; so does not driving
        ("wait", "f8"),  # seconds since the fix before
        ("early", "f8"),  # 1 / the seconds by which a vehicle may beat the usual time; 0 if unknown
        ("late", "f8"),  # the same for taking longer
        ("timing", "f8"),  # the weight of being early or late
    ]
)


@inner_kernel
def timing_cost(late: float, fix: Record) -> float:
    """Of arriving `late` seconds after the usual time: Student's t, as a vehicle may have stood."""
    z = late * (fix.late if late > 0 else -fix.early)
    return float(fix.timing * math.log1p(z * z))


@inner_kernel
def emission_cost(distance: float, fix: Record) -> float:
    """z² / 2 for z = distance / noise (their Eq. 1), but linear far out, as GPS errors are."""
    z: float = distance / fix.noise
    slope = min(z, GAUSSIAN_NOISES)
    return slope * (z - slope / 2)


@inner_kernel
def overhang_cost(metres: float, fix: Record) -> float:
    return float(fix.overhang * metres / (metres + OVERHANG_M))


@inner_kernel
def distance_between(place: Record, fix: Record) -> float:
    return math.sqrt((place.x - fix.x) ** 2 + (place.y - fix.y) ** 2)
