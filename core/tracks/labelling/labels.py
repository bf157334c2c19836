"""The label of every track, and where each came from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
import polars as pl

from ...arrays import Bools, Floats

# A suggestion with less confidence than this is doubtful.
SURE = 0.5

# In order of rank: a label that the user gave overrules the gates, and so on.
Source = Literal["given", "gate", "accepted", "suggested"]
SOURCES: tuple[Source, ...] = get_args(Source)


@dataclass(frozen=True, eq=False)
class TrackLabels:
    """Each list has an item for every track. Both are None for a track with no label."""

    ids: list[str]
    labels: list[str | None]
    sources: list[Source | None]
    confidence: Floats  # from 0 to 1; it is 1 unless the label is suggested or missing

    @classmethod
    def known(
        cls,
        ids: list[str],
        given: Mapping[str, str],
        by_gates: Sequence[str | None] = (),
        accepted: Mapping[str, str] | None = None,
    ) -> Self:
        """With no suggestions."""
        known = cls(ids, [None] * len(ids), [None] * len(ids), np.zeros(len(ids)))
        known = known.filled([given.get(track) for track in ids], "given").filled(by_gates, "gate")
        return known.filled([accepted.get(track) for track in ids] if accepted else (), "accepted")

    def filled(self, offered: Sequence[str | None], source: Source) -> Self:
        """With these labels, which are taken as certain, for the tracks that have none."""
        labels, sources = self.labels.copy(), self.sources.copy()
        for track, label in enumerate(offered):
            if label is not None and labels[track] is None:
                labels[track], sources[track] = label, source
        return type(self)(
            self.ids, labels, sources, np.array([one is not None for one in labels], float)
        )

    def with_suggestions(self, labels: list[str | None], confidence: Floats) -> Self:
        """`labels` has the known or the suggested label of each track."""
        pairs = zip(self.sources, labels, strict=True)
        sources: list[Source | None] = [
            source or ("suggested" if label else None) for source, label in pairs
        ]
        return type(self)(self.ids, labels, sources, confidence)

    @property
    def can_be_completed(self) -> bool:
        """Whether there is a track to suggest a label for, and a label to suggest."""
        return None in self.labels and any(self.labels)

    @property
    def is_doubtful(self) -> Bools:
        return np.asarray(self.confidence < SURE)

    @cached_property
    def is_suggested(self) -> Bools:
        return np.array([source == "suggested" for source in self.sources], bool)

    def tally(self) -> dict[str, int]:
        """How many labels are given, gate, accepted, sure and doubtful, and how many are none."""
        sources = Counter(self.sources)
        doubtful = int((self.is_suggested & self.is_doubtful).sum())
        known: dict[str, int] = {source: sources[source] for source in SOURCES[:-1]}
        return known | {
            "sure": sources["suggested"] - doubtful,
            "doubtful": doubtful,
            "none": sources[None],
        }

    def by_id(self) -> dict[str, str]:
        return {track: label for track, label in zip(self.ids, self.labels, strict=True) if label}

    def sources_by_id(self) -> dict[str, str]:
        return {
            track: source for track, source in zip(self.ids, self.sources, strict=True) if source
        }

    def table(self) -> pl.DataFrame:
        """track_id, label, source, confidence and doubtful."""
        texts = {"track_id": self.ids, "label": self.labels, "source": self.sources}
        return pl.DataFrame(texts, dict.fromkeys(texts, pl.String)).with_columns(
            confidence=pl.Series(np.floor(self.confidence * 1000) / 1000),
            doubtful=pl.Series(self.is_doubtful),
        )
