"""What panes of corridors and panes of bus lines share: a k slider, a filter and a map."""

from dataclasses import dataclass, replace

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ....core.workspace.store.runs import is_about_lines
from ...shell.wiring import clientside, workspace
from ...widgets.controls.filters import Filters
from ...widgets.controls.line_settings import LineLimits
from ...widgets.controls.route_settings import Advanced
from ...widgets.glimpses import Asked, Glimpse, glimpse_source
from ...widgets.job_watch import Status
from ...widgets.line_search import glimpse_lines
from ...widgets.maps.road_map import RoadMap
from ...widgets.phrases import trip_filter
from ...widgets.route_search import glimpse_routes
from .frame import Pane

SCREEN = "compare-routes"


@dataclass(frozen=True)
class Answer:
    """How a pane's search stands."""

    status: Status
    title: Component
    k: int  # as the slider shows it
    picture: dict[str, object] | None  # the map's `routes` and `roads`, and the `summary`
    is_preview: bool


def k_slider(pane: Pane, title: str, carried: Params, **props: object) -> Component:
    """`carried` is the part of the query that no control of a pane changes."""
    slider = dmc.Slider(id=pane.id("k"), labelAlwaysOn=True, size="sm", **props)
    stores = [
        dcc.Store(pane.id("carried"), data=carried),
        dcc.Store(pane.id("drawn")),  # the params of the routes on the map, even of a preview
    ]
    leads = RoadMap(SCREEN, pane.pane).follows(routes_or_lines, pane.query)
    return html.Div([html.Span(title), slider, *stores], className="pane-k", **leads)


@glimpse_source
def routes_or_lines(asked: Asked) -> Glimpse | None:
    if not is_about_lines(asked.params):
        return glimpse_routes(asked)
    query = LineQuery.from_params(asked.params).with_edits_pinned()
    return glimpse_lines(replace(query, k=asked.k), asked.is_wanted)


def trip_phrases(query: RouteQuery) -> list[str]:
    trips = trip_filter(query.filter)
    if earlier_data(query):
        trips.append("earlier trips")
    return trips or ["All trips"]


def earlier_data(query: RouteQuery) -> str | None:
    """A note for a query that is fixed on other trips than the dataset has now."""
    dataset = workspace().datasets.get(query.dataset)
    if dataset.batches_at(query.revision) == dataset.batches_at():
        return None
    then = counted(dataset.size_at(query.revision), "trip")
    return f"From when the dataset had {then}. It now has {dataset.size:,}."


_pane = Pane(SCREEN, MATCH)

clientside(
    "compare.routeQuery",
    Output(_pane.query, "data"),
    Input(_pane.id("k"), "value"),
    Input(Filters(SCREEN, MATCH).value, "data"),
    Input(Advanced(SCREEN, MATCH).value, "data", allow_optional=True),
    Input(LineLimits(SCREEN, MATCH).value, "data", allow_optional=True),
    State(_pane.id("carried"), "data"),
    prevent_initial_call=True,
)
clientside("compare.frame", Input(RoadMap(SCREEN, MATCH).routes, "data"), prevent_initial_call=True)
