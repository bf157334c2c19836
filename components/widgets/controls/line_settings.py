"""The walk, and the limits that new bus lines must keep."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import shapely
from dash import MATCH, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from ....core.errors import InputError
from ....core.routes.lines.settings import WALK_RANGE_M, LineSettings
from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ...shell.wiring import callback, clientside
from ..icons import icon
from ..maps.road_map import RoadMap, area_outlines
from ..widget import Part, Widget
from .fields import field, refusal
from .option_fields import entered_values, field_grid, labelled_options, option_field

OPTIONS = labelled_options(LineSettings)
LENGTHS = ("min_length_m", "max_length_m")
WALK_STEP_M = 50


def walk_slider(id: object, walk_m: float) -> Component:
    least, most = WALK_RANGE_M
    slider = dmc.Slider(
        id=id,
        value=walk_m,
        min=least,
        max=most,
        step=WALK_STEP_M,
        labelAlwaysOn=True,
        thumbLabel="Longest walk in metres",
        size="sm",
    )
    hint = "How far a rider walks to a route or a line, and from it, at most"
    return html.Div([html.Span("Walk, m", title=hint), slider], className="walk")


class LineLimits(Widget):
    """Lay out a `walk_slider` with the id `walk` too, and the `RoadMap` of the same screen."""

    value = Part()  # `data`: `LineQuery` params for the settings, but no pins
    walk = Part()
    keep_out = Part()
    drawn = Part()
    draw = Part()
    clear = Part()

    def layout(self, settings: LineSettings, *more: Component) -> Component:
        fields = [
            option_field(self.id(name), option, getattr(settings, name))
            for name, option in OPTIONS.items()
        ]
        small: dict[str, Any] = {"size": "xs", "variant": "default"}
        buttons = [
            dmc.Button("Draw an area", id=self.draw, leftSection=icon("area", 14), **small),
            dmc.Button("Clear the areas", id=self.clear, leftSection=icon("close", 14), **small),
        ]
        return html.Div(
            [
                field("New lines keep out of", dmc.Group(buttons, gap="xs", grow=True)),
                field_grid([*fields, *more]),
                html.P("A length is of one direction, or once round a loop.", className="hint"),
                dcc.Store(self.keep_out, data=settings.keep_out),
                dcc.Store(self.drawn, data=""),
                dcc.Store(self.value, data=as_params(settings)),
            ],
            className="fields",
        )


def as_params(settings: LineSettings) -> Params:
    query = LineQuery("", settings=replace(settings, pinned=()))
    return [pair for pair in query.to_params() if pair[0] not in ("dataset", "k")]


_any = LineLimits(MATCH, MATCH)


@callback(
    output=[
        Output(_any.value, "data"),
        {name: Output(_any.id(name), "error") for name in LENGTHS},
    ],
    inputs={
        "shown": {name: Input(_any.id(name), "value") for name in OPTIONS},
        "walk_m": Input(_any.walk, "value"),
        "keep_out": Input(_any.keep_out, "data"),
    },
    state={"before": State(_any.value, "data")},
    prevent_initial_call=True,
)
def collect(
    shown: dict[str, Any], walk_m: float, keep_out: str | None, before: Params
) -> tuple[object, dict[str, object]]:
    """The fields as params. Lengths that are refused leave the earlier ones in force."""
    earlier = LineQuery.from_params(before).settings
    entered = entered_values(OPTIONS, shown)
    entered.update(walk_m=walk_m, keep_out=keep_out)
    errors: dict[str, object] = dict.fromkeys(LENGTHS)
    try:
        settings = LineSettings(**entered)
    except InputError as error:
        errors = {"min_length_m": bool(entered.get("min_length_m")), "max_length_m": refusal(error)}
        settings = LineSettings(**entered | {name: getattr(earlier, name) for name in LENGTHS})
    return no_update if settings == earlier else as_params(settings), errors


@callback(
    Output(_any.keep_out, "data"),
    Output(_any.drawn, "data"),
    Input(_any.drawn, "data"),
    Input(_any.clear, "n_clicks"),
    State(_any.keep_out, "data"),
    prevent_initial_call=True,
)
def change_areas(drawn: str, _: int, before: str | None) -> tuple[str | None, str]:
    if ctx.triggered_id["part"] == _any.clear["part"]:
        return None, ""
    areas = shapely.get_parts(shapely.from_wkt([area for area in (before, drawn) if area]))
    return shapely.MultiPolygon(list(areas)).wkt, ""


@callback(
    Output(RoadMap(MATCH, MATCH).keep_out, "children"),
    Output(_any.clear, "disabled"),
    Input(_any.keep_out, "data"),
)
def show_areas(keep_out: str | None) -> tuple[list[Component], bool]:
    return area_outlines([keep_out], "map-keep-out"), not keep_out


clientside(
    "area.drawOrClear",
    Input(_any.draw, "n_clicks"),
    State(_any.drawn, "data"),
    State(_any.drawn, "id"),
    prevent_initial_call=True,
)
