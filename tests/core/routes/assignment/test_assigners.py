from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError
from pathlens.core.routes.assignment.assigners import make_assigner
from pathlens.core.routes.assignment.pivots import build_pivot_table
from pathlens.core.routes.lloyd import lloyd
from pathlens.core.routes.measures import MEASURES
from pathlens.core.routes.measures.medoids import Medoids, path_of
from pathlens.core.routes.settings import RouteSettings
from support.towns import grid_town, random_trips

# Streets of one length make ties common.
TOWN = replace(grid_town(4), length_cm=np.full(48, 10_000, np.int32))
TRIPS = random_trips(TOWN, 300, longest=7).paths
METRICS = [name for name, measure in MEASURES.items() if measure.metric]

# Each step puts a trip in a route's place or adds it as a route, and may drop the last routes.
steps = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 299), st.integers(3, 12)), max_size=20)


def plain_loop(measure, routes):
    table = MEASURES[measure].raw_table(TOWN, TRIPS, Ragged.of(routes))
    longer = np.maximum.outer(TRIPS.sizes, [len(route) for route in routes])
    return np.lexsort((-longer, table))[:, 0], table.min(axis=1)


@pytest.mark.parametrize("assign", ["plain", "bounds", "pivots"])
@pytest.mark.parametrize("measure", METRICS)
@settings(max_examples=12)
@given(steps=steps)
def test_every_assigner_gives_the_plain_loops_result_ties_included(measure, assign, steps):
    assigner = make_assigner(TOWN, TRIPS, RouteSettings(measure=measure, assign=assign))
    routes = [path_of(TRIPS, row) for row in (0, 1, 2, 1)]
    for place, row, most in [(0, 0, 4), *steps]:
        routes[place : place + 1] = [path_of(TRIPS, row)]
        del routes[most:]
        groups = assigner(routes)
        nearest, distance = plain_loop(measure, routes)
        assert np.array_equal(groups.nearest, nearest)
        assert np.array_equal(groups.distance, distance)


def test_an_ebd_tie_goes_to_the_larger_overlap_then_the_earlier_route():
    assigner = make_assigner(TOWN, Ragged.of([[0, 1]]), RouteSettings(assign="bounds"))
    assert assigner([(0,), (0, 1, 2), (0, 1, 3)]).nearest.tolist() == [1]


def test_bounds_spare_distances_and_pivots_spare_more():
    town = grid_town(12)
    trips = random_trips(town, 1500, longest=6).paths
    computed = {}
    for assign in ("plain", "bounds", "pivots"):
        assigner = make_assigner(town, trips, RouteSettings(measure="hausdorff", assign=assign))
        seeds = [path_of(trips, row) for row in range(20)]
        lloyd(seeds, assigner, Medoids(town, trips, MEASURES["hausdorff"], 8))
        computed[assign] = assigner.computed
    assert computed["pivots"] < computed["bounds"] < computed["plain"] / 2


def test_the_pivot_table_holds_each_trips_distance_to_its_pivot():
    table = build_pivot_table(TOWN, TRIPS, MEASURES["ebd"])
    distances = MEASURES["ebd"].raw_table(TOWN, TRIPS, table.pivots)
    assert np.array_equal(table.offset, distances[np.arange(len(TRIPS)), table.node])
    assert np.bincount(table.node).max() <= 64


def test_identical_trips_make_one_node():
    assert len(build_pivot_table(TOWN, Ragged.of([[0, 1]] * 200), MEASURES["ebd"]).pivots) == 1


@pytest.mark.parametrize("assign", ["bounds", "pivots"])
@pytest.mark.parametrize("measure", ["dtw", "edr"])
def test_bounds_are_refused_for_a_measure_that_is_no_metric(measure, assign):
    with pytest.raises(InputError, match="triangle inequality"):
        make_assigner(TOWN, TRIPS, RouteSettings(measure=measure, assign=assign))
