"""Pieces of the lists and cards that describe routes and their trips."""

import dash_leaflet as dl
import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Input, Output, State, html, no_update, remount
from dash.development.base_component import Component
from numpy.typing import ArrayLike

from ...core.analysis.routes.trip_groups import TripGroup
from ...core.drawing.captions import RouteRow, counted, filter_phrases
from ...core.drawing.mercator import on_map
from ...core.roads.network import RoadNetwork
from ...core.routes.filters import TripFilter
from ..shell.wiring import callback
from ..widgets.charts import chart, figure
from ..widgets.icons import icon
from ..widgets.widget import attributes
from .state import Rename, Shown

MOST_CROSSINGS = 30
HELD_OUT = "Judged on trips that were held out of the search."


def route_number(number: int, colour: str) -> Component:
    """A route's number in a ring, as on the map."""
    return html.Span(number, className="route-number", style={"--route": colour})


def route_line(row: RouteRow, *figures: Component) -> Component:
    name = html.Span(row.name, title=row.name, className="route-name")
    return html.Div([route_number(row.number, row.colour), name, *figures], className="route-item")


def name_field(id: dict[str, int], number: int, colour: str, name: str, label: str) -> Component:
    """A card's title, which can be typed over. The one value in `id` is the route's key."""
    field = dmc.TextInput(
        id=id,
        value=name,
        debounce=True,
        rightSection=icon("edit", 14),
        rightSectionPointerEvents="none",
        variant="filled",
        size="xs",
        flex=1,
        **attributes(aria_label=label, data_saved=name),
    )
    return html.Div([route_number(number, colour), field], className="card-title")


def renames_with(rename: Rename, field: str, shown: str, renamed: str) -> None:
    """Save what is typed in a `name_field` whose id has the key `field`, and tell `renamed`."""

    @callback(
        Output(renamed, "data", allow_duplicate=True),
        Input({field: ALL}, "value"),
        State({field: ALL}, "data-saved"),
        State({field: ALL}, "id"),
        State(shown, "data"),
        prevent_initial_call=True,
    )
    def save(
        names: list[str], saved: list[str], ids: list[dict[str, int]], result: Shown | None
    ) -> object:
        # Dash also calls this when a field appears.
        return no_update if names == saved else rename(result, ids[0][field], names[0])


def filter_line(trip_filter: TripFilter) -> list[Component]:
    phrases = " · ".join(filter_phrases(trip_filter))
    return [html.P(f"Only trips: {phrases}", className="headline-filter")] if phrases else []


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


def hours_chart(by_hour: ArrayLike | None, colour: str, what: str = "trips") -> Component | None:
    if by_hour is None:
        return None
    bars = {
        "type": "bar",
        "y": np.asarray(by_hour).tolist(),
        "offset": 0.08,
        "width": 0.84,
        "marker": {"color": colour},
        "hovertemplate": f"%{{x}}:00 · %{{y:,}} {what}<extra></extra>",
    }
    axes = {"xaxis": {"dtick": 6, "range": [0, 24]}, "yaxis": {"visible": False}}
    plot = figure([bars], margin={"l": 6, "r": 8, "t": 2, "b": 18}, **axes)
    return html.Div([html.H3(f"{what.title()} by hour"), chart(plot, 78)])
