"""Pieces of the lists and cards that describe routes and their trips."""

import dash_leaflet as dl
import numpy as np
from dash import html, remount
from dash.development.base_component import Component

from ...core.analysis.routes.trip_groups import TripGroup
from ...core.drawing.captions import RouteRow, counted
from ...core.drawing.mercator import on_map
from ...core.roads.network import RoadNetwork
from ..widgets.charts import chart, figure

MOST_CROSSINGS = 30


def route_number(row: RouteRow) -> Component:
    """A route's number in a ring, as on the map."""
    return html.Span(row.number, className="route-number", style={"--route": row.colour})


def route_line(row: RouteRow, *figures: Component) -> Component:
    name = html.Span(row.name, title=row.name, className="route-name")
    return html.Div([route_number(row), name, *figures], className="route-item")


def off_map_note(group: TripGroup) -> Component | None:
    if not group.off_map:
        return None
    text = f"{counted(group.off_map, 'trip')} partly off the map"
    title = "The rings on the map mark where they leave or join it."
    return html.H3([html.Span(className="spot map-crossing"), text], title=title)


def crossing_marks(network: RoadNetwork, group: TripGroup) -> Component:
    """The junctions at which most of the trips leave or join the map."""
    busiest = np.argsort(-group.crossings, kind="stable")[:MOST_CROSSINGS]
    busiest = busiest[group.crossings[busiest] > 0]
    marks = [
        dl.CircleMarker(
            center=centre,
            radius=3 + 5 * float(count / group.crossings[busiest[0]]) ** 0.5,
            className="map-crossing",
            interactive=False,
        )
        for centre, count in zip(
            on_map(network, network.junctions[busiest]), group.crossings[busiest], strict=True
        )
    ]
    layer: Component = remount(dl.LayerGroup(marks))
    return layer


def hours_chart(group: TripGroup, colour: str) -> Component | None:
    if group.by_hour is None:
        return None
    bars = {
        "type": "bar",
        "y": group.by_hour.tolist(),
        "offset": 0.08,
        "width": 0.84,
        "marker": {"color": colour},
        "hovertemplate": "%{x}:00 · %{y:,} trips<extra></extra>",
    }
    axes = {"xaxis": {"dtick": 6, "range": [0, 24]}, "yaxis": {"visible": False}}
    plot = figure([bars], margin={"l": 6, "r": 8, "t": 2, "b": 18}, **axes)
    return html.Div([html.H3("Trips by hour"), chart(plot, 78)])
