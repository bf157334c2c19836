"""How the screen is laid out for bus lines, and how it reads and writes its URL."""

from dataclasses import replace

from dash import Input, State, dcc, html
from dash.development.base_component import Component

from ....core.drawing.mercator import corners_of
from ....core.routes.lines.planner import check_k
from ....core.routes.lines.settings import DEFAULT_MAX_K
from ....core.workspace.line_query import LineQuery
from ....core.workspace.params import Params
from ...shell import address
from ...shell.screen import View
from ...shell.wiring import callback, workspace
from ...widgets.controls.fields import Number
from ...widgets.controls.line_settings import walk_slider
from ...widgets.controls.route_settings import MAX_K
from ...widgets.job_watch import new_tick
from ...widgets.line_search import line_count, search_lines
from ...widgets.maps.density import roads_url
from ...widgets.panel import tabs
from ..frames.goal_bar import GoalBar
from ..state import PATH, Shown
from . import card, curve, editing, export, periods, result, steering, table, today
from .state import (
    FILTERS,
    LIMITS,
    MAP,
    QUERY,
    RENAMED,
    SETTLED,
    SHOWN,
    SHOWS_LEFT_OUT,
    SLIDER_END,
    TAB,
    key_of,
)

LEFT_OUT = "left-out"  # in the URL


def layout(view: View) -> Component:
    query = _query_in(view)
    count = line_count(query)
    end = curve.slider_end(view.params.get(MAX_K), count)
    pages = {
        "Lines": [*table.layout(), editing.layout()],
        "Today": [today.layout(query)],
        "Filter": [FILTERS.layout(view.dataset, query.filter)],
        "Limits": [LIMITS.layout(query.settings, curve.end_field(end))],
        periods.TITLE: periods.layout(),
    }
    panel = [
        GoalBar("lines").layout(walk_slider(LIMITS.walk, query.settings.walk_m)),
        result.headline(),
        curve.layout(count, end),
        tabs(TAB, pages, "Lines"),
    ]
    road_map = MAP.layout(
        roads_url(query.dataset),
        corners_of(workspace().routes.network(query.dataset)),
        selected=[key_of(number) for number in view.params.getlist("line", int)],
        attribution=view.dataset.credit,
    )
    tick = new_tick()  # the search runs while the browser builds the screen
    search_lines(tick, query, is_on_map=False, patience_s=0)
    progress = html.Div(result.WATCH.layout(tick=tick), className="stage-progress floating")
    legend = today.legend(LEFT_OUT in view.params)
    return html.Div(
        [
            html.Div(panel, className="panel"),
            html.Div(
                [road_map, progress, export.layout(), legend, card.layout()], className="stage"
            ),
            steering.layout(query),
            *(dcc.Store(name) for name in (SHOWN, SETTLED, RENAMED, result.POINTS)),
        ],
        className="workbench routes lines",
    )


def _query_in(view: View) -> LineQuery:
    query = replace(LineQuery.from_params(view.params.items(multi=True)), dataset=view.dataset.id)
    check_k(query.k)
    # A view that says nothing yet builds on the newest network that the dataset keeps.
    kept = workspace().lines.existing_networks(query.dataset)
    if kept and not {"k", "existing"} & set(view.params):
        query = replace(query, existing=kept[0].id)
    workspace().lines.analysis(query)  # refuses a link whose lines are not of this network
    return replace(query, existing=workspace().lines.fixed(query).existing)


@callback(
    address.remembered(),
    Input(QUERY, "data"),
    Input(SLIDER_END, "value"),
    Input(MAP.selected, "data"),
    Input(SHOWS_LEFT_OUT, "checked"),
    State(SHOWN, "data"),
    prevent_initial_call=True,
)
def write_url(
    query: Params, end: Number, keys: list[int], shows_left_out: bool, shown: Shown | None
) -> dict[str, str]:
    params = [(name, text) for name, text in query]
    params += [("line", str(key + 1)) for key in keys]
    if curve.slider_end(end) != DEFAULT_MAX_K:
        params.append((MAX_K, str(curve.slider_end(end))))
    if shows_left_out:
        params.append((LEFT_OUT, "on"))
    return address.remember(address.link(PATH, params), replace=shown is None)
