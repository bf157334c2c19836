"""Finding routes in the background. A slow query is answered twice: by a preview, then in full."""

from dataclasses import dataclass
from functools import partial

from ...core.routes.solution import Solution
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.routes import RouteDesk
from ..shell.wiring import workspace
from .job_watch import Status, Tick, follow, status_of

# With fewer trips the result itself comes about as soon as a preview would.
PREVIEW_ABOVE_TRIPS = 50_000


@dataclass(frozen=True)
class Search:
    status: Status
    found: Solution | None = None
    is_preview: bool = False


def search(tick: Tick, query: RouteQuery, *, is_on_map: bool) -> Search:
    """Call it on every tick of a `JobWatch`. `is_on_map` once the query's preview is drawn."""
    desk = workspace().routes
    is_preview = not is_on_map and _needs_preview(query)
    work = (
        partial(desk.study(query).preview, query.k) if is_preview else partial(_solve, desk, query)
    )
    job = follow(tick, (query, is_preview), work)
    status = status_of(job)
    if status["state"] != "done":
        return Search(status)
    going_on = Status(state="running", text="Using every trip…", share=None)
    return Search(going_on if is_preview else status, job.result, is_preview)


def _solve(desk: RouteDesk, query: RouteQuery) -> Solution:
    """Also counts the trips, so that the headline finds that done."""
    solution = desk.solve(query)
    desk.study(query).counts()
    return solution


def _needs_preview(query: RouteQuery) -> bool:
    is_large = workspace().datasets.get(query.dataset).size > PREVIEW_ABOVE_TRIPS
    is_plain = not (query.capacity or query.updated_from)
    return is_large and is_plain and workspace().routes.known(query) is None
