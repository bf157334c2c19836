"""k-paths as a scikit-learn estimator."""

import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from ..analysis.cache import Cache
from ..analysis.routes.analysis import RouteAnalysis
from ..analysis.routes.elbow import suggested_k
from ..analysis.routes.pins import read_pins
from ..analysis.routes.trip_data import TripData
from ..arrays import Ints
from ..errors import InputError
from ..io.exports.formats import route_formats
from ..io.exports.report import ReportFacts
from ..io.exports.routes import RouteExport, write_export
from ..io.options import ReadOptions
from ..quality.indices import INDICES
from ..roads.trips import MatchedTrips
from ..routes.changes import numbers_kept, renumbered
from ..routes.filtering import filtered
from ..routes.filters import TripFilter
from ..routes.names import route_names
from ..routes.settings import DEFAULT_MAX_K, RouteSettings
from ..routes.solution import Solution
from .readers import match, match_on_roads
from .settings import RandomState, settings_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(eq=False, repr=False)
class KPaths(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """The k routes on a network that serve a set of trips best.

    Trips may be raw or matched, in any form that `read_trips` takes. Raw ones are matched first.

    Parameters
    ----------
    k : int, default=10
        How many routes to find, besides any that are pinned.
    network : path, table, OSMnx graph or the result of `read_network`
        The roads. It must be given before `fit`.
    capacity : int, optional
        The most trips that a route may carry. If given, it decides k.
    filter : TripFilter, optional
        Which trips count.
    time_zone : str, optional
        Of the filter, and of times with no offset. By default, that of the network's place.
    pinned : path or GeoDataFrame, optional
        Lines that stay routes, under their own names. A warning says if a part of one is lost.
    min_length_m, max_length_m : float, optional
        The shortest and the longest route, in metres.
    method : {"k-paths", "frequent-edges", "k-center", "vfkm"}, default="k-paths"
        k-paths, or one of the baselines that its paper compares it with.
    measure : {"ebd", "lors", "edr", "dtw", "frechet", "hausdorff", "erp"}, default="ebd"
        The distance from a trip to a route. EBD counts the road that they do not share.
    assign : {"index", "plain", "bounds", "pivots"}, default="index"
        How each trip finds its nearest route.
    refine : {"cpep", "scan"}, default="cpep"
        How a route is improved: by a search of the road graph, or by taking its best trip.
    seeding : {"greedy", "random", "k-means++"}, default="greedy"
        How the first routes are chosen.
    random_state : int, RandomState or None, default=0
        An int is the command's `--seed`. Otherwise each `fit` draws a seed from the RandomState
        or, for None, from NumPy's global one.
    scheduler : str, optional
        The address of a Dask scheduler to work on, or "local".

    Attributes
    ----------
    trips_ : MatchedTrips
        The trips that passed the filter, in the order of their ids.
    labels_, distances_ : ndarray
        For each of `trips_`, its route (-1 if none serves it) and its EBD in metres.
    routes_ : GeoDataFrame
        A row for each route.
    objective_ : float
        The sum of EBD, in metres.
    solution_ : Solution
        All the figures, with a `history` of the iterations.

    Examples
    --------
    >>> from pathlens.core import KPaths
    >>> model = KPaths(5, network="data/demo/coquimbo-roads.parquet")
    >>> len(model.fit("data/demo/coquimbo-trips.parquet").routes_)
    5
    """

    k: int = 10
    _: KW_ONLY
    network: Any = None
    capacity: int | None = None
    filter: TripFilter | None = None
    time_zone: str | None = None
    pinned: Any = None
    min_length_m: float | None = None
    max_length_m: float | None = None
    method: str = "k-paths"
    measure: str = "ebd"
    assign: str = "index"
    refine: str = "cpep"
    seeding: str = "greedy"
    random_state: RandomState = 0
    scheduler: str | None = None

    def fit(self, trips: Any, y: None = None) -> Self:
        """Find the routes."""
        found = self._read(trips).solve(self.k, self.capacity)
        if self._settings.pinned:  # pinning leaves the other routes their numbers
            plain = self._analysis(self.trips_, pinned=False).solve(self.k, self.capacity)
            found = renumbered(found, numbers_kept(self.network_, plain, found))
        return self._keep(found)

    def partial_fit(self, trips: Any, y: None = None) -> Self:
        """Add trips, and update the routes without starting again."""
        if not hasattr(self, "solution_"):
            return self.fit(trips)
        added = self._chosen(trips)
        updated = self._analysis(self.trips_).update(self.solution_, added.paths)
        self.trips_: MatchedTrips = MatchedTrips.join([self.trips_, added])
        numbers = numbers_kept(self.network_, self.solution_, updated, fill_gaps=True)
        return self._keep(renumbered(updated, numbers))

    def predict(self, trips: Any) -> Ints:
        """The route of each row of `match(trips, network)`, or -1."""
        check_is_fitted(self)
        return self._analysis(self._matched(trips)).membership(self.solution_).route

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
        (found,) = self._analysis(self.trips_).validity([self.solution_])
        return {index.name: found.values[index.name] for index in INDICES}

    def stability(self) -> tuple[float, ...]:
        """For each route, the share of resampled sets of trips in which it comes back."""
        check_is_fitted(self)
        return self._analysis(self.trips_).stability(self.solution_)

    def _read(self, trips: Any) -> RouteAnalysis:
        """Read the network, the pinned lines and the trips."""
        if self.network is None:
            raise InputError("Give the road network: KPaths(k, network=…).")
        options = ReadOptions(time_zone=self.time_zone and str(self.time_zone))
        self.network_, matched = match_on_roads(trips, self.network, options, self.scheduler)
        pins = read_pins(self.network_, [] if self.pinned is None else [self.pinned])
        for note in pins.notes:
            warnings.warn(note, stacklevel=3)
        self._line_names = pins.names
        self._settings = settings_of(self, RouteSettings, pinned=tuple(pins.names))
        self.trips_ = self._chosen(matched)
        return self._analysis(self.trips_)

    def _analysis(self, trips: MatchedTrips, *, pinned: bool = True) -> RouteAnalysis:
        # Not kept: it holds large indexes, and locks that would stop a model from being pickled.
        data = TripData.in_memory(self.network_, "", trips, self.time_zone, self.scheduler)
        settings = self._settings if pinned else replace(self._settings, pinned=())
        return RouteAnalysis(data, TripFilter(), settings, Cache(None))

    def _matched(self, source: Any) -> MatchedTrips:
        return match(source, self.network_, scheduler=self.scheduler, time_zone=self.time_zone)

    def _chosen(self, source: Any) -> MatchedTrips:
        trips, zone = self._matched(source), self.time_zone or self.network_.time_zone
        return filtered(self.filter, self.network_, trips, zone) if self.filter else trips

    def _keep(self, solution: Solution) -> Self:
        self.solution_, self.objective_ = solution, solution.objective_m
        membership = self._analysis(self.trips_).membership(solution)
        self.labels_, self.distances_ = membership.route, membership.distance_m
        return self

    def _export(self, routes: Sequence[int] | None = None) -> RouteExport:
        check_is_fitted(self)
        names = route_names(self.network_, self.solution_.routes, {}, self._line_names)
        return self._analysis(self.trips_).export(self.solution_, names, routes)


def elbow(
    trips: Any,
    network: Any,
    max_k: int = DEFAULT_MAX_K,
    *,
    capacity: int | None = None,
    filter: TripFilter | None = None,
    time_zone: str | None = None,
    pinned: Any = None,
    min_length_m: float | None = None,
    max_length_m: float | None = None,
    method: str = "k-paths",
    measure: str = "ebd",
    assign: str = "index",
    refine: str = "cpep",
    seeding: str = "greedy",
    random_state: RandomState = 0,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Find routes for each k from 1, and suggest the k after which more routes gain little.

    Parameters
    ----------
    trips, network
        In any form that `read_trips` and `read_network` take.
    max_k : int, default=50
        The last k. The table ends sooner if the trips take fewer distinct paths.
    filter, time_zone, pinned, min_length_m, max_length_m
        As for `KPaths`, which gives the same routes at each k.
    method, measure, assign, refine, seeding, random_state, scheduler
        As for `KPaths`.
    capacity : int, optional
        Not used. It is accepted so that one set of keywords serves `KPaths` too.

    Returns
    -------
    DataFrame
        A row for each `k`, with `objective_m`, `coverage`, `unserved` and `suggested`.
        `attrs["suggested_k"]` is the same for any `max_k`. If it lies beyond the table, the last
        row is the one marked as suggested.

    Examples
    --------
    >>> from pathlens.core import elbow
    >>> curve = elbow("data/demo/coquimbo-trips.parquet", "data/demo/coquimbo-roads.parquet", 4)
    >>> curve["k"].tolist()
    [1, 2, 3, 4]
    """
    keywords = dict(locals())
    del keywords["trips"], keywords["max_k"]
    analysis = KPaths(**keywords)._read(trips)
    curve = analysis.elbow(max_k)
    figures = ("objective_m", "coverage", "unserved")
    table = pd.DataFrame({name: [getattr(point, name) for point in curve] for name in figures})
    table.insert(0, "k", range(1, len(curve) + 1))
    table.attrs["suggested_k"] = suggested = suggested_k(analysis)
    table["suggested"] = table["k"] == min(suggested, len(curve))
    return table
