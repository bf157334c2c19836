import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageColor

from pathlens.core.drawing.tracks import COLOURS, SIDE, Sketch, key_frames, key_moments
from pathlens.core.tracks.tracks import Tracks

PICTURE = Image.new("RGB", (200, 100), "white")


def tracks_of(*paths, **facts):
    rows = [
        (str(track), frame, float(x), float(y))
        for track, path in enumerate(paths)
        for frame, (x, y) in enumerate(path)
    ]
    return Tracks(pl.DataFrame(rows, ["track_id", "frame", "x", "y"], orient="row"), **facts)


@pytest.mark.parametrize(("y_down", "start"), [(True, (100, 50)), (False, (100, 450))])
def test_tracks_lie_on_their_picture_the_right_way_up(y_down, start):
    sketch = Sketch.of(tracks_of([(20, 10), (180, 90)], y_down=y_down), PICTURE)
    assert (sketch.is_on_picture, sketch.size) == (True, (SIDE, SIDE / 2))
    assert sketch.outlines[0, 0] == pytest.approx(start)


def test_a_smaller_copy_of_the_frame_is_stretched_to_the_tracks():
    sketch = Sketch.of(tracks_of([(200, 100), (1800, 900)], frame_size=(2000, 1000)), PICTURE)
    assert sketch.is_on_picture
    assert sketch.outlines[0, 0] == pytest.approx((100, 50))


@pytest.mark.parametrize("path", [[(0.1, 0.2), (0.9, 0.7)], [(5e5, 4e6), (5e5 + 30, 4e6 + 9)]])
def test_tracks_in_other_units_fill_a_plain_ground(path):
    sketch = Sketch.of(tracks_of(path), PICTURE)
    assert not sketch.is_on_picture
    assert np.ptp(sketch.outlines[0, :, 0]) > 0.9 * SIDE
    assert ((sketch.outlines >= 0) & (sketch.outlines <= sketch.size)).all()


def test_one_wild_point_does_not_shrink_the_scene():
    path = [(step / 10, step / 20) for step in range(1000)]
    sketch = Sketch.of(tracks_of(path, [(1e9, 1e9)]))
    assert np.ptp(sketch.outlines[0, :, 0]) > 0.9 * SIDE
    assert sketch.thumbnail(np.array([0, 1])).width == 480


def test_still_and_single_points_stay_where_they_are():
    sketch = Sketch.of(tracks_of([(50, 50)], [(150, 20)] * 3, [(0, 0), (200, 100)]), PICTURE)
    assert (sketch.outlines[:2] == np.array([[[250, 250]], [[750, 100]]])).all()
    assert not sketch.speeds[:2].any()
    assert np.isfinite(Sketch.of(tracks_of([(7, 7)])).outlines).all()


def test_speed_profiles_share_one_scale():
    steady, starting = [(4 * t, 0) for t in range(25)], [(max(t - 12, 0), 9) for t in range(25)]
    speeds = Sketch.of(tracks_of(steady, starting)).speeds
    assert speeds[0] == pytest.approx(1)
    assert speeds[1, [0, -1]] == pytest.approx([0, 0.25])


def test_a_thumbnail_colours_each_track_by_its_key():
    sketch = Sketch.of(tracks_of([(0, 25), (200, 25)], [(0, 75), (200, 75)]), PICTURE)
    thumbnail = sketch.thumbnail(np.array([3, 11]))
    seen = [thumbnail.getpixel((240, y)) for y in (60, 180)]
    assert seen == [ImageColor.getrgb(COLOURS[key]) for key in (3, 1)]


def test_key_frames_are_centred_on_the_track():
    tracks = tracks_of([(0, 0)], [(20 + 8 * step, 50) for step in range(21)])
    rows = key_moments(tracks, 1)
    frames = [PICTURE.copy() for _ in rows]
    for frame, (x, y) in zip(frames, tracks.points.values[rows].astype(int), strict=True):
        frame.paste("red", (x - 3, y - 3, x + 3, y + 3))
    strip = key_frames(tracks, rows, frames)
    assert tracks.frames[rows].tolist() == [3, 10, 17]
    assert {strip.getpixel((strip.width * n // 6, 48)) for n in (1, 3, 5)} == {(255, 0, 0)}


@pytest.mark.parametrize(
    ("picture", "video", "tracked_in"),
    [
        ((800, 400), (200, 100), (800, 400)),
        ((800, 400), (400, 300), (800, 400)),
        ((800, 400), (1600, 800), (800, 400)),
        ((400, 200), (800, 400), (800, 400)),
    ],
)
def test_key_frames_find_the_track_in_a_video_of_another_size(picture, video, tracked_in):
    shares = np.array([(0.2, 0.3), (0.45, 0.4), (0.8, 0.7)])
    tracks = tracks_of(shares * tracked_in)
    frames = [Image.new("RGB", video, "white") for _ in shares]
    for frame, (x, y) in zip(frames, np.rint(shares * video).astype(int), strict=True):
        frame.paste("red", (x - 5, y - 5, x + 5, y + 5))
    strip = key_frames(tracks, np.arange(3), frames, picture)
    assert {strip.getpixel((strip.width * n // 6, 48)) for n in (1, 3, 5)} == {(255, 0, 0)}
