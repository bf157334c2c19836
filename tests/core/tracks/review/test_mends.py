import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.tracks.review.mends import ORIGINAL_ID, Mend, mended
from support.scenes import tracks_of

FRAMES = [np.arange(4) + 5 * n for n in range(3)]
TRACKS = tracks_of([np.column_stack([frames, frames]) for frames in FRAMES], FRAMES)


def frames_by_track(*mends):
    rows = mended(TRACKS, mends).rows
    return dict(rows.group_by("track_id", maintain_order=True).agg("frame").rows())


def test_a_chain_of_joins_makes_one_track_in_either_order():
    joins = Mend("join", "0", "1"), Mend("join", "1", "2")
    whole = {"0": np.concatenate(FRAMES).tolist()}
    assert frames_by_track(*joins) == frames_by_track(*joins[::-1]) == whole


def test_a_split_and_a_drop():
    found = frames_by_track(Mend("split", "1", "1-2", 7), Mend("drop", "0"))
    assert found == {"1": [5, 6], "1-2": [7, 8], "2": [10, 11, 12, 13]}


def test_a_mend_made_twice_counts_once():
    for mend in (Mend("join", "0", "2"), Mend("split", "1", "1-2", 7), Mend("drop", "0")):
        assert frames_by_track(mend, mend) == frames_by_track(mend)


ids = st.sampled_from(["0", "1", "2", "new", "other"])
mends = st.builds(Mend, st.sampled_from(["join", "split"]), ids, ids, st.integers(0, 14))


@given(st.lists(mends, max_size=6))
def test_joins_and_splits_keep_every_row_with_its_first_id(mends):
    tracks = mended(TRACKS, mends)
    assert tracks.ids.is_unique().all()
    assert (np.delete(np.diff(tracks.frames), tracks.points.starts[1:-1] - 1) > 0).all()
    if tracks is not TRACKS:
        original = tracks.rows.select("frame", "x", "y", track_id=ORIGINAL_ID).sort("frame")
        assert original.select(TRACKS.rows.columns).equals(TRACKS.rows)
