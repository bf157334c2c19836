"""A map of where the routes of two panes differ. It moves with the panes."""

import dash_leaflet as dl
from dash import Input, Output, html
from dash.development.base_component import Component

from ...core.analysis.compare.clusterings import GREY, road_difference
from ...core.drawing.mercator import corners_of, on_map
from ...core.workspace.compared import TripResult
from ...core.workspace.store.datasets import Dataset
from ..shell.wiring import callback, workspace
from ..widgets.maps.density import roads_url
from ..widgets.maps.road_map import RoadMap
from ..widgets.widget import attributes
from .state import PAIR, PANE_COLOURS, SHOWN, PaneQueries, results_of
from .view import LETTERS

MAP = RoadMap("compare-difference")
LEGEND = "compare-difference-legend"

# Of both, the first and the second. On a street's two directions, the second lies inside the first.
WIDTHS = (2.5, 5, 2.5)


def layout(dataset: Dataset) -> Component:
    corners = corners_of(workspace().routes.network(dataset.id))
    road_map = MAP.layout(roads_url(dataset.id), corners, attribution=dataset.credit)
    legend = html.Div(html.Div(id=LEGEND, className="result"), className="pane-notes")
    return html.Section(
        html.Div([road_map, legend], className="pane-view"),
        className="pane pane-difference",
        **attributes(aria_label="Where they differ"),
    )


@callback(
    Output(MAP.overlay, "children"),
    Output(LEGEND, "children"),
    Input(SHOWN, "data"),
    Input(PAIR, "value"),
)
def draw(shown: PaneQueries | None, pair: str) -> tuple[list[Component], list[Component]]:
    a, b = map(results_of(shown).get, pair)
    if not (isinstance(a, TripResult) and isinstance(b, TripResult)):
        return [], [html.Strong(f"Waiting for {' and '.join(pair)}")]
    network = workspace().routes.network(a.query.dataset)
    found = road_difference(network, a.routes, b.routes)
    parts = [found.both, found.only_first, found.only_second]
    titles = ["Both", *(f"Only {letter}" for letter in pair)]
    colours = [GREY, *(PANE_COLOURS[LETTERS.index(letter)] for letter in pair)]
    layers, legend = [], []
    for roads, title, colour, width in zip(parts, titles, colours, WIDTHS, strict=True):
        positions = [on_map(network, network.lines[edge]) for edge in roads.edges]
        style = {"color": colour, "weight": width, "opacity": 1}
        layers.append(dl.Polyline(positions=positions, pathOptions=style, interactive=False))
        key = html.Span(className="road-key", style={"background": colour, "height": width})
        legend.append(html.Div([key, title, html.Span(f"{roads.length_m / 1000:,.1f} km")]))
    heading = html.Strong(f"Where {' and '.join(pair)} differ")
    return layers, [heading, *legend, html.P("Each direction counts apart.", className="hint")]
