"""Finding routes in the background. A slow query is answered twice: by a preview, then in full."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from ...core.routes.settings import DEFAULT_MAX_K, RouteSettings
from ...core.routes.solution import Solution
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.routes import RouteService
from ..shell.wiring import workspace
from .glimpses import Asked, Glimpse, glimpse_source
from .job_watch import PATIENCE_S, Status, Tick, follow, status_of
from .maps.road_map import drawn_routes

Found = TypeVar("Found")

# With fewer trips the result itself comes about as soon as a preview would.
PREVIEW_ABOVE_TRIPS = 50_000


@dataclass(frozen=True)
class SearchState(Generic[Found]):
    status: Status
    found: Found | None = None
    is_preview: bool = False


def search(
    tick: Tick, query: RouteQuery, *, is_on_map: bool, patience_s: float = PATIENCE_S
) -> SearchState[Solution]:
    """Call it on every tick of a `JobWatch`. `is_on_map` once the query's preview is drawn."""
    service = workspace().routes
    wants_preview = not is_on_map and _needs_preview(query)
    preview = partial(service.preview, query) if wants_preview else None
    return preview_then_solve(tick, query, preview, partial(_solve, service, query), patience_s)


def glimpse_routes(asked: Asked) -> Glimpse | None:
    """Routes that are known. Where the thumb is, also those that are quick to find."""
    service = workspace().routes
    query = replace(RouteQuery.from_params(asked.params), k=asked.k)
    found, is_rough = service.known(query), False
    if found is None and asked.is_wanted and is_quick(query):
        is_rough = _needs_preview(query)
        found = service.preview(query) if is_rough else service.solve(query)
    if found is None:
        return None
    # With no names, it is the same whatever the routes are called later.
    routes = drawn_routes(service.network(query.dataset), found.routes, [""] * len(found.routes))
    return Glimpse(routes, is_rough, lasts=not is_rough)


ROUTE_GLIMPSES = glimpse_source(glimpse_routes)


def preview_then_solve(
    tick: Tick,
    query: Hashable,
    preview: Callable[[], Found] | None,
    solve: Callable[[], Found],
    patience_s: float,
) -> SearchState[Found]:
    """Follow the `preview` while there is one to make, and else `solve`."""
    is_preview = preview is not None
    job = follow(tick, (query, is_preview), preview or solve, patience_s)
    status = status_of(job)
    if status["state"] != "done":
        return SearchState(status)
    going_on = Status(state="running", text="Using every trip…", share=None)
    return SearchState(going_on if is_preview else status, job.result, is_preview)


def _solve(service: RouteService, query: RouteQuery) -> Solution:
    """Find the routes, and count the trips now so that the headline need not wait."""
    solution = service.solve(query)
    service.analysis(query).counts()
    return solution


def is_quick(query: RouteQuery) -> bool:
    """Whether the search needs no progress and no Cancel."""
    quickest = RouteSettings(seed=query.settings.seed, pinned=query.settings.pinned)
    return query.settings == quickest and _is_plain(query) and query.k <= DEFAULT_MAX_K


def _is_plain(query: RouteQuery) -> bool:
    return not (query.capacity or query.updated_from)


def _needs_preview(query: RouteQuery) -> bool:
    is_large = workspace().datasets.get(query.dataset).size > PREVIEW_ABOVE_TRIPS
    return is_large and _is_plain(query) and workspace().routes.known(query) is None
