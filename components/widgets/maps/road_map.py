"""The map: a dataset's own roads, under routes that `assets/widgets/road_map.js` draws."""

import json
from collections.abc import Sequence
from typing import Any

import dash_leaflet as dl
import dash_mantine_components as dmc
import numpy as np
import shapely
from dash import MATCH, Input, State, dcc, html
from dash.development.base_component import Component

from ....core.arrays import Floats
from ....core.drawing.captions import counted, number_of
from ....core.drawing.lanes import lay_lanes
from ....core.drawing.lines import as_routes
from ....core.drawing.mercator import to_latlon
from ....core.roads.network import RoadNetwork
from ....core.routes.lines.figures import LineFigures
from ....core.routes.solution import Route
from ...shell.wiring import clientside
from ..glimpses import leads
from ..icons import icon_button
from ..widget import Id, Part, Widget, attributes
from .online_tiles import OnlineTiles
from .tiles import MAX_ZOOM, tile_layer

LINE_SCALE = 0.6  # a bus line takes two lanes, and is longer than a corridor


class RoadMap(Widget):
    """A map of roads and routes. It fills its parent, which must have a height."""

    roads = Part()  # `url`: the grey tiles underneath, from a `tile_source`
    overlay = Part()  # `children`: any dash-leaflet layers, such as a `tile_layer`
    area = Part()  # `children`: the outline of a filter's area
    keep_out = Part()  # `children`: the outlines of areas that bus lines keep out of
    routes = Part()  # `data`: from `drawn_routes`
    k = Part()  # `data`: where a k slider stands for these routes; set it with them
    selected = Part()  # `data`: the keys of the selected routes; a click sets it, and so may you
    clicked = Part()  # `data`: {lon, lat, reach_m} of a click beside the routes, or a right click
    leaflet = Part()
    fit = Part()

    @property
    def name(self) -> str:
        """What the scripts call this map."""
        return f"{self.screen}/{self.pane}"

    def follows(self, source: str, query: str | Id) -> dict[str, Any]:
        """Props for the element around a k slider, so that the map keeps up with its thumb.

        `source` is a `glimpse_source`, which gets the params in the store `query`.
        """
        return leads(source, query, self.routes, self.k)

    def layout(
        self,
        roads_url: str,
        corners: Floats,
        *,
        routes: Sequence[dict[str, Any]] = (),
        k: int | None = None,
        selected: Sequence[int] = (),
        overlay: Sequence[Component] = (),
        attribution: str = "",
        linked: bool = True,
    ) -> Component:
        """Opens on projected `corners`. `linked` maps move as one; the URL holds their view."""
        online = OnlineTiles(self.screen, self.pane)
        bounds = to_latlon(corners).tolist()
        leaflet = dl.MapContainer(
            [
                online.layer(),
                tile_layer(roads_url, id=self.roads, className="map-roads", zIndex=2),
                dl.LayerGroup(list(overlay), id=self.overlay),
                dl.LayerGroup(id=self.area),
                dl.LayerGroup(id=self.keep_out),
                dl.ZoomControl(position="bottomright"),
                dl.ScaleControl(position="bottomleft", imperial=False),
            ],
            id=self.leaflet,
            center=np.mean(bounds, axis=0).tolist(),
            zoom=12,
            minZoom=3,
            maxZoom=MAX_ZOOM,
            zoomSnap=0.25,
            zoomControl=False,
            trackViewport=False,
        )
        tools = [
            online.button(),
            icon_button("fit", "Show everything", id=self.fit, variant="default", size=30),
        ]
        settings = {"name": self.name, "bounds": bounds, "linked": linked, "credit": attribution}
        settings["ids"] = {
            "routes": self.routes,
            "selected": self.selected,
            "clicked": self.clicked,
        }
        return html.Div(
            [
                leaflet,
                dmc.Stack(tools, gap=6, className="map-tools"),
                dcc.Store(self.routes, data=list(routes)),
                dcc.Store(self.k, data=k),
                dcc.Store(self.selected, data=list(selected)),
                dcc.Store(self.clicked),
            ],
            className="road-map",
            **attributes(data_map=json.dumps(settings)),
        )


def drawn_routes(
    network: RoadNetwork, routes: Sequence[Route], names: Sequence[str], scale: float = 1
) -> list[dict[str, Any]]:
    """The `data` of a map's `routes`."""
    return [
        {
            "key": route.key,
            "number": number_of(route),
            "name": name,
            "note": f"{route.trips:,} trips · {route.length_m / 1000:.1f} km",
            "colour": lane.colour,
            "width": round(lane.width * scale, 1),
            "points": _shifted(lane.points, lane.shifts * scale),
            "flow": _shifted(lane.arrow_points, lane.arrow_shifts),
        }
        for route, name, lane in zip(routes, names, lay_lanes(network, routes), strict=True)
    ]


def drawn_lines(network: RoadNetwork, lines: Sequence[LineFigures]) -> list[dict[str, Any]]:
    """The `data` of a map's `routes`, with one for each direction of each bus line."""
    owners = [line for line in lines for _ in line.directions]
    names = [line.name for line in owners]
    routes = drawn_routes(network, as_routes(lines), names, LINE_SCALE)
    return [
        route | {"note": f"{counted(line.riders, 'rider')} · {line.length_m / 1000:.1f} km"}
        for route, line in zip(routes, owners, strict=True)
    ]


def area_outlines(areas: Sequence[str | None], class_name: str) -> list[Component]:
    """The outlines of areas that are given as WKT."""
    shapes = shapely.from_wkt([area or None for area in areas], on_invalid="ignore")
    return [
        dl.Polygon(
            positions=shapely.get_coordinates(ring)[:, ::-1].tolist(),
            className=class_name,
            interactive=False,
        )
        for ring in shapely.get_rings(shapely.get_parts(shapes))
    ]


def _shifted(points: Floats, shifts: Floats) -> list[list[float]]:
    """Rows of latitude, longitude and the shift in pixels, rounded to what a screen can show."""
    rows: list[list[float]] = np.c_[to_latlon(points).round(6), shifts.round(1)].tolist()
    return rows


_any = RoadMap(MATCH, MATCH)
clientside("map.draw", Input(_any.routes, "data"), State(_any.routes, "id"))
clientside("map.select", Input(_any.selected, "data"), State(_any.selected, "id"))
clientside("map.fit", Input(_any.fit, "n_clicks"), State(_any.fit, "id"), prevent_initial_call=True)
