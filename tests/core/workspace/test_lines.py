import shutil
from dataclasses import replace

import geopandas as gpd
import pytest
import shapely

from pathlens.core.analysis.lines.analysis import LineAnalysis
from pathlens.core.drawing.captions import matching_line
from pathlens.core.errors import InputError
from pathlens.core.io import storage
from pathlens.core.parallel import dask as cluster
from pathlens.core.routes.filters import TripFilter
from pathlens.core.routes.lines.editing import draw_line, move_point
from pathlens.core.routes.lines.settings import BusLine, LineSettings, Pin
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.importing.upload_import import import_upload
from pathlens.core.workspace.importing.uploads import Upload
from pathlens.core.workspace.line_query import LineQuery
from pathlens.core.workspace.route_query import RouteQuery
from support.bus_lines import WALK_M, node, street, town
from support.feeds import ends_table, feed_tables, write_feed
from support.files import write_network

TOWN = town()
QUERY = LineQuery("town", 2, settings=LineSettings(walk_m=WALK_M, max_length_m=3_000))


def with_trips(workspace, folder):
    ends_table().write_csv(folder / "town.csv")
    import_files(workspace, [folder / "town.csv"], network=[write_network(folder / "r.csv", TOWN)])
    return workspace


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    return with_trips(Workspace(folder / "workspace"), folder)


@pytest.fixture
def service(shared):
    return shared.lines


def shortened(service, query, number=1):
    line = service.solve(query).by_number[number]
    middle = TOWN.junctions[TOWN.head[line.directions[0][6]]]
    moved = move_point(service.analysis(query).roads, line, 0, middle)
    return service.edit(query, number, moved)


def test_the_curve_starts_at_todays_network_and_agrees_with_each_k(service, tmp_path):
    kept = service.add_existing("town", write_feed(tmp_path / "today.zip"))
    query = replace(QUERY, k=1, existing=kept.name)
    today, plan = (service.solve(replace(query, k=k)) for k in (0, 1))
    assert (today.lines, today.riders) == ((), plan.existing_riders)
    assert 0.6 < today.share < 0.72 < 0.97 < plan.share
    assert [p.riders for p in service.analysis(query).curve(1)] == [today.riders, plan.riders]
    left_out = service.analysis(query).left_out(today)
    assert left_out.starts.trips.sum() == left_out.trips == today.trips - today.riders
    assert abs(left_out.ends.lonlat[:, 0] - TOWN.junctions[node(3, 0), 0]).max() < 2e-3


def test_an_edit_changes_one_line_and_survives_a_link(service):
    before, query = service.solve(QUERY), shortened(service, QUERY)
    after = service.solve(LineQuery.from_params(query.to_params()))
    assert after.lines[0].riders < before.lines[0].riders
    assert after.lines[1].line == before.lines[1].line
    assert after.riders < before.riders


def test_lines_can_be_drawn_and_removed_and_keep_their_numbers(service):
    drawn = draw_line(service.analysis(QUERY).roads, TOWN.junctions[street(2)])
    query = service.edit(service.edit(QUERY, 1, None), None, drawn)
    assert list(service.solve(query).by_number) == [2, 3]
    assert service.edit(query, 3, None).edits == query.edits[:1]
    pinned = query.with_edits_pinned()
    assert (pinned.k, pinned.settings.pinned, pinned.edits) == (1, (Pin(3, drawn),), ())


def test_an_edited_line_keeps_its_number_when_it_is_pinned_and_unpinned(service):
    query = shortened(service, QUERY, 2)
    pinned = LineQuery.from_params(query.with_edits_pinned().to_params())
    assert (pinned.k, pinned.pinned_numbers, replace(pinned, k=2).numbers) == (1, [2], [1, 2, 3])
    assert service.solve(pinned).by_number[2] == service.solve(query).by_number[2]
    assert pinned.without_pins([2]) == QUERY


def test_a_line_pinned_from_a_file_keeps_its_name(service, tmp_path):
    shape = shapely.LineString(TOWN.junctions[street(1)])
    gpd.GeoDataFrame({"name": ["Quay"]}, geometry=[shape], crs=4326).to_file(tmp_path / "a.gpkg")
    query = service.pin_file(replace(QUERY, k=0), tmp_path / "a.gpkg")
    assert [(line.number, line.name) for line in service.solve(query).lines] == [(1, "Quay")]


def test_a_saved_run_keeps_its_edits_and_can_be_edited_with_no_search(tmp_path, monkeypatch):
    service = with_trips(Workspace(tmp_path / "w"), tmp_path).lines
    query = shortened(service, QUERY)
    plan, run = service.solve(query), service.save_run("plan", query)
    assert run.command.startswith("pathlens lines ")
    shutil.rmtree(tmp_path / "w" / "pathlens-cache")
    monkeypatch.setattr(LineAnalysis, "plan", None)
    service, reopened = Workspace(tmp_path / "w").lines, LineQuery.from_params(run.params)
    assert service.solve(reopened) == plan
    assert service.expected_share(reopened) == pytest.approx(plan.share, abs=0.05)
    again = service.solve(shortened(service, reopened, 2))
    assert again.lines[0].line == plan.lines[0].line


def test_runs_of_lines_and_of_corridors_are_not_mistaken_for_each_other(shared):
    shared.routes.save_run("corridors", RouteQuery("town", 1))
    assert shared.lines.known(LineQuery("town", 1)) is None


def test_a_name_stays_with_its_line(service):
    line = service.solve(QUERY).lines[0].line
    service.rename("town", line, "Harbour line")
    assert service.solve(QUERY).lines[0].name == "Harbour line"
    elsewhere = draw_line(service.analysis(QUERY).roads, TOWN.junctions[street(0)])
    assert service.solve(service.edit(QUERY, 1, elsewhere)).lines[0].name == "Harbour line"
    for named in (line, elsewhere):
        service.rename("town", named, "")


def test_a_name_can_be_removed_after_a_small_edit(service):
    roads = service.analysis(QUERY).roads
    line, shorter = (draw_line(roads, TOWN.junctions[street(0)[n:]]) for n in (0, 1))
    query = service.edit(QUERY, 1, line)
    service.rename("town", line, "Harbour line")
    query = service.edit(query, 1, shorter)
    service.rename("town", shorter, "")
    assert service.solve(query).lines[0].name != "Harbour line"


def test_a_line_is_not_pinned_twice(service):
    line = service.solve(QUERY).lines[0].line
    assert QUERY.with_pins([line, line]).with_pins([line]).settings.pinned_lines == (line,)


def test_a_refused_feed_leaves_nothing_and_a_used_one_cannot_be_deleted(service, tmp_path):
    before = service.existing_networks("town")
    with pytest.raises(InputError, match="of another place"):
        service.add_existing("town", write_feed(tmp_path / "far.zip", feed_tables((3, 3))))
    assert service.existing_networks("town") == before
    kept = service.add_existing("town", write_feed(tmp_path / "near.zip", feed_tables((1e-4, 0))))
    service.save_run("today", replace(QUERY, k=0, existing=kept.id))
    with pytest.raises(InputError, match=r"'today' uses near\.zip"):
        service.delete_existing("town", kept.id)


@pytest.mark.parametrize("text", ["0.1_99999_0", "0.1_0_5", "0.1_0_0_0", "7.8_0_364", "0"])
def test_a_link_with_a_line_that_is_not_on_these_roads_is_refused(service, text):
    with pytest.raises(InputError, match="does not follow this network"):
        service.solve(replace(QUERY, k=0).with_line(1, BusLine.from_text(text)))


def test_a_preview_is_close_to_the_result(service):
    assert service.analysis(QUERY).preview(2).share > 0.7


def test_corridors_have_riders_and_say_that_their_paths_are_shortest_paths(shared):
    analysis = shared.routes.analysis(RouteQuery("town"))
    found = analysis.riders(analysis.solve(2), WALK_M)
    assert found.trips == shared.lines.solve(QUERY).trips
    assert 0 < max(found.by_route) <= found.riders < found.trips
    assert analysis.expected_share(2, WALK_M) == pytest.approx(found.share, abs=0.1)
    assert "take the shortest path" in matching_line(analysis.counts(), is_filtered=False)


def test_random_halves_of_clear_demand_share_most_of_their_roads(shared):
    assert 0.4 < shared.lines.analysis(QUERY).shared_by_halves(1) <= 1
    corridors = shared.routes.analysis(RouteQuery("town"))
    assert 0.4 < corridors.shared_by_halves(4) < 1
    assert corridors.shared_by_halves(200) is None


def test_workers_find_the_same_lines(service, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    query = replace(QUERY, k=1, filter=TripFilter(hours=(5, 23)))
    monkeypatch.setattr(storage, "TRIPS_PER_FILE", 100)
    with cluster.connect("local") as client:
        workspace = Workspace(tmp_path / "w", scheduler=client.scheduler.address)
        found = with_trips(workspace, tmp_path).lines.solve(query)
        workspace.close()
    assert found == service.solve(query)


def uploaded(workspace, folder, feed):
    ends_table().drop("start_time", "end_time").with_columns(origin=1, destination=2).write_csv(
        folder / "flows.csv"
    )
    upload = Upload.begin(workspace)
    for file in (folder / "flows.csv", write_network(folder / "roads.csv", TOWN), feed):
        upload.path(file.name).parent.mkdir(exist_ok=True)
        shutil.copy(file, upload.path(file.name))
    upload.sort()
    return upload


def test_a_feed_dropped_with_the_trips_becomes_todays_network(workspace, tmp_path):
    upload = uploaded(workspace, tmp_path, write_feed(tmp_path / "buses.zip"))
    dataset = import_upload(workspace, upload)
    assert [(n.name, n.lines) for n in workspace.lines.existing_networks(dataset.id)] == [
        ("buses.zip", 1)
    ]


def test_another_citys_feed_stops_the_import_and_the_upload_stays(workspace, tmp_path):
    upload = uploaded(workspace, tmp_path, write_feed(tmp_path / "far.zip", feed_tables((3, 3))))
    with pytest.raises(InputError, match="of another place"):
        import_upload(workspace, upload)
    assert (workspace.datasets.all(), len(upload.draft.entries)) == ([], 3)
