"""Small form fields that look alike everywhere."""

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ..widget import attributes

Number = float | str | None  # what a number field holds: text while it is empty or unfinished


def refusal(reason: object) -> str:
    """What a field says under a value that is not in force."""
    return f"Not used. {reason}"


def field(label: str, control: Component) -> Component:
    """A label for a control that has none of its own."""
    title = html.Div(label, className="field-label")
    return html.Div([title, control], role="group", **attributes(aria_label=label))


def number_input(
    id: object, label: str, value: Number, unit: str = "", **props: object
) -> Component:
    """A number field. It reports on Enter or blur, so no half-typed number starts a run."""
    props = {"placeholder": "Any", "allowNegative": False, "hideControls": True, **props}
    control: Component = dmc.NumberInput(
        id=id,
        label=label,
        value="" if value is None else value,
        suffix=unit,
        debounce=True,
        size="xs",
        **props,
    )
    return control


def number(value: Number) -> float | None:
    try:
        return float("" if value is None else value)
    except ValueError:
        return None


def in_metres(km: Number) -> float | None:
    return None if (amount := number(km)) is None else round(amount * 1000, 3)


def in_km(metres: float | None) -> float | None:
    return None if metres is None else metres / 1000
