"""Suggestions, gates, review and counts for a workspace's camera tracks.

Questions name tracks by their index in `workspace.tracks.tracks(dataset)`. A mend or an append
renumbers those, so edits name tracks by id. `author` is whoever may undo an edit.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

import numpy as np
import polars as pl

from ..analysis.cache import Recent
from ..analysis.tracks.labelling import LabelAnalysis, Suggested
from ..drawing.tracks import measured_in
from ..errors import InputError
from ..io.exports.counts import write_counts
from ..io.exports.crops import CROPS_PER_TRACK, write_crops
from ..io.video import read_frames
from ..tracks.counts import (
    Counts,
    Timeline,
    TrackFilter,
    count_tracks,
    read_time,
    track_rows,
    write_times,
)
from ..tracks.labelling.gates import Gate
from ..tracks.labelling.labels import TrackLabels
from ..tracks.labelling.zones import suggested_gates
from ..tracks.recordings import timed
from ..tracks.review.findings import Finding
from ..tracks.review.mends import Mend
from ..tracks.tracks import Recording
from .service import DATASETS_IN_MEMORY, DatasetService
from .tracks import TrackService, TrackVersion

_EVERY_TRACK = TrackFilter()


@dataclass(eq=False)
class LabellingService(DatasetService):
    kind = "tracks"

    _tracks: TrackService

    def __post_init__(self) -> None:
        self._analyses = Recent[LabelAnalysis](DATASETS_IN_MEMORY)
        self._findings = Recent[list[Finding]](DATASETS_IN_MEMORY)
        self._suggested = Recent[Suggested](DATASETS_IN_MEMORY)

    def analysis(self, dataset: str) -> LabelAnalysis:
        return self._analysis_of(self._tracks.version(dataset))

    def _analysis_of(self, version: TrackVersion) -> LabelAnalysis:
        tracks, digest = version.tracks, version.digest
        if version.earlier is None:
            return self._analyses.get(digest, lambda: LabelAnalysis(tracks, digest, self._cache))
        earlier = self._analysis_of(version.earlier)
        return self._analyses.get(digest, lambda: earlier.after_mends(tracks, digest))

    def suggested(self, dataset: str) -> Suggested:
        """The same object until a label, a gate or a track changes."""
        known = self._tracks.known_labels(dataset)
        return self._suggested.get(known, lambda: self.analysis(dataset).suggest(known))

    def labels(self, dataset: str) -> TrackLabels:
        """As `suggested(dataset).labels`, with no work where there is nothing to suggest."""
        known = self._tracks.known_labels(dataset)
        return self.suggested(dataset).labels if known.can_be_completed else known

    def accept(self, dataset: str, author: str, track_ids: Iterable[str] | None = None) -> int:
        """Keep the suggestions for these tracks, or for all that are sure, and say how many."""
        labels = self.labels(dataset)
        wanted = (
            ~labels.is_doubtful
            if track_ids is None
            else pl.Series(labels.ids).is_in(list(track_ids)).to_numpy()
        )
        chosen = (wanted & labels.is_suggested).nonzero()[0]
        accepted = {labels.ids[track]: labels.labels[track] for track in chosen}
        self._tracks.labels(dataset).accept(accepted, author)
        return len(accepted)

    def suggested_gates(self, dataset: str) -> list[Gate]:
        """Zones around the tracks' ends. They label nothing until they are set as the gates."""
        version = self._tracks.version(dataset)
        key = ("zones", version.digest)
        return self._cache.record(key, list[Gate], lambda: suggested_gates(version.tracks))

    def findings(self, dataset: str) -> list[Finding]:
        """What to review, the most urgent first, without those that were dismissed."""
        known = self._tracks.known_labels(dataset)
        found = self._findings.get(known, lambda: self.analysis(dataset).review(known))
        dismissed = self._tracks.labels(dataset).dismissed()
        return [finding for finding in found if finding.key not in dismissed]

    def mend(self, dataset: str, findings: Sequence[Finding], author: str) -> None:
        """Join, drop, split or relabel as these findings propose, in one edit."""
        mends = [finding.mend for finding in findings if finding.mend]
        relabelled = {
            track: f.better_label for f in findings if f.better_label for track in f.group
        }
        if not (mends or relabelled):
            raise InputError("There is nothing to mend here. Label, drop or dismiss the track.")
        self._tracks.labels(dataset).mend(mends, author, relabelled)

    def drop(self, dataset: str, track_ids: Iterable[str], author: str) -> None:
        """Leave tracks out of the groups, counts and exports. Their rows are kept."""
        ids = list(track_ids)
        if self._tracks.tracks(dataset).ids.is_in(ids).all():
            raise InputError("That would drop every track. Delete the dataset instead.")
        self._tracks.labels(dataset).mend([Mend("drop", track) for track in ids], author)

    def dismiss(self, dataset: str, findings: Sequence[Finding], author: str) -> None:
        """Take these tracks to be right as they are, and list the findings no more."""
        self._tracks.labels(dataset).dismiss([finding.key for finding in findings], author)

    def recordings(self, dataset: str) -> pl.DataFrame:
        """name, tracks, rate and start (as text in the dataset's zone); null where not known."""
        tracks, zone = self._tracks.tracks(dataset), self._dataset(dataset).time_zone
        times = tracks.frames[tracks.points.starts[:-1]]

        def row(number: int, one: Recording) -> tuple[str, int, float | None, str | None]:
            own, timing = times[tracks.recording_of == number], one.timing
            start = timing.start
            if timing.has_dates and timing.rate and len(own):
                start = own.min() / timing.rate
            text = None if start is None else write_times(np.array([start]), zone)[0]
            return one.name, len(own), timing.rate, text

        schema = {"name": pl.String, "tracks": pl.Int64, "rate": pl.Float64, "start": pl.String}
        return pl.DataFrame([*starmap(row, enumerate(tracks.all_recordings))], schema, orient="row")

    def set_timing(
        self,
        dataset: str,
        author: str,
        recording: int = 0,
        *,
        rate: float | None = None,
        start: str | None = None,
    ) -> None:
        """Give a recording's frame rate, or its start as a time in the dataset's zone, or both."""
        tracks, store = self._tracks.tracks(dataset), self._tracks.labels(dataset)
        if not 0 <= recording < len(tracks.all_recordings):
            raise InputError(f"There is no recording {recording + 1}.")
        prefix = tracks.all_recordings[recording].prefix
        old_rate, old_start = store.timings().get(prefix, (None, None))
        seconds = read_time(start, self._dataset(dataset).time_zone) if start else old_start
        timing = (old_rate if rate is None else rate, seconds)
        timed(tracks, {prefix: timing})  # refuses what cannot be
        store.set_timing(prefix, timing, author)

    def track_filter(
        self,
        dataset: str,
        classes: Sequence[str] = (),
        since: str | None = None,
        until: str | None = None,
    ) -> TrackFilter:
        """From times as the user writes them, in the dataset's zone."""
        if not (since or until):
            return TrackFilter(tuple(classes))
        timeline, zone = Timeline.of(self._tracks.tracks(dataset)), self._dataset(dataset).time_zone
        return TrackFilter(tuple(classes), *timeline.window(since, until, zone))

    def counts(self, dataset: str, every: int, only: TrackFilter = _EVERY_TRACK) -> Counts:
        """In intervals of `every` seconds. Suggested labels count, sure or not."""
        tracks, zone = self._tracks.tracks(dataset), self._dataset(dataset).time_zone
        return count_tracks(tracks, self.labels(dataset).labels, every, zone, only)

    def track_rows(self, dataset: str, only: TrackFilter = _EVERY_TRACK) -> pl.DataFrame:
        tracks, zone = self._tracks.tracks(dataset), self._dataset(dataset).time_zone
        return track_rows(tracks, self.labels(dataset), zone).filter(only.keeps(tracks))

    def export_counts(
        self,
        path: Path,
        dataset: str,
        every: int,
        only: TrackFilter = _EVERY_TRACK,
        *,
        with_tracks: bool = False,
    ) -> None:
        """As CSV, or as a workbook if the name ends in .xlsx. Only that takes a row per track."""
        rows = self.track_rows(dataset, only) if with_tracks else None
        write_counts(path, self.counts(dataset, every, only), rows)

    def export_crops(self, path: Path, dataset: str, per_track: int = CROPS_PER_TRACK) -> int:
        """Pictures of the labelled tracks, in a folder per label, as a .zip or a new folder."""
        tracks, videos = self._tracks.tracks(dataset), self._tracks.videos(dataset)
        if not any(videos):
            raise InputError("Crops are cut from a video. Import these tracks with theirs.")
        if not self._tracks.sketch(dataset).is_on_picture:
            raise InputError("These tracks are not in their video's pixels, so there are no crops.")
        video_size = read_frames(next(filter(None, videos)), [0])[0].size
        size = measured_in(tracks, self._tracks.sketch(dataset).picture_size, video_size)
        tracks = replace(tracks, frame_size=tracks.frame_size or size)
        return write_crops(path, tracks, self._tracks.known_labels(dataset), videos, per_track)
