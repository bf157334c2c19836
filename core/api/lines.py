"""Bus lines as a scikit-learn estimator."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..analysis.cache import Cache
from ..analysis.lines.analysis import LineAnalysis
from ..analysis.lines.pins import read_pinned_lines, with_names
from ..analysis.routes.analysis import RouteAnalysis
from ..analysis.routes.trip_data import TripData
from ..errors import InputError
from ..io.exports.formats import line_formats
from ..io.exports.lines import LineExport
from ..io.exports.report import ReportFacts
from ..io.exports.routes import write_export
from ..io.geo.geodata import read_area
from ..io.geo.gtfs import read_existing
from ..io.options import ReadOptions
from ..roads.trips import MatchedTrips
from ..routes.filters import TripFilter
from ..routes.lines.existing import ExistingNetwork
from ..routes.lines.settings import (
    DEFAULT_HEADWAY_MIN,
    DEFAULT_MAX_LENGTH_M,
    DEFAULT_WALK_M,
    LineSettings,
)
from ..routes.settings import RouteSettings
from .readers import match, match_on_roads
from .settings import RandomState, settings_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(eq=False, repr=False)
class BusLines(BaseEstimator):  # type: ignore[misc]
    """The k new bus lines that the most trips could ride from door to door.

    Trips may be in any form that `read_trips` takes, also a table of starts and ends.

    Parameters
    ----------
    k : int, default=5
        How many lines to find, besides any that are pinned. With 0, `existing` is scored alone.
    network : path, table, OSMnx graph or the result of `read_network`
        The roads. It must be given before `fit`.
    existing : path or GeoDataFrame, optional
        Today's lines: a GTFS feed, or a line for each direction.
    walk_m : float, default=400
        The longest walk to or from a line, in metres.
    min_length_m, max_length_m : float, default=0 and 12000
        The length of a line each way, or once round a loop, in metres.
    shape : {"any", "two-way", "loop"}, default="any"
        The kind of new line.
    keep_out : path or GeoDataFrame, optional
        Polygons that no new line enters.
    pinned : path or GeoDataFrame, optional
        Lines that stay. Each snaps to the roads, and gets a way back unless it is a loop.
    filter : TripFilter, optional
        Which trips count.
    time_zone : str, optional
        Of the filter, and of times with no offset. By default, that of the network's place.
    random_state : int, RandomState or None, default=0
        An int is the command's `--seed`. Otherwise each `fit` draws a seed.
    scheduler : str, optional
        The address of a Dask scheduler to match the trips on, or "local".

    Attributes
    ----------
    lines_ : GeoDataFrame
        A row for each direction of each new line.
    stops_ : GeoDataFrame
        A row for each stop, with its boardings and the load.
    n_trips_ : int
        The trips that are too long to walk.
    riders_, existing_riders_ : int
        Those that could ride any line, and those that could ride today's.
    expected_share_ : float or None
        The share of other trips that would ride, from a held-out half. Computed on first use.
    plan_ : PlanFigures
        All the figures.

    Examples
    --------
    >>> from pathlens.core import BusLines
    >>> model = BusLines(2, network="data/demo/coquimbo-roads.parquet", shape="two-way")
    >>> model.fit("data/demo/coquimbo-trips.parquet").lines_["direction"].tolist()
    ['out', 'back', 'out', 'back']
    """

    k: int = 5
    _: KW_ONLY
    network: Any = None
    existing: Any = None
    walk_m: float = DEFAULT_WALK_M
    min_length_m: float = 0
    max_length_m: float = DEFAULT_MAX_LENGTH_M
    shape: str = "any"
    keep_out: Any = None
    pinned: Any = None
    filter: TripFilter | None = None
    time_zone: str | None = None
    random_state: RandomState = 0
    scheduler: str | None = None

    def fit(self, trips: Any, y: None = None) -> Self:
        """Find the lines."""
        if self.network is None:
            raise InputError("Give the road network: BusLines(k, network=…).")
        existing = ExistingNetwork() if self.existing is None else read_existing(self.existing)
        area = None if self.keep_out is None else read_area(self.keep_out).wkt
        options = ReadOptions(time_zone=self.time_zone and str(self.time_zone))
        network, matched = match_on_roads(trips, self.network, options, self.scheduler)
        self._network, self._existing = network, existing
        chosen = self._chosen(matched)
        pinned = read_pinned_lines(network, [] if self.pinned is None else [self.pinned])
        settings = settings_of(self, LineSettings, keep_out=area, pinned=())
        self._settings = settings.with_pins(pinned.lines)
        analysis = LineAnalysis(chosen, self._settings, existing)
        self.plan_ = with_names(network, analysis.solve(self.k), pinned.names)
        self._found = analysis.plan(self.k)
        self._trips, self._k = matched, self.k
        self.n_trips_, self.riders_ = self.plan_.trips, self.plan_.riders
        self.existing_riders_ = self.plan_.existing_riders
        self.__dict__.pop("expected_share_", None)
        return self

    def score(self, trips: Any, y: None = None) -> float:
        """The share that could ride, among those of these trips that are too long to walk."""
        return self._analysis(trips).score(self.plan_.by_number).share

    def riders_frame(self, trips: Any = None) -> pd.DataFrame:
        """A row for each trip, by default those of `fit`, with the lines that it could ride."""
        export = self._analysis(trips).export(self.plan_, self._k, lambda: None)
        return pl.concat(export.riders_tables(), how="diagonal_relaxed").to_pandas()

    def periods(self) -> pd.DataFrame:
        """The riders of these lines in each period of the week."""
        return self._analysis().periods(self.plan_).to_pandas()

    @property
    def lines_(self) -> "GeoDataFrame":
        return self._export().lines_layer().to_frame()

    @property
    def stops_(self) -> "GeoDataFrame":
        return self._export().stops_frame()

    @cached_property
    def expected_share_(self) -> float | None:
        return self._analysis().held_out(self._found)

    def to_file(
        self,
        path: str | Path,
        lines: Sequence[int] | None = None,
        headway_min: float = DEFAULT_HEADWAY_MIN,
    ) -> None:
        """Export the lines with these numbers in the format of the extension; .zip is GTFS."""
        formats = line_formats(
            ReportFacts("Bus lines", filter=self.filter or TripFilter()), headway_min
        )
        write_export(Path(path), self._export(lines), formats)

    def _chosen(self, trips: MatchedTrips) -> RouteAnalysis:
        data = TripData.in_memory(self._network, "", trips, self.time_zone)
        return RouteAnalysis(data, self.filter or TripFilter(), RouteSettings(), Cache(None))

    def _analysis(self, source: Any = None) -> LineAnalysis:
        # Not kept: it holds large tables, and locks that would stop a model from being pickled.
        check_is_fitted(self, "plan_")
        source = self._trips if source is None else source
        trips = match(source, self._network, scheduler=self.scheduler, time_zone=self.time_zone)
        return LineAnalysis(self._chosen(trips), self._settings, self._existing)

    def _export(self, lines: Sequence[int] | None = None) -> LineExport:
        return self._analysis().export(self.plan_, self._k, lambda: self.expected_share_, lines)
