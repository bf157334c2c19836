"""Which of several files are parts of one recording, and what holds for them all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...tracks.tracks import MOST_FRAMES, Timing
from .parsed_file import ParsedFile

# Files of one camera differ a little in their rates, and in the start that each implies.
_SAME_RATE, _SAME_START_S = 0.01, 1.0


def join_runs(parsed_files: Sequence[ParsedFile]) -> tuple[list[ParsedFile], list[int]]:
    """Number frames on through each tracking run. Returns the files, and each one's recording.

    A recording is known by the index of its earliest file.
    """
    joined, recordings = list(parsed_files), list(range(len(parsed_files)))
    starts = {
        index: parsed.timing.start
        for index, parsed in enumerate(parsed_files)
        if parsed.run and parsed.timing.rate and parsed.timing.start is not None
    }
    latest: dict[str | None, int] = {}
    frames_before = [0] * len(parsed_files)
    for index in sorted(starts, key=starts.__getitem__):
        parsed = parsed_files[index]
        if (previous := latest.get(parsed.run)) is not None:
            length = (starts[index] - starts[previous]) * (parsed_files[previous].timing.rate or 0)
            if not length < MOST_FRAMES:
                continue
            frames_before[index] = frames_before[previous] + round(length)
            recordings[index] = recordings[previous]
            first = parsed_files[recordings[index]]
            shift = frames_before[index] + first.first_frame - parsed.first_frame
            joined[index] = replace(
                parsed,
                first_frame=first.first_frame,
                timing=first.timing,
                frame_shift=parsed.frame_shift + shift,
            )
        latest[parsed.run] = index
    return joined, recordings


def from_one_first_frame(parsed_files: Sequence[ParsedFile]) -> list[ParsedFile]:
    """Make all the files count frames from the same number."""
    first = min(parsed.first_frame for parsed in parsed_files)
    return [
        replace(
            parsed, first_frame=first, frame_shift=parsed.frame_shift + first - parsed.first_frame
        )
        for parsed in parsed_files
    ]


def shared_timing(parsed_files: Sequence[ParsedFile]) -> Timing:
    """The frame rate and start, where all the files agree on them."""
    timings = [parsed.timing for parsed in parsed_files]
    first = timings[0]
    rates = np.array([timing.rate for timing in timings], float)  # NaN where there is none
    starts = np.array([timing.start for timing in timings], float)
    return Timing(
        any(timing.is_time for timing in timings),
        first.rate if np.ptp(rates) <= _SAME_RATE * rates[0] else None,
        first.start if np.ptp(starts) <= _SAME_START_S else None,
    )
