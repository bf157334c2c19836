import re
from importlib.metadata import version

import numpy as np
import polars as pl
import pytest
import shapely

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError, LimitError, PathlensError
from pathlens.core.io.networks import read_network
from pathlens.core.io.networks.osm import overpass
from pathlens.core.io.networks.osm.download import download_network, plan_download
from pathlens.core.io.options import ReadOptions
from pathlens.core.progress import Cancelled, reporting_to
from pathlens.core.roads.trips import GpsTrips
from support.overpass import overpass_server
from support.towns import grid_town

TOWN = grid_town(4)
REGION = [(-8.9, 41.0), (-8.2, 41.5)]  # 60 by 57 km


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with overpass_server(monkeypatch, TOWN) as server:
        yield server


def trip(fixes):
    table = pl.DataFrame({"trip_id": ["secret"]})
    return GpsTrips(table, Ragged.of([fixes], np.float64), np.zeros(len(fixes)))


def area_of(query):
    south, west, north, east = map(float, re.search(r"\]\(([-\d.,]+)\)", query)[1].split(","))
    return shapely.box(west, south, east, north)


def test_a_plan_says_what_would_be_sent_and_sends_nothing(server):
    plan = plan_download(trip([(-8.6123, 41.1456), (-8.5812, 41.1634)]), "car")
    assert plan.bounds == (-8.62, 41.14, -8.58, 41.17)
    assert server.url in plan.description
    assert "longitude -8.62 to -8.58, latitude 41.14 to 41.17" in plan.description
    assert server.queries == []


def test_the_download_is_a_network_and_leaves_nothing_else_behind(server, tmp_path):
    plan = plan_download(trip(TOWN.lines.values), "car")
    path = download_network(plan, tmp_path)
    network = read_network(path).network
    assert sorted(network.names) == sorted(TOWN.names)
    assert network.length_m.sum() == pytest.approx(TOWN.length_m.sum(), abs=1)
    assert list(tmp_path.iterdir()) == [path]
    assert server.agents == {f"pathlens/{version('pathlens')}"}

    (query,) = server.queries
    assert area_of(query).bounds == pytest.approx(plan.bounds, abs=0.007)


def test_the_modes_own_rules_apply_to_a_download(server, tmp_path):
    server.answer["elements"][-1]["tags"] |= {"oneway": "yes", "oneway:bus": "no"}
    path = download_network(plan_download(trip(TOWN.lines.values), "bus"), tmp_path / "roads")
    sizes = [len(read_network(path, ReadOptions(mode=mode)).network) for mode in ("bus", "car")]
    assert sizes == [len(TOWN), len(TOWN) - 1]


def test_stray_fixes_do_not_stretch_the_area():
    plan = plan_download(trip([*TOWN.lines.values.tolist() * 3, (20, 10)]), "car")
    assert plan.area_km2 < 10
    assert "0.3% of the fixes lie outside" in plan.description


def test_an_area_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="5,000 square kilometres"):
        plan_download(trip([(-8.6, 41.1), (-7.1, 38.7)]), "car")


def test_an_area_across_the_180th_meridian_is_asked_for_in_two_halves(server, tmp_path):
    plan = plan_download(trip([(179.985, -16.805), (-179.985, -16.795)]), "foot")
    assert plan.bounds == (179.98, -16.81, -179.98, -16.79)
    download_network(plan, tmp_path)
    for query, middle in zip(server.queries, (179.99, -179.99), strict=True):
        assert area_of(query).bounds[::2] == pytest.approx([middle] * 2, abs=0.02)


@pytest.mark.parametrize(
    ("status", "change", "cause"),
    [(500, {}, "500"), (200, {"remark": "timed out"}, "timed out"), (200, {"elements": 1}, "send")],
)
def test_a_failed_or_partial_answer_saves_nothing(server, tmp_path, status, change, cause):
    server.statuses, server.answer = [status], server.answer | change
    with pytest.raises(PathlensError, match=cause):
        download_network(plan_download(trip(TOWN.lines.values), "car"), tmp_path)
    assert (len(server.queries), list(tmp_path.iterdir())) == (1, [])


def test_an_area_with_no_roads_is_named(server, tmp_path):
    server.answer = {"elements": []}
    with pytest.raises(InputError, match="no roads"):
        download_network(plan_download(trip(TOWN.lines.values), "car"), tmp_path)


def test_the_parts_of_a_large_area_cover_it_once(server, tmp_path):
    plan = plan_download(trip(REGION), "car")
    download_network(plan, tmp_path)
    parts = [area_of(query) for query in server.queries]
    whole = shapely.union_all(parts)
    assert (len(parts), whole.contains(shapely.box(*plan.bounds))) == (4, True)
    assert sum(part.area for part in parts) == pytest.approx(whole.area)


@pytest.mark.parametrize("status", [429, 504])
def test_only_the_refused_part_is_asked_for_again(server, tmp_path, status):
    server.statuses = [200, status]
    download_network(plan_download(trip(REGION), "car"), tmp_path)
    assert [server.queries.count(query) for query in server.queries] == [1, 2, 2, 1, 1]


def test_a_second_try_keeps_the_parts_that_came_before_the_server_stayed_busy(server, tmp_path):
    plan = plan_download(trip(REGION), "car")
    server.statuses = [200, 200, 429, 429, 429]
    with pytest.raises(PathlensError, match=r"429.*kept for the next try: 2 of 4"):
        download_network(plan, tmp_path)
    server.answer, server.queries = {"elements": []}, []
    path = download_network(plan, tmp_path)
    assert (len(server.queries), len(read_network(path).network)) == (2, len(TOWN))
    assert list(tmp_path.iterdir()) == [path]


def slot_in(seconds):
    return f"Slot available after: 2024-03-01T08:00:00Z, in {seconds} seconds.\n"


@pytest.mark.parametrize(
    ("page", "retry_after", "pauses"),
    [
        ("Rate limit: 2\n" + slot_in(41) + slot_in(7), "0", [(0, 7), (1, 7)]),
        ("Rate limit: 2\n1 slots available now.\n" + slot_in(41), "12", [(1, 12)]),
        ("<h1>Not found</h1>", None, [(1, 30)]),
    ],
)
def test_the_server_is_left_alone_for_as_long_as_it_asks(
    server, tmp_path, monkeypatch, page, retry_after, pauses
):
    taken = []
    monkeypatch.setattr(overpass, "_pause", lambda s, say: taken.append((len(server.queries), s)))
    server.status_page, server.retry_after, server.statuses = page, retry_after, [429]
    download_network(plan_download(trip(TOWN.lines.values), "car"), tmp_path)
    assert [(sent, seconds) for sent, seconds in taken if seconds] == pauses


def test_a_server_that_is_busy_for_an_hour_is_not_waited_for(server, tmp_path):
    server.status_page = slot_in(3600)
    with pytest.raises(PathlensError, match="60 minutes"):
        download_network(plan_download(trip(TOWN.lines.values), "car"), tmp_path)
    assert server.queries == []


@pytest.mark.parametrize("page", ["", slot_in(200)], ids=["hanging", "busy"])
def test_cancel_stops_a_download_that_waits_and_another_can_start(server, tmp_path, page):
    def cancel_once_waiting(stage, *_):
        if server.queries or "busy" in stage:
            raise Cancelled

    plan = plan_download(trip(TOWN.lines.values), "car")
    server.status_page = page
    server.answering.clear()
    with pytest.raises(Cancelled), reporting_to(cancel_once_waiting):
        download_network(plan, tmp_path)
    assert list(tmp_path.iterdir()) == []

    server.status_page = ""
    server.answering.set()
    assert len(read_network(download_network(plan, tmp_path)).network) == len(TOWN)
