"""Several recordings of one camera as one set of tracks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ..arrays import Array
from ..errors import InputError
from .scene import Scene
from .tracks import SHARES, Recording, Tracks

_BOX = ("left", "top", "width", "height")


def joined(parts: Sequence[Tracks]) -> Tracks:
    """The parts' ids must differ, as `prefixed` makes them. The first speaks for the camera."""
    first, *later = parts
    if not later:
        return first
    rows = pl.concat([part.rows for part in parts], how="diagonal_relaxed")
    leading = ["track_id", "frame", "x", "y", *(_BOX if set(_BOX) <= set(rows.columns) else ())]
    recordings = tuple(recording for part in parts for recording in part.all_recordings)
    rows = rows.select(*leading, pl.exclude(leading))
    return replace(first.with_rows(rows), recordings=recordings)


def prefixed(tracks: Tracks, name: str) -> Tracks:
    """With ids such as "tuesday/12"."""
    recordings = tuple(
        replace(one, name=f"{name}/{one.name}".rstrip("/"), prefix=f"{name}/{one.prefix}")
        for one in tracks.all_recordings
    )
    rows = tracks.rows.with_columns(track_id=pl.lit(f"{name}/") + pl.col("track_id"))
    return replace(tracks, rows=rows, recordings=recordings)


def each_recording(tracks: Tracks) -> Iterator[tuple[Recording, Array]]:
    """Every recording that has tracks, with their indices."""
    for number, recording in enumerate(tracks.all_recordings):
        if len(members := np.flatnonzero(tracks.recording_of == number)):
            yield recording, members


def without_idle_recordings(tracks: Tracks) -> Tracks:
    """Keep only the recordings that have tracks. The first of those speaks for the camera."""
    used = tuple(recording for recording, _ in each_recording(tracks))
    if used == tracks.all_recordings:
        return tracks
    return replace(tracks, first_frame=used[0].first_frame, timing=used[0].timing, recordings=used)


def comparable(new: Tracks, known: Tracks) -> Tracks:
    """New tracks from the known ones' camera, with their units, foot points and pace."""
    if known.frame_size:
        new = in_pixels(new, known.frame_size)
    old = known.all_recordings[0].timing

    def pace(recording: Recording) -> float:
        if old.rate and recording.timing.rate:
            return old.rate / recording.timing.rate
        # Frame numbers are taken to come at one rate, and so are the points of any other clock.
        if known.counts_frames and new.counts_frames:
            return 1.0
        return Scene.of(known).tick / Scene.of(new).tick

    recordings = tuple(replace(one, pace=pace(one)) for one in new.all_recordings)
    return replace(new, recordings=recordings, from_side=known.is_seen_from_side)


def shifted(tracks: Tracks, shift: tuple[float, float]) -> Tracks:
    """As from a camera that has moved so that its picture lies `shift` from the first one's."""
    return replace(tracks, recordings=tuple(replace(r, shift=shift) for r in tracks.all_recordings))


def in_pixels(tracks: Tracks, size: tuple[int, int]) -> Tracks:
    """Tracks in shares of the picture, in pixels of a picture this large. Others are kept."""
    if tracks.frame_size != SHARES or size == SHARES:
        return tracks
    across, down = pl.col("x", "left", "width") * size[0], pl.col("y", "top", "height") * size[1]
    return replace(
        tracks, rows=tracks.rows.with_columns(across.round(3), down.round(3)), frame_size=size
    )


def timed(tracks: Tracks, given: Mapping[str, tuple[float | None, float | None]]) -> Tracks:
    """With a rate and a start for some recordings, by prefix. None keeps what the file says.

    A later recording whose frame rate is not known has that of the first.
    """

    def told(recording: Recording) -> Recording:
        rate, start = given.get(recording.prefix, (None, None))
        if rate is not None and not 0 < rate < math.inf:
            raise InputError(f"The frame rate must be a number above 0, not {rate}.")
        timing = recording.timing
        if start is not None and timing.has_dates:
            raise InputError(
                "These tracks have dates and times of their own, so they need no start."
            )
        if timing.is_time and timing.rate:
            rate = None  # times in a known unit do not depend on the camera's frame rate
        start = timing.start if start is None else start
        return replace(recording, timing=replace(timing, rate=rate or timing.rate, start=start))

    if not given and len(tracks.all_recordings) == 1:
        return tracks
    recordings = [told(recording) for recording in tracks.all_recordings]
    first = recordings[0].timing

    def paced(recording: Recording) -> Recording:
        timing = recording.timing
        if first.rate and not (timing.rate or timing.is_time or first.is_time):
            return replace(recording, timing=replace(timing, rate=first.rate))
        return (
            replace(recording, pace=first.rate / timing.rate)
            if first.rate and timing.rate
            else recording
        )

    return replace(tracks, timing=first, recordings=tuple(map(paced, recordings)))
