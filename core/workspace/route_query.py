"""Everything that decides a set of routes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Self

from ..options import DATASET, NAME, REVISION, WHOLE, Option, list_of, pair_of
from ..routes.filters import TripFilter
from ..routes.settings import RouteSettings
from .params import Params, read_params, write_params

if TYPE_CHECKING:  # `pathlens --help` loads this module, and must not load NumPy
    from ..routes.solution import Path

_PLACE_AND_NAME = pair_of(str, ":", "PLACE:NAME", "0:Airport bus")


@dataclass(frozen=True)
class RouteQuery:
    dataset: Annotated[str, DATASET]
    k: Annotated[int, Option("k", WHOLE, "How many routes.")] = 10
    capacity: Annotated[
        int | None, Option("capacity", WHOLE, "In place of -k: the most trips a route may carry.")
    ] = None
    filter: TripFilter = field(default_factory=TripFilter)
    settings: RouteSettings = field(default_factory=RouteSettings)
    revision: Annotated[int | None, REVISION] = None
    updated_from: Annotated[
        int | None, Option("updated-from", WHOLE, "Continue from the routes of revision N.")
    ] = None
    # The rest decide only what the routes are called. Pinning sets the first two.
    pin_names: Annotated[
        tuple[tuple[str, str], ...], Option("pin-name", _PLACE_AND_NAME, "", many=True)
    ] = ()
    numbers: Annotated[tuple[int, ...], Option("numbers", list_of(int, "3,1,2"), "")] = ()
    run: Annotated[str | None, Option("run", NAME, "Name the routes as this saved run does.")] = (
        None
    )

    @classmethod
    def from_params(cls, params: Iterable[tuple[str, str]]) -> Self:
        return cls(**read_params(cls, [("dataset", ""), *params]))

    def to_params(self) -> Params:
        """What differs from the defaults, and always the dataset and k or capacity."""
        return write_params(self, RouteQuery("", k=self.k if self.capacity else -1))

    @property
    def pins(self) -> dict["Path", str]:
        """Each pinned path, with the name that its line had in a file, if it had one."""
        names = dict(self.pin_names)
        return {path: names.get(str(place), "") for place, path in enumerate(self.settings.pinned)}

    @property
    def line_names(self) -> dict["Path", str]:
        return {path: name for path, name in self.pins.items() if name}

    def with_pins(self, pins: Mapping["Path", str]) -> Self:
        """With these pins in place of its own, and the routes numbered afresh."""
        names = tuple((str(place), name) for place, name in enumerate(pins.values()) if name)
        settings = replace(self.settings, pinned=tuple(pins))
        return replace(self, settings=settings, pin_names=names, numbers=())
