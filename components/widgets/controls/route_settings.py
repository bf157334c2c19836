"""The choices of the k-paths paper. Few analysts need them, so a screen keeps them folded."""

from dataclasses import replace
from typing import Any

from dash import MATCH, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ....core.errors import InputError
from ....core.limits import ROUTES
from ....core.routes.baselines.method import BASELINES, is_baseline
from ....core.routes.settings import CHOICES, DEFAULT_MAX_K, RouteSettings
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ...shell.wiring import callback
from ..widget import Part, Widget
from .fields import Number, number, number_input, refusal
from .option_fields import entered_values, field_grid, labelled_options, option_field

MAX_K = "max-k"  # in the URL beside a query's own params

OPTIONS = labelled_options(RouteSettings)
LENGTHS = ("min_length_m", "max_length_m")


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
    return fixed | set(LENGTHS) if is_baseline(settings) else fixed


def as_params(settings: RouteSettings, capacity: int | None) -> Params:
    query = RouteQuery("", capacity=capacity, settings=replace(settings, pinned=()))
    return [pair for pair in query.to_params() if pair[0] not in ("dataset", "k")]


def slider_end(max_k: Number, k: int = 1) -> int:
    return int(min(max(number(max_k) or DEFAULT_MAX_K, k, 2), ROUTES.most))


_any = Advanced(MATCH, MATCH)


@callback(
    output={
        "value": Output(_any.value, "data"),
        "disabled": {name: Output(_any.id(name), "disabled") for name in OPTIONS},
        "errors": {name: Output(_any.id(name), "error") for name in (*LENGTHS, "capacity")},
    },
    inputs={
        "shown": {name: Input(_any.id(name), "value") for name in OPTIONS},
        "capacity": Input(_any.capacity, "value"),
    },
    state={"before": State(_any.value, "data")},
    prevent_initial_call=True,
)
def collect(shown: dict[str, Any], capacity: Number, before: Params) -> dict[str, object]:
    """The fields as params. One that is greyed out does not count, nor does a refused value."""
    earlier = RouteQuery.from_params(before)
    unused = _unused_by(RouteSettings(shown["method"], shown["measure"]))
    used = entered_values(OPTIONS, {name: shown[name] for name in shown if name not in unused})
    lengths = {name: used.pop(name, None) for name in LENGTHS}
    errors: dict[str, object] = dict.fromkeys((*LENGTHS, "capacity"))
    try:
        settings = RouteSettings(**used, **lengths)
    except InputError as error:
        errors |= {"min_length_m": bool(lengths["min_length_m"]), "max_length_m": refusal(error)}
        settings = RouteSettings(**used, **{one: getattr(earlier.settings, one) for one in LENGTHS})
    trips = number(capacity)
    if trips == 0:
        errors["capacity"], trips = refusal("Give 1 or more."), earlier.capacity
    params = as_params(settings, int(trips) if trips else None)
    return {
        "value": no_update if params == as_params(earlier.settings, earlier.capacity) else params,
        "disabled": {name: name in unused for name in OPTIONS},
        "errors": errors,
    }


@callback(Output(_any.max_k, "error"), Input(_any.max_k, "value"), prevent_initial_call=True)
def check_slider_end(max_k: Number) -> str | None:
    is_taken = number(max_k) in (None, slider_end(max_k))
    return None if is_taken else f"The slider ends between 2 and {ROUTES.most:,}."
