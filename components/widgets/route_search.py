"""Finding routes in the background. A slow query is answered twice: by a preview, then in full."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from ...core.routes.solution import Solution
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.routes import RouteService
from ..shell.wiring import workspace
from .job_watch import Status, Tick, follow, status_of

Found = TypeVar("Found")

# With fewer trips the result itself comes about as soon as a preview would.
PREVIEW_ABOVE_TRIPS = 50_000


@dataclass(frozen=True)
class SearchState(Generic[Found]):
    status: Status
    found: Found | None = None
    is_preview: bool = False


def search(tick: Tick, query: RouteQuery, *, is_on_map: bool) -> SearchState[Solution]:
    """Call it on every tick of a `JobWatch`. `is_on_map` once the query's preview is drawn."""
    service = workspace().routes
    wants_preview = not is_on_map and _needs_preview(query)
    preview = partial(service.preview, query) if wants_preview else None
    return preview_then_solve(tick, query, preview, partial(_solve, service, query))


def preview_then_solve(
    tick: Tick, query: Hashable, preview: Callable[[], Found] | None, solve: Callable[[], Found]
) -> SearchState[Found]:
    """Follow the `preview` while there is one to make, and else `solve`."""
    is_preview = preview is not None
    job = follow(tick, (query, is_preview), preview or solve)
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


def _needs_preview(query: RouteQuery) -> bool:
    is_large = workspace().datasets.get(query.dataset).size > PREVIEW_ABOVE_TRIPS
    is_plain = not (query.capacity or query.updated_from)
    return is_large and is_plain and workspace().routes.known(query) is None
