"""What a method hands back, before its routes are scored on all trips."""

from dataclasses import dataclass

from ...errors import InputError
from ..kpaths.lloyd import Path
from ..solution import Iteration

Arrows = tuple[tuple[float, float, float, float], ...]  # as in `Route.arrows`


class TooFewRoutesError(InputError):
    """The method has fewer than k routes to give, so a sweep over k ends here."""


@dataclass(frozen=True)
class Found:
    paths: tuple[Path, ...]
    history: tuple[Iteration, ...]  # in the unit of the method's own objective
    sample_size: int  # the trips that the method looked at
    arrows: tuple[Arrows, ...] = ()  # for each path, or for none
