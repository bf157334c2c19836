import numpy as np
import polars as pl
from hypothesis import given, settings

from pathlens.core.tracks.labelling.graph import TrackGraph
from pathlens.core.tracks.recordings import joined, prefixed
from pathlens.core.tracks.review.findings import findings, tracking_faults
from pathlens.core.tracks.review.mends import ORIGINAL_ID, mended
from support.scenes import NAMES, awkward_tracks, junction, tracks_of, traffic

TRACKS, TRUTH = traffic(30)
ID, STEP = pl.col("track_id"), pl.int_range(pl.len()).over("track_id")


def review(tracks, labels=None):
    labels = labels or [None] * len(tracks)
    return findings(tracks, TrackGraph.of(tracks), labels, tracking_faults(tracks))


def test_clean_tracks_with_right_labels_have_no_findings():
    assert review(TRACKS, TRUTH) == []


def test_tracks_that_each_count_their_own_frames_have_no_faults():
    assert tracking_faults(junction(30)[0]) == []


def test_five_wrong_way_drivers_do_not_vouch_for_each_other():
    tracks, truth = junction(80)
    paths = list(tracks.points)
    wrong_way = np.flatnonzero(truth == 4)[:5]
    for track in wrong_way:
        paths[track] = paths[track][::-1]
    found = review(tracks_of(paths))
    assert {(f.reason, int(f.track)) for f in found} == {("unusual", n) for n in wrong_way}


def test_a_wrongly_labelled_group_is_one_finding_with_the_better_label():
    group = [n for n, label in enumerate(TRUTH) if label == NAMES[4]][:20]
    labels = [NAMES[2] if n in group else label for n, label in enumerate(TRUTH)]
    first = review(TRACKS, labels)[0]
    assert (first.reason, first.better_label) == ("label", NAMES[4])
    assert sorted(map(int, first.group)) == group


def test_one_wrong_label_is_found():
    (found,) = review(TRACKS, [NAMES[(NAMES.index(TRUTH[0]) + 2) % 5], *TRUTH[1:]])
    assert (found.track, found.group, found.better_label) == ("0", ("0",), TRUTH[0])


def test_broken_tracks_are_paired_and_joining_them_gives_the_tracks_back():
    is_cut = ID.cast(pl.Int64) % 7 == 0
    rows = TRACKS.rows.filter(~(is_cut & STEP.is_between(4, 5)))
    pieces = rows.with_columns(track_id=pl.when(is_cut & (STEP >= 4)).then(ID + "b").otherwise(ID))
    tracks = TRACKS.with_rows(pieces)
    found = tracking_faults(tracks)
    assert {(f.reason, f.track, f.other) for f in found} == {
        ("broken", str(n), f"{n}b") for n in range(0, len(TRACKS), 7)
    }
    assert mended(tracks, [f.mend for f in found]).rows[:, :4].equals(rows)


def test_breaks_that_are_joined_still_tell_how_often_tracks_break():
    is_cut = ID.cast(pl.Int64) % 3 == 0
    later = pl.when(is_cut & (STEP >= 4)).then(ID + "b").otherwise(ID)
    rows = TRACKS.rows.filter(~(is_cut & STEP.is_between(4, 5))).with_columns(track_id=later)
    tracks = TRACKS.with_rows(rows)
    *others, last = tracking_faults(tracks)
    rest = mended(tracks, [finding.mend for finding in others])
    (left,) = tracking_faults(rest)
    (if_never_broken,) = tracking_faults(rest.with_rows(rest.rows.drop(ORIGINAL_ID)))
    assert left.mend == last.mend
    assert 1 - left.urgency < (1 - if_never_broken.urgency) / 10


def test_one_broken_track_among_whole_ones_is_found():
    rows = TRACKS.rows.filter(~((ID == "9") & STEP.is_between(4, 5)))
    later = pl.when((ID == "9") & (STEP >= 4)).then(pl.lit("later")).otherwise(ID)
    (found,) = tracking_faults(TRACKS.with_rows(rows.with_columns(track_id=later)))
    assert (found.reason, found.track, found.other) == ("broken", "9", "later")


def test_the_shorter_of_two_tracks_on_one_object_is_the_duplicate():
    copy = TRACKS.rows.filter(ID == "3")[2:].with_columns(pl.col("x") + 1, track_id=pl.lit("copy"))
    (found,) = tracking_faults(TRACKS.with_rows(pl.concat([copy, TRACKS.rows])))
    assert (found.reason, found.track, found.other, found.mend.action) == (
        "duplicate",
        "copy",
        "3",
        "drop",
    )


def test_the_same_frames_of_another_day_are_no_duplicates():
    assert tracking_faults(joined([TRACKS, prefixed(TRACKS, "tuesday")])) == []


def test_a_jump_is_split_where_it_happens_and_one_wild_point_is_none():
    leap = pl.when((ID == "5") & (STEP >= 9) | (ID == "6") & (STEP == 9)).then(-250).otherwise(0)
    tracks = TRACKS.with_rows(TRACKS.rows.with_columns(pl.col("y") + leap))
    (found,) = tracking_faults(tracks)
    assert (found.reason, found.track, found.mend.other, found.mend.frame) == (
        "jump",
        "5",
        "5-2",
        59,
    )


@settings(max_examples=25)
@given(awkward_tracks)
def test_any_tracks_can_be_reviewed_and_mended(tracks):
    found = review(tracks, [f"label {n % 2}" for n in range(len(tracks))])
    assert {f.track for f in found} <= set(tracks.ids)
    assert len(mended(tracks, [f.mend for f in found if f.mend]))
