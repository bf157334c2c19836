"""How much of a matched path is expected to be wrong: length missed plus length added.

The weights were fitted to the errors on simulated trips and on thinned real ones.
"""

import math

import numpy as np

from ...arrays import Array, Floats, Longs
from ...compiled import kernel
from .model import NONE
from .viterbi import Decoded

# Where a rival way was in fact driven, this much is wrong: of the step, and in GPS errors.
RIVAL_SHARE = 0.15
RIVAL_NOISES = 15.0
# A long step that took longer than usual may hide a detour.
LATE_SHARE_PER_KM = 0.08
LONGEST_LATE_KM = 2.0
IGNORED_SHARE = 0.45  # of the step from a matched fix to one near roads that was given none
ENDS_M = 8.0  # of each journey
CERTAIN_MARGIN = 12.0


def doubt_of_fixes(decoded: Decoded, steps: Array) -> Floats:
    """The metres expected to be wrong on the way to each fix, given its `STEP`."""
    doubt = np.zeros(len(steps))
    _doubt(decoded.links, decoded.journeys.values, decoded.candidates.starts, steps, doubt)
    doubt[decoded.journeys.starts[:-1]] += ENDS_M
    return doubt


@kernel
def _doubt(links: Array, fixes: Array, candidates: Longs, steps: Array, doubt: Floats) -> None:
    next_fix = NONE
    for index in range(len(links) - 1, -1, -1):  # first count the rivals, by their chances
        link = links[index]
        next_fix = next_fix if link.fix == NONE else link.fix
        if link.margin < CERTAIN_MARGIN:
            doubt[next_fix] += 1 / (1 + math.exp(link.margin))
    for index in range(len(fixes)):
        fix, step = fixes[index], steps[index]
        if math.isnan(step.metres):
            is_near_roads = candidates[index] < candidates[index + 1]
            if index and is_near_roads and not math.isnan(steps[index - 1].metres):
                doubt[index] = IGNORED_SHARE * fix.step
            continue
        doubt[index] *= RIVAL_SHARE * step.metres + RIVAL_NOISES * fix.noise
        if fix.late > 0:
            late = max(1 - step.usual_s / max(step.seconds, 1), 0)
            share = LATE_SHARE_PER_KM * min(step.metres / 1000, LONGEST_LATE_KM)
            doubt[index] += late * share * step.metres
