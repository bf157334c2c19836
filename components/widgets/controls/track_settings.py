"""The choices of the HMM paper. Few analysts need them, so a screen keeps them folded."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ....core.errors import InputError
from ....core.tracks.settings import TrackSettings
from ....core.workspace.params import Params
from ....core.workspace.track_query import TrackQuery
from ...shell.wiring import callback
from ..widget import Part, Widget
from .fields import Number, field, number, number_input, refusal
from .option_fields import entered_values, field_grid, labelled_options, option_field

OPTIONS = labelled_options(TrackSettings)
WEIGHTS = ("Position", "Speed", "Heading", "Ends")


class TrackAdvanced(Widget):
    value = Part()  # `data`: `TrackQuery` params for the settings
    refusal = Part()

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
            html.P(id=self.refusal, className="hint refusal", role="alert"),
            dcc.Store(self.value, data=_as_params(settings)),
        ]
        return html.Div(fields, className="fields")


def _as_params(settings: TrackSettings) -> Params:
    return TrackQuery("", settings=settings).to_params()


_any = TrackAdvanced(MATCH, MATCH)


@callback(
    output=[
        Output(_any.value, "data"),
        Output(_any.refusal, "children"),
        [Output(_any.id(name), "error") for name in WEIGHTS],
    ],
    inputs={
        "shown": {name: Input(_any.id(name), "value") for name in OPTIONS},
        "weights": [Input(_any.id(name), "value") for name in WEIGHTS],
    },
    state={"before": State(_any.value, "data")},
    prevent_initial_call=True,
)
def collect(shown: dict[str, Any], weights: list[Number], before: Params) -> tuple[object, ...]:
    """The fields as params. The default weights, which suit any distance, replace refused ones."""
    earlier = TrackQuery.from_params(before).settings
    position, speed, heading, ends = (number(weight) or 0 for weight in weights)
    settings, reason = TrackSettings(**entered_values(OPTIONS, shown), seed=earlier.seed), None
    try:
        settings = replace(settings, weights=(position, speed, heading, ends))
    except InputError:
        defaults = ", ".join(f"{weight:g}" for weight in settings.weights)
        reason = refusal(f"This distance needs a weight above 0. Until then they are {defaults}.")
    value = no_update if settings == earlier else _as_params(settings)
    return value, reason, [bool(reason)] * len(WEIGHTS)
