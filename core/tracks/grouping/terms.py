"""The two ways to compare tracks: by their models' likelihoods, and point by point."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Protocol, Self

import numpy as np

from ...arrays import Array, Floats, Ragged
from ...errors import InputError
from ..hmm.models import HmmEngine, Models
from ..hmm.sequences import Sequences
from ..settings import Engine
from .squares import filled_by_rows

# Imported on first use: each brings a heavy library with it.
_ENGINE_MODULES = {"compiled": "..hmm.compiled", "hmmlearn": "..hmm.reference"}

# Applied to each part of a term before the parts are added.
Soften = Callable[[Array], Array]


def _load(engine: Engine) -> HmmEngine:
    if engine == "hmmlearn" and not find_spec("hmmlearn"):
        raise InputError(
            "hmmlearn is not installed, as it has no wheels for this Python. Use the compiled "
            "engine, or run pip install hmmlearn, which needs a C++ compiler."
        )
    chosen: HmmEngine = import_module(_ENGINE_MODULES[engine], __package__).ENGINE
    return chosen


class TermFeatures(Protocol):
    """What one term of the distance knows about each of some tracks."""

    def square(self, soften: Soften) -> Array:
        """Measure from each of these tracks to each other."""

    def to_listed(self, others: Self, shortlists: Array, soften: Soften) -> Array:
        """Measure from each of these tracks to those of `others` in its row of `shortlists`."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """Sequences, each with the HMM that was fitted to it.

    Their distance is Eq. 1 with its sign turned, per point:
    (log Lii - log Lij) + (log Ljj - log Lji).
    """

    rows: Ragged
    models: Models
    own: Array  # log Lii
    engine: HmmEngine

    @classmethod
    def of(cls, sequences: Sequences, engine: Engine) -> Self:
        chosen = _load(engine)
        models = chosen.fit(sequences.rows, sequences.floor)
        own = chosen.score_own(sequences.rows, models).astype(np.float32)
        return cls(sequences.rows, models, own, chosen)

    def square(self, soften: Soften) -> Array:
        scores = self.engine.score(self.rows, self.models)
        losses = filled_by_rows(scores, lambda rows: soften(self.own[rows, None] - scores[rows]))
        square = np.empty(scores.shape, np.float32)
        return filled_by_rows(square, lambda rows: np.maximum(losses[rows] + losses.T[rows], 0))

    def to_listed(self, others: Self, shortlists: Array, soften: Soften) -> Array:
        mine, theirs = np.arange(len(shortlists)).repeat(shortlists.shape[1]), shortlists.ravel()
        there = soften(self._losses_under(others.models, mine, theirs))
        back = soften(others._losses_under(self.models, theirs, mine))
        return np.asarray(np.maximum(there + back, 0), np.float32).reshape(shortlists.shape)

    def _losses_under(self, models: Models, rows: Array, columns: Array) -> Array:
        return np.asarray(
            self.own[rows] - self.engine.score_pairs(self.rows, models, rows, columns)
        )


@dataclass(frozen=True, eq=False)
class Points:
    """The same number of points for each track: (tracks, points, 2).

    Their distance is the mean of those between corresponding points.
    """

    points: Floats

    def square(self, soften: Soften) -> Array:
        from scipy.spatial.distance import cdist

        def between(rows: slice) -> Array:
            return self._mean((cdist(each[rows], each) for each in self._by_point), soften)

        return filled_by_rows(np.empty((len(self.points),) * 2, np.float32), between)

    def to_listed(self, others: Self, shortlists: Array, soften: Soften) -> Array:
        pairs = zip(self._by_point, others._by_point, strict=True)
        offsets = (mine[:, None] - theirs[shortlists] for mine, theirs in pairs)
        return self._mean((np.linalg.norm(each, axis=2) for each in offsets), soften)

    @property
    def _by_point(self) -> Floats:
        return self.points.swapaxes(0, 1)

    def _mean(self, distances: Iterable[Floats], soften: Soften) -> Array:
        total = sum(soften(each.astype(np.float32)) for each in distances)
        return np.asarray(total / self.points.shape[1])
