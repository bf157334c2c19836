"""What a guided step is, and the pieces that the steps share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from dash import html
from dash.development.base_component import Component

from ....core.errors import MissingTimingError
from ....core.tracks.classes import ANY_CLASS, classes_of
from ....core.tracks.counts import Timeline
from ....core.tracks.labelling.gates import Gate
from ....core.tracks.labelling.labels import TrackLabels
from ....core.workspace.labelling import LabellingService
from ....core.workspace.params import Params
from ....core.workspace.store.labels import Labels
from ...shell.wiring import workspace
from ..labelling import key_frames
from ..parts import KNOWN, badge, kinds_of, time_text


@dataclass
class Place:
    """Where the user is in a step. The browser holds it, and an action changes it."""

    case: str = ""  # what the prompt is about
    position: int = 0  # of that in a list
    kind: str = ""  # of the cases that are listed
    skipped: list[str] = field(default_factory=list)  # track ids


@dataclass
class Asked:
    dataset: str
    author: str
    place: Place
    filter: Params = field(default_factory=list)
    value: str = ""  # a label, or what was clicked
    gates: list[Gate] = field(default_factory=list)  # in the sketch's units
    agreed: int | None = None  # from a `Question`

    @property
    def labels(self) -> Labels:
        return workspace().tracks.labels(self.dataset)


@dataclass(frozen=True)
class Shown:
    headline: Sequence[Component | None]
    listing: Sequence[Component | None]
    prompt: Sequence[Component | None]  # under the scene
    buttons: Sequence[Component | None]
    labels: TrackLabels  # they colour the scene
    focus: Sequence[int] = ()  # tracks that are drawn boldly
    peers: Sequence[int] = ()  # tracks that are picked out behind those
    names: Sequence[str] = ()  # labels to offer, the likeliest first
    gates: Sequence[Gate] = ()  # in the sketch's units


Action = Callable[[Asked], str | None]  # gives a note on what it did


@dataclass(frozen=True)
class Step:
    name: str
    onward: str  # the step after it
    prepare: Callable[[LabellingService, str], object]  # the slow work, for a background job
    actions: Mapping[str, Action]
    show: Callable[[Asked], Shown]
    takes_labels: bool = True
    takes_filter: bool = False


def prompt(
    title: str, *words: Component | str | None, picture: Component | None = None
) -> list[Component | None]:
    return [html.Div([html.H3(title), html.P(list(words))]), picture]


def close_ups(dataset: str, track: int) -> Component | None:
    folder = key_frames.folder(workspace().datasets.get(dataset))
    return html.Img(src=f"{folder}/{track}.jpg", alt="") if folder else None


def track_name(dataset: str, track: int) -> str:
    """Such as "Track 12 · car · 08:15:03", as far as those are known."""
    tracks, zone = workspace().tracks.tracks(dataset), workspace().datasets.get(dataset).time_zone
    parts = [f"Track {tracks.ids[track]}"]
    if (name := classes_of(tracks.take(np.array([track])))[0]) != ANY_CLASS:
        parts.append(name)
    with suppress(MissingTimingError):
        parts.append(time_text(Timeline.of(tracks).times[track], zone))
    return " · ".join(parts)


def label_words(labels: TrackLabels, track: int) -> list[Component | str]:
    """A track's label, and where it comes from."""
    label, kind = labels.labels[track], kinds_of(labels)[track]
    if label is None or kind is None:
        return []
    if kind in KNOWN:
        return ["Its label is ", badge(label, kind), ". "]
    return ["Suggested: ", badge(label, kind), f" with {labels.confidence[track]:.0%} confidence. "]


def tracks_labelled(labels: TrackLabels, label: str | None) -> list[int]:
    """Those that are known to have this label."""
    pairs = enumerate(zip(labels.labels, labels.is_suggested.tolist(), strict=True))
    return [track for track, (own, is_guess) in pairs if own and own == label and not is_guess]
