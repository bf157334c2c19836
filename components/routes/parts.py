"""Pieces of the lists and cards that describe routes and their trips."""

from dash import html
from dash.development.base_component import Component

from ...core.drawing.captions import RouteRow
from ...core.workspace.route_questions import TripGroup
from ..widgets.charts import chart, figure


def route_number(row: RouteRow) -> Component:
    """The same ring as on the map."""
    return html.Span(row.number, className="route-number", style={"--route": row.colour})


def route_line(row: RouteRow, *figures: Component) -> Component:
    name = html.Span(row.name, title=row.name, className="route-name")
    return html.Div([route_number(row), name, *figures], className="route-item")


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
