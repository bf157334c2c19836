import shutil
from dataclasses import replace

import numpy as np
import pytest

from pathlens.core.analysis.routes.trip_groups import road_at, road_trips, route_trips
from pathlens.core.errors import InputError
from pathlens.core.routes.filters import TripFilter
from pathlens.core.routes.settings import RouteSettings
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.route_query import RouteQuery
from support.files import write_matched
from support.towns import grid_town, random_trips

pytestmark = pytest.mark.usefixtures("town")

FIVE = RouteQuery("town", 5)


def test_a_result_is_known_after_a_restart(workspace):
    assert workspace.routes.known(FIVE) is None
    solution = workspace.routes.solve(FIVE)
    assert Workspace().routes.known(FIVE) == solution
    assert Workspace().routes.known(replace(FIVE, filter=TripFilter(hours=(7, 9)))) is None


def test_a_point_of_the_elbow_is_the_result_at_that_k(workspace):
    solution = workspace.routes.solve(FIVE)
    shutil.rmtree(workspace.path / "pathlens-cache")
    assert Workspace().routes.analysis(FIVE).elbow(8)[4] == solution


def test_a_preview_speaks_of_all_trips(workspace):
    preview = workspace.routes.analysis(FIVE).preview(5)
    assert (preview.trips, len(preview.routes)) == (300, 5)


def test_a_saved_run_reopens_unchanged_after_appending_and_renaming(workspace, tmp_path):
    run, solution = workspace.routes.save_run("five", FIVE), workspace.routes.solve(FIVE)
    append_trips(
        workspace, "town", [write_matched(tmp_path / "t.csv", random_trips(grid_town(), 90, 1))]
    )
    workspace.datasets.rename("town", "city")
    shutil.rmtree(workspace.path / "pathlens-cache")
    assert Workspace().routes.known(RouteQuery.from_params(run.params)) == solution
    update = RouteQuery("city", 5, updated_from=1)
    assert workspace.routes.solve(update).trips == 390
    assert sum(change.after is not None for change in workspace.routes.changes(update)) == 5


def test_runs_can_be_starred_renamed_and_deleted(workspace):
    first, second = (workspace.routes.save_run(name, FIVE) for name in ("first", "second"))
    workspace.runs.star(first.id, True)
    workspace.runs.rename(first.id, "best")
    assert [run.name for run in workspace.runs.all()] == ["best", "second"]
    workspace.runs.delete(second.id)
    assert [run.id for run in workspace.runs.all()] == [first.id]


def test_a_route_keeps_its_given_name(workspace):
    routes = workspace.routes.solve(FIVE).routes
    workspace.routes.rename(FIVE, routes[2], "Harbour")
    assert Workspace().routes.names(FIVE, routes)[2] == "Harbour"
    workspace.routes.rename(FIVE, routes[2], "")
    assert "Harbour" not in workspace.routes.names(FIVE, routes)


def test_a_saved_run_keeps_its_names_unless_it_is_the_one_that_is_open(workspace):
    service, routes = workspace.routes, workspace.routes.solve(FIVE).routes
    opened = []
    for name in ("Harbour", "Airport"):
        service.rename(FIVE, routes[0], name)
        opened.append(RouteQuery.from_params(service.save_run(name, FIVE).params))
    service.rename(FIVE, routes[0], "Ring")
    assert [service.export(query).names[0] for query in opened] == ["Harbour", "Airport"]
    service.rename(opened[0], routes[0], "Docks")
    assert [service.names(query, routes)[0] for query in opened] == ["Docks", "Airport"]


def test_pinning_keeps_every_number_and_the_line_s_name(workspace):
    service, seven = workspace.routes, replace(FIVE, k=7)
    before = {route.edges: route.key for route in service.solve(seven).routes}
    last = max(before, key=before.get)
    query = service.repinned(seven, {last: "Bus 7"})
    assert RouteQuery.from_params(query.to_params()) == query
    after = service.solve(query)
    kept = {route.edges: route.key for route in after.routes if route.edges in before}
    assert len(kept) > 2 and kept.items() <= before.items()
    for k in (3, 8):
        routes = service.solve(replace(query, k=k)).routes
        named = zip(routes, service.names(query, routes), strict=True)
        assert [(r.key, name) for r, name in named if r.pinned] == [(before[last], "Bus 7")]
        assert len({route.key for route in routes}) == k + 1
    members = service.analysis(query).membership(after).route
    assert [(members == index).sum() for index in range(8)] == [r.trips for r in after.routes]


def test_a_route_keeps_its_number_after_an_append_whether_updated_or_afresh(workspace, tmp_path):
    def keys(query):
        return {route.edges: route.key for route in workspace.routes.solve(query).routes}

    ten = RouteQuery("town", 10)
    before = keys(ten)
    append_trips(
        workspace, "town", [write_matched(tmp_path / "t.csv", random_trips(grid_town(), 90, 1))]
    )
    for after in (keys(ten), keys(replace(ten, updated_from=1))):
        same = before.keys() & after.keys()
        assert same and all(before[path] == after[path] for path in same)
    assert workspace.routes.known(ten) == workspace.routes.solve(ten)


def test_a_route_s_trips_are_summed_up(workspace):
    analysis, solution = workspace.routes.analysis(FIVE), workspace.routes.solve(FIVE)
    group = route_trips(analysis, solution, [0])
    assert (
        group.count == group.by_hour.sum() == group.starts.trips.sum() == solution.routes[0].trips
    )


def test_a_click_finds_both_directions_of_a_road_and_its_trips(workspace):
    analysis = workspace.routes.analysis(FIVE)
    edges = road_at(analysis.network, *analysis.network.lines[3].mean(axis=0), within_m=20)
    assert edges == [3, 3 + len(analysis.network) // 2]
    assert road_trips(analysis, edges).count == sum(np.isin(edges, p).any() for p in analysis.paths)
    assert road_at(analysis.network, -8.7, 41.15, within_m=20) == []


def test_a_pin_that_is_no_path_is_refused(workspace):
    with pytest.raises(InputError, match="pinned route"):
        workspace.routes.solve(replace(FIVE, settings=RouteSettings(pinned=((0, 50),))))
