"""The CPU time that hmmlearn would take for the models of a whole grid.

The grid runs on the compiled engine. hmmlearn repeats an even sample of each fit and of each table
of scores, and its time is scaled up by the sample's share. The rest of the grid costs it nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from unittest.mock import patch

import numpy as np
from hmmlearn import _hmmc
from threadpoolctl import threadpool_limits

from pathlens.core.arrays import Array, Ragged
from pathlens.core.tracks.hmm import compiled, reference
from pathlens.core.tracks.hmm.models import Models

from ..measuring import cpu_timed

_FITS, _MODELS = 20, 2  # in a sample; each model scores every sequence


@dataclass
class Seconds:
    fitting: float = 0
    public_scoring: float = 0  # `GaussianHMM.score`, which checks its input for each pair
    direct_scoring: float = 0  # its private forward pass, with all densities in one call


def hmmlearn_seconds(work: Callable[[], object]) -> Seconds:
    seconds = Seconds()

    def fit(sequences: Ragged, floor: float) -> Models:
        some = sequences.take(_spread(len(sequences), _FITS))
        seconds.fitting += cpu_timed(lambda: reference.fit(some, floor))[1] * len(sequences) / _FITS
        return compiled.fit(sequences, floor)

    def score(sequences: Ragged, models: Models) -> Array:
        some, times = models.take(_spread(len(models), _MODELS)), len(models) / _MODELS
        public, public_s = cpu_timed(lambda: reference.score(sequences, some))
        direct, direct_s = cpu_timed(lambda: _score_directly(sequences, some))
        np.testing.assert_allclose(direct, public)
        seconds.public_scoring += public_s * times
        seconds.direct_scoring += direct_s * times
        return compiled.score(sequences, models)

    engine = replace(compiled.ENGINE, fit=fit, score=score)
    # The threads of BLAS only spin on matrices so small, which would count against hmmlearn.
    with threadpool_limits(1), patch.object(compiled, "ENGINE", engine):
        work()
    return seconds


def _spread(size: int, count: int) -> Array:
    return np.linspace(0, size - 1, count).astype(int)


def _score_directly(sequences: Ragged, models: Models) -> Array:
    columns = []
    for column in range(len(models)):
        model = reference.as_hmmlearn(models, column)
        densities = Ragged(sequences.starts, model._compute_log_likelihood(sequences.values))
        starts, moves = model.startprob_, model.transmat_
        columns.append([_hmmc.forward_log(starts, moves, each)[0] for each in densities])
    return np.transpose(columns) / sequences.sizes[:, None]
