import numpy as np
import polars as pl
import pytest

from pathlens.core.errors import InputError
from pathlens.core.io.exports.tracks import write_tracks
from pathlens.core.io.options import ReadOptions
from pathlens.core.io.tracks import fitting_labels, read_tracks

TRACKS, POINTS = 12, 20
LABELS = {str(track): f"way {track}" for track in range(TRACKS)}
ID, FRAME, XY = pl.col("track_id"), pl.col("frame"), pl.col("x", "y")


def day(seed):
    """Every day has the same ids and frames."""
    rng = np.random.default_rng(seed)
    walks = rng.uniform(100, 500, (TRACKS, 1, 2)) + rng.normal(3, 2, (TRACKS, POINTS, 2)).cumsum(1)
    ids, frames = np.divmod(np.arange(TRACKS * POINTS), POINTS)
    x, y = walks.reshape(-1, 2).T
    rows = pl.DataFrame({"track_id": ids, "frame": frames, "x": x, "y": y})
    return rows.with_columns(label=pl.format("way {}", ID))


@pytest.fixture
def fitted(tmp_path):
    def fit(table, ours=None):
        table.write_csv(tmp_path / "known.csv")
        tracks = read_tracks(day(1) if ours is None else ours).tracks
        found = fitting_labels(tracks, tmp_path / "known.csv")
        return found.labels, found.note

    return fit


CHANGES = {
    "rounded": lambda rows: rows.with_columns(XY.round(1)),
    "cut to whole pixels": lambda rows: rows.with_columns(XY.floor()),
    "32-bit": lambda rows: rows.with_columns(XY.cast(pl.Float32)),
    "ids anew": lambda rows: rows.with_columns((ID + 1) % TRACKS),
    "frames anew": lambda rows: rows.with_columns(FRAME * 40 + 1000),
    "no clock": lambda rows: rows.drop("frame"),
    "trimmed": lambda rows: rows.filter(FRAME > 8).with_columns(ID + 1, FRAME + 1),
    "corrected": lambda rows: rows.with_columns(XY + 9 * (FRAME == 3)),
    "first sightings": lambda rows: rows.filter(FRAME == 0),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_labels_find_their_tracks_and_no_others_after_another_tool_saved_them(fitted, change):
    assert fitted(change(day(1)))[0] == LABELS
    with pytest.raises(InputError, match="holds other tracks"):
        fitted(change(day(2)))


@pytest.mark.parametrize("name", ["out.csv", "out.txt", "out.xml", "out.zip"])
def test_an_export_labels_only_its_own_tracks(tmp_path, name):
    boxed = [day(seed).with_columns(left="x", top="y", width=8, height=5) for seed in (1, 2)]
    first, second = (read_tracks(rows).tracks for rows in boxed)
    write_tracks(tmp_path / name, first, groups=np.zeros(TRACKS, int), labels=LABELS, manifest={})
    assert fitting_labels(first, tmp_path / name).labels == LABELS
    with pytest.raises(InputError, match="holds other tracks"):
        fitting_labels(second, tmp_path / name)


def test_the_note_accounts_for_every_label(fitted):
    same, renumbered = day(1).filter(ID < 3), day(1).filter(ID == 3).with_columns(ID + 50)
    start = day(1).filter(ID == 4, FRAME < 10)
    end = day(1).filter(ID == 4, FRAME >= 10).with_columns(ID + 60, label=pl.lit("odd"))
    labels, note = fitted(pl.concat([same, renumbered, start, end, day(2).filter(ID > 4)]))
    assert labels == {track: LABELS[track] for track in "0123"}
    assert note == (
        "known.csv labels 4 of the 12 tracks. Found by their positions under another id: 1. "
        "Labels that disagree on parts of one track, such as that for '4', left out: 2. "
        "Labels for other tracks, whose positions differ, such as that for '5', left out: 7."
    )


def test_renumbered_tracks_on_one_path_are_told_apart_by_their_start(fitted):
    path = day(1).filter(ID == 0)
    ours = pl.concat(
        path.with_columns(ID + n, FRAME + 100 * n, label=pl.lit(f"way {n}")) for n in range(TRACKS)
    )
    assert fitted(ours.with_columns(ID + 50), ours)[0] == LABELS


def test_rounding_too_coarse_for_the_scene_does_not_make_other_tracks_fit(fitted):
    ours, others = (day(seed).with_columns(XY / 300) for seed in (1, 2))
    with pytest.raises(InputError, match="holds other tracks"):
        fitted(others.with_columns(XY.round(0)), ours)


def test_columns_named_for_the_tracks_are_positions_in_the_labels_too(tmp_path):
    day(2).rename({"x": "across", "y": "down"}).write_csv(tmp_path / "known.csv")
    options = ReadOptions(columns={"x": "across", "y": "down"})
    with pytest.raises(InputError, match="holds other tracks"):
        fitting_labels(read_tracks(day(1)).tracks, tmp_path / "known.csv", options)
