"""A bus line, an edit by hand, and the rules that new lines must keep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from math import isfinite
from typing import Annotated, Self

from ...errors import InputError
from ...options import METRES, WHOLE, Option, TextForm, one_of

Path = tuple[int, ...]

DEFAULT_WALK_M = 400.0
DEFAULT_MAX_LENGTH_M = 12_000.0
DEFAULT_HEADWAY_MIN = 15.0
DEFAULT_MAX_K = 20
WALK_RANGE_M = (50, 2_000)
SHAPES = {"any": "Two-way or loop", "two-way": "Two-way", "loop": "Loop"}


@dataclass(frozen=True)
class BusLine:
    """A line that runs out and back between two termini, or one way round a loop."""

    directions: tuple[Path, ...]  # the road edges out and back, or those of the loop
    via: tuple[int, ...]  # nodes of the first direction to edit it by, from its start to its end

    @property
    def is_loop(self) -> bool:
        return len(self.directions) == 1

    @classmethod
    def from_text(cls, text: str) -> Self:
        via, *directions = (tuple(map(int, part.split("."))) for part in text.split("_"))
        return cls(tuple(directions), via)

    def to_text(self) -> str:
        """With only such characters as a link and a shell leave alone."""
        return "_".join(".".join(map(str, part)) for part in (self.via, *self.directions))


@dataclass(frozen=True)
class LineEdit:
    """The line that takes a number's place after the search, or is added under a new number."""

    number: int  # from 1
    line: BusLine | None  # None removes it

    @classmethod
    def from_text(cls, text: str) -> Self:
        number, line = text.split("-", 1)
        if int(number) < 1:
            raise ValueError(text)
        return cls(int(number), BusLine.from_text(line) if line else None)

    def to_text(self) -> str:
        return f"{self.number}-{self.line.to_text() if self.line else ''}"


@dataclass(frozen=True)
class Pin:
    """A line that the search builds around. It keeps its number, and others take the free ones."""

    number: int
    line: BusLine

    @classmethod
    def from_text(cls, text: str) -> Self:
        edit = LineEdit.from_text(text)
        if edit.line is None:
            raise ValueError(text)
        return cls(edit.number, edit.line)

    def to_text(self) -> str:
        return LineEdit(self.number, self.line).to_text()


EDIT = TextForm("EDIT", LineEdit.from_text, LineEdit.to_text, "2-1.3_4.8_9.5")
_PIN = TextForm("PIN", Pin.from_text, Pin.to_text, EDIT.example)


def check_walk(walk_m: float) -> None:
    least, most = WALK_RANGE_M
    if not least <= walk_m <= most:
        raise InputError(f"The walk must be between {least} and {most:,} m.")


@dataclass(frozen=True)
class LineSettings:
    walk_m: Annotated[
        float, Option("walk", METRES, "The longest walk to or from a line [default: 400].")
    ] = DEFAULT_WALK_M
    min_length_m: Annotated[
        float, Option("min-length", METRES, "Of a line each way, in metres.", "Shortest line")
    ] = 0.0
    max_length_m: Annotated[
        float,
        Option("max-length", METRES, "Each way, or round a loop [default: 12000].", "Longest line"),
    ] = DEFAULT_MAX_LENGTH_M
    shape: Annotated[
        str, Option("shape", one_of(SHAPES), "Of new lines [default: any].", "Shape")
    ] = "any"
    keep_out: Annotated[
        str | None,
        Option("keep-out", TextForm("AREA"), "No new line enters it: a file of polygons, or WKT."),
    ] = None
    # Lines that stay as they are; k counts the others. Users give them as shapes, with --pin.
    pinned: Annotated[tuple[Pin, ...], Option("pin-line", _PIN, "", many=True)] = ()
    seed: Annotated[int, Option("seed", WHOLE, "Decides the random choices.", "Seed")] = 0

    def __post_init__(self) -> None:
        check_walk(self.walk_m)
        if not (isfinite(self.max_length_m) and self.max_length_m > 0 and self.min_length_m >= 0):
            raise InputError("The lengths of a line must be positive numbers of metres.")
        if self.min_length_m > self.max_length_m:
            raise InputError(
                f"The least length of a line ({self.min_length_m:,.0f} m) is more than the "
                f"greatest ({self.max_length_m:,.0f} m)."
            )
        if self.shape not in SHAPES:
            raise InputError(f"Unknown shape {self.shape!r}. Choose from {', '.join(SHAPES)}.")
        if self.seed < 0:
            raise InputError("The seed cannot be negative.")
        if len({pin.number for pin in self.pinned}) < len(self.pinned):
            raise InputError("Two pinned lines have the same number.")

    @property
    def pinned_lines(self) -> tuple[BusLine, ...]:
        return tuple(pin.line for pin in self.pinned)

    def free_numbers(self, k: int) -> list[int]:
        """The first k numbers that no pinned line has: those of the lines that a search finds."""
        taken = {pin.number for pin in self.pinned}
        return list(islice((number for number in count(1) if number not in taken), max(k, 0)))

    def numbered(
        self, found: Sequence[BusLine], edits: Sequence[LineEdit] = ()
    ) -> dict[int, BusLine]:
        """The pinned lines and those that a search found by their numbers, after the edits."""
        lines: dict[int, BusLine | None] = {pin.number: pin.line for pin in self.pinned}
        lines.update(zip(self.free_numbers(len(found)), found, strict=True))
        lines.update((edit.number, edit.line) for edit in edits)
        return {number: line for number in sorted(lines) if (line := lines[number])}

    def with_pins(self, lines: Sequence[BusLine]) -> Self:
        """These settings with more pinned lines, each once, on the first free numbers."""
        pinned = {line.directions for line in self.pinned_lines}
        new = {line.directions: line for line in lines if line.directions not in pinned}
        pins = map(Pin, self.free_numbers(len(new)), new.values())
        return replace(self, pinned=tuple(sorted((*self.pinned, *pins), key=lambda p: p.number)))
