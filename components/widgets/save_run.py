"""The button and form that keep a run under a name."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State
from dash.development.base_component import Component

from ...core.workspace.store.runs import Run
from ..shell.messages import notify
from ..shell.wiring import callback
from .icons import icon
from .widget import STAYS_MOUNTED, Part, Widget


class SaveRun(Widget):
    popover = Part()
    name = Part()
    button = Part()

    def saves_with(self, save: Callable[[str, Any], Run], shown: str) -> None:
        """`save` gets the name, which may be empty, and the data of the store `shown`."""

        @callback(
            Output(self.popover, "opened"),
            Output(self.name, "value"),
            Input(self.button, "n_clicks"),
            Input(self.name, "n_submit"),
            State(self.name, "value"),
            State(shown, "data"),
            prevent_initial_call=True,
        )
        def submit(_clicks: int, _submits: int, name: str, data: object) -> tuple[bool, str]:
            notify(f"Saved “{save(name.strip(), data).name}”. It is listed under Runs.")
            return False, ""

    def layout(self) -> Component:
        target = dmc.Button("Save run", leftSection=icon("save"), variant="default", size="xs")
        name = dmc.TextInput(
            id=self.name,
            label="Name of the run",
            placeholder="Optional",
            value="",
            debounce=True,  # else Enter is told before the last letters are
            flex=1,
            size="xs",
        )
        form = dmc.Group(
            [name, dmc.Button("Save", id=self.button, size="xs")], align="end", gap="xs"
        )
        popover: Component = dmc.Popover(
            [dmc.PopoverTarget(target), dmc.PopoverDropdown(form, className="needs-result")],
            id=self.popover,
            position="bottom-end",
            width=320,
            trapFocus=True,
            returnFocus=True,
            **STAYS_MOUNTED,  # mounted anew, the field would count its Enters from 0 again
        )
        return popover
