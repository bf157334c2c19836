"""The top of the panel: the choice between corridors and bus lines, and the walk."""

import dash_mantine_components as dmc
from dash import MATCH, Input, State, html
from dash.development.base_component import Component

from ...shell.wiring import clientside
from ...widgets.controls.filters import Filters
from ...widgets.widget import Part, Widget, attributes

# By `screen`, which is also the URL's `goal`.
GOALS = {"routes": "Corridors", "lines": "Bus lines"}


class GoalBar(Widget):
    """The `Filters` of the same screen must be on the page."""

    goal = Part()

    def layout(self, walk: Component) -> Component:
        goals = dmc.SegmentedControl(
            id=self.goal,
            data=[{"value": goal, "label": title} for goal, title in GOALS.items()],
            value=self.screen,
            color="indigo",
            size="xs",
            **attributes(aria_label="Goal"),
        )
        return html.Div([goals, walk], className="goal-bar")


clientside(
    "goals.open",
    Input(GoalBar(MATCH, MATCH).goal, "value"),
    State(Filters(MATCH, MATCH).value, "data"),
    State(Filters(MATCH, MATCH).dataset, "data"),
    prevent_initial_call=True,
)
