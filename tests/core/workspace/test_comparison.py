from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from pathlens.core.analysis.compare.clusterings import (
    ABSENT,
    Clustering,
    NamedCluster,
    agreement,
    ribbons,
    road_difference,
)
from pathlens.core.routes.filters import TripFilter
from pathlens.core.routes.lines.settings import LineSettings
from pathlens.core.routes.solution import Route
from pathlens.core.workspace.compared import LineResult, RouteResult
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.line_query import LineQuery
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.starting_queries import MORNING, NIGHT, starting_route_queries
from pathlens.core.workspace.workspace import Workspace
from support.files import write_matched
from support.towns import grid_town, random_trips

TOWN = grid_town(6)
CLUSTERS = [NamedCluster(key, f"Group {key}", "#000") for key in range(8)]

labels = st.integers(ABSENT, len(CLUSTERS) - 1)
members = st.lists(st.tuples(labels, labels, st.booleans()), min_size=1, max_size=60)


def clusterings(rows):
    a, b, lit = map(np.array, zip(*rows, strict=True))
    return Clustering(CLUSTERS, a), Clustering(CLUSTERS, b), lit


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@given(members)
def test_agreement_is_measured_on_the_shared_members_alone(rows):
    shared = [(a, b) for a, b, _ in rows if ABSENT not in (a, b)]
    found = agreement(*clusterings(rows)[:2])
    assert found.shared == len(shared)
    assert found.is_everyone == all((a == ABSENT) == (b == ABSENT) for a, b, _ in rows)
    expected = adjusted_rand_score(*zip(*shared, strict=True)) if len(shared) > 1 else None
    assert found.adjusted_rand == pytest.approx(expected)


@given(members, st.integers(2, 9))
def test_ribbons_carry_each_shared_member_once_however_many_clusters_are_folded(rows, most):
    found = ribbons(*clusterings(rows), most)
    left, right = {one.source.key for one in found}, {one.target.key for one in found}
    expected = Counter(
        (a if a in left else None, b if b in right else None, lit)
        for a, b, lit in rows
        if ABSENT not in (a, b)
    )
    assert {(one.source.key, one.target.key, one.is_lit): one.count for one in found} == expected
    assert max(len(left), len(right)) <= most


def test_a_small_cluster_is_not_folded_away_while_it_is_lit():
    rows = [(0, 0, False)] * 9 + [(1, 1, False)] * 9 + [(2, 2, False)] * 9 + [(3, 4, True)]
    (lit,) = [one for one in ribbons(*clusterings(rows), most=3) if one.is_lit]
    assert (lit.source.key, lit.target.key) == (3, 4)


def test_roads_are_parted_into_shared_and_own_with_each_counted_once():
    first = [Route(edges, 0, 0, 0, 0, 0) for edges in ((0, 1, 2), (2, 3))]
    found = road_difference(TOWN, first, [Route((3, 4), 0, 0, 0, 0, 0)])
    parts = found.only_first, found.both, found.only_second
    assert [part.edges.tolist() for part in parts] == [[0, 1, 2], [3], [4]]
    assert found.shared == pytest.approx(TOWN.length_cm[3] / TOWN.length_cm[:5].sum())


def test_a_filtered_result_places_its_own_trips_and_no_others(workspace):
    trips = random_trips(TOWN, 300)
    dataset = import_trips(workspace, TOWN, trips, "town")
    query = RouteQuery(dataset.id, 4, filter=TripFilter(where=(("kind", "app"),)))
    result = RouteResult(workspace, query)
    (stored,) = workspace.routes.data(dataset.id).load_parts()
    assert result.clustering.present.tolist() == (stored.table["kind"] == "app").to_list()
    sizes = [*(route.trips for route in result.solution.routes), result.solution.unserved]
    assert result.clustering.sizes(result.clustering.present).tolist() == sizes
    assert result.keep("first") == result.keep("second")


def test_the_opening_is_morning_and_night_only_where_both_have_trips(workspace):
    many, few = (import_trips(workspace, TOWN, random_trips(TOWN, n), str(n)) for n in (600, 20))
    assert [one.filter for one in starting_route_queries(workspace, None, many.id)] == [
        MORNING,
        NIGHT,
    ]
    assert starting_route_queries(workspace, None, few.id) == [
        RouteQuery(few.id, 4),
        RouteQuery(few.id, 2),
    ]


def test_panes_of_different_revisions_compare_the_same_trips(workspace, tmp_path):
    town = import_trips(workspace, TOWN, random_trips(TOWN, 60), "Town")
    for count in (30, 20):
        more = write_matched(tmp_path / f"{count}.csv", random_trips(TOWN, count, seed=count))
        append_trips(workspace, town.id, [more])
    workspace.datasets.take_back(town.id, 2)
    earlier, now = (RouteResult(workspace, RouteQuery(town.id, 3, revision=n)) for n in (2, 4))
    assert agreement(earlier.clustering, now.clustering).shared == 60
    shared = earlier.clustering.present & now.clustering.present
    assert np.array_equal(earlier.density(shared), now.density(shared))

    for routes in (earlier, now):
        query = LineQuery(
            town.id, 0, settings=LineSettings(walk_m=100), revision=routes.query.revision
        )
        lines = LineResult(workspace, query)
        assert np.array_equal(lines.clustering.present, routes.clustering.present)
        assert np.array_equal(lines.density(shared), routes.density(shared))
