"""One set of tracks under any known labels: suggestions, the next question, and what to review."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...tracks.labelling.graph import TrackGraph
from ...tracks.labelling.labels import TrackLabels
from ...tracks.labelling.mended_graph import is_mendable, mended_graph
from ...tracks.labelling.suggestions import Question, Suggestions
from ...tracks.review.findings import Finding, findings, tracking_faults
from ...tracks.tracks import Tracks
from ..cache import Cache


@dataclass(frozen=True, eq=False)
class Suggested:
    """The known labels, and what follows from them."""

    labels: TrackLabels
    _suggestions: Suggestions

    @property
    def names(self) -> list[str]:
        """Every label in use."""
        return self._suggestions.names

    def question(self, skipped: Sequence[int] = ()) -> Question | None:
        """The track to ask about next, or None if all have a known label or were skipped."""
        return self._suggestions.question(skipped) if len(skipped) else self._first_question

    def alternatives(self, track: int) -> list[str]:
        """Every label in use, the likeliest for this track first."""
        return self._suggestions.alternatives(track)

    def doubtful(self) -> list[int]:
        """The tracks whose label is doubtful or missing, the least sure first."""
        order = np.argsort(self.labels.confidence, kind="stable")
        least_sure: list[int] = order[: self.labels.is_doubtful.sum()].tolist()
        return least_sure

    @cached_property
    def _first_question(self) -> Question | None:
        return self._suggestions.question()


@dataclass(frozen=True, eq=False)
class LabelAnalysis:
    tracks: Tracks
    _digest: str  # stands for the tracks in the cache
    _cache: Cache
    _earlier: "LabelAnalysis | None" = None  # of the tracks before the latest mends

    def after_mends(self, tracks: Tracks, digest: str) -> "LabelAnalysis":
        """The analysis of these tracks once they are mended. It builds on this one."""
        return LabelAnalysis(tracks, digest, self._cache, self._earlier or self)

    def timed_as(self, tracks: Tracks) -> "LabelAnalysis":
        """For the same tracks with another start, which changes no distance."""
        return replace(self, tracks=tracks)

    def suggest(self, known: TrackLabels) -> Suggested:
        suggestions = Suggestions(self._graph, known.labels)
        labels = known.with_suggestions(suggestions.labels, suggestions.confidence)
        return Suggested(labels, suggestions)

    def complete(self, known: TrackLabels) -> TrackLabels:
        """With a suggestion for each track that has no label. No work if all or none have one."""
        return self.suggest(known).labels if known.can_be_completed else known

    def review(self, known: TrackLabels, dismissed: Container[str] = ()) -> list[Finding]:
        """The most urgent first. A label that the gates gave is right by definition."""
        sources = dict(zip(known.ids, known.sources, strict=True))
        return [
            finding
            for finding in findings(self.tracks, self._graph, known.labels, self.faults)
            if finding.key not in dismissed
            and (finding.reason != "label" or sources[finding.track] != "gate")
        ]

    @cached_property
    def _graph(self) -> TrackGraph:
        if (earlier := self._earlier) and is_mendable(earlier.tracks, self.tracks):
            return mended_graph(earlier._graph, earlier.tracks, self.tracks)

        def arrays() -> dict[str, Array]:
            graph = TrackGraph.of(self.tracks)
            return {field.name: getattr(graph, field.name) for field in fields(graph)}

        return TrackGraph(**self._cache.arrays(("graph", self._digest), arrays))

    @cached_property
    def faults(self) -> list[Finding]:
        key = ("faults", self._digest)
        return self._cache.record(key, list[Finding], lambda: tracking_faults(self.tracks))
