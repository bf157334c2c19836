import numpy as np
import pytest
from hypothesis import given, settings

from pathlens.core.tracks.labelling.graph import TrackGraph
from pathlens.core.tracks.labelling.labels import TrackLabels
from pathlens.core.tracks.labelling.suggestions import Suggestions
from support.scenes import NAMES, awkward_tracks, tracks_of, traffic


def answered(graph, truth, answers):
    known = [None] * len(truth)
    for _ in range(answers):
        track = Suggestions(graph, known).question().track
        assert known[track] is None
        known[track] = truth[track]
    return known


@pytest.mark.parametrize("sample", [3000, 80])
def test_a_few_answers_label_every_track_and_then_it_is_time_to_stop(sample):
    tracks, truth = traffic(40)
    graph = TrackGraph.of(tracks, sample)
    assert Suggestions(graph, answered(graph, truth, 3)).question().is_worthwhile
    suggestions = Suggestions(graph, answered(graph, truth, 20))
    assert suggestions.labels == truth
    assert suggestions.is_doubtful.mean() < 0.03
    assert not suggestions.question().is_worthwhile


def test_the_first_questions_are_about_different_paths():
    tracks, truth = traffic(40)
    assert set(answered(TrackGraph.of(tracks), truth, len(NAMES))) == {None, *NAMES}


@pytest.mark.parametrize("each", [4, 40])
def test_a_path_that_no_answer_lies_on_is_doubtful(each):
    tracks, truth = traffic(each)
    known = [label if label == NAMES[0] else None for label in truth]
    suggestions = Suggestions(TrackGraph.of(tracks), known)
    assert set(suggestions.labels) == {NAMES[0]}
    assert suggestions.is_doubtful[np.isin(truth, [NAMES[2], NAMES[4]])].all()


@pytest.mark.parametrize("sample", [3000, 50])
def test_a_stray_track_is_doubtful_among_labelled_ones(sample):
    tracks, truth = traffic(20)
    stray = np.linspace((0, 500), (600, 0), 20)
    graph = TrackGraph.of(tracks_of([*tracks.points, stray]), sample)
    assert Suggestions(graph, [*truth, None]).is_doubtful[-1]


def test_a_known_label_stands_whatever_its_neighbours_say():
    tracks, truth = traffic()
    suggestions = Suggestions(TrackGraph.of(tracks), ["odd", *truth[1:]])
    assert (suggestions.labels[0], suggestions.confidence[0]) == ("odd", 1)
    assert suggestions.question() is None


def test_a_skipped_question_leads_to_another_path():
    tracks, truth = traffic(30)
    suggestions = Suggestions(TrackGraph.of(tracks), [None] * len(truth))
    first = suggestions.question()
    assert first.track in first.alike
    assert {truth[track] for track in first.alike} == {truth[first.track]}
    assert truth[suggestions.question([first.track]).track] != truth[first.track]


def test_the_order_of_the_tracks_changes_nothing():
    tracks, truth = traffic()
    order = np.random.default_rng(0).permutation(len(truth))
    one = answered(TrackGraph.of(tracks), truth, 6)
    other = answered(TrackGraph.of(tracks.take(order)), [truth[n] for n in order], 6)
    assert other == [one[n] for n in order]


def test_votes_are_the_chances_of_a_random_walk():
    tracks, truth = traffic(6)
    graph, known = TrackGraph.of(tracks), [*truth[:8], *[None] * 22]
    suggestions = Suggestions(graph, known)
    links, fixed = graph.links.toarray(), suggestions._is_fixed
    steps = links / (links.sum(axis=1, keepdims=True) + suggestions._giving_up)
    votes = suggestions._seeds.copy()
    for _ in range(2000):
        votes[~fixed] = (steps @ votes)[~fixed]
    np.testing.assert_allclose(suggestions._votes, votes, atol=1e-9)


@settings(max_examples=25)
@given(awkward_tracks)
def test_any_tracks_can_be_labelled_to_the_end(tracks):
    graph, truth = TrackGraph.of(tracks), [f"label {n % 2}" for n in range(len(tracks))]
    first = Suggestions(graph, answered(graph, truth, 1))
    assert None not in first.labels
    assert ((first.confidence >= 0) & (first.confidence <= 1)).all()
    assert answered(graph, truth, len(truth)) == truth


def test_given_labels_overrule_gates_and_gates_overrule_accepted_ones():
    ids = ["a", "b", "c", "d"]
    labels = TrackLabels.known(ids, {"a": "1"}, ["2", "2", None, None], dict.fromkeys("abc", "3"))
    assert labels.labels == ["1", "2", "3", None]
    assert labels.sources == ["given", "gate", "accepted", None]
    assert labels.is_doubtful.tolist() == [False, False, False, True]


def test_labels_that_name_only_the_ends_are_followed_however_tracks_wander():
    rng = np.random.default_rng(0)
    doors = rng.integers(3, size=(300, 2))
    along = np.linspace(0, 1, 20)[:, None]
    paths = [
        (1 - along) * (0, 40 * a)
        + along * (600, 40 * b)
        + np.sin(np.pi * along) * rng.normal(0, 150, 2)
        for a, b in doors
    ]
    truth = [f"{a} to {b}" for a, b in doors]
    found = Suggestions(TrackGraph.of(tracks_of(paths)), [*truth[:150], *[None] * 150])
    assert np.mean(np.array(found.labels) != truth) < 0.01


def test_a_rare_lane_beside_a_labelled_one_is_doubtful_and_is_asked_about():
    rng, lanes = np.random.default_rng(0), np.repeat([0, 40, 80, 120, 160, 200], 4)
    line = np.column_stack([np.linspace(0, 600, 20), np.zeros(20)])
    paths = [rng.normal(line, 1) + rng.normal([0, lane], [0, 1]) for lane in lanes]
    paths += [path[::-1] + np.array([0, 400]) for path in paths]
    lanes = np.r_[lanes, lanes + 400]
    known = [str(lane) if lane != 200 and n % 4 < 2 else None for n, lane in enumerate(lanes)]
    suggestions = Suggestions(TrackGraph.of(tracks_of(paths)), known)
    assert suggestions.is_doubtful.tolist() == (lanes == 200).tolist()
    question = suggestions.question()
    assert (lanes[question.track], question.is_worthwhile) == (200, True)


@pytest.mark.parametrize("seed", range(3))
def test_sure_tracks_are_right_while_new_movements_keep_turning_up(seed):
    rng, along = np.random.default_rng(seed), np.linspace(0, 1, 20)[:, None]
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    doors, use = 300 * np.column_stack([np.cos(angles), np.sin(angles)]), 0.7 ** np.arange(10)
    pairs = [rng.choice(10, 2, replace=False, p=use / use.sum()) for _ in range(400)]
    paths = [
        (1 - along) * rng.normal(doors[a], 10)
        + along * rng.normal(doors[b], 10)
        + np.sin(np.pi * along) * rng.normal(0, 60, 2)
        for a, b in pairs
    ]
    graph, truth = TrackGraph.of(tracks_of(paths)), [f"{a} to {b}" for a, b in pairs]
    found = Suggestions(graph, answered(graph, truth, 30))
    is_sure = ~found.is_doubtful & ~found.is_known
    assert set(truth) - set(found.names)
    assert is_sure.mean() > 0.5
    assert np.mean((np.array(found.labels) == truth)[is_sure]) > 0.98
