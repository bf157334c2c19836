"""A screen's main button, which opens a menu of things to do with its result."""

from collections.abc import Sequence

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from .icons import icon
from .widget import STAYS_MOUNTED


def menu(symbol: str, label: str | Component, items: Sequence[Component]) -> Component:
    # Mantine gives the menu's roles to the box around its target, so that box is the button.
    box = {"component": "button", "className": "menu-button mantine-focus-auto"}
    target = dmc.MenuTarget(html.Span([icon(symbol), label]), boxWrapperProps=box)
    opened: Component = dmc.Menu(
        [target, dmc.MenuDropdown(list(items), className="needs-result")],
        position="bottom-end",
        width=250,
        returnFocus=True,
        **STAYS_MOUNTED,
    )
    return opened
