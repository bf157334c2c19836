import numpy as np
import polars as pl
import pytest

from pathlens.core.errors import InputError
from pathlens.core.io.tracks import looks_like_tracks, read_tracks
from pathlens.core.tracks.classes import classes_of
from pathlens.core.tracks.recordings import in_pixels

# Track, frame and the box's centre, in a picture of 200 by 100. Every box is 20 by 10.
SEEN = [(1, 2, 20, 50), (1, 3, 40, 50), (1, 10, 60, 55), (7, 3, 100, 20), (7, 10, 100, 40)]


def shares(*pairs):
    return " ".join(f"{x / 200:g} {y / 100:g}" for x, y in pairs)


def corners(x, y):
    return [(x - 10, y - 5), (x + 10, y - 5), (x + 10, y + 5), (x - 10, y + 5)]


SHAPES = {
    "box": lambda x, y: shares((x, y), (20, 10)),
    "turned": lambda x, y: shares(*corners(x, y)),
    "outline": lambda x, y: shares(*corners(x, y), *[(x, y)] * (x // 20)),
    "pose": lambda x, y: shares((x, y), (20, 10)) + " 0.1 0.2 0.9" * 17,
}


def write_labels(folder, shape="box", confidence="", video="cam 2"):
    folder.mkdir(exist_ok=True)
    (folder / f"{video}_1.txt").write_text(f"2 {SHAPES[shape](50, 50)}{confidence}\n")
    for track, frame, x, y in SEEN:
        with (folder / f"{video}_{frame}.txt").open("a") as file:
            file.write(f"2 {SHAPES[shape](x, y)}{confidence} {track}\n")
    return folder


def assert_seen(tracks):
    np.testing.assert_allclose(tracks.rows[:, :4].cast(pl.Float64).to_numpy(), SEEN)
    np.testing.assert_allclose(tracks.rows.select("width", "height").to_numpy(), [(20, 10)] * 5)


@pytest.mark.parametrize("confidence", ["", " 0.83", " 1"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_folder_of_yolo_labels_is_one_recording(tmp_path, shape, confidence):
    folder = write_labels(tmp_path / "labels", shape, confidence)
    found = read_tracks(folder)
    assert looks_like_tracks(folder)
    assert_seen(in_pixels(found.tracks, (200, 100)))
    assert (found.tracks.first_frame, classes_of(found.tracks)) == (1, ["2", "2"])
    assert found.rejected["reason"].to_list() == ["a detection with no track"]
    assert not found.left_out


def test_two_videos_in_one_folder_keep_their_tracks_apart(tmp_path):
    write_labels(tmp_path, video="monday")
    tracks = read_tracks(write_labels(tmp_path, video="tuesday")).tracks
    assert set(tracks.ids) == {"monday/1", "monday/7", "tuesday/1", "tuesday/7"}
    assert [recording.name for recording in tracks.recordings] == ["monday", "tuesday"]


def test_detections_without_tracking_are_named_as_such(tmp_path):
    for frame in (1, 2):
        (tmp_path / f"cam_{frame}.txt").write_text("2 0.5 0.5 0.1 0.1 0.93\n")
    with pytest.raises(InputError, match='"track" mode'):
        read_tracks(tmp_path)


CELLS = [
    ("box", "{{'x1': {l}, 'y1': {t}, 'x2': {r}, 'y2': {b}}}"),
    ("box", '{{"y1":{t},"x1":{l},"y2":{b},"x2":{r}}}'),
    ("box", "{{'x1': np.float32({l}), 'y1': np.float32({t}), 'x2': {r}, 'y2': {b}}}"),
    ("box", "{{'x1':{l},'y1':{t},'x2':{r},'y2':{t},'x3':{r},'y3':{b},'x4':{l},'y4':{b}}}"),
    ("bbox", "{{'x': {l}, 'y': {t}, 'w': 20, 'h': 10}}"),
    ("bbox", "[{l}, {t}, {r}, {b}]"),
    ("bbox", "[{l}, {t}, 20, 10]"),
    ("xyxy", "tensor([{l}., {t}., {r}., {b}.], device='cuda:0')"),
    ("xywh", "[ {x}  {y}  20  10]"),
]


@pytest.mark.parametrize(("name", "form"), CELLS)
def test_a_box_in_one_cell(tmp_path, name, form):
    rows = [
        (frame, "car", 2, form.format(x=x, y=y, l=x - 10, t=y - 5, r=x + 10, b=y + 5), track)
        for track, frame, x, y in SEEN
    ]
    table = pl.DataFrame(rows, ["frame", "name", "class", name, "track_id"], orient="row")
    table.write_csv(path := tmp_path / "tracks.csv")
    assert looks_like_tracks(path)
    assert_seen(tracks := read_tracks(path).tracks)
    assert classes_of(tracks) == ["car", "car"]


def test_a_data_frame_with_boxes_as_structs():
    boxes = [{"x1": x - 10, "y1": y - 5, "x2": x + 10, "y2": y + 5} for _, _, x, y in SEEN]
    track, frame, *_ = zip(*SEEN, strict=True)
    assert_seen(read_tracks(pl.DataFrame({"frame": frame, "box": boxes, "track_id": track})).tracks)
