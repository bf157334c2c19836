from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from pathlens.core.errors import InputError
from pathlens.core.tracks.labelling.transfer import label_like
from pathlens.core.tracks.tracks import Timing
from support.scenes import NAMES, moved, tracks_of, traffic

MONDAY, MONDAY_LABELS = traffic(20, seed=1)
TUESDAY, TUESDAY_LABELS = traffic(20, seed=2)


def test_a_new_day_with_the_same_ids_gets_its_own_labels():
    labels, view = label_like(TUESDAY, MONDAY, MONDAY_LABELS)
    assert (labels.ids, labels.labels) == (TUESDAY.ids.to_list(), TUESDAY_LABELS)
    assert labels.is_doubtful.mean() < 0.1
    assert view.message is None


def test_a_new_path_is_doubtful_but_still_gets_the_likeliest_label():
    old = np.flatnonzero(np.array(MONDAY_LABELS) != NAMES[2])
    labels, _ = label_like(TUESDAY, MONDAY.take(old), [MONDAY_LABELS[n] for n in old])
    assert None not in labels.labels
    assert labels.is_doubtful[np.array(TUESDAY_LABELS) == NAMES[2]].all()


def test_a_camera_that_moved_by_a_lane_is_noticed_and_allowed_for():
    labels, view = label_like(moved(TUESDAY, 12, 30), MONDAY, MONDAY_LABELS)
    assert view.shift == pytest.approx((12, 30), abs=2)
    assert "seems to have moved" in view.message
    assert labels.labels == TUESDAY_LABELS


def test_a_day_with_one_new_lane_is_not_taken_for_a_moved_camera():
    lane = TUESDAY.take(np.flatnonzero(np.array(TUESDAY_LABELS) == NAMES[0]))
    labels, view = label_like(moved(lane, 0, -90), MONDAY, MONDAY_LABELS)
    assert view.verdict != "moved"
    assert labels.is_doubtful.all()


def test_in_another_scene_nothing_is_sure():
    turned = TUESDAY.with_rows(TUESDAY.rows.with_columns(x=pl.col("y"), y=pl.col("x")))
    labels, view = label_like(turned, MONDAY, MONDAY_LABELS)
    assert "another scene" in view.message
    assert labels.is_doubtful.all()


def test_another_scene_is_noticed_where_the_known_tracks_are_few_and_scattered():
    rng = np.random.default_rng(0)

    def walks(count, step):
        starts = rng.uniform(0, 600, (count, 2))
        return tracks_of([np.linspace(start, start + step, 10) for start in starts])

    known, labels = walks(30, (0, 300)), ["down"] * 30
    assert label_like(walks(60, (200, 100)), known, labels)[1].verdict == "other"
    assert label_like(walks(60, (0, 300)), known, labels)[1].verdict == "same"


@pytest.mark.parametrize("known_rate", [None, 25])
def test_times_in_seconds_are_comparable_with_frames(known_rate):
    timed = TUESDAY.with_rows(TUESDAY.rows.with_columns(pl.col("frame") / 25))
    known = replace(MONDAY, timing=Timing(rate=known_rate))
    labels, _ = label_like(replace(timed, timing=Timing(True, 1)), known, MONDAY_LABELS)
    assert labels.labels == TUESDAY_LABELS


def test_there_must_be_a_label_to_learn_from():
    with pytest.raises(InputError, match="has a label"):
        label_like(TUESDAY, MONDAY, [None] * len(MONDAY))
