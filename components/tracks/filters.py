"""Which tracks are shown: by object class, time and recording."""

import math
from dataclasses import dataclass, replace
from typing import Self

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component
from werkzeug.datastructures import MultiDict

from ...core.arrays import Bools
from ...core.errors import InputError, MissingTimingError
from ...core.tracks.classes import classes_of
from ...core.tracks.counts import TrackFilter
from ...core.workspace.params import Params
from ..shell.wiring import callback, workspace
from ..shell.wording import for_screen
from .parts import time_text
from .state import DATASET, FILTER, TIMED

CLASSES, RECORDING = "tracks-filter-classes", "tracks-filter-recording"
SINCE, UNTIL, NOTE = "tracks-filter-since", "tracks-filter-until", "tracks-filter-note"
TIME_HINT = "Write 2024-05-01 08:00, or 08:00 for that time on the first day."


@dataclass(frozen=True)
class Filter:
    classes: tuple[str, ...] = ()
    since: str = ""
    until: str = ""
    recording: str = ""  # its number, from 1

    @classmethod
    def from_params(cls, params: Params) -> Self:
        given = MultiDict([(name, text) for name, text in params])
        texts = (given.get(name, "") for name in ("from", "until", "recording"))
        return cls(tuple(given.getlist("class")), *texts)

    def to_params(self) -> Params:
        texts = [("from", self.since), ("until", self.until), ("recording", self.recording)]
        return [*(("class", name) for name in self.classes), *(pair for pair in texts if pair[1])]

    def by_class_and_time(self, dataset: str) -> TrackFilter:
        return workspace().labelling.track_filter(dataset, self.classes, self.since, self.until)

    def keeps(self, dataset: str) -> Bools:
        tracks = workspace().tracks.tracks(dataset)
        kept = self.by_class_and_time(dataset).keeps(tracks)
        if self.recording.isdecimal():
            kept &= tracks.recording_of == int(self.recording) - 1
        return kept

    def note(self, dataset: str) -> Component | None:
        """The filter in words, for a headline."""
        recordings = workspace().tracks.tracks(dataset).all_recordings
        zone = workspace().datasets.get(dataset).time_zone
        bounds = zip(("from", "until"), self.by_class_and_time(dataset).window, strict=True)
        phrases = [
            *(one.name for n, one in enumerate(recordings, 1) if str(n) == self.recording),
            " or ".join(self.classes),
            *(f"{word} {time_text(time, zone)}" for word, time in bounds if math.isfinite(time)),
        ]
        text = ", ".join(filter(None, phrases))
        return html.P(f"Filter: {text}", className="headline-filter") if text else None


def layout(dataset: str, params: Params, *, by_recording: bool = True) -> Component:
    """A class or a recording that the dataset lacks is left out of the filter."""
    tracks, asked = workspace().tracks.tracks(dataset), Filter.from_params(params)
    classes = sorted(set(classes_of(tracks)))
    names = {str(n): one.name for n, one in enumerate(tracks.all_recordings, 1) if by_recording}
    recording = str(len(names)) if asked.recording == "last" else asked.recording
    asked = replace(
        asked,
        classes=tuple(name for name in asked.classes if name in classes),
        recording=recording if recording in names else "",
    )
    usable, error = _usable(dataset, asked)
    looks = {"placeholder": "Any", "debounce": True, "size": "xs"}
    times = [
        dmc.TextInput(id=id, label=label, value=text, error=bool(error and text), **looks)
        for id, label, text in ((SINCE, "From", asked.since), (UNTIL, "Until", asked.until))
    ]
    fields = [
        dmc.Select(
            id=RECORDING,
            label="Recording",
            data=[{"value": number, "label": name} for number, name in names.items()],
            value=asked.recording or None,
            placeholder="All",
            size="xs",
            clearable=True,
            clearButtonProps={"aria-label": "All recordings"},
            display="block" if len(names) > 1 else "none",
        ),
        dmc.MultiSelect(
            id=CLASSES,
            label="Class",
            data=classes,
            value=list(asked.classes),
            placeholder="Any",
            size="xs",
            display="block" if len(classes) > 1 else "none",
        ),
        html.Div([dmc.Group(times, grow=True, gap="xs"), html.Div(_note(error), id=NOTE)]),
        dcc.Store(FILTER, data=usable.to_params()),
    ]
    return html.Div(fields, className="fields")


def _usable(dataset: str, asked: Filter) -> tuple[Filter, str | None]:
    """The filter without its times if they are refused, and why they are."""
    try:
        asked.by_class_and_time(dataset)
    except MissingTimingError:
        reason = "Times need each recording's frame rate and start. Give them under Counts."
    except InputError as error:
        reason = for_screen(error)
    else:
        return asked, None
    return replace(asked, since="", until=""), f"{reason} All times are shown."


def _note(error: str | None) -> Component:
    if error:
        return html.P(error, className="hint refusal", role="alert")
    return html.P(TIME_HINT, className="hint")


@callback(
    Output(FILTER, "data"),
    Output(SINCE, "error"),
    Output(UNTIL, "error"),
    Output(NOTE, "children"),
    Input(CLASSES, "value"),
    Input(SINCE, "value"),
    Input(UNTIL, "value"),
    Input(RECORDING, "value"),
    Input(TIMED, "data"),
    State(DATASET, "data"),
    State(FILTER, "data"),
    prevent_initial_call=True,
)
def choose(
    classes: list[str],
    since: str,
    until: str,
    recording: str | None,
    _timed: str | None,
    dataset: str,
    before: Params,
) -> tuple[object, ...]:
    asked = Filter(tuple(classes), since.strip(), until.strip(), recording or "")
    usable, error = _usable(dataset, asked)
    params = no_update if usable == Filter.from_params(before) else usable.to_params()
    return params, bool(error and asked.since), bool(error and asked.until), _note(error)
