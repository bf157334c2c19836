import numpy as np
import pytest

from pathlens.core.io.tracks import read_labels, read_tracks
from pathlens.core.progress import Cancelled, reporting_to
from pathlens.core.tracks.grouping import grid
from pathlens.core.tracks.grouping.grid import Cell
from pathlens.core.tracks.settings import PRESETS, TrackSettings
from support import REAL_DATA, needs_real_data
from support.scenes import build_hierarchy, junction, tracks_of

DEFAULT = TrackSettings()
TRACKS, LABELS = junction()


def suggested(tracks):
    tree = build_hierarchy(tracks, grid.suggested_block_size(tracks), DEFAULT)
    return tree, tree.cut(grid.suggested_alpha(tree, DEFAULT))


def assert_as_built_alone(trees, ws, settings):
    assert sorted(trees) == sorted(ws)
    for w, tree in trees.items():
        for name, values in vars(build_hierarchy(TRACKS, w, settings)).items():
            np.testing.assert_array_equal(getattr(tree, name), values)


def test_a_picture_640_wide_gets_the_papers_grid():
    tracks = tracks_of([[(0, 0), (640, 480)]])
    assert grid.block_sizes(tracks) == (5, 10, 20, 40, 100)
    assert grid.suggested_block_size(tracks) == 20
    assert grid.ALPHAS == (5, 10, 20, 35)


def test_the_suggested_cell_finds_the_paths():
    _, groups = suggested(TRACKS)
    assert (groups.max() + 1, grid.mislabelled(groups, LABELS)) == (5, 0)


def test_a_small_file_gets_as_many_groups_as_it_has_paths():
    tracks, labels = junction(each=3)
    _, groups = suggested(tracks)
    assert grid.mislabelled(groups, labels) == 0
    assert groups.max() + 1 <= 2 * len(set(labels))


def test_no_suggested_group_has_opposite_directions():
    rng = np.random.default_rng(0)
    starts, moves = rng.uniform(0, 100, (400, 1, 2)), rng.choice([-8, 8], 400)
    paths = starts + moves[:, None, None] * np.linspace((0, 0), (1, 0), 6)
    _, groups = suggested(tracks_of(list(paths)))
    assert grid.mislabelled(groups, moves) == 0


@pytest.mark.parametrize("preset", PRESETS)
def test_sharing_work_across_block_sizes_changes_nothing(preset):
    settings, ws = TrackSettings(preset), [20, 5, 100]
    assert_as_built_alone(dict(grid.build_hierarchies(TRACKS, ws, settings)), ws, settings)


def test_worker_processes_give_the_same_hierarchies(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setenv("PATHLENS_THREADS", "2")
    ws = grid.block_sizes(TRACKS)
    trees = dict(grid.build_hierarchies(TRACKS, ws, DEFAULT, scheduler="local"))
    assert_as_built_alone(trees, ws, DEFAULT)


def test_the_grid_can_be_cancelled_between_cells():
    def cancel(*_):
        raise Cancelled

    trees = grid.build_hierarchies(TRACKS, [20, 40], DEFAULT)
    next(trees)
    with reporting_to(cancel), pytest.raises(Cancelled):
        next(trees)


def test_most_different_leaves_out_repeats():
    groupings = [[0, 0, 1, 1], [1, 1, 0, 0], [0, 1, 2, 3], [0, 0, 1, 1], [0, 0, 0, 0]]
    cells = [Cell(w, 5, np.array(groups)) for w, groups in enumerate(groupings)]
    assert [cell.group_count for cell in grid.most_different(cells, 3)] == [2, 4, 1]
    assert len({cell.w for cell in grid.most_different(cells, 4)}) == 4
    assert grid.most_different(cells, 9) == cells


def test_mislabelled_counts_tracks_outside_their_groups_majority():
    labels = ["in", "in", "out", None, None, None, "out", "bike"]
    assert grid.mislabelled([0, 0, 0, 0, 0, 0, 1, 1], labels) == 2


@needs_real_data
@pytest.mark.parametrize(
    ("name", "dtw_ward"), [("traffic", 5), ("cvrr-labomni", 4), ("cvrr-i5", 30), ("vru-pedes3", 37)]
)
def test_public_sets_are_labelled_well_with_no_options(name, dtw_ward):
    folder = REAL_DATA / "camera" / name
    tracks, known = read_tracks(folder / "tracks.csv.gz").tracks, read_labels(folder / "labels.csv")
    labels = [known[track] for track in tracks.ids]
    tree, groups = suggested(tracks)
    assert groups.max() + 1 <= len(tracks) / 4
    assert grid.mislabelled(groups, labels) <= 0.005 * len(tracks)
    assert grid.mislabelled(tree.cut_into(2 * len(set(labels))), labels) <= dtw_ward
