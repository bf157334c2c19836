import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.routes.finder import RouteFinder, update_routes
from pathlens.core.routes.sampling import sampled_trips
from pathlens.core.routes.sampling.membership import assign_trips
from pathlens.core.routes.settings import RouteSettings
from pathlens.core.routes.solution import UNSERVED
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 3030).paths
OLD, MORE = TRIPS.slice(0, 3000), TRIPS.slice(3000, 3030)
RUSH = Ragged.of([max(random_trips(TOWN, 20, seed=1).paths, key=len)] * 600)


def updated(new, settings):
    before = RouteFinder(TOWN, OLD, settings).solve(5)
    return before, update_routes(TOWN, OLD, new, before, settings)


@pytest.fixture(params=[2000, 5000], ids=["sampled", "whole"], autouse=True)
def sample_size(request, monkeypatch):
    monkeypatch.setattr(sampled_trips, "SAMPLE_TRIPS", request.param)


@pytest.mark.parametrize("new", [MORE, RUSH, Ragged.of([])], ids=["alike", "different", "none"])
def test_an_update_counts_every_trip_and_is_as_good_as_a_fresh_run(new):
    _, after = updated(new, RouteSettings())
    trips = Ragged.join([OLD, new])
    membership = assign_trips(TOWN, trips, after)
    assert (after.trips, after.unserved) == (len(trips), sum(membership.route == UNSERVED))
    assert after.objective_m == pytest.approx(membership.distance_m.sum(), rel=1e-12)
    assert [r.trips for r in after.routes] == [sum(membership.route == n) for n in range(5)]
    assert (
        after.objective_m < 1.005 * RouteFinder(TOWN, trips, RouteSettings()).solve(5).objective_m
    )


def test_new_demand_gets_a_route_and_a_pinned_one_stays():
    pinned = (tuple(OLD[0]),)
    _, after = updated(RUSH, RouteSettings(pinned=pinned))
    assert tuple(RUSH[0]) in [route.edges for route in after.routes]
    assert tuple(route.edges for route in after.routes if route.pinned) == pinned
