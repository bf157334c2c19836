from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.arrays import Ragged
from pathlens.core.errors import LimitError
from pathlens.core.routes.assignment import ebd_index
from pathlens.core.routes.assignment.ebd_index import IndexAssigner, InvertedIndex
from pathlens.core.routes.assignment.edge_uses import EdgeUses
from pathlens.core.routes.assignment.histograms import CountableTrips, RunningHistograms
from pathlens.core.routes.assignment.members import Members
from pathlens.core.routes.kpaths.swaps import AdditionTable, SwapTable
from support import plain_ebd as plain

# Few edges, of few lengths, make repeats and ties common.
CM = np.array([100, 100, 200, 200, 300, 700], np.int32)
paths = st.lists(st.integers(0, len(CM) - 1), min_size=1, max_size=7).map(tuple)
path_lists = st.lists(paths, min_size=1, max_size=8)


def assigner(cm, trips, routes):
    uses = EdgeUses.covering(cm, Ragged.of(routes))
    return IndexAssigner(uses, InvertedIndex.of(uses.encode(Ragged.of(trips))))


def table(cm, trips, routes):
    return assigner(cm, trips, routes).overlaps(routes).distances()


def test_the_papers_example_has_ebd_4():
    assert table(np.ones(33, np.int32), [(19, 3, 5, 1, 32, 6)], [(2, 5, 1, 4)]) == [[4]]


@given(paths, paths, paths)
def test_ebd_is_a_metric(a, b, c):
    distance = table(CM, [a, b, c], [a, b, c])
    assert not distance.diagonal().any()
    assert (distance == distance.T).all()
    assert distance[0, 2] <= distance[0, 1] + distance[1, 2]


@st.composite
def changing_routes(draw):
    """Lists of routes that differ by a few, as in a search, or altogether."""
    lists = [draw(st.lists(paths, min_size=9, max_size=11))]
    for _ in range(4):
        routes = lists[-1][: len(lists[-1]) - draw(st.integers(0, 2))]
        routes += draw(st.lists(paths, max_size=2))
        routes[draw(st.integers(0, len(routes) - 1))] = draw(paths)
        lists.append(routes)
    return [*lists, *draw(st.lists(path_lists, max_size=2))]


@given(path_lists, changing_routes(), st.sampled_from([0, 2, 100]))
def test_overlaps_follow_any_change_of_routes(trips, route_lists, routes_per_change):
    assign = assigner(CM, trips, [route for routes in route_lists for route in routes])
    for routes in route_lists:
        overlaps = assign.overlaps(routes)
        with patch.object(ebd_index, "_ROUTES_PER_CHANGE", routes_per_change):
            assignment, shared = overlaps.assignment()
        rows = [plain.nearest(CM, trip, routes) for trip in trips]
        pairs = [(trip, routes[row]) for trip, row in zip(trips, rows, strict=True)]
        assert assignment.nearest.tolist() == rows
        assert assignment.distance.tolist() == [plain.ebd(CM, *pair) for pair in pairs]
        assert shared.tolist() == [plain.overlap(CM, *pair) for pair in pairs]
        assert overlaps.objective() == plain.objective(CM, trips, routes)


@given(path_lists, paths, st.integers(0, 1000))
def test_running_histograms_price_a_route_as_the_trips_would(trips, route, seed):
    trips, random = trips * 20, np.random.default_rng(seed)  # over several words of bits
    uses = EdgeUses.covering(CM, Ragged.of([route]))
    running = RunningHistograms(CountableTrips.of(uses.encode(Ragged.of(trips))), len(uses))
    members = Members(len(trips))
    for clusters in (1, 5, 2, 2, 1):
        nearest = random.integers(clusters, size=len(trips), dtype=np.int32)
        members.make_room(clusters)
        members.follow(nearest, clusters)
        for row in {0, clusters - 1}:
            own = [trips[trip] for trip in np.flatnonzero(nearest == row)]
            cost = running.of(row, members.now[row]).cost(uses.of(route), uses.length_cm)
            travel = sum(plain.length(CM, trip) for trip in own)
            assert travel + cost == plain.objective(CM, own, [route])


def test_a_trip_that_left_its_cluster_and_came_back_is_no_turnover():
    members = Members(130)
    members.make_room(2)
    nearest = np.arange(130, dtype=np.int32) % 2
    assert members.follow(nearest, 2).tolist() == [[65, 65], [65, 65]]
    members.then[:] = members.now
    assert members.follow(np.zeros_like(nearest), 2).tolist() == [[130, 0], [65, 65]]
    nearest[129] = 0
    assert members.follow(nearest, 2).tolist() == [[66, 64], [1, 1]]


@given(path_lists, path_lists, st.lists(path_lists, min_size=1, max_size=3))
def test_the_tables_predict_each_addition_and_swap(trips, candidates, route_lists):
    trips = [*trips, (5,) * 7, (5,) * 7]  # the longest there can be, so that nothing is clipped
    uses = EdgeUses.covering(CM, Ragged.of(candidates))
    encoded, index = (
        uses.encode(Ragged.of(trips)),
        InvertedIndex.of(uses.encode(Ragged.of(candidates))),
    )
    additions = AdditionTable(encoded, index, uses.length_cm)
    for routes in route_lists:
        added = additions.added(table(CM, trips, routes).min(axis=0))
        assert added.tolist() == [plain.objective(CM, trips, [*routes, c]) for c in candidates]

    swaps = SwapTable(encoded.length_cm, len(candidates))
    swaps.put(np.arange(len(candidates)), swaps.rounded(table(CM, trips, candidates)))
    for routes in route_lists:
        objective = swaps.follow(swaps.rounded(table(CM, trips, routes)), np.arange(len(routes)))
        assert objective == plain.objective(CM, trips, routes)
        candidates[-1] = routes[-1]
        swaps.put(np.array([len(candidates) - 1]), swaps.rounded(table(CM, trips, routes[-1:])))
        for column, path in enumerate(candidates):
            assert swaps.swapped()[0, column] == plain.objective(CM, trips, [path, *routes[1:]])


@given(path_lists, st.lists(paths, min_size=3, max_size=8))
def test_a_routes_loss_is_the_rise_in_objective_without_it(trips, routes):
    rows = np.arange(len(routes))[:0:-1]
    losses = assigner(CM, trips, routes).overlaps(routes).losses(rows.copy())
    whole = plain.objective(CM, trips, routes[1:])
    for row, loss in zip(rows, losses, strict=True):
        assert whole + loss == plain.objective(CM, trips, routes[1:row] + routes[row + 1 :])


def test_a_trip_too_long_for_32_bits_is_refused():
    uses = EdgeUses.covering(np.array([10**9], np.int32), Ragged.of([[0]]))
    with pytest.raises(LimitError, match="longest trip"):
        uses.encode(Ragged.of([[0, 0, 0]]))
