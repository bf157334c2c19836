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

CHOICES = {
    "preset": {"default": "Default", "published": "As published"},
    "engine": {"compiled": "Compiled", "hmmlearn": "hmmlearn (very slow)"},
    "distance": {
        "com": "HMMs, starts and ends (dist_Com)",
        "hmm": "HMMs of position, speed, heading (dist_HMM)",
        "t": "HMM of position (dist_T)",
        "euclid": "Point by point (dist_euclid)",
    },
}
WEIGHTS = ("Position", "Speed", "Heading", "Ends")


class TrackAdvanced(Widget):
    value = Part()  # `data`: `TrackQuery` params for the settings
    seed = Part()

    def layout(self, settings: TrackSettings) -> Component:
        preset, engine, distance = (self._choice(name, getattr(settings, name)) for name in CHOICES)
        weights = [
            number_input(self.id(name), name, weight, placeholder="0")
            for name, weight in zip(WEIGHTS, settings.weights, strict=True)
        ]
        fields = [
            dmc.SimpleGrid([preset, engine], cols=2, spacing="xs"),
            distance,
            field("Weights", dmc.SimpleGrid(weights, cols=4, spacing="xs")),
            dcc.Store(self.seed, data=settings.seed),
            dcc.Store(self.value, data=_as_params(settings)),
        ]
        return html.Div(fields, className="fields")

    def _choice(self, name: str, chosen: str) -> Component:
        select: Component = dmc.Select(
            id=self.id(name),
            label=name.title(),
            data=[{"value": value, "label": title} for value, title in CHOICES[name].items()],
            value=chosen,
            allowDeselect=False,
            size="xs",
        )
        return select


def _as_params(settings: TrackSettings) -> Params:
    return TrackQuery("", settings=settings).to_params()


_any = TrackAdvanced(MATCH, MATCH)


@callback(
    Output(_any.value, "data"),
    inputs={
        "choices": {name: Input(_any.id(name), "value") for name in CHOICES},
        "weights": [Input(_any.id(name), "value") for name in WEIGHTS],
        "seed": State(_any.seed, "data"),
    },
    prevent_initial_call=True,
)
def collect(choices: dict[str, Any], weights: list[Number], seed: int) -> Params:
    position, speed, heading, ends = (number(weight) or 0 for weight in weights)
    return _as_params(TrackSettings(**choices, weights=(position, speed, heading, ends), seed=seed))
