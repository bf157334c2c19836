"""Everything that decides a set of bus lines."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

from ..options import DATASET, WHOLE, Option, TextForm
from ..routes.filters import TripFilter
from ..routes.lines.settings import EDIT, BusLine, LineEdit, LineSettings
from .params import Params, read_params, write_params


@dataclass(frozen=True)
class LineQuery:
    dataset: Annotated[str, DATASET]
    k: Annotated[int, Option("k", WHOLE, "How many new lines; 0 scores today's alone.")] = 5
    filter: TripFilter = field(default_factory=TripFilter)
    settings: LineSettings = field(default_factory=LineSettings)
    # The id or name of a network that the dataset keeps. A command also takes a file.
    existing: Annotated[
        str | None,
        Option("existing", TextForm("FILE"), "Today's lines: a GTFS feed, or a file of lines."),
    ] = None
    edits: Annotated[tuple[LineEdit, ...], Option("edit", EDIT, "", many=True)] = ()
    revision: Annotated[
        int | None, Option("revision", WHOLE, "The dataset as it was after N imports.")
    ] = None

    @classmethod
    def from_params(cls, params: Iterable[tuple[str, str]]) -> Self:
        return cls(**read_params(cls, [("dataset", ""), *params]))

    def to_params(self) -> Params:
        """What differs from the defaults, and always the dataset and k."""
        return write_params(self, LineQuery("", k=-1))

    def with_line(self, number: int, line: BusLine | None) -> Self:
        """The query with a line replaced, added or, with None, removed."""
        edits = [edit for edit in self.edits if edit.number != number]
        if line or number <= len(self.settings.pinned) + self.k:
            edits.append(LineEdit(number, line))
        return replace(self, edits=tuple(sorted(edits, key=lambda edit: edit.number)))

    def with_edits_pinned(self) -> Self:
        """The query with its edited and drawn lines pinned, so that a new search keeps them.

        Use it before changing k, the filter or a setting, any of which moves the other lines.
        """
        changed = {edit.number: edit.line for edit in self.edits}
        pinned = dict(enumerate(self.settings.pinned, 1))
        searched = range(len(pinned) + 1, len(pinned) + self.k + 1)
        lines = tuple(filter(None, (pinned | changed).values()))
        k = sum(number not in changed for number in searched)
        return replace(self, k=k, settings=replace(self.settings, pinned=lines), edits=())
