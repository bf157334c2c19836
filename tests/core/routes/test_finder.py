from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError, LimitError
from pathlens.core.progress import Cancelled, reporting_to
from pathlens.core.routes import finder
from pathlens.core.routes.elbow import suggest_k
from pathlens.core.routes.finder import RouteFinder
from pathlens.core.routes.kpaths import growth
from pathlens.core.routes.sampling import evaluation, partitions, sampled_trips
from pathlens.core.routes.sampling.membership import assign_trips
from pathlens.core.routes.settings import RouteSettings
from pathlens.core.routes.solution import UNSERVED
from support import plain_ebd as plain
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 600).paths
CM = TOWN.length_cm


def finding(trips=TRIPS, **choices):
    return RouteFinder(TOWN, trips, RouteSettings(**choices))


def paths_of(solution):
    return [route.edges for route in solution.routes]


def never_rises(values):
    return all(later <= earlier for earlier, later in pairwise(values))


@pytest.fixture
def as_if_large(monkeypatch):
    """A thin sample and many parts, as millions of trips would have."""
    monkeypatch.setattr(sampled_trips, "SAMPLE_TRIPS", 60)
    monkeypatch.setattr("pathlens.core.limits.ROUTES", replace(finder.limits.ROUTES, most=40))
    monkeypatch.setattr(partitions, "PART_TRIPS", 170)
    monkeypatch.setattr(evaluation, "BLOCK_TRIPS", 64)
    for name, value in {"HALF_SAMPLE": 30, "MANY_ROUTES": 3, "CANDIDATES": 20}.items():
        monkeypatch.setattr(growth, name, value)
    monkeypatch.setattr(growth, "STEPS_PER_CHECK", 3)
    monkeypatch.setattr(growth, "STEPS_TO_PREPARE", 1)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 6))
def test_the_figures_are_those_of_plain_python(seed, k):
    town = grid_town(3)
    trips, cm = plain.wandering_trips(town, 40, seed), town.length_cm
    solution = RouteFinder(town, trips, RouteSettings()).solve(k)
    assert solution.objective_m == plain.objective(cm, trips, paths_of(solution)) / 100
    membership = assign_trips(town, trips, solution)
    assert membership.distance_m.sum() == pytest.approx(solution.objective_m)
    assert (membership.route == UNSERVED).sum() == solution.unserved
    for place, route in enumerate(solution.routes):
        members = trips.take(np.flatnonzero(membership.route == place))
        shared = [plain.overlap(cm, trip, route.edges) for trip in members]
        assert town.is_path(np.array(route.edges))
        assert all(shared)
        assert (route.trips, route.covered_m) == (len(members), sum(shared) / 100)


@pytest.mark.parametrize("seeding", ["greedy", "random", "k-means++"])
@pytest.mark.usefixtures("as_if_large")
def test_the_elbow_never_rises_and_its_points_are_what_solve_gives(seeding):
    curve = list(finding(seeding=seeding).sweep(40))
    assert [len(solution.routes) for solution in curve] == list(range(1, 41))
    assert never_rises(solution.objective_m for solution in curve)
    reused = finding(seeding=seeding)
    for k in (23, 4, 40, 5):
        assert reused.solve(k) == curve[k - 1]
    assert curve[-1].objective_m == plain.objective(CM, TRIPS, paths_of(curve[-1])) / 100
    for solution in curve:
        assert never_rises(step.objective for step in solution.history)
        assert solution.history[-1].objective == solution.objective_m


@pytest.mark.usefixtures("as_if_large")
def test_row_order_threads_and_partitions_change_nothing(monkeypatch):
    expected = finding().solve(7)
    shuffled = TRIPS.take(np.random.default_rng(0).permutation(len(TRIPS)))
    monkeypatch.setenv("PATHLENS_THREADS", "1")
    assert finding(shuffled).solve(7) == expected
    parts = [shuffled.slice(0, 13), Ragged.of([]), shuffled.slice(13, 600)]
    assert finding([lambda part=part: part for part in parts]).solve(7) == expected


@pytest.mark.usefixtures("as_if_large")
def test_a_path_that_most_trips_take_is_never_missed_by_the_sample():
    trips = Ragged.join([TRIPS, TRIPS.take([5] * 900)])
    for seed in range(4):
        assert paths_of(finding(trips, seed=seed).solve(1)) == [tuple(TRIPS[5])]


def test_a_search_is_built_again_only_for_another_sample(monkeypatch):
    built, build = [], growth.SampleSearch
    monkeypatch.setattr(growth, "SampleSearch", lambda *args: built.append(1) or build(*args))
    monkeypatch.setattr(growth, "MANY_ROUTES", 3)
    finding().solve(5)
    assert len(built) == 1
    monkeypatch.setattr(growth, "HALF_SAMPLE", 30)
    monkeypatch.setattr(growth, "CANDIDATES", 20)
    finding().solve(5)
    assert len(built) == 3


@pytest.mark.parametrize("assign", ["plain", "bounds", "pivots"])
def test_every_way_of_assigning_gives_the_same_result(assign):
    assert finding(assign=assign).solve(5) == finding().solve(5)


def test_routes_keep_their_keys_as_k_grows():
    before, after = list(finding().sweep(13))[-2:]
    kept = {(route.key, route.edges) for route in before.routes}
    assert len(kept & {(route.key, route.edges) for route in after.routes}) >= 8
    assert never_rises(route.covered_m for route in after.routes)


@pytest.mark.parametrize("seed", range(4))
def test_a_route_for_each_distinct_trip_leaves_no_distance(seed):
    few = random_trips(TOWN, 12, seed).paths
    trips, distinct = few.take([*range(12), 0, 0, 3]), len(set(map(tuple, few)))
    curve = list(finding(trips).sweep(50))
    assert (len(curve), curve[-1].objective_m) == (distinct, 0)
    with pytest.raises(InputError, match=f"only {distinct} distinct"):
        finding(trips).solve(distinct + 1)


def test_a_rare_path_gets_its_route_when_trips_keep_to_a_few(monkeypatch):
    monkeypatch.setattr(growth, "HALF_SAMPLE", 5)
    trips = TRIPS.take([0] * 200 + [1] * 200 + [2])
    assert finding(trips).solve(3).objective_m == 0


@pytest.mark.parametrize(("k", "error"), [(0, InputError), (1001, LimitError)])
def test_an_impossible_k_is_refused(k, error):
    with pytest.raises(error, match="k "):
        finding().solve(k)


def test_no_trips_are_refused():
    with pytest.raises(InputError, match="no trips"):
        finding(Ragged.of([])).solve(1)


@pytest.mark.parametrize("refine", ["cpep", "scan"])
@pytest.mark.parametrize(("least", "most"), [(None, 400), (900, 1200), (3000, None)])
def test_routes_keep_to_the_range_of_lengths(refine, least, most):
    solution = finding(min_length_m=least, max_length_m=most, refine=refine).solve(4)
    for route in solution.routes:
        assert (least or 0) <= route.length_m <= (most or np.inf)
        assert TOWN.is_path(np.array(route.edges))


def test_a_range_that_no_path_fits_is_refused():
    with pytest.raises(InputError, match="Widen the range"):
        finding(max_length_m=5).solve(1)


def test_pinned_routes_stay_and_k_more_are_found():
    pinned = tuple(map(tuple, plain.wandering_trips(TOWN, 2, seed=3, longest=60)))
    solution = finding(pinned=pinned).solve(3)
    assert len(solution.routes) == 5
    assert {route.edges for route in solution.routes if route.pinned} == set(pinned)
    assert solution.objective_m == plain.objective(CM, TRIPS, paths_of(solution)) / 100
    with pytest.raises(InputError, match="pinned"):
        finding(pinned=((0, len(TOWN)),))


@pytest.mark.usefixtures("as_if_large")
def test_cancelling_at_any_moment_spoils_nothing():
    expected = finding().solve(4)
    for moment in range(0, 45, 2):
        stopped, reports = finding(), iter(range(moment, -1, -1))

        def listener(*_, reports=reports):
            if next(reports) == 0:
                raise Cancelled

        with reporting_to(listener), suppress(Cancelled):
            stopped.solve(4)
        assert stopped.solve(4) == expected


def test_a_preview_says_how_many_trips_it_saw(monkeypatch):
    monkeypatch.setattr(finder, "PREVIEW_TRIPS", 100)
    preview = finding().preview(6)
    assert (len(preview.routes), preview.sample_size, preview.trips) == (6, 100, 100)


@pytest.mark.parametrize("choices", [{}, {"pinned": (tuple(TRIPS[0]),)}, {"method": "k-center"}])
@pytest.mark.parametrize("capacity", [15, 100, 600])
def test_no_route_is_over_capacity(capacity, choices):
    solution = finding(**choices).solve_capacity(capacity)
    assert max(route.trips for route in solution.routes) <= capacity
    assert len(solution.routes) <= 2.5 * len(TRIPS) / capacity


def test_identical_trips_past_the_capacity_are_named():
    with pytest.raises(InputError, match="at least 50"):
        finding(TRIPS.take([1] * 50 + [2])).solve_capacity(20)


def test_other_methods_are_scored_by_ebd_on_all_trips():
    solution = finding(method="vfkm").solve(3)
    assert solution.objective_m == plain.objective(CM, TRIPS, paths_of(solution)) / 100
    assert all(route.arrows for route in solution.routes)


def test_the_suggested_k_is_at_the_bend():
    assert suggest_k([100, 70, 40, 38, 36, 35, 34]) == 3
    assert suggest_k([5]) == suggest_k([5, 5, 5]) == 1
