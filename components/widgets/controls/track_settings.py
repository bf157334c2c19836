"""The choices of the HMM paper. Few analysts need them, so a screen keeps them folded."""

from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ....core.tracks.settings import TrackSettings
from ....core.workspace.params import Params
from ....core.workspace.track_query import TrackQuery
from ...shell.wiring import callback
from ..widget import Part, Widget
from .fields import Number, field, number, number_input
from .option_fields import entered_values, field_grid, labelled_options, option_field

OPTIONS = labelled_options(TrackSettings)
WEIGHTS = ("Position", "Speed", "Heading", "Ends")


class TrackAdvanced(Widget):
    value = Part()  # `data`: `TrackQuery` params for the settings
    seed = Part()

    def layout(self, settings: TrackSettings) -> Component:
        options = [
            option_field(self.id(name), option, getattr(settings, name))
            for name, option in OPTIONS.items()
        ]
        weights = [
            number_input(self.id(name), name, weight, placeholder="0")
            for name, weight in zip(WEIGHTS, settings.weights, strict=True)
        ]
        fields = [
            field_grid(options),
            field("Weights", dmc.SimpleGrid(weights, cols=4, spacing="xs")),
            dcc.Store(self.seed, data=settings.seed),
            dcc.Store(self.value, data=_as_params(settings)),
        ]
        return html.Div(fields, className="fields")


def _as_params(settings: TrackSettings) -> Params:
    return TrackQuery("", settings=settings).to_params()


_any = TrackAdvanced(MATCH, MATCH)


@callback(
    Output(_any.value, "data"),
    inputs={
        "shown": {name: Input(_any.id(name), "value") for name in OPTIONS},
        "weights": [Input(_any.id(name), "value") for name in WEIGHTS],
        "seed": State(_any.seed, "data"),
    },
    prevent_initial_call=True,
)
def collect(shown: dict[str, Any], weights: list[Number], seed: int) -> Params:
    position, speed, heading, ends = (number(weight) or 0 for weight in weights)
    chosen = entered_values(OPTIONS, shown)
    return _as_params(TrackSettings(**chosen, weights=(position, speed, heading, ends), seed=seed))
