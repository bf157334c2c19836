import json

import polars as pl
import pytest
from PIL import Image

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.track_query import TrackQuery


def test_tracks_writes_a_group_for_every_track(pathlens):
    pathlens("tracks tracks.csv --clusters 4 -o groups.csv")
    groups = pl.read_csv("groups.csv")
    assert groups.columns == ["track_id", "cluster"] and len(groups) == 48
    assert groups.select(pl.col("track_id").str.head(1), "cluster").n_unique() == 4


def test_the_grid_counts_groups_and_mislabelled_tracks(pathlens):
    ids = pl.read_csv("tracks.csv").select("track_id").unique()
    ids.with_columns(label=pl.col("track_id").str.head(1)).write_csv("labels.csv")
    found = json.loads(pathlens("grid tracks.csv --labels labels.csv --json").out)
    assert len(found["cells"]) == 20 and found["suggested"]["mislabelled"] == 0
    cell = found["cells"][7]
    pathlens(f"tracks tracks.csv -w {cell['w']} --alpha {cell['alpha']} -o groups.csv")
    assert pl.read_csv("groups.csv")["cluster"].n_unique() == cell["clusters"]


def test_labels_for_no_track_are_reported(pathlens):
    known = pl.read_csv("tracks.csv")["track_id"][0]
    pl.DataFrame({"id": ["nobody", known], "label": "left"}).write_csv("labels.csv")
    told = pathlens("tracks tracks.csv --labels labels.csv").err
    assert "labels 1 of the 48 tracks" in told and "'nobody', left out: 1" in told
    pl.DataFrame({"id": ["nobody"], "label": "left"}).write_csv("labels.csv")
    assert "None of the labels" in pathlens("grid tracks.csv --labels labels.csv", fails=True).err


def test_an_export_of_other_tracks_labels_none_of_the_same_ids(pathlens):
    tracks = pl.read_csv("tracks.csv")
    tracks.with_columns(pl.col("x") + 30, label=pl.lit("left")).write_csv("other.csv")
    for command in ("import", "tracks", "grid"):
        told = pathlens(f"{command} tracks.csv --labels other.csv", fails=True).err
        assert "other.csv holds other tracks" in told
    assert Workspace().datasets.all() == []


def test_the_command_of_a_run_gives_its_groups_whatever_became_of_the_cell(pathlens):
    pathlens("import tracks.csv")
    saved = pathlens("tracks --dataset tracks --clusters 4 --save four").out
    Workspace().tracks.merge(TrackQuery("tracks", clusters=4), range(24), "tab")
    command = Workspace().runs.get("four").command
    assert command in pathlens("runs").out
    assert pathlens(command.removeprefix("pathlens")).out == saved
    assert pathlens("tracks --run four").out == saved
    assert pathlens("tracks --dataset tracks --clusters 4").out != saved


def test_exported_groups_import_again(pathlens):
    pathlens("import tracks.csv")
    pathlens("tracks --dataset tracks --clusters 4 --select 0,2 --export two.xml")
    assert "Read 24 tracks" in pathlens("import two.xml").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tracks tracks.csv --alpha 5 --clusters 4", "not both"),
        ("tracks tracks.csv --clusters 400", "400 groups"),
        ("tracks tracks.csv -w wide", "'wide' as w"),
        ("tracks tracks.csv --select 0 -o groups.csv", "go with --export"),
        ("tracks tracks.csv --run four", "files or --run"),
        ("grid", "files or --dataset"),
    ],
)
def test_a_mistake_gets_one_plain_message(pathlens, line, message):
    assert message in pathlens(line, fails=True).err.splitlines()[-1]


def test_a_picture_among_the_files_is_the_background(pathlens):
    Image.new("RGB", (600, 600)).save("scene.png")
    pathlens("import tracks.csv scene.png")
    assert Workspace().datasets.get("tracks").background
