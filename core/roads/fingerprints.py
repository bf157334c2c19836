"""Numbers that look random but depend only on content, for choices that no order changes."""

import numpy as np

from ..arrays import Array, Floats, Longs


def fingerprints(points: Floats, per_unit: float) -> Longs:
    """A number from 0 to 2⁶³ for each row of `points`, rounded to 1 / `per_unit`."""
    whole = np.rint(np.nan_to_num(points * per_unit).clip(-1e18, 1e18)).astype(np.int64)
    mixed = np.zeros(len(points), np.uint64)
    for column in whole.view(np.uint64).T:
        mixed = _mix(mixed + column)
    return (mixed >> np.uint64(1)).astype(np.int64)


def _mix(bits: Array) -> Array:
    """SplitMix64."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))
