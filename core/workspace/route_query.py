"""Everything that decides a set of routes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Self

from ..options import DATASET, WHOLE, Option
from ..routes.filters import TripFilter
from ..routes.settings import RouteSettings
from .params import Params, read_params, write_params


@dataclass(frozen=True)
class RouteQuery:
    dataset: Annotated[str, DATASET]
    k: Annotated[int, Option("k", WHOLE, "How many routes.")] = 10
    capacity: Annotated[
        int | None, Option("capacity", WHOLE, "In place of -k: the most trips a route may carry.")
    ] = None
    filter: TripFilter = field(default_factory=TripFilter)
    settings: RouteSettings = field(default_factory=RouteSettings)
    revision: Annotated[
        int | None, Option("revision", WHOLE, "The dataset as it was after N imports.")
    ] = None
    updated_from: Annotated[
        int | None, Option("updated-from", WHOLE, "Continue from the routes of revision N.")
    ] = None

    @classmethod
    def from_params(cls, params: Iterable[tuple[str, str]]) -> Self:
        return cls(**read_params(cls, [("dataset", ""), *params]))

    def to_params(self) -> Params:
        """What differs from the defaults, and always the dataset and k or capacity."""
        return write_params(self, RouteQuery("", k=self.k if self.capacity else -1))
