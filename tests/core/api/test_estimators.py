import pickle

import numpy as np
import polars as pl
import pyproj
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import pathlens.core
from pathlens.core import KPaths, TrackClustering, TripFilter, elbow, match, read_tracks, read_trips
from pathlens.core.analysis.routes import analysis
from pathlens.core.errors import InputError
from support.files import fan_of_tracks, gps_table
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 200)


def test_the_api_is_a_dozen_names_at_most():
    assert len(pathlens.core.__all__) <= 12
    assert all(callable(getattr(pathlens.core, name)) for name in pathlens.core.__all__)


def test_k_paths_has_the_habits_of_scikit_learn():
    model = KPaths(4, network=TOWN, random_state=3)
    labels = model.fit_predict(TRIPS)
    assert np.array_equal(labels, model.predict(TRIPS))
    assert clone(model).set_params(k=6).fit(TRIPS).objective_ < model.objective_
    assert model.distances_.sum() == pytest.approx(model.objective_)
    assert model.routes_["trips"].tolist() == np.bincount(labels[labels >= 0]).tolist()
    assert len(model.trips_frame([1])) == (labels == 1).sum()
    assert len(model.validity()) == 7 and len(model.stability()) == 4


def test_a_fitted_model_can_be_pickled():
    model = KPaths(3, network=TOWN).fit(TRIPS)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(TRIPS), model.labels_)


def test_random_state_is_an_int_a_generator_or_numpy_s_global_one():
    def routes(random_state):
        model = KPaths(6, network=TOWN, seeding="random", random_state=random_state)
        return model.fit(TRIPS).solution_

    generator = np.random.RandomState(5)
    first = routes(generator)
    assert first == routes(np.random.RandomState(5))
    assert any(routes(generator) != first for _ in range(3))
    np.random.seed(5)
    assert routes(None) == first
    assert routes(np.int64(7)) == routes(7)


def test_every_step_of_k_paths_is_given_the_scheduler(monkeypatch):
    given = {}

    def on_this_machine(name, step):
        def run(*arguments, scheduler=None):
            given[name] = scheduler or arguments[-1]
            return step(*(arguments if scheduler else arguments[:-1]))

        return run

    steps = ("RouteFinder", "assign_trips", "route_stability", "route_validity", "update_routes")
    for name in steps:
        monkeypatch.setattr(analysis, name, on_this_machine(name, getattr(analysis, name)))
    model = KPaths(2, network=TOWN, scheduler="local").fit(TRIPS).partial_fit(TRIPS)
    assert model.validity() and model.stability()
    assert given == dict.fromkeys(steps, "local")


def test_a_data_frame_of_fixes_is_matched_on_the_way():
    fixes = gps_table(TOWN, TRIPS).to_pandas()
    model = KPaths(3, network=TOWN, filter=TripFilter(where=(("kind", "app"),))).fit(fixes)
    assert len(model.labels_) == (TRIPS.table["kind"] == "app").sum()
    assert len(match(fixes, TOWN)) == len(TRIPS)


def test_rows_that_are_set_aside_are_not_passed_over_in_silence():
    fixes = gps_table(TOWN, TRIPS).to_pandas()
    fixes.loc[3, "lon"] = None
    with pytest.warns(UserWarning, match="set aside"):
        read_trips(fixes)


def test_partial_fit_adds_trips():
    model = KPaths(4, network=TOWN).partial_fit(TRIPS).partial_fit(random_trips(TOWN, 20, seed=1))
    assert len(model.labels_) == model.solution_.trips == 220


def test_the_elbow_holds_the_estimator_s_results():
    curve = elbow(TRIPS, TOWN, max_k=8).set_index("k")
    assert curve["objective_m"][5] == KPaths(5, network=TOWN).fit(TRIPS).objective_
    assert curve["suggested"].sum() == 1


def test_track_clustering_fits_predicts_and_exports(tmp_path):
    tracks = fan_of_tracks().to_pandas()
    model = TrackClustering(n_clusters=4).fit(tracks)
    later = fan_of_tracks(seed=1).to_pandas().assign(track_id=lambda table: table["track_id"] + "b")
    assert np.array_equal(model.predict(later), model.labels_)
    assert len(model.partial_fit(later).tracks_frame()) == 96
    model.to_file(tmp_path / "east.csv", groups=[0], labels={0: "east"})
    assert len(read_tracks(tmp_path / "east.csv")) == 24
    assert len(clone(model).grid(tracks)) == 20


@pytest.mark.parametrize("size", [2, 14])
def test_trips_matched_to_another_network_are_refused(size):
    with pytest.raises(InputError, match="another network"):
        KPaths(2, network=grid_town(size)).fit(TRIPS)


@pytest.mark.parametrize("crs", [32629, pyproj.CRS(32629)])
def test_match_takes_reading_options_as_python_objects(crs):
    fixes = gps_table(TOWN, TRIPS.take(np.arange(5)))
    x, y = pyproj.Proj(32629)(fixes["lon"].to_numpy(), fixes["lat"].to_numpy())
    projected = fixes.with_columns(lon=x, lat=y)
    found = match(projected, TOWN, crs=crs, columns={"id": 1})
    assert np.array_equal(found.paths.values, match(fixes, TOWN).paths.values)


@pytest.mark.parametrize("model", [KPaths(network=TOWN), TrackClustering()])
def test_an_estimator_must_be_fitted_first(model):
    with pytest.raises(NotFittedError):
        model.predict(TRIPS)


def test_times_with_no_offset_are_in_the_zone_of_the_filter():
    fixes = gps_table(TOWN, TRIPS.take(np.arange(5)))
    clock = pl.from_epoch(pl.int_range(pl.len()) + 1_700_000_000)  # from 22:13
    model = KPaths(1, network=TOWN, time_zone="Asia/Tokyo", filter=TripFilter(hours=(22, 23)))
    assert model.fit(fixes.with_columns(time=clock)).trips_.table["trip_id"].n_unique() == 5
