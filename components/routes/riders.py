"""Under the headline: the trips that could ride the corridors from door to door."""

from functools import partial

from dash import Input, html
from dash.development.base_component import Component

from ...core.drawing.captions import door_to_door_line
from ...core.drawing.lines import expected_line
from ...core.routes.settings import DEFAULT_MAX_K
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.routes import RouteService
from ..shell.wiring import workspace
from ..widgets.later_line import LaterLine, Sentence
from ..widgets.route_search import is_quick
from .parts import HELD_OUT
from .state import SHOWN, WALK, K, Shown, final_query

SEEN, EXPECTED = LaterLine("routes", "seen"), LaterLine("routes", "expected")


def layout() -> Component:
    return html.Div([SEEN.layout(), " ", EXPECTED.layout(HELD_OUT)], className="corridor-riders")


def who_rides(shown: Shown | None, walk_m: float) -> Sentence | None:
    if (query := final_query(shown)) is None:
        return None
    work = partial(_seen, workspace().routes, query, walk_m)
    return Sentence((query, walk_m), work, "Counting the trips that could ride…")


def what_to_expect(shown: Shown | None, walk_m: float, max_k: int) -> Sentence | None:
    if (query := final_query(shown)) is None:
        return None
    work = partial(_expected, workspace().routes, query, walk_m, max_k)
    return Sentence((query, walk_m), work, "Trying other trips…")


def _seen(service: RouteService, query: RouteQuery, walk_m: float) -> str:
    return door_to_door_line(service.analysis(query).riders(service.solve(query), walk_m))


def _expected(service: RouteService, query: RouteQuery, walk_m: float, max_k: int) -> str:
    if is_quick(query) and max_k <= DEFAULT_MAX_K:
        service.analysis(query).elbow(max_k)  # first, as the slider may be waiting for it
    k = sum(not route.pinned for route in service.solve(query).routes)
    return expected_line(service.analysis(query).expected_share(k, walk_m))


SEEN.says(who_rides, Input(SHOWN, "data"), Input(WALK, "value"))
EXPECTED.says(what_to_expect, Input(SHOWN, "data"), Input(WALK, "value"), Input(K, "max"))
