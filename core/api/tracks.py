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
from .settings import RandomState, settings_of

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


@dataclass(eq=False, repr=False)
class TrackClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Groups of camera tracks that move alike, so that a whole group can take one label.

    Tracks may be in any form that `read_tracks` takes.

    Parameters
    ----------
    w : float, optional
        The size of the blocks that the scene is divided into, in the tracks' units. By default
        it is chosen from the data.
    alpha : float, optional
        More gives fewer groups. By default it is chosen from the data.
    n_clusters : int, optional
        In place of `alpha`: this many groups.
    preset : {"default", "published"}, default="default"
        "published" follows the paper's method.
    distance : {"com", "hmm", "t", "euclid"}, default="com"
        What is compared: HMMs with starts and ends, HMMs alone, the HMM of position, or points.
    weights : tuple of 4 floats, default=(6, 2, 2, 2)
        Of position, speed, orientation, and starts and ends.
    engine : {"compiled", "hmmlearn"}, default="compiled"
        What fits the HMMs. hmmlearn is much slower.
    random_state : int, RandomState or None, default=0
        Picks the sample of a large set. An int is the command's `--seed`. Otherwise each `fit`
        draws a seed from the RandomState or, for None, from NumPy's global one.
    scheduler : str, optional
        The address of a Dask scheduler to work on, or "local".

    Attributes
    ----------
    track_ids_ : list of str
        The id of each track.
    labels_ : ndarray
        The group of each of `track_ids_`.
    w_, alpha_ : float
        The values that were used.

    Examples
    --------
    >>> from pathlens.core import TrackClustering
    >>> groups = TrackClustering(n_clusters=8).fit("data/demo/crossing-tracks.parquet")
    >>> len(set(groups.labels_))
    8
    """

    w: float | None = None
    alpha: float | None = None
    _: KW_ONLY
    n_clusters: int | None = None
    preset: Preset = "default"
    distance: Distance = "com"
    weights: tuple[float, float, float, float] = TrackSettings().weights
    engine: Engine = "compiled"
    random_state: RandomState = 0
    scheduler: str | None = None

    def fit(self, tracks: Any, y: None = None) -> Self:
        """Find the groups."""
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
        self._analysis = self._analysis_of(replace(old, rows=rows), self._analysis.settings)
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

    def _analysis_of(self, tracks: Any, settings: TrackSettings | None = None) -> TrackAnalysis:
        settings = settings or settings_of(self, TrackSettings)
        return TrackAnalysis(read_tracks(tracks), "", settings, Cache(None), self.scheduler)
