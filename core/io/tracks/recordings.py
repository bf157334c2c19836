"""Which of several files are parts of one recording, and what holds for them all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...tracks.tracks import MOST_FRAMES, Timing
from .parsed_file import Sheet

# Files of one camera differ a little in their rates, and in the start that each implies.
_SAME_RATE, _SAME_START_S = 0.01, 1.0


def join_runs(sheets: Sequence[Sheet]) -> tuple[list[Sheet], list[int]]:
    """The sheets, with frames counted on through each tracking run; and each one's recording.

    A recording is known by the index of its earliest sheet.
    """
    joined, recordings = list(sheets), list(range(len(sheets)))
    starts = {
        index: sheet.timing.start
        for index, sheet in enumerate(sheets)
        if sheet.run and sheet.timing.rate and sheet.timing.start is not None
    }
    latest: dict[str | None, int] = {}
    frames_before = [0] * len(sheets)
    for index in sorted(starts, key=starts.__getitem__):
        sheet = sheets[index]
        if (previous := latest.get(sheet.run)) is not None:
            length = (starts[index] - starts[previous]) * (sheets[previous].timing.rate or 0)
            if not length < MOST_FRAMES:
                continue
            frames_before[index] = frames_before[previous] + round(length)
            recordings[index] = recordings[previous]
            first = sheets[recordings[index]]
            shift = frames_before[index] + first.first_frame - sheet.first_frame
            joined[index] = replace(
                sheet,
                first_frame=first.first_frame,
                timing=first.timing,
                frame_shift=sheet.frame_shift + shift,
            )
        latest[sheet.run] = index
    return joined, recordings


def from_one_first_frame(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The sheets, all counting frames from the same number."""
    first = min(sheet.first_frame for sheet in sheets)
    return [
        replace(sheet, first_frame=first, frame_shift=sheet.frame_shift + first - sheet.first_frame)
        for sheet in sheets
    ]


def shared_timing(sheets: Sequence[Sheet]) -> Timing:
    """Only what is true of every sheet."""
    timings = [sheet.timing for sheet in sheets]
    first = timings[0]
    rates = np.array([timing.rate for timing in timings], float)  # NaN where there is none
    starts = np.array([timing.start for timing in timings], float)
    return Timing(
        any(timing.is_time for timing in timings),
        first.rate if np.ptp(rates) <= _SAME_RATE * rates[0] else None,
        first.start if np.ptp(starts) <= _SAME_START_S else None,
    )
