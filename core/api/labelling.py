"""Labelling camera tracks from a few answers."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis.cache import Cache
from ..analysis.tracks.labelling import LabelAnalysis, Suggested
from ..errors import InputError
from ..io.tracks.gates import read_gates
from ..tracks.labelling.labels import TrackLabels
from ..tracks.labelling.movements import movements
from ..tracks.labelling.zones import suggested_gates
from .readers import read_tracks

if TYPE_CHECKING:
    import pandas as pd


class Labelling:
    """Label a few tracks, and get a suggested label for every other.

    Parameters
    ----------
    tracks : path, DataFrame or Tracks
        In any form that `read_tracks` takes.
    labels : dict, optional
        Labels that are already known, by track id.

    Examples
    --------
    >>> from pathlens.core import Labelling
    >>> labelling = Labelling("data/demo/crossing-tracks.parquet")
    >>> labelling.answer(labelling.ask(), "north to east")
    >>> labelling.answer(labelling.ask(), "straight on")
    >>> sorted(set(labelling.labels().values()))
    ['north to east', 'straight on']
    """

    def __init__(self, tracks: Any, labels: Mapping[Any, Any] | None = None) -> None:
        self._analysis = LabelAnalysis(read_tracks(tracks), "", Cache(None))
        self._ids: list[str] = self._analysis.tracks.ids.to_list()
        self._numbers = {track: number for number, track in enumerate(self._ids)}
        self._given: dict[str, str] = {}
        self._values: dict[str, Any] = {}  # each label as it was given, which may be a number
        self._by_gates: list[str | None] = []
        self._skipped: list[int] = []
        self._latest: Suggested | None = None
        for track_id, label in (labels or {}).items():
            self.answer(track_id, label)

    def ask(self) -> str | None:
        """The id of the track whose label would teach the most; None if there is none left."""
        question = self._suggested.question(self._skipped)
        return None if question is None else self._ids[question.track]

    def answer(self, track_id: Any, label: Any) -> None:
        """Give any track a label, or with None take its label away."""
        track = self._ids[self._number_of(track_id)]
        if label is None or label != label or not str(label).strip():  # NaN is pandas' None
            self._given.pop(track, None)
        else:
            self._given[track], self._values[str(label)] = str(label), label
        self._latest = None

    def use_gates(self, file: str | Path | None = None) -> list[str]:
        """Label tracks "A to B" by the gates in a file, or by suggested zones; give their names.

        Answers overrule the gates, and tracks that miss a gate get suggestions.
        """
        tracks = self._analysis.tracks
        gates = suggested_gates(tracks) if file is None else read_gates(Path(file))
        self._by_gates, self._latest = movements(tracks, gates), None
        return [gate.name for gate in gates]

    def skip(self, track_id: Any) -> None:
        """Do not ask about this track again."""
        self._skipped.append(self._number_of(track_id))

    @property
    def is_done(self) -> bool:
        """Whether another answer would settle hardly any track but its own."""
        question = self._suggested.question(self._skipped)
        return question is None or not question.is_worthwhile

    def labels(self) -> dict[str, Any]:
        """The given or suggested label of every track, by id. All are None before an answer."""
        labels = (
            label and self._values.get(label, label) for label in self._suggested.labels.labels
        )
        return dict(zip(self._ids, labels, strict=True))

    def doubtful(self) -> list[str]:
        """The ids of the tracks whose suggestion is not sure, the least sure first."""
        return [self._ids[track] for track in self._suggested.doubtful()]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each track: `track_id`, `label`, `source`, `confidence` and `doubtful`."""
        return self._suggested.labels.table().to_pandas().assign(label=list(self.labels().values()))

    @property
    def _suggested(self) -> Suggested:
        if self._latest is None:
            self._latest = self._analysis.suggest(
                TrackLabels.known(self._ids, self._given, self._by_gates)
            )
        return self._latest

    def _number_of(self, track_id: Any) -> int:
        if (number := self._numbers.get(str(track_id))) is None:
            raise InputError(f"There is no track {track_id!r}. Ids look like {self._ids[0]!r}.")
        return number
