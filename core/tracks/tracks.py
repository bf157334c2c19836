"""The tracks that one fixed camera saw."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ..arrays import Array, Floats, Ragged, starts_of

# Over a year of video. Larger whole numbers are times, such as Unix seconds.
MOST_FRAMES = 10**9


@dataclass(frozen=True)
class Timing:
    """What the numbers in the `frame` column mean, as far as the file says."""

    is_time: bool = False  # they are times, not a video's frame numbers
    rate: float | None = None  # how many make a second: the frame rate, or 1,000 for milliseconds
    start: float | None = None  # the Unix time of the first frame, or of time 0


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
        return replace(self, rows=self.rows[rows])
