import pytest

from pathlens.core import Labelling, PathlensError
from support.scenes import junction


def test_answers_until_it_is_done_give_back_labels_of_the_kind_given():
    tracks, classes = junction(20)
    truth, labelling = dict(zip(tracks.ids, classes.tolist(), strict=True)), Labelling(tracks)
    assert set(labelling.labels().values()) == {None}
    while not labelling.is_done:
        labelling.answer(track := labelling.ask(), truth[track])
    assert labelling.labels() == truth
    assert 10 <= (labelling.to_frame()["source"] == "given").sum() <= 20


def test_an_answer_can_be_taken_away_or_skipped():
    labelling = Labelling(junction(4)[0], {0: "a", 1: "b"})
    labelling.answer(1, None)
    assert set(labelling.labels().values()) == {"a"}
    labelling.skip(first := labelling.ask())
    assert labelling.ask() != first
    assert first in labelling.doubtful()
    with pytest.raises(PathlensError, match="no track 'x'"):
        labelling.answer("x", "a")


def test_suggested_zones_label_every_track_at_once():
    labelling = Labelling(junction(20)[0], {0: "mine"})
    assert len(labelling.use_gates()) == 3
    assert labelling.to_frame()["source"].value_counts().to_dict() == {"gate": 99, "given": 1}
