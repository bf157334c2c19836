"""How much of a matched path is expected to be wrong: length missed plus length added.

The weights were fitted to the errors on simulated trips and on thinned real ones.
"""

import numpy as np

from ...arrays import Array, Floats
from .viterbi import NONE, Decoded

# Where a rival way was in fact driven, this much is wrong: of the step, and in GPS errors.
RIVAL_SHARE = 0.28
RIVAL_NOISES = 15.0
# A long step that took longer than usual may hide a detour.
LATE_SHARE_PER_KM = 0.1
LONGEST_LATE_KM = 2.0
IGNORED_SHARE = 0.45  # of the step from a matched fix to one near roads that was given none
ENDS_M = 8.0  # of each journey
CERTAIN_MARGIN = 12.0


def doubt_of_fixes(decoded: Decoded, steps: Array) -> Floats:
    """The metres expected to be wrong on the way to each fix, given its `STEP`."""
    links, fixes = decoded.links, decoded.journeys.values
    close = np.flatnonzero(links["margin"] < CERTAIN_MARGIN)
    at_fixes = np.flatnonzero(links["fix"] != NONE)
    next_fix = links["fix"][at_fixes[np.searchsorted(at_fixes, close)]]
    rivals = np.bincount(next_fix, 1 / (1 + np.exp(links["margin"][close])), len(fixes))

    is_matched = np.isfinite(steps["metres"])
    metres = np.where(is_matched, steps["metres"], 0)
    doubt: Floats = rivals * (RIVAL_SHARE * metres + RIVAL_NOISES * fixes["noise"])
    is_ignored = ~is_matched & np.roll(is_matched, 1) & (decoded.candidates.sizes > 0)
    doubt += IGNORED_SHARE * fixes["step"] * is_ignored
    doubt[decoded.journeys.starts[:-1]] += ENDS_M

    timed = np.flatnonzero(is_matched & (fixes["late"] > 0))
    late = (1 - steps["usual_s"][timed] / np.maximum(steps["seconds"][timed], 1)).clip(0)
    share = LATE_SHARE_PER_KM * np.minimum(metres[timed] / 1000, LONGEST_LATE_KM)
    doubt[timed] += late * share * metres[timed]
    return doubt
