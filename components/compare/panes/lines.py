"""A pane of bus lines: its k slider, its filter and limits, and its map."""

from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.drawing.lines import headline
from ....core.drawing.mercator import corners_of
from ....core.limits import LINES
from ....core.routes.filters import TripFilter
from ....core.routes.lines.figures import PlanFigures
from ....core.routes.lines.planner import check_k
from ....core.routes.lines.settings import DEFAULT_MAX_K
from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ....core.workspace.store.datasets import Dataset
from ...shell.wiring import workspace
from ...widgets.controls.filters import Filters
from ...widgets.controls.line_settings import LineLimits, walk_slider
from ...widgets.job_watch import Tick
from ...widgets.line_search import params_of, search_lines, trips_of
from ...widgets.maps.density import density_url, roads_url
from ...widgets.maps.road_map import RoadMap, drawn_lines
from ...widgets.phrases import line_choices
from .frame import Pane, title_of
from .on_map import SCREEN, Answer, earlier_data, k_slider, trip_phrases

CARRIED = ("goal", "dataset", "revision", "existing", "pin-line")


def starting_queries(dataset: Dataset, first: Params | None) -> list[Params]:
    first = first or params_of(LineQuery(dataset.id))
    query = LineQuery.from_params(first)
    if query.edits:
        return [first, params_of(replace(query, edits=()))]
    if query.filter:
        return [first, params_of(replace(query, filter=TripFilter()))]
    return [first, variation(first)]


def variation(params: Params) -> Params:
    """A query near this one, for a new pane."""
    query = LineQuery.from_params(params).with_edits_pinned()
    return params_of(replace(query, k=min(query.k + max(query.k // 2, 2), LINES.most)))


def layout(dataset: Dataset, index: int, count: int, params: Params) -> Component:
    # The controls start a new search, which keeps the edited lines by pinning them.
    pane, query = Pane(SCREEN, index), LineQuery.from_params(params).with_edits_pinned()
    check_k(query.k)
    pins = len(query.settings.pinned)
    slider = k_slider(
        pane,
        f"Lines besides {pins} kept (k)" if pins else "New lines (k)",
        [pair for pair in params_of(query) if pair[0] in CARRIED],
        value=query.k,
        min=0,
        max=max(DEFAULT_MAX_K, query.k),
        thumbLabel="Number of new lines",
    )
    corners = corners_of(workspace().routes.network(dataset.id))
    road_map = RoadMap(SCREEN, index)
    view = road_map.layout(roads_url(dataset.id), corners, attribution=dataset.credit)
    return pane.layout(params, count, slider, view)


def settings(dataset: Dataset, index: int, params: Params) -> list[Component]:
    query, limits = LineQuery.from_params(params), LineLimits(SCREEN, index)
    return [
        html.H3("Filter"),
        Filters(SCREEN, index).layout(dataset, query.filter),
        html.H3("Limits"),
        walk_slider(limits.walk, query.settings.walk_m),
        limits.layout(query.settings),
    ]


def answer(tick: Tick, params: Params, drawn: Params | None) -> Answer:
    query = LineQuery.from_params(params)
    state = search_lines(tick, query, is_on_map=drawn == params)
    title = title_of(params, [*line_choices(query), *trip_phrases(trips_of(query))])
    picture = _picture(query, state.found, state.is_preview) if state.found else None
    return Answer(state.status, title, query.with_edits_pinned().k, picture, state.is_preview)


def _picture(query: LineQuery, plan: PlanFigures, is_preview: bool) -> dict[str, object]:
    first = f"A first picture of {counted(len(plan.lines), 'line')}"
    return {
        "routes": drawn_lines(workspace().routes.network(query.dataset), plan.lines),
        "roads": density_url(trips_of(query)),
        "summary": [
            html.Strong(first if is_preview else headline(plan)),
            html.Div(earlier_data(trips_of(query)), className="hint"),
        ],
    }
