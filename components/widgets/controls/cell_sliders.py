"""The sliders for the block size w and for alpha. Each moves between a list of stops."""

import dash_mantine_components as dmc
import numpy as np
from dash import MATCH, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ....core.tracks.grouping.grid import ALPHA_RANGE, ALPHAS
from ....core.workspace.track_query import TrackQuery
from ...shell.wiring import clientside, workspace
from ..glimpses import Asked, Glimpse, glimpse_source, leads
from ..widget import Id, Part, Widget

# Renard's numbers: round, and evenly spaced on a logarithmic scale.
_ROUND = (1, 1.1, 1.25, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3.2, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)


class CellSliders(Widget):
    value = Part()  # `data`: the params of the whole `TrackQuery`; it changes on release
    found = Part()  # `data`: set it to a cell's [w, alpha], for a query that left them to the data
    w = Part()
    alpha = Part()
    w_text = Part()
    alpha_text = Part()
    stops = Part()

    def layout(
        self, query: TrackQuery, asked: Id, shown: str | Id, *, hints: bool = True
    ) -> Component:
        """The scene of the same name keeps up with the thumbs.

        For that it needs the stores with the params that are `asked` for, and with those `shown`.
        """
        analysis = workspace().tracks.analysis(query)
        w = analysis.suggested_w if query.w is None else query.w
        ws, steps = sorted({*analysis.block_sizes, w}), _alpha_stops(query)
        alpha = steps[len(steps) // 2] if query.alpha is None else query.alpha
        unit = block_unit(query.dataset)
        sliders = {
            "w": ("Block size (w)", "Larger blocks overlook small differences of position.", ws, w),
            "alpha": ("Merging (α)", "Higher gives fewer, broader groups.", steps, alpha),
        }
        rows = [
            self._row(name, title, hint if hints else None, stops, chosen)
            for name, (title, hint, stops, chosen) in sliders.items()
        ]
        stores = [
            dcc.Store(self.value, data=query.to_params()),
            dcc.Store(self.stops, data={"w": ws, "alpha": steps, "unit": unit}),
            dcc.Store(self.found),
        ]
        cell = {"stops": self.stops, "found": self.found}
        props = leads(groups, asked, self.value, shown, cell=cell)
        return html.Div([*rows, *stores], className="cell-sliders", **props)

    def _row(
        self, name: str, title: str, hint: str | None, stops: list[float], chosen: float
    ) -> Component:
        slider = dmc.Slider(
            id=self.id(name),
            min=0,
            max=len(stops) - 1,
            step=1,
            value=stops.index(chosen),
            marks=[{"value": index} for index in range(len(stops))] if name == "w" else [],
            label={"function": "sliderStop", "options": {"stops": stops}},
            thumbLabel=title,
            size="sm",
            thumbSize=16,
        )
        heading = html.Div([html.Span(title), html.Output(id=self.id(f"{name}_text"))])
        return html.Div(
            [heading, slider, hint and html.P(hint, className="hint")], className="cell-slider"
        )


@glimpse_source
def groups(asked: Asked) -> Glimpse | None:
    """The groups for any alpha, at a w that is computed. They do not last: edits change them."""
    service, query = workspace().tracks, TrackQuery.from_params(asked.params)
    if query.w is None or service.analysis(query).known(query.w) is None:
        return None
    cell = service.cell(query)
    return Glimpse({"groups": cell.groups.tolist(), "keys": cell.colour_keys.tolist()})


def block_unit(dataset_id: str) -> str:
    """The unit of w: pixels for tracks on a picture, and otherwise none."""
    return " px" if workspace().tracks.sketch(dataset_id).is_on_picture else ""


def short(value: float) -> str:
    """Three digits, as the sliders show them."""
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def _alpha_stops(query: TrackQuery) -> list[float]:
    low, high = ALPHA_RANGE
    round_ones = (round(step * 10.0**power, 4) for power in range(-2, 4) for step in _ROUND)
    own = [] if query.alpha is None else [query.alpha]
    return sorted({*(one for one in round_ones if low <= one <= high), *ALPHAS, *own})


_any = CellSliders(MATCH, MATCH)

clientside(
    "sliders.slide",
    Output(_any.value, "data"),
    Input(_any.w, "value"),
    Input(_any.alpha, "value"),
    State(_any.stops, "data"),
    State(_any.value, "data"),
    State(_any.found, "data"),
    prevent_initial_call=True,
)
clientside(
    "sliders.describe",
    Output(_any.w_text, "children"),
    Output(_any.alpha_text, "children"),
    Input(_any.value, "data"),
    Input(_any.found, "data"),
    State(_any.stops, "data"),
)
clientside(
    "sliders.follow",
    Input(_any.found, "data"),
    State(_any.stops, "data"),
    State(_any.value, "data"),
    State(_any.alpha, "id"),
    prevent_initial_call=True,
)
