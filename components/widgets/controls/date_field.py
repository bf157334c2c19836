"""A day, typed or picked. Mantine's own field erases or corrects what it cannot use."""

import re
from contextlib import suppress
from datetime import date

import dash_mantine_components as dmc
from dash import Input, State
from dash.development.base_component import Component

from ....core.errors import InputError
from ...shell.wiring import clientside
from ..icons import icon_button
from ..widget import Id


def date_input(id: Id, label: str, day: date | None) -> Component:
    button = icon_button("calendar", "Calendar", id=_button_of(id), size=24)
    control: Component = dmc.TextInput(
        id=id,
        label=label,
        value=day.isoformat() if day else "",
        placeholder="Any (YYYY-MM-DD)",
        rightSection=button,
        rightSectionPointerEvents="all",
        debounce=True,
        size="xs",
    )
    return control


def offer_calendar(id: Id, days: State) -> None:
    """Declare what the field's button does. `days` holds the first and last day to offer."""
    clientside(
        "dates.pick",
        Input(_button_of(id), "n_clicks"),
        State(id, "id"),
        State(id, "value"),
        days,
        prevent_initial_call=True,
    )


def typed_day(text: str) -> date | None:
    """The year must come first, since 03/04/2024 means different days in different countries."""
    if not (text := text.strip()):
        return None
    if not (parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text)):
        raise InputError("Write the year first: YYYY-MM-DD.")
    with suppress(ValueError):
        return date(*map(int, parts.groups()))
    raise InputError("There is no such day.")


def _button_of(id: Id) -> Id:
    return {**id, "part": f"{id['part']}-calendar"}
