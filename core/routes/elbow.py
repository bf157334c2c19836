"""The elbow: the k at which the objective stops falling quickly."""

from collections.abc import Sequence

import numpy as np


def suggest_k(objectives: Sequence[float]) -> int:
    """The k, for objectives at k = 1, 2, …, that lies furthest below the chord of the curve.

    That is the last k whose route gains more than the average route on the curve does.
    """
    below_chord = np.linspace(objectives[0], objectives[-1], len(objectives)) - objectives
    return int(np.argmax(below_chord)) + 1
