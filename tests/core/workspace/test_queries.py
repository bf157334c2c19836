import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.errors import InputError
from pathlens.core.routes.filters import TripFilter
from pathlens.core.routes.settings import CHOICES, RouteSettings
from pathlens.core.tracks.settings import TrackSettings
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.track_query import TrackQuery

metres = st.none() | st.floats(0, 1e6)
days = st.none() | st.dates()
filters = st.builds(
    TripFilter,
    hours=st.sampled_from([None, (7, 10), (22, 6)]),
    weekdays=st.sets(st.integers(0, 6)).map(lambda days: tuple(sorted(days))),
    dates=st.tuples(days, days),
    length_m=st.tuples(metres, metres),
    where=st.lists(st.tuples(st.sampled_from(["kind", "a b"]), st.text())).map(tuple),
)
settings = st.builds(
    RouteSettings,
    **{name: st.sampled_from(values) for name, values in CHOICES.items()},
    min_length_m=metres,
    pinned=st.sampled_from([(), ((1, 2), (7,))]),
)


@given(st.builds(RouteQuery, st.text(), st.integers(1, 99), filter=filters, settings=settings))
def test_a_route_query_survives_its_text_form(query):
    assert RouteQuery.from_params(query.to_params()) == query


@given(st.none() | st.floats(1e-9, 1e9), st.none() | st.floats(0, 100))
def test_a_track_query_survives_its_text_form(w, alpha):
    query = TrackQuery("scene", w, alpha, settings=TrackSettings(weights=(1, 0, 2.5, 3)))
    assert TrackQuery.from_params(query.to_params()) == query


def test_a_track_query_keeps_the_text_that_its_edits_are_stored_under():
    settings = TrackSettings("published", "hmm", "hmmlearn", (1, 2, 3, 4), 5)
    params = TrackQuery("a", 2.0, 0.5, 3, settings, "r").to_params()
    assert " ".join(map("=".join, params)) == (
        "dataset=a w=2 alpha=0.5 clusters=3 preset=published distance=hmm engine=hmmlearn "
        "weights=1.0,2.0,3.0,4.0 seed=5 run=r"
    )


def test_weekdays_can_be_typed_as_people_do():
    assert RouteQuery.from_params([("weekdays", "Friday-Mon, wed")]).filter.weekdays == (
        0,
        2,
        4,
        5,
        6,
    )


@pytest.mark.parametrize("name", ["k", "hours", "weekdays", "dates", "trip-length", "where"])
def test_text_that_cannot_be_read_gets_an_example(name):
    with pytest.raises(InputError, match=f"'nan' as {name}. Write it like"):
        RouteQuery.from_params([(name, "nan")])
