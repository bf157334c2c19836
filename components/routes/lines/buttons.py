"""Buttons that change the lines. assets/routes/lines/callbacks.js turns a click into a request."""

from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from ...widgets.icons import icon
from ...widgets.widget import attributes


def action_button(action: str, label: str, symbol: str = "", number: int = 0) -> Component:
    button: Component = dmc.Button(
        label,
        leftSection=icon(symbol, 14) if symbol else None,
        variant="default",
        size="compact-xs",
        **action_props(action, number),
    )
    return button


def action_props(action: str, number: int = 0) -> dict[str, Any]:
    return attributes(data_line_action=action, data_number=str(number))
