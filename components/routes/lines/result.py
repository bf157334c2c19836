"""Finding the lines that the controls ask for, and putting them on the map and in the headline."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from dash import Input, Output, State, ctx, html, no_update
from dash.development.base_component import Component

from ....core.drawing import lines as words
from ....core.drawing.mercator import on_map
from ....core.roads.network import RoadNetwork
from ....core.routes.lines.figures import LineFigures, PlanFigures
from ....core.workspace.line_query import LineQuery
from ....core.workspace.lines import LineService
from ....core.workspace.params import Params
from ...shell.wiring import callback, workspace
from ...widgets.job_watch import JobWatch, Status, Tick
from ...widgets.later_line import LaterLine, Sentence
from ...widgets.line_search import line_count, params_of, search_lines, trips_of
from ...widgets.maps.density import density_url
from ...widgets.maps.road_map import drawn_lines
from ...widgets.widget import Id, attributes
from ..parts import HELD_OUT, filter_line
from ..state import Shown
from . import table
from .state import MAP, QUERY, RENAMED, SETTLED, SHOWN, final_query, key_of

WATCH = JobWatch("lines", "result")
EXPECTED = LaterLine("lines")
HEADLINE = "lines-headline"
POINTS = "lines-points"  # a store: each line's stops, and the points to drag it by
DONE = Status(state="done", text="", share=None)

_PICTURE: dict[str, tuple[str | Id, str]] = {
    "routes": (MAP.routes, "data"),
    "k": (MAP.k, "data"),
    "points": (POINTS, "data"),
    "rows": (table.GRID, "rowData"),
    "headline": (HEADLINE, "children"),
    "shown": (SHOWN, "data"),
}
NO_PICTURE = dict.fromkeys(_PICTURE, no_update)


def picture_outputs(*, allow_duplicate: bool = False) -> dict[str, Output]:
    return {name: Output(*to, allow_duplicate=allow_duplicate) for name, to in _PICTURE.items()}


def headline() -> Component:
    waiting = [html.H2("Finding lines…"), html.P("The first result for a dataset takes longest.")]
    parts = [html.Div(waiting, id=HEADLINE, className="result"), EXPECTED.layout(HELD_OUT)]
    return html.Div(parts, className="headline", **attributes(aria_live="polite"))


WATCH.marks_outdated(Input(QUERY, "data"))


@callback(
    output=[
        Output(WATCH.status, "data"),
        picture_outputs(),
        Output(MAP.roads, "url"),
        Output(SETTLED, "data"),
    ],
    inputs=[Input(QUERY, "data"), Input(WATCH.tick, "data"), Input(RENAMED, "data")],
    state=[State(SHOWN, "data"), State(SETTLED, "data"), State(MAP.roads, "url")],
)
def show(
    params: Params, tick: Tick, _: object, shown: Shown | None, settled: Params | None, roads: str
) -> tuple[object, ...]:
    query = LineQuery.from_params(params)
    is_on_map = shown is not None and LineQuery.from_params(shown["params"]) == query
    answer = search_lines(tick, query, is_on_map=is_on_map)
    status = answer.status
    search = params_of(replace(query, k=0, edits=()))
    is_settled = settled is not None and list(map(tuple, settled)) == search
    # The curve of another search goes at once, and this one's starts when its lines are found.
    meanwhile = no_update if is_settled or settled is None else None
    if not answer.found:
        if status["state"] == "running" or (is_on_map and status["state"] == "cancelled"):
            return status, NO_PICTURE, no_update, meanwhile
        # The headline gives the cause of a failure, so the watch need not.
        watched = DONE if status["state"] == "failed" else status
        return watched, _no_lines(query, status["text"]), no_update, None
    is_drawn = final_query(shown) == query and f"{RENAMED}.data" not in ctx.triggered_prop_ids
    density = density_url(trips_of(query))
    # The job's own result has the names that the lines had when it ran.
    plan = answer.found if answer.is_preview else workspace().lines.solve(query)
    return (
        status,
        NO_PICTURE if is_drawn else picture(query, plan, answer.is_preview),
        no_update if density == roads else density,
        meanwhile if answer.is_preview or is_settled else search,
    )


def picture(query: LineQuery, plan: PlanFigures, is_preview: bool = False) -> dict[str, object]:
    network = workspace().routes.network(query.dataset)
    routes = drawn_lines(network, plan.lines)
    return {
        "routes": [route | {"note": "A first picture"} for route in routes]
        if is_preview
        else routes,
        "k": line_count(query),
        "points": [] if is_preview else [_points(network, line) for line in plan.lines],
        "rows": table.rows(query, plan, is_preview),
        "headline": [*_summary(query, plan, is_preview), *filter_line(query.filter)],
        "shown": Shown(params=params_of(query), is_preview=is_preview),
    }


def _no_lines(query: LineQuery, cause: str) -> dict[str, object]:
    """The lines of an earlier query must not pass for this one's."""
    lines = [html.H2("No lines"), html.P(cause, role="alert"), *filter_line(query.filter)]
    nothing: dict[str, object] = {"routes": [], "points": [], "rows": [], "shown": None}
    return nothing | {"k": line_count(query), "headline": lines}


def _summary(query: LineQuery, plan: PlanFigures, is_preview: bool) -> list[Component]:
    if is_preview:
        about = f"A quick search on a sample carries about {plan.share:.0%} of its trips."
        return [html.H2("A first picture"), html.P(about)]
    notes = [words.riders_line(plan), words.shortfall_line(plan, line_count(query))]
    if not (plan.lines or query.existing or query.k):
        notes = ["Slide k for new lines, or drop today’s lines on the map to score them."]
    text = html.P(" ".join(filter(None, notes)), title=words.definition_line(plan.walk_m))
    return [html.H2(words.headline(plan)), text]


def _points(network: RoadNetwork, line: LineFigures) -> dict[str, Any]:
    """For assets/routes/lines/editor.js."""
    stops = [stop for direction in line.directions for stop in direction.stops]
    places = on_map(network, np.reshape([(stop.lon, stop.lat) for stop in stops], (-1, 2)))
    via = on_map(network, network.junctions[list(line.line.via)])
    return {
        "key": key_of(line.number),
        "number": line.number,
        "isLoop": line.line.is_loop,
        "via": via[:-1] if line.line.is_loop else via,
        "stops": [
            [place, stop.name, f"{stop.boardings:,} get on · {stop.alightings:,} get off"]
            for place, stop in zip(places, stops, strict=True)
        ],
    }


def what_to_expect(shown: Shown | None) -> Sentence | None:
    """Where no search has seen the trips, there is nothing to hold them out of."""
    if (query := final_query(shown)) is None or not query.k:
        return None
    work = partial(_expected, workspace().lines, query)
    return Sentence(query, work, "Working out what to expect on other trips…")


def _expected(service: LineService, query: LineQuery) -> str:
    return words.expected_line(service.expected_share(query))


EXPECTED.says(what_to_expect, Input(SHOWN, "data"))
