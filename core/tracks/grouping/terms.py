"""The two ways to compare tracks: by their models' likelihoods, and point by point."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Protocol, Self

import numpy as np

from ...arrays import Array, Floats, Ragged
from ...errors import InputError
from ...parallel.threads import map_chunks
from ..hmm.models import HmmEngine, Models
from ..hmm.sequences import Sequences
from ..settings import Engine

# Imported on first use: each brings a heavy library with it.
_ENGINE_MODULES = {"compiled": "..hmm.compiled", "hmmlearn": "..hmm.reference"}


_TRACKS_PER_CHUNK = 64  # their distances to the others stay in the cache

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

    def take(self, rows: Array) -> Self: ...

    def distances(self, others: Self, soften: Soften) -> Array:
        """Measure from each of these tracks (a row) to each of the others (a column)."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """Sequences, each with the HMM that was fitted to it."""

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

    def take(self, rows: Array) -> Self:
        return type(self)(self.rows.take(rows), self.models.take(rows), self.own[rows], self.engine)

    def distances(self, others: Self, soften: Soften) -> Array:
        """Eq. 1 with its sign turned, per point: (log Lii - log Lij) + (log Ljj - log Lji)."""
        there = soften(self._losses_under(others.models))
        back = there if others is self else soften(others._losses_under(self.models))
        return np.asarray(np.maximum(there + back.T, 0), np.float32)

    def _losses_under(self, models: Models) -> Array:
        return self.own[:, None] - self.engine.score(self.rows, models)


@dataclass(frozen=True, eq=False)
class Points:
    """The same number of points for each track: (tracks, points, 2)."""

    points: Floats

    def take(self, rows: Array) -> Self:
        return type(self)(self.points[rows])

    def distances(self, others: Self, soften: Soften) -> Array:
        """The mean distance between corresponding points."""
        from scipy.spatial.distance import cdist

        def between(start: int, stop: int) -> Array:
            mine, theirs = self.points[start:stop].swapaxes(0, 1), others.points.swapaxes(0, 1)
            pairs = zip(mine, theirs, strict=True)
            return np.asarray(sum(soften(cdist(*pair).astype(np.float32)) for pair in pairs))

        totals = np.concatenate(map_chunks(between, len(self.points), _TRACKS_PER_CHUNK))
        return np.asarray(totals / self.points.shape[1])
