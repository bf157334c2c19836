"""The choices of the k-paths paper. Few analysts need them, so a screen keeps them folded."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, dcc, html
from dash.development.base_component import Component

from ....core.limits import ROUTES
from ....core.routes.baselines import METHODS, is_rival
from ....core.routes.settings import CHOICES, DEFAULT_MAX_K, RouteSettings
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ...shell.wiring import callback
from ..widget import Part, Widget
from .fields import Number, in_km, in_metres, number, number_input

MAX_K = "max-k"  # in the URL beside a query's own params

LENGTHS = ("shortest", "longest")
LABELS = {
    "method": "Method",
    "measure": "Distance measure",
    "assign": "Assignment",
    "refine": "Refinement",
    "seeding": "Seeding",
}
TITLES = {
    "frequent-edges": "Frequent edges",
    "k-center": "k-center (Hausdorff)",
    "vfkm": "Vector-field k-means",
    "ebd": "EBD (shared road)",
    "lors": "LORS",
    "edr": "EDR",
    "dtw": "DTW",
    "frechet": "Discrete Fréchet",
    "hausdorff": "Hausdorff",
    "erp": "ERP",
    "index": "Inverted index",
    "plain": "Every pair",
    "bounds": "Distance bounds",
    "pivots": "Pivot table",
    "cpep": "Graph search (CPEP)",
    "scan": "Best member",
    "greedy": "Greedy",
    "random": "Random",
}


class Advanced(Widget):
    value = Part()  # `data`: `RouteQuery` params for the settings (but no pins) and capacity
    seed = Part()
    shortest = Part()
    longest = Part()
    capacity = Part()
    max_k = Part()  # `value`: where the k slider should end; read it with `slider_end`

    def layout(self, query: RouteQuery, max_k: int = DEFAULT_MAX_K) -> Component:
        settings = query.settings
        whole: dict[str, Any] = {"allowDecimal": False}
        idle = _idle_fields(settings)
        length: dict[str, Any] = {"unit": " km", "disabled": idle["shortest"]}
        fields = [
            *(self._choice(name, getattr(settings, name), idle[name]) for name in CHOICES),
            number_input(self.seed, "Seed", settings.seed, placeholder="0", **whole),
            number_input(self.shortest, "Shortest route", in_km(settings.min_length_m), **length),
            number_input(self.longest, "Longest route", in_km(settings.max_length_m), **length),
            number_input(self.capacity, "Capacity (decides k)", query.capacity, " trips", **whole),
            number_input(self.max_k, "Slider up to", max_k, " routes", placeholder="", **whole),
        ]
        store = dcc.Store(self.value, data=as_params(settings, query.capacity))
        return html.Div([dmc.SimpleGrid(fields, cols=2, spacing="xs", verticalSpacing=10), store])

    def _choice(self, name: str, chosen: str, is_idle: bool) -> Component:
        select: Component = dmc.Select(
            id=self.id(name),
            label=LABELS[name],
            data=[{"value": one, "label": TITLES.get(one, one)} for one in CHOICES[name]],
            value=chosen,
            disabled=is_idle,
            allowDeselect=False,
            size="xs",
        )
        return select


def _idle_fields(settings: RouteSettings) -> dict[str, bool]:
    """For each field that depends on the method, whether this one leaves nothing to choose."""
    takes = {**METHODS[settings.method].takes, "method": CHOICES["method"]}
    choices = {name: takes.get(name) != options for name, options in CHOICES.items()}
    return choices | dict.fromkeys(LENGTHS, is_rival(settings))


def as_params(settings: RouteSettings, capacity: int | None) -> Params:
    query = RouteQuery("", capacity=capacity, settings=replace(settings, pinned=()))
    return [pair for pair in query.to_params() if pair[0] not in ("dataset", "k")]


def slider_end(max_k: Number, k: int = 1) -> int:
    return int(min(max(number(max_k) or DEFAULT_MAX_K, k, 2), ROUTES.most))


_any = Advanced(MATCH, MATCH)


@callback(
    output=[
        Output(_any.value, "data"),
        {name: Output(_any.id(name), "disabled") for name in (*CHOICES, *LENGTHS)},
    ],
    inputs={
        "choices": {name: Input(_any.id(name), "value") for name in CHOICES},
        "seed": Input(_any.seed, "value"),
        "shortest": Input(_any.shortest, "value"),
        "longest": Input(_any.longest, "value"),
        "capacity": Input(_any.capacity, "value"),
    },
    prevent_initial_call=True,
)
def collect(
    choices: dict[str, str], seed: Number, shortest: Number, longest: Number, capacity: Number
) -> tuple[Params, dict[str, bool]]:
    """A field that is greyed out keeps its value for later, and does not count."""
    idle = _idle_fields(RouteSettings(choices["method"], choices["measure"]))
    settings = RouteSettings(
        **{name: value for name, value in choices.items() if not idle[name]},
        seed=int(number(seed) or 0),
        min_length_m=None if idle["shortest"] else in_metres(shortest),
        max_length_m=None if idle["longest"] else in_metres(longest),
        pinned=(),
    )
    return as_params(settings, int(number(capacity) or 0) or None), idle
