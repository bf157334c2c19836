"""An export that comes back from CVAT, where tracks were added, split and relabelled."""

import pytest

from pathlens.core.io.tracks import read_tracks


def track(number, label, frames, **attributes):
    inner = "".join(f'<attribute name="{n}">{value}</attribute>' for n, value in attributes.items())
    boxes = "".join(
        f'<box frame="{frame}" outside="0" xtl="10" ytl="20" xbr="14" ybr="26">{inner}</box>'
        for frame in frames
    )
    return f'<track id="{number}" label="{label}">{boxes}</track>'


@pytest.fixture
def read(tmp_path):
    def read(*tracks):
        (tmp_path / "a.xml").write_text(f"<annotations>{''.join(tracks)}</annotations>")
        return read_tracks(tmp_path / "a.xml")

    return read


@pytest.mark.parametrize("attributes", [{"pathlens_id": ""}, {}])
def test_an_added_track_keeps_its_label_and_takes_no_other_tracks_id(read, attributes):
    file = read(track(0, "left", [0, 1], pathlens_id=1), track(1, "right", [8, 9], **attributes))
    assert file.labels == {"1": "left", "cvat-1": "right"}
    assert file.tracks.points.sizes.tolist() == [2, 2]
    assert "added in CVAT" in file.understood.notes[0]


def test_the_earliest_part_of_a_split_track_keeps_its_id(read):
    file = read(
        track(0, "right", [5, 6], pathlens_id=7),
        track(1, "left", [0, 1], pathlens_id=7),
        track(2, "other", [0], pathlens_id="7-2"),
    )
    assert file.labels == {"7": "left", "7-2": "other", "7-3": "right"}


def test_an_added_box_among_tracks_with_points_of_their_own_is_at_its_centre(read):
    file = read(
        track(0, "left", [0], pathlens_id=1, pathlens_x=12, pathlens_y=26),
        track(1, "(no label)", [0], pathlens_id="", pathlens_x="", pathlens_y=""),
    )
    assert file.tracks.points.values.tolist() == [[12, 26], [12, 23]]
    assert file.labels == {"1": "left"}


def test_labels_of_a_file_that_pathlens_never_wrote_are_classes(read):
    file = read(track(0, "car", [0], **{"class": "small"}))
    assert file.tracks.rows.select("track_id", "class", "source_class").row(0) == (
        "0",
        "car",
        "small",
    )
    assert file.labels == {}
