"""Everything that deserves a second look, with a reason, the most urgent first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, get_args

import numpy as np
import polars as pl

from ..labelling.graph import TrackGraph
from ..recordings import each_recording
from ..tracks import Tracks
from .broken import broken_tracks
from .duplicates import duplicate_tracks
from .jumps import jumps
from .mends import Mend, seams_of
from .motion import Motion
from .unusual import strangeness
from .wrong_labels import wrong_labels

Reason = Literal["broken", "duplicate", "jump", "unusual", "label"]
REASONS: tuple[Reason, ...] = get_args(Reason)

# A tracker's fault that is certain has an urgency of 1, and so has a track of this strangeness.
_STRANGE = 1.4


@dataclass(frozen=True)
class Finding:
    """`other` is the later piece of a broken track, the original of a duplicate, or for a label
    the nearest track that has the `better_label`."""

    reason: Reason
    track: str
    urgency: float
    other: str | None = None
    mend: Mend | None = None  # what would put it right, unless that is a label
    better_label: str | None = None
    group: tuple[str, ...] = ()  # all the tracks whose label seems wrong, `track` first

    @property
    def key(self) -> str:
        return f"{self.reason} {self.track}"


def findings(
    tracks: Tracks, graph: TrackGraph, labels: Sequence[str | None], faults: Sequence[Finding]
) -> list[Finding]:
    """`faults` are the `tracking_faults`. No track is listed for what follows from another
    finding: a broken one as unusual, or an unusual one as wrongly labelled."""
    ids: list[str] = tracks.ids.to_list()
    explained = {
        track for fault in faults for track in (fault.track, fault.mend and fault.mend.other)
    }
    scores = strangeness(graph)
    unusual = [
        Finding("unusual", ids[track], float(scores[track] / _STRANGE) ** 2)
        for track in np.flatnonzero(scores > 1)
        if ids[track] not in explained
    ]
    mislabelled = [
        Finding(
            "label",
            ids[suspect.tracks[0]],
            suspect.weight,
            ids[suspect.like],
            better_label=labels[suspect.like],
            group=tuple(ids[track] for track in suspect.tracks),
        )
        for suspect in wrong_labels(graph, labels)
        if (scores[suspect.tracks] <= 1).any()
    ]
    return sorted([*mislabelled, *unusual, *faults], key=lambda finding: -finding.urgency)


def findings_table(found: Sequence[Finding]) -> pl.DataFrame:
    """track_id, reason and other_track_id. The other tracks of a group follow all the findings."""
    rows = [(one.track, one.reason, one.other) for one in found]
    rows += [(track, one.reason, one.other) for one in found for track in one.group[1:]]
    return pl.DataFrame(
        rows, dict.fromkeys(("track_id", "reason", "other_track_id"), pl.String), orient="row"
    )


def tracking_faults(tracks: Tracks) -> list[Finding]:
    """Broken tracks, duplicates and jumps, within each recording."""
    taken = set(tracks.ids.to_list())
    parts = [members for _, members in each_recording(tracks)]
    recordings = map(tracks.take, parts) if len(parts) > 1 else [tracks]
    return [finding for recording in recordings for finding in _faults(recording, taken)]


def _faults(tracks: Tracks, taken: set[str]) -> Iterator[Finding]:
    ids, motion = tracks.ids.to_list(), Motion.of(tracks)
    found = duplicate_tracks(motion)
    for copy, original, share in zip(found.copies, found.originals, found.shares, strict=True):
        yield Finding("duplicate", ids[copy], float(share), ids[original], Mend("drop", ids[copy]))
    heights = tracks.rows["height"].to_numpy() if tracks.has_centred_boxes else None
    breaks = broken_tracks(motion, heights, seams_of(tracks))
    for first, second, chance in zip(breaks.earlier, breaks.later, breaks.chances, strict=True):
        mend = Mend("join", ids[first], ids[second])
        yield Finding("broken", ids[first], float(chance), ids[second], mend)
    leaps = jumps(motion)
    for track, point, length in zip(leaps.tracks, leaps.points, leaps.lengths, strict=True):
        name = next(new for n in count(2) if (new := f"{ids[track]}-{n}") not in taken)
        mend = Mend("split", ids[track], name, float(tracks.frames[point]))
        yield Finding("jump", ids[track], min(0.5 + float(length), 1), mend=mend)
