"""The card that floats over the map, about what is selected there."""

from dash import Input, State, html
from dash.development.base_component import Component

from ...shell.wiring import clientside
from ...widgets.icons import icon_button
from ...widgets.widget import Part, Widget


class MapCard(Widget):
    box = Part()  # `hidden`
    body = Part()  # `children`
    close = Part()

    def layout(self, hint: str, *below: Component) -> Component:
        """The `hint` shows while the card does not."""
        close = icon_button("close", "Close", id=self.close, size="sm", className="card-close")
        parts = [html.Div(id=self.body), *below, close]
        card = html.Section(parts, id=self.box, hidden=True, className="stage-card floating result")
        return html.Div([card, html.P(hint, className="stage-hint hint")])

    def closes_by_emptying(self, *stores: str | dict[str, object]) -> None:
        states = [State(store, "id") for store in stores]
        clientside("routes.clear", Input(self.close, "n_clicks"), states, prevent_initial_call=True)
