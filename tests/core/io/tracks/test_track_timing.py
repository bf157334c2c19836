import json

import polars as pl
import pytest

from pathlens.core.io.options import ReadOptions
from pathlens.core.io.tracks import read_tracks
from pathlens.core.tracks.tracks import Timing

NOON = 1_709_294_400  # on 1 March 2024, UTC


def table(**clocks):
    return pl.DataFrame({"id": 1, **clocks, "x": 1, "y": 2})


@pytest.mark.parametrize(
    ("name", "times", "seconds", "start"),
    [
        ("timestamp_ms", [0, 40, 80], [0, 0.04, 0.08], None),
        ("Time (ms)", [0.0, 40.0], [0, 0.04], None),
        ("timeMs", [0, 40], [0, 0.04], None),
        ("seconds", [3, 4], [3, 4], None),
        ("t", [0.5, 1], [0.5, 1], None),
        ("timestamp", [NOON * 1000, NOON * 1000 + 500], [NOON, NOON + 0.5], 0),
        ("time", ["2024-03-01 12:00:00", "2024-03-01 12:00:01"], [NOON, NOON + 1], 0),
        ("time", ["00:00:01", "00:00:02"], [1, 2], None),
    ],
)
def test_times_are_no_frames_and_have_their_unit(name, times, seconds, start):
    tracks = read_tracks(table(**{name: times})).tracks
    assert not tracks.counts_frames
    assert (tracks.seconds.tolist(), tracks.timing.start) == (seconds, start)


def test_whole_times_with_no_unit_are_frames_only_on_request():
    file = read_tracks(table(t=[0, 1]))
    assert (file.tracks.counts_frames, file.tracks.seconds) == (False, None)
    assert "--column frame=t" in file.understood.notes[0]
    assert read_tracks(table(t=[0, 1]), ReadOptions(columns={"frame": "t"})).tracks.counts_frames
    assert read_tracks(table(step=[0, 1])).tracks.counts_frames


@pytest.mark.parametrize(
    ("times", "timing"),
    [
        ([1.0, 1.04, 3.0], Timing(rate=25)),
        ([NOON + 1, NOON + 1.04, NOON + 3], Timing(rate=25, start=NOON)),
        ([1.5, 60.5, 61.5], Timing()),
        (["01/02/2024 10:00", "01/02/2024 10:01", "01/02/2024 10:02"], Timing()),
        (["soon", None, "later"], Timing()),
    ],
)
def test_frames_beside_steady_times_give_the_rate_and_the_start(times, timing):
    frames = pl.DataFrame({"id": 1, "frame": [25, 26, 75], "x": 1, "y": 2})
    tracks = read_tracks(frames.with_columns(time=pl.Series(times, strict=False))).tracks
    assert (tracks.counts_frames, tracks.timing) == (True, timing)


@pytest.fixture
def ottrk(tmp_path):
    def save(name, start, first_seen, group=0):
        """Three frames of track 1, in a video of 20 frames a second."""
        box = {"x": start, "y": 0, "w": 2, "h": 2, "track-id": 1}
        detections = [
            box | {"frame": n + 1, "occurrence": NOON + first_seen + n / 20} for n in range(3)
        ]
        metadata = {
            "video": {"recorded_fps": 20.0, "recorded_start_date": NOON + start},
            "tracking": {"tracking_run_id": "a", "frame_group": group},
        }
        document = {"metadata": metadata, "data": {"detections": detections}}
        (tmp_path / name).write_text(json.dumps(document))
        return tmp_path / name

    return save


@pytest.mark.parametrize(("first_seen", "frames"), [(0, [1, 2, 3]), (60, [1200, 1201, 1202])])
def test_opentrafficcam_frames_are_those_of_the_video(ottrk, first_seen, frames):
    tracks = read_tracks(ottrk("a.ottrk", 0, first_seen)).tracks
    assert (tracks.frames.tolist(), tracks.timing) == (frames, Timing(rate=20, start=NOON))
    assert tracks.seconds[0] == first_seen


def test_a_vehicle_that_crosses_into_the_next_file_of_a_run_is_one_track(ottrk):
    files = [ottrk("b.ottrk", 900, 900), ottrk("a.ottrk", 0, 899.85), ottrk("c.ottrk", 1800, 1801)]
    tracks = read_tracks(files).tracks
    assert (tracks.ids.to_list(), tracks.timing.start) == (["1"], NOON)
    assert tracks.frames.tolist() == [*range(17_997, 18_003), *range(36_020, 36_023)]


def test_separate_runs_keep_their_tracks_apart_and_have_no_one_start(ottrk):
    files = [ottrk("a.ottrk", 0, 0), ottrk("b.ottrk", 900, 900), ottrk("c.ottrk", 7200, 7201, 1)]
    tracks = read_tracks(files).tracks
    assert (tracks.ids.to_list(), tracks.timing) == (["a/1", "c/1"], Timing(rate=20))
    assert tracks.seconds[[0, 3, 6]].tolist() == [0, 900, 1]
