"""An import that is being prepared: what its files are, and what the user has corrected."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from ...errors import InputError
from ...io.options import ReadOptions
from ...records import digest_of

Kind = Literal["trips", "network", "lines", "tracks", "picture", "video", "labels", "unused"]

NO_COLUMN = "(none)"  # as the choice for a role
_SCENE: tuple[Kind, ...] = ("picture", "video", "labels")
_NEVER_SUBJECT = ("lines", "picture", "video")
_APPENDABLE = {"trips": ("trips", "lines", "unused"), "tracks": ("tracks", *_SCENE, "unused")}


@dataclass(frozen=True)
class Entry:
    """What the user sees as one thing: a file, a Shapefile's parts, or a folder of like files."""

    name: str
    files: tuple[str, ...]
    size: int
    written: int  # tells a file from an earlier one of its name
    guess: Kind

    @property
    def choice(self) -> str:
        return f"kind.{self.name}"


@dataclass(frozen=True)
class Draft:
    """`choices` holds only what the user has said, under these keys:

    - `kind.NAME`: what an entry is.
    - `trips.ROLE`, `tracks.ROLE`, `network.ROLE`: a column; `trips.format`, `tracks.format`.
    - `crs`, `time_zone`, `date_order`, `interval`, `mode`, `two_way`: as in `ReadOptions`.
    - `roads`: the dataset whose network to use; `append`: whether to add the trips to it.
    - `camera`: the dataset to add the tracks to; `fps` and `start`: their timing.
    - `network_file`: which of several networks to use.
    """

    entries: tuple[Entry, ...] = ()
    choices: dict[str, str] = field(default_factory=dict)

    def corrected(self, choices: Mapping[str, str | None]) -> Self:
        guesses = {entry.choice: self._assumed(entry) for entry in self.entries}
        merged = {**self.choices, **choices}.items()
        return replace(self, choices={k: v for k, v in merged if v and v != guesses.get(k)})

    @property
    def version(self) -> str:
        return digest_of(self)

    def kind_of(self, entry: Entry) -> str:
        return self.choices.get(entry.choice, self._assumed(entry))

    def _assumed(self, entry: Entry) -> Kind:
        """The entry's kind while the user says nothing. An append uses only what suits it."""
        if not self.appends_to or entry.guess in _APPENDABLE[self.subject]:
            return entry.guess
        has_subject = any(other.guess == self.subject for other in self.entries)
        return "unused" if has_subject or entry.guess in _NEVER_SUBJECT else self.subject

    def holding(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.entries if self.kind_of(entry) == kind]

    def files(self, kind: Kind) -> list[str]:
        return [file for entry in self.holding(kind) for file in entry.files]

    @property
    def subject(self) -> Literal["trips", "tracks"]:
        """The kind of dataset that these files are for, even while its main file is missing."""
        if self.appends_to:
            return "trips" if "append" in self.choices else "tracks"
        is_scene = any(map(self.holding, _SCENE)) and not self.holding("network")
        return (
            "tracks"
            if self.holding("tracks") or (is_scene and not self.holding("trips"))
            else "trips"
        )

    @property
    def roads_from(self) -> str | None:
        """The id of the dataset that lends its roads. A new dataset prefers its own file."""
        borrows = self.subject == "trips" and (self.appends_to or not self.holding("network"))
        return self.choices.get("roads") if borrows else None

    @property
    def appends_to(self) -> str | None:
        return self.choices.get("roads" if "append" in self.choices else "camera")

    @property
    def name(self) -> str:
        """A name for the dataset."""
        first = next(iter(self.holding(self.subject) or self.entries), None)
        return (first and first.name.split("/")[0].split(".")[0][:100].strip("* ")) or self.subject

    @property
    def options(self) -> ReadOptions:
        columns, said = self._columns(self.subject), self.choices.get
        both = ReadOptions(format=columns.pop("format", None), columns=columns)
        if self.subject == "tracks":
            return both
        return replace(
            both,
            crs=said("crs"),
            time_zone=said("time_zone"),
            date_order=said("date_order"),
            interval=_number(said("interval")),
            network_columns=self._columns("network"),
            mode=said("mode", both.mode),
            two_way={"yes": True, "no": False}.get(said("two_way", "")),
        )

    @property
    def rate_and_start(self) -> tuple[float | None, str | None]:
        return _number(self.choices.get("fps")), self.choices.get("start")

    def check(self) -> None:
        """Refuse files that cannot make one dataset."""
        if self.roads_from and (networks := self.holding("network")):
            raise InputError(f"An append keeps the dataset's roads. Leave out {networks[0].name}.")
        strangers = ("trips", "network", "lines") if self.subject == "tracks" else _SCENE
        if odd := next((one for one in self.entries if self.kind_of(one) in strangers), None):
            other = "camera tracks" if self.subject == "tracks" else "trips on roads"
            raise InputError(
                f"{odd.name} does not go with {other}. Leave it out, or say what it is."
            )
        for kind in _SCENE:
            if len(names := [entry.name for entry in self.holding(kind)]) > 1:
                raise InputError(f"{names[0]} or {names[1]}? Leave one of them out.")
        if self.holding("lines") and not self.holding("trips"):
            raise InputError(
                "These are today's bus lines. Add trips too or, for trips that are imported "
                "already, drop the file under Bus lines on the Routes screen."
            )
        if not self.holding(self.subject):
            raise InputError(
                f"Now add the {self.subject}. If one of these files holds them, say so beside it."
            )

    def _columns(self, kind: Kind) -> dict[str, str]:
        return {
            key.removeprefix(f"{kind}."): "" if name == NO_COLUMN else name
            for key, name in self.choices.items()
            if key.startswith(f"{kind}.")
        }


def _number(text: str | None) -> float | None:
    """The text as a number, or else NaN, which the reader refuses with its own message."""
    try:
        return None if text is None else float(text.replace(",", "."))
    except ValueError:
        return math.nan
