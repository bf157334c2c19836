"""dist_euclid, dist_T, dist_HMM and dist_Com (Eq. 1 to 10): weighted sums of terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from ...arrays import Array, Ragged
from ...progress import report
from ..settings import TrackSettings
from .presets import PRESET_STEPS
from .squares import filled_by_rows
from .terms import Soften, TermFeatures


@dataclass(frozen=True, eq=False)
class Term:
    """One term of the distance, among the known paths."""

    name: str
    describe: Callable[[Ragged], TermFeatures]
    soften: Soften
    features: TermFeatures

    @classmethod
    def of(cls, name: str, paths: Ragged, block: float, settings: TrackSettings) -> Self:
        report(f"Comparing tracks: {name}")
        describe = partial(_describe, name, block, settings)
        soften = PRESET_STEPS[settings.preset].recipes[name].soften
        return cls(name, describe, soften, describe(paths))

    @cached_property
    def square(self) -> Array:
        report(f"Comparing tracks: {self.name}")
        square = self.features.square(self.soften)
        np.fill_diagonal(square, 0)
        return square

    def to_known(self, paths: Ragged, shortlists: Array) -> Array:
        """Measure from each of `paths` to the known paths in its row of `shortlists`."""
        return self.describe(paths).to_listed(self.features, shortlists, self.soften)


def _describe(name: str, block: float, settings: TrackSettings, paths: Ragged) -> TermFeatures:
    return PRESET_STEPS[settings.preset].recipes[name].describe(paths, block, settings.engine)


def shared_terms(paths: Ragged, settings: TrackSettings) -> dict[str, Term]:
    """The terms that are the same for every block size."""
    recipes = PRESET_STEPS[settings.preset].recipes
    names = [name for name in settings.shares if not recipes[name].uses_blocks]
    return {name: Term.of(name, paths, 1.0, settings) for name in names}


class Metric:
    """The chosen distance among some known paths, and from other paths to them."""

    def __init__(
        self, known: Ragged, block: float, settings: TrackSettings, shared: Mapping[str, Term]
    ) -> None:
        self._terms = {
            name: shared.get(name) or Term.of(name, known, block, settings)
            for name in settings.shares
        }
        self._weights = settings.shares
        if PRESET_STEPS[settings.preset].divides_by_mean:
            for name, term in self._terms.items():
                self._weights[name] /= float(term.square.mean(dtype=np.float64)) or 1.0

    def square(self) -> Array:
        squares = {name: term.square for name, term in self._terms.items()}
        return filled_by_rows(
            np.empty_like(next(iter(squares.values()))),
            lambda rows: self._combine({name: square[rows] for name, square in squares.items()}),
        )

    def to_known(self, paths: Ragged, shortlists: Array, shared: Mapping[str, Array]) -> Array:
        """Combine `Term.to_known` over the terms. `shared` holds it for the shared terms."""
        return self._combine(
            {
                name: shared[name] if name in shared else term.to_known(paths, shortlists)
                for name, term in self._terms.items()
            }
        )

    def _combine(self, parts: Mapping[str, Array]) -> Array:
        """Add the terms with their weights (Eq. 9 and 10)."""
        return np.asarray(sum(part * self._weights[name] for name, part in parts.items()))
