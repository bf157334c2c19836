"""Routes from a sample of what an import has read so far. They are shown, and never kept."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from ...errors import PathlensError
from ...io.networks import NetworkFile
from ...io.on_roads import read_sample_on_roads
from ...io.trips.row_sample import MOST_TRIPS, RowSample, SampledRows
from ...parallel.threads import on_this_thread
from ...progress import WAIT_S, report
from ...roads.matching import match_trips
from ...roads.network import RoadNetwork
from ...roads.trips import GpsTrips
from ...routes.finder import RouteFinder
from ...routes.solution import Solution
from ..jobs import Job
from ..route_query import RouteQuery

# An import that ends sooner has no provisional routes, and pays for none.
FIRST_AFTER_S = 1.0
LONG_IMPORT_BYTES = 64 * 2**20  # files this large take longer, so the search starts at once
FIRST_TRIPS = 1_000
_GROWTH = 3  # of the sample, from one result to the next
# The pause after each result, as a multiple of the work it took. The import keeps the rest.
_PAUSE = 6


@dataclass(frozen=True, eq=False)
class ProvisionalRoutes:
    network: RoadNetwork
    solution: Solution  # its figures count the sample's trips only
    rows_read: int  # the rows that the sample was drawn from
    is_of_all_rows: bool


_searches: dict[Hashable, "_Search"] = {}


def provisional_routes(key: Hashable) -> ProvisionalRoutes | None:
    """The latest routes of the import that is running under this key, if it has any yet."""
    return search.latest if (search := _searches.get(key)) else None


@contextmanager
def finding_provisional_routes(key: Hashable, roads: NetworkFile, size: int) -> Iterator[RowSample]:
    """For as long as the block lasts, find routes in the sample that its reader is to fill."""
    search = _searches[key] = _Search(roads)
    job = Job(key, partial(search.run, 0 if size >= LONG_IMPORT_BYTES else FIRST_AFTER_S))
    try:
        yield search.sample
    finally:
        job.cancel()
        _searches.pop(key, None)


class _Search:
    def __init__(self, roads: NetworkFile) -> None:
        self.sample = RowSample()
        self.latest: ProvisionalRoutes | None = None
        self._roads = roads

    def run(self, pause_s: float) -> None:
        """Go on until the largest sample of all the rows has been used."""
        trips, used = FIRST_TRIPS, None
        while True:
            _pause(pause_s)
            rows, pause_s = self.sample.latest, WAIT_S
            if rows is None or (rows, trips) == used or self._knows_more_than(rows):
                continue
            began, used = time.thread_time(), (rows, trips)
            # The pool is full of the import's chunks. And what is wrong is the import's to say.
            with on_this_thread(), suppress(PathlensError):
                self.latest = self._routes(rows, trips)
            if rows.is_complete and trips == MOST_TRIPS:
                return
            trips, pause_s = min(trips * _GROWTH, MOST_TRIPS), _PAUSE * (time.thread_time() - began)

    def _knows_more_than(self, rows: SampledRows) -> bool:
        """So it does when walks have made the import start again on other roads."""
        return self.latest is not None and self.latest.rows_read > rows.rows_read

    def _routes(self, rows: SampledRows, trips: int) -> ProvisionalRoutes:
        self._roads, file = read_sample_on_roads(rows, trips, self._roads)
        network, found, query = self._roads.network, file.trips, RouteQuery("")
        matched = match_trips(network, found) if isinstance(found, GpsTrips) else found
        *_, solution = RouteFinder(network, matched.paths, query.settings).sweep(query.k)
        return ProvisionalRoutes(network, solution, rows.rows_read, rows.is_complete)


def _pause(seconds: float) -> None:
    """Wait, and notice Cancel."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, WAIT_S))
        report("Waiting for rows")
