from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError
from pathlens.core.routes.baselines.method import check_baseline, run_baseline
from pathlens.core.routes.finder import RouteFinder
from pathlens.core.routes.measures import MEASURES
from pathlens.core.routes.settings import CHOICES, RouteSettings
from support.towns import grid_town, random_trips

TOWN = grid_town()
TRIPS = random_trips(TOWN, 200).paths
BASELINES = [RouteSettings(measure=name) for name in CHOICES["measure"][1:]]
BASELINES += [RouteSettings(method=name) for name in CHOICES["method"][1:]]
every_baseline = pytest.mark.parametrize(
    "settings", BASELINES, ids=lambda s: f"{s.method}-{s.measure}"
)


def along(junctions):
    edges = {ends: edge for edge, ends in enumerate(zip(TOWN.tail, TOWN.head, strict=True))}
    return tuple(edges[ends] for ends in pairwise(junctions))


NORTH, SOUTH, EAST = along(range(8)), along(range(7, -1, -1)), along(range(11, 64, 8))


@every_baseline
def test_a_baseline_finds_k_different_paths_and_never_gets_worse(settings):
    found = run_baseline(TOWN, TRIPS, 6, settings)
    assert len(set(found.paths)) == 6
    assert all(TOWN.is_path(np.array(path)) for path in found.paths)
    assert np.all(np.diff([step.objective for step in found.history]) < 0)
    assert found == run_baseline(TOWN, TRIPS, 6, settings)


@every_baseline
def test_a_baseline_recovers_two_plain_flows(settings):
    trips = Ragged.of([NORTH[1:], EAST[:-1]] * 2 + [NORTH, EAST] * 10)
    found = run_baseline(TOWN, trips, 2, settings)
    assert all(
        set(a) <= set(b) and len(a) >= len(b) - 1
        for a, b in zip(sorted(found.paths, key=min), sorted([NORTH, EAST], key=min), strict=True)
    )


@pytest.mark.parametrize("seeding", CHOICES["seeding"])
def test_the_objective_is_in_the_measures_own_unit(seeding):
    found = run_baseline(TOWN, TRIPS, 5, RouteSettings(measure="lors", seeding=seeding))
    table = MEASURES["lors"].table(TOWN, TRIPS, Ragged.of(found.paths))
    assert found.history[-1].objective == pytest.approx(table.min(axis=1).sum())


@pytest.mark.parametrize("assign", CHOICES["assign"][1:])
def test_the_assignment_step_does_not_change_the_routes(assign):
    settings = RouteSettings(measure="frechet")
    chosen = run_baseline(TOWN, TRIPS, 5, replace(settings, assign=assign))
    assert chosen == run_baseline(TOWN, TRIPS, 5, settings)


def test_a_costly_measure_runs_on_a_sample_that_still_holds_rare_trips():
    long_trip = np.tile(along([0, 1, 0]), 70)
    trips = Ragged.of([long_trip] * 350 + [EAST] + [long_trip] * 50)
    assert (
        run_baseline(TOWN, trips, 1, RouteSettings(measure="erp", seeding="random")).sample_size
        == 300
    )
    assert EAST in run_baseline(TOWN, trips, 2, RouteSettings(measure="erp")).paths


def test_k_center_is_within_twice_the_best_radius():
    trips = TRIPS.slice(0, 20)
    table = MEASURES["hausdorff"].table(TOWN, trips, trips)
    best = min(table[:, rows].min(axis=1).max() for rows in combinations(range(20), 3))
    radius = run_baseline(TOWN, trips, 3, RouteSettings(method="k-center")).history[-1].objective
    assert best <= radius <= 2 * best


def test_k_center_has_k_routes_though_hausdorff_cannot_tell_directions_apart():
    found = run_baseline(
        TOWN, Ragged.of([NORTH, NORTH, SOUTH]), 2, RouteSettings(method="k-center")
    )
    assert set(found.paths) == {NORTH, SOUTH}


def test_frequent_edges_leave_out_rare_ends_and_rank_by_travel():
    trips = Ragged.of([NORTH[:3]] * 9 + [EAST] * 8 + [NORTH])
    found = run_baseline(TOWN, trips, 3, RouteSettings(method="frequent-edges"))
    assert found.paths == (EAST, NORTH[:3], NORTH[3:])
    with pytest.raises(InputError, match="only 3 paths"):
        run_baseline(TOWN, trips, 4, RouteSettings(method="frequent-edges"))


def test_vector_fields_part_the_two_directions_of_one_street():
    found = run_baseline(TOWN, Ragged.of([NORTH, SOUTH] * 5), 2, RouteSettings(method="vfkm"))
    arrows = dict(zip(found.paths, map(np.array, found.arrows), strict=True))
    np.testing.assert_allclose(arrows[NORTH][:, 3], 1, atol=0.1)
    np.testing.assert_allclose(arrows[SOUTH][:, 3], -1, atol=0.1)
    np.testing.assert_allclose(arrows[NORTH][:, 0], -8.6, atol=3e-4)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"method": "vfkm", "pinned": (NORTH,)}, "pinned routes"),
        ({"measure": "dtw", "max_length_m": 900}, "route lengths"),
        ({"method": "k-center", "measure": "dtw"}, "measure choice 'dtw'"),
        ({"method": "frequent-edges", "seeding": "random"}, "seeding choice"),
        ({"method": "vfkm", "assign": "bounds"}, "assign choice"),
        ({"measure": "edr", "assign": "pivots"}, "triangle inequality"),
    ],
)
def test_a_choice_that_would_be_ignored_is_refused(choices, cause):
    with pytest.raises(InputError, match=cause):
        check_baseline(RouteSettings(**choices))


@every_baseline
def test_the_finder_scores_a_baseline_by_ebd_over_all_trips(settings):
    solution = RouteFinder(TOWN, TRIPS, settings).solve(4)
    routes = Ragged.of(route.edges for route in solution.routes)
    nearest = MEASURES["ebd"].table(TOWN, TRIPS, routes).min(axis=1)
    assert solution.objective_m == pytest.approx(nearest.sum())
    assert solution.sample_size is None
    assert all(bool(route.arrows) == (settings.method == "vfkm") for route in solution.routes)
    backwards = TRIPS.take(np.arange(len(TRIPS))[::-1])
    assert solution == RouteFinder(TOWN, backwards, settings).solve(4)


def test_a_sweep_ends_where_the_frequent_edges_do():
    trips = Ragged.of([NORTH, NORTH[:4], NORTH[4:]])
    finder = RouteFinder(TOWN, trips, RouteSettings(method="frequent-edges"))
    assert [len(solution.routes) for solution in finder.sweep(5)] == [1]
