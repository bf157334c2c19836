"""The hidden Markov model that stands for one sequence, whichever engine fits it.

It runs left to right: it starts in the first state, and each state stays or moves to the next. A
state emits a point of the plane from a Gaussian with a full covariance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Floats, Ragged

STATES = 5
# Rounds of Baum-Welch. Started from equal stretches of the sequence, a model settles in a few.
ROUNDS = 3
# The weight, in points, that holds a state which explains nothing at its first mean.
ANCHOR = 1e-3


@dataclass(frozen=True, eq=False)
class Models:
    """A model for each of several sequences."""

    means: Floats  # (models, states, 2)
    covariances: Floats  # (models, states, 2, 2)
    stays: Floats  # (models, states): the chance of staying in the state; 1 for the last

    def __len__(self) -> int:
        return len(self.means)

    def take(self, rows: Array) -> "Models":
        return Models(self.means[rows], self.covariances[rows], self.stays[rows])


@dataclass(frozen=True)
class HmmEngine:
    # A model for each sequence, given the variance that is added to every state's.
    fit: Callable[[Ragged, float], Models]
    # log P(sequence | model) per point, for each sequence under the model of its own row.
    score_own: Callable[[Ragged, Models], Floats]
    # The same, with a row for each sequence and a column for each model.
    score: Callable[[Ragged, Models], Array]
    # The entries of `score` in these rows and columns.
    score_pairs: Callable[[Ragged, Models, Array, Array], Array]


def first_guess(sequences: Ragged, floor: float) -> Models:
    """Each state takes an equal stretch of a sequence, which has at least `STATES` points."""
    edges = sequences.starts[:-1, None] + sequences.sizes[:, None] * np.arange(STATES) // STATES
    sizes = np.diff(edges.ravel(), append=len(sequences.values))
    means = np.add.reduceat(sequences.values, edges.ravel()) / sizes[:, None]
    offsets = sequences.values - np.repeat(means, sizes, axis=0)
    scatter = np.add.reduceat(offsets[:, :, None] * offsets[:, None, :], edges.ravel())
    covariances = scatter / sizes[:, None, None] + floor * np.eye(2)
    stays = (sizes / (sizes + 1)).reshape(-1, STATES)
    stays[:, -1] = 1
    return Models(means.reshape(-1, STATES, 2), covariances.reshape(-1, STATES, 2, 2), stays)
