"""The tracks that one fixed camera saw."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Array, Floats, Ragged, starts_of

# Over a year of video. Larger whole numbers are times, such as Unix seconds.
MOST_FRAMES = 10**9
# The `frame_size` of tracks whose positions are shares of the picture's width and height.
SHARES = (1, 1)

# From the side, a box is taller the lower it stands in the picture, by at least this rank
# correlation. From above, its height says nothing of its place.
_PERSPECTIVE = 0.6
_BOXES_TRIED = 5000


@dataclass(frozen=True)
class Timing:
    """What the numbers in the `frame` column mean, as far as the file says."""

    is_time: bool = False  # they are times, not a video's frame numbers
    rate: float | None = None  # how many make a second: the frame rate, or 1,000 for milliseconds
    start: float | None = None  # the Unix time of the first frame, or of time 0

    @property
    def has_dates(self) -> bool:
        """Whether the numbers are Unix times."""
        return self.is_time and self.start == 0


@dataclass(frozen=True)
class Recording:
    """A stretch of video with a clock of its own, such as one day's file."""

    name: str = ""
    prefix: str = ""  # what the ids of its tracks begin with
    first_frame: int = 0
    timing: Timing = Timing()
    seconds: float | None = None  # how long its video is
    shift: tuple[float, float] = (0.0, 0.0)  # of its picture from the first recording's
    pace: float = 1.0  # how many of the first recording's frames one of its own lasts
    video: str | None = None  # the name of its file, in a dataset


@dataclass(frozen=True, eq=False)
class Tracks:
    """`rows` has a row per observation, track after track and in time order within each.

    Its columns are `track_id` (text), `frame` (a frame number or a time, as the file has it), `x`,
    `y`, then `left`, `top`, `width` and `height` if the file has boxes, then the file's others.
    """

    rows: pl.DataFrame
    y_down: bool = True  # as in images; False for tracks on a ground plan
    first_frame: int = 0  # what the file's format calls a video's first frame
    frame_size: tuple[int, int] | None = None  # width and height, where the file states them
    timing: Timing = Timing()
    recordings: tuple[Recording, ...] = ()  # none stands for one, with the timing above
    from_side: bool | None = None  # None leaves it to the boxes: see `is_seen_from_side`

    def __len__(self) -> int:
        return len(self._runs)

    @cached_property
    def _runs(self) -> pl.DataFrame:
        return self.rows["track_id"].rle().struct.unnest()

    @property
    def ids(self) -> pl.Series:
        return self._runs["value"].alias("track_id")

    @cached_property
    def points(self) -> Ragged:
        """A row per track, of (x, y)."""
        xy = self.rows.select("x", "y").cast(pl.Float64).to_numpy()
        return Ragged(starts_of(self._runs["len"].to_numpy()), np.array(xy, order="C"))

    @cached_property
    def places(self) -> Ragged:
        """Where each track is in the scene: `points`, but at the foot of a box that is seen from
        the side, and as the first recording would show them."""
        shifts = np.array([recording.shift for recording in self.all_recordings])
        if not (shifts.any() or self.is_seen_from_side):
            return self.points
        values = self.points.values - np.repeat(
            shifts[self.recording_of], self.points.sizes, axis=0
        )
        if self.is_seen_from_side:
            values[:, 1] += self.rows["height"].to_numpy() / 2
        return Ragged(self.points.starts, values)

    @cached_property
    def is_seen_from_side(self) -> bool:
        """Whether the points are the centres of boxes that stand on the ground at their foot."""
        if not self.has_centred_boxes:
            return False
        if self.from_side is not None:
            return self.from_side
        some = self.rows.gather_every(len(self.rows) // _BOXES_TRIED + 1)
        foot = pl.col("top") + pl.col("height")
        return bool(
            some.select(
                pl.corr(foot, "height", method="spearman").fill_nan(0) > _PERSPECTIVE
            ).item()
        )

    @property
    def has_centred_boxes(self) -> bool:
        if not self.y_down or self.rows.columns[4:8] != ["left", "top", "width", "height"]:
            return False
        off_centre = (pl.col("top") + pl.col("height") / 2 - pl.col("y")).abs()
        return bool(
            self.rows.select(
                (off_centre <= pl.col("height") / 100 + 1e-9).fill_null(False).all()
            ).item()
        )

    @property
    def all_recordings(self) -> tuple[Recording, ...]:
        return self.recordings or (Recording(first_frame=self.first_frame, timing=self.timing),)

    @cached_property
    def recording_of(self) -> Array:
        """For each track, the number of the recording with the longest prefix of its id."""
        numbers, recordings = np.zeros(len(self), np.intp), enumerate(self.all_recordings)
        for number, recording in sorted(recordings, key=lambda one: len(one[1].prefix)):
            numbers[self.ids.str.starts_with(recording.prefix).to_numpy()] = number
        return numbers

    @cached_property
    def paced_frames(self) -> Floats:
        """`frames` at the first recording's rate, so that speeds can be compared."""
        paces = np.array([recording.pace for recording in self.all_recordings])
        if (paces == 1).all():
            return self.frames
        return np.asarray(self.frames * np.repeat(paces[self.recording_of], self.points.sizes))

    @cached_property
    def frames(self) -> Floats:
        """The `frame` of each point."""
        return self.rows["frame"].cast(pl.Float64).to_numpy(writable=True)

    @property
    def counts_frames(self) -> bool:
        """Whether `frame` holds a video's frame numbers."""
        return not self.timing.is_time and self.rows["frame"].dtype.is_integer()

    @property
    def seconds(self) -> Floats | None:
        """The time of each point since `timing.start`, if the rate is known."""
        rate = self.timing.rate
        return (self.frames - self.first_frame) / rate if rate else None

    def take(self, tracks: Array) -> "Tracks":
        rows = Ragged(self.points.starts, np.arange(len(self.rows))).take(tracks).values
        return self.with_rows(self.rows[rows])

    def with_rows(self, rows: pl.DataFrame) -> "Tracks":
        """Other rows from the same camera."""
        return replace(self, rows=rows, from_side=self.is_seen_from_side)
