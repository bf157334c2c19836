import bz2
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.errors import InputError
from pathlens.core.io.options import ReadOptions
from pathlens.core.io.tracks import looks_like_tracks, read_labels, read_tracks
from support import REAL_DATA, needs_real_data

DEMO = Path(__file__).parents[4] / "data" / "demo"

CVAT = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
<meta><task><original_size><width>640</width><height>480</height></original_size></task></meta>
<track id="7" label="car">
  <box frame="3" xtl="10" ytl="20" xbr="14" ybr="26" outside="0" occluded="1" keyframe="1">
    <attribute name="parked">false</attribute></box>
  <box frame="4" xtl="10" ytl="20" xbr="14" ybr="26" outside="1" occluded="0" keyframe="1"/>
</track></annotations>"""


def ottrk(version="1.2", x=10, y=20):
    detection = {"class": "car", "x": x, "y": y, "w": 4, "h": 6, "frame": 3, "track-id": 7}
    metadata = {"otdet_version": version, "video": {"width": 640, "height": 480}}
    return json.dumps({"metadata": metadata, "data": {"detections": [detection]}})


# Each holds track 7 at (12, 23) in frame 3: format, text, first frame, why a row is left out.
SAMPLES = [
    ("mot", "3,7,10,20,4,6,1,1,0.5\n3,8,1,1,4,6,0,12,1\n", 1, ["marked to be ignored"]),
    ("mot", "3,7,10,20,4,6,0,-1,-1,-1\n", 1, []),
    ("mot", "3.00 7.00 10 20 4 6 .9\n3 -1 1 1 4 6 .2\n", 1, ["a detection with no track (id -1)"]),
    ("mot", "3,7,-1,-1,-1,-1,1,12,23,0\n", 1, []),
    (
        "mot",
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n3,7,10,20,4,6,1,-1,-1,-1",
        1,
        [],
    ),
    ("sdd", '7 10 20 14 26 3 0 1 1 "Biker"\n7 1 2 3 4 4 1 0 0 "Biker"\n', 0, ["marked as lost"]),
    ("eth", "  3.0e+00  7.0e+00  1.2e+01  0.0e+00  2.3e+01  1.6e+00  0.0e+00  -1e-01\r\n", 0, []),
    ("cvat", CVAT, 0, ["marked as outside"]),
    ("ottrk", ottrk(), 1, []),
    ("ottrk", "\ufeff" + json.dumps(json.loads(ottrk()), indent=2), 1, []),
    ("ottrk", ottrk().replace('"car"', '["car"], "confidence": NaN'), 1, []),
    ("ottrk", ottrk("1.0", 12, 23), 1, []),
    ("edinburgh", "% Total 1\n\nProperties.R7=[1 3 3];\n TRACK.R7=[[12 23 3]];\n", 0, []),
    ("ucy", "1 - the number of splines\n1 - Num of control points\n12 23 3 -9 - (2D)\n", 0, []),
    ("ucy", "1\n1\n12.0 23.0 3 -9.5\n", 0, []),
]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def save(content):
        path = tmp_path_factory.mktemp("tracks") / "no-telling-name"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(("format", "text", "first_frame", "reasons"), SAMPLES)
def test_each_format_is_known_by_content_and_keeps_its_rules(
    save, format, text, first_frame, reasons
):
    path = save(text)
    file = read_tracks(path)
    track = {"edinburgh": "R7", "ucy": "1"}.get(format, "7")
    assert looks_like_tracks(path)
    assert file.understood.format == format
    assert file.tracks.rows[:, :4].rows() == [(track, 3, 12, 23)]
    assert file.tracks.first_frame == first_frame
    assert file.rejected["reason"].to_list() == reasons


def test_a_trackers_score_of_zero_is_no_flag(save):
    assert (
        len(read_tracks(save("1,1,0,0,4,6,0,-1,-1,-1\n2,1,0,0,4,6,0.8,-1,-1,-1\n")).rejected) == 0
    )


def test_mot_that_has_a_frame_zero_counts_from_zero(save):
    assert read_tracks(save("0,1,0,0,4,6,1,-1,-1,-1\n")).tracks.first_frame == 0


def test_the_format_option_overrides_the_guess(save):
    path = save("3,7,10,20,4,6\n")
    assert read_tracks(path, ReadOptions(format="mot")).tracks.points.values.tolist() == [[12, 23]]
    with pytest.raises(InputError, match="has 6 columns, but this format has"):
        read_tracks(path, ReadOptions(format="eth"))
    with pytest.raises(InputError, match="is not one of table, "):
        read_tracks(path, ReadOptions(format="kitti"))


def test_picture_size_class_and_attributes_are_kept(save):
    for content in (CVAT, bz2.compress(ottrk().encode())):
        tracks = read_tracks(save(content)).tracks
        assert (tracks.frame_size, tracks.rows["class"][0]) == ((640, 480), "car")
    assert read_tracks(save(CVAT)).tracks.rows["parked"][0] == "false"


@pytest.mark.parametrize(
    "shape",
    [
        '<points frame="0" points="12,23"/>',
        '<polygon frame="0" points="10,20;14,21;11,26"/>',
        '<ellipse frame="0" cx="12" cy="23" rx="2" ry="3"/>',
        '<mask frame="0" left="10" top="20" width="4" height="6" rle="0, 24"/>',
        '<skeleton frame="0"><points points="10,20"/><points points="14,26"/>'
        '<points outside="1" points="0,0"/></skeleton>',
        '<cuboid frame="0" xtl1="10" ytl1="21" xbl1="10" ybl1="26" xtr1="13" ytr1="21" xbr1="13" '
        'ybr1="26" xtl2="11" ytl2="20" xbl2="11" ybl2="25" xtr2="14" ytr2="20" xbr2="14" '
        'ybr2="25"/>',
    ],
)
def test_other_cvat_shapes_are_placed_at_their_middle(save, shape):
    path = save(f'<annotations><track id="0" label="a">{shape}</track></annotations>')
    assert read_tracks(path).tracks.points.values.tolist() == [[12, 23]]


def test_a_mot_folder_gives_class_names_frame_rate_and_picture_size(tmp_path):
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt" / "gt.txt").write_text("26,7,10,20,4,6,1,2,1\n")
    (tmp_path / "gt" / "labels.txt").write_text("car\nbike\n")
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=25\nimWidth=640\nimHeight=480\n")
    tracks = read_tracks(tmp_path).tracks
    assert (tracks.rows["class"][0], tracks.frame_size) == ("bike", (640, 480))
    assert tracks.seconds.tolist() == [1]


def test_an_xml_entity_cannot_pull_in_a_file(save):
    doctype = f'<!DOCTYPE a [<!ENTITY other SYSTEM "{save("private").as_uri()}">]><annotations>'
    with pytest.raises(InputError, match="XML entities"):
        read_tracks(save(CVAT.replace("<annotations>", doctype).replace("false", "&other;")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CVAT[:-30], "not valid XML"),
        ('<annotations><image id="0"/></annotations>', "CVAT for video"),
        ('<annotations><track task_id="1"/><track task_id="2"/></annotations>', "several videos"),
        (ottrk()[:-9], "damaged"),
        (bz2.compress(ottrk().encode())[:-9], "damaged"),
        ("TRACK.R1=[[1 2 3]];\nTRACK.R2=[[1 2 3];[1 2", "cut off or damaged at TRACK.R2"),
        ("2 - the number of splines\n1\n1 2 3 4\n", "cut off or damaged"),
        ("1,-1,10,20,4,6,0.9,-1,-1,-1\n", "no tracks.*a detection with no track"),
    ],
)
def test_a_file_that_cannot_be_used_gets_a_message_with_the_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        read_tracks(save(content))


@settings(max_examples=150)
@given(st.sampled_from(SAMPLES), st.integers(0, 400), st.integers(0, 9), st.binary(max_size=3))
def test_damage_gives_tracks_or_a_plain_message(save, sample, start, length, noise):
    content = sample[1].encode()
    start %= len(content)
    try:
        file = read_tracks(save(content[:start] + noise + content[start + length :]))
    except InputError:
        return
    assert not any(file.tracks.rows[:, :4].null_count().row(0))


def test_every_track_of_the_demo_has_a_label():
    tracks = read_tracks(DEMO / "crossing-tracks.parquet").tracks
    assert set(read_labels(DEMO / "crossing-labels.csv")) == set(tracks.ids)


@needs_real_data
@pytest.mark.parametrize(
    ("name", "format", "tracks", "rows", "rejected"),
    [
        ("cvat", "cvat", 59, 22_080, 50),
        ("edinburgh", "edinburgh", 1_262, 111_230, 92),
        ("eth", "eth", 360, 8_908, 0),
        ("mot17-09/gt.txt.gz", "mot", 26, 10_411, 5_086),
        ("mot17-09/MOT17-09-SDP.txt.gz", "mot", 33, 4_038, 0),
        ("ottrk", "ottrk", 7, 309, 0),
        ("sdd-deathcircle4", "sdd", 62, 29_380, 15_532),
        ("sind", "table", 49, 10_451, 0),
        ("tud-stadtmitte", "mot", 22, 1_905, 0),
        ("ucy-zara01", "ucy", 148, 1_520, 0),
    ],
)
def test_every_row_of_a_real_file_is_accounted_for(name, format, tracks, rows, rejected):
    file = read_tracks(REAL_DATA / "camera" / "formats" / name)
    assert (file.understood.format, len(file.tracks)) == (format, tracks)
    assert (len(file.tracks.rows), len(file.rejected)) == (rows - rejected, rejected)


@needs_real_data
@pytest.mark.parametrize(("name", "ids"), [("sdd-deathcircle4", 65), ("mot17-09/gt.txt.gz", 64)])
def test_every_track_of_a_real_file_is_accounted_for(name, ids):
    file = read_tracks(REAL_DATA / "camera" / "formats" / name)
    assert len(file.tracks) + sum(file.left_out.values()) == ids
