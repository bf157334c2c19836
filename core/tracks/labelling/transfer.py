"""Labels for a new recording, from the labelled tracks of the same camera."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ..recordings import comparable, joined, prefixed, shifted
from ..tracks import Tracks
from .camera import View, compare_views
from .gates import Gate
from .graph import TrackGraph
from .labels import TrackLabels
from .movements import movements
from .suggestions import Suggestions


def aligned(new: Tracks, known: Tracks) -> tuple[Tracks, View]:
    """The new tracks, ready to stand beside the known ones, and how their view compares."""
    new = comparable(new, known)
    if not new.is_seen_from_side:  # then neither can use foot points
        known = replace(known, from_side=False)
    view = compare_views(known, new)
    return shifted(new, view.shift), view


def label_like(
    new: Tracks,
    known: Tracks,
    labels: Sequence[str | None],
    gates: Sequence[Gate] = (),
    own: TrackLabels | None = None,
) -> tuple[TrackLabels, View]:
    """Label new tracks from known ones, which have a label or None each, and from their `gates`.

    `own` are labels that new tracks have already. In another scene, no other label is sure.
    """
    if not any(labels):
        raise InputError("None of the tracks to learn from has a label. Label some first.")
    new, view = aligned(new, known)
    by_gates = movements(new, () if view.verdict == "other" else gates)
    own = (own or TrackLabels.known(new.ids.to_list(), {})).filled(by_gates, "gate")
    both = joined([prefixed(_bare(known), "known"), prefixed(_bare(new), "new")])
    suggestions = Suggestions(TrackGraph.of(both), [*labels, *own.labels])
    confidence = own.confidence if view.verdict == "other" else suggestions.confidence[len(known) :]
    return own.with_suggestions(suggestions.labels[len(known) :], confidence), view


def _bare(tracks: Tracks) -> Tracks:
    """Without the file's other columns, which take memory and may not agree between files."""
    return tracks.with_rows(tracks.rows[:, : 8 if tracks.has_centred_boxes else 4])
