"""The reference engine: the same models, fitted and scored by hmmlearn."""

import logging

import numpy as np
from hmmlearn.hmm import GaussianHMM

from ...arrays import Array, Floats, Ragged
from ...progress import report
from .models import ANCHOR, ROUNDS, STATES, HmmEngine, Models, first_guess

# It warns of every sequence with fewer values than its model has parameters. The priors and the
# variance floor keep those models sound.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


def fit(sequences: Ragged, floor: float) -> Models:
    models = first_guess(sequences, floor)
    for row, sequence in enumerate(sequences):
        report("Fitting models with hmmlearn", row, len(sequences))
        model = as_hmmlearn(models, row)
        # hmmlearn applies its own floor only at the start, so each round is a fit of its own.
        for _ in range(ROUNDS):
            model.fit(sequence)
            model.covars_ = model.covars_ + floor * np.eye(2)
        models.means[row] = model.means_
        models.covariances[row] = model.covars_
        models.stays[row] = model.transmat_.diagonal()
    return models


def score_own(sequences: Ragged, models: Models) -> Floats:
    each = np.arange(len(sequences))
    return score_pairs(sequences, models, each, each)


def score(sequences: Ragged, models: Models) -> Floats:
    scores = np.empty((len(sequences), len(models)))
    for column in range(len(models)):
        report("Scoring models with hmmlearn", column, len(models))
        model = as_hmmlearn(models, column)
        scores[:, column] = [model.score(sequence) / len(sequence) for sequence in sequences]
    return scores


def score_pairs(sequences: Ragged, models: Models, rows: Array, columns: Array) -> Floats:
    built = {column: as_hmmlearn(models, column) for column in set(columns)}
    totals = [built[j].score(sequences[i]) for i, j in zip(rows, columns, strict=True)]
    return np.asarray(totals / sequences.sizes[rows])


ENGINE = HmmEngine(fit, score_own, score, score_pairs)


def as_hmmlearn(models: Models, row: int) -> GaussianHMM:
    model = GaussianHMM(
        STATES,
        covariance_type="full",
        n_iter=1,
        params="tmc",
        init_params="",
        transmat_prior=2.0,
        means_prior=models.means[row].copy(),
        means_weight=ANCHOR,
        covars_prior=0.0,
        covars_weight=2 + ANCHOR,
    )
    model.n_features = 2
    model.startprob_ = np.eye(STATES)[0]
    model.transmat_ = np.diag(models.stays[row]) + np.diag(1 - models.stays[row, :-1], 1)
    model.means_ = models.means[row]
    model.covars_ = models.covariances[row]
    return model
