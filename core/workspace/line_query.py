"""Everything that decides a set of bus lines."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Annotated, Self

from ..limits import LINES
from ..options import DATASET, NAME, REVISION, WHOLE, Option
from ..routes.filters import TripFilter
from ..routes.lines.settings import EDIT, BusLine, LineEdit, LineSettings, Pin
from .params import Params, read_params, write_params


@dataclass(frozen=True)
class LineQuery:
    dataset: Annotated[str, DATASET]
    k: Annotated[int, Option("k", WHOLE, "How many new lines; 0 scores today's alone.")] = 5
    filter: TripFilter = field(default_factory=TripFilter)
    settings: LineSettings = field(default_factory=LineSettings)
    # The id or name of a network that the dataset keeps. A command also takes files.
    existing: Annotated[str | None, Option("existing", NAME, "")] = None
    edits: Annotated[tuple[LineEdit, ...], Option("edit", EDIT, "", many=True)] = ()
    revision: Annotated[int | None, REVISION] = None

    @classmethod
    def from_params(cls, params: Iterable[tuple[str, str]]) -> Self:
        return cls(**read_params(cls, [("dataset", ""), *params]))

    def to_params(self) -> Params:
        """What differs from the defaults, and always the dataset and k."""
        return write_params(self, LineQuery("", k=-1))

    @property
    def pinned_numbers(self) -> list[int]:
        return [pin.number for pin in self.settings.pinned]

    @property
    def numbers(self) -> list[int]:
        """Of the pinned lines and of those that the search finds, whatever the edits."""
        return sorted(self.pinned_numbers + self.settings.free_numbers(min(self.k, LINES.most)))

    def with_line(self, number: int, line: BusLine | None) -> Self:
        """The query with a line replaced, added or, with None, removed."""
        edits = [edit for edit in self.edits if edit.number != number]
        if line or number in self.numbers:
            edits.append(LineEdit(number, line))
        return replace(self, edits=tuple(sorted(edits, key=lambda edit: edit.number)))

    def with_edits_pinned(self) -> Self:
        """The query with its edited and drawn lines pinned, so that a new search keeps them.

        Use it before changing k, the filter or a setting, any of which moves the other lines.
        """
        changed = {*self.pinned_numbers, *(edit.number for edit in self.edits)}
        pins = tuple(starmap(Pin, self.settings.numbered((), self.edits).items()))
        k = len(set(self.numbers) - changed)
        return replace(self, k=k, settings=replace(self.settings, pinned=pins), edits=())

    def with_pins(self, lines: Sequence[BusLine]) -> Self:
        """The query with more pinned lines, and with its edits pinned too if there are any."""
        query = self.with_edits_pinned() if lines and self.edits else self
        return replace(query, settings=query.settings.with_pins(lines))

    def without_pins(self, numbers: Container[int]) -> Self:
        """The query in which the search finds lines in place of these pinned or edited ones."""
        query = self.with_edits_pinned()
        kept = tuple(pin for pin in query.settings.pinned if pin.number not in numbers)
        k = query.k + len(query.settings.pinned) - len(kept)
        return replace(query, k=k, settings=replace(query.settings, pinned=kept))
