"""Pictures of a camera's scene: a still image, or frames of its video."""

import warnings
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from .. import limits
from ..errors import InputError
from ..progress import report
from ..tracks.recordings import in_pixels
from ..tracks.tracks import MOST_FRAMES, Timing, Tracks
from .video_index import VideoIndex, decode_from, index_of, open_video

# Pillow would hand some other formats, such as EPS, to outside programs.
_IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")
_FIRST_YEAR = 2001


def load_image(path: str | Path) -> Image.Image:
    """The picture in RGB, the way up that an image viewer shows it."""
    path = _existing(path)
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=_IMAGE_FORMATS) as image,
        ):
            limits.PIXELS.check(image.width * image.height, path.name)
            return _as_rgb(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        limits.PIXELS.check(float("inf"), path.name)
        raise
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(
            f"{path.name} is not a picture, or is damaged. Use a JPEG, PNG, WebP, TIFF or BMP file."
        ) from error


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # deep grey, as thermal cameras give, would clip to white
        grey = np.nan_to_num(np.asarray(image, float))
        image = Image.fromarray((255 * (grey - grey.min()) / (np.ptp(grey) or 1)).astype(np.uint8))
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


def read_frames(path: str | Path, frames: Sequence[int]) -> list[Image.Image]:
    """These frames of a video, counted from 0, in the order asked for."""
    path = _existing(path)
    index = index_of(path)
    wanted = sorted({int(frame) for frame in frames})
    if missing := [frame for frame in wanted if not 0 <= frame < index.count]:
        raise InputError(
            f"{path.name} has {index.count:,} frames, so there is no frame {missing[0]:,}. "
            "Check that this is the video that the tracks came from."
        )
    pictures: dict[int, Image.Image] = {}
    for frame in wanted:
        report("Reading frames", len(pictures), len(wanted))
        if frame not in pictures:
            pictures |= _pictures_from(path, index, frame, set(wanted) - set(pictures))
    return [pictures[frame] for frame in frames]


def with_video(path: Path, tracks: Tracks) -> Tracks:
    """The tracks with all that their video says: its frames, rate, pixels, length and start."""
    tracks = in_pixels(in_frames_of(path, tracks), read_frames(path, [0])[0].size)
    if len(tracks.all_recordings) > 1 or not tracks.counts_frames:
        return tracks
    timing = tracks.timing
    timing = replace(timing, start=_creation_time(path) if timing.start is None else timing.start)
    seconds = index_of(_existing(path)).count / timing.rate if timing.rate else None
    recording = replace(
        tracks.all_recordings[0], timing=timing, seconds=seconds, first_frame=tracks.first_frame
    )
    return replace(tracks, timing=timing, recordings=(recording,))


def _creation_time(path: Path) -> float | None:
    """A camera whose clock was never set writes 1970 or 1904."""
    with open_video(path) as video, suppress(ValueError):
        made = datetime.fromisoformat(video.metadata.get("creation_time", ""))
        if made.year >= _FIRST_YEAR:
            return made.replace(tzinfo=made.tzinfo or UTC).timestamp()
    return None


def in_frames_of(path: str | Path, tracks: Tracks) -> Tracks:
    """The tracks with this video's frame numbers and frame rate, in so far as they lack them.

    Times stay if they are not known to count from the video's start, or are finer than its frames.
    """
    times, timing, seconds = index_of(_existing(path)).times, tracks.timing, tracks.seconds
    if len(times) < 2:
        return tracks
    rate = float(f"{(len(times) - 1) / times[-1]:.6g}")
    if tracks.counts_frames:
        return replace(tracks, timing=replace(timing, rate=timing.rate or rate))
    if seconds is None or timing.start is not None or not 0 <= seconds.min() <= times[-1]:
        return tracks
    past_the_end = np.maximum(seconds - times[-1], 0) * rate
    frames = np.rint(np.interp(seconds, times, np.arange(len(times))) + past_the_end)
    rows = tracks.rows.with_columns(frame=frames.clip(max=MOST_FRAMES).astype(np.int64))
    if rows.select("track_id", "frame").is_duplicated().any():
        return tracks
    return replace(tracks, rows=rows, first_frame=0, timing=Timing(rate=rate))


def _pictures_from(
    path: Path, index: VideoIndex, first: int, wanted: set[int]
) -> dict[int, Image.Image]:
    """Frame `first`, and the other wanted frames that come before the next key frame."""
    after = bisect_right(index.key_frames, first)
    stop = index.key_frames[after] if after < len(index.key_frames) else index.count
    last = max(frame for frame in wanted if frame < stop)
    # Some containers land past the place asked for, so try further back, and last from the start.
    for stamp in [*reversed(index.key_stamps[max(after - 2, 1) : after]), None]:
        pictures = {}
        with open_video(path) as video:
            for number, frame in decode_from(video, index, stamp):
                if number in wanted:
                    upright = Image.fromarray(frame.to_ndarray(format="rgb24"))
                    pictures[number] = upright.rotate(frame.rotation, expand=True)
                if number >= last:
                    break
        if first in pictures:
            return pictures
    raise InputError(f"Frame {first:,} of {path.name} is damaged. Use another copy of the video.")


def _existing(path: str | Path) -> Path:
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Check the name.")
    return Path(path).resolve()
