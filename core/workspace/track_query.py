"""Everything that decides a grouping of tracks."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

from ..options import DATASET, NAME, NUMBER, WHOLE, Option
from ..tracks.settings import TrackSettings
from .params import Params, read_params, write_params


@dataclass(frozen=True)
class TrackQuery:
    """Edits are stored under a digest of `to_params`, so the fields must keep their order."""

    dataset: Annotated[str, DATASET]
    w: Annotated[
        float | None,
        Option("w", NUMBER, "Block size, in the tracks' units [default: from the data]."),
    ] = None
    alpha: Annotated[
        float | None, Option("alpha", NUMBER, "More gives fewer groups [default: from the data].")
    ] = None
    clusters: Annotated[
        int | None, Option("clusters", WHOLE, "In place of --alpha: this many groups.")
    ] = None
    settings: TrackSettings = field(default_factory=TrackSettings)
    run: Annotated[
        str | None, Option("run", NAME, "The groups of this saved run, with its edits.")
    ] = None

    @classmethod
    def from_params(cls, params: Iterable[tuple[str, str]]) -> Self:
        return cls(**read_params(cls, [("dataset", ""), *params]))

    @property
    def names_a_cell(self) -> bool:
        return (self.w, self.alpha, self.clusters, self.run) != (None, None, None, None)

    def at(self, w: float | None, alpha: float | None) -> Self:
        """Another cell of the same grid."""
        return replace(self, w=w, alpha=alpha, clusters=None, run=None)

    def to_params(self) -> Params:
        return write_params(self, TrackQuery(""))
