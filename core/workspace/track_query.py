"""Everything that decides a grouping of tracks, and its text form in URLs and commands."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from ..tracks.settings import TrackSettings
from .params import Param, Params, joined, list_of, number, read_params, write_number, write_params


@dataclass(frozen=True)
class TrackQuery:
    """With no w, or with neither alpha nor clusters, the data choose.

    With a `run`, the groups are those of that saved run, and not the cell's as it is now.
    """

    dataset: str
    w: float | None = None
    alpha: float | None = None
    clusters: int | None = None
    settings: TrackSettings = field(default_factory=TrackSettings)
    run: str | None = None

    @classmethod
    def from_params(cls, params: Iterable[tuple[str, str]]) -> Self:
        return cls(**read_params(_PARAMS, params, {"settings": TrackSettings}))

    @property
    def names_a_cell(self) -> bool:
        return (self.w, self.alpha, self.clusters, self.run) != (None, None, None, None)

    def at(self, w: float | None, alpha: float | None) -> Self:
        """Another cell of the same grid."""
        return replace(self, w=w, alpha=alpha, clusters=None, run=None)

    def to_params(self) -> Params:
        return write_params(_PARAMS, self, TrackQuery(""))


_PARAMS = {
    "dataset": Param("dataset"),
    "w": Param("w", number, write_number),
    "alpha": Param("alpha", number, write_number),
    "clusters": Param("clusters", int),
    **{name: Param(f"settings.{name}") for name in ("preset", "distance", "engine")},
    "weights": Param("settings.weights", list_of(number), joined(","), "6,2,2,2"),
    "seed": Param("settings.seed", int),
    "run": Param("run"),
}
