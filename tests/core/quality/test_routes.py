import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from pathlens.core.arrays import Ragged
from pathlens.core.progress import reporting_to
from pathlens.core.quality.routes import VALIDITY_TRIPS, route_stability, route_validity
from pathlens.core.routes.finder import RouteFinder
from pathlens.core.routes.measures import MEASURES
from pathlens.core.routes.settings import RouteSettings
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 1200).paths
DEFAULTS = RouteSettings()


def test_indices_are_those_of_the_trips_nearest_routes():
    trips = TRIPS.slice(0, 150)
    one, four = (RouteFinder(TOWN, trips, DEFAULTS).solve(k) for k in (1, 4))
    alone, found = route_validity(TOWN, trips, [one, four], DEFAULTS)
    to_route = MEASURES["ebd"].table(TOWN, trips, Ragged.of(route.edges for route in four.routes))
    lengths = np.maximum.outer(
        [TOWN.length_cm[trip].sum() for trip in trips],
        [TOWN.length_cm[list(route.edges)].sum() for route in four.routes],
    )
    nearest = np.lexsort((-lengths, to_route))[:, 0]
    distances = MEASURES["ebd"].table(TOWN, trips, trips)
    assert found.sample_size == 150
    assert found.values["silhouette"] == pytest.approx(
        silhouette_score(distances, nearest, metric="precomputed")
    )
    assert found.values["squared_distance"] < alone.values["squared_distance"]
    assert alone.values["silhouette"] is None


def test_the_sample_is_stated_and_does_not_depend_on_the_order_of_trips():
    solutions = [RouteFinder(TOWN, TRIPS, DEFAULTS).solve(3)]
    found = route_validity(TOWN, TRIPS, solutions, DEFAULTS)
    assert found[0].sample_size == VALIDITY_TRIPS
    assert found == route_validity(TOWN, TRIPS.take(np.arange(1200)[::-1]), solutions, DEFAULTS)


def test_a_busy_route_always_comes_back_and_a_single_trip_does_not():
    trips = Ragged.of([range(6)] * 40 + [range(21, 27)])
    solution = RouteFinder(TOWN, trips, DEFAULTS).solve(2)
    busy, single = route_stability(TOWN, trips, solution, DEFAULTS)
    assert busy == 1
    assert 0.2 < single < 1


def test_a_pinned_route_always_comes_back():
    settings, trips = RouteSettings(pinned=((0, 1, 2),)), TRIPS.slice(0, 60)
    solution = RouteFinder(TOWN, trips, settings).solve(2)
    shares = route_stability(TOWN, trips, solution, settings)
    assert [
        share for share, route in zip(shares, solution.routes, strict=True) if route.pinned
    ] == [1]


def test_the_search_on_a_resample_is_about_as_good_as_the_chain():
    finder = RouteFinder(TOWN, TRIPS, DEFAULTS)
    at_once = MEASURES["ebd"].table(TOWN, TRIPS, Ragged.of(finder.paths_at_once(20)))
    assert at_once.min(axis=1).sum() < 1.01 * finder.solve(20).objective_m


@pytest.mark.parametrize(
    "choice",
    [{}, {"measure": "lors"}, {"method": "frequent-edges"}, {"pinned": ((0, 1, 2),)}],
    ids=str,
)
def test_a_resample_may_hold_fewer_than_k_routes_and_progress_has_one_stage(choice):
    settings, stages = RouteSettings(**choice), set()
    trips = Ragged.of([range(3), range(21, 24), range(42, 46)])
    solution = RouteFinder(TOWN, trips, settings).solve(2)
    with reporting_to(lambda stage, *_: stages.add(stage)):
        shares = route_stability(TOWN, trips, solution, settings)
    assert min(shares) < 1 and max(shares) > 0
    assert stages == {"Sampling trips", "Loading trips", "Resampling trips"}
