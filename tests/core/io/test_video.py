import av
import numpy as np
import polars as pl
import pytest
from PIL import Image

from pathlens.core import limits
from pathlens.core.errors import InputError, LimitError
from pathlens.core.io.tracks import read_tracks
from pathlens.core.io.video import in_frames_of, load_image, read_frames
from support.videos import FRAMES, number_shown, write_video


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.mkv", "libx264"),
        ("a.ts", "libx264"),
        ("a.h264", "libx264"),
        ("a.avi", "libx264"),
        ("a.avi", "mpeg4"),
        ("a.mpg", "mpeg2video"),
    ],
)
def test_the_very_frames_asked_for_come_back_in_order(tmp_path, name, codec):
    video = write_video(tmp_path / name, codec)
    for frames in ([59, 0, 13, 12, 11, 13, 37], range(FRAMES), [35], [47]):
        assert [number_shown(picture) for picture in read_frames(video, frames)] == list(frames)


def test_frames_are_counted_when_the_rate_varies(tmp_path):
    video = write_video(tmp_path / "a.mp4", stamps=[100 + n + n * n // 20 for n in range(FRAMES)])
    assert [number_shown(picture) for picture in read_frames(video, [5, 30, 58])] == [5, 30, 58]


def cut_between_key_frames(source, target):
    with av.open(str(source)) as whole, av.open(str(target), "w") as cut:
        stream = cut.add_stream_from_template(whole.streams.video[0])
        for packet in [packet for packet in whole.demux(video=0) if packet.size][4:]:
            packet.stream = stream
            cut.mux(packet)
    return target


def assert_numbered_as_decoded(path):
    with av.open(str(path)) as video:
        shown = [number_shown(frame.to_image()) for frame in video.decode(video=0)]
    for frames in (range(len(shown)), *([frame] for frame in range(0, len(shown), 7))):
        assert list(map(number_shown, read_frames(path, frames))) == [shown[n] for n in frames]
    with pytest.raises(InputError, match=f"has {len(shown)} frames"):
        read_frames(path, [len(shown)])


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.ts", "libx264"), ("a.ts", "mpeg2video")],
)
def test_a_video_cut_between_key_frames_starts_where_decoding_does(tmp_path, name, codec):
    whole = write_video(tmp_path / name, codec)
    assert_numbered_as_decoded(cut_between_key_frames(whole, tmp_path / f"cut-{name}"))


@pytest.mark.parametrize("first_stamp", [0, 1000])
def test_frames_count_on_where_the_clock_restarts(tmp_path, first_stamp):
    first = write_video(tmp_path / "a.ts", stamps=range(first_stamp, first_stamp + 30))
    joined = tmp_path / "joined.ts"
    joined.write_bytes(first.read_bytes() + write_video(tmp_path / "b.ts").read_bytes())
    assert_numbered_as_decoded(joined)
    assert in_frames_of(joined, timed(time_s=[0.0, 2.0])).frames.tolist() == [0, 50]


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = write_video(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe4vf"))
    assert number_shown(read_frames(path, [5])[0]) == 5


def timed(**clock):
    return read_tracks(pl.DataFrame({"id": 1, **clock, "x": 1, "y": 2})).tracks


def test_times_become_the_frames_that_were_shown_then(tmp_path):
    steady = write_video(tmp_path / "a.mp4")
    tracks = in_frames_of(steady, timed(timestamp_ms=[0, 40, 1760, 4000]))
    assert (tracks.frames.tolist(), tracks.timing.rate) == ([0, 1, 44, 100], 25)
    assert tracks.counts_frames
    assert tracks.rows["timestamp_ms"].to_list() == [0, 40, 1760, 4000]
    halved = write_video(tmp_path / "b.mp4", stamps=[*range(10), *range(10, 50, 2)])
    assert in_frames_of(halved, timed(seconds=[0.2, 0.8])).frames.tolist() == [5, 15]


@pytest.mark.parametrize(
    "clock",
    [{"t": [0, 1]}, {"time_ms": [0, 10]}, {"time": ["10:00:00", "10:00:01"]}, {"ts": [2e9, 3e9]}],
)
def test_times_that_do_not_fit_the_video_stay_times(tmp_path, clock):
    assert not in_frames_of(write_video(tmp_path / "a.mp4"), timed(**clock)).counts_frames


def test_tracks_with_frames_take_the_videos_rate(tmp_path):
    tracks = in_frames_of(write_video(tmp_path / "a.mp4"), timed(frame=[0, 50]))
    assert tracks.seconds.tolist() == [0, 2]


@pytest.mark.parametrize("frame", [-1, FRAMES])
def test_a_frame_outside_the_video_is_refused(tmp_path, frame):
    with pytest.raises(InputError, match="has 60 frames"):
        read_frames(write_video(tmp_path / "a.mp4"), [frame])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST\n"),
        ("empty.mp4", ""),
    ],
)
def test_a_playlist_cannot_pull_in_another_file(tmp_path, name, text):
    write_video(tmp_path / "other.ts")
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="is not a video"):
        read_frames(tmp_path / name, [0])


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*gone\.mp4"):
        read_frames(tmp_path / "gone.mp4", [0])


def test_an_image_is_turned_the_way_a_viewer_shows_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # orientation: a quarter turn
    Image.new("L", (40, 20)).save(tmp_path / "a.jpg", exif=exif)
    image = load_image(tmp_path / "a.jpg")
    assert (image.size, image.mode) == ((20, 40), "RGB")


def test_deep_grey_keeps_its_contrast(tmp_path):
    Image.fromarray(np.array([[1000, 2000, 3000]], np.uint16)).save(tmp_path / "a.png")
    assert np.asarray(load_image(tmp_path / "a.png"))[0, :, 0].tolist() == [0, 127, 255]


def test_a_cut_off_image_gets_a_plain_message(tmp_path):
    path = tmp_path / "a.png"
    Image.effect_noise((64, 64), 50).save(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="is not a picture, or is damaged"):
        load_image(path)


@pytest.mark.parametrize("side", [10_000, 14_000])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    path = tmp_path / "a.bmp"
    Image.new("1", (8, 8)).save(path)
    header = path.read_bytes()
    path.write_bytes(header[:18] + side.to_bytes(4, "little") * 2 + header[26:])
    with pytest.raises(LimitError, match=f"{limits.PIXELS.most:,} pixels"):
        load_image(path)
