"""Each recording's frame rate and start: as its file has them, or as the user gives them."""

import secrets
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, html, no_update, set_props
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.errors import InputError
from ...shell.wiring import callback, workspace
from ...shell.wording import for_screen
from ..state import AUTHOR, DATASET, TIMED

Row = dict[str, Any]  # of `LabellingService.recordings`


def _id(what: object, number: object) -> dict[str, object]:
    return {"timing": what, "recording": number}


def layout(dataset: str) -> Component:
    rows = workspace().labelling.recordings(dataset).to_dicts()
    recordings = workspace().tracks.tracks(dataset).all_recordings
    zone = workspace().datasets.get(dataset).time_zone
    blocks = []
    for number, (row, recording) in enumerate(zip(rows, recordings, strict=True)):
        timing = recording.timing
        rate = dmc.TextInput(
            label="Ticks a second" if timing.is_time else "Frames a second",
            disabled=bool(timing.is_time and timing.rate),
            w=112,
            **_field(rows, number, "rate"),
        )
        start = dmc.TextInput(
            label="Start",
            placeholder="YYYY-MM-DD HH:MM",
            disabled=timing.has_dates,
            flex=1,
            **_field(rows, number, "start"),
        )
        title: list[Component | str] = [
            html.Strong(row["name"]),
            f" · {counted(row['tracks'], 'track')}",
        ]
        fields = dmc.Group([rate, start], gap="xs", align="start", wrap="nowrap")
        blocks.append(html.Fieldset([html.Legend(title), fields], className="fields"))
    hint = html.P(f"The start is the time of the first frame, in {zone}.", className="hint")
    return html.Div([*blocks[::-1], hint], className="fields recordings")


def _field(rows: list[Row], number: int, what: str) -> dict[str, Any]:
    return {"id": _id(what, number), "debounce": True, "size": "xs", **_state(rows, number, what)}


def _state(rows: list[Row], number: int, what: str) -> dict[str, Any]:
    """The value in force. One recording can be counted with no start, from 00:00."""
    value = rows[number][what]
    if value is None:
        is_needed = what == "rate" or len(rows) > 1
        return {"value": "", "error": "Needed" if is_needed else None}
    return {"value": f"{value:g}" if what == "rate" else value.replace("T", " "), "error": None}


@callback(
    Output(TIMED, "data"),
    Input(_id(ALL, ALL), "value"),
    State(DATASET, "data"),
    State(AUTHOR, "data"),
    prevent_initial_call=True,
)
def give(values: list[str], dataset: str, author: str) -> object:
    """Keep every field that differs: Dash may have dropped the call for an earlier change."""
    if not values:  # the fields have left the page
        return no_update
    service = workspace().labelling
    before, refused = service.recordings(dataset).to_dicts(), []
    ids = [field["id"] for field in ctx.inputs_list[0]]
    for id, text in zip(ids, map(str.strip, values), strict=True):
        number, what = id["recording"], id["timing"]
        try:
            if text and text != _state(before, number, what)["value"]:
                given = {"rate": _rate(text)} if what == "rate" else {"start": text}
                service.set_timing(dataset, author, number, **given)
        except InputError as error:
            refused.append(id)
            set_props(id, {"error": for_screen(error)})
    after = service.recordings(dataset).to_dicts()
    for id, text in zip(ids, values, strict=True):
        state = _state(after, id["recording"], id["timing"])
        if id not in refused:
            set_props(id, state if state["value"] not in (text, "") else {"error": state["error"]})
    return secrets.token_hex(4)


def _rate(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError("Write a number, such as 25.") from None
