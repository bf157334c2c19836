"""Named zones and lines in the scene, by which tracks enter and leave it."""

import re
from dataclasses import dataclass

import numpy as np

from ...errors import InputError

# What stands between the two names in the label of a movement.
TO = " to "
_MOVEMENT = re.compile(rf"(?:\((.*? to\b.*?)\)|(.+?)){TO}(?:\((.* to\b.*)\)|(.+))")


@dataclass(frozen=True)
class Gate:
    """In the tracks' own units. Gates with one name act as one."""

    name: str
    points: tuple[tuple[float, float], ...]
    is_zone: bool = True  # a polygon; otherwise a line to cross

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise InputError("A gate needs a name.")
        points = tuple((float(x), float(y)) for x, y in self.points)
        if len(set(points)) < (3 if self.is_zone else 2) or not np.isfinite(points).all():
            shape = "three corners" if self.is_zone else "two ends"
            raise InputError(f'The gate "{self.name}" needs at least {shape}, each with x and y.')
        object.__setattr__(self, "points", points)


def label_of(origin: str, destination: str) -> str:
    """A name that has a "to" of its own is put in brackets: "(ramp to A1) to north"."""
    return TO.join(f"({name})" if TO in f"{name} " else name for name in (origin, destination))


def ends_of(label: str) -> tuple[str, str] | None:
    """The origin and the destination in a label such as "north to east"."""
    found = _MOVEMENT.fullmatch(label)
    return (found[1] or found[2], found[3] or found[4]) if found else None
