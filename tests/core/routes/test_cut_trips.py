"""A trip in pieces counts once, and no route jumps its gaps."""

import numpy as np
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError
from pathlens.core.routes.finder import RouteFinder
from pathlens.core.routes.settings import RouteSettings
from support.towns import grid_town, random_trips

TOWN = grid_town()
PIECES = random_trips(TOWN, 40).paths
TRIPS = Ragged(PIECES.starts[::2], PIECES.values).take(np.arange(100) % 20)


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"refine": "scan"},
        {"seeding": "random", "refine": "scan"},
        {"min_length_m": 800},
        {"measure": "dtw"},
        {"method": "k-center"},
        {"method": "vfkm"},
        {"method": "frequent-edges"},
    ],
    ids=str,
)
def test_every_method_gives_connected_routes(choices):
    solution = RouteFinder(TOWN, TRIPS, RouteSettings(**choices)).solve(6)
    assert all(TOWN.is_path(np.array(route.edges)) for route in solution.routes)
    assert (solution.trips, solution.sample_size) == (100, None)


def test_a_capacity_counts_whole_trips():
    solution = RouteFinder(TOWN, TRIPS, RouteSettings()).solve_capacity(20)
    assert all(TOWN.is_path(np.array(r.edges)) and r.trips <= 20 for r in solution.routes)
    assert sum(route.trips for route in solution.routes) + solution.unserved == 100


def test_too_few_pieces_for_k_are_refused():
    trips = Ragged.of([[0], [20], [0, 20]])
    with pytest.raises(InputError, match="only 2 connected paths"):
        RouteFinder(TOWN, trips, RouteSettings()).solve(3)
