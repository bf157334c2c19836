"""k-paths as a scikit-learn estimator."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Ints
from ..errors import InputError
from ..io.exports.formats import route_formats
from ..io.exports.report import ReportFacts
from ..io.exports.routes import RouteExport, write_export
from ..io.geo.geodata import read_lines
from ..quality.routes import route_stability, route_validity
from ..roads.matching import match_lines
from ..roads.trips import MatchedTrips
from ..routes.assignment.membership import assign_trips
from ..routes.elbow import suggest_k
from ..routes.filters import TripCounts, TripFilter
from ..routes.finder import RouteFinder
from ..routes.kpaths.updates import update_routes
from ..routes.names import route_names
from ..routes.settings import DEFAULT_MAX_K, RouteSettings
from ..routes.solution import Solution
from ..routes.traffic import trips_per_edge
from .readers import match, read_network

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(eq=False, repr=False)
class KPaths(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """The k routes on a network that serve a set of trips best.

    Trips may be raw or matched, in any form that `read_trips` takes. After `fit`, `labels_` has the
    route of each row of `trips_` (-1 where no route serves it), `routes_` is a GeoDataFrame, and
    `objective_` is the sum of EBD in metres.
    """

    k: int = 10
    _: KW_ONLY
    network: Any = None
    capacity: int | None = None  # the most trips a route may carry; if set, it decides k
    filter: TripFilter | None = None
    time_zone: str | None = None  # of the filter, and of times with no offset
    pinned: Any = None  # lines that stay routes: a file or a GeoDataFrame
    min_length_m: float | None = None
    max_length_m: float | None = None
    method: str = "k-paths"
    measure: str = "ebd"
    assign: str = "index"
    refine: str = "cpep"
    seeding: str = "greedy"
    random_state: int | None = 0
    scheduler: str | None = None

    def fit(self, trips: Any, y: None = None) -> Self:
        finder = self._begin(trips)
        capacity = self.capacity
        return self._keep(
            finder.solve(self.k) if capacity is None else finder.solve_capacity(capacity)
        )

    def partial_fit(self, trips: Any, y: None = None) -> Self:
        """Add trips, and update the routes without starting again."""
        if not hasattr(self, "solution_"):
            return self.fit(trips)
        old, new = self.trips_, self._chosen(trips)
        updated = update_routes(
            self.network_, old.paths, new.paths, self.solution_, self._settings, self.scheduler
        )
        self.trips_: MatchedTrips = MatchedTrips.join([old, new])
        return self._keep(updated)

    def predict(self, trips: Any) -> Ints:
        """The route of each row of `match(trips, network)`, or -1."""
        check_is_fitted(self)
        paths = match(trips, self.network_, scheduler=self.scheduler).paths
        return assign_trips(self.network_, paths, self.solution_).route

    @property
    def routes_(self) -> "GeoDataFrame":
        return self._export().routes_frame()

    def trips_frame(self, routes: Sequence[int] | None = None) -> "GeoDataFrame":
        """The trips that these routes serve, with their own columns."""
        return self._export(routes).trips_frame()

    def to_file(self, path: str | Path, routes: Sequence[int] | None = None) -> None:
        """Export routes in the format that the extension names."""
        formats = route_formats(ReportFacts(filter=self.filter or TripFilter()))
        write_export(Path(path), self._export(routes), formats)

    def validity(self) -> dict[str, float | None]:
        """The seven validity indices, on a sample where the trips are many."""
        check_is_fitted(self)
        paths = self.trips_.paths
        return route_validity(self.network_, paths, [self.solution_], self._settings)[0].values

    def stability(self) -> tuple[float, ...]:
        """For each route, the share of resampled sets of trips in which it comes back."""
        check_is_fitted(self)
        return route_stability(self.network_, self.trips_.paths, self.solution_, self._settings)

    def _begin(self, trips: Any) -> RouteFinder:
        if self.network is None:
            raise InputError("Give the road network: KPaths(k, network=…).")
        self.network_ = read_network(self.network)
        lines = [] if self.pinned is None else read_lines(self.pinned)
        self._settings = RouteSettings(
            method=self.method,
            measure=self.measure,
            assign=self.assign,
            refine=self.refine,
            seeding=self.seeding,
            seed=self.random_state or 0,
            min_length_m=self.min_length_m,
            max_length_m=self.max_length_m,
            pinned=match_lines(self.network_, lines),
        )
        self.trips_ = self._chosen(trips)
        paths = self.trips_.paths
        return RouteFinder(self.network_, paths, self._settings, scheduler=self.scheduler)

    def _chosen(self, source: Any) -> MatchedTrips:
        trips = match(source, self.network_, scheduler=self.scheduler, time_zone=self.time_zone)
        if not self.filter:
            return trips
        zone = self.time_zone or self.network_.time_zone
        return self.filter.applied(self.network_, trips, zone)

    def _keep(self, solution: Solution) -> Self:
        self.solution_, self.objective_ = solution, solution.objective_m
        self._membership = assign_trips(self.network_, self.trips_.paths, solution)
        self.labels_, self.distances_ = self._membership.route, self._membership.distance_m
        return self

    def _export(self, routes: Sequence[int] | None = None) -> RouteExport:
        check_is_fitted(self)
        names = route_names(self.network_, self.solution_.routes, {})
        chosen = range(len(names)) if routes is None else routes
        network, trips, membership = self.network_, self.trips_, self._membership
        return RouteExport(
            network,
            lambda: [trips],
            lambda _: membership,
            lambda: trips_per_edge(trips.paths, np.arange(len(trips)), len(network)),
            self.solution_,
            names,
            chosen,
            lambda: TripCounts(len(trips), len(trips.set_aside), int(trips.leaves_map.sum())),
        )


def elbow(trips: Any, network: Any, max_k: int = DEFAULT_MAX_K, **options: Any) -> pd.DataFrame:
    """A row for each k: `objective_m`, `coverage`, `unserved` and whether it is `suggested`.

    `options` are those of `KPaths`, which gives these very results at each k.
    """
    curve = list(KPaths(network=network, **options)._begin(trips).sweep(max_k))
    figures = ("objective_m", "coverage", "unserved")
    table = pd.DataFrame({name: [getattr(point, name) for point in curve] for name in figures})
    table.insert(0, "k", range(1, len(curve) + 1))
    return table.assign(suggested=table["k"] == suggest_k(table["objective_m"].tolist()))
