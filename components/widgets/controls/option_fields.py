"""Form fields made from the declarations of options."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from ....core.options import METRES, WHOLE, Option, options_of
from .fields import in_km, in_metres, number, number_input

_LONGEST_IN_ONE_COLUMN = 24  # characters of a choice's title


def labelled_options(settings: type) -> dict[str, Option]:
    """The options that get a field, by the name of their dataclass field."""
    return {name: option for name, option in options_of(settings).items() if option.label}


def option_field(id: object, option: Option, value: Any, disabled: bool = False) -> Component:
    if option.form is METRES:
        return number_input(id, option.label, in_km(value), " km", disabled=disabled)
    if not (titles := option.form.choices):
        is_whole = option.form is WHOLE
        props = {"allowDecimal": not is_whole, "disabled": disabled, "placeholder": "Default"}
        return number_input(id, option.label, value, "", **props)
    is_wide = max(map(len, titles.values())) > _LONGEST_IN_ONE_COLUMN
    select: Component = dmc.Select(
        id=id,
        label=option.label,
        data=[{"value": one, "label": title} for one, title in titles.items()],
        value=value,
        disabled=disabled,
        allowDeselect=False,
        size="xs",
        style={"gridColumn": "span 2"} if is_wide else {},
    )
    return select


def field_grid(fields: list[Component]) -> Component:
    grid: Component = dmc.SimpleGrid(
        fields, cols=2, spacing="xs", verticalSpacing=10, style={"gridAutoFlow": "dense"}
    )
    return grid


def entered_values(options: Mapping[str, Option], shown: Mapping[str, Any]) -> dict[str, Any]:
    """What the fields show, as keywords for the settings. An empty field is left out."""
    values = {name: _value_of(options[name], entry) for name, entry in shown.items()}
    return {name: value for name, value in values.items() if value is not None}


def _value_of(option: Option, entry: Any) -> Any:
    if option.form.choices:
        return entry
    amount = in_metres(entry) if option.form is METRES else number(entry)
    return int(amount) if amount is not None and option.form is WHOLE else amount
