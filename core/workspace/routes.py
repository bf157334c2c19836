"""Route queries answered from a workspace's datasets."""

from collections.abc import Callable, Mapping, Sequence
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
from ..routes.baselines.method import is_baseline
from ..routes.changes import Change, changes_between, numbers_kept, renumbered
from ..routes.names import paths_to_rename, route_names
from ..routes.solution import Path, Route, Solution
from .params import Params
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
        if saved := self._runs.result(self._run_params(query), Solution):
            return saved
        analysis = self.analysis(query)
        found = (
            self._cache.known(_update_key(analysis, query), Solution)
            if query.updated_from
            else analysis.known(query.k, query.capacity)
        )
        numbers: tuple[int, ...] | None = query.numbers
        if self._keeps_first_numbers(query):
            numbers = self._cache.known((analysis.key, "numbers"), tuple[int, ...])
        return None if found is None or numbers is None else renumbered(found, numbers)

    def solve(self, query: RouteQuery) -> Solution:
        if solution := self.known(query):
            return solution
        analysis, numbers = self.analysis(query), query.numbers
        if query.updated_from:
            key = _update_key(analysis, query)
            found = self._cache.record(key, Solution, lambda: self._updated(query))
        else:
            found = analysis.solve(query.k, query.capacity)
        if self._keeps_first_numbers(query):
            key = (analysis.key, "numbers")
            numbers = self._cache.record(key, tuple[int, ...], lambda: self._first_numbers(query))
        return renumbered(found, numbers)

    def preview(self, query: RouteQuery) -> Solution:
        return renumbered(self.analysis(query).preview(query.k), query.numbers)

    def repinned(self, query: RouteQuery, pins: Mapping[Path, str]) -> RouteQuery:
        """The query with these pins for its own. The routes that stay keep their numbers."""
        return repinned(self.network(query.dataset), query, pins, self.solve)

    def changes(self, query: RouteQuery) -> list[Change]:
        """What appending trips did to the routes of a query that has `updated_from`."""
        before, after = self.solve(_before_update(query)), self.solve(query)
        return changes_between(self.network(query.dataset), before, after)

    def names(self, query: RouteQuery, routes: Sequence[Route]) -> list[str]:
        run = self._opened_run(query)
        given = dict(run.path_names) if run else self.path_names(query.dataset)
        return route_names(self.network(query.dataset), routes, given, query.line_names)

    def path_names(self, dataset: str) -> dict[Path, str]:
        """The names that the analyst has given, to routes and to bus lines."""
        with self._database.reading() as connection:
            query = "SELECT edges, name FROM route_names WHERE dataset = ?"
            rows = connection.execute(query, [self._dataset(dataset).id]).fetchall()
        return {tuple(map(int, edges.split())): name for edges, name in rows}

    def rename(self, query: RouteQuery, route: Route, name: str) -> None:
        """Name a route of the query, at whatever k it appears. An empty name removes its name.

        Saved runs keep their names, but for the one that the query opens.
        """
        network, routes = self.network(query.dataset), self.solve(query).routes
        paths_among = partial(paths_to_rename, network, routes, route, lines=query.line_names)
        for path in paths_among(self.path_names(query.dataset)):
            self.name_path(query.dataset, path, name)
        if run := self._opened_run(query):
            given = dict(run.path_names)
            given |= dict.fromkeys(paths_among(given), name.strip() and checked_name(name))
            self._runs.name_paths(run.id, (pair for pair in given.items() if pair[1]))

    def name_path(self, dataset: str, edges: Sequence[int], name: str) -> None:
        key = (self._dataset(dataset).id, " ".join(map(str, edges)))
        with self._database.writing() as connection:
            connection.execute("DELETE FROM route_names WHERE dataset = ? AND edges = ?", key)
            if name.strip():
                row = (*key, checked_name(name))
                connection.execute("INSERT INTO route_names VALUES (?, ?, ?)", row)

    def export(self, query: RouteQuery, selected: Sequence[int] | None = None) -> RouteExport:
        solution = self.solve(query)
        return self.analysis(query).export(solution, self.names(query, solution.routes), selected)

    def report_facts(self, query: RouteQuery) -> ReportFacts:
        dataset = self._dataset(query.dataset)
        curve = partial(self.analysis(query).known_curve, ROUTES.most)
        run = self._opened_run(query)
        command = command_line("routes", run.params if run else self._run_params(query))
        return ReportFacts(dataset.name, dataset.credit, query.filter, command, curve)

    def save_run(self, name: str, query: RouteQuery) -> Run:
        solution = self.solve(query)
        summary = (
            f"{len(solution.routes)} routes cover {solution.coverage:.0%} of the travel of "
            f"{solution.trips:,} trips"
        )
        run = self._opened_run(query)
        names = run.path_names if run else self.path_names(query.dataset).items()
        return self._runs.save(name, "routes", self._run_params(query), summary, solution, names)

    def fixed(self, query: RouteQuery) -> RouteQuery:
        """The query with the dataset's id and revision, so a rename or append cannot change it."""
        dataset = self._dataset(query.dataset)
        return replace(query, dataset=dataset.id, revision=query.revision or dataset.revision)

    def _run_params(self, query: RouteQuery) -> Params:
        return replace(self.fixed(query), run=None).to_params()

    def _opened_run(self, query: RouteQuery) -> Run | None:
        """The saved run that the query names, unless a choice has been changed since."""
        return self._runs.find(self.fixed(query).to_params()) if query.run else None

    def _keeps_first_numbers(self, query: RouteQuery) -> bool:
        """Whether routes are found afresh after an append, by a method that keeps its keys."""
        is_afresh = not (query.numbers or query.updated_from or query.capacity)
        return is_afresh and not is_baseline(query.settings) and self.fixed(query).revision != 1

    def _first_numbers(self, query: RouteQuery) -> tuple[int, ...]:
        """The numbers from before any append. They are paired at one k, so that k changes none."""
        first = self.analysis(replace(query, revision=1))
        try:
            before, after = first.solve(RouteQuery.k), self.analysis(query).solve(RouteQuery.k)
        except InputError:  # too few trips for that k, at least at first
            return ()
        return numbers_kept(first.network, before, after, fill_gaps=True)

    def _updated(self, query: RouteQuery) -> Solution:
        dataset, earlier = self._dataset(query.dataset), _before_update(replace(query, numbers=()))
        appended = dataset.appended_between(query.updated_from, query.revision)
        old, new = self.analysis(earlier), self.analysis(query)
        if query.filter:
            added = new.data.paths(new.rows[len(old.rows) :])
        else:  # the old trips are loaded already
            added = self._data_of(dataset, appended).paths()
        before = self.solve(earlier)
        after = old.update(before, added)
        return renumbered(after, numbers_kept(old.network, before, after, fill_gaps=True))


def repinned(
    network: RoadNetwork,
    query: RouteQuery,
    pins: Mapping[Path, str],
    solve: Callable[[RouteQuery], Solution],
) -> RouteQuery:
    """The query with these pins for its own. The routes that stay keep their numbers."""
    changed = query.with_pins(pins)
    if not pins:
        return changed
    after = solve(changed)  # first, as it refuses a method that takes no pins
    return replace(changed, numbers=numbers_kept(network, solve(query), after))


def _before_update(query: RouteQuery) -> RouteQuery:
    return replace(query, revision=query.updated_from, updated_from=None)


def _update_key(analysis: RouteAnalysis, query: RouteQuery) -> object:
    return (analysis.key, "update", query.updated_from, query.k, query.capacity)
