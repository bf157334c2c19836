"""Joins, drops and splits, as a list of edits over rows that stay as the file had them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from ...arrays import Array, Longs, Ragged
from ..tracks import Tracks

# The column of mended tracks that keeps each row's id in the file.
ORIGINAL_ID = "original_track_id"


@dataclass(frozen=True)
class Mend:
    """join: `other` goes on as part of `track`. drop: `track` is left out.
    split: from `frame` on, `track` becomes the track `other`."""

    action: Literal["join", "drop", "split"]
    track: str
    other: str | None = None
    frame: float | None = None


def mended(tracks: Tracks, mends: Sequence[Mend]) -> Tracks:
    """The tracks after each mend in turn. A mend whose track is no longer there does nothing."""
    if not mends:
        return tracks
    pieces = _Pieces(tracks)
    for mend in mends:
        pieces.apply(mend)
    return pieces.tracks() if pieces.changed else tracks


def seams_of(tracks: Tracks) -> Longs:
    """The first point after each join, among the points of all tracks."""
    if ORIGINAL_ID not in tracks.rows.columns:
        return np.empty(0, np.int64)
    ids = tracks.rows[ORIGINAL_ID]
    firsts = ids.ne_missing(ids.shift()).arg_true().to_numpy().astype(np.int64)
    return np.setdiff1d(firsts, tracks.points.starts)


class _Pieces:
    """The rows of every track that a mend has touched."""

    def __init__(self, original: Tracks) -> None:
        self._original = original
        self._numbers = {track: number for number, track in enumerate(original.ids.to_list())}
        self.changed: dict[str, Array] = {}
        self._joined_to: dict[str, str] = {}

    def apply(self, mend: Mend) -> None:
        # The third piece of a track may be joined to the second after that was joined to the first.
        track = self._now(mend.track) if mend.action != "drop" else mend.track
        rows, frames = self._rows(track), self._original.frames
        if not len(rows):
            return
        if mend.action == "drop":
            self.changed[track] = rows[:0]
        elif mend.other is None or mend.other == track:
            return
        elif mend.action == "join" and len(others := self._rows(mend.other)):
            both = np.concatenate([rows, others])
            self.changed[track] = both[np.unique(frames[both], return_index=True)[1]]
            self.changed[mend.other], self._joined_to[mend.other] = rows[:0], track
        elif mend.action == "split" and not len(self._rows(mend.other)):
            cut = int(np.searchsorted(frames[rows], mend.frame or 0))
            if 0 < cut < len(rows):
                self.changed[track], self.changed[mend.other] = rows[:cut], rows[cut:]
                self._joined_to.pop(mend.other, None)

    def tracks(self) -> Tracks:
        """Each track takes the place of its first row."""
        original = self._original
        whole = Ragged(original.points.starts, np.arange(len(original.rows)))
        rows = Ragged.join([whole, Ragged.of(self.changed.values(), np.int64)])
        ids = original.ids.clone().append(pl.Series(list(self.changed)))
        stays = rows.sizes > 0
        stays[[self._numbers[track] for track in self.changed.keys() & self._numbers.keys()]] = (
            False
        )
        order = np.flatnonzero(stays)
        order = order[np.argsort(rows.values[rows.starts[order]])]
        rows, table = rows.take(order), original.rows
        if ORIGINAL_ID not in table.columns:
            table = table.with_columns(table["track_id"].alias(ORIGINAL_ID))
        new_ids = ids.gather(np.repeat(order, rows.sizes))
        return original.with_rows(table.drop("track_id")[rows.values].insert_column(0, new_ids))

    def _now(self, track: str) -> str:
        while track in self._joined_to:
            track = self._joined_to[track]
        return track

    def _rows(self, track: str) -> Array:
        if track in self.changed:
            return self.changed[track]
        if track not in self._numbers:
            return np.empty(0, np.int64)
        starts, number = self._original.points.starts, self._numbers[track]
        return np.arange(starts[number], starts[number + 1])
