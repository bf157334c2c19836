"""Finding the routes that the controls ask for, and putting them on the map and in the headline."""

from dataclasses import replace
from typing import Any

from dash import Input, Output, State, html, no_update, set_props
from dash.development.base_component import Component

from ...core.drawing import captions
from ...core.routes.baselines.method import is_baseline
from ...core.routes.changes import changes_between
from ...core.routes.solution import Solution
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ..shell.wiring import callback, clientside, workspace
from ..widgets.job_watch import JobWatch, Tick
from ..widgets.maps.density import density_url
from ..widgets.maps.road_map import drawn_routes
from ..widgets.route_search import search
from ..widgets.widget import attributes
from . import elbow, riders
from .parts import filter_line
from .state import BASE_QUERY, MAP, METHOD, RENAMED, SETTLED, SHOWN, K, Shown, final_query, query_of
from .tabs import table

WATCH = JobWatch("routes", "result")
HEADLINE = "routes-headline"
NEW_KEYS = "routes-new-keys"  # a store: the selected routes' keys before and after a new result
COUNTS_PIECES = "Each piece of a cut trip counts as a trip here. Import again to count it once."

OUTPUTS = {
    "status": Output(WATCH.status, "data"),
    "routes": Output(MAP.routes, "data"),
    "k": Output(MAP.k, "data"),
    "roads": Output(MAP.roads, "url"),
    "rows": Output(table.GRID, "rowData"),
    "headline": Output(HEADLINE, "children"),
    "shown": Output(SHOWN, "data"),
    "settled": Output(SETTLED, "data"),
    "method": Output(METHOD, "data"),
}
UNCHANGED = dict.fromkeys(OUTPUTS, no_update)

WATCH.marks_outdated(Input(BASE_QUERY, "data"), Input(K, "value"))


def headline(query: RouteQuery, known: Solution | None) -> Component:
    waiting = _lines("Finding routes…", "The first result for a dataset takes longest.")
    lines = _summary(query, known) if known else waiting
    parts = [html.Div(lines, id=HEADLINE), riders.layout()]
    return html.Div(parts, className="headline", **attributes(aria_live="polite"))


@callback(
    output=OUTPUTS,
    inputs=[
        Input(BASE_QUERY, "data"),
        Input(K, "value"),
        Input(WATCH.tick, "data"),
        Input(RENAMED, "data"),
    ],
    state=[
        State(SHOWN, "data"),
        State(SETTLED, "data"),
        State(METHOD, "data"),
        State(MAP.selected, "data"),
        elbow.STATE,
    ],
)
def show(
    base: Params,
    k: int,
    tick: Tick,
    _: object,
    shown: Shown | None,
    settled: Params | None,
    method: str,
    selected: list[int],
    curve: list[Any],
) -> dict[str, object]:
    query = query_of(base, k)
    is_on_map = shown is not None and RouteQuery.from_params(shown["params"]) == query
    answer = search(tick, query, is_on_map=is_on_map)
    status = answer.status
    if answer.found:
        if selected and shown and _is_other_question(shown, query):
            kept = [] if answer.is_preview else _still_there(selected, shown, answer.found)
            set_props(NEW_KEYS, {"data": {"before": selected, "after": kept}})
        picture = _picture(query, answer.found, answer.is_preview)
        settles = not answer.is_preview and settled != base
        if settles and settled:  # a screen's first picture needs the cores
            elbow.begin(query, *curve)
        return {
            **picture,
            "status": status,
            "settled": base if settles else no_update,
            "method": no_update if method == query.settings.method else query.settings.method,
        }
    if status["state"] == "running" or is_on_map:
        return {**UNCHANGED, "status": status}
    # The routes of an earlier query must not pass for this one's.
    if selected:
        set_props(MAP.selected, {"data": []})
    nothing: dict[str, object] = {"routes": [], "k": k, "rows": [], "shown": None}
    return {
        **UNCHANGED,
        **nothing,
        "status": status,
        "headline": _lines("No routes", status["text"]) + filter_line(query.filter),
    }


clientside(
    "routes.carrySelection",
    Output(MAP.selected, "data", allow_duplicate=True),
    Input(NEW_KEYS, "data"),
    State(MAP.selected, "data"),
    prevent_initial_call=True,
)
clientside(
    "routes.refit", Input(METHOD, "data"), State(MAP.routes, "id"), prevent_initial_call=True
)


def _is_other_question(shown: Shown, query: RouteQuery) -> bool:
    """Whether a route's key may now mean another route. k-paths keeps its keys as k changes."""
    before = RouteQuery.from_params(shown["params"])
    return (before if is_baseline(query.settings) else replace(before, k=query.k)) != query


def _still_there(keys: list[int], shown: Shown, after: Solution) -> list[int]:
    """The new keys of those selected routes that the new result also has."""
    service, query = workspace().routes, final_query(shown)
    if query is None or (before := service.known(query)) is None:
        return []
    changes = changes_between(service.network(query.dataset), before, after)
    return [one.after.key for one in changes if one.after and one.before and one.before.key in keys]


def _picture(query: RouteQuery, solution: Solution, is_preview: bool) -> dict[str, object]:
    service = workspace().routes
    names = service.names(query, solution.routes)
    return {
        "routes": drawn_routes(service.network(query.dataset), solution.routes, names),
        "k": query.k,
        "roads": density_url(query),
        "rows": table.rows(solution, names),
        "headline": _summary(query, solution),
        "shown": Shown(params=query.to_params(), is_preview=is_preview),
    }


def _summary(query: RouteQuery, solution: Solution) -> list[Component]:
    notes = [captions.service_line(solution), captions.sample_line(solution)]
    lines = _lines(captions.coverage_line(solution), " ".join(filter(None, notes)))
    counts = workspace().routes.analysis(query).known_counts
    matching = counts and captions.matching_line(counts, bool(query.filter))
    if workspace().datasets.get(query.dataset).counts_pieces:
        matching = COUNTS_PIECES
    lines += filter_line(query.filter) + ([html.P(matching)] if matching else [])
    return [html.Div(lines, className="result")]


def _lines(title: str, text: str) -> list[Component]:
    return [html.H2(title), html.P(text)]
