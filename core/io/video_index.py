"""A video's frames by number: which it has, when each is shown, and where decoding can start."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import InputError

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream
    from av.container import InputContainer

# Only containers that hold their own frames, and no protocol by which to open anything else:
# a playlist or a concat script could pull in another file or a URL.
_SELF_CONTAINED = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,h264,hevc",
    "protocol_whitelist": "none",
}
# Added to the stamps after each restart of the clock. MPEG's own have 33 bits.
_RESTART = 2**40


@dataclass(frozen=True, eq=False)
class VideoIndex:
    """A video's frames, numbered as decoding from the start gives them.

    They are counted, not worked out from a rate: cameras drop frames and vary their rate.
    """

    count: int
    times: Floats  # of each frame, in seconds since the first; empty if the video does not say
    numbers: dict[int, int]  # by time stamp; empty if the stamps cannot tell frames apart
    key_frames: list[int]
    key_stamps: list[int]
    restarts: bool = False  # whether its clock does, so that it cannot be searched by time


def index_of(path: Path) -> VideoIndex:
    status = path.stat()
    return _index(path, (status.st_mtime_ns, status.st_size))


def decode_from(
    video: InputContainer, index: VideoIndex, key: int | None
) -> Iterator[tuple[int, VideoFrame]]:
    """Numbered frames, from about the key frame with this stamp, or with None from the start."""
    packets = _packets(video)
    if key is not None and index.restarts:
        packets = dropwhile(lambda packet: packet.pts != key, packets)
    elif key is not None:
        video.seek(key, stream=video.streams.video[0])
    for position, frame in enumerate(_decoded(packets)):
        if frame.pts is None or not index.numbers:
            yield position, frame
        elif frame.pts in index.numbers:
            yield index.numbers[frame.pts], frame


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    import av

    advice = "Use an MP4, MOV, MKV, WebM, AVI or MPEG file; playlists are not followed."
    # PyAV 18 refuses a title that is not UTF-8 unless it is told otherwise. 19 has no such option.
    lenient: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_SELF_CONTAINED, **lenient) as video,
        ):
            if not video.streams.video or video.streams.video[0].codec_context is None:
                raise InputError(f"{path.name} holds no video. {advice}")
            codec = video.streams.video[0].codec_context
            limits.PIXELS.check(codec.width * codec.height, path.name)
            yield video
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{path.name} is not a video, or is damaged. {advice}") from error


@lru_cache(maxsize=4)
def _index(path: Path, _version: tuple[int, int]) -> VideoIndex:
    with open_video(path) as video:
        packets = [
            (packet.pts, packet.is_keyframe)
            for packet in _packets(video)
            if packet.size and not packet.is_discard
        ]
        stream = video.streams.video[0]
        tick, rate = float(stream.time_base or 0), float(stream.average_rate or 0)
        # AVI stores no times of display, and FFmpeg's guesses are wrong where frames are reordered.
        guessed = video.format.name == "avi" and stream.codec_context.has_b_frames
        has_clock = video.format.name not in ("h264", "hevc")  # raw streams get a made-up rate
    stamps = sorted({stamp for stamp, _ in packets if stamp is not None})
    keys = [stamp for stamp, is_key in packets if is_key and stamp is not None]
    if guessed or len(stamps) < len(packets) or not keys or keys != sorted(keys):
        times = np.arange(len(packets)) / rate if rate and has_clock else np.empty(0)
        return VideoIndex(len(packets), times, {}, [], [])
    stamps = _decodable(path, stamps, keys[0])
    numbers = {stamp: number for number, stamp in enumerate(stamps)}
    keys = [stamp for stamp in keys if stamp in numbers]
    steps = np.diff(np.array(stamps, np.int64))
    if (at_restart := steps > _RESTART // 2).any():
        steps[at_restart] = np.median(steps)
    times = np.cumsum([0, *steps]) * tick if tick else np.empty(0)
    key_frames = [numbers[stamp] for stamp in keys]
    return VideoIndex(len(stamps), times, numbers, key_frames, keys, bool(at_restart.any()))


def _decodable(path: Path, stamps: list[int], first_key: int) -> list[int]:
    """Drop the frames that the decoder skips at the start of a video cut between key frames."""
    opening = set()
    with open_video(path) as video:
        for frame in _decoded(_packets(video)):
            if frame.pts is not None and frame.pts >= first_key:
                return [stamp for stamp in stamps if stamp >= frame.pts or stamp in opening]
            opening.add(frame.pts)
    return [stamp for stamp in stamps if stamp in opening]


def _packets(video: InputContainer) -> Iterator[Packet[VideoStream]]:
    """Yield the packets, with time stamps that go on rising where joined recordings restart."""
    can_restart = video.format.name in ("mpegts", "mpeg")
    shift, previous = 0, None
    for packet in video.demux(video.streams.video[0]):
        if can_restart and packet.pts is not None and packet.dts is not None:
            if previous is not None and packet.dts < previous:
                shift += _RESTART
            previous = packet.dts
            packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
        yield packet


def _decoded(packets: Iterable[Packet[VideoStream]]) -> Iterator[VideoFrame]:
    return (frame for packet in packets for frame in packet.decode())
