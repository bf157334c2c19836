"""The queries that a screen starts with, before the analyst has chosen any."""

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..limits import ROUTES
from ..routes.filters import TripFilter
from ..routes.measures.medoids import distinct_rows
from ..tracks.grouping.grid import ALPHAS
from .route_query import RouteQuery
from .track_query import TrackQuery
from .workspace import Workspace

MORNING, NIGHT = TripFilter(hours=(7, 10)), TripFilter(hours=(22, 6))
# With fewer, routes are little more than single trips.
_TRIPS_PER_ROUTE = 5
# More trips are all but sure to differ, and loading them would hold up the page.
_QUICKLY_LOADED_TRIPS = 50_000


def possible_k(workspace: Workspace, dataset: str, wanted: int) -> int:
    """`wanted`, unless the dataset's trips take fewer distinct paths."""
    if workspace.datasets.get(dataset).size > _QUICKLY_LOADED_TRIPS:
        return wanted
    rows = np.arange(len(data := workspace.routes.data(dataset)))
    return len(distinct_rows(data.take(rows).paths, rows, wanted))


def starting_route_queries(
    workspace: Workspace, query: RouteQuery | None, dataset: str
) -> list[RouteQuery]:
    """`query` and one to compare it with. By default: morning and night, or two values of k."""
    if query and query.filter:
        return [query, replace(query, filter=TripFilter(), updated_from=None)]
    plain = RouteQuery(dataset)
    if not query and possible_k(workspace, dataset, plain.k) == plain.k:
        periods = [replace(plain, filter=period) for period in (MORNING, NIGHT)]
        if all(_is_busy(workspace, period) for period in periods):
            return periods
    worthwhile = max(workspace.datasets.get(dataset).size // _TRIPS_PER_ROUTE, 2)
    most = possible_k(workspace, dataset, min(worthwhile, 2 * (query or plain).k, ROUTES.most))
    first = query or replace(plain, k=min(plain.k, most))
    k = first.k * 2 if first.k * 2 <= most else max(first.k // 2, 1)
    return [first, replace(first, k=k, capacity=None, updated_from=None)]


def _is_busy(workspace: Workspace, query: RouteQuery) -> bool:
    analysis = workspace.routes.analysis(query)

    def count() -> int:
        try:
            return len(analysis.rows)
        except InputError:  # no times, or no trip in these hours
            return 0

    return analysis.cache.record((analysis.key, "trips"), int, count) >= _TRIPS_PER_ROUTE * query.k


def starting_track_queries(
    workspace: Workspace, query: TrackQuery | None, dataset: str
) -> list[TrackQuery]:
    """`query` or the suggested cell, then a cell of small blocks and a coarse one."""
    first = query or TrackQuery(dataset)
    ws, steps = workspace.tracks.analysis(first).block_sizes, ALPHAS
    corners = [(ws[1], steps[1]), (ws[-2], steps[-1])]
    others = [first.at(w, alpha) for w, alpha in corners]
    return list(dict.fromkeys([first, *others]))
