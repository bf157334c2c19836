"""The choices of the k-paths paper. Few analysts need them, so a screen keeps them folded."""

from dataclasses import replace
from typing import Any

from dash import MATCH, Input, Output, dcc, html
from dash.development.base_component import Component

from ....core.limits import ROUTES
from ....core.routes.baselines.method import BASELINES, is_baseline
from ....core.routes.settings import CHOICES, DEFAULT_MAX_K, RouteSettings
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ...shell.wiring import callback
from ..widget import Part, Widget
from .fields import Number, number, number_input
from .option_fields import entered_values, field_grid, labelled_options, option_field

MAX_K = "max-k"  # in the URL beside a query's own params

OPTIONS = labelled_options(RouteSettings)


class Advanced(Widget):
    value = Part()  # `data`: `RouteQuery` params for the settings (but no pins) and capacity
    capacity = Part()
    max_k = Part()  # `value`: where the k slider should end; read it with `slider_end`

    def layout(self, query: RouteQuery, max_k: int = DEFAULT_MAX_K) -> Component:
        settings, unused = query.settings, _unused_by(query.settings)
        whole: dict[str, Any] = {"allowDecimal": False}
        fields = [
            *(
                option_field(self.id(name), option, getattr(settings, name), name in unused)
                for name, option in OPTIONS.items()
            ),
            number_input(self.capacity, "Capacity (decides k)", query.capacity, " trips", **whole),
            number_input(self.max_k, "Slider up to", max_k, " routes", placeholder="", **whole),
        ]
        store = dcc.Store(self.value, data=as_params(settings, query.capacity))
        return html.Div([field_grid(fields), store])


def _unused_by(settings: RouteSettings) -> set[str]:
    """The settings that this method and measure leave no choice about."""
    takes = {**BASELINES[settings.method].takes, "method": CHOICES["method"]}
    fixed = {name for name, values in CHOICES.items() if takes.get(name) != values}
    return fixed | {"min_length_m", "max_length_m"} if is_baseline(settings) else fixed


def as_params(settings: RouteSettings, capacity: int | None) -> Params:
    query = RouteQuery("", capacity=capacity, settings=replace(settings, pinned=()))
    return [pair for pair in query.to_params() if pair[0] not in ("dataset", "k")]


def slider_end(max_k: Number, k: int = 1) -> int:
    return int(min(max(number(max_k) or DEFAULT_MAX_K, k, 2), ROUTES.most))


_any = Advanced(MATCH, MATCH)


@callback(
    output=[
        Output(_any.value, "data"),
        {name: Output(_any.id(name), "disabled") for name in OPTIONS},
    ],
    inputs={
        "shown": {name: Input(_any.id(name), "value") for name in OPTIONS},
        "capacity": Input(_any.capacity, "value"),
    },
    prevent_initial_call=True,
)
def collect(shown: dict[str, Any], capacity: Number) -> tuple[Params, dict[str, bool]]:
    """The fields as params, and which to grey out. A greyed-out field does not count."""
    unused = _unused_by(RouteSettings(shown["method"], shown["measure"]))
    used = {name: entry for name, entry in shown.items() if name not in unused}
    settings = RouteSettings(**entered_values(OPTIONS, used))
    params = as_params(settings, int(number(capacity) or 0) or None)
    return params, {name: name in unused for name in OPTIONS}
