"""HMM clustering as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import polars as pl
import shapely
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from ..analysis.cache import Cache
from ..analysis.tracks.analysis import TrackAnalysis
from ..arrays import Ints
from ..errors import InputError
from ..tracks.grouping.sample import place_tracks
from ..tracks.settings import Distance, Engine, Preset, TrackSettings
from .readers import read_tracks

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(eq=False, repr=False)
class TrackClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Groups of camera tracks to label. What is left as None is chosen from the data.

    Tracks may be in any form that `read_tracks` takes. After `fit`, `labels_` has the group of each
    of `track_ids_`, and `w_` and `alpha_` are the values used.
    """

    w: float | None = None
    alpha: float | None = None
    _: KW_ONLY
    n_clusters: int | None = None  # in place of alpha
    preset: Preset = "default"
    distance: Distance = "com"
    weights: tuple[float, float, float, float] = TrackSettings().weights
    engine: Engine = "compiled"
    random_state: int | None = 0
    scheduler: str | None = None

    def fit(self, tracks: Any, y: None = None) -> Self:
        self._analysis = self._analysis_of(tracks)
        self._cell = self._analysis.cell(self.w, self.alpha, self.n_clusters)
        self.w_, self.alpha_ = self._cell.w, self._cell.alpha
        return self

    def partial_fit(self, tracks: Any, y: None = None) -> Self:
        """Put more tracks into the groups that there are."""
        if not hasattr(self, "w_"):
            return self.fit(tracks)
        old, new = self._analysis.tracks, read_tracks(tracks)
        if repeated := set(old.ids) & set(new.ids):
            raise InputError(
                f"There already is a track {min(repeated)!r}. Give new tracks new ids."
            )
        self._cell = replace(self._cell, groups=np.r_[self.labels_, self.predict(new)])
        rows = pl.concat([old.rows, new.rows], how="diagonal_relaxed")
        self._analysis = self._analysis_of(replace(old, rows=rows))
        return self

    def predict(self, tracks: Any) -> Ints:
        """For each of `read_tracks(tracks).ids`, the group of the most similar known track."""
        check_is_fitted(self)
        known, settings = self._analysis.tracks, self._analysis.settings
        return place_tracks(read_tracks(tracks), known, self.labels_, self.w_, settings)

    def grid(self, tracks: Any) -> pd.DataFrame:
        """A row for each w and alpha, with its number of `clusters` and its `labels`."""
        cells = [(c.w, c.alpha, c.group_count, c.groups) for c in self._analysis_of(tracks).grid()]
        table = pd.DataFrame(cells, columns=["w", "alpha", "clusters", "labels"])
        return table.sort_values(["w", "alpha"], ignore_index=True)

    @property
    def labels_(self) -> Ints:
        return self._cell.groups

    @property
    def track_ids_(self) -> list[str]:
        return self._analysis.tracks.ids.to_list()

    def tracks_frame(self) -> "GeoDataFrame":
        """A row for each track, with its `cluster` and its line in the scene's own units."""
        from geopandas import GeoDataFrame

        check_is_fitted(self)
        points = self._analysis.tracks.points
        shapes = [shapely.LineString(xy) if len(xy) > 1 else shapely.Point(xy[0]) for xy in points]
        return GeoDataFrame({"track_id": self.track_ids_, "cluster": self.labels_}, geometry=shapes)

    def to_file(
        self,
        path: str | Path,
        groups: Sequence[int] | None = None,
        labels: Mapping[int, str] | None = None,
    ) -> None:
        """Export groups as .csv, .txt or .zip (MOT), or .xml (CVAT); `labels` names them."""
        check_is_fitted(self)
        names = labels or {}
        members = zip(self.track_ids_, self.labels_.tolist(), strict=True)
        by_track = {track: names[group] for track, group in members if group in names}
        self._analysis.export(Path(path), self._cell, self._cell.members(groups), by_track, {})

    def _analysis_of(self, tracks: Any) -> TrackAnalysis:
        seed = self.random_state or 0
        settings = TrackSettings(self.preset, self.distance, self.weights, self.engine, seed)
        return TrackAnalysis(read_tracks(tracks), "", settings, Cache(None), self.scheduler)
