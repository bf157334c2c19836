"""A baseline's routes, before they are scored on all the trips."""

from dataclasses import dataclass

from ..solution import Iteration, Path

Arrows = tuple[tuple[float, float, float, float], ...]  # as in `Route.arrows`


@dataclass(frozen=True)
class BaselineRoutes:
    paths: tuple[Path, ...]
    history: tuple[Iteration, ...]  # in the unit of the method's own objective
    sample_size: int  # the trips that the method looked at
    arrows: tuple[Arrows, ...] = ()  # for each path, or for none
