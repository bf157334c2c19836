"""Queries for bus lines, answered from a workspace's datasets."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..analysis.cache import Recent
from ..analysis.lines.analysis import LineAnalysis
from ..analysis.lines.pins import read_pinned_lines, with_names
from ..drawing.lines import headline
from ..errors import InputError, WorkspaceError
from ..io.exports.lines import LineExport
from ..io.exports.report import ReportFacts
from ..io.geo.gtfs import read_existing
from ..routes.lines.existing import ExistingNetwork
from ..routes.lines.figures import PlanFigures
from ..routes.lines.settings import BusLine, LineEdit
from ..routes.names import given_names
from .line_query import LineQuery
from .route_query import RouteQuery
from .routes import RouteService
from .service import DATASETS_IN_MEMORY, DatasetService
from .store.datasets import checked_name
from .store.existing_networks import ExistingNetworks, KeptNetwork
from .store.runs import Run, command_line

_ANALYSES_IN_MEMORY = 6


@dataclass(frozen=True)
class SavedLines:
    plan: PlanFigures
    expected_share: float | None


@dataclass(eq=False)
class LineService(DatasetService):
    """Finds the `LineAnalysis` for a query, and adds what is stored: runs, names and networks."""

    kind = "trips"

    _routes: RouteService

    def __post_init__(self) -> None:
        self._kept = ExistingNetworks(self._database)
        self._networks = Recent[ExistingNetwork](DATASETS_IN_MEMORY)
        self._analyses = Recent[LineAnalysis](_ANALYSES_IN_MEMORY)

    def analysis(self, query: LineQuery) -> LineAnalysis:
        query = self.fixed(query)
        trips = self._routes.analysis(
            RouteQuery(query.dataset, filter=query.filter, revision=query.revision)
        )
        existing = self.existing(query.dataset, query.existing)
        return self._analyses.get(
            (trips.data, query.filter, query.settings, query.existing),
            lambda: LineAnalysis(trips, query.settings, existing),
        )

    def known(self, query: LineQuery) -> PlanFigures | None:
        """The query's result if it is saved or cached, else None."""
        saved = self._saved(query)
        plan = saved.plan if saved else self.analysis(query).known(query.k, query.edits)
        return plan and self._named(query.dataset, plan)

    def solve(self, query: LineQuery) -> PlanFigures:
        return self.known(query) or self._named(
            query.dataset, self.analysis(query).solve(query.k, query.edits)
        )

    def expected_share(self, query: LineQuery) -> float | None:
        """The share of other trips that would ride. It may take two more searches."""
        saved = self._saved(query)
        if saved:
            return saved.expected_share
        return self.analysis(query).expected_share(query.k, query.edits)

    def edit(self, query: LineQuery, number: int | None, line: BusLine | None) -> LineQuery:
        """The query in which a line is replaced, removed with None, or added with no `number`.

        The other lines stay, even those of a saved run that a search would now find elsewhere.
        """
        shown = self.solve(query).by_number
        found = self.analysis(query).known(query.k, query.edits)
        if self._saved(query) and not (found and found.by_number == shown):
            numbers = sorted({*query.numbers, *shown})
            query = replace(query, edits=tuple(LineEdit(n, shown.get(n)) for n in numbers))
        if line and number in shown:
            self._pass_name_on(query.dataset, shown[number], line)
        return query.with_line(number or max([0, *query.numbers, *shown]) + 1, line)

    def pin_file(self, query: LineQuery, *paths: Path) -> LineQuery:
        """The query with the lines of files pinned. They keep the names that those give them."""
        pinned = read_pinned_lines(self._routes.network(query.dataset), paths)
        with suppress(WorkspaceError):  # lines can be pinned in a read-only workspace too
            for path, name in pinned.names.items():
                self._routes.name_path(query.dataset, path, name)
        return query.with_pins(pinned.lines)

    def rename(self, dataset: str, line: BusLine, name: str) -> None:
        """The name stays with the line as it shifts a little. An empty one removes it."""
        paths = line.directions[:1]
        if not name.strip():  # or the line would take the name again from its earlier shapes
            network, given = self._routes.network(dataset), self._routes.path_names(dataset)
            removed = given_names(network, paths, given).get(0)
            paths = tuple(
                path
                for path, other in given.items()
                if other == removed and given_names(network, paths, {path: other})
            )
        for path in paths:
            self._routes.name_path(dataset, path, name)

    def add_existing(
        self, dataset: str, path: Path | ExistingNetwork, name: str | None = None
    ) -> KeptNetwork:
        """Keep today's lines with the dataset. A broken feed, or another city's, is refused."""
        found, network = self._dataset(dataset), read_existing(path)
        network.courses(self._routes.network(found.id))
        title = name or (path.name[:100] if isinstance(path, Path) else "Today’s lines")
        return self._kept.add(found.id, checked_name(title), network)

    def join_existing(self, dataset: str, ids_or_names: Sequence[str]) -> KeptNetwork:
        """Keep several of the dataset's networks as one, such as its buses and its metro."""
        owner = self._dataset(dataset).id
        parts = list(dict.fromkeys(self._kept.get(owner, one) for one in ids_or_names))
        if len(parts) == 1:
            return parts[0]
        joined = ExistingNetwork.join([self.existing(owner, part.id) for part in parts])
        return self._kept.add(owner, " + ".join(part.name for part in parts)[:100], joined)

    def existing_networks(self, dataset: str) -> list[KeptNetwork]:
        """The newest first."""
        return self._kept.all(self._dataset(dataset).id)

    def existing(self, dataset: str, id_or_name: str | None) -> ExistingNetwork:
        """With None, a network with no lines."""
        if id_or_name is None:
            return ExistingNetwork()
        owner = self._dataset(dataset).id
        network_id = self._kept.get(owner, id_or_name).id
        return self._networks.get(network_id, lambda: self._kept.load(owner, network_id))

    def delete_existing(self, dataset: str, id_or_name: str) -> None:
        """It is refused while a saved run builds on the network."""
        owner = self._dataset(dataset).id
        kept = self._kept.get(owner, id_or_name)
        for run in self._runs.all():
            if run.dataset == owner and ("existing", kept.id) in run.params:
                raise InputError(f"The saved run {run.name!r} uses {kept.name}. Delete it first.")
        self._kept.delete(owner, kept.id)

    def export(self, query: LineQuery, selected: Sequence[int] | None = None) -> LineExport:
        """`selected` are line numbers."""
        plan = self.solve(query)
        return self.analysis(query).export(
            plan, query.k, lambda: self.expected_share(query), selected
        )

    def report_facts(self, query: LineQuery) -> ReportFacts:
        dataset = self._dataset(query.dataset)
        command = command_line("lines", self.fixed(query).to_params())
        return ReportFacts(dataset.name, dataset.credit, query.filter, command)

    def save_run(self, name: str, query: LineQuery) -> Run:
        saved = SavedLines(self.solve(query), self.expected_share(query))
        summary = headline(saved.plan) + ", with edits by hand" * bool(query.edits)
        return self._runs.save(name, "lines", self._run_params(query), summary, saved)

    def run_of(self, query: LineQuery) -> Run | None:
        """A saved run of this very query."""
        return self._runs.find(self._run_params(query))

    def fixed(self, query: LineQuery) -> LineQuery:
        """The query with ids and a revision, so that a rename or append cannot change it."""
        dataset = self._dataset(query.dataset)
        existing = self._kept.get(dataset.id, query.existing).id if query.existing else None
        revision = dataset.revision if query.revision is None else query.revision
        return replace(query, dataset=dataset.id, revision=revision, existing=existing)

    def _saved(self, query: LineQuery) -> SavedLines | None:
        return self._runs.result(self._run_params(query), SavedLines)

    def _run_params(self, query: LineQuery) -> list[tuple[str, str]]:
        """They always have the walk, which tells them from those of corridors."""
        params = self.fixed(query).to_params()
        return (
            params if "walk" in dict(params) else [*params, ("walk", f"{query.settings.walk_m:g}")]
        )

    def _pass_name_on(self, dataset: str, old: BusLine, new: BusLine) -> None:
        network, given = self._routes.network(dataset), self._routes.path_names(dataset)
        for name in given_names(network, old.directions[:1], given).values():
            with suppress(WorkspaceError):  # lines can be edited in a read-only workspace too
                self.rename(dataset, new, name)

    def _named(self, dataset: str, plan: PlanFigures) -> PlanFigures:
        return with_names(self._routes.network(dataset), plan, self._routes.path_names(dataset))
