from dataclasses import replace
from itertools import pairwise

import numpy as np

from pathlens.core.routes.changes import changes_between
from pathlens.core.routes.names import paths_to_rename, route_names
from pathlens.core.routes.solution import Route, Solution
from support.towns import grid_town

TOWN = grid_town()


def route(*nodes, key=0):
    edges = [
        int(np.flatnonzero((TOWN.tail == a) & (TOWN.head == b))[0]) for a, b in pairwise(nodes)
    ]
    return Route(tuple(edges), 1, 1, 1, 1, key)


def test_a_route_is_named_for_its_two_main_streets_in_travel_order():
    bend = route(0, 1, 2, 10, 18, 26, 27)
    assert route_names(TOWN, [bend, bend], {}) == ["Avenue 0 → Street 2", "Avenue 0 → Street 2 (2)"]


def test_without_street_names_a_route_is_numbered_by_its_key():
    nameless = replace(TOWN, names=TOWN.names.clear(len(TOWN)))
    assert route_names(nameless, [route(0, 1, key=4)], {}) == ["Route 5"]


def test_a_given_name_follows_a_route_that_changes_a_little():
    given = {route(*range(8)).edges: "Airport"}
    assert route_names(TOWN, [route(0, 1, 2), route(*range(7))], given) == ["Avenue 0", "Airport"]


def test_a_route_that_has_changed_a_little_is_renamed_where_it_was_named():
    named, changed = route(*range(8)), route(*range(7))
    given = {named.edges: "Airport"}
    assert paths_to_rename(TOWN, [changed], changed, given, {}) == [named.edges]
    assert paths_to_rename(TOWN, [named, changed], changed, given, {}) == [changed.edges]


def test_a_pinned_line_keeps_its_own_name_beside_a_named_route():
    line, given = route(*range(7)), {route(*range(8)).edges: "Airport"}
    assert route_names(TOWN, [line], given, {line.edges: "Bus 7"}) == ["Bus 7"]


def test_changes_tell_kept_rerouted_new_and_dropped_routes_apart():
    before = Solution((route(0, 1, 2, 3), route(8, 9), route(16, 17)), 0, 3, 0, 1)
    after = replace(before, routes=(route(8, 9), route(0, 1, 2, 3, 4), route(40, 41)))
    kinds = [change.kind for change in changes_between(TOWN, before, after)]
    assert kinds == ["same", "rerouted", "new", "dropped"]
