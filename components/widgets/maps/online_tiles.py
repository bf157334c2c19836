"""The switch for an online base map.

All maps share the choice. It is kept in the browser, so no link can turn it on.
"""

import re
from html import escape

import dash_leaflet as dl
import dash_mantine_components as dmc
from dash import ALL, MATCH, Input, Output, State
from dash.development.base_component import Component

from ...shell.wiring import callback, clientside
from ..icons import icon_button
from ..widget import STAYS_MOUNTED, Part, Widget
from .tiles import MAX_ZOOM

DEFAULT_URL = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
DEFAULT_ATTRIBUTION = "© OpenStreetMap contributors"


class OnlineTiles(Widget):
    switch = Part()
    url = Part()
    attribution = Part()
    tiles = Part()

    def layer(self) -> Component:
        group: Component = dl.LayerGroup(id=self.tiles)
        return group

    def button(self) -> Component:
        text = {"size": "xs", "debounce": True}
        fields = [
            dmc.Switch(
                id=self.switch,
                label="Online base map",
                description="The tile server learns which places you look at.",
                checked=False,
            ),
            dmc.TextInput(id=self.url, label="Tile URL", value=DEFAULT_URL, **text),
            dmc.TextInput(
                id=self.attribution, label="Attribution", value=DEFAULT_ATTRIBUTION, **text
            ),
        ]
        popover: Component = dmc.Popover(
            [
                dmc.PopoverTarget(icon_button("layers", "Base map", variant="default", size=30)),
                dmc.PopoverDropdown(dmc.Stack(fields, gap="xs")),
            ],
            position="left-end",
            width=340,
            **STAYS_MOUNTED,
        )
        return popover


_any, _every = OnlineTiles(MATCH, MATCH), OnlineTiles(ALL, ALL)
_FIELDS = {"switch": "checked", "url": "value", "attribution": "value"}

clientside(
    "baseMap.restore",
    [Output(_any.id(part), prop) for part, prop in _FIELDS.items()],
    Input(_any.switch, "id"),
)
clientside(
    "baseMap.share",
    [Input(_any.id(part), prop) for part, prop in _FIELDS.items()],
    [State(_every.id(part), "id") for part in _FIELDS],
    prevent_initial_call=True,
)


@callback(
    Output(_any.tiles, "children"),
    Output(_any.url, "error"),
    Input(_any.switch, "checked"),
    Input(_any.url, "value"),
    Input(_any.attribution, "value"),
)
def show_tiles(on: bool, url: str, attribution: str) -> tuple[Component | None, str | None]:
    if not re.fullmatch(r"https?://([^{}]|\{[zxysr]\})+", url):
        return None, "Give an http(s) address with {z}, {x} and {y} in it."
    layer = dl.TileLayer(
        url=url, attribution=escape(attribution), maxZoom=MAX_ZOOM, className="map-online"
    )
    return layer if on else None, None
