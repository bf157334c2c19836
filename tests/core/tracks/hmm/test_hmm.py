import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.arrays import Ragged
from pathlens.core.tracks.grouping.sample import sample_distances
from pathlens.core.tracks.hmm import compiled
from pathlens.core.tracks.hmm.models import STATES, first_guess
from pathlens.core.tracks.settings import PRESETS, TrackSettings
from support.scenes import build_hierarchy, junction

pytest.importorskip("hmmlearn")
from pathlens.core.tracks.hmm import reference


def walks(seed, count=4):
    """Random walks of several lengths and scales, and one that stands still."""
    rng = np.random.default_rng(seed)
    steps = [
        rng.normal(0.3, 10 ** rng.uniform(-1, 1), (rng.integers(STATES, 40), 2))
        for _ in range(count)
    ]
    return Ragged.of([*(step.cumsum(axis=0) for step in steps), np.ones((STATES, 2))], float)


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.sampled_from([0.01, 1.0]))
def test_fits_the_models_that_hmmlearn_fits(seed, floor):
    ours, theirs = compiled.fit(walks(seed), floor), reference.fit(walks(seed), floor)
    for name, values in vars(ours).items():
        np.testing.assert_allclose(values, getattr(theirs, name), rtol=1e-5, atol=1e-6)


@settings(max_examples=10)
@given(st.integers(0, 10_000))
def test_scores_as_hmmlearn_does(seed):
    sequences = walks(seed)
    models = compiled.fit(sequences, 0.1)
    expected = reference.score(sequences, models)
    np.testing.assert_allclose(compiled.score(sequences, models), expected, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(
        compiled.score_own(sequences, models), expected.diagonal(), rtol=1e-8
    )


def test_a_score_does_not_depend_on_the_models_beside_it():
    sequences = walks(0, 150)
    models = compiled.fit(sequences, 0.1)
    picked = np.array([149, 3, 64, 63])
    alone = compiled.score(sequences, models.take(picked))
    np.testing.assert_array_equal(alone, compiled.score(sequences, models)[:, picked])


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.integers(1, 200))
def test_pairs_score_exactly_as_in_the_whole_table(seed, count):
    sequences = walks(seed, 9)
    models = compiled.fit(sequences, 0.1)
    rows, columns = np.random.default_rng(seed).integers(len(sequences), size=(2, count))
    scores = compiled.score_pairs(sequences, models, rows, columns)
    np.testing.assert_array_equal(scores, compiled.score(sequences, models)[rows, columns])
    expected = reference.score_pairs(sequences, models, rows, columns)
    np.testing.assert_allclose(scores, expected, rtol=1e-4, atol=1e-4)


def test_fitting_raises_the_likelihood():
    sequences = walks(1, 30)
    before = compiled.score_own(sequences, first_guess(sequences, 0.01))
    assert compiled.score_own(sequences, compiled.fit(sequences, 0.01)).mean() > before.mean()


@pytest.mark.parametrize("preset", PRESETS)
def test_the_engines_give_the_same_distances_and_groups(preset):
    tracks, _ = junction(each=2)
    ours, theirs = TrackSettings(preset), TrackSettings(preset, engine="hmmlearn")
    np.testing.assert_allclose(
        sample_distances(tracks, 20, ours)[1], sample_distances(tracks, 20, theirs)[1], atol=1e-3
    )
    groups = [build_hierarchy(tracks, 20, choice).cut_into(5) for choice in (ours, theirs)]
    np.testing.assert_array_equal(*groups)
