"""The result in one pane of Compare: routes, bus lines or groups of tracks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..analysis.compare.clusterings import ABSENT, GREY, Clustering, NamedCluster
from ..arrays import Array, Bools, Ints, Longs
from ..drawing.captions import number_of
from ..drawing.lines import as_routes
from ..drawing.palette import colour_of
from ..drawing.tracks import COLOURS
from ..quality.indices import INDICES, Validity, validity
from ..routes.lines.figures import PlanFigures
from ..routes.solution import UNSERVED, Route, Solution
from ..tracks.grouping.grid import mislabelled
from .line_query import LineQuery
from .params import Params
from .route_query import RouteQuery
from .store.runs import Run, is_about_lines
from .track_query import TrackQuery
from .tracks import EditedCell
from .workspace import Workspace

VALIDITY_TRACKS = 1_000


@dataclass(frozen=True)
class Score:
    title: str
    value: float | None
    shape: str = "{:,.0f}"
    reading: str = ""
    higher_is_better: bool | None = None  # None where neither is

    def __str__(self) -> str:
        return "–" if self.value is None else self.shape.format(self.value)


@dataclass(frozen=True)
class _TripPane(ABC):
    """A result about some of a dataset's trips, placed among all that the dataset ever held.

    So a trip has one place in every pane, even after an append is taken back.
    """

    workspace: Workspace
    query: RouteQuery | LineQuery

    @property
    @abstractmethod
    def clustering(self) -> Clustering: ...

    def density(self, members: Bools) -> Longs:
        """On each edge, how many of these trips this result holds."""
        data = self.workspace.routes.data(self.query.dataset, self.query.revision)
        return data.density(np.flatnonzero((members & self.clustering.present)[self._in_revision]))

    def _placed(self, rows: Array, clusters: Array) -> Ints:
        """The cluster of every trip, from the `clusters` of these rows of the revision."""
        cluster_of = np.full(len(self._in_revision), ABSENT, np.int32)
        cluster_of[np.flatnonzero(self._in_revision)[rows]] = clusters
        return cluster_of

    @cached_property
    def _in_revision(self) -> Bools:
        dataset = self.workspace.datasets.get(self.query.dataset)
        added = [batch for batch in dataset.batches if not batch.takes_back]
        standing = dataset.batches_at(self.query.revision)
        return np.repeat([batch in standing for batch in added], [batch.size for batch in added])


@dataclass(frozen=True)
class RouteResult(_TripPane):
    query: RouteQuery

    member: ClassVar = "trip"
    cluster: ClassVar = "route"
    yardstick: ClassVar = "by EBD, whatever found the routes"

    @cached_property
    def solution(self) -> Solution:
        return self.workspace.routes.solve(self.query)

    @cached_property
    def clustering(self) -> Clustering:
        service, routes = self.workspace.routes, self.solution.routes
        names = service.names(self.query, routes)
        clusters = [
            NamedCluster(route.key, f"Route {number_of(route)}", colour_of(route.key), name)
            for route, name in zip(routes, names, strict=True)
        ]
        analysis = service.analysis(self.query)
        nearest = analysis.membership(self.solution).route
        cluster_of = self._placed(
            analysis.rows, np.where(nearest == UNSERVED, len(routes), nearest)
        )
        return Clustering([*clusters, NamedCluster(UNSERVED, "No route", GREY)], cluster_of)

    @property
    def size(self) -> int:
        return self.solution.trips

    def scores(self) -> list[Score]:
        found = self.solution
        length_km = sum(route.length_m for route in found.routes) / 1000
        detour_km, unserved = found.objective_m / found.trips / 1000, found.unserved / found.trips
        return [
            Score("Routes (k)", len(found.routes)),
            Score("Trips", found.trips),
            Score("Length, km", length_km, "{:,.1f}", "Of all the routes together."),
            Score("Travel covered", found.coverage, "{:.1%}", "What lies on its route.", True),
            Score("Trips sharing no road", unserved, "{:.1%}", "With their nearest route.", False),
            Score("Detour per trip, km", detour_km, "{:.2f}", "The objective (EBD).", False),
        ]

    @property
    def routes(self) -> Sequence[Route]:
        return self.solution.routes

    def shared_by_halves(self) -> float | None:
        """The share of road that the routes of two random halves of the trips have in common."""
        k = self.query.k if self.query.capacity is None else len(self.routes)
        return self.workspace.routes.analysis(self.query).shared_by_halves(k)

    def validity(self) -> Validity:
        analysis = self.workspace.routes.analysis(self.query)
        return analysis.validity([self.solution])[0]

    def keep(self, name: str) -> Run:
        """The saved run of this result. If there is none, it is saved under `name`."""
        service = self.workspace.routes
        saved = self.workspace.runs.find(service.fixed(self.query).to_params())
        return saved or service.save_run(name, self.query)


@dataclass(frozen=True)
class LineResult(_TripPane):
    query: LineQuery

    member: ClassVar = "trip"
    cluster: ClassVar = "line"

    @cached_property
    def plan(self) -> PlanFigures:
        return self.workspace.lines.solve(self.query)

    @property
    def routes(self) -> Sequence[Route]:
        """A route for each direction of each line."""
        return as_routes(self.plan.lines)

    @cached_property
    def clustering(self) -> Clustering:
        """A trip belongs to the first new line that it could ride."""
        clusters = [
            NamedCluster(one.number - 1, f"Line {one.number}", colour_of(one.number - 1), one.name)
            for one in self.plan.lines
        ]
        others = ("Today’s lines", "No line", "Short enough to walk")
        clusters += [NamedCluster(-n, title, GREY) for n, title in enumerate(others, 1)]
        analysis = self.workspace.lines.analysis(self.query)
        cluster_of = self._placed(analysis.trips.rows, analysis.first_lines(self.plan))
        return Clustering(clusters, cluster_of)

    @property
    def size(self) -> int:
        return int(self.clustering.present.sum())

    def scores(self) -> list[Score]:
        plan = self.plan
        added = plan.riders - plan.existing_riders
        return [
            Score("New lines", len(plan.lines)),
            Score("Trips too long to walk", plan.trips),
            Score("Length, km", plan.total_m / 1000, "{:,.1f}", "Of all the new lines, both ways."),
            Score("Could ride", plan.share, "{:.1%}", "On a new line or one of today’s.", True),
            Score(
                "Riders added",
                added,
                reading="Today’s lines leave them out.",
                higher_is_better=True,
            ),
        ]

    def shared_by_halves(self) -> float | None:
        return self.workspace.lines.analysis(self.query).shared_by_halves(self.query.k)

    def keep(self, name: str) -> Run:
        """The saved run of this result. If there is none, it is saved under `name`."""
        service = self.workspace.lines
        return service.run_of(self.query) or service.save_run(name, self.query)


@dataclass(frozen=True)
class TrackResult:
    workspace: Workspace
    query: TrackQuery

    member: ClassVar = "track"
    cluster: ClassVar = "group"
    yardstick: ClassVar = "by course and speed, whatever made the groups"

    @cached_property
    def cell(self) -> EditedCell:
        return self.workspace.tracks.cell(self.query)

    @cached_property
    def clustering(self) -> Clustering:
        clusters = [
            NamedCluster(group, f"Group {group + 1}", COLOURS[key % len(COLOURS)])
            for group, key in enumerate(self.cell.colour_keys)
        ]
        return Clustering(clusters, self.cell.groups)

    @property
    def size(self) -> int:
        return len(self.cell.groups)

    def scores(self) -> list[Score]:
        groups = self.cell.groups
        sizes, labels = np.bincount(groups), self.workspace.tracks.label_of_each(self.query.dataset)
        scores = [
            Score("Groups", len(sizes), reading="Each takes one label."),
            Score("Largest group", int(sizes.max())),
            Score("Groups of one", int(np.sum(sizes == 1))),
        ]
        reading = "Labelled tracks that differ from the most of their group."
        wrong = Score(
            "Mislabelled", mislabelled(groups, np.array(labels, object)), "{:,}", reading, False
        )
        return [*scores, wrong] if any(labels) else scores

    def validity(self) -> Validity:
        """The indices by the tracks' profiles, which unlike a run's distance suit any two runs."""
        from scipy.spatial.distance import cdist

        profiles = self.workspace.tracks.analysis(self.query).hierarchy(self.cell.w).profiles
        rows = np.random.default_rng(0).permutation(len(profiles))[:VALIDITY_TRACKS]
        distances = cdist(profiles[rows], profiles[rows])
        return Validity(validity(distances, self.cell.groups[rows]), len(rows))

    def keep(self, name: str) -> Run:
        """The saved run of this result. If there is none, it is saved under `name`."""
        service = self.workspace.tracks
        return service.run_of(self.cell) or service.save_run(name, self.query)


TripResult = RouteResult | LineResult
PaneResult = TripResult | TrackResult


def pane_result(workspace: Workspace, params: Params) -> PaneResult:
    if is_about_lines(params):
        return LineResult(workspace, LineQuery.from_params(params))
    if workspace.datasets.get(dict(params).get("dataset", "")).kind == "trips":
        return RouteResult(workspace, RouteQuery.from_params(params))
    return TrackResult(workspace, TrackQuery.from_params(params))


def validity_scores(result: RouteResult | TrackResult, found: Validity | None) -> list[Score]:
    """The indices as rows of a table, blank while they are not `found`."""
    scores = []
    for index in INDICES:
        value = found.values[index.name] if found else None
        in_metres = index.is_distance and isinstance(result, RouteResult)
        title = f"{index.title}, m" if in_metres else index.title
        shape = "{:,.0f}" if value and value >= 99.9 else "{:#.3g}"
        scores.append(Score(title, value, shape, index.reading, index.higher_is_better))
    return scores
