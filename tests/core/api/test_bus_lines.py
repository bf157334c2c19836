import pickle

import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from pathlens.core import BusLines, TripFilter
from support.bus_lines import WALK_M, town
from support.feeds import ends_table, write_feed

TRIPS = ends_table()


@pytest.fixture(scope="module")
def model():
    return BusLines(1, network=town(), walk_m=WALK_M, max_length_m=2_300).fit(TRIPS)


def test_the_held_out_share_is_near_the_share_of_new_trips(model):
    unseen = model.score(ends_table(2_000, seed=1))
    assert 0.6 < unseen < 0.8
    assert model.expected_share_ == pytest.approx(unseen, abs=0.07)
    assert model.score(TRIPS) == model.riders_ / model.n_trips_


def test_its_tables_agree_with_its_figures(model):
    assert model.lines_["riders"].sum() == model.riders_ == model.riders_frame()["rides"].sum()
    assert model.stops_["alightings"].sum() == model.periods()["riders"].sum() == model.riders_


def test_rows_in_another_order_give_the_same_lines(model):
    again = clone(model).fit(TRIPS.reverse().to_pandas())
    assert pickle.loads(pickle.dumps(again)).plan_ == model.plan_


def test_todays_lines_are_scored_on_the_trips_that_pass_a_filter(model, tmp_path):
    today = clone(model).set_params(k=0, existing=write_feed(tmp_path / "today.zip"))
    by_half = [
        today.set_params(filter=TripFilter(hours=hours)).fit(TRIPS).existing_riders_
        for hours in ((0, 12), (12, 24), None)
    ]
    assert by_half[0] + by_half[1] == by_half[2] > 100


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        BusLines(network=town()).score(TRIPS)
