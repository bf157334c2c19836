"""TrackEval and Datumaro read our exports. scripts/install_other_tools.sh installs them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from pathlens.core.io.exports.tracks import write_tracks
from pathlens.core.io.tracks import read_tracks

PYTHON = Path(__file__).parents[2] / ".venv" / "other-tools" / "bin" / "python"

pytestmark = pytest.mark.skipif(
    not PYTHON.exists() and not os.environ.get("PATHLENS_OTHER_TOOLS"),
    reason="run scripts/install_other_tools.sh first",
)

FRAMES = {"0": [0, 1, 2], "5": [1, 2, 6], "12": [2, 3, 4, 7]}
LABELS = {"0": "turn, left", "12": "直行"}
BOXES = [
    (id, frame, 100.5 * int(id) + frame, 7.25, 20.0, 40.0)
    for id, frames in FRAMES.items()
    for frame in frames
]
EXPECTED = sorted((frame, LABELS.get(id, "(no label)"), box) for id, frame, *box in BOXES)


@pytest.fixture
def export(tmp_path):
    def export(name):
        table = pl.DataFrame(BOXES, ["id", "frame", "left", "top", "width", "height"], orient="row")
        tracks = read_tracks(table).tracks
        return write_tracks(
            tmp_path / name, tracks, groups=np.arange(3), labels=LABELS, manifest={}
        )[0]

    return export


@pytest.fixture
def read_with(tmp_path):
    def read_with(tool, *arguments):
        script, result = Path(__file__).with_name("read_with.py"), tmp_path / "seen.json"
        subprocess.run([PYTHON, "-I", script, result, tool, *arguments], check=True)
        return json.loads(result.read_text(encoding="utf-8"))

    return read_with


def test_trackeval_scores_every_box_of_every_track(export, read_with):
    seen = read_with("trackeval", export("tracks.txt"), "8")
    assert sorted(seen["boxes"]) == sorted([frame, *box] for _, frame, *box in BOXES)
    assert (seen["tracks"], seen["accuracy"]) == (3, 1)


def test_datumaro_finds_tracks_and_labels_in_the_mot_archive(export, read_with, tmp_path):
    shutil.unpack_archive(export("tracks.zip"), tmp_path / "unpacked")
    shapes = read_with("datumaro", tmp_path / "unpacked", "mot_seq")
    assert sorted((int(s["item"]) - 1, s["label"], s["box"]) for s in shapes) == EXPECTED
    tracks = {(shape["track_id"], shape["label"]) for shape in shapes}
    assert tracks == {(1, "turn, left"), (2, "(no label)"), (3, "直行")}


def test_datumaro_finds_the_id_on_every_shape_of_the_cvat_file(export, read_with):
    shapes = read_with("datumaro", export("tracks.xml"), "cvat")
    seen = [(int(s["item"][-6:]), s["label"], s["box"]) for s in shapes if not s["outside"]]
    assert sorted(seen) == EXPECTED
    assert len(shapes) == len(BOXES) + 4  # those that mark a pause or an end
    assert {(s["track_id"], s["pathlens_id"]) for s in shapes} == {(int(id), id) for id in FRAMES}
