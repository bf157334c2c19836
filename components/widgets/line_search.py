"""Finding bus lines in the background, and turning a screen's controls into a query for them."""

from dataclasses import replace
from functools import partial

from ...core.drawing.captions import counted
from ...core.routes.lines.figures import PlanFigures
from ...core.workspace.line_query import LineQuery
from ...core.workspace.params import Params
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.store.runs import LINES_GOAL
from ..shell.messages import notify
from ..shell.wiring import workspace
from .glimpses import Glimpse
from .job_watch import PATIENCE_S, Tick
from .maps.road_map import drawn_lines
from .route_search import SearchState, preview_then_solve

# A search for fewer lines ends about as soon as a preview would.
PREVIEW_FROM_LINES = 3


def params_of(query: LineQuery) -> Params:
    return [LINES_GOAL, *query.to_params()]


def trips_of(query: LineQuery) -> RouteQuery:
    """A query for corridors on the same trips."""
    return RouteQuery(query.dataset, filter=query.filter, revision=query.revision)


def search_lines(
    tick: Tick, query: LineQuery, *, is_on_map: bool, patience_s: float = PATIENCE_S
) -> SearchState[PlanFigures]:
    service = workspace().lines
    analysis = service.analysis(query)
    # Once there are lines for a lesser k, they are the better picture to wait with.
    is_first = query.k >= PREVIEW_FROM_LINES and len(analysis.known_curve(1)) < 2
    wants_preview = is_first and not (is_on_map or query.edits or service.known(query))
    preview = partial(analysis.preview, query.k) if wants_preview else None
    return preview_then_solve(tick, query, preview, partial(service.solve, query), patience_s)


def glimpse_lines(query: LineQuery, is_wanted: bool) -> Glimpse | None:
    """Lines that are known. Where the thumb is, also those that only lack their figures."""
    service = workspace().lines
    plan = service.known(query)
    if plan is None and is_wanted and service.analysis(query).known_plan(query.k):
        plan = service.solve(query)
    if plan is None:
        return None
    routes = drawn_lines(workspace().routes.network(query.dataset), plan.lines)
    return Glimpse([route | {"name": ""} for route in routes], lasts=True)


def line_count(query: LineQuery) -> int:
    """What the slider shows: all new lines, the pinned, edited and drawn ones too."""
    kept = query.with_edits_pinned()
    return len(kept.settings.pinned) + kept.k


def with_controls(query: LineQuery, controls: LineQuery) -> LineQuery:
    """The query's own lines, under the filter, the limits and today's network of `controls`."""
    settings = replace(controls.settings, pinned=query.settings.pinned)
    return replace(query, filter=controls.filter, settings=settings, existing=controls.existing)


def steered(query: LineQuery, count: int, controls: LineQuery) -> LineQuery:
    """The query that the controls now ask for. A new search keeps the lines that were edited."""
    asked = with_controls(query, controls)
    if asked == query and count == line_count(query):
        return query
    asked = asked.with_edits_pinned()
    pins = len(asked.settings.pinned)
    if count < pins:
        notify(f"The plan has {counted(pins, 'pinned line')}. Unpin or remove one to have fewer.")
    return replace(asked, k=max(count - pins, 0))
