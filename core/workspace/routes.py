"""Route queries answered from a workspace's datasets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..analysis.cache import Recent
from ..analysis.routes.analysis import RouteAnalysis
from ..analysis.routes.filter_choices import FilterChoices, filter_choices
from ..analysis.routes.trip_data import TripData
from ..errors import InputError
from ..io import storage
from ..io.exports.report import ReportFacts
from ..io.exports.routes import RouteExport
from ..limits import ROUTES
from ..records import digest_of
from ..roads.network import RoadNetwork
from ..routes.changes import Change, changes_between
from ..routes.names import route_names
from ..routes.solution import Route, Solution
from .route_query import RouteQuery
from .service import DATASETS_IN_MEMORY, DatasetService
from .store.datasets import Dataset, ImportBatch, checked_name
from .store.runs import Run, command_line

# Enough for four panes of Compare and another tab. An analysis of a million trips holds about 1 GB.
_ANALYSES_IN_MEMORY = 6


class RouteService(DatasetService):
    """Finds the `RouteAnalysis` for a query, and adds what is stored: runs, names and revisions."""

    kind = "trips"

    def __post_init__(self) -> None:
        self._networks = Recent[RoadNetwork](DATASETS_IN_MEMORY)
        self._data = Recent[TripData](DATASETS_IN_MEMORY)
        self._analyses = Recent[RouteAnalysis](_ANALYSES_IN_MEMORY)

    def network(self, dataset: str) -> RoadNetwork:
        path = self._datasets.path(self._dataset(dataset).id, storage.NETWORK_FILE)
        return self._networks.get(path, lambda: storage.load_network(path))

    def data(self, dataset: str, revision: int | None = None) -> TripData:
        found = self._dataset(dataset)
        if revision is not None and not 1 <= revision <= found.revision:
            raise InputError(f"{found.name} has revisions 1 to {found.revision}, not {revision}.")
        return self._data_of(found, found.batches_at(revision))

    def _data_of(self, dataset: Dataset, batches: Sequence[ImportBatch]) -> TripData:
        digest = digest_of([batch.digest for batch in batches], dataset.time_zone)

        def stored() -> TripData:
            files = [self._datasets.path(dataset.id, f) for batch in batches for f in batch.files]
            network = self.network(dataset.id)
            return TripData.stored(network, digest, files, dataset.time_zone, self._scheduler)

        return self._data.get((dataset.id, digest), stored)

    def filter_choices(self, dataset: str) -> FilterChoices:
        data = self.data(dataset)
        key = ("choices", data.digest)
        return self._cache.record(key, FilterChoices, lambda: filter_choices(data))

    def analysis(self, query: RouteQuery) -> RouteAnalysis:
        data = self.data(query.dataset, query.revision)
        return self._analyses.get(
            (data, query.filter, query.settings),
            lambda: RouteAnalysis(data, query.filter, query.settings, self._cache),
        )

    def known(self, query: RouteQuery) -> Solution | None:
        """The query's result if it is saved or cached, else None."""
        if saved := self._runs.result(self.fixed(query).to_params(), Solution):
            return saved
        analysis = self.analysis(query)
        if query.updated_from:
            return self._cache.known(_update_key(analysis, query), Solution)
        return analysis.known(query.k, query.capacity)

    def solve(self, query: RouteQuery) -> Solution:
        if solution := self.known(query):
            return solution
        analysis = self.analysis(query)
        if query.updated_from:
            key = _update_key(analysis, query)
            return self._cache.record(key, Solution, lambda: self._updated(query))
        return analysis.solve(query.k, query.capacity)

    def changes(self, query: RouteQuery) -> list[Change]:
        """What appending trips did to the routes of a query that has `updated_from`."""
        before, after = self.solve(_before_update(query)), self.solve(query)
        return changes_between(self.network(query.dataset), before, after)

    def names(self, dataset: str, routes: Sequence[Route]) -> list[str]:
        return route_names(self.network(dataset), routes, self.path_names(dataset))

    def path_names(self, dataset: str) -> dict[tuple[int, ...], str]:
        """The names that the analyst has given, to routes and to bus lines."""
        with self._database.reading() as connection:
            query = "SELECT edges, name FROM route_names WHERE dataset = ?"
            rows = connection.execute(query, [self._dataset(dataset).id]).fetchall()
        return {tuple(map(int, edges.split())): name for edges, name in rows}

    def rename(self, dataset: str, route: Route, name: str) -> None:
        """Name this path, at whatever k it appears. An empty name removes the one it has."""
        self.name_path(dataset, route.edges, name)

    def name_path(self, dataset: str, edges: Sequence[int], name: str) -> None:
        key = (self._dataset(dataset).id, " ".join(map(str, edges)))
        with self._database.writing() as connection:
            connection.execute("DELETE FROM route_names WHERE dataset = ? AND edges = ?", key)
            if name.strip():
                row = (*key, checked_name(name))
                connection.execute("INSERT INTO route_names VALUES (?, ?, ?)", row)

    def export(self, query: RouteQuery, selected: Sequence[int] | None = None) -> RouteExport:
        solution = self.solve(query)
        return self.analysis(query).export(
            solution, self.names(query.dataset, solution.routes), selected
        )

    def report_facts(self, query: RouteQuery) -> ReportFacts:
        dataset = self._dataset(query.dataset)
        curve = partial(self.analysis(query).known_curve, ROUTES.most)
        command = command_line("routes", self.fixed(query).to_params())
        return ReportFacts(dataset.name, dataset.credit, query.filter, command, curve)

    def save_run(self, name: str, query: RouteQuery) -> Run:
        solution = self.solve(query)
        summary = (
            f"{len(solution.routes)} routes cover {solution.coverage:.0%} of the travel of "
            f"{solution.trips:,} trips"
        )
        return self._runs.save(name, "routes", self.fixed(query).to_params(), summary, solution)

    def fixed(self, query: RouteQuery) -> RouteQuery:
        """The query with the dataset's id and revision, so a rename or append cannot change it."""
        dataset = self._dataset(query.dataset)
        return replace(query, dataset=dataset.id, revision=query.revision or dataset.revision)

    def _updated(self, query: RouteQuery) -> Solution:
        dataset, earlier = self._dataset(query.dataset), _before_update(query)
        appended = dataset.appended_between(query.updated_from, query.revision)
        old, new = self.analysis(earlier), self.analysis(query)
        if query.filter:
            added = new.data.paths(new.rows[len(old.rows) :])
        else:  # the old trips are loaded already
            added = self._data_of(dataset, appended).paths()
        return old.update(self.solve(earlier), added)


def _before_update(query: RouteQuery) -> RouteQuery:
    return replace(query, revision=query.updated_from, updated_from=None)


def _update_key(analysis: RouteAnalysis, query: RouteQuery) -> object:
    return (analysis.key, "update", query.updated_from, query.k, query.capacity)
