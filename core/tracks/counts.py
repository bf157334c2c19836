"""How many tracks made each movement, by object class and interval."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import numpy as np
import polars as pl

from .. import limits
from ..arrays import Bools, Floats
from ..errors import InputError, MissingTimingError
from ..zones import DAY, instants_of, local_times, zone_info
from .classes import classes_of
from .labelling.gates import ends_of
from .labelling.labels import TrackLabels
from .recordings import each_recording, timed
from .tracks import Recording, Tracks

NO_LABEL = "(no label)"

# Times below this have no date: they count from midnight, or from the start of the recording.
_DATED, _LATEST = 1e8, 1e10
# A table of times does not say when its camera was on. So long a silence is taken for a pause.
_PAUSE_S = 3600
_UNITS_S = {
    **dict.fromkeys(("s", "sec", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day"), DAY),
}


def interval_seconds(text: str) -> int:
    """Of an interval such as 15min, 1h or 30s."""
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([a-z]+)", text.strip().lower())
    seconds = float(found[1]) * _UNITS_S.get(found[2], 0) if found else 0
    if not 1 <= seconds <= DAY or seconds % 1:
        raise InputError(f"{text!r} is not an interval from 1s to 1d. Write it like 15min or 1h.")
    return int(seconds)


def read_time(text: str, zone: str) -> float:
    """The seconds of a `Timeline` for 2024-05-01 08:00 in the zone, or for 08:00 on no date."""
    if found := re.fullmatch(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?", text.strip()):
        return int(found[1]) * 3600 + int(found[2]) * 60 + float(found[3] or 0)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text.strip())
        seconds = moment.replace(tzinfo=moment.tzinfo or zone_info(zone)).timestamp()
        if _DATED <= seconds < _LATEST:
            return seconds
    raise InputError(f"{text!r} is not a time. Write it like 2024-05-01T08:00, or 08:00.")


def with_timing(tracks: Tracks, rate: float | None, start: str | None, zone: str) -> Tracks:
    """With a rate for every recording, and a start for the only one. None keeps the file's."""
    if rate is None and start is None:
        return tracks
    recordings = tracks.all_recordings
    if start and len(recordings) > 1:
        raise InputError(
            f"These are {len(recordings)} recordings, so one start cannot be theirs. Import one "
            "with its start, and append the others with theirs."
        )
    timing = (rate, read_time(start, zone) if start else None)
    return timed(tracks, {recording.prefix: timing for recording in recordings})


def write_times(times: Floats, zone: str) -> pl.Series:
    """As text: 2024-05-01T08:15:00 in the zone, or 08:15:00 if the date is not known."""
    if (times < _DATED).all():
        return pl.Series(map(_undated, np.floor(times).astype(int).tolist()), dtype=pl.String)
    return local_times(times, zone).dt.strftime("%Y-%m-%dT%H:%M:%S")


@dataclass(frozen=True, eq=False)
class Timeline:
    """When each track was first seen, and when the camera was recording, in seconds."""

    times: Floats
    spans: Floats  # rows of (from, to), in order and apart from each other

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        times, spans = np.empty(len(tracks)), []
        parts = list(each_recording(tracks))
        for recording, members in parts:
            origin, rate = _clock_of(recording, is_alone=len(parts) == 1)
            starts = tracks.points.starts
            rows = np.column_stack([starts[members], starts[members + 1] - 1])
            # Rounded, or 22,500 frames at 25 a second might fall just short of a quarter past.
            seen = np.round(origin + (tracks.frames[rows] - recording.first_frame) / rate, 4)
            times[members] = seen[:, 0]
            if recording.timing.is_time or seen.min() - origin > _DATED:
                spans.append(_merged(seen, _PAUSE_S))
            else:
                end = max(seen.max() + 1 / rate, origin + (recording.seconds or 0))
                spans.append(np.array([[min(origin, seen.min()), round(end, 4)]]))
        if len({bool(span[0, 0] >= _DATED) for span in spans}) > 1:
            raise MissingTimingError(
                "Some recordings have a date and some have none. Give each one.", "start"
            )
        return cls(times, _merged(np.vstack(spans), 0))

    @property
    def is_dated(self) -> bool:
        return bool(self.spans[0, 0] >= _DATED)

    def window(
        self, since: str | None, until: str | None, zone: str
    ) -> tuple[float | None, float | None]:
        """Two times as the user writes them. One with no date is on the day of the first track.

        If `since` is on a later day, an `until` with no date is on that day.
        """

        def read(text: str | None, earliest: float | None = None) -> float | None:
            seconds = read_time(text, zone) if text else None
            if seconds is None or (seconds >= _DATED) == self.is_dated:
                return seconds
            if not self.is_dated:
                raise InputError(f"The date of these tracks is not known, so {text} means nothing.")
            day = write_times(np.array([max(self.times.min(), earliest or 0)]), zone)[0][:10]
            clock = datetime.fromisoformat(day) + timedelta(seconds=seconds)
            return read_time(clock.isoformat(), zone)

        first = read(since)
        last = read(until, first)
        if first is not None and last is not None and first >= last:
            raise InputError(f"{until} is not after {since}.")
        return first, last

    def intervals(self, every: int, zone: str) -> Floats:
        """Rows of (from, to) for those with any recording, on the zone's clock."""
        zone = zone if self.is_dated else "UTC"
        limits.COUNT_ROWS.check(np.ptp(self.spans, axis=1).sum() / every, "The table of counts")
        shown = local_times(self.spans.ravel(), zone).dt.epoch("ms").to_numpy().reshape(-1, 2) / 1e3
        # The margin of an hour is for a span in which the clocks go back.
        margin = 1 + 3600 // every
        steps = [np.arange(a // every - margin, b // every + margin + 1) for a, b in shown]
        edges = np.unique(instants_of(np.unique(np.concatenate(steps)) * every, zone))
        intervals = np.column_stack([edges[:-1], edges[1:]])
        holds_a_track = np.diff(np.searchsorted(np.sort(self.times), edges)) > 0
        return np.asarray(intervals[(self.recorded(intervals) > 0) | holds_a_track])

    def recorded(self, intervals: Floats) -> Floats:
        """For how many seconds of each interval the camera was recording."""
        totals = np.repeat(np.cumsum([0, *np.ptp(self.spans, axis=1)]), 2)[1:-1]
        so_far = np.interp(intervals, self.spans.ravel(), totals)
        return np.asarray(np.round(so_far[:, 1] - so_far[:, 0], 3))


@dataclass(frozen=True, eq=False)
class Counts:
    table: pl.DataFrame  # start, label, class, count; with zeros wherever the camera was recording
    intervals: pl.DataFrame  # start, seconds, recorded_seconds
    is_dated: bool

    @property
    def total(self) -> int:
        return int(self.table["count"].sum())

    def partial_intervals(self) -> pl.DataFrame:
        """Those of `intervals` whose counts may be too low."""
        return self.intervals.filter(pl.col("recorded_seconds") < pl.col("seconds") - 1)

    def by_label(self) -> pl.DataFrame:
        """label and count, the busiest first."""
        totals = self.table.group_by("label").agg(pl.sum("count"))
        return totals.sort("count", "label", descending=[True, False])

    def origins_and_destinations(self) -> pl.DataFrame:
        """origin, destination and count, for the labels that read "A to B"."""
        rows = [(*ends, n) for label, n in self.by_label().rows() if (ends := ends_of(label))]
        schema = {"origin": pl.String, "destination": pl.String, "count": pl.Int64}
        table = pl.DataFrame(rows, schema, orient="row")
        return table.group_by("origin", "destination").sum().sort("origin", "destination")


@dataclass(frozen=True)
class TrackFilter:
    """Tracks of these classes, or of any, that were first seen from `since` and before `until`."""

    classes: tuple[str, ...] = ()
    since: float | None = None  # seconds, as in a `Timeline`
    until: float | None = None

    @property
    def window(self) -> tuple[float, float]:
        return (
            -np.inf if self.since is None else self.since,
            np.inf if self.until is None else self.until,
        )

    def keeps(self, tracks: Tracks) -> Bools:
        kept = np.ones(len(tracks), bool)
        if self.classes:
            classes = classes_of(tracks)
            if unknown := sorted(set(self.classes) - set(classes)):
                there = ", ".join(sorted(set(classes))[:20])
                raise InputError(f"No track is of the class {unknown[0]!r}. There are: {there}.")
            kept &= np.isin(classes, self.classes)
        if (self.since, self.until) != (None, None):
            times, (since, until) = Timeline.of(tracks).times, self.window
            kept &= (times >= since) & (times < until)
        return kept


def count_tracks(
    tracks: Tracks,
    labels: Sequence[str | None],
    every: int,
    zone: str = "UTC",
    only: TrackFilter | None = None,
) -> Counts:
    """A track counts once, in the interval of `every` seconds in which it was first seen."""
    only, timeline = only or TrackFilter(), Timeline.of(tracks)
    intervals = timeline.intervals(every, zone)
    seen = pl.DataFrame(
        {
            "interval": np.searchsorted(intervals[:, 0], timeline.times, "right") - 1,
            "label": pl.Series(labels, dtype=pl.String).fill_null(NO_LABEL),
            "class": pl.Series(classes_of(tracks), dtype=pl.String),
        }
    ).filter(only.keeps(tracks))
    watched = np.clip(intervals, *only.window)
    periods = pl.DataFrame(
        {
            "interval": np.arange(len(intervals)),
            "start": _distinct(write_times(intervals[:, 0], zone), intervals[:, 0], zone),
            "seconds": np.ptp(intervals, axis=1),
            "recorded_seconds": timeline.recorded(watched),
        }
    ).filter(np.ptp(watched, axis=1) > 0)
    kinds = seen.select("label", "class").unique()
    limits.COUNT_ROWS.check(len(periods) * len(kinds), "The table of counts")
    keys = ["interval", "label", "class"]
    table = periods.join(kinds, how="cross").join(seen.group_by(keys).len("count"), keys, "left")
    count = pl.col("count").fill_null(0).cast(pl.Int64)
    table = table.sort(keys).select("start", "label", "class", count)
    return Counts(table, periods.drop("interval"), timeline.is_dated)


def track_rows(tracks: Tracks, labels: TrackLabels, zone: str = "UTC") -> pl.DataFrame:
    """A row for each track: when it was first seen, its label, its class, and how sure that is."""
    times = write_times(Timeline.of(tracks).times, zone)
    table = labels.table().with_columns(pl.Series("class", classes_of(tracks)), time=times)
    return table.select("track_id", "time", "label", "class", "source", "confidence", "doubtful")


def _clock_of(recording: Recording, is_alone: bool) -> tuple[float, float]:
    """The time of its first frame, and its rate."""
    timing, name = recording.timing, recording.name or "these tracks"
    if not timing.rate:
        what = "unit of time" if timing.is_time else "frame rate"
        raise MissingTimingError(f"The {what} of {name} is not known, and counts need it.", "rate")
    if timing.start is None and not is_alone:
        raise MissingTimingError(
            f"The start of {name} is not known, and the counts of several recordings need it.",
            "start",
        )
    return timing.start or 0.0, timing.rate


def _merged(spans: Floats, gap: float) -> Floats:
    """The spans, with those that are at most `gap` apart made one."""
    spans = spans[np.argsort(spans[:, 0])]
    reach = np.maximum.accumulate(spans[:, 1])
    opens = np.r_[True, spans[1:, 0] > reach[:-1] + gap]
    return np.column_stack([spans[opens, 0], reach[np.r_[opens[1:], True]]])


def _undated(seconds: int) -> str:
    minutes, second = divmod(abs(seconds), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def _distinct(texts: pl.Series, starts: Floats, zone: str) -> pl.Series:
    """When the clocks go back, the times that come twice get their offset from UTC."""
    twice = texts.is_duplicated().arg_true()
    offsets = [datetime.fromtimestamp(starts[row], zone_info(zone)).isoformat() for row in twice]
    return texts.scatter(twice, offsets) if offsets else texts
